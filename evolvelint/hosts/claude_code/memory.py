"""How much of its memory index Claude Code loads."""

from __future__ import annotations

import re
from collections.abc import Iterator

from evolvelint.engine.workspace import Workspace
from evolvelint.formats.document import Document, utf16_units
from evolvelint.hosts.base import FileFate, Host, MemoryLimit
from evolvelint.hosts.text import JS_SPACE, as_utf8

Line = tuple[int, str]


def index_path(workspace: Workspace) -> str | None:
    """MEMORY.md in a memory folder, or one level down, as in a project's folder under ~/.claude/projects."""
    if "claude-memory" in workspace.kinds:
        return "MEMORY.md"
    nested = "agent-home" not in workspace.traits and "MEMORY.md" in workspace.entries("memory")
    return "memory/MEMORY.md" if nested else None


def subagent_indexes(host: Host) -> Iterator[FileFate]:
    """Each subagent's own MEMORY.md, which has the same limits, measured against the nearer one."""
    workspace, size, lines = host.workspace, host.limit("memory_chars"), host.limit("memory_lines")
    for root in (".claude/agent-memory", ".claude/agent-memory-local"):
        for path in filter(workspace.is_file, (f"{root}/{name}/MEMORY.md" for name in workspace.entries(root))):
            fate = index_fate(workspace.read(path), MemoryLimit(path, size, lines, size, measure))
            _, count = measure(workspace.read(path).text)
            by_lines = fate.cause == "lines" or (not fate.cause and count * size > fate.size * lines)
            yield fate._replace(size=count, limit=lines, unit="lines") if by_lines else fate


def measure(text: str) -> tuple[int, int]:
    lines = counted_lines(text)
    return _size(lines), len(lines)


def index_fate(document: Document, limit: MemoryLimit) -> FileFate:
    if not document.exists:
        return FileFate(limit.path, "missing", 0, limit.size)
    if not document.readable:
        return FileFate(limit.path, "unreadable", 0, limit.size, reason=f"it {document.problem}")
    lines = counted_lines(as_utf8(document))
    size = _size(lines)
    used = -1
    for count, (number, line) in enumerate(lines):
        used += utf16_units(line) + 1
        if count == limit.lines or used > limit.size:
            cause, after = (
                ("lines", f"{count:,} lines") if count == limit.lines else ("size", f"{limit.size:,} characters")
            )
            lost = ((number, lines[-1][0]),)
            reason = f"the end is cut after {after}"
            return FileFate(limit.path, "truncated", size, limit.size, lost_lines=lost, reason=reason, cause=cause)
    return FileFate(limit.path, "whole" if lines else "empty", size, limit.size)


def counted_lines(text: str) -> list[Line]:
    """The numbered lines left once frontmatter, block comments and the white space at both ends are gone."""
    lines = list(enumerate(text.removeprefix("\ufeff").split("\n"), 1))
    if lines[0][1].rstrip() == "---":
        closing = next((number for number, line in lines[1:] if line.rstrip() == "---"), 0)
        lines = lines[closing:]
    if "<!--" in text:
        lines = _without_comments([(number, line.removesuffix("\r")) for number, line in lines])
    visible = [index for index, (_, line) in enumerate(lines) if line.strip(JS_SPACE)]
    if not visible:
        return []
    lines = lines[visible[0] : visible[-1] + 1]
    lines[0] = (lines[0][0], lines[0][1].lstrip(JS_SPACE))
    lines[-1] = (lines[-1][0], lines[-1][1].rstrip(JS_SPACE))
    return lines


def _size(lines: list[Line]) -> int:
    return utf16_units("\n".join(line for _, line in lines))


def _without_comments(lines: list[Line]) -> list[Line]:
    """A block comment goes, with the blank lines after it. One in a line, an item or a fence, or unclosed, stays."""
    kept: list[Line] = []
    comment: list[Line] = []
    fence, follows_comment, in_item = "", False, False
    for number, line in lines:
        if follows_comment and not line:
            continue
        follows_comment = False
        if line and not line.startswith("  "):
            in_item = bool(re.match(r" ?([-*+]|\d+[.)]) ", line))
        if comment or (not fence and not in_item and re.match(r" {0,3}<!--", line)):
            comment.append((number, line))
            _, closed, rest = line.partition("-->")
            if closed:
                comment, follows_comment = [], not rest.strip()
                kept += [] if follows_comment else [(number, rest)]
            continue
        if marker := re.match(r" {0,3}(`{3,}|~{3,})", line):
            fence = "" if fence and marker[1].startswith(fence) else fence or marker[1]
        kept.append((number, line))
    return kept + comment
