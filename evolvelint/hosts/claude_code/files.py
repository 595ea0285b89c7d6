"""The instruction files that Claude Code loads in a project. It never cuts one."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from evolvelint.engine.workspace import Workspace
from evolvelint.hosts.base import FileFate, Host

_PROJECT_FILES = ("CLAUDE.md", ".claude/CLAUDE.md")
_NOT_TEXT = r"(?i)\.(png|jpe?g|gif|webp|pdf|zip)$"


def instruction_files(host: Host) -> list[FileFate]:
    """Each file, followed by those that it imports with `@path`."""
    fates: dict[str, FileFate] = {}
    too_deep: dict[str, FileFate] = {}
    limit, deepest = host.limit("instruction_file_bytes"), host.limit("import_depth")
    pending = [(path, 0) for path in reversed(_starting_files(host.workspace))]
    while pending:
        path, hops = pending.pop()
        if path in fates:
            continue
        fate = _fate(host.workspace, path, limit)
        if hops > deepest:
            reason = f"imports are followed for {deepest} hops, and it is one further"
            too_deep[path] = fate._replace(status="omitted", reason=reason, cause="depth")
            continue
        fates[path] = fate
        if fate.status == "whole":
            pending += [(target, hops + 1) for target in reversed(list(_imports(host.workspace, path)))]
    return [*fates.values(), *(fate for path, fate in too_deep.items() if path not in fates)]


def unread_files(host: Host) -> dict[str, str]:
    if "AGENTS.md" in host.workspace.entries() and all(fate.path != "AGENTS.md" for fate in host.files()):
        return {"AGENTS.md": "it is read only where there is no CLAUDE.md, or when imported with @AGENTS.md"}
    return {}


def _starting_files(workspace: Workspace) -> list[str]:
    main = [path for path in _PROJECT_FILES if workspace.exists(path)] or ["AGENTS.md"]
    rules = [path for path in workspace.walk(".claude/rules") if path.endswith(".md")]
    return [path for path in (*main, *rules, "CLAUDE.local.md") if workspace.exists(path)]


def _fate(workspace: Workspace, path: str, limit: int) -> FileFate:
    status = workspace.stat(path)
    size = status.st_size if status else 0
    if size > limit:
        return FileFate(
            path, "unreadable", size, limit, "bytes", reason=f"it is over {limit:,} bytes", cause="too-large"
        )
    document = workspace.read(path)
    if not document.readable:
        return FileFate(path, "unreadable", size, limit, "bytes", reason=f"it {document.problem}")
    return FileFate(path, "whole" if document.text.strip() else "empty", size, limit, "bytes")


def _imports(workspace: Workspace, path: str) -> Iterator[str]:
    """The files in the workspace that this one imports. A missing target adds nothing, so `@name` is harmless."""
    document = workspace.read(path)
    # The parser is slow to import, so it is asked only about what names a file.
    for match in re.finditer(r"(?<![^\s*_\[])@((?:\\ |[^\s#\]])+)", document.text):
        written = match[1].replace("\\ ", " ").rstrip(".,;:!?*")
        target = workspace.relative(posixpath.join(posixpath.dirname(path), written))
        if not target.startswith("../") and workspace.is_file(target) and not re.search(_NOT_TEXT, target):
            from evolvelint.formats.markdown import parse_markdown

            if document.parsed(parse_markdown).is_prose(match.start()):
                yield target
