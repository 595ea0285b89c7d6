"""Every file of a workspace, sorted by whose it is."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from evolvelint.engine.workspace import Workspace
from evolvelint.fixing.guard import JOURNAL_FOLDER
from evolvelint.search.sources import outside_folders
from evolvelint.subjects.agent_files import TEXTS, paths_of
from evolvelint.subjects.applies import has_memory
from evolvelint.subjects.memory.backups import TRASH
from evolvelint.subjects.memory.details import origin_of
from evolvelint.subjects.memory.files import Memory, own_folders

# "copy" is a backup, log or report of ours. "instructions" are what the agent reads beside its memory.
Role = Literal["memory", "copy", "instructions", "other"]

_NOT_ENTERED = frozenset({".git", "node_modules", "__pycache__", JOURNAL_FOLDER})
_TEXT = r"(?i).*\.(?:(?:md|markdown)(?:[.~_-][^/]*)?|txt|log|jsonl?|ya?ml|csv)"
_BESIDE_MEMORY = r"(?i)(?:MEMORY|DREAMS|(?:users/[^/]+/)?USER)\.md"
_DRAFT = "These memories share a subject."


class Holdings:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.memory = memory = Memory(workspace)
        self.unlisted: list[str] = []  # folders that could not be read
        self._has_memory = has_memory(workspace)
        loaded = {workspace.relative(it.path) for host in workspace._targeted_hosts() for it in host.files()}
        self.outside_folders = outside_folders(workspace)
        beyond = loaded.union(workspace.relative(it) for top in self.outside_folders for it in workspace.walk(str(top)))
        self.outside = sorted(path for path in beyond if path.startswith("../") and workspace.is_file(path))
        kinds = [kind for kind in workspace._registered_kinds if kind.name in workspace.kinds]
        self._loaded = loaded.union(paths_of(kinds, *TEXTS))
        # A subagent keeps its own memory around its own index.
        folders = {posixpath.dirname(path) for path in loaded if path.endswith("/MEMORY.md")}
        folders.add(".learnings")
        if self._has_memory:
            folders |= {memory.folder, *own_folders(memory, "archive"), *own_folders(memory, "topics")}
        self._folders = tuple(f"{folder}/" for folder in folders if folder)
        ours = [
            "memory/evolution",
            *[*own_folders(memory, "backups"), memory.path("dreaming/verify")] * self._has_memory,
        ]
        self._copies = tuple(f"{folder}/" for folder in (TRASH, *ours))
        self.roles = {path: self.role(path) for path in sorted(self._walk(""))}

    def paths(self, *roles: Role) -> list[str]:
        return [path for path, role in self.roles.items() if role in roles]

    def role(self, path: str) -> Role:
        if path.startswith(self._copies) or re.fullmatch(r"(?:MEMORY|USER)\.md[.~_-][^/]*", path):
            return "copy"
        if self._is_memory(path):
            return "memory"
        # Without a MEMORY.md, `memory/` may be a part of the project, so a purge leaves it.
        is_note = re.fullmatch(rf"{'knowledge' if self._has_memory else 'memory'}/.*\.md", path)
        return "instructions" if origin_of(path) in self._loaded or is_note else "other"

    def is_all_memory(self, path: str) -> bool:
        """Whether a purge takes this file: memory, or a copy of it. The trash holds other things too."""
        if path.startswith(f"{TRASH}/"):
            return self.is_all_memory(path.removeprefix(f"{TRASH}/")) or bool(re.search("/(MEMORY_|repeats-)", path))
        return self.role(path) in ("memory", "copy") and bool(re.fullmatch(rf"{_TEXT}|.*/\.gitignore", path))

    def read(self, path: str) -> bytes | None:
        """None if the file cannot be read."""
        try:
            return Path(self.workspace.root, path).read_bytes()
        except OSError:
            return None

    def _is_memory(self, path: str) -> bool:
        for folder in self._folders:
            if path.startswith(folder):
                # A hidden folder there is the host's own index.
                inside = f"/{path.removeprefix(folder)}"
                return inside.endswith("/.gitignore") or ("/." not in inside and bool(re.fullmatch(_TEXT, inside)))
        if not self._has_memory:
            return False
        if path.startswith("knowledge/") and path.endswith(".md") and _DRAFT in self.workspace.read(path).text:
            return True
        return bool(self.memory.file(path) or re.fullmatch(_BESIDE_MEMORY, origin_of(path)))

    def _walk(self, start: str) -> Iterator[str]:
        def note(error: OSError) -> None:
            self.unlisted.append(self.workspace.relative(error.filename))

        for folder, folders, names in os.walk(self.workspace.root / start, onerror=note):
            folders[:] = [] if "pyvenv.cfg" in names else [name for name in folders if name not in _NOT_ENTERED]
            prefix = f"{self.workspace.relative(folder)}/".lstrip("/")
            yield from (prefix + name for name in names if os.path.isfile(os.path.join(folder, name)))
            # Memory behind a link cannot be changed, but the owner must hear of it. Only one link is followed.
            for name in folders if not start else ():
                is_ours = f"{prefix}{name}/".startswith((*self._folders, *self._copies))
                if is_ours and os.path.islink(os.path.join(folder, name)):
                    yield from self._walk(prefix + name)
