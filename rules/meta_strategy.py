"""Whether the agent's changes to its own strategy are working, and within their guards."""

from collections import defaultdict
from collections.abc import Iterator

from evolvelint import Finding, Span, rule
from evolvelint.subjects.growth.strategy import Strategies, target_of
from evolvelint.subjects.ledgers.stores import Record
from evolvelint.subjects.ledgers.tree import Ledgers
from evolvelint.subjects.ledgers.values import counted, number

_SCHEMAS = "strategy_schemas"
_EXPERIMENTS = ("experiments/active-experiments.yaml", "experiments")
_ZEROS_TRUSTED_FROM = "2026-07-17"  # until then the framework logged 0 for a goal that it had not measured
# A file, a mapping of numbers in it, where the config bounds them, and the usual bounds.
_BOUNDED = (
    ("goal-selection-strategy.yaml", "weights", "goal_selection.weight_bounds", 0.0, 3.0),
    ("evolution-strategy.yaml", "trigger_sensitivity", "evolution.trigger_sensitivity_bounds", 0.1, 5.0),
    ("skill-quality-strategy.yaml", "dimension_weights", "skill_quality.weight_bounds", 0.0, 1.0),
)
_SHARES = (("reflection-strategy.yaml", "depth_allocation"), ("skill-quality-strategy.yaml", "dimension_weights"))
_LIST_LIMITS = {
    "goal_selection": {"custom_criteria": 5, "selection_heuristics": 10},
    "reflection": {"trigger_overrides": 15, "skip_conditions": 5},
    "aspiration_generation": {"generation_heuristics": 10},
    "encoding": {"priority_rules": 10},
}


@rule("meta-strategy", severity="warning")
def meta_strategy(
    strategies: Strategies,
    ledgers: Ledgers,
    *,
    velocity_window: int | None = None,
    velocity_tolerance: float = 0.001,
    min_duration_goals: int | None = None,
    max_duration_goals: int | None = None,
    significance_threshold: float | None = None,
    max_concurrent: int | None = None,
    regression_window: int | None = None,
    max_active_monitors: int | None = None,
    sum_tolerance: float = 0.011,
) -> Iterator[Finding]:
    """The agent's changes to its own strategy are measured, resolved, and kept within their bounds.

    `data.verdict` is one of:

    - `declining`: the last 10 goals taught less than the 10 before them.
    - `experiment_due`: an experiment has run for 10 goals; `data.outcome` is what its numbers say.
    - `dead_end`: a field, or an experiment's variant, has a value already known to fail.
    - `cooldown`, `rollback_due`, `repeated_rollback`: a field that was rolled back, or should be.
    - `out_of_bounds`: a weight outside its range. L2 clamps it and logs the change.
    - `bad_sum`, `over_limit`: shares that do not add up to 1; too many heuristics, experiments or monitors.
    - `archive_dates`: an archived strategy that ends before it begins.
    """

    def setting(option: int | None, key: str, default: int) -> int:
        return ledgers.threshold(option, "meta", key, default)

    yield from strategies.faults()
    yield from _velocity(strategies, max(setting(velocity_window, "imp_k_window", 10), 1), velocity_tolerance)
    running = [it for it in strategies.records(*_EXPERIMENTS) if it.get("status") in (None, "active")]
    due = setting(min_duration_goals, "experiments.min_duration_goals", 10)
    overdue = setting(max_duration_goals, "experiments.max_duration_goals", 30)
    significance = ledgers.threshold(significance_threshold, "meta", "experiments.significance_threshold", 0.05)
    for experiment in running:
        yield from _due(experiment, due, overdue, significance)
    monitors = [
        it
        for it in strategies.records("backpressure.yaml", "active_monitors")
        if it.get("status") in (None, "monitoring")
    ]
    for records, name, limit in (
        (running, "experiments", setting(max_concurrent, "experiments.max_concurrent", 1)),
        (monitors, "active_monitors", setting(max_active_monitors, f"{_SCHEMAS}.backpressure.max_active_monitors", 5)),
    ):
        yield from _over_limit(records[0].store.span if records else None, name, len(records), limit)
    yield from _regressions(monitors, setting(regression_window, f"{_SCHEMAS}.backpressure.regression_window", 5))
    yield from _dead_ends(strategies, running)
    yield from _rollbacks(strategies, running)
    yield from _bounds(strategies, ledgers)
    yield from _shapes(strategies, ledgers, sum_tolerance)
    yield from _archive(strategies, ledgers)


