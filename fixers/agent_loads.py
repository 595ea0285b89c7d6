"""The repairs that hosts offer for their own faults, each at the level that the host gives it."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from evolvelint import Finding, Operation, Summary, Workspace, fixer
from evolvelint.subjects.core.faults import HostFault
from evolvelint.subjects.skills import skill, wording


def certain(finding: Finding) -> Iterator[Operation]:
    """Correct a slip whose meaning is certain."""
    return _offered(finding, 0)


def lossless(finding: Finding) -> Iterator[Operation]:
    """Make a change that discards nothing."""
    return _offered(finding, 1)


def consequential(finding: Finding) -> Iterator[Operation]:
    """Make a change after which a command runs, or the agent may do more or less."""
    return _offered(finding, 2)


@fixer("agent-entry", level=2)
def describe_from_paragraph(finding: Finding, workspace: Workspace) -> Iterator[Operation]:
    """Describe the subagent by the first paragraph of its text."""
    is_undescribed = finding.data["kind"] == "subagent" and finding.data["cause"] in (
        "no-frontmatter",
        "no-description",
    )
    if not is_undescribed or finding.severity == "info" or not finding.path.endswith(".md"):
        return
    if finding.path.startswith("../") or (isinstance(finding.where, HostFault) and finding.where.fault.repair):
        return
    subagent = skill.Skill(workspace, finding.path)
    state = subagent.frontmatter.state
    is_blank = state == "absent" or (state == "ok" and not subagent.frontmatter.get("description"))
    if is_blank and not subagent.document.problem and (text := wording.first_paragraph(subagent)):
        yield wording.describe(subagent, text, name=PurePosixPath(finding.path).stem)


def _offered(finding: Finding, level: int) -> Iterator[Operation]:
    repair = finding.where.fault.repair if isinstance(finding.where, HostFault) else None
    if repair and repair.level == level:
        yield Summary(repair.summary)
        yield from repair.operations


for _rule in ("agent-settings", "agent-hook", "agent-mcp", "agent-plugin", "agent-entry"):
    for _level, _function in enumerate((certain, lossless, consequential)):
        fixer(_rule, level=_level)(_function)
