"""Graduating a pattern, and promoting a learning that recurs."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from evolvelint import Finding, Host, Operation, Skip, Summary, Workspace, fixer
from evolvelint.subjects.evidence.origin import is_of_learnings
from evolvelint.subjects.learnings.changes import promoted
from evolvelint.subjects.learnings.folder import Learnings
from evolvelint.subjects.learnings.grouping import group_of
from evolvelint.subjects.ledgers.stores import Record


@fixer("pattern-calibration", level=1)
def graduate(finding: Finding) -> Iterator[Operation]:
    """Mark the pattern as validated."""
    signature = finding.where
    if finding.data.get("verdict") != "graduate" or not isinstance(signature, Record):
        return
    if not signature.get("last_matched"):
        raise Skip(f'"{finding.subject}" has no `last_matched`, so its counters may have been typed in')
    yield signature.set("validation_status", "validated")
    yield Summary(f'graduate "{finding.subject}" to validated')


@fixer("pattern-calibration", level=2, serial=True, when=is_of_learnings)
def promote(
    finding: Finding, learnings: Learnings, workspace: Workspace, hosts: Sequence[Host], now: datetime
) -> Iterator[Operation]:
    """Add the advice of a recurring entry to the agent's instructions, and mark the entry promoted."""
    if finding.data.get("promotable") and (group := group_of(learnings, finding.data["entries"])):
        target, operations = promoted(workspace, hosts, group, now.date())
        yield from operations
        yield Summary(f'promote the advice on "{finding.subject}" to {target}')
