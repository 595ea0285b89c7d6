"""Findings about the rows of logs, which are streamed and may be bad by the thousand."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice

from evolvelint.engine.workspace import Workspace
from evolvelint.model import Finding, Span
from evolvelint.subjects.ledgers.firings import malformed_rows, segments
from evolvelint.subjects.ledgers.stores import Fault
from evolvelint.subjects.ledgers.tree import fault_finding

MOST_LISTED = 200  # for one file


def capped(findings: Iterable[Finding], unlisted: int = 0) -> Iterator[Finding]:
    """One file's findings, with a single one standing for those past the limit and for `unlisted` more."""
    remaining = iter(findings)
    yield from islice(remaining, MOST_LISTED)
    if first := next(remaining, None):
        count = 1 + sum(1 for _ in remaining) + unlisted
        message = f"From here on, {count:,} more rows have faults"
        yield Finding(first.span, message, severity=first.severity, data={"problem": "unlisted", "count": count})


def log_finding(fault: Fault) -> Finding:
    """A log's readers pass over a bad row, and its last line may still be on its way."""
    return fault_finding(fault).replace(severity="warning") if fault.is_row else fault_finding(fault)


def unreadable(path: str, error: OSError) -> Finding:
    return fault_finding(Fault(Span(path), (error.strerror or "cannot be read").lower()))


def firing_findings(workspace: Workspace, log: str) -> Iterator[Finding]:
    for path in segments(workspace, log):
        try:
            faults, count = malformed_rows(workspace, path)
        except OSError as error:
            yield unreadable(path, error)
        else:
            yield from capped(map(log_finding, faults), count - len(faults))
