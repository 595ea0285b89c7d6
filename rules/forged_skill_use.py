"""Forged skills that the agent does not reach for."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from evolvelint import Finding, Skip, rule
from evolvelint.subjects.growth.forge import REGISTRY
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
    skill_usage: SkillUsage,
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
) -> Iterator[Finding]:
    """A forged skill gets used, and goes on being used.

    Uses are gathered from every agent's invocation ledger, journal and diary, and from the quality and co-invocation
    logs. `data.verdict` is `silently_undertriggering` for a skill never used in 7 days, `cold_after_use` for one unused
    for 30, and `declining` when the rate of the last 14 days is under half that of the 30 before. The finding is a
    warning, and L1 files one goal, when `data.action_required` is true: from 14 silent days, from 60 cold days, and
    for any decline. Options that are not set come from `skill-discovery-strategy.yaml`.
    """

    def setting(option: float | None, section: str, key: str, default: float) -> float:
        return next(it for it in (option, number(skill_usage.setting(section, key)), default) if it is not None)

    yield from ledgers.unaudited(skill_usage.registry, REGISTRY)
    limits = _Limits(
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
    undated = 0
    for name, entry in skill_usage.skills.items():
        if forged := ledgers.moment(entry.get("forged_date")):
            yield from _judge(name, forged, skill_usage, ledgers.now, limits)
        else:
            undated += 1
    if undated:
        raise Skip(f"{counted(undated, 'skill')} without a `forged_date` written as YYYY-MM-DD")


def _days(start: datetime, end: datetime) -> float:
    return (end - start).total_seconds() / 86_400


def _judge(name: str, forged: datetime, usage: SkillUsage, now: datetime, limits: _Limits) -> Iterator[Finding]:
    age = _days(forged, now)
    if age < limits.grace:
        return
    entry, uses = usage.skills[name], usage.uses[name]
    idle = _days(uses.times[-1], now) if uses.times else None
    decline = None if usage.setting("decline", "enabled") is False else _decline(uses, age, now, limits)
    if idle is None and age >= limits.silent:
        verdict, is_due = _SILENT, age >= limits.action_silent
        unused = "has no dated use" if uses.undated else "has never been used"
        fact = f"{unused} in the {counted(int(age), 'day')} since it was forged"
    elif idle is not None and idle >= limits.stale:
        verdict, is_due = _COLD, idle >= limits.action_cold
        fact = f"has not been used for {counted(int(idle), 'day')}"
    elif decline and decline["is_declining"]:
        verdict, is_due = _DECLINING, True
        fact = f"is used at {decline['ratio']:.0%} of its earlier rate"
    else:
        return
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
