"""Putting lost lines back where they stood, without touching a line that is there now. Pure."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from itertools import groupby

from evolvelint.formats.document import Document
from evolvelint.subjects.memory.upkeep.loss import words_of
from evolvelint.subjects.memory.upkeep.text import markdown_of

_DEEPEST = 6


class _Text:
    """A text as lines, counted from 0, with the level of each heading and the lines of each code block."""

    def __init__(self, text: str) -> None:
        document = Document("", text.encode(errors="replace"))
        markdown = markdown_of(document)
        self.lines = text.removesuffix("\n").split("\n") if text else []
        self.keys = [line.strip() for line in self.lines]
        self.body = text.count("\n", 0, markdown.start)
        self.levels = {document.line_at(it.start) - 1: it.level for it in markdown.sections}
        self.blocks = [range(document.line_at(start) - 1, document.line_at(end - 1)) for start, end in markdown.code]


def insertions(old_text: str, lost: Set[int], present_text: str) -> dict[int, list[str]]:
    """The lines to insert before each line of the present text. `lost` counts the old lines from 0."""
    old, present = _Text(old_text), _Text(present_text)
    kept = _matched(old.keys, present.keys)
    chosen = _with_their_frame(old, lost, kept.keys(), has_frontmatter=bool(present_text.strip()))
    places = _Places(old, present, kept)
    found: dict[int, list[str]] = {}
    for run in _runs(old, sorted(chosen)):
        lines = found.setdefault(places.of(run), [])
        is_second_gap = bool(lines) and not lines[-1].strip() and not old.keys[run[0]]
        lines += (old.lines[index].removesuffix("\r") for index in run[is_second_gap:])
    return {place: _set_apart(lines, present.keys, place) for place, lines in found.items()}


def _matched(old: Sequence[str], present: Sequence[str]) -> dict[int, int]:
    """Where old lines stand now: those that both texts hold once, and the equal lines around them."""
    counts, places = Counter(old), {key: index for index, key in enumerate(present)}
    repeated = {key for key, count in Counter(present).items() if count > 1}
    once = (index for index, key in enumerate(old) if key in places and counts[key] == 1 and key not in repeated)
    kept = {index: places[old[index]] for index in once if words_of(old[index])}
    taken = set(kept.values())
    for step in (1, -1):
        for index, place in [*kept.items(), (-1, -1), (len(old), len(present))]:
            while 0 <= (index := index + step) < len(old) and 0 <= (place := place + step) < len(present):
                if index in kept or place in taken or old[index] != present[place]:
                    break
                kept[index] = place
                taken.add(place)
    return kept


def _with_their_frame(old: _Text, lost: Set[int], kept: Set[int], *, has_frontmatter: bool) -> set[int]:
    """The lost lines with their repeats, their headings, their code blocks and the markup between them."""
    keys = {old.keys[index] for index in lost}
    chosen = {index for index, key in enumerate(old.keys) if key in keys and index not in kept and index >= old.body}
    chosen.update(range(0 if has_frontmatter else old.body))
    for block in old.blocks:
        if kept.isdisjoint(block) and not chosen.isdisjoint(block):
            chosen.update(block)
    below = None
    for index in reversed(range(old.body, len(old.keys))):
        key = old.keys[index]
        # A label such as "**Steps:**" turns up elsewhere by chance, but belongs with the lines under it.
        is_label = key.startswith("**") or key.rstrip("*").endswith((":", "："))
        if is_label and below in chosen and below not in old.levels and index not in kept:
            chosen.add(index)
        below = index if key else below
    above: list[int] = []
    for index in range(len(old.keys)):
        if level := old.levels.get(index):
            above = [it for it in above if old.levels[it] < level] + [index]
        if index in kept and old.keys[index]:
            above = []  # these headings have a counterpart, though it may be worded otherwise
        elif index in chosen:
            chosen.update(above)
        elif index + 1 < len(old.keys) and index + 2 in chosen and old.keys[index + 1].startswith(("|-", "| -", "|:")):
            chosen.add(index)  # a table's head
    for is_bare, group in groupby(
        range(old.body, len(old.keys)), lambda it: it not in chosen and _is_bare(old.keys[it])
    ):
        run = list(group)
        sides = (run[0] - 1 in chosen) + (run[-1] + 1 in chosen)
        # Between lost lines it all comes back. Beside them, a fence may belong to another block.
        if is_bare and sides:
            chosen.update(
                it for it in run if sides == 2 or (it not in kept and not old.keys[it].startswith(("`", "~")))
            )
    return chosen


def _is_bare(line: str) -> bool:
    return not any(map(str.isalnum, line))


def _runs(old: _Text, chosen: Sequence[int]) -> Iterator[list[int]]:
    """Lines that stood together. Those before the first heading belong to an earlier section, and go apart."""
    for _, group in groupby(enumerate(chosen), lambda it: it[1] - it[0]):
        run = [index for _, index in group]
        cut = next((at for at, index in enumerate(run) if index in old.levels), 0)
        cut *= any(old.keys[index] for index in run[:cut])
        yield from filter(None, (run[:cut], run[cut:]))


class _Places:
    def __init__(self, old: _Text, present: _Text, kept: dict[int, int]) -> None:
        self._old, self._present, self._kept = old, present, kept
        self._anchors = sorted(kept)
        self._worded = [index for index in self._anchors if old.keys[index]]
        levels = range(_DEEPEST + 1)
        self._headings = [sorted(index for index, it in present.levels.items() if it <= level) for level in levels]
        self._last = (-1, 0)  # the anchor of the previous run, and where that run went
        self._in_section = False  # whether a heading has come back since that anchor

    def of(self, run: Sequence[int]) -> int:
        """After the line that stood before the run. A section goes before a heading, to take in no other text."""
        old, present = self._old, self._present
        at = bisect_left(self._anchors, run[0])
        anchor = self._anchors[at - 1] if at else -1
        if self._in_section and anchor == self._last[0]:
            return self._last[1]
        self._in_section = any(index in old.levels for index in run)
        place = max(self._kept[anchor] + 1 if at else 0, present.body)
        place = max(place, self._last[1]) if anchor == self._last[0] else place
        following = bisect_right(self._worded, run[-1])
        limit = self._kept[self._worded[following]] if following < len(self._worded) else len(present.lines)
        limit = limit if limit >= place else len(present.lines)
        first = next((index for index in run if old.keys[index]), run[0])
        level = old.levels.get(first)
        if present.levels.get(place) == 1 and level != 1 and not at and place < limit:
            place += 1  # the file's title stays on top
        if level:
            headings = self._headings[level]
            later = bisect_left(headings, place)
            place = min(headings[later], limit) if later < len(headings) else limit
        else:
            place = self._past_rewordings(anchor, run[0], place, limit)
            # Lines that were added below the earlier item stay with it.
            while at and place < limit and _indent(present.lines[place]) > _indent(old.lines[first]):
                place += 1
        self._last = (anchor, place)
        return place

    def _past_rewordings(self, anchor: int, start: int, place: int, limit: int) -> int:
        """The line just before the run may still be there in other words."""
        before = set(words_of(self._old.keys[start - 1])) if start - 1 > anchor else set()
        for index in range(place, min(limit, place + start - anchor, place + 50) if before else place):
            if 2 * len(before.intersection(words_of(self._present.keys[index]))) > len(before):
                return index + 1
        return place


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip()) if line.strip() else 0


def _set_apart(lines: list[str], present: Sequence[str], place: int) -> list[str]:
    """A blank line before a heading, where the text would otherwise run into it."""
    before = [""] * bool(place and present[place - 1] and lines[0].startswith("#"))
    after = [""] * bool(place < len(present) and present[place].startswith("#") and lines[-1].strip())
    return before + lines + after
