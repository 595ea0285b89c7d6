"""Moving old memory to the archive."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice

from evolvelint import Finding, Operation, Skip, Summary, fixer
from evolvelint.subjects.memory.files import Memory
from evolvelint.subjects.memory.upkeep.ageing import expired_paths, least_recently_used, old_daily_notes
from evolvelint.subjects.memory.upkeep.archive import Archiver
from evolvelint.subjects.memory.wording import counted

_SMALL_GROUP = 10


@fixer("memory-daily-archive", level=1)
def archive_daily_note(
    finding: Finding, memory: Memory, memory_archiver: Archiver, now: datetime, *, keep_days: int = 30
) -> Iterator[Operation]:
    """Move the note to the archive."""

    def due() -> list[str]:
        return [file.path for file, _ in old_daily_notes(memory, now.date(), keep_days)]

    yield from _archive(finding.path, memory_archiver.linked_group(finding, due), memory_archiver)


@fixer("memory-expired", level=1)
def archive_expired(finding: Finding, memory: Memory, memory_archiver: Archiver, now: datetime) -> Iterator[Operation]:
    """Move the memory to the archive."""
    group = memory_archiver.linked_group(finding, lambda: expired_paths(memory, now.date()))
    yield from _archive(finding.path, group, memory_archiver)


@fixer("memory-capacity", level=2)
def archive_least_used(finding: Finding, memory: Memory, memory_archiver: Archiver) -> Iterator[Operation]:
    """Archive the least recently used memories."""
    movable = (file.path for file in least_recently_used(memory) if not memory_archiver.obstacle(file.path))
    paths = list(islice(movable, finding.data["entries"] - finding.data["limit"]))
    if not paths:
        raise Skip("no memory may be archived; those of `type: user` are permanent")
    yield from memory_archiver.moves(paths)
    yield Summary(f"archive the {counted(len(paths), 'memory')} used least recently")


def _archive(path: str, group: Sequence[str], archiver: Archiver) -> Iterator[Operation]:
    # Offering a long chain of linked notes once for each of them would take quadratic time.
    if len(group) <= _SMALL_GROUP or path == group[0]:
        yield from archiver.moves(group)
        others = f" with {counted(len(group) - 1, 'linked file')}" if group[1:] else ""
        yield Summary(f"move it to {archiver.memory.archive}/{others}; links follow")
