"""Staging and promoting the skills that the agent wrote for itself."""

from collections.abc import Iterator
from datetime import datetime

from evolvelint import Finding, Operation, Skill, Summary, fixer
from evolvelint.subjects.autopilot.governance import Governance


@fixer("skill-governance", level=2)
def stage_or_promote(finding: Finding, skill: Skill, governance: Governance, now: datetime) -> Iterator[Operation]:
    """Stage a live skill as a hidden draft, or promote a draft that passes its checks."""
    if not (one := governance.of(skill)):
        return
    if finding.data["problem"] == "unreviewed":
        yield from one.staged(now)
        yield Summary("stage it as a draft, hidden from the model")
    elif finding.data["problem"] == "ready":
        yield from one.promoted(now)
        yield Summary("promote it to active")
