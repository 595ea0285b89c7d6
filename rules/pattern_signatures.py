"""Whether the patterns that an agent predicts with have earned its trust."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from evolvelint import Finding, Skip, rule
from evolvelint.engine.sources import Evidence
from evolvelint.evidence import Entry, Pattern
from evolvelint.subjects.evidence.recurrence import Recurrence, Relapse
from evolvelint.subjects.ledgers.signatures import Outcomes
from evolvelint.subjects.ledgers.tree import Ledgers
from evolvelint.subjects.ledgers.values import counted

_NAMED_AT_MOST = 5


class _Limits(NamedTuple):
    min_total: int
    tighten_accuracy: float
    stale_sessions: int
    graduate_confirmed: int
    graduate_accuracy: float
    prune: bool
    prune_retrievals: int
    prune_min_total: int


@rule("pattern-calibration", severity="info")
def pattern_calibration(
    evidence: Evidence,
    ledgers: Ledgers,
    *,
    tighten_accuracy: float = 0.80,
    tighten_min_total: int | None = None,
    stale_sessions: int = 10,
    graduate_confirmed: int = 5,
    graduate_accuracy: float = 0.90,
    prune: bool = False,
    prune_retrievals: int = 10,
    prune_min_total: int = 2,
    recurrences: int = 3,
    recurrence_days: float = 30,
) -> Iterator[Finding]:
    """Each pattern is trusted as far as its recorded outcomes justify, and an error that recurs becomes a rule.

    The verdict `tighten`, a warning, marks a pattern that misleads: its accuracy is under `tighten_accuracy` after
    `tighten_min_total` outcomes (the tree's `min_triggers_for_calibrating`, or 3). `stale` marks one that has matched
    but has no outcome after more than `stale_sessions` sessions. Both need `last_matched`, since counters that were
    typed in at creation prove nothing.

    `graduate` marks one with `graduate_confirmed` confirmations at `graduate_accuracy` or better. L1 sets its
    `validation_status` to validated, if `last_matched` is set.

    With `prune` on, a pattern retrieved `prune_retrievals` times with fewer than `prune_min_total` outcomes is a
    candidate to retire, but only where outcomes are recorded: it has a probe script, or `wired` names its id or a glob.

    In `.learnings/`, the entries that log the same thing are one pattern. It gets `tighten` if it came back after it
    was promoted, or is open again after it was resolved. It gets `graduate` if it occurred `recurrences` times within
    `recurrence_days` and was never promoted; L2 adds its advice, in its own words, to the host's instruction file.
    `miscounted` marks a `Recurrence-Count` that neither the entries nor their dates bear out.
    """
    min_total = ledgers.threshold(tighten_min_total, "pattern-signatures", "config.min_triggers_for_calibrating", 3)
    unjudged: dict[str, list[str]] = {}
    graduation = (graduate_confirmed, graduate_accuracy)
    limits = _Limits(min_total, tighten_accuracy, stale_sessions, *graduation, prune, prune_retrievals, prune_min_total)

    def judge(it: Pattern) -> Iterator[Finding]:
        return _by_entries(it, recurrences, recurrence_days) if it.entries else _by_outcomes(it, limits, unjudged)

    yield from evidence.judged(Pattern, judge)
    if unjudged:
        raise Skip(
            "; ".join(f"{why} ({counted(len(ids), 'signature')}, from {ids[0]})" for why, ids in unjudged.items())
        )


def _by_outcomes(pattern: Pattern, limits: _Limits, unjudged: dict[str, list[str]]) -> Iterator[Finding]:
    if pattern.outcomes is None:
        unjudged.setdefault("every verdict needs usable `outcome_stats`", []).append(pattern.name)
        return
    outcomes = Outcomes(*pattern.outcomes)
    if (
        pattern.last_matched
        and outcomes.total >= max(limits.min_total, 1)
        and outcomes.accuracy < limits.tighten_accuracy
    ):
        yield _tighten(pattern, outcomes, limits.tighten_accuracy)
    if pattern.last_matched and outcomes.total == 0:
        if pattern.sessions is None:
            unjudged.setdefault("`stale` needs `created` and a journal", []).append(pattern.name)
        elif pattern.sessions > limits.stale_sessions:
            yield _stale(pattern, outcomes, pattern.sessions)
    is_proven = outcomes.confirmed >= limits.graduate_confirmed and outcomes.accuracy >= limits.graduate_accuracy
    if is_proven and not pattern.validated:
        yield _graduate(pattern, outcomes)
    if limits.prune and outcomes.total < limits.prune_min_total:
        if pattern.retrievals is None:
            unjudged.setdefault("`prune` needs `utilization` and outcome recording", []).append(pattern.name)
        elif pattern.retrievals >= limits.prune_retrievals:
            yield _prune(pattern, outcomes, pattern.retrievals)


def _by_entries(pattern: Pattern, recurrences: int, recurrence_days: float) -> Iterator[Finding]:
    history = Recurrence(pattern.entries)
    recurs, relapse = history.recurs(recurrences, recurrence_days), history.relapse("resolved")
    if history.is_promoted:
        if despite_rule := history.relapse("promoted"):
            yield _came_back(history, despite_rule, promotable=False)
    elif relapse and history.is_open:
        yield _came_back(history, relapse, promotable=recurs)
    elif recurs and (history.is_open or (relapse and history.latest.state != "dismissed")):
        yield _unpromoted(history)
    elif history.is_open and history.is_miscounted(recurrences):
        yield _miscounted(history)


def _figures(verdict: str, pattern: Pattern, outcomes: Outcomes, **more: Any) -> dict[str, Any]:
    numbers = {"total": outcomes.total, "confirmed": outcomes.confirmed, "accuracy": outcomes.accuracy}
    return {"verdict": verdict, **numbers, "last_matched": pattern.last_matched, **more}


def _record_of(outcomes: Outcomes) -> str:
    return f"right {outcomes.confirmed} of {counted(outcomes.total, 'time')} ({round(outcomes.accuracy * 100, 2):g}%)"


def _tighten(pattern: Pattern, outcomes: Outcomes, floor: float) -> Finding:
    misses, rivals = outcomes.total - outcomes.confirmed, list(pattern.confused_with)
    separate = f", or a separation marker against {', '.join(rivals)}" if rivals else ""
    conditions = list(pattern.conditions)
    return Finding(
        pattern.where,
        f'Pattern "{pattern.name}" misleads the agent: {_record_of(outcomes)}, under {floor * 100:g}%',
        severity="warning",
        subject=pattern.name,
        data=_figures("tighten", pattern, outcomes, threshold=floor, conditions=conditions, confused_with=rivals),
        details=[f"conditions: {'; '.join(conditions)}"] if conditions else (),
        proposal=f"add a condition that rules out its {counted(misses, 'wrong prediction')}{separate}",
    )


def _stale(pattern: Pattern, outcomes: Outcomes, sessions: int) -> Finding:
    return Finding(
        pattern.where,
        f'Pattern "{pattern.name}" has had no outcome in the {counted(sessions, "session")} since it was created',
        subject=pattern.name,
        data=_figures("stale", pattern, outcomes, sessions=sessions, conditions=list(pattern.conditions)),
        proposal="record the outcome of its last match; if it rarely matches, drop its narrowest condition",
    )


def _graduate(pattern: Pattern, outcomes: Outcomes) -> Finding:
    has_matched = bool(pattern.last_matched)
    return Finding(
        pattern.where,
        f'Pattern "{pattern.name}" is ready to be validated: {_record_of(outcomes)}',
        subject=pattern.name,
        data=_figures("graduate", pattern, outcomes),
        details=() if has_matched else ["`last_matched` is not set, so the counters may have been typed in"],
        proposal="set validation_status to validated" + ("" if has_matched else " once a real outcome is recorded"),
    )


def _prune(pattern: Pattern, outcomes: Outcomes, retrievals: float) -> Finding:
    use = f"{counted(retrievals, 'retrieval')} and {counted(outcomes.total, 'outcome')}"
    return Finding(
        pattern.where,
        f'Pattern "{pattern.name}" takes up context without predicting: {use}',
        subject=pattern.name,
        data=_figures("prune", pattern, outcomes, retrieval_count=retrievals),
        proposal="set its status to retired, or narrow its retrieval cues",
    )


def _came_back(history: Recurrence, relapse: Relapse, *, promotable: bool) -> Finding:
    remedied, again, time = relapse
    fact = f"came back after it was {remedied.state}"
    advice = "find the cause that the earlier fix missed"
    if remedied.state == "promoted":
        advice = "make the promoted rule more exact, or enforce it with a hook"
    detail = f"seen again on {time:%Y-%m-%d}" + ("" if again is remedied else f" as {again.name}")
    finding = _of_entries("tighten", history, again, f'Pattern "{remedied.name}" {fact}', advice, detail)
    data = {**finding.data, "after": remedied.state, "promotable": promotable}
    return finding.replace(severity="warning", subject=remedied.name, data=data)


def _unpromoted(history: Recurrence) -> Finding:
    name = history.entries[0].name
    fact = f'Pattern "{name}" has occurred {counted(history.count, "time")} and was never promoted to a rule'
    advice = "put what prevents it into the agent's instructions, or mend its cause"
    finding = _of_entries("graduate", history, history.latest, fact, advice)
    return finding.replace(subject=name, data={**finding.data, "promotable": True})


def _miscounted(history: Recurrence) -> Finding:
    entry = history.claimant
    shown = f"its entries and dates show {history.count}"
    fact = f'Pattern "{entry.name}" has a recurrence count of {history.claimed}, but {shown}'
    advice = "correct the count, or record the occurrences with See Also, First-Seen and Last-Seen"
    return _of_entries("miscounted", history, entry, fact, advice)


def _of_entries(verdict: str, history: Recurrence, at: Entry, message: str, advice: str, *details: str) -> Finding:
    names = [entry.name for entry in history.entries]
    more = f", and {len(names) - _NAMED_AT_MOST:,} more" if len(names) > _NAMED_AT_MOST else ""
    return Finding(
        at.where,
        message,
        subject=at.name,
        data={"verdict": verdict, "occurrences": history.count, "claimed": history.claimed, "entries": names},
        details=[*details, *([f"entries: {', '.join(names[:_NAMED_AT_MOST])}{more}"] if names[1:] else [])],
        proposal=advice,
    )
