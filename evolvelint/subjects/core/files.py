"""The files that hosts put before the agent."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from evolvelint.engine.config import Config, matches
from evolvelint.engine.declarations import fixture
from evolvelint.engine.workspace import Workspace
from evolvelint.formats.document import Document
from evolvelint.hosts.base import FileFate, Host, MemoryLimit
from evolvelint.hosts.losses import describe_headings, describe_lines, lost_headings
from evolvelint.hosts.text import as_utf8
from evolvelint.model import Span

__all__ = [
    "CoreFile",
    "describe_headings",
    "describe_lines",
    "has_another_rule",
    "lost_headings",
    "runs_memory_size",
    "template",
]


class Reading(NamedTuple):
    """What one host makes of a core file."""

    host: Host
    fate: FileFate

    @property
    def is_oversized_memory(self) -> bool:
        return self.fate.cause == "too-large" and _memory_limit(self.host, self.fate) is not None


class CoreFile:
    """A file that some targeted host loads, or tries to."""

    def __init__(self, workspace: Workspace, path: str, readings: Sequence[Reading]) -> None:
        self._workspace = workspace
        self.path = path
        self.readings = readings

    @property
    def span(self) -> Span:
        return Span(self.path)

    @property
    def document(self) -> Document:
        return self._workspace.read(self.path)

    @property
    def frontmatter_fault(self) -> tuple[Span, str] | None:
        """Where and how its frontmatter is broken. A first `---` above prose is a horizontal rule, and no fault."""
        document = self.document
        if not document.text.startswith("---") or not _is_meant_as_frontmatter(document):
            return None
        if document.frontmatter.state == "unclosed":
            return document.span, "is never closed with ---"
        if error := document.frontmatter.error:
            return document.span_at(error.offset), f"is not valid YAML ({error.message})"
        return None


def _is_meant_as_frontmatter(document: Document) -> bool:
    """Whether a lower-case key opens the block, or any key stands in a closed block that has no blank line."""
    if re.match(r"---\s*\n[a-z_][\w-]*:\s", document.text):
        return True
    block = document.text[document.frontmatter.start : document.frontmatter.end]
    return bool(re.search(r"(?m)^[\w-]+:\s", block)) and all(map(str.strip, block.splitlines()))


@fixture(each=True)
def core_file(workspace: Workspace, hosts: Sequence[Host]) -> Iterator[CoreFile]:
    """Each instruction or memory file that a targeted host loads, or fails to; not those that are missing."""
    readings: dict[str, list[Reading]] = {}
    for host in hosts:
        for fate in host.files():
            if fate.status != "missing":
                readings.setdefault(fate.path, []).append(Reading(host, fate))
    return (CoreFile(workspace, path, found) for path, found in readings.items())


def has_another_rule(host: Host, fate: FileFate) -> bool:
    """Whether a file's size is for memory-size to report, or only the result of its being UTF-16 or untrusted."""
    if fate.cause == "untrusted":
        return True
    document = host.workspace.read(fate.path)
    if memory := _memory_limit(host, fate):
        return fate.status == "whole" or not memory.fits(as_utf8(document))
    return document.encoding.startswith("utf-16")


def runs_memory_size(config: Config) -> bool:
    return (not config.select or matches("memory-size", config.select)) and not matches("memory-size", config.ignore)


def _memory_limit(host: Host, fate: FileFate) -> MemoryLimit | None:
    limit = host.memory_limit()
    return limit if limit and limit.path == fate.path else None


def template(name: str) -> str:
    """The starting text for SOUL.md, AGENTS.md or MEMORY.md."""
    package = Path(__file__).parents[2]
    return (package / "data" / "templates" / f"{name}.txt").read_text(encoding="utf-8")