def _velocity(strategies: Strategies, window: int, tolerance: float) -> Iterator[Finding]:
    entries = strategies.records("improvement-velocity.yaml", "entries")
    measured = [(it, value) for it in entries if (value := it.number("learning_value")) is not None]
    recent, earlier = measured[-window:], measured[-2 * window : -window]
    if not earlier:
        return
    now, before = (_mean([value for _, value in part]) for part in (recent, earlier))
    if (velocity := round((now - before) / window, 9)) < -tolerance:
        suspect = sum(not value and "" < it.text("date") < _ZEROS_TRUSTED_FROM for it, value in recent)
        changes = [target_of(row) for row in strategies.records("meta-log.jsonl")[-20:] if row.text("field")]
        yield Finding(
            recent[0][0].span,
            f"The agent is learning less: {now:.2f} a goal over the last {window}, down from {before:.2f}",
            severity="info" if suspect else None,
            subject="improvement-velocity",
            data={"verdict": "declining", "imp_at_k": round(velocity, 6), "window": window, "suspect_zeros": suspect}
            | {"recent_avg": round(now, 4), "older_avg": round(before, 4)}
            | {"recent_changes": [{"strategy_file": file, "field": field} for file, field in changes]},
            details=[f"{counted(suspect, 'zero')} from before {_ZEROS_TRUSTED_FROM} may mean not measured"]
            * bool(suspect),
            proposal="review the latest strategy changes, and test a suspect one with an experiment",
        )


def _due(experiment: Record, due: int, overdue: int, significance: float) -> Iterator[Finding]:
    baseline, variant = (_numbers(experiment.get("metrics", arm)) for arm in ("baseline", "variant"))
    total = experiment.number("total_goals")
    if (total := len(baseline) + len(variant) if total is None else total) < due:
        return
    delta = round(_mean(variant) - _mean(baseline), 9) if baseline and variant else 0.0
    outcome = "adopted" if delta > significance else "reverted" if delta < -significance else "inconclusive"
    yield Finding(
        experiment,
        f'Experiment "{experiment.subject}" is unresolved after {counted(total, "goal")}; '
        f"the variant differs by {delta:+.3f}",
        severity=None if total >= overdue else "info",
        data={"verdict": "experiment_due", "outcome": outcome, "delta": round(delta, 4), "total_goals": total}
        | {"overdue": total >= overdue, **_about(experiment)},
        proposal=f"resolve it as {outcome}",
    )


def _mean(values: list[float]) -> float:
    return sum(values) / len(values)


def _numbers(samples: object) -> list[float]:
    return [value for value in map(number, samples if isinstance(samples, list) else ()) if value is not None]


def _about(record: Record) -> dict[str, str]:
    return dict(zip(("strategy_file", "field"), target_of(record), strict=True))


def _over_limit(where: Span | None, name: str, count: int, limit: int) -> Iterator[Finding]:
    if where and count > limit:
        yield Finding(
            where,
            f"`{name}` holds {count:,} entries, over the limit of {limit:,}",
            subject=name,
            data={"verdict": "over_limit", "count": count, "limit": limit},
            proposal=f"keep the {limit:,} that matter most",
        )


def _regressions(monitors: list[Record], window: int) -> Iterator[Finding]:
    for monitor in monitors:
        if (below := monitor.number("consecutive_below_baseline") or 0) >= max(window, 1):
            yield Finding(
                monitor,
                f"The change to `{monitor.text('field')}` still stands after {counted(below, 'goal')} under baseline",
                subject=monitor.text("meta_change_id") or monitor.text("field"),
                data={"verdict": "rollback_due", "consecutive_below_baseline": below, **_about(monitor)},
                proposal="roll it back to the monitor's `old_value`",
            )


def _dead_ends(strategies: Strategies, running: list[Record]) -> Iterator[Finding]:
    targets = dict.fromkeys(map(target_of, strategies.dead_ends))
    tried = [(target, live, f"`{target[1]}` is set to") for target in targets if (live := strategies.live(target))]
    tried += [(target_of(it), it.at("variant_value"), f'Experiment "{it.subject}" tries') for it in running]
    for target, value, lead in tried:
        if dead_end := strategies.dead_end_for(target, value.value):
            yield Finding(
                value,
                f'{lead} "{value.value}", which dead end "{dead_end.subject}" records as a failure',
                subject=dead_end.subject,
                data={"verdict": "dead_end", "value": str(value.value), **_about(dead_end)}
                | {"failure_pattern": dead_end.text("failure_pattern")},
                proposal="choose a value outside the dead end, or retire the dead end if it no longer holds",
            )


