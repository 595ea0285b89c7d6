"""Which workspace a path belongs to."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from evolvelint.engine.config import CONFIG_NAME
from evolvelint.engine.kinds import marked_kinds
from evolvelint.engine.suggest import did_you_mean
from evolvelint.engine.workspace import Workspace
from evolvelint.model import UsageError

# Below a folder of each kind, these belong to it whatever they hold.
_PARTS = {
    "openclaw": ("skills", "memory", ".agents", ".claude"),
    "claude-code": (".claude",),
    "codex": (".agents", ".codex"),
    "mind": ("core", "world", "meta"),
}
# Kinds whose every subfolder is theirs. A project's subfolder may be anything.
_WHOLE_TREES = {"openclaw", "mind", "claude-memory"}


def locate(paths: Sequence[str | os.PathLike[str]]) -> list[Workspace]:
    """The workspaces behind the paths that the user named, each with its scope."""
    scopes: dict[Path, list[str]] = {}
    found: dict[Path, Workspace] = {}
    for named in paths:
        path = _existing(named)
        for workspace in _workspaces_at(path):
            found.setdefault(workspace.root, workspace)
            inside = workspace.relative(path) if path.is_relative_to(workspace.root) else ""
            scopes.setdefault(workspace.root, []).append(inside)
    for root, workspace in found.items():
        workspace.scope = None if "" in scopes[root] else tuple(dict.fromkeys(scopes[root]))
    return list(found.values())


def locate_file(path: Path) -> Workspace:
    """The workspace of one file, given by its absolute path. Neither it nor its folders need exist yet."""
    workspace = next(_workspaces_at(path))
    workspace.scope = (workspace.relative(path),)
    return workspace


def _existing(named: str | os.PathLike[str]) -> Path:
    path = Path(os.path.abspath(named))
    if not os.path.lexists(path):
        parent = os.path.dirname(os.fspath(named).rstrip("/"))
        siblings = [os.path.join(parent, name) for name in Workspace(path.parent).entries()]
        raise UsageError(f"no such file or folder: '{named}'{did_you_mean(os.fspath(named), siblings)}")
    return path


def _workspaces_at(path: Path) -> Iterator[Workspace]:
    is_folder = path.is_dir()
    own = Workspace(path if is_folder else path.parent)
    kinds = marked_kinds(own)
    if owner := _owner(own):
        yield owner
    elif is_folder and "openclaw" not in kinds and (nested := list(_state_folder_workspaces(own))):
        own._not_walked = frozenset(workspace.root.name for workspace in nested)
        yield from ([own] if kinds else []) + nested
    elif kinds or CONFIG_NAME in own.entries():
        yield own
    else:
        yield _enclosing(own, is_folder) or own


def _state_folder_workspaces(folder: Workspace) -> Iterator[Workspace]:
    """OpenClaw's state folder, or a backup of it, keeps its workspaces one level down."""
    for name, kind in folder.entries().items():
        if kind == "folder" and re.fullmatch(r"workspace([-_].+)?", name) and "backup" not in name:
            workspace = Workspace(folder.root / name)
            if "openclaw" in marked_kinds(workspace):
                yield workspace


def _owner(own: Workspace) -> Workspace | None:
    """The workspace that this folder is a fixed part of, even if it holds a stray SOUL.md or a clone."""
    for part in (own.root, *own.root.parents):
        holders = {kind for kind, names in _PARTS.items() if part.name in names}
        if part.name == ".claude" and "skills" not in own.root.relative_to(part).parts[:1] and part != own.root:
            continue  # memory folders and other programs' data live there too
        if holders and part.parent != part and holders & marked_kinds(above := Workspace(part.parent)):
            return above
    return None


def _enclosing(own: Workspace, is_folder: bool) -> Workspace | None:
    """The nearest workspace above a folder that is none itself, without leaving the repository."""
    below, in_skill = own, not is_folder or "SKILL.md" in own.entries()
    for parent in own.root.parents:
        # The home folder holds .claude and .codex, but is not the project of everything below it.
        if ".git" in below.entries() or parent == Path(os.path.expanduser("~")):
            break
        in_skill = in_skill or below.root.name == "skills"
        above = Workspace(parent)
        kinds, entries = marked_kinds(above), above.entries()
        if CONFIG_NAME in entries or kinds & _WHOLE_TREES:
            return above
        if in_skill and (kinds or ".git" in entries or ".evolvelint" in entries):
            return above
        below = above
    return None
