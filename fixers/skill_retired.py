"""Keeping a skill that was put away from loading."""

from collections.abc import Iterator

from evolvelint import Finding, Operation, Workspace, fixer
from evolvelint.subjects.skills.rehoming import switch_off


@fixer("skill-retired", level=2)
def switch_it_off(finding: Finding, workspace: Workspace) -> Iterator[Operation]:
    """Rename it to SKILL.md.disabled, which no host reads."""
    return switch_off(workspace, finding.path)
