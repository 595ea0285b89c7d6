"""Telling a project's own files from build output, other checkouts and vendored copies, which no agent loads."""

from __future__ import annotations

import re
from collections.abc import Iterable

from evolvelint.engine import git
from evolvelint.engine.workspace import Workspace, contains

_BUILT = r"(?:^|/)(?:_?build|dist|out|target|\.next|\.tox|\.cache|coverage)/"
_FOREIGN = r"(?:^|/)(?:vendor|third[-_]party|site-packages|\.?worktrees|\.claude/plugins)/"


def own_files(workspace: Workspace, paths: Iterable[str], *, in_project: bool) -> list[str]:
    """These paths without the copies. Whatever the user named inside a copy stays.

    In a code project, all that git ignores is a copy too, and so is a checkout inside it.
    """
    places = {path: _place(workspace, path) for path in paths}
    kept = [path for path, place in places.items() if not _is_foreign(workspace, place, in_project)]
    doubtful = [path for path in kept if places[path] and (in_project or re.search(_BUILT, places[path]))]
    if not doubtful:
        return kept
    if (repository := git.Git(workspace.root)).available:
        # A workspace that an outer repository ignores as a whole has no .gitignore to thank for it.
        built = repository.ignored(doubtful) if ".gitignore" in workspace.entries() else set()
    else:
        built = {path for path in doubtful if in_project and re.search(_BUILT, places[path])}
    return [path for path in kept if path not in built]


def _place(workspace: Workspace, path: str) -> str:
    """The folders that could mark a copy: not a skill's own, those inside `skills`, or those that the user named."""
    if path.startswith("skills/") or re.match(r"\.\w+/(?!worktrees/|plugins/)(?:skills/|[^/]*$)", path):
        return ""
    above, found, _ = path.partition("/skills/")
    place = above if found else path.rpartition("/")[0]
    if not found and path.lower().endswith("skill.md"):
        place = place.rpartition("/")[0]
    named = [it for it in workspace.scope or () if contains(it, path) and not re.fullmatch(r"\.\w+", it)]
    return "" if named or not place else f"{place}/"


def _is_foreign(workspace: Workspace, place: str, in_project: bool) -> bool:
    if not place:
        return False
    folders = (place[:at] for at, character in enumerate(place) if character == "/")
    return bool(re.search(_FOREIGN, place)) or (in_project and any(".git" in workspace.entries(it) for it in folders))
