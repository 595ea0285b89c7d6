"""Time memory-loss over a long history, and on a huge rewritten note. docs/measurements.md has the figures."""

import argparse
import os
import random
import subprocess
import tempfile
from pathlib import Path

from run import EVOLVELINT, compare

CORE = {"SOUL.md": "# Soul\nBe plain.\n", "AGENTS.md": "# Agents\nAsk first.\n"}


def git(root: Path, *words: str, stdin: bytes = b"") -> bytes:
    return subprocess.run(["git", *words], cwd=root, input=stdin, capture_output=True, check=True).stdout


def sentences(chance: random.Random, count: int) -> list[str]:
    return [
        "- " + " ".join(f"w{int(chance.paretovariate(0.3)) % 50_000}" for _ in range(10)) + "\n" for _ in range(count)
    ]


def repository(root: Path, commits: list[dict[str, str]]) -> Path:
    stream = ""
    for number, files in enumerate(commits):
        stream += f"commit refs/heads/main\ncommitter a <a@example.invalid> {1_700_000_000 + number} +0000\ndata 0\n"
        stream += "".join(f"M 100644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items())
    root.mkdir()
    git(root, "init", "-qb", "main")
    git(root, "fast-import", stdin=stream.encode())
    git(root, "reset", "-q", "--hard")
    return root


def long_history(root: Path) -> Path:
    """Each commit adds to the day's note and rewords a line of MEMORY.md. One in 50 overwrites the note."""
    chance = random.Random(1)
    main, note, commits = sentences(chance, 200), list[str](), [CORE]
    for number in range(1_000):
        note = (note if number % 10 and number % 50 != 5 else []) + sentences(chance, 8)
        main[chance.randrange(200)] = sentences(chance, 1)[0]
        commits.append({"MEMORY.md": "".join(main), f"memory/day-{number // 10}.md": "".join(note)})
    return repository(root, commits)


def rewritten_note(root: Path, lines: int) -> Path:
    """Half of the lines are reworded, and the others replaced."""
    chance = random.Random(2)
    old, other = sentences(chance, lines), sentences(chance, lines)
    repository(root, [CORE | {"memory/2026-01-01.md": "".join(old)}])
    new = (line.replace(" ", " now ", 3) if number % 2 else other[number] for number, line in enumerate(old))
    (root / "memory/2026-01-01.md").write_text("".join(new))
    return root


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="real workspaces to time instead of generated ones")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    check = [EVOLVELINT, "--no-home", "--select", "memory-loss"]
    with tempfile.TemporaryDirectory() as scratch:
        for root in arguments.folders or [long_history(Path(scratch, "history"))]:
            start = git(root, "rev-list", "--first-parent", "-1001", "HEAD").split()[-1].decode()
            count = int(git(root, "rev-list", "--count", f"{start}..HEAD"))
            since = ["--since", start, os.fspath(root)]
            commands = {"memory-loss": [*check, *since], "changes": [EVOLVELINT, "memory", "changes", *since]}
            compare(f"{count:,} commits of {root.name}", commands, arguments.runs)
        if not arguments.folders:
            notes = {f"{it:,}": rewritten_note(Path(scratch, str(it)), it) for it in (10_000, 100_000)}
            compare("Lines of a rewritten note", {n: [*check, str(it)] for n, it in notes.items()}, arguments.runs)


if __name__ == "__main__":
    main()
