"""Instruction files that a host no longer reads, and which of their lines the agent thereby lacks."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from evolvelint.formats.document import Document
from evolvelint.hosts.base import Host

_COMMENT = r"(?s)<!--(?:(?!<!--).)*?-->"
_HEADING_OR_FENCE = r"\s*(#+(\s|$)|(```|~~~)[\w-]*\s*$)"


class Unread(NamedTuple):
    """`lines` are the numbers of the owner's own lines that reach the agent in no other file."""

    path: str
    host: Host
    reason: str
    lines: list[int]


def unread_instructions(hosts: Sequence[Host]) -> Iterator[Unread]:
    for host in hosts:
        lost = host.lost_instructions()
        loaded = set(_loaded_lines(host)) if lost else set()
        for path, reason in lost.items():
            document = host.workspace.read(path)
            if lines := [number for number, words in own_lines(_body(document)) if words not in loaded]:
                yield Unread(path, host, reason, lines)


def own_lines(text: str) -> Iterator[tuple[int, str]]:
    """The number and words of each line that says something and is not from a host's template."""
    text = re.sub(_COMMENT, lambda comment: "\n" * comment[0].count("\n"), text)
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        words = _words(line)
        if words and not re.match(_HEADING_OR_FENCE, line) and checksum(line) not in _template_lines():
            yield number, words


def checksum(line: str) -> str:
    """How data/template-lines.txt records a line."""
    return f"{zlib.crc32(_words(line).encode(errors='replace')):08x}"


def _words(line: str) -> str:
    """A line without its markup, which editors and formatters change."""
    return " ".join(re.findall(r"[^\W_]+", line.casefold()))


def _body(document: Document) -> str:
    """The text with its frontmatter blanked, since some templates were copied with that of their manual page."""
    start = document.frontmatter.body_start if re.match(r"---\s*\n(title|summary):", document.text) else 0
    return "\n" * document.text.count("\n", 0, start) + document.text[start:]


def _loaded_lines(host: Host) -> Iterator[str]:
    for fate in host.files():
        if fate.status in ("whole", "truncated"):
            cut = {number for first, last in fate.lost_lines for number in range(first, last + 1)}
            lines = own_lines(host.workspace.read(fate.path).text)
            yield from (words for number, words in lines if number not in cut)


@cache
def _template_lines() -> frozenset[str]:
    text = (Path(__file__).parents[2] / "data" / "template-lines.txt").read_text(encoding="utf-8")
    return frozenset(re.sub("#.*", "", text).split())
