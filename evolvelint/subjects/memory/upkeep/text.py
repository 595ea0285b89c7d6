"""Cheap looks at a file's text, which decide whether it is worth parsing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from evolvelint.formats import markdown
from evolvelint.formats.document import Document

if TYPE_CHECKING:
    from evolvelint.formats.markdown import Markdown

__all__ = ["markdown_of"]


def markdown_of(document: Document) -> Markdown:
    return document.parsed(markdown.parse_markdown)


def utf8(document: Document) -> bytes:
    """The text as UTF-8 without a byte order mark, so that a search of the bytes misses nothing."""
    return document.data if document.encoding == "utf-8" else document.text.encode()


def may_link(document: Document) -> bool:
    data = utf8(document)
    return b"](" in data or b"]:" in data


def line_around(text: str, offset: int) -> tuple[int, int]:
    """The start and end of the line that holds `offset`, without its line end."""
    end = text.find("\n", offset)
    end = len(text) if end < 0 else end
    return text.rfind("\n", 0, offset) + 1, end - (text[end - 1 : end] == "\r")


def lines_with(text: str, needles: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Each line that holds one of `needles`, with its offset, in order."""
    found = set()
    for needle in needles:
        at = text.find(needle)
        while at >= 0:
            found.add(line := line_around(text, at))
            at = text.find(needle, max(line[1], at + 1))
    return ((start, text[start:end]) for start, end in sorted(found))
