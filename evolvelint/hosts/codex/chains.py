"""Codex's chain of AGENTS.md files: one a folder, from the project root down to the working folder."""

from __future__ import annotations

import posixpath
from typing import NamedTuple

from evolvelint.engine.workspace import Workspace
from evolvelint.hosts.base import Budget, FileFate, Host
from evolvelint.hosts.codex.config import (
    Config,
    config_in,
    folders_down,
    root_markers,
    user_config,
    workspace_config,
)
from evolvelint.hosts.text import all_lines, as_ranges, as_utf8, lines_between

_OVERRIDE, _USUAL = "AGENTS.override.md", "AGENTS.md"
_LIMIT = "project_doc_max_bytes"


class Chains(NamedTuple):
    files: list[FileFate]
    unread: dict[str, str]
    lost: dict[str, str]
    budgets: list[Budget]


class _Chain(NamedTuple):
    """The config in one folder, the files from the project root down to it, and their size together."""

    config: Config
    paths: tuple[str, ...] = ()
    size: int = 0


def load_chains(host: Host) -> Chains:
    """Each file's fate when its own folder is the working folder; files further down cannot change it."""
    workspace, loaded = host.workspace, Chains([], {}, {}, [])
    below: dict[str, _Chain] = {}
    for folder in _folders(workspace, _names(workspace_config(host))) if "codex" in workspace.kinds else ():
        if not folder:
            before = _chain_above(host)
        elif any(marker in workspace.entries(folder) for marker in root_markers(host)):
            before = _Chain(config_in(host, user_config(host), folder))  # a project of its own
        else:
            above = below[folder.rpartition("/")[0]]
            before = above._replace(config=config_in(host, above.config, folder))
        below[folder] = _add_folder(host, loaded, before, folder)
    return loaded


def _add_folder(host: Host, loaded: Chains, before: _Chain, folder: str) -> _Chain:
    workspace, config = host.workspace, before.config
    if not (candidates := _candidates(workspace, config, folder)):
        return before
    path, *others = candidates
    configured = config.number(_LIMIT)
    limit = host.overrides.get(_LIMIT, host.limits[_LIMIT].value if configured is None else configured)
    if config.is_untrusted or not limit:
        _switch_off(workspace, loaded, path, config)
        return before
    fate = _fate(workspace, path, limit, max(limit - before.size, 0))
    loaded.files.append(fate)
    for other in others:
        _pass_over(workspace, loaded, other, fate)
    if fate.status in ("empty", "unreadable"):
        return before
    chain = _Chain(config, (*before.paths, path), before.size + fate.size)
    if before.paths:
        loaded.budgets.append(Budget(f"chain down to {folder or '.'}/", chain.size, limit, "bytes", chain.paths))
    return chain


def _switch_off(workspace: Workspace, loaded: Chains, path: str, config: Config) -> None:
    """One setting hides every file, so only the first counts as omitted."""
    cause, reason = (
        ("untrusted", "your config.toml marks the project as untrusted")
        if config.is_untrusted
        else ("switched-off", f"`{_LIMIT}` is 0")
    )
    document = workspace.read(path)
    if (lines := all_lines(as_utf8(document))) and all(fate.cause != cause for fate in loaded.files):
        loaded.files.append(FileFate(path, "omitted", len(document.data), 0, "bytes", lines, reason, cause))
    else:
        loaded.unread[path] = reason


def _pass_over(workspace: Workspace, loaded: Chains, path: str, chosen: FileFate) -> None:
    """A file with text is meant to replace the next in line. An empty one is a leftover, and replaces it too."""
    name, is_empty = posixpath.basename(chosen.path), chosen.status == "empty"
    if is_empty and posixpath.basename(path) == _USUAL and (hidden := _hidden(workspace, path, chosen.limit)):
        loaded.files.append(hidden)
        return
    loaded.unread[path] = f"{'the empty ' * is_empty}{name} beside it is read instead"
    if is_empty and name == _USUAL and workspace.read(path).text.strip():
        loaded.lost[path] = loaded.unread[path]


def _names(config: Config) -> tuple[str, ...]:
    return tuple(dict.fromkeys([_OVERRIDE, _USUAL, *(config.names("project_doc_fallback_filenames") or ())]))


def _folders(workspace: Workspace, names: tuple[str, ...]) -> list[str]:
    """The folders that hold such a file or a config, and those above them, parents first."""
    folders, endings = {""}, (*names, ".codex/config.toml")
    for path in workspace.files():
        if path.endswith(endings):
            while (path := path.rpartition("/")[0]) not in folders:
                folders.add(path)
    return sorted(folders, key=lambda folder: folder.split("/"))


def _candidates(workspace: Workspace, config: Config, folder: str) -> list[str]:
    """The files that Codex would take from a folder. It takes only the first."""
    paths = (posixpath.join(folder, name) for name in _names(config) if name in workspace.entries(folder))
    return [path for path in paths if not workspace.is_folder(path)]


def _chain_above(host: Host) -> _Chain:
    """What is spent between the project root and a workspace that lies inside the project."""
    workspace, config = host.workspace, workspace_config(host)
    paths = tuple(path for folder in folders_down(host) for path in _candidates(workspace, config, folder)[:1])
    return _Chain(config, paths, sum(len(workspace.read(path).data) for path in paths))


def _hidden(workspace: Workspace, path: str, room: int) -> FileFate | None:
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