def _rollbacks(strategies: Strategies, running: list[Record]) -> Iterator[Finding]:
    for rollback, since in strategies.cooldowns():
        left = strategies.cooldown_goals - since
        experiments = [it.subject for it in running if target_of(it) == target_of(rollback)]
        yield Finding(
            rollback,
            f"`{rollback.text('field')}` was rolled back, and must be left alone for {counted(left, 'more goal')}",
            severity=None if experiments else "info",
            subject=rollback.text("meta_change_id") or rollback.text("field"),
            data={"verdict": "cooldown", "goals_since_rollback": since, "experiments": experiments, **_about(rollback)},
            proposal="stop the experiment that changes it" if experiments else None,
        )
    history = defaultdict(list)
    for rollback in strategies.records("backpressure.yaml", "rollback_history"):
        history[target_of(rollback)].append(rollback)
    known = set(map(target_of, strategies.records("dead-ends.jsonl")))
    for target, rollbacks in history.items():
        if len(rollbacks) > 1 and all(target) and target not in known:
            yield Finding(
                rollbacks[-1],
                f"`{target[1]}` was rolled back {len(rollbacks)} times, and nothing stops another try",
                severity="info",
                subject=target[1],
                data={"verdict": "repeated_rollback", **_about(rollbacks[-1])}
                | {"failed_values": [str(it.get("failed_value")) for it in rollbacks]},
                proposal="register the values that failed as a dead end",
            )


def _members(strategies: Strategies, file: str, key: str) -> list[Record]:
    store = strategies.file(file)
    mapping = store.root.get(key) if store else None
    return [store.root.at(key, name) for name in mapping] if store and isinstance(mapping, dict) else []


def _bounds(strategies: Strategies, ledgers: Ledgers) -> Iterator[Finding]:
    for file, key, schema, least, most in _BOUNDED:
        low = ledgers.threshold(None, "meta", f"{_SCHEMAS}.{schema}.min", least)
        high = ledgers.threshold(None, "meta", f"{_SCHEMAS}.{schema}.max", most)
        for member in _members(strategies, file, key):
            if (value := member.number()) is not None and low <= high and not low <= value <= high:
                field = f"{key}.{member.keys[-1]}"
                yield Finding(
                    member,
                    f"`{field}` is {value:g}, outside its bounds of {low:g} to {high:g}",
                    subject=field,
                    data={"verdict": "out_of_bounds", "strategy_file": file, "field": field, "value": value}
                    | {"min": low, "max": high},
                    proposal="bring it within its bounds",
                )


def _shapes(strategies: Strategies, ledgers: Ledgers, tolerance: float) -> Iterator[Finding]:
    for file, key in _SHARES:
        store, shares = strategies.file(file), _members(strategies, file, key)
        if store and shares and round(abs((total := sum(it.number() or 0 for it in shares)) - 1), 6) > tolerance:
            yield Finding(
                store.root.at(key),
                f"`{key}` adds up to {total:g}, not 1, and nothing normalises it",
                data={"verdict": "bad_sum", "strategy_file": file, "field": key, "sum": round(total, 6)},
                proposal="rescale the shares",
            )
    for schema, limits in _LIST_LIMITS.items():
        store = strategies.file(f"{schema.replace('_', '-')}-strategy.yaml")
        for key, default in limits.items():
            if store and isinstance(items := store.root.get(key), list):
                limit = ledgers.threshold(None, "meta", f"{_SCHEMAS}.{schema}.max_{key}", default)
                yield from _over_limit(store.root.at(key).span, key, len(items), limit)


def _archive(strategies: Strategies, ledgers: Ledgers) -> Iterator[Finding]:
    for entry in (it for key in ("archive", "retired") for it in strategies.records("strategy-archive.yaml", key)):
        start, end = (ledgers.moment(entry.get(key)) for key in ("active_from", "active_to"))
        # A bare date is midnight, so only whole days can be compared.
        if start and end and start.date() > end.date():
            name = entry.text("name") or entry.text("strategy") or entry.text("strategy_name") or entry.subject
            yield Finding(
                entry.at("active_to"),
                f'Archived strategy "{name or "unnamed"}" ends on {end.date()}, before it begins on {start.date()}',
                subject=name,
                data={"verdict": "archive_dates", "active_from": str(start.date()), "active_to": str(end.date())},
                proposal="correct the dates",
            )
