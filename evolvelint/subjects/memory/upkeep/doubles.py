"""Which of a file's exact repeats are damage, found without parsing the many files that have none."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import TYPE_CHECKING

from evolvelint.formats.document import Document
from evolvelint.subjects.memory import repeats
from evolvelint.subjects.memory.files import Memory
from evolvelint.subjects.memory.upkeep.text import markdown_of, utf8

if TYPE_CHECKING:
    from evolvelint.subjects.memory.repeats import Repeat

__all__ = ["LOGS", "repeated_blocks"]

# The kinds of file that are only searched, and where the same words may well be written on two occasions.
LOGS = ("daily", "note")
_BLOCK_LINES, _BLOCK_SIZE = 3, 80  # fewer and shorter list items repeat by chance
_TELLING = 20  # bytes; shorter lines are rules, fences and labels


def repeated_blocks(memory: Memory, path: str, kind: str) -> list[Repeat]:
    """The later copies of sections, paragraphs and runs of list items; in a log, mainly of sections."""
    # The subfolders of a Claude Code memory folder hold a person's own notes.
    return [] if kind in LOGS and not memory.folder else memory.workspace.read(path).parsed(_repeat_finder(kind))


@cache
def _repeat_finder(kind: str) -> Callable[[Document], list[Repeat]]:
    """Always the same function for one kind, so that a document keeps the answer from pass to pass."""
    return partial(_repeats, kind=kind)


def _repeats(document: Document, kind: str) -> list[Repeat]:
    if _is_transcript(utf8(document)) or not _may_repeat(utf8(document), kind):
        return []
    text, log = document.text, kind in LOGS
    runs: list[Repeat] = []
    for repeat in repeats.find_repeats(markdown_of(document)):
        if runs and repeat.title is None and not text[runs[-1].end : repeat.start].strip():
            runs[-1] = runs[-1]._replace(end=repeat.end)
        else:
            runs.append(repeat)
    return [run for run in runs if run.title is not None or (kind != "note" and _is_block(text, run, log))]


def _is_transcript(data: bytes) -> bool:
    """Whether OpenClaw saved a chat here. What stands in it twice was said twice."""
    return data.startswith(b"# Session: ") and b"**Session Key**" in data[:200]


def _is_block(text: str, run: Repeat, log: bool) -> bool:
    block = text[run.start : run.end].strip()
    lines = block.count("\n") + 1
    if log:
        doubled = run.start - run.original < 2 * len(block) and text[run.original : run.start].split() == block.split()
        return doubled and len(block) >= _BLOCK_SIZE
    return len(block) >= _BLOCK_SIZE or lines >= _BLOCK_LINES


def _may_repeat(data: bytes, kind: str) -> bool:
    log, sections = kind in LOGS, data.split(b"\n#")
    lines = _distinctive_lines(data) if kind != "note" else []
    lines_repeat = len(set(lines)) < len(lines)
    if lines_repeat and log and _is_doubled(lines):
        return True
    if (log or not lines_repeat) and len(set(map(_bare, sections))) == len(sections):
        return False
    seen: set[tuple[tuple[bytes, ...], bytes]] = set()
    for headings, body in _under_headings(sections):
        for part in [body] if log else _distinctive_lines(body) or [body]:
            if part and (headings, part) in seen:
                return True
            seen.add((headings, part))
    return False


def _distinctive_lines(data: bytes) -> list[bytes]:
    return [line.rstrip() for line in data.split(b"\n") if len(line) > _TELLING]


def _bare(section: bytes) -> bytes:
    return section.rstrip(b"-*_ \t\r\n").lstrip(b"#")


def _under_headings(sections: list[bytes]) -> Iterator[tuple[tuple[bytes, ...], bytes]]:
    """Each stretch of text with the headings above it, roughly as a parser would see them."""
    above: dict[int, bytes] = {}
    fenced = False
    for index, section in enumerate(sections):
        text = b"#" + section if index else section
        level = len(text) - len(text.lstrip(b"#"))
        if level and not fenced and text[level : level + 1] == b" ":
            heading, _, text = text.partition(b"\n")
            above = {rank: title for rank, title in above.items() if rank < level} | {level: heading.rstrip()}
        if not fenced:
            yield tuple(above.values()), _bare(text)
        fenced ^= section.count(b"\n```") % 2 == 1


def _is_doubled(lines: list[bytes]) -> bool:
    """Whether a run of lines is followed at once by itself."""
    last: dict[bytes, int] = {}
    for at, line in enumerate(lines):
        if line in last and (end := 2 * at - last[line]) <= len(lines) and lines[at - 1] == lines[end - 1]:
            run = lines[at:end]
            if run == lines[last[line] : at] and 2 * sum(map(len, run)) >= _BLOCK_SIZE:
                return True
        last[line] = at
    return False
