"""Which entries of a MEMORY.md are old events, and may go to the archive."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date
from itertools import takewhile
from typing import NamedTuple

from evolvelint.formats.dates import Dated, find_dates, leading_date
from evolvelint.subjects.memory.cue_words import Cues, is_about_tasks, is_standing
from evolvelint.subjects.memory.entries import BULLET, heading_date
from evolvelint.subjects.memory.outline import Outline, Part

_BULLET = re.compile(rf"(?:<!--[^\n]*\n\s*)*{BULLET}")
_LINK = re.compile(r"\[\[|\[[^\]\n]*\]\(")
_TIME_OF_DAY = re.compile(r"(?<!\d)\d\d?[:：]\d\d(?!\d)")
_NUMBER = re.compile(r"[0-9]+")
_PERSON = re.compile(r"[Uu]ser|[Oo]wner|用[户戶]")
_INTRODUCTION_CHARS = 80


class OldEntry(NamedTuple):
    first: date
    last: date
    start: int
    end: int
    part: Part


class Ageing:
    """An entry starts with a full date, and holds no rule word, no open task and no date from `cutoff` on."""

    def __init__(self, outline: Outline, cues: Cues, cutoff: date) -> None:
        self.outline, self.cues, self.cutoff = outline, cues, cutoff
        self.text = outline.text

    def old_entries(self) -> list[OldEntry]:
        """Oldest first."""
        return sorted(self._below(self.outline.root, None), key=lambda entry: (entry.last, entry.start))

    def _below(self, section: Part, promoted: Dated | None) -> Iterator[OldEntry]:
        standing = False
        for index, part in enumerate(section.children):
            if part.kept:
                continue
            if part.kind == "paragraph":
                standing = part.tail - part.start < _INTRODUCTION_CHARS and _must_stay(
                    self.text[part.start : part.tail]
                )
            elif part.kind == "item" and not standing:
                # The divider after a list's last item belongs to the section.
                end = part.end if index and self._is_divided(section.children[index - 1]) else part.tail
                yield from self._entry_if_old(part, self._item_date(part, promoted), end)
            elif part.kind == "title" or (part.kind == "section" and not _must_stay(part.title)):
                dated, leads = heading_date(part.title)
                following = section.children[index + 1 : index + 2]
                end = self._entry_end(part, following) if leads and part.kind == "section" else part.start
                whole = list(self._entry_if_old(part, dated, end))
                yield from whole
                if not whole or end < part.end:
                    yield from (it for it in self._below(part, dated or promoted) if not whole or it.start >= end)

    def _is_divided(self, part: Part) -> bool:
        return bool(self.text[part.tail : part.end].strip())

    def _item_date(self, item: Part, promoted: Dated | None) -> Dated | None:
        bullet = _BULLET.match(self.text, item.start, item.end)
        if not bullet:
            return None
        if "openclaw-memory-promotion:" in bullet[0]:
            return promoted
        # An index line is a pointer, whatever its title starts with.
        return None if _LINK.match(self.text, bullet.end()) else leading_date(self.text, bullet.end(), item.end)

    def _entry_end(self, section: Part, following: list[Part]) -> int:
        """Where the event ends, which may be before the section does."""
        subsections = [child for child in section.children if child.kind == "section"]
        end = section.end
        if section.level == 1 and subsections and not any(heading_date(part.title)[1] for part in following):
            # A pasted daily note brings its own title, which then seems to own the rest of the file.
            timed = takewhile(lambda part: _TIME_OF_DAY.search(part.title), subsections)
            end = max((part.end for part in timed), default=subsections[0].start)
            if end == section.body:
                return section.start
        if any(part.start < end and _must_stay(part.title) for part in _subsections(section)):
            return section.start
        for before, part in zip([section, *section.children], section.children, strict=False):
            if part.start < end and (part.pinned or part.kind == "open" or self._is_footer(before, part)):
                if part.kind in ("section", "open"):
                    return section.start
                return before.tail if before is not section else section.start
        return end

    def _is_footer(self, before: Part, part: Part) -> bool:
        ruled_off = before.kind != "section" and self._is_divided(before) and part.kind == "paragraph"
        return self.outline.looks_like_footer(part) or (
            ruled_off and re.match(r"[*_][^*_]", self.text[part.start : part.tail]) is not None
        )

    def _entry_if_old(self, part: Part, dated: Dated | None, end: int) -> Iterator[OldEntry]:
        if not dated or not dated.last or dated.last >= self.cutoff or end <= part.start:
            return
        if self.cues.rule_words(part.start, end) or self.cues.open_tasks(part.start, end):
            return
        in_code = self.outline.markdown.in_code
        inside = (found for found in find_dates(self.text, part.start, end) if not in_code(found.start))
        if all(found.last and found.last < self.cutoff for found in inside):
            yield OldEntry(dated.first, dated.last, part.start, end, part)


def _must_stay(heading: str) -> bool:
    if _PERSON.search(heading) and heading_date(heading)[1]:
        heading = _PERSON.sub("", heading)  # in an event's title, this is only who did it
    # Without their numbers, the headings of a long log are mostly the same, and the answers are cached.
    heading = _NUMBER.sub("0", heading)
    return is_standing(heading) or is_about_tasks(heading)


def _subsections(section: Part) -> Iterator[Part]:
    for child in section.children:
        if child.kind == "section":
            yield child
            yield from _subsections(child)
