"""What lies around a workspace: the folders above it, and the user's home."""

from __future__ import annotations

import posixpath

from evolvelint import portable
from evolvelint.engine.workspace import Workspace
from evolvelint.hosts.base import Host
from evolvelint.hosts.skill_files import once


def in_home(host: Host, name: str, variable: str = "") -> str | None:
    """The folder that `variable` names, or else `name` in the home. It is absolute, unless it is in the workspace."""
    home = portable.home_in(host.environ)
    if not (folder := host.environ.get(variable) or (home and posixpath.join(home, name))):
        return None
    inside = host.workspace.relative(folder := portable.abspath(folder))
    return folder if is_outside(inside) else inside or "."


def is_outside(path: str) -> bool:
    """The empty path is the workspace's own folder."""
    return bool(path) and f"{path}/".startswith((*portable.ROOTS, "../"))


def view_of(workspace: Workspace, path: str) -> Workspace:
    """The view to read a path through. Outside files have their own, so that no finding is ever about them."""
    return _outside(workspace) if is_outside(path) else workspace


@once
def _outside(workspace: Workspace) -> Workspace:
    return Workspace(workspace.root)


def shortened(host: Host, path: str) -> str:
    """A path for a report, with `~` for the home."""
    home = portable.home_in(host.environ).rstrip("/")
    return f"~{path[len(home) :]}" if home and path.startswith(f"{home}/") else path


def folders_above(workspace: Workspace) -> list[str]:
    """As "..", "../.." and so on, nearest first."""
    return ["/".join([".."] * up) for up in range(1, len(workspace.root.parts))]


def project_above(workspace: Workspace, markers: tuple[str, ...] = (".git",)) -> list[str] | None:
    """The folders above the workspace up to its project's root, nearest first; None if it is in no project."""
    folders = ["", *folders_above(workspace)]
    for up, folder in enumerate(folders):
        if any(workspace.exists(posixpath.join(folder, marker)) for marker in markers):
            return folders[1 : up + 1]
    return None
