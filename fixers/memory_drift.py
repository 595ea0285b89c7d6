"""Mending pointers to notes that are gone, and making relative dates absolute."""

from __future__ import annotations

from collections.abc import Iterator

from evolvelint import Edit, Finding, Git, Operation, Summary, fixer
from evolvelint.subjects.memory.files import Memory
from evolvelint.subjects.memory.upkeep import restoration
from evolvelint.subjects.memory.upkeep.drift import RelativeDate, absolute


@fixer("memory-drift", level=2)
def write_absolute_date(finding: Finding, memory: Memory) -> Iterator[Operation]:
    """Write the absolute date."""
    if finding.data.get("kind") == "date" and (file := memory.file(finding.path)):
        relative = RelativeDate(*finding.data["relative"])
        if phrase := absolute(file, relative):
            yield Edit(file.path, relative.start, relative.end, phrase)
            yield Summary(f'write "{phrase}", going by the date of the entry')


@fixer("memory-drift", level=1, when=lambda finding: finding.data.get("kind") == "moved")
def follow_moved_note(finding: Finding) -> Iterator[Operation]:
    """Write the note's present path."""
    start, end = finding.data["range"]
    yield Edit(finding.path, start, end, finding.data["target"])


@fixer("memory-drift", level=2, when=lambda finding: finding.data.get("kind") == "path")
def restore_deleted_note(finding: Finding, memory: Memory, git: Git) -> Iterator[Operation]:
    """Restore the deleted note from git."""
    yield from restoration.undelete(memory, git, finding.data["target"])
