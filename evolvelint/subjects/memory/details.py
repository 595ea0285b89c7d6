"""The text that was moved out of an instruction file to make it fit, as from AGENTS.md to AGENTS.d/."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from evolvelint.engine.workspace import Workspace


def folder_of(path: str) -> str:
    return f"{path.removesuffix('.md')}.d"


def origin_of(path: str) -> str:
    """The file whose detail this is. Any other file is its own origin."""
    folder = path.rpartition("/")[0]
    return f"{folder.removesuffix('.d')}.md" if folder.endswith(".d") and path.endswith(".md") else path


def with_details(workspace: Workspace, paths: Iterable[str]) -> Iterator[str]:
    """Each of these files, followed by what was moved out of it."""
    for path in paths:
        yield path
        parent, _, name = (folder := folder_of(path)).rpartition("/")
        if name in workspace.entries(parent):
            yield from (f"{folder}/{it}" for it in workspace.entries(folder) if it.endswith(".md") and it[0] != ".")
