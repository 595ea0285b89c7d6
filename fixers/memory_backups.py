"""Renaming and pruning backups."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime

from evolvelint import Finding, Move, Operation, Summary, fixer
from evolvelint.subjects.memory.backups import TRASH, unused_name
from evolvelint.subjects.memory.files import Memory
from evolvelint.subjects.memory.upkeep.archive import Archiver
from evolvelint.subjects.memory.wording import counted


@fixer("memory-backups", level=0)
def rename(finding: Finding, memory: Memory, now: datetime) -> Iterator[Operation]:
    """Rename the backups to .md.bak."""
    if finding.data["kind"] == "searched":
        paths = finding.data["paths"]
        yield from _moves({path: unused_name(memory, path) for path in paths}, memory, now)
        yield Summary(f"rename {counted(len(paths), 'backup')} to .md.bak; links follow")


@fixer("memory-backups", level=1)
def prune(finding: Finding, memory: Memory, now: datetime) -> Iterator[Operation]:
    """Move the oldest backups to .trash/."""
    if finding.data["kind"] == "surplus":
        paths = finding.data["paths"]
        yield from _moves({path: unused_name(memory, f"{TRASH}/{path}") for path in paths}, memory, now)
        yield Summary(f"move {counted(len(paths), 'old backup')} to {TRASH}/")


def _moves(destinations: dict[str, str], memory: Memory, now: datetime) -> Iterator[Operation]:
    archiver = Archiver(memory, now.date())
    yield from archiver._links_following(destinations)
    yield from (Move(*move) for move in destinations.items())
