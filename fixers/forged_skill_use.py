"""Filing the goal that reviews an unused skill."""

from collections.abc import Iterator

from evolvelint import Finding, Operation, Summary, fixer
from evolvelint.subjects.evidence.origin import is_of_ledger
from evolvelint.subjects.growth.usage import SkillUsage
from evolvelint.subjects.ledgers.goals import Goals

_FOLLOW_UPS = {
    "silently_undertriggering": ("Investigate: forged skill {} is silent", "HIGH"),
    "cold_after_use": ("Idea: review forged skill {}, which has gone cold", "MEDIUM"),
    "declining": ("Investigate: use of forged skill {} is declining", "MEDIUM"),
}


@fixer("skill-discovery", level=1, serial=True, when=is_of_ledger)
def file_review(finding: Finding, skill_usage: SkillUsage, goals: Goals) -> Iterator[Operation]:
    """File one goal to review the skill."""
    if not finding.data.get("action_required") or skill_usage.is_under_review(finding.subject or ""):
        return
    name, verdict = finding.subject or "", finding.data["verdict"]
    template, priority = _FOLLOW_UPS[verdict]
    chosen, home = skill_usage.setting("goals", "priority", verdict), skill_usage.setting("goals", "target_aspiration")
    yield Summary(f'file the goal "{template.format(name)}"')
    yield from goals.file(
        template.format(name),
        f"{finding.message}. {finding.data['triage_hint'] or f'Next: {finding.proposal}.'}",
        signal=f"skill-discovery-audit:{name}:{verdict}",
        priority=chosen if chosen in ("HIGH", "MEDIUM", "LOW") else priority,
        under=home if isinstance(home, str) else None,
    )
