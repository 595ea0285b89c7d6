"""Telling the lines that the owner wrote from those of a host's templates."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

_COMMENT = r"(?s)<!--(?:(?!<!--).)*?-->"
_HEADING_OR_FENCE = r"\s*(#+(\s|$)|(```|~~~)[\w-]*\s*$)"


def own_lines(text: str) -> Iterator[tuple[int, str]]:
    """The number and words of each line that says something and is not from a host's template."""
    text = re.sub(_COMMENT, lambda comment: "\n" * comment[0].count("\n"), text)
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        words = _words(line)
        if words and not re.match(_HEADING_OR_FENCE, line) and _checksum(words) not in _template_lines():
            yield number, words


def has_template_line(text: str) -> bool:
    return not _template_lines().isdisjoint(map(checksum, text.splitlines()))


def checksum(line: str) -> str:
    """How data/template-lines.txt records a line."""
    return _checksum(_words(line))


def _checksum(words: str) -> str:
    return f"{zlib.crc32(words.encode(errors='replace')):08x}"


@lru_cache(maxsize=2048)
def _words(line: str) -> str:
    """A line without its markup, which editors and formatters change."""
    return " ".join(re.findall(r"[^\W_]+", line.casefold()))


@cache
def _template_lines() -> frozenset[str]:
    text = (Path(__file__).parents[1] / "data" / "template-lines.txt").read_text(encoding="utf-8")
    return frozenset(re.sub("#.*", "", text).split())
