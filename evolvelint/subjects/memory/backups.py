"""The copies of MEMORY.md that compaction makes: their names, and which of them are pruned."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import datetime

from evolvelint.model import Append, Create, Edit, FileOperation, Move
from evolvelint.subjects.memory import recorded_moves
from evolvelint.subjects.memory.files import Memory, MemoryFile, can_write, numbered, own_folders

KEPT = 12
TRASH = ".trash"
_NAME = r"MEMORY_(\d{4}-\d\d-\d\d_\d{4})(?:_(\d{1,9}))?\.md(?:\.bak)?"


def is_backup(path: str) -> bool:
    """Whether it is named as one of ours, wherever it lies now."""
    return "MEMORY_" in path and bool(re.fullmatch(_NAME, path.rpartition("/")[2]))


def backups_of(memory: Memory) -> list[str]:
    """Our own backups under either name, oldest first. Other files in the folder are someone else's."""
    workspace = memory.workspace
    found = [
        (named[1], int(named[2] or 1), f"{folder}/{name}")
        for folder in own_folders(memory, "backups")
        for name, kind in workspace.entries(folder).items()
        if kind == "file" and (named := re.fullmatch(_NAME, name))
    ]
    return [path for *_, path in sorted(found)]


def unused_name(memory: Memory, path: str) -> str:
    """A free name for a backup. OpenClaw's search takes only names that end in `.md`."""
    stem = path.removesuffix(".bak").removesuffix(".md")
    names = (f"{name}.bak" for name in numbered(stem))
    taken = memory.workspace.exists
    return next(name for name in names if not taken(name) and (name == f"{path}.bak" or not taken(name[:-4])))


def surplus(memory: Memory, kept: int = KEPT) -> list[str]:
    """The backups before the latest `kept`, but for any with the last copy of a line that compaction moved."""
    workspace, backups = memory.workspace, backups_of(memory)
    if not (old := [path for path in backups[:-kept] if can_write(workspace, path)]):
        return []
    present, groups = recorded_moves.lines_in_memory(memory), recorded_moves.recorded_moves(workspace)
    moved = {
        key for it in groups for main in memory.mains for key in recorded_moves.moved_lines(workspace, it, main.path)
    }
    at_risk = (
        moved
        - present
        - {key for path in backups[-kept:] for key in recorded_moves.line_keys(workspace.read(path).text)}
    )
    prunable = []
    for path in reversed(old):
        if last_copies := at_risk & recorded_moves.line_keys(workspace.read(path).text):
            at_risk -= last_copies
        else:
            prunable.append(path)
    return prunable[::-1]


def back_up(file: MemoryFile, now: datetime) -> Iterator[FileOperation]:
    """Copy the file, unless a backup has these very bytes. Once there are enough, it replaces the oldest."""
    memory, document = file.memory, file.document
    if any(memory.workspace.read(path).data == document.data for path in backups_of(memory)):
        return
    path = unused_name(memory, f"{memory.backups}/MEMORY_{now:%Y-%m-%d_%H%M}")
    oldest = next(iter(surplus(memory, KEPT - 1)), "")
    if oldest.endswith(".bak") and _is_replaceable(oldest, file):
        yield Edit(oldest, 0, len(memory.workspace.read(oldest).text), "", document.encoding)
        yield Move(oldest, path)
        yield Append(path, document.text, file.path)
    else:
        yield Create(path, document.data, file.path)


def _is_replaceable(backup: str, file: MemoryFile) -> bool:
    """Whether memory still has its every line, and it is exactly as private as the file."""
    workspace = file.memory.workspace
    old, new = (workspace._disk.stat(path, True) for path in (backup, file.path))
    if not (old and new) or (old.st_mode, old.st_uid, old.st_gid) != (new.st_mode, new.st_uid, new.st_gid):
        return False
    document = workspace.read(backup)
    return (
        not document.problem
        and workspace.in_scope(backup)
        and recorded_moves.line_keys(document.text) <= recorded_moves.lines_in_memory(file.memory)
    )
