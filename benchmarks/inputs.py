"""Invented workspaces with the sizes and shapes of real ones."""

import random
from datetime import date, timedelta
from pathlib import Path

_WORDS = "the a kiln glaze wool ferry timetable report reads writes checks every folder when asked 记录 整理".split()  # noqa: SIM905
_MEDIAN_SKILL_BYTES = 4_500
_MEDIAN_NOTE_BYTES = 2_800


class Generator:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.random = random.Random(1)
        self.sentences = [" ".join(self.random.choices(_WORDS, k=12)).capitalize() + "." for _ in range(500)]

    def collection(self, skills: int, broken_one_in: int = 100) -> Path:
        for number in range(skills):
            self._skill(number, broken=number % broken_one_in == 0)
        return self.root

    def workspace(self, files: int = 10_900, skills: int = 77, notes: int = 600) -> Path:
        for name in ("AGENTS", "SOUL", "IDENTITY", "USER", "MEMORY"):
            self._write(f"{name}.md", self._prose(3_000))
        self.collection(skills, broken_one_in=10)
        for number in range(notes):
            day = date(2026, 1, 1) + timedelta(number)
            self._write(f"memory/{day}.md", f"# {day}\n\n{self._prose(self._size(_MEDIAN_NOTE_BYTES))}")
        for number in range(files - skills * 2 - notes):
            suffix = self.random.choice(["md", "md", "json", "py", "txt"])
            self._write(f"projects/p{number % 40}/d{number % 23}/file-{number}.{suffix}", self._prose(600))
        return self.root

    def _skill(self, number: int, *, broken: bool) -> None:
        lines = [f"name: skill-{number}", f"description: {' '.join(self.random.choices(self.sentences, k=2))}"]
        if number % 4 == 0:
            lines += ["version: 1.0.0", 'metadata: {"openclaw": {"requires": {"bins": ["jq"]}}}']
        if broken:
            lines.append("author: Team: North")
        body = self._prose(self._size(_MEDIAN_SKILL_BYTES))
        if number % 5 == 0:
            body += "\nSee [the notes](references/notes.md).\n"
            self._write(f"skills/skill-{number}/references/notes.md", self._prose(500))
        self._write(f"skills/skill-{number}/SKILL.md", "\n".join(["---", *lines, "---", "", body]))

    def _size(self, median: int) -> int:
        return min(int(median * self.random.lognormvariate(0, 0.8)), 100_000)

    def _prose(self, size: int) -> str:
        sections = []
        for number in range(size // 500 + 1):
            first, *others = self.random.sample(self.sentences, 6)
            bullets = "".join(f"- {sentence}\n" for sentence in others)
            code = f"\n```sh\ntool run --step {number}\n```\n" if number % 3 == 0 else ""
            sections.append(f"## Part {number}\n\n{first}\n\n{bullets}{code}")
        return "\n".join(sections)

    def _write(self, path: str, text: str) -> None:
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
