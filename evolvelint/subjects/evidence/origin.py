"""Which source a finding rests on, for a fixer that knows only one."""

from evolvelint.model import Finding
from evolvelint.subjects.learnings import entries
from evolvelint.subjects.ledgers.stores import Record


def is_of_ledger(finding: Finding) -> bool:
    return isinstance(finding.where, Record)


def is_of_learnings(finding: Finding) -> bool:
    return isinstance(finding.where, entries.Learning)
