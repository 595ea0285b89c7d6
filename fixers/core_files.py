"""Creating a core file that is missing, and making one fit that is cut."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import datetime

from evolvelint import Create, Finding, Host, Operation, Skip, Summary, fixer
from evolvelint.subjects.core.files import template
from evolvelint.subjects.memory import files, fitting, wording

# With less room than this, it is the files before it that must shrink.
_LEAST_ROOM = 2000


@fixer("core-file-missing", level=1)
def create_from_template(finding: Finding) -> Iterator[Operation]:
    """Create the file from a short template."""
    if finding.path == finding.subject:  # otherwise it is there under another spelling
        yield Create(finding.path, template(finding.path))
        yield Summary(f"create {finding.path} from a short template")


@fixer("core-file-truncated", level=2)
def make_fit(finding: Finding, hosts: Sequence[Host], now: datetime) -> Iterator[Operation]:
    """Move detail to files beside it, leaving its standing rules and a pointer to each file."""
    if finding.data.get("cause") in ("size", "lines", "shared") and "lost_lines" in finding.data:
        yield from _fitted(finding, hosts, now)


@fixer("core-file-unreadable", level=2)
def make_readable(finding: Finding, hosts: Sequence[Host], now: datetime) -> Iterator[Operation]:
    """Move detail out of a file that is too large for the host to read."""
    if finding.data["cause"] == "size":
        yield from _fitted(finding, hosts, now)


def _fitted(finding: Finding, hosts: Sequence[Host], now: datetime) -> Iterator[Operation]:
    host, fate = next(
        (it, fate) for it in hosts for fate in it.files() if (it.name, fate.path) == (finding.hosts[0], finding.path)
    )
    if fate.cause == "shared" and fate.limit < _LEAST_ROOM:
        raise Skip("the files before it leave it almost no room, so they must shrink")
    plan = fitting.Fitting(files.Memory(host.workspace), fate, now.date())
    yield from plan.operations()
    moved = " and ".join(wording.counted(number, kind) for kind, number in plan.counts.items())
    yield Summary(f"move {moved} to {plan.folder}/, leaving the standing rules and links")
