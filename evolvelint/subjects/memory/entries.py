"""A memory file's sections and list items with their dates, and the markers that dreaming leaves."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import Literal, NamedTuple

from evolvelint.formats.dates import Dated, find_dates, leading_date
from evolvelint.formats.document import Document
from evolvelint.formats.markdown import Markdown, parse_markdown

__all__ = ["Dated", "Entry", "Marker"]

PROMOTION_HEADING = r"(?i)\W*(?:Promoted From Short-Term Memory|Consolidated Memory)"
BULLET = r"[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]+(?:\[[xX]\][ \t]+)?"
_MARKER = r"openclaw(?:-memory-(promotion|lineage):(.*)|:dreaming:([\w-]+):(start|end))"


class Entry(NamedTuple):
    """A section with its heading, or a list item with its children, as whole lines.

    `dated` is the first date in the heading, or the one that the item starts with, and `leads` says whether it
    comes first: "2026-03-05 Market day" is an event, "Label format (2026-03-05)" usually a standing rule. A
    promotion's date leads. A heading's `dated` has offsets into `title`. `parent` indexes the file's entries.
    """

    kind: Literal["section", "item"]
    start: int
    end: int
    level: int
    title: str
    dated: Dated | None
    leads: bool
    parent: int | None


class Marker(NamedTuple):
    """A dreaming comment. `key` is a promotion's key, or the phase of a block: light, rem, deep or diary."""

    kind: str  # promotion, lineage, start or end
    key: str
    start: int
    end: int


def entries_of(document: Document) -> list[Entry]:
    markdown, text = document.parsed(parse_markdown), document.text
    bullet = re.compile(BULLET)
    found = [
        Entry("section", one.start, one.end, one.level, one.title, *heading_date(one.title), None)
        for one in markdown.sections
    ]
    for item in markdown.items:
        marker = bullet.match(text, item.start, item.end)
        dated = leading_date(text, marker.end(), item.end) if marker else None
        found.append(Entry("item", item.start, item.end, item.level, "", dated, bool(dated), None))
    found.sort(key=lambda entry: entry.start)
    unclosed: list[int] = []
    for index, entry in enumerate(found):
        while unclosed and found[unclosed[-1]].end <= entry.start:
            unclosed.pop()
        if unclosed:
            found[index] = entry._replace(parent=unclosed[-1])
        unclosed.append(index)
    return found


def heading_date(title: str) -> tuple[Dated | None, bool]:
    """A heading's date, and whether it leads."""
    if dated := leading_date(title):
        return dated, True
    dated = next(find_dates(title), None)
    return dated, bool(dated and re.match(PROMOTION_HEADING, title))


def around(entries: Sequence[Entry], offset: int) -> list[Entry]:
    found = []
    index: int | None = bisect_right(entries, offset, key=lambda entry: entry.start) - 1
    while index is not None and index >= 0:
        entry = entries[index]
        if offset < entry.end:
            found.append(entry)
        index = entry.parent
    return found


def markers_of(markdown: Markdown) -> list[Marker]:
    pattern = re.compile(_MARKER)
    return [
        Marker(found[1] or found[4], found[3] or found[2], comment.start, comment.end)
        for comment in markdown.comments
        if (found := pattern.fullmatch(comment.text))
    ]
