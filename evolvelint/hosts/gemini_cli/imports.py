"""Finding `@path` imports as Gemini CLI does: by white space and backticks, with no Markdown parser."""

from __future__ import annotations

import re
from bisect import bisect_right
from itertools import accumulate

from evolvelint.formats.document import Document

_IMPORT = r"(?<![^ \t\r\n])@([./A-Za-z][^ \t\r\n]*+)"


def imports_in(document: Document) -> dict[str, int]:
    """Each path as written, with its first offset. It runs to the next white space, so a full stop is part of it."""
    found = list(re.finditer(_IMPORT, document.text))
    edges = code_edges(document.text) if found else []
    offsets: dict[str, int] = {}
    for match in found:
        if not bisect_right(edges, match.start()) % 2:
            offsets.setdefault(match[1], match.start())
    return offsets


def code_edges(text: str) -> list[int]:
    """The start and end of each piece of code, in turn: the most backticks that occur again, up to that place."""
    runs = [match.span() for match in re.finditer("`+", text)]
    # Knowing the longest run still to come spares trying each length against the rest of the text.
    longest_later = list(accumulate((end - start for start, end in reversed(runs)), max, initial=0))[-2::-1]
    edges: list[int] = []
    for (start, end), later in zip(runs, longest_later, strict=False):
        while (start := max(start, edges[-1] if edges else 0)) < end:
            if not (width := max(min(end - start, later), (end - start) // 2)):
                break
            edges += [start, text.index("`" * width, start + width) + width]
    return edges
