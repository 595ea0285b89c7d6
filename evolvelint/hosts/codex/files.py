"""Codex's chain of AGENTS.md files: one a folder, from the project root down to the working folder."""

from __future__ import annotations

import posixpath
from typing import NamedTuple

from evolvelint.engine.workspace import Workspace
from evolvelint.hosts.base import Budget, FileFate
from evolvelint.hosts.text import all_lines, as_ranges, as_utf8, lines_between

_OVERRIDE, _USUAL = "AGENTS.override.md", "AGENTS.md"


class Chains(NamedTuple):
    files: list[FileFate]
    unread: dict[str, str]
    budgets: list[Budget]


class _Chain(NamedTuple):
    """The files from the project root down to one folder, and their size together."""

    paths: tuple[str, ...] = ()
    size: int = 0


def load_chains(workspace: Workspace, limit: int) -> Chains:
    """Each file's fate when its own folder is the working folder; files further down cannot change it."""
    loaded = Chains([], {}, [])
    below: dict[str, _Chain] = {}
    for folder in _folders(workspace) if "codex" in workspace.kinds else ():
        before = below[folder.rpartition("/")[0]] if folder else _chain_above(workspace)
        if folder and ".git" in workspace.entries(folder):
            before = _Chain()  # a repository inside another is a project of its own
        below[folder] = before
        if not (path := _chosen(workspace, folder)):
            continue
        fate = _fate(workspace, path, limit, max(limit - before.size, 0))
        loaded.files.append(fate)
        if path.endswith(_OVERRIDE) and _USUAL in workspace.entries(folder):
            usual = posixpath.join(folder, _USUAL)
            if fate.status == "empty" and (hidden := _hidden(workspace, usual, fate.limit)):
                loaded.files.append(hidden)
            else:
                loaded.unread[usual] = f"{_OVERRIDE} beside it is read instead"
        if fate.status not in ("empty", "unreadable"):
            chain = below[folder] = _Chain((*before.paths, path), before.size + fate.size)
            if before.paths:
                loaded.budgets.append(
                    Budget(f"chain down to {folder or '.'}/", chain.size, limit, "bytes", chain.paths)
                )
    return loaded


def configured_budget(workspace: Workspace) -> int | None:
    """Codex follows a project's own config once the user trusts the project."""
    text = workspace.read(".codex/config.toml").text
    if "project_doc_max_bytes" not in text:
        return None
    import tomllib

    try:
        value = tomllib.loads(text).get("project_doc_max_bytes")
    except (ValueError, RecursionError):
        return None
    return value if type(value) is int and value > 0 else None


def _folders(workspace: Workspace) -> list[str]:
    """The folders that hold such a file and those above them, parents first."""
    folders = {""}
    for path in workspace.files():
        if path.endswith((_USUAL, _OVERRIDE)):
            while (path := path.rpartition("/")[0]) not in folders:
                folders.add(path)
    return sorted(folders, key=lambda folder: folder.split("/"))


def _chosen(workspace: Workspace, folder: str) -> str | None:
    paths = (posixpath.join(folder, name) for name in (_OVERRIDE, _USUAL) if name in workspace.entries(folder))
    return next((path for path in paths if not workspace.is_folder(path)), None)


def _chain_above(workspace: Workspace) -> _Chain:
    """What is spent between the project root and a workspace that lies inside the project."""
    folders = ["/".join([".."] * up) for up in range(len(workspace.root.parts))]
    top = next((up for up, folder in enumerate(folders) if workspace.exists(posixpath.join(folder, ".git"))), 0)
    paths = tuple(path for folder in folders[top:0:-1] if (path := _chosen(workspace, folder)))
    return _Chain(paths, sum(len(workspace.read(path).data) for path in paths))


def _hidden(workspace: Workspace, path: str, room: int) -> FileFate | None:
    """An override with text is meant to replace the file. An empty one is a leftover, and replaces it just the same."""
    document = workspace.read(path)
    if not (text := as_utf8(document)).strip():
        return None
    reason = f"the empty {_OVERRIDE} beside it is read instead"
    return FileFate(path, "omitted", len(document.data), room, "bytes", all_lines(text), reason, "overridden")


def _fate(workspace: Workspace, path: str, limit: int, room: int) -> FileFate:
    document = workspace.read(path)
    if not document.readable:
        return FileFate(path, "unreadable", 0, room, "bytes", reason=f"it {document.problem}")
    size, text = len(document.data), as_utf8(document)
    if not text.strip():
        return FileFate(path, "empty", size, room, "bytes")
    if size <= room:
        return FileFate(path, "whole", size, room, "bytes")
    cause = "shared" if room < limit else "size"
    spent = f"the files above it leave {room:,} of the {limit:,} bytes that they share"
    if not room:
        return FileFate(path, "omitted", size, room, "bytes", all_lines(text), spent, cause)
    kept = len(document.data[:room].decode("utf-8", "replace").removesuffix("\ufffd"))
    reason = spent if cause == "shared" else f"the end is cut after {limit:,} bytes"
    return FileFate(
        path, "truncated", size, room, "bytes", as_ranges(lines_between(text, kept, len(text))), reason, cause
    )
