"""Putting the lines that a host cuts into words, without quoting them."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence

from evolvelint.formats import markdown, secrets
from evolvelint.formats.document import Document

Ranges = Sequence[tuple[int, int]]


def describe_lines(lost: Ranges, most: int = 3) -> str:
    """As in "Line 7", "Lines 212-388", or for more than `most` ranges "61 lines between 77 and 240"."""
    if not lost:
        return "No lines"
    total = sum(last - first + 1 for first, last in lost)
    if len(lost) > most:
        return f"{total:,} lines between {lost[0][0]} and {lost[-1][1]}"
    return f"{'Line' if total == 1 else 'Lines'} {format_ranges(lost)}"


def format_ranges(lost: Ranges) -> str:
    return ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in lost)


def lost_headings(document: Document, lost: Ranges) -> list[str]:
    """The titles of the sections that lose any line of their own, in order. A huge file's are only its first."""
    # Line numbers count LF alone, so they cannot tell which of the headings between lone CRs are lost.
    if not lost or has_lone_cr(document.text):
        return []
    sections = markdown.parse_opening(document).sections
    starts = [document.line_at(section.start) for section in sections]
    touched = {
        index
        for first, last in lost
        for index in range(max(bisect_right(starts, first) - 1, 0), bisect_right(starts, last))
    }
    # A heading underlined with dashes can be a whole paragraph that stands above a rule; that is a body line.
    written = (sections[index] for index in sorted(touched))
    titles = (it.title for it in written if document.text[it.start : it.body_start].lstrip().startswith("#"))
    return list(dict.fromkeys(filter(None, titles)))


def has_lone_cr(text: str) -> bool:
    return text.count("\r") > text.count("\r\n")


def describe_headings(headings: Sequence[str], most: int = 5) -> str:
    """As in "Suppliers, Deploy checklist, and 4 more sections"."""
    # Cut first, a credential would lose the shape by which the reports mask it.
    shown = ", ".join(title if len(title) <= 60 else f"{secrets.mask(title)[:59]}…" for title in headings[:most])
    more = len(headings) - most
    return f"{shown}, and {more:,} more section{'s' if more > 1 else ''}" if more > 0 else shown
