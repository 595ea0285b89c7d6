"""Graduating a pattern."""

from collections.abc import Iterator

from evolvelint import Finding, Operation, Skip, Summary, fixer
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
