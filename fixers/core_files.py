"""Creating a core file that is missing, and making one fit that is cut."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import datetime

from evolvelint import Create, FileFate, Finding, Git, Host, Move, Operation, Skip, Summary, Workspace, fixer
from evolvelint.subjects.core.files import template
from evolvelint.subjects.memory import files, fitting, wording
from evolvelint.subjects.memory.upkeep import restoration

# With less room than this, it is the files before it that must shrink.
_LEAST_ROOM = 2000
_SHARES_SPENT = (0.85, 1)  # of a shared budget; the first stays below the warning


@fixer("core-file-missing", level=1)
def create_from_template(finding: Finding) -> Iterator[Operation]:
    """Create the file from a short template."""
    # Under another path than its name, it is there with another spelling.
    if finding.path == finding.subject and "last_commit" not in finding.data:
        yield from _from_template(finding.path)


@fixer("core-file-missing", level=2, when=lambda finding: "last_commit" in finding.data)
def bring_back_from_git(finding: Finding, memory: files.Memory, git: Git) -> Iterator[Operation]:
    """Restore a file that an earlier commit removed or, if none of its text is lost, create it from the template."""
    if restoring := list(restoration.undelete(memory, git, finding.path)):
        yield from (*restoring, Summary(f"restore {finding.path} from git"))
    else:
        yield from _from_template(finding.path)


@fixer("core-file-missing", level=2)
def correct_case(finding: Finding, workspace: Workspace) -> Iterator[Operation]:
    """Rename it to the name that the host looks for."""
    if (expected := finding.data.get("expected")) and workspace.entries().get(finding.path) == "file":
        yield Move(finding.path, expected)
        yield Summary(f"rename it to {expected}")


@fixer("core-file-unreadable", level=1)
def save_as_utf8(finding: Finding, workspace: Workspace) -> Iterator[Operation]:
    """Save it as UTF-8."""
    document = workspace.read(finding.path)
    if finding.data["cause"] == "encoding" and not document.problem:
        yield document.save_as_utf8()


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


def _from_template(path: str) -> Iterator[Operation]:
    yield Create(path, template(path))
    yield Summary(f"create {path} from a short template")


def _fitted(finding: Finding, hosts: Sequence[Host], now: datetime) -> Iterator[Operation]:
    host, fate = next(
        (it, fate) for it in hosts for fate in it.files() if (it.name, fate.path) == (finding.hosts[0], finding.path)
    )
    memory = files.Memory(host.workspace)
    if fate.cause == "shared" and (fate.limit < _LEAST_ROOM or memory.file(fate.path)):
        plans = list(_shares(host, fate, memory, now))
    else:
        plans = [fitting.Fitting(memory, fate, now.date())]
    steps = []
    for plan in plans:
        yield from plan.operations()
        moved = " and ".join(wording.counted(number, kind) for kind, number in plan.counts.items())
        steps.append(f"{moved} to {plan.folder}/")
    yield Summary(f"move {', and '.join(steps)}, leaving the standing rules and links")


def _shares(host: Host, starved: FileFate, memory: files.Memory, now: datetime) -> Iterator[fitting.Fitting]:
    """The largest files of its budget shrink until there is room for all. Memory is left whole."""
    budget = next((it for it in host.budgets() if starved.path in it.paths and it.size > it.limit), None)
    excesses = [budget.size - share * budget.limit for share in _SHARES_SPENT] if budget else []
    sharing = [it for it in host.files() if budget and it.path in budget.paths and not memory.file(it.path)]
    sizes = [min(it.size, it.limit) if it.cause == "size" else it.size for it in sharing]
    caps = range(max(sizes, default=0), _LEAST_ROOM, -100)
    cap = next((cap for it in excesses for cap in caps if sum(max(size - cap, 0) for size in sizes) >= it), None)
    if cap is None:
        raise Skip("the files before it leave it almost no room, and cannot shrink enough")
    for fate in sharing:
        if fate.size > cap:
            yield fitting.Fitting(memory, fate._replace(limit=cap), now.date())
