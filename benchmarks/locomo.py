"""Measure recall on LoCoMo. docs/measurements.md has the method and the figures.

The data is data/locomo10.zip of github.com/snap-research/locomo, at e76cdff. It is CC BY-NC, so it is not kept here.
"""

import argparse
import json
import re
import statistics
import tempfile
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from recall import UNRELATED, prompt_notes

import evolvelint

FOR_TUNING = ("26", "30", "41")
UNANSWERABLE = 5  # the category of questions with a false premise
TOP = 5


class Question(NamedTuple):
    text: str
    category: int
    evidence: frozenset[tuple[str, int]]  # the path and line of each turn that answers it


def conversations(archive: str, tuning: bool) -> Iterator[tuple[str, Any]]:
    with zipfile.ZipFile(archive) as files:
        for name in sorted(files.namelist()):
            if name.endswith(".json") and (Path(name).stem in FOR_TUNING) == tuning:
                yield Path(name).stem, json.loads(files.read(name))


def write_workspace(root: Path, conversation: Any, captions: bool) -> list[Question]:
    """One daily note for each session, and one bullet for each turn."""
    notes: dict[str, list[str]] = {}
    places = {}
    for session in (key for key in conversation if re.fullmatch(r"session_\d+", key)):
        day = datetime.strptime(conversation[f"{session}_date_time"].partition(" on ")[2], "%d %B, %Y").date()
        path = f"memory/{day}.md"
        lines = notes.setdefault(path, [f"# {day}", ""])
        for turn in conversation[session]:
            photo = f" [{turn['blip_caption']}]" if captions and turn.get("blip_caption") else ""
            lines.append(" ".join(f"- {turn['speaker']}: {turn['text']}{photo}".split()))
            places[turn["dia_id"]] = (path, len(lines))
    (root / "memory").mkdir(parents=True, exist_ok=True)
    for path, lines in {"SOUL.md": ["# Soul"], "MEMORY.md": ["# Memory"], **notes}.items():
        (root / path).write_text("\n".join(lines) + "\n", encoding="utf-8")
    questions = []
    for entry in conversation["qa"]:
        turns = re.findall(r"D\d+:\d+", " ".join(entry.get("evidence", ())))
        if evidence := frozenset(places[turn] for turn in turns if turn in places):
            questions.append(Question(entry["question"], entry["category"], evidence))
    return questions


def marks(question: Question, hits: Sequence[evolvelint.Hit]) -> dict[str, float]:
    right = {path for path, _ in question.evidence}
    notes = set(list(dict.fromkeys(hit.path for hit in hits))[:TOP])
    found = {"share of right notes, all categories": len(right & notes) / len(right)}
    if question.category != UNANSWERABLE:
        lines = {(hit.path, line) for hit in hits[:TOP] for line in range(hit.line, hit.end_line + 1)}
        found["a right note among five notes"] = bool(right & notes)
        found["a right note among five passages"] = any(hit.path in right for hit in hits[:TOP])
        found["every right note"] = right <= notes
        found["a right passage"] = bool(question.evidence & lines)
    return found


def hook_marks(root: Path, questions: Sequence[Question]) -> Iterator[Mapping[str, float]]:
    answerable = [question for question in questions if question.category != UNANSWERABLE]
    for question, notes in zip(answerable, prompt_notes(root, [it.text for it in answerable]), strict=True):
        given = re.findall(r'(?m)^{"source": "(.*?):(\d+)-?(\d*)"', notes)
        lines = {(path, line) for path, first, last in given for line in range(int(first), int(last or first) + 1)}
        yield {"the hook speaks": bool(notes), "the hook gives a right passage": bool(question.evidence & lines)}
    yield from ({"the hook is silent, if unrelated": not notes} for notes in prompt_notes(root, UNRELATED))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", help="the path of locomo10.zip")
    parser.add_argument("--tuning", action="store_true", help="use the three conversations that are for tuning")
    parser.add_argument("--semantic", action="store_true", help="use the model of `evolvelint memory fetch`")
    parser.add_argument("--hook", action="store_true", help="measure active recall instead")
    parser.add_argument("--no-captions", action="store_true", help="leave out the captions of shared photos")
    parser.add_argument("--folder", help="keep the workspaces here, so that a later run finds their indexes")
    arguments = parser.parse_args()
    results: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as temporary:
        for name, conversation in conversations(arguments.archive, arguments.tuning):
            root = Path(arguments.folder or temporary, name)
            questions = write_workspace(root, conversation, not arguments.no_captions)
            search = partial(evolvelint.recall, path=root, limit=30, semantic=arguments.semantic)
            searches = (marks(question, search(question.text)) for question in questions)
            for marked in hook_marks(root, questions) if arguments.hook else searches:
                for measure, mark in marked.items():
                    results.setdefault(measure, []).append(mark)
    for measure, found in sorted(results.items()):
        print(f"{measure:38} {statistics.mean(found):6.1%} of {len(found):,} questions")


if __name__ == "__main__":
    main()
