"""What is left of a core file that is over its room.

The notices that OpenClaw puts in the gap come out of the same room, so their lengths decide where the cut falls.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from evolvelint.formats.document import utf16_units
from evolvelint.hosts.text import JS_SPACE, as_ranges, head_of, lines_between, tail_of

_HEAD_SHARE, _TAIL_SHARE = 0.75, 0.25
_AGENTS_HEAD_SHARE, _AGENTS_TAIL_SHARE, _DIGEST_SHARE = 0.45, 0.15, 0.35
_DIGEST_LINE_CHARS = 240
_LEAST_TEXT_CHARS = 16  # with less room than this beside the long notice, the short one is used

# The fixed characters of each notice, without the file's name and the numbers that it gives.
_READ_ON_CHARS = 41
_KEPT_CHARS = 32
_SHORT_NOTICE_CHARS = 15
_DIGEST_TITLE_CHARS = 30
_DIGEST_MORE_CHARS = 34
_DIGEST_KEPT_CHARS = 40

_FIRST_WORDS = r"agents\.md|scoped|required|must|never|do not|before subtree|security|secret|credential"
_FIRST_SIGNS = "🔴|禁止|嚴禁|不得|絕不|絕對不|切勿"
_OTHER_WORDS = "owner|test|validation|command|commit|push|github|pr"
_OTHER_SIGNS = "必須|務必|一律|紅線"


class Cut(NamedTuple):
    """The size of what is injected, notices included, and the lines that are not in it."""

    size: int
    lost_lines: tuple[tuple[int, int], ...]


class _Excerpt(NamedTuple):
    """A line that the digest may take, with the line of prose that leads into it."""

    size: int
    urgent: bool
    whole_lines: tuple[int, ...]


def truncate(name: str, text: str, room: int) -> Cut:
    return _keep_ends_and_digest(name, text, room) if name == "AGENTS.md" else _keep_ends(name, text, room)


def _digits(*numbers: int) -> int:
    return sum(len(str(number)) for number in numbers)


def _keep_ends(name: str, text: str, room: int) -> Cut:
    size = utf16_units(text)
    long_notice = _READ_ON_CHARS + _KEPT_CHARS + 2 * len(name) + 3
    is_long = room - long_notice - _digits(0, 0, size) - 2 >= _LEAST_TEXT_CHARS

    def notice(head: int, tail: int) -> int:
        fixed = long_notice + bool(head) + bool(tail) if is_long else _SHORT_NOTICE_CHARS
        return fixed + _digits(head, tail, size)

    head = tail = 0
    for _ in range(3):
        free = max(room - notice(head, tail), 0)
        head, tail = int(free * _HEAD_SHARE), int(free * _TAIL_SHARE)
    while (over := head + tail + notice(head, tail) - room) > 0 and (head or tail):
        head, tail = (head, max(tail - over, 0)) if tail else (max(head - over, 0), 0)
    if not head and not tail and notice(1, 0) < room:
        head = 1
    start, end = head_of(text, head), tail_of(text, tail)
    injected = utf16_units(start) + utf16_units(end) + notice(head, tail)
    return Cut(min(injected, room), as_ranges(lines_between(text, len(start), len(text) - len(end))))


def _keep_ends_and_digest(name: str, text: str, room: int) -> Cut:
    size, lines = utf16_units(text), text.split("\n")
    head, tail, allowance = (int(room * share) for share in (_AGENTS_HEAD_SHARE, _AGENTS_TAIL_SHARE, _DIGEST_SHARE))
    excerpts = _excerpts(lines) if allowance else []
    while True:
        chosen, digest = _digest(excerpts, allowance)
        start, end, left_out = head_of(text, head), tail_of(text, tail), len(excerpts) - len(chosen)
        parts = (
            utf16_units(start),
            _READ_ON_CHARS + len(name),
            _DIGEST_TITLE_CHARS if digest else 0,
            digest,
            _DIGEST_MORE_CHARS + _digits(left_out) if left_out and allowance else 0,
            _DIGEST_KEPT_CHARS + len(name) + _digits(head, digest, tail, size),
            utf16_units(end),
        )
        over = sum(part + 1 for part in parts if part) - 1 - room
        if over <= 0 or not (tail or head > 1 or allowance):
            break
        if tail:
            tail = max(tail - over, 0)
        elif head > 1:
            head = max(head - over, 1)
        else:
            allowance = max(allowance - over, 0)
    saved = {line for excerpt in chosen for line in excerpt.whole_lines}
    runs = as_ranges(line for line in lines_between(text, len(start), len(text) - len(end)) if line not in saved)
    return Cut(room + min(over, 0), tuple(filter(None, (_without_blank_ends(run, lines) for run in runs))))


def _without_blank_ends(run: tuple[int, int], lines: list[str]) -> tuple[int, int] | None:
    visible = [number for number in range(run[0], run[1] + 1) if lines[number - 1].strip(JS_SPACE)]
    return (visible[0], visible[-1]) if visible else None


def _excerpts(lines: list[str]) -> list[_Excerpt]:
    """Headings, list items and lines with a policy word, from the whole file."""
    urgent = re.compile(rf"\b(?:{_FIRST_WORDS})\b|{_FIRST_SIGNS}", re.ASCII | re.IGNORECASE).search
    notable = re.compile(
        rf"^(?:#{{1,6}}|[-*+]|\d+[.)]) .|\b(?:{_OTHER_WORDS})\b|{_OTHER_SIGNS}", re.ASCII | re.IGNORECASE
    ).search
    spaces = re.compile(f"[{JS_SPACE}]+")
    excerpts = []
    lead: _Excerpt | None = None
    for number, source in enumerate(lines, 1):
        line = spaces.sub(" ", source.strip(JS_SPACE))
        is_whole = utf16_units(line) <= _DIGEST_LINE_CHARS
        line = line if is_whole else head_of(line, _DIGEST_LINE_CHARS - 1) + "…"
        line = line.replace("\u017f", "s").replace("\u212a", "k")  # JavaScript folds these two into ASCII letters
        own = _Excerpt(utf16_units(line), bool(urgent(line)), (number,) if is_whole else ())
        if not line or line.startswith(("```", "~~~")):
            lead = None
        elif own.urgent or notable(line):
            excerpts.append(
                _Excerpt(lead.size + 1 + own.size, own.urgent, lead.whole_lines + own.whole_lines) if lead else own
            )
            lead = None
        else:
            lead = own
    return excerpts


def _digest(excerpts: list[_Excerpt], allowance: int) -> tuple[list[_Excerpt], int]:
    """The excerpts that fit, urgent ones first, and their size one to a line."""
    chosen, used = [], -1
    for excerpt in sorted(excerpts, key=lambda excerpt: not excerpt.urgent):
        if used + 1 + excerpt.size <= allowance:
            chosen.append(excerpt)
            used += 1 + excerpt.size
    return chosen, max(used, 0)
