"""Which workspace a path belongs to."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from evolvelint.engine.config import CONFIG_NAME
from evolvelint.engine.kinds import holds_loose_skills, marked_kinds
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
_NOT_LIVED_IN = r"(?i)backup|备份|snapshot|template|example|sample|starter|(?<![a-z])(bak|old|copy)(?![a-z])"


class Installation(NamedTuple):
    """A host's state folder, and the workspaces of one kind that its live config names."""

    state: str
    kind: str
    workspaces: Sequence[str]


def locate(paths: Sequence[str | os.PathLike[str]], installed: Sequence[Installation] = ()) -> list[Workspace]:
    """The workspaces behind the paths that the user named, each with its scope."""
    scopes: dict[Path, list[str]] = {}
    found: dict[Path, Workspace] = {}
    for named in paths:
        path = _existing(named)
        for workspace in _workspaces_at(path, installed):
            found.setdefault(workspace.root, workspace)
            inside = workspace.relative(path) if path.is_relative_to(workspace.root) else ""
            scopes.setdefault(workspace.root, []).append(inside)
    for root, workspace in found.items():
        workspace.scope = None if "" in scopes[root] else tuple(dict.fromkeys(scopes[root]))
    return list(found.values())


def locate_file(path: Path) -> Workspace:
    """The workspace of one file, given by its absolute path. Neither it nor its folders need exist yet."""
    workspace = next(_workspaces_at(path, ()))
    workspace.scope = (workspace.relative(path),)
    return workspace


def _existing(named: str | os.PathLike[str]) -> Path:
    path = Path(os.path.abspath(named))
    if not os.path.lexists(path):
        parent = os.path.dirname(os.fspath(named).rstrip("/"))
        siblings = [os.path.join(parent, name) for name in Workspace(path.parent).entries()]
        raise UsageError(f"no such file or folder: '{named}'{did_you_mean(os.fspath(named), siblings)}")
    return path


def _open(folder: Path, installed: Sequence[Installation]) -> Workspace:
    workspace = Workspace(folder)
    if installed:
        roles = {os.path.realpath(it.state): "state" for it in installed}
        roles |= {os.path.realpath(root): it.kind for it in installed for root in it.workspaces}
        workspace._role = roles.get(os.path.realpath(folder))
    return workspace


def _workspaces_at(path: Path, installed: Sequence[Installation]) -> Iterator[Workspace]:
    is_folder = path.is_dir()
    own = _open(path if is_folder else path.parent, installed)
    kinds = marked_kinds(own)
    memory_folders = list(_claude_memory_folders(path)) if is_folder else []
    if owner := _owner(own, installed):
        yield from (owner, *memory_folders)
    elif memory_folders:
        yield from memory_folders
    elif is_folder and "openclaw" not in kinds and (nested := _workspaces_of(own, installed)):
        yield from _side_by_side(own, kinds, nested)
    elif kinds or CONFIG_NAME in own.entries():
        yield own
    else:
        yield _enclosing(own, is_folder, installed) or own


def _workspaces_of(folder: Workspace, installed: Sequence[Installation]) -> list[Workspace]:
    """The workspaces in a folder and, for a live state folder, those of its agents wherever they lie."""
    real = os.path.realpath(folder.root)
    named = [Path(root) for it in installed if os.path.realpath(it.state) == real for root in it.workspaces]
    inside = {os.path.realpath(it.root): it for it in _nested_workspaces(folder, installed)}
    found = {os.path.realpath(root): _open(root, installed) for root in named} | inside
    for workspace in found.values():
        workspace._found_from_above = True
    return list(found.values())


def _nested_workspaces(folder: Workspace, installed: Sequence[Installation]) -> Iterator[Workspace]:
    """OpenClaw's state folder, or a repository that an agent lives in, keeps its workspaces one level down."""
    for name, kind in folder.entries().items():
        if kind != "folder" or re.search(_NOT_LIVED_IN, name):
            continue
        if name == ".openclaw":
            yield from _nested_workspaces(Workspace(folder.root / name), installed)
        elif re.fullmatch(r"workspace([-_].+)?", name) or _is_complete(folder, name):
            workspace = _open(folder.root / name, installed)
            if "openclaw" in marked_kinds(workspace):
                yield workspace


def _is_complete(folder: Workspace, name: str) -> bool:
    """Under any other name, it takes all the core files to tell a workspace from a persona that is on offer."""
    has_core_files = all(folder.exists(f"{name}/{file}") for file in ("SOUL.md", "AGENTS.md", "MEMORY.md"))
    # A config says where the workspace is, and what it excludes must stay excluded.
    return has_core_files and not folder.exists(f"{name}/SKILL.md") and CONFIG_NAME not in folder.entries()


def _side_by_side(own: Workspace, kinds: set[str], nested: list[Workspace]) -> list[Workspace]:
    """The workspaces in a folder, after the folder itself if it has something of its own to judge."""
    has_config = own._role == "state" or "openclaw.json" in own.entries()
    own._not_walked = frozenset(own.relative(workspace.root) for workspace in nested)
    if not kinds:
        # Beside its shared skills, a state folder holds plugins and sandbox copies, which are not the user's to mend.
        own._not_walked |= own.entries().keys() - {"skills"} if has_config else {".openclaw"}
    found = [own, *nested] if kinds or holds_loose_skills(own) else nested
    for workspace in found[1:] if has_config else ():
        workspace._shares_config = True
    return found


def _claude_memory_folders(folder: Path) -> Iterator[Workspace]:
    """Claude Code keeps each project's memory in .claude/projects/NAME/memory."""
    for depth, step in enumerate((".claude", ".claude/projects", ".claude/projects/*")):
        if folder.match(step):
            indexes = folder.glob("/".join(("projects", "*", "memory", "MEMORY.md")[depth:]))
            yield from (Workspace(index.parent) for index in sorted(indexes))


def _owner(own: Workspace, installed: Sequence[Installation]) -> Workspace | None:
    """The workspace that this folder is a fixed part of, even if it holds a stray SOUL.md or a clone."""
    for part in (own.root, *own.root.parents):
        holders = {kind for kind, names in _PARTS.items() if part.name in names}
        if part.name == ".claude" and "skills" not in own.root.relative_to(part).parts[:1] and part != own.root:
            continue  # memory folders and other programs' data live there too
        if holders and part.parent != part and holders & marked_kinds(above := _open(part.parent, installed)):
            return above
    return None


def _enclosing(own: Workspace, is_folder: bool, installed: Sequence[Installation]) -> Workspace | None:
    """The nearest workspace above a folder that is none itself, without leaving the repository."""
    below, in_skill = own, not is_folder or "SKILL.md" in own.entries()
    for parent in own.root.parents:
        # The home folder holds .claude and .codex, but is not the project of everything below it.
        if ".git" in below.entries() or parent == Path(os.path.expanduser("~")):
            break
        in_skill = in_skill or below.root.name == "skills"
        above = _open(parent, installed)
        kinds, entries = marked_kinds(above), above.entries()
        if CONFIG_NAME in entries or kinds & _WHOLE_TREES:
            return above
        if in_skill and (kinds or ".git" in entries or ".evolvelint" in entries):
            return above
        below = above
    return None
