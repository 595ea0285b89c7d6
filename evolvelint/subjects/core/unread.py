"""Instruction files that a host no longer reads, and which of their lines the agent thereby lacks."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evolvelint.formats.document import Document
from evolvelint.hosts import template_lines
from evolvelint.hosts.base import Host


class Unread(NamedTuple):
    """`lines` are the numbers of the owner's own lines that reach the agent in no other file."""

    path: str
    host: Host
    reason: str
    lines: list[int]


def unread_instructions(hosts: Sequence[Host]) -> Iterator[Unread]:
    for host in hosts:
        lost = {path: why for path, why in host.lost_instructions().items() if host.workspace.in_scope(path)}
        loaded = set(_loaded_lines(host)) if lost else set()
        for path, reason in lost.items():
            own = template_lines.own_lines(_body(host.workspace.read(path)))
            if lines := [number for number, words in own if words not in loaded]:
                yield Unread(path, host, reason, lines)


def _body(document: Document) -> str:
    """The text with its frontmatter blanked, since some templates were copied with that of their manual page."""
    start = document.frontmatter.body_start if re.match(r"---\s*\n(title|summary):", document.text) else 0
    return "\n" * document.text.count("\n", 0, start) + document.text[start:]


def _loaded_lines(host: Host) -> Iterator[str]:
    for fate in host.files():
        if fate.status in ("whole", "truncated"):
            cut = {number for first, last in fate.lost_lines for number in range(first, last + 1)}
            lines = template_lines.own_lines(host.workspace.read(fate.path).text)
            yield from (words for number, words in lines if number not in cut)
