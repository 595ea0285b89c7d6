"""Which files recall searches, and the scope of each."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from evolvelint import portable
from evolvelint.engine.workspace import Workspace
from evolvelint.formats.dates import date_in_name
from evolvelint.subjects.memory.details import origin_of, with_details
from evolvelint.subjects.memory.files import NOT_MEMORY, Memory, MemoryFile

SCOPES = ("user", "project", "session")
_FILES = ("MEMORY.md", "memory.md", "USER.md")
_FOLDERS = ("memory", "memory-archive", "memory-topics", ".learnings")
# A folder of backups, a hidden one, or a copy of a file. A note about backups is none of these.
_BACKUP = re.compile(
    r"(?i)(?:^|/)(?:(?:[^/]*[-_.])?(?:backups?|bak|备份)(?:[-_.][\d_.T-]+)?/|\.)"
    r"|(?:\.|(?:^|/)(?:memory|user)[-_])(?:backup|bak|orig|old|备份)(?:[-_.]?\d[^/]*)?\.md$"
)
_ONLY_LINKS = "palace"


def outside_folders(workspace: Workspace) -> list[Path]:
    """Where the hosts keep this workspace's memory, beyond the workspace."""
    return [Path(folder) for host in workspace._targeted_hosts() for folder in host.memory_folders()]


def memory_paths(workspace: Workspace) -> list[str]:
    """Relative to the workspace, or absolute for memory that a host keeps elsewhere. No file is listed twice."""
    paths = [
        *_own_paths(workspace),
        *(it for top in outside_folders(workspace) for it in _notes(workspace, portable.text(top))),
    ]
    found: dict[object, str] = {}
    for path in sorted(paths, key=lambda it: _is_link(workspace, it)):
        if workspace.is_file(path) and not (workspace._excluded and workspace._excluded(path)):
            status = workspace.stat(path)
            found.setdefault((status.st_dev, status.st_ino) if status and status.st_ino else path, path)
    return list(found.values())


def asked_paths(workspace: Workspace, paths: list[str], scope: str | None) -> set[str]:
    """Naming a folder inside the workspace narrows the search, unless that folder holds no memory."""
    named = [path for path in paths if workspace.in_scope(path)] or paths
    return {path for path in named if not scope or _scope_of(workspace, path) == scope}


def _scope_of(workspace: Workspace, path: str) -> str:
    """What is known of the user, what happened on one day, or else what is known of the work."""
    *folders, name = origin_of(path).split("/")
    stated = MemoryFile(Memory(workspace), path, "note").type
    folders = folders[folders.index("memory") + 1 :] if "memory" in folders else folders
    kind = stated if stated in (*SCOPES, "feedback", "reference") else "".join(folders[:1]) or name.partition("_")[0]
    if name == "USER.md" or kind in ("user", "feedback"):
        return "user"
    if kind in ("project", "reference", "topics", ".learnings") or name.startswith("MEMORY"):
        return "project"
    return "session" if kind in ("session", "sessions", "daily") or date_in_name(name) else "project"


def is_reached_by_link(workspace: Workspace, path: str) -> bool:
    root = os.path.dirname(path) if os.path.isabs(path) else workspace.root
    return portable.realpath(workspace.root / path) != portable.join(
        portable.realpath(root), portable.relpath(workspace.root / path, root)
    )


def _own_paths(workspace: Workspace) -> Iterator[str]:
    memory = Memory(workspace)
    if not memory.folder:
        yield from (path for path in _notes(workspace, "") if memory.file(path))
    elif workspace.root.name == "memory" and not workspace.kinds:
        yield from _notes(workspace, "")
    yield from with_details(workspace, (name for name in _FILES if name in workspace.entries()))
    yield from with_details(workspace, (f"users/{name}/USER.md" for name in workspace.entries("users")))
    for folder in _FOLDERS:
        yield from _notes(workspace, folder)


def _notes(workspace: Workspace, folder: str) -> Iterator[str]:
    for path in workspace.walk(folder):
        inside = path[len(folder) :].lstrip("/")
        if path.endswith(".md") and inside.partition("/")[0] not in (*NOT_MEMORY, _ONLY_LINKS):
            yield from () if _BACKUP.search(inside) else (path,)


def _is_link(workspace: Workspace, path: str) -> bool:
    folder, name = posixpath.split(path)
    return workspace.entries(folder).get(name) == "link"
