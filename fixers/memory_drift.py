"""Making relative dates absolute."""

from __future__ import annotations

from collections.abc import Iterator

from evolvelint import Edit, Finding, Operation, Summary, fixer
from evolvelint.subjects.memory.files import Memory
from evolvelint.subjects.memory.upkeep.drift import RelativeDate, absolute


@fixer("memory-drift", level=2)
def write_absolute_date(finding: Finding, memory: Memory) -> Iterator[Operation]:
    """Write the absolute date."""
    if finding.data.get("kind") == "date" and (file := memory.file(finding.path)):
        relative = RelativeDate(*finding.data["relative"])
        if phrase := absolute(file, relative):
            yield Edit(file.path, relative.start, relative.end, phrase)
            yield Summary(f'write "{phrase}", going by the date of the entry')
