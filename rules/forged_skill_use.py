"""Skills that the agent does not reach for, and routines for which it has none."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from evolvelint import Finding, Skip, rule
from evolvelint.engine.sources import Evidence
from evolvelint.evidence import Routine, SkillUse
from evolvelint.subjects.growth.usage import SkillUsage, Uses
from evolvelint.subjects.ledgers.tree import Ledgers
from evolvelint.subjects.ledgers.values import counted, number, timestamp

_SILENT, _COLD, _DECLINING = "silently_undertriggering", "cold_after_use", "declining"
_HINTS = {
    _SILENT: "check that its use is logged, then make its description match the requests that it should answer",
    _COLD: "decide whether it is still needed",
    _DECLINING: "find out what has taken its place",
}


class _Limits(NamedTuple):
    grace: float
    silent: float
    stale: float
    action_silent: float
    action_cold: float
    last: float
    prior: float
    decline: float
    min_prior: float


@rule("skill-discovery", severity="warning")
def skill_discovery(
    evidence: Evidence,
    ledgers: Ledgers,
    *,
    grace_period_days: float | None = None,
    silent_window_days: float | None = None,
    staleness_window_days: float | None = None,
    action_silent_days: float | None = None,
    action_cold_days: float | None = None,
    last_window_days: float | None = None,
    prior_window_days: float | None = None,
    decline_threshold: float | None = None,
    min_prior_invocations: float | None = None,
    routine_runs: int = 5,
    routine_sessions: int = 3,
) -> Iterator[Finding]:
    """A skill gets used and goes on being used, and work that recurs becomes a skill.

    Uses are gathered from every agent's invocation ledger, journal and diary, and from the quality and co-invocation
    logs. `data.verdict` is `silently_undertriggering` for a skill never used in 7 days, `cold_after_use` for one unused
    for 30, and `declining` when the rate of the last 14 days is under half that of the 30 before. The finding is a
    warning, and L1 files one goal, when `data.action_required` is true: from 14 silent days, from 60 cold days, and
    for any decline. Options that are not set come from `skill-discovery-strategy.yaml`.

    The host's own record of use gives the first two verdicts for any skill of the workspace, but only while the list of
    skills is over its budget. `routine` is a sequence of commands that ran `routine_runs` times, in `routine_sessions`
    sessions, and that no skill holds.
    """

    def limits(strategy: SkillUsage | None) -> _Limits:
        def setting(option: float | None, section: str, key: str, default: float) -> float:
            configured = number(strategy.setting(section, key)) if strategy else None
            return next(it for it in (option, configured, default) if it is not None)

        return _Limits(
            setting(grace_period_days, "windows", "grace_period_days", 7),
            setting(silent_window_days, "windows", "silent_window_days", 7),
            setting(staleness_window_days, "windows", "staleness_window_days", 30),
            setting(action_silent_days, "windows", "action_silent_days", 14),
            setting(action_cold_days, "windows", "action_cold_days", 60),
            setting(last_window_days, "decline", "last_window_days", 14),
            setting(prior_window_days, "decline", "prior_window_days", 30),
            setting(decline_threshold, "decline", "decline_threshold", 0.5),
            setting(min_prior_invocations, "min_data", "min_prior_invocations", 3),
        )

    def judge(it: SkillUsage | SkillUse | Routine) -> Iterator[Finding]:
        if isinstance(it, SkillUsage):
            yield from _registry(it, ledgers, limits(it))
        elif isinstance(it, SkillUse):
            yield from _logged(it, limits(None))
        elif it.runs >= routine_runs and it.sessions >= routine_sessions:
            yield _routine(it)

    yield from evidence.judged(SkillUsage | SkillUse | Routine, judge)


def _verdict(age: float, idle: float | None, is_declining: bool, limits: _Limits) -> tuple[str, bool] | None:
    """The first row of the decision table that matches, and whether it calls for action."""
    if age < limits.grace:
        return None
    if idle is None and age >= limits.silent:
        return _SILENT, age >= limits.action_silent
    if idle is not None and idle >= limits.stale:
        return _COLD, idle >= limits.action_cold
    return (_DECLINING, True) if is_declining else None


def _registry(usage: SkillUsage, ledgers: Ledgers, limits: _Limits) -> Iterator[Finding]:
    undated = 0
    for name, entry in usage.skills.items():
        if not (forged := ledgers.moment(entry.get("forged_date"))):
            undated += 1
        elif _days(forged, ledgers.now) >= limits.grace:
            yield from _forged(name, forged, usage, ledgers.now, limits)
    if undated:
        raise Skip(f"{counted(undated, 'skill')} without a `forged_date` written as YYYY-MM-DD")


def _logged(use: SkillUse, limits: _Limits) -> Iterator[Finding]:
    """Days count up to the end of the record, so that no skill goes cold while nobody works in the folder."""
    age, idle = _days(use.since, use.until), _days(use.times[-1], use.until) if use.times else None
    if not (row := _verdict(age, idle, False, limits)):
        return
    fact = "was never used" if idle is None else "is no longer used"
    last = timestamp(use.times[-1]) if use.times else None
    yield Finding(
        use.where,
        f'Skill "{use.name}" {fact}, and takes room in the list of skills',
        severity="info",  # the loss itself is that of `skill-catalog-budget`
        subject=use.name,
        data={"verdict": row[0], "status": row[0], "action_required": row[1], "days_observed": round(age, 2)}
        | {"total_invocations": len(use.times) if use.total is None else use.total, "last_invocation_date": last},
        details=[f"no use is recorded in {counted(int(age if idle is None else idle), 'day')}"],
        proposal="remove or hide it if it is not needed; otherwise make its description match the requests for it",
    )


def _routine(routine: Routine) -> Finding:
    name = ", ".join(routine.steps)
    return Finding(
        routine.where,
        f'The commands "{name}" recur in this order, and no skill holds them',
        severity="info",
        subject=name,
        data={"verdict": "routine", "steps": list(routine.steps), "runs": routine.runs, "sessions": routine.sessions},
        details=[f"{routine.runs:,} runs in {counted(routine.sessions, 'session')}, last on {routine.last:%Y-%m-%d}"],
        proposal="write them down as a skill or a script, so that the agent need not work them out each time",
    )


def _days(start: datetime, end: datetime) -> float:
    return (end - start).total_seconds() / 86_400


def _forged(name: str, forged: datetime, usage: SkillUsage, now: datetime, limits: _Limits) -> Iterator[Finding]:
    age = _days(forged, now)
    entry, uses = usage.skills[name], usage.uses[name]
    idle = _days(uses.times[-1], now) if uses.times else None
    decline = None if usage.setting("decline", "enabled") is False else _decline(uses, age, now, limits)
    if not (row := _verdict(age, idle, bool(decline and decline["is_declining"]), limits)):
        return
    verdict, is_due = row
    if decline and verdict == _DECLINING:
        fact = f"is used at {decline['ratio']:.0%} of its earlier rate"
    elif idle is None:
        unused = "has no dated use" if uses.undated else "has never been used"
        fact = f"{unused} in the {counted(int(age), 'day')} since it was forged"
    else:
        fact = f"has not been used for {counted(int(idle), 'day')}"
    waiver = _waiver(name, usage, now) if is_due or uses.undated else None
    hint = usage.setting("triage_hint_templates", verdict)
    yield Finding(
        entry,
        f'Forged skill "{name}" {fact}',
        severity=None if is_due and not waiver else "info",
        subject=name,
        data={"verdict": verdict, "status": verdict, "action_required": is_due and not waiver, "waived": waiver}
        | {"forged_date": entry.text("forged_date"), "type": entry.text("type") or None, "decline_signal": decline}
        | {"triage_hint": hint if isinstance(hint, str) else None, **_figures(uses, forged, now)},
        details=[f"no goal is filed: {waiver}"] if waiver else [],
        proposal=_HINTS[verdict],
    )


def _decline(uses: Uses, age: float, now: datetime, limits: _Limits) -> dict[str, Any] | None:
    if min(limits.last, limits.prior) <= 0 or age < limits.last + limits.prior:
        return None
    ages = [_days(time, now) for time in uses.times]
    last = sum(days <= limits.last for days in ages)
    prior = sum(limits.last < days <= limits.last + limits.prior for days in ages)
    if prior < max(limits.min_prior, 1):
        return None
    ratio = (last * limits.prior) / (prior * limits.last)
    counts = {"last_window_count": last, "prior_window_count": prior}
    return {**counts, "ratio": round(ratio, 3), "is_declining": ratio < limits.decline}


def _waiver(name: str, usage: SkillUsage, now: datetime) -> str | None:
    if undated := usage.uses[name].undated:
        return f"{counted(undated, 'use')} left out for a time that is not written as YYYY-MM-DD"
    is_utility = usage.skills[name].get("type") == "utility"
    if is_utility and usage.setting("type_triage", "utility", "downgrade_action_required"):
        return "the strategy expects utility skills to be used rarely"
    if usage.setting("verdict_suppression", "enabled") and (kept := usage.last_kept(name)):
        window = number(usage.setting("verdict_suppression", "window_days"))
        if _days(kept, now) <= (60 if window is None else window) and all(t <= kept for t in usage.uses[name].times):
            return f"a review on {kept.date()} said KEEP"
    return None


def _figures(uses: Uses, forged: datetime, now: datetime) -> dict[str, Any]:
    age = _days(forged, now)
    first, last = (uses.times[0], uses.times[-1]) if uses.times else (None, None)
    return {
        "days_since_forge": round(age, 2),
        "total_invocations": len(uses.times),
        "invocation_sources": uses.sources,
        "confidence": "low" if sum(map(bool, uses.sources.values())) == 1 else "high",
        "first_invocation_date": first and timestamp(first),
        "last_invocation_date": last and timestamp(last),
        "days_since_last_invocation": last and round(_days(last, now), 2),
        "forge_to_first_invocation_latency_days": first and round(_days(forged, first), 2),
        "invocations_per_week": round(len(uses.times) / max(age / 7, 1), 3),
    }
