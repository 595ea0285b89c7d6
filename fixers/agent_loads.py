"""The repairs that hosts offer for their own faults, each at the level that the host gives it."""

from collections.abc import Iterator

from evolvelint import Finding, Operation, Summary, fixer
from evolvelint.subjects.core.faults import HostFault


def certain(finding: Finding) -> Iterator[Operation]:
    """Correct a slip whose meaning is certain."""
    return _offered(finding, 0)


def lossless(finding: Finding) -> Iterator[Operation]:
    """Make a change that discards nothing."""
    return _offered(finding, 1)


def consequential(finding: Finding) -> Iterator[Operation]:
    """Make a change after which a command runs, or the agent may do more or less."""
    return _offered(finding, 2)


def _offered(finding: Finding, level: int) -> Iterator[Operation]:
    repair = finding.where.fault.repair if isinstance(finding.where, HostFault) else None
    if repair and repair.level == level:
        yield Summary(repair.summary)
        yield from repair.operations


for _rule in ("agent-settings", "agent-hook", "agent-mcp", "agent-plugin", "agent-entry"):
    for _level, _function in enumerate((certain, lossless, consequential)):
        fixer(_rule, level=_level)(_function)
