"""The files that each kind of workspace keeps for its agent, as the kinds themselves declare them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evolvelint.engine.kinds import Kind
    from evolvelint.engine.workspace import Workspace

# The roles of the files whose text the agent reads.
TEXTS = ("instructions", "memory", "setup")


def paths_of(kinds: Iterable[Kind], *roles: str) -> list[str]:
    """The paths that these kinds give one of these roles. One that ends in `/` is a folder."""
    return list(dict.fromkeys(path for kind in kinds for path, role in kind.files.items() if role in roles))


def names_of(kinds: Iterable[Kind], *roles: str) -> set[str]:
    """The same as bare file names."""
    return {path.rpartition("/")[2] for path in paths_of(kinds, *roles)} - {""}


def projects(kinds: Iterable[Kind]) -> list[Kind]:
    """The kinds of code project. A coding agent may be started in any folder, so their files count everywhere."""
    return [kind for kind in kinds if "project" in kind.traits]


def kinds_in_play(workspace: Workspace) -> list[Kind]:
    """The workspace's own kinds, and those of code projects."""
    return [kind for kind in workspace._registered_kinds if kind.name in workspace.kinds or "project" in kind.traits]


def project_folders(workspace: Workspace) -> list[str]:
    """The folders where coding agents keep their own things in a project."""
    return [part for kind in projects(workspace._registered_kinds) for part in kind.parts]
