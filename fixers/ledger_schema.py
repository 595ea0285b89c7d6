"""Recomputing derived numbers."""

from collections.abc import Iterator

from evolvelint import Finding, Operation, Summary, fixer
from evolvelint.subjects.ledgers.stores import Record


@fixer("ledger-schema", level=0)
def recompute(finding: Finding) -> Iterator[Operation]:
    """Recompute the derived number."""
    stored = finding.where
    if finding.data.get("problem") != "derived" or not isinstance(stored, Record):
        return
    computed = finding.data["computed"]
    yield from stored.update(computed)
    yield Summary(f'recompute {", ".join(computed)} of "{finding.subject}"')
