"""Where OpenClaw looks for skills, and which files it never reaches."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from evolvelint.engine.workspace import contains
from evolvelint.hosts.base import SkillFate
from evolvelint.hosts.openclaw.config import expanded, setting
from evolvelint.hosts.skill_files import (
    Places,
    files_under,
    folders_between,
    ignored,
    in_hidden_folder,
    is_link,
    misnamed,
    once,
    real_path,
    too_deep,
)
from evolvelint.hosts.skill_reading import SKILL_FILE

if TYPE_CHECKING:
    from evolvelint.hosts.openclaw.host import OpenClaw

_OWN_ROOTS = (".agents/skills", "skills")
DEPTH_IN_AN_EXTRA_FOLDER = 2
# ICU's order, which JavaScript's localeCompare follows: punctuation, digits, then letters whatever their case.
_PUNCTUATION = "\t _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"
_RANKS = {ord(character): rank for rank, character in enumerate(_PUNCTUATION)}


def collation_key(text: str) -> tuple[str, str]:
    letters = text
    if not text.isascii():
        from unicodedata import combining, normalize

        letters = "".join(character for character in normalize("NFD", text) if not combining(character))
    return letters.lower().translate(_RANKS), text.swapcase()


@once
def places_by_root(host: OpenClaw) -> dict[str, Places]:
    """The roots inside the workspace from the lowest precedence up, each with its files in load order."""
    if "openclaw" not in host.workspace.kinds:
        return {}
    extra = [folder for folder in _configured(host, "extraDirs") if folder and not folder.startswith("..")]
    roots = [*(folder for folder in extra if not any(contains(own, folder) for own in _OWN_ROOTS)), *_OWN_ROOTS]
    return {root: _Root(host, root).places() for root in roots}


def _configured(host: OpenClaw, key: str) -> Iterator[str]:
    """The folders listed under `skills.load`, relative to the workspace."""
    listed = setting(host.settings, "skills", "load", key)
    for folder in listed if isinstance(listed, list) else ():
        if isinstance(folder, str) and folder.strip() and "\0" not in folder:
            yield host.workspace.relative(expanded(folder, host.environ))


class _Root:
    def __init__(self, host: OpenClaw, root: str) -> None:
        self.host, self.workspace, self.root = host, host.workspace, root
        self.depth = host.limit("skill_depth")
        self.scanned = cache(self._scanned)

    def places(self) -> Places:
        paths = files_under(self.workspace, self.root)
        paths.sort(key=lambda path: collation_key(path.rpartition("/")[0]))
        return {path: self._place(path) for path in paths}

    def _place(self, path: str) -> SkillFate | None:
        root = self.root
        if hidden := in_hidden_folder(root, path):
            return hidden
        folders = folders_between(root, path)
        for above in [root, *folders][:-1]:
            if SKILL_FILE in self.workspace.entries(above):
                return ignored(path, "nested", f'the search ends at "{above}/{SKILL_FILE}", above it')
        # A folder named `skills` directly in a root counts as the root again.
        base, depth = (f"{root}/skills" if len(folders) > 1 and folders[0] == f"{root}/skills" else root), self.depth
        if posixpath.basename(base) != "skills":
            depth = min(depth, DEPTH_IN_AN_EXTRA_FOLDER)
        return (
            misnamed(path)
            or too_deep(base, path, depth)
            or self._refused(path, folders)
            or self._crowded(path, folders)
        )

    def _refused(self, path: str, folders: list[str]) -> SkillFate | None:
        workspace, reason = self.workspace, None
        if any(is_link(workspace, folder) and not self._may_follow(folder) for folder in folders):
            reason = f'its folder is a link that leads out of "{self.root}"'
        elif is_link(workspace, path):
            own = real_path(workspace, path.rpartition("/")[0])
            if workspace.stat(path) and not contains(own, real_path(workspace, path)):
                reason = "the file is a link that leads out of its folder"
        if not reason and (status := workspace.stat(path)) and status.st_nlink > 1 and workspace.is_file(path):
            reason = "the file has a second hard link"
        return SkillFate(path, "dropped", reason=reason, cause="link") if reason else None

    def _may_follow(self, link: str) -> bool:
        target = self._absolute(link)
        allowed = (self.root, *_configured(self.host, "allowSymlinkTargets"))
        return any(contains(self._absolute(folder).rstrip("/"), target) for folder in allowed)

    def _absolute(self, path: str) -> str:
        return posixpath.realpath(self.workspace.root / path)

    def _crowded(self, path: str, folders: list[str]) -> SkillFate | None:
        for folder in folders:
            parent, _, name = folder.rpartition("/")
            if (scanned := self.scanned(parent)) is not None and name not in scanned:
                return ignored(path, "count", f'only the first {len(scanned):,} folders in "{parent}" are searched')
        return None

    def _scanned(self, folder: str) -> frozenset[str] | None:
        """The folders searched in this one; None for all."""
        entries, limit = self.workspace.entries(folder), self.host.limit("skill_folders_per_root")
        if len(entries) <= limit:
            return None
        names = [name for name, kind in entries.items() if kind != "file" and name[0] != "." and name != "node_modules"]
        return frozenset(names[:limit]) if len(names) > limit else None
