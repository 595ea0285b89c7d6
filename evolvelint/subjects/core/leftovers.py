"""The temp files that a host leaves beside a file when it is stopped in the middle of replacing it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evolvelint.engine.workspace import Workspace

_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
# Each holds a process id or a random part, which no name that a person chose does. The group is the file's name.
_NAMES = (
    rf"(.+?)(?:\.(?:promotion|dreams|forget|lint-report))?(?:\.\d+)?\.{_UUID}\.tmp",
    rf"()\.fs-safe-(?:move-)?(?:\d+-)?{_UUID}\.tmp",
    r"(.+)\.tmp\.(?:\d+\.)?[0-9a-f]{8,}",
    r"\.(.+)\.\d+\.\d{13}\.\d+\.tmp",
)


def leftovers(workspace: Workspace) -> Iterator[tuple[str, str]]:
    """Each one in scope, at the top or among the notes, with the file that it was to become if its name tells."""
    if not workspace.traits & {"agent-home", "memory-folder", "project"}:
        return
    top = [name for name in workspace.entries() if ".tmp" in name and workspace.in_scope(name)]
    notes = workspace.files("memory") if workspace.entries().get("memory") == "folder" else ()
    for path in (*top, *(it for it in notes if ".tmp" in it)):
        folder, name = posixpath.split(path)
        found = next(filter(None, (re.fullmatch(pattern, name) for pattern in _NAMES)), None)
        if found and workspace.entries(folder).get(name) == "file":
            yield path, posixpath.join(folder, found[1]) if found[1] and not found[1].startswith(".fs-safe") else ""
