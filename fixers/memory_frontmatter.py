"""Repairing and completing a typed memory's frontmatter."""

from __future__ import annotations

from collections.abc import Iterator

from evolvelint import Finding, Operation, Summary, Workspace, fixer
from evolvelint.subjects.memory.files import Memory
from evolvelint.subjects.memory.upkeep.facts import Facts, with_fields
from evolvelint.subjects.skills.syntax import frontmatter_faults, repair_frontmatter


@fixer("memory-frontmatter", level=0)
def repair_syntax(finding: Finding, workspace: Workspace) -> Iterator[Operation]:
    """Repair the frontmatter's syntax."""
    if finding.data.get("kind") == "syntax":
        document = workspace.read(finding.path)
        yield from repair_frontmatter(document)
        yield Summary(", and ".join(dict.fromkeys(fault.summary for fault in frontmatter_faults(document))))


@fixer("memory-frontmatter", level=1)
def add_settled_fields(finding: Finding, memory: Memory, memory_facts: Facts) -> Iterator[Operation]:
    """Add what the folder, the index and git settle."""
    if file := memory.file(finding.path):
        values = {key: value for key in finding.data.get("missing", ()) if (value := memory_facts.value(file, key))}
        if values:
            yield from with_fields(file, values)
            yield Summary("add " + ", ".join(f"`{key}`" for key in values))
