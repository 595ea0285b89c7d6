"""The files that each kind of workspace keeps for its agent, as the kinds themselves declare them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from evolvelint import portable

if TYPE_CHECKING:
    from evolvelint.engine.kinds import Kind
    from evolvelint.engine.workspace import Workspace

# The roles of the files whose text the agent reads.
TEXTS = ("instructions", "memory", "setup")
# The kinds of load that are instructions for one part of a project, and those whose whole text is a prompt.
LATER_INSTRUCTIONS = ("rule", "nested file")
PROMPTS = ("subagent", "command")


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


def files_of_kinds(workspace: Workspace, *kinds: str) -> set[str]:
    """The workspace's own files that a targeted host lists under these kinds of load."""
    found: set[str] = set()
    for host in workspace._targeted_hosts() if not workspace.traits.isdisjoint(("project", "plugin")) else ():
        was, host._without_skills = host._without_skills, True
        try:
            found.update(it.path for it in host.loads() if it.kind in kinds)
        finally:
            host._without_skills = was
    return {path for path in found if not path.startswith((*portable.ROOTS, "../", "~/"))}
