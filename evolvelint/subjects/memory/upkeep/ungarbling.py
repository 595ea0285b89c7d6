"""The originals of a file's garbled lines, where the lines themselves or git settle them."""

from __future__ import annotations

from collections.abc import Iterator

from evolvelint.engine.git import Git
from evolvelint.engine.workspace import Workspace
from evolvelint.formats import garbling
from evolvelint.model import Edit
from evolvelint.subjects.memory.upkeep import versions, watched

_VERSIONS = 100  # how far back to look for the text before the damage


def repairs(workspace: Workspace, git: Git, path: str) -> list[Edit]:
    document = workspace.read(path)
    if not (garbled := document.parsed(garbling.garbled_in)):
        return []
    lines = [line.removesuffix("\r") for line in document.text.split("\n")]
    found = {it.row: it.original for it in garbled if it.original}
    if git.available and (open_rows := [it.row for it in garbled if it.row not in found]):
        found.update(_from_git(workspace, git, path, lines, open_rows))
    starts = {row: document.offset_of(row + 1) for row in sorted(found)}
    # A byte order mark that was misread with the first line is no part of the text.
    clean = {row: text.replace("\r", "").removeprefix("\ufeff") for row, text in found.items()}
    return [Edit(path, start, start + len(lines[row]), clean[row]) for row, start in starts.items()]


def _from_git(
    workspace: Workspace, git: Git, path: str, lines: list[str], rows: list[int]
) -> Iterator[tuple[int, str]]:
    """A line's original is among the lines that went in the very change that brought the garbled one."""
    later = set(lines)
    for _, text in versions.versions_of(git, path, "HEAD", _VERSIONS):
        earlier = set(text.replace("\r\n", "\n").split("\n"))
        if arrived := [row for row in rows if lines[row] not in earlier]:
            spoilt = {it.row for it in garbling.garbled_lines(text)}
            allowed = watched.restorable(workspace, text).replace("\r\n", "\n").split("\n")
            gone = [it for row, it in enumerate(allowed) if row not in spoilt and (it.isascii() or it not in later)]
            for index, original in garbling.originals([lines[row] for row in arrived], gone).items():
                yield arrived[index], original
        rows, later = [row for row in rows if lines[row] in earlier], earlier
        if not rows:
            return
