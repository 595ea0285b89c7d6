"""Text as the hosts see it: decoded as UTF-8 whatever it is, and measured as JavaScript does."""

from __future__ import annotations

from collections.abc import Iterable

from evolvelint.formats.document import Document

# What JavaScript's trim and \s take for white space; Python's set differs at both ends.
JS_SPACE = (
    "\t\n\v\f\r \xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)


def as_utf8(document: Document) -> str:
    """The text with its byte order mark, and UTF-16 garbled."""
    return document.text if document.encoding == "utf-8" else document.data.decode("utf-8", "replace")


def head_of(text: str, units: int) -> str:
    """The first `units` UTF-16 units, less half a surrogate pair."""
    return text[:units].encode("utf-16-le", "surrogatepass")[: 2 * units].decode("utf-16-le", "ignore")


def tail_of(text: str, units: int) -> str:
    """The last `units` UTF-16 units, less half a surrogate pair."""
    return (
        text[-units:].encode("utf-16-le", "surrogatepass")[-2 * units :].decode("utf-16-le", "ignore") if units else ""
    )


def lines_between(text: str, start: int, end: int) -> range:
    """The lines that lose something other than white space when `text[start:end]` goes, and those between them."""
    lost = text[start:end]
    if not (visible := lost.strip(JS_SPACE)):
        return range(0)
    first = text.count("\n", 0, end - len(lost.lstrip(JS_SPACE))) + 1
    return range(first, first + visible.count("\n") + 1)


def as_ranges(lines: Iterable[int]) -> tuple[tuple[int, int], ...]:
    """Rising line numbers as (first, last) runs."""
    if isinstance(lines, range):
        return ((lines[0], lines[-1]),) if lines else ()
    runs: list[tuple[int, int]] = []
    for line in lines:
        if runs and runs[-1][1] == line - 1:
            runs[-1] = (runs[-1][0], line)
        else:
            runs.append((line, line))
    return tuple(runs)


def all_lines(text: str) -> tuple[tuple[int, int], ...]:
    """The range lost with the whole text."""
    return ((1, text.rstrip(JS_SPACE).count("\n") + 1),) if text.strip(JS_SPACE) else ()
