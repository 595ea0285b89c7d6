"""Skills that the agent wrote for itself."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from evolvelint import Finding, Host, Skill, Workspace, rule
from evolvelint.subjects.autopilot.governance import Governance

if TYPE_CHECKING:
    from evolvelint.subjects.autopilot.self_written import Roster, SelfWritten

_NAMES_SHOWN = 8


@rule("skill-governance", severity="warning")
def skill_governance(
    skill: Skill,
    governance: Governance,
    workspace: Workspace,
    hosts: Sequence[Host],
    *,
    max_skills: int = 20,
    max_attempts: int = 3,
    review_hours: float = 24,
) -> Iterator[Finding]:
    """A skill that the agent wrote for itself is a hidden draft until it has been checked and approved.

    A skill is self-written if it says `auto_generated: true`, `forged: true` or `status: draft`, or is in a
    Claude-Mind registry of forged skills. Unreviewed, it steers the agent with instructions that nobody has read.

    One fix stages it: `status: draft`, hidden from the model by `disable-model-invocation`. Another promotes a draft
    to `status: active` when the skill rules find no error in it, the scripts that it names exist, it is more than a
    template that was never filled in, and `review_hours` have passed since it was staged. To reject a draft, leave it
    hidden and give it another status.

    Over `max_skills` of them crowd the skill list. Over `max_attempts` at one task is an error: the agent is
    rewriting a skill that does not work.
    """
    if not (one := governance.of(skill)) or one.parked:
        return
    roster = governance.roster
    attempts = roster.attempts(one)
    if attempts.number > max_attempts and _is(attempts.reported_at, skill):
        yield Finding(
            skill,
            f'The task of "{skill.name}" has taken {attempts.number:,} attempts; the limit is {max_attempts}',
            severity="error",
            data={"problem": "attempts", "attempts": attempts.number, "paths": _paths(attempts.skills)},
            details=[f"skills: {_names(attempts.skills)}"] if attempts.skills[1:] else [],
            proposal="find out why the task keeps failing, keep the best attempt and set the others aside",
        )
    # A collection's skills are installed one by one.
    cap = len(roster.skills) if workspace.kinds == {"collection"} else max_skills
    if len(roster.skills) > cap and _is(roster.reported_at, skill):
        yield Finding(
            skill,
            f"The agent has {len(roster.skills):,} self-written skills; the cap is {max_skills}",
            data={"problem": "cap", "count": len(roster.skills), "paths": _paths(roster.skills)},
            proposal="merge those that overlap, and set aside those that are not used",
        )
    place = roster.ready(max_attempts, review_hours).get(skill.path) if one.is_draft else None
    if place is not None and place < cap - roster.active:
        yield Finding(
            skill,
            f'Draft "{skill.name}" passes its checks{"" if one.hidden else ", but is live without approval"}',
            severity="info" if one.hidden else "warning",
            data={"problem": "ready"},
        )
    elif not one.reviewed and not one.hidden:
        unhidden = [f"{it.title} cannot hide a skill this way, and goes on listing it" for it in hosts if _lists(it)]
        missing = list(roster.missing_scripts(one)) if one.is_draft else []
        lack = f", and {_lacks(missing)}" if missing else ""
        message = f'Self-written skill "{skill.name}" is live without review{lack}'
        yield Finding(skill, message, data={"problem": "unreviewed", "scripts": missing}, details=unhidden)
    elif one.is_draft:
        yield from _held_back(one, roster, review_hours)


def _held_back(draft: SelfWritten, roster: Roster, review_hours: float) -> Iterator[Finding]:
    """Why a hidden draft is not promoted, unless the cap or the attempts have said so."""
    skill = draft.skill
    stays = f'Draft "{skill.name}" stays hidden'
    if missing := roster.missing_scripts(draft):
        yield Finding(
            skill.document.span_at(min(missing.values())),
            f"{stays}: {_lacks(list(missing))}",
            subject=skill.name,
            data={"problem": "missing_scripts", "scripts": list(missing)},
            details=[f"missing: {', '.join(missing)}"] if len(missing) > 1 else [],
            proposal="write the script, or correct its path",
        )
    elif errors := roster.errors(draft):
        message = f"{stays} until its errors are mended"
        data = {"problem": "invalid", "rules": errors}
        yield Finding(skill, message, severity="info", data=data, details=[f"found by: {', '.join(errors)}"])
    elif skill.path in roster._unfilled:
        message = f"{stays}: most of it is a template that other skills have too"
        proposal = "write its steps, or set it aside"
        yield Finding(skill, message, severity="info", data={"problem": "unfilled"}, proposal=proposal)
    elif roster.is_held(draft, review_hours):
        yield Finding(
            skill,
            f"{stays} for review until {review_hours:g} hours after it was staged",
            severity="info",
            data={"problem": "in_review"},
            proposal="read it; to promote it sooner, add -o skill-governance.review_hours=0",
        )


def _lists(host: Host) -> bool:
    """Whether it is known to list a skill that staging hides from other hosts."""
    return bool(host.skill_keys) and "disable-model-invocation" not in host.skill_keys and not host.is_specification


def _lacks(scripts: list[str]) -> str:
    return f'the script "{scripts[0]}" that it names does not exist'


def _is(one: SelfWritten | None, skill: Skill) -> bool:
    return one is not None and one.skill.path == skill.path


def _paths(skills: list[SelfWritten]) -> list[str]:
    return [one.skill.path for one in skills]


def _names(skills: list[SelfWritten]) -> str:
    more = f", and {len(skills) - _NAMES_SHOWN:,} more" if len(skills) > _NAMES_SHOWN else ""
    return ", ".join(one.skill.folder for one in skills[:_NAMES_SHOWN]) + more
