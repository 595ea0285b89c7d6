import pytest
from growth_trees import Fixed, findings, verdicts

RULE = "meta-strategy"
SELECTION = "meta/goal-selection-strategy.yaml"
TARGET = {"strategy_file": "goal-selection-strategy.yaml", "field": "weights.novelty"}


def velocity(*values, date="2026-07-19"):
    return {"meta/improvement-velocity.yaml": {"entries": [{"learning_value": it, "date": date} for it in values]}}


def experiments(*rows):
    return {"meta/experiments/active-experiments.yaml": {"experiments": [TARGET | {"id": "exp-1"} | it for it in rows]}}


def dead_end(**fields):
    return {"meta/dead-ends.jsonl": [TARGET | {"id": "de-1", "status": "active", "value_range": [2, 2.5]} | fields]}


def weight(value):
    return {SELECTION: {"weights": {"novelty": value}}}


def pressure(key, *rows):
    return {"meta/backpressure.yaml": {key: [TARGET | row for row in rows]}}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (velocity(*[0.5] * 10, *[0.49] * 10), []),
        (velocity(*[0.5] * 10, *[0.4898] * 10), ["declining"]),
        (velocity(*[0.9] * 5, *[0.1] * 5), []),
        (velocity(0.9, *[0.1] * 10), ["declining"]),
        (velocity(*[0.5] * 10, *[None] * 10), []),
        (experiments({"total_goals": 9}), []),
        (experiments({"total_goals": 10}), ["experiment_due"]),
        (experiments({}, {}), ["over_limit"]),
        (weight(2) | dead_end(), ["dead_end"]),
        (weight(2.5) | dead_end(status="reviewed"), ["dead_end"]),
        (weight(1.99) | dead_end(), []),
        (weight(2.51) | dead_end(), []),
        (weight(2) | dead_end(status="retired"), []),
        (weight(2) | dead_end(field="weights.other"), []),
        (weight("Very Bold") | dead_end(value_pattern="bold"), ["dead_end"]),
        (experiments({"variant_value": 2.2}) | dead_end(), ["dead_end"]),
        (velocity(*[0.5] * 21) | pressure("rollback_history", {"total_goals_at_rollback": 2}), ["cooldown"]),
        (velocity(*[0.5] * 22) | pressure("rollback_history", {"total_goals_at_rollback": 2}), []),
        (pressure("rollback_history", {}), []),
        (pressure("rollback_history", {}, {}), ["repeated_rollback"]),
        (pressure("rollback_history", {}, {}) | dead_end(), []),
        (pressure("active_monitors", {"consecutive_below_baseline": 4}), []),
        (pressure("active_monitors", {"consecutive_below_baseline": 5}), ["rollback_due"]),
        (pressure("active_monitors", *[{}] * 5), []),
        (pressure("active_monitors", *[{}] * 6), ["over_limit"]),
        (weight(0), []),
        (weight(3), []),
        (weight(-0.1), ["out_of_bounds"]),
        (weight(3.1), ["out_of_bounds"]),
        (weight(4) | {"core/config/meta.yaml": "strategy_schemas: {goal_selection: {weight_bounds: {max: 4}}}\n"}, []),
        ({"meta/evolution-strategy.yaml": "trigger_sensitivity: {a: 0.1, b: 5}\n"}, []),
        ({"meta/evolution-strategy.yaml": "trigger_sensitivity: {a: 0.099, b: 5.1}\n"}, ["out_of_bounds"] * 2),
        ({"meta/reflection-strategy.yaml": "depth_allocation: {a: 0.33, b: 0.33, c: 0.33}\n"}, []),
        ({"meta/reflection-strategy.yaml": "depth_allocation: {a: 0.6, b: 0.411}\n"}, []),
        ({"meta/reflection-strategy.yaml": "depth_allocation: {a: 0.6, b: 0.4111}\n"}, ["bad_sum"]),
        ({"meta/skill-quality-strategy.yaml": "dimension_weights: {a: 1, b: 0}\n"}, []),
        ({"meta/skill-quality-strategy.yaml": "dimension_weights: {a: 1.01, b: -0.01}\n"}, ["out_of_bounds"] * 2),
        ({"meta/strategy-archive.yaml": "archive: [{active_from: 2026-05-02T09:00:00, active_to: 2026-05-02}]\n"}, []),
        (
            {"meta/strategy-archive.yaml": "archive: [{active_from: 2026-05-02, active_to: 2026-05-01}]\n"},
            ["archive_dates"],
        ),
    ],
)
def test_verdicts(files, expected):
    assert verdicts(RULE, files) == expected


@pytest.mark.parametrize(
    ("strategy", "key", "limit"),
    [
        ("goal-selection", "custom_criteria", 5),
        ("goal-selection", "selection_heuristics", 10),
        ("reflection", "trigger_overrides", 15),
        ("reflection", "skip_conditions", 5),
        ("aspiration-generation", "generation_heuristics", 10),
        ("encoding", "priority_rules", 10),
    ],
)
@pytest.mark.parametrize("over", [0, 1])
def test_list_limits(strategy, key, limit, over):
    assert verdicts(RULE, {f"meta/{strategy}-strategy.yaml": {key: [1] * (limit + over)}}) == ["over_limit"] * over


@pytest.mark.parametrize(("date", "severity"), [("2026-07-16", "info"), ("2026-07-17", "warning")])
def test_early_zeros_may_mean_not_measured(date, severity):
    (found,) = findings(RULE, velocity(*[0.5] * 10, *[0] * 10, date=date))
    assert (found.severity, found.data["imp_at_k"]) == (severity, -0.05)


@pytest.mark.parametrize(
    ("variant", "total", "outcome", "severity"),
    [
        ([0.55], 29, "inconclusive", "info"),
        ([0.551], 30, "adopted", "warning"),
        ([0.45], 10, "inconclusive", "info"),
        ([0.449], 10, "reverted", "info"),
        ([], 10, "inconclusive", "info"),
    ],
)
def test_an_experiments_outcome(variant, total, outcome, severity):
    (found,) = findings(
        RULE, experiments({"total_goals": total, "metrics": {"baseline": [0.4, 0.6], "variant": variant}})
    )
    assert (found.subject, found.data["outcome"], found.severity) == ("exp-1", outcome, severity)
    assert found.data["overdue"] == (severity == "warning")


def test_a_broken_file_is_reported_only_where_an_option_put_it():
    assert findings(RULE, {SELECTION: "a: [\n"}) == []
    (found,) = findings(RULE, {"tuning/backpressure.yaml": "a: [\n"}, meta="tuning")
    assert (found.path, found.severity) == ("tuning/backpressure.yaml", "error")


def test_each_clamp_gets_its_own_log_row(tmp_path):
    fixed = Fixed(tmp_path, RULE, {SELECTION: "weights:\n  a.b: 7  # keen\n  c: -1\n"})
    assert fixed.text(SELECTION) == "weights:\n  a.b: 3.0  # keen\n  c: 0.0\n"
    rows = [(it["meta_change_id"], it["field"], it["old_value"]) for it in fixed.rows("meta/meta-log.jsonl")]
    assert rows == [("mc-001", "weights.a.b", 7), ("mc-002", "weights.c", -1)]
