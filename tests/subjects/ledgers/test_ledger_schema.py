import pytest
import yaml
from ledger_trees import GOALS, NOW, SIGNATURES, TREE, aspiration, findings, fix, guardrail, jsonl, rows_of, signature
from support import write

from evolvelint.testing import lint

RULE = "ledger-schema"
QUALITY = "meta/skill-quality.yaml"
VELOCITY = "meta/improvement-velocity.yaml"
DIMENSIONS = ("safety", "completeness", "executability", "maintainability", "cost_awareness")
GOAL = {"id": "g-001-01", "status": "pending"}


def queue(*goals, **fields):
    return jsonl(aspiration(goals=goals, **fields))


@pytest.mark.parametrize(
    ("path", "text", "line", "severity", "words"),
    [
        (SIGNATURES, jsonl(signature(), signature()), 2, "error", "same id"),
        (SIGNATURES, jsonl(signature(5, 6)), 1, "error", "6 outcomes confirmed of 5"),
        (SIGNATURES, jsonl(signature(0, 1)), 1, "error", "1 outcome confirmed of 0"),
        (SIGNATURES, jsonl(signature(0, -1)), 1, "warning", "from 0 up"),
        (SIGNATURES, jsonl(signature(name=None, created=None)), 1, "warning", "lacks `name`, `created`"),
        (SIGNATURES, jsonl(signature(status=["active"])), 1, "warning", "`status` must be one of"),
        ("world/guardrails.jsonl", jsonl(guardrail()) + "7\n", 2, "error", "not a JSON object"),
        (GOALS, queue(GOAL, GOAL), 1, "error", "same id"),
        (GOALS, queue(GOAL, "g-001-02"), 1, "warning", "list of objects"),
        (GOALS, queue({**GOAL, "status": "done"}), 1, "warning", "`status` must be"),
        (GOALS, queue({**GOAL, "interval_hours": 0}), 1, "warning", "above 0"),
        (GOALS, queue({**GOAL, "depends_on": [{"goal_id": "g-001-09"}]}), 1, "warning", "not in `blocked_by`"),
        (GOALS, queue(GOAL, archived_census={"evicted_ids": {"skipped": ["g-001-01"]}}), 1, "warning", "evicted"),
        ("world/aspirations-archive.jsonl", "{\n", 1, "error", "not valid JSON"),
        ("agents/otter/aspirations.jsonl", "\n{\n", 2, "error", "not valid JSON"),
        ("agents/wren/journal.jsonl", '{"session": 1, "da', 1, "warning", "not valid JSON"),
        (
            "agents/wren/journal.jsonl",
            jsonl({"session": 1, "date": "1 July", "journal_file": "a"}),
            1,
            "warning",
            "`date`",
        ),
        ("meta/evolution-log.jsonl", jsonl({"date": "1 July", "event": "a", "details": "b"}), 1, "warning", "`date`"),
        ("meta/skill-gaps.yaml", "gaps:\n- id: a\n- id: a\n", 3, "error", "same id"),
        ("meta/reflection-strategy.yaml", "a: 1\nb: c: d\n", 2, "error", "not valid YAML"),
        ("world/forged-skills.yaml", "- a\n", 1, "error", "not a mapping"),
        ("world/forged-skills.yaml", "skills:\n  a: {}\n  a: {}\n", 3, "error", "stands twice"),
        ("world/aspirations-meta.json", "{\n,}", 2, "error", "not valid JSON"),
        ("core/config/gates.yaml", "gates:\n- id: a\n  instrumented: 'yes'\n", 2, "warning", "true or false"),
        ("agents/wren/session/pending-questions.yaml", "- questions: [{id: a}]\n- id: a\n", 2, "error", "same id"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_one_fault_gives_one_finding_from_all_the_rules(path, text, line, severity, words):
    every = lint({**TREE, path: text}, now=NOW)
    (finding,) = [it for it in every if it.rule == RULE or it.severity == "error"]
    assert (finding.rule, finding.path, finding.line, finding.severity) == (RULE, path, line, severity)
    assert words in finding.message


def test_later_id_forms_and_ids_shared_between_queues_are_fine():
    imported = aspiration("asp-xw-20260701T090000", [{"id": "g-xw-20260701T090000-01", "status": "superseded"}])
    files = {
        GOALS: queue(GOAL, {**GOAL, "id": "g-001-1234-a"}) + jsonl(imported),
        "agents/wren/aspirations.jsonl": queue(GOAL),
    }
    assert findings(RULE, files) == []


def test_a_flood_of_bad_rows_is_counted_past_the_limit():
    found = findings(RULE, {"meta/gate-firings.jsonl": "x\n" * 1500})
    assert (len(found), found[-1].line, found[-1].data["count"]) == (201, 201, 1300)


def test_a_store_too_large_to_read_whole_is_still_judged(tmp_path):
    write(
        tmp_path, {**TREE, SIGNATURES: jsonl(*(signature(id=f"sig-{n}", pad="x" * (6 << 20)) for n in range(3))) + "{"}
    )
    assert [(it.rule, it.line) for it in fix(tmp_path, RULE).findings] == [(RULE, 4)]


def test_progress_is_recomputed_with_the_census(tmp_path):
    census = {"by_status": {"completed": 90, "skipped": 5}, "evicted_ids": {"completed": ["g-001-07", "g-001-08"]}}
    goals = GOAL, {"id": "g-001-02", "status": "completed"}, {"id": "g-001-03", "status": "pending", "recurring": True}
    progress = {"completed_goals": 1, "total_goals": 2, "recurring_goals": 1, "note": "kept"}
    fix(write(tmp_path, {**TREE, GOALS: queue(*goals, archived_census=census, progress=progress)}), RULE, level=0)
    assert rows_of(tmp_path / GOALS)[0]["progress"] == {**progress, "completed_goals": 93, "total_goals": 99}


@pytest.mark.parametrize("aggregate", ["", "aggregate:", "aggregate: {}", "aggregate:\n      overall: 0.1  # old"])
@pytest.mark.parametrize(("weights", "overall"), [(None, 0.85), ([0.6, 0.1, 0.1, 0.1, 0.1], 0.7)])
def test_aggregates_follow_the_last_twenty_evaluations(tmp_path, aggregate, weights, overall):
    good = dict.fromkeys(DIMENSIONS, 1.0)
    evaluations = [dict.fromkeys(DIMENSIONS, 0.0), *({**good, "safety": it} for it in [0.0] * 10 + [1.0] * 10)]
    write(tmp_path, {**TREE, QUALITY: f"skills:\n  rotate:\n    evaluations: {evaluations}\n    {aggregate}\n"})
    if weights:
        write(
            tmp_path,
            {"meta/skill-quality-strategy.yaml": f"dimension_weights: {dict(zip(DIMENSIONS, weights, strict=True))}"},
        )
    assert fix(tmp_path, RULE, level=0).findings == []
    stored = yaml.safe_load((tmp_path / QUALITY).read_text())["skills"]["rotate"]["aggregate"]
    assert stored == {**good, "safety": 0.5, "overall": overall}


@pytest.mark.parametrize(("count", "window_10"), [(9, 0.0), (10, 0.55)])
def test_a_rolling_average_is_zero_until_its_window_is_full(tmp_path, count, window_10):
    entries = [{"learning_value": n / 10} for n in range(11 - count, 11)]
    text = f"entries: {entries}\nrolling_averages: {{window_5: 1, window_10: 1, window_20: 0.0}}  # kept\n"
    fix(write(tmp_path, {**TREE, VELOCITY: text}), RULE, level=0)
    assert (tmp_path / VELOCITY).read_text() == text.replace("5: 1,", "5: 0.8,").replace("10: 1,", f"10: {window_10},")


@pytest.mark.parametrize(("count", "mean"), [(19, 0.0), (20, 0.5)])
def test_the_longest_window_holds_twenty(count, mean):
    text = f"entries: {[{'learning_value': 0.5}] * count}\nrolling_averages: {{window_20: 1}}\n"
    assert [it.data["computed"] for it in findings(RULE, {VELOCITY: text})] == [{"window_20": mean}]


@pytest.mark.parametrize(("total", "stored", "count"), [(3, 0.6666, 0), (3, 0.6665, 1), (0, 0.0, 0)])
def test_a_derived_number_may_be_off_by_one_in_its_last_place(total, stored, count):
    stats = {"total": total, "confirmed": min(total, 2), "accuracy": stored}
    assert len(findings(RULE, {SIGNATURES: jsonl(signature(outcome_stats=stats))})) == count
