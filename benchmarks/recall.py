"""Measure recall on your own workspaces, and its speed on a generated one. docs/measurements.md has the figures."""

import argparse
import os
import random
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

from run import BASELINE, EVOLVELINT, compare

import evolvelint
from evolvelint.engine.registry import Registry
from evolvelint.engine.session import Request, open_sessions
from evolvelint.search import active, sources, terms

# The odd lines were for tuning.
UNRELATED = Path(__file__).with_name("unrelated_prompts.txt").read_text(encoding="utf-8").splitlines()[1::2]
HEADINGS_ASKED = 40


def prompt_notes(root: Path, prompts: Sequence[str]) -> list[str]:
    """What active recall would add to each prompt."""
    session = open_sessions([root], Request(), Registry(()))[0]
    return [active.notes_for(session, prompt, "openclaw", ()) for prompt in prompts]


def withheld_headings(root: Path) -> dict[str, list[bool]]:
    """Whether a section is among five hits for its heading, in a copy of the memory that has lost every heading."""
    workspace, sections = evolvelint.open_workspace(root, home=False), []
    with tempfile.TemporaryDirectory() as copy:
        for path in sources.memory_paths(workspace):
            document = workspace.read(path)
            lines = document.text.split("\n")
            for section in document.sections:
                first, last = document.line_at(section.start), document.line_at(section.end - 1)
                lines[first - 1] = "#"
                if section.level > 1 and len(terms.terms_of(section.title)) > 5 and 3 < last - first < 40:
                    sections.append((section.title, path, first, last))
            Path(copy, path).parent.mkdir(parents=True, exist_ok=True)
            Path(copy, path).write_text("\n".join(lines), encoding="utf-8")
        uses = Counter(title for title, *_ in sections)
        unique = [section for section in sections if uses[section[0]] == 1]
        found: dict[str, list[bool]] = {"Chinese": [], "other": []}
        for title, path, first, last in random.Random(1).sample(unique, min(len(unique), HEADINGS_ASKED)):
            hits = evolvelint.recall(title, copy, semantic=False)
            is_found = any(hit.path == path and first <= hit.end_line and hit.line <= last for hit in hits)
            found["Chinese" if terms.is_unspaced(title) else "other"].append(is_found)
    return found


def speed(root: Path, passages: int) -> None:
    """Lines of 20 words, whose frequencies fall as those of a language do, in notes of 50 lines."""
    chance = random.Random(1)
    words = ["".join(chance.choices("abcdefghilmnoprstu", k=7)) for _ in range(20_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    (root / "memory").mkdir(parents=True)
    (root / "SOUL.md").write_text("# Soul\n")
    for note in range(passages // 50):
        lines = (" ".join(chance.choices(words, cum_weights=weights, k=20)) for _ in range(50))
        (root / f"memory/note-{note}.md").write_text("".join(f"- {line}\n" for line in lines))
    time.sleep(2)  # a newer file is read again by every search
    query = " ".join(words[rank] for rank in (20, 100, 500, 2000))
    command = [EVOLVELINT, "memory", "recall", query, str(root), "--no-semantic"]
    compare(f"{passages:,} passages", {"recall": command, "no index": [*command, "--no-home"], "Python": BASELINE}, 7)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspaces", nargs="*", type=Path, help="without any, the speed is measured")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        if not arguments.workspaces:
            speed(Path(scratch, "workspace"), 10_000)
        found: dict[str, list[bool]] = {}
        for root in arguments.workspaces:
            silent = [not notes for notes in prompt_notes(root, UNRELATED)]
            print(f"{root.name:40} silent on {sum(silent)} of {len(silent)} unrelated prompts", flush=True)
            for language, marks in withheld_headings(root).items():
                found.setdefault(language, []).extend(marks)
    for language, marks in found.items():
        print(f"{language} headings: {statistics.mean(marks or [0]):.1%} of {len(marks)} find their section")


if __name__ == "__main__":
    main()
