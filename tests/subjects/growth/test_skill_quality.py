import pytest
from growth_trees import WORLD, Fixed, aspiration, findings, verdicts

RULE = "skill-quality"
QUALITY, STRATEGY = "meta/skill-quality.yaml", "meta/skill-quality-strategy.yaml"
FORGED = {"world/forged-skills.yaml": {"skills": {"card": {"forged_by": "wren"}}}}


def graded(overall, total=5, **dimensions):
    return {
        QUALITY: {"skills": {"card": {"total_evaluations": total, "aggregate": {"overall": overall, **dimensions}}}}
    }


def used_by(skill, status="pending"):
    return {WORLD: [aspiration(2, {"skill": skill, "status": status})]}


def uniform(count, overall, bar=0.5):
    skills = {f"s{n}": {"total_evaluations": 1, "aggregate": {"overall": overall}} for n in range(count)}
    return {QUALITY: {"skills": skills}, STRATEGY: f"review_threshold: {bar}  # the bar\n"}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (graded(0.3, safety=0.3) | FORGED, []),
        (graded(0.2999) | FORGED, ["retire"]),
        (graded(0.3, safety=0.29) | FORGED, ["improve"]),
        (graded(0.2, total=4) | FORGED, ["underperforming"]),
        (graded(0.2, total=0) | FORGED, []),
        (graded(None) | FORGED, []),
        (graded(0.9, cost_awareness=0.29) | FORGED, ["improve"]),
        (graded(0.2) | FORGED | used_by("/card --fine"), ["improve"]),
        (graded(0.2) | FORGED | used_by("/card-two"), ["retire"]),
        (graded(0.2) | FORGED | used_by("/card", "completed"), ["retire"]),
        (graded(0.2), ["review"]),
        (graded(0.4) | {"core/config/skill-gaps.yaml": "quality_thresholds: {retirement_floor: 0.5}\n"}, ["review"]),
        (uniform(5, 0.8001), ["raise_bar"]),
        (uniform(5, 0.8), []),
        (uniform(4, 0.9), []),
        (uniform(5, 0.9, bar=0.6), []),
    ],
)
def test_verdicts(files, expected):
    assert verdicts(RULE, files) == expected


def test_the_evidence_names_each_weak_dimension():
    (found,) = findings(RULE, graded(0.455, safety=0.2, completeness=0.3))
    assert (found.subject, found.data["overall"], found.data["total_evaluations"]) == ("card", 0.455, 5)
    assert found.data["dimensions_below"] == [{"dimension": "safety", "value": 0.2}]


def test_the_bar_is_a_half_until_a_strategy_sets_it():
    (found,) = findings(RULE, uniform(5, 0.9) | {STRATEGY: None})
    assert found.data["review_threshold"] == 0.5


def test_a_forged_skill_gets_a_goal_once_whatever_its_score_then(tmp_path):
    files = graded(0.2) | FORGED
    assert [it["title"] for it in Fixed(tmp_path / "a", RULE, files).filed()] == ["Retire forged skill: card"]
    earlier = aspiration(2, {"skill": "/card"}, {"title": "Improve forged skill: card (quality 0.25)"})
    assert Fixed(tmp_path / "b", RULE, files | {WORLD: [earlier]}).unchanged


def test_a_base_skill_gets_a_question_and_no_goal(tmp_path):
    fixed = Fixed(tmp_path, RULE, graded(0.2), level=1)
    (question,) = fixed.yaml("agents/wren/session/pending-questions.yaml")
    assert (question["id"], question["default_action"], fixed.rows()) == ("skill-quality-card", "no-change", [])


def test_a_question_that_the_agent_has_asked_is_not_asked_again(tmp_path):
    asked = [{"id": "pq-001", "question": "Base skill card has quality 0.25. Replace it?", "status": "pending"}]
    assert Fixed(tmp_path, RULE, graded(0.2) | {"agents/wren/session/pending-questions.yaml": asked}).unchanged


def test_raising_the_bar_is_logged(tmp_path):
    fixed = Fixed(tmp_path, RULE, uniform(5, 0.9) | {"meta/meta-log.jsonl": [{"meta_change_id": "mc-041"}]})
    assert fixed.text(STRATEGY) == "review_threshold: 0.6  # the bar\n"
    row = fixed.rows("meta/meta-log.jsonl")[-1]
    assert (row["meta_change_id"], row["old_value"], row["new_value"]) == ("mc-042", 0.5, 0.6)


TARGET = {"strategy_file": "skill-quality-strategy.yaml", "field": "review_threshold"}


@pytest.mark.parametrize(
    ("guard", "reason"),
    [
        ({"agents/wren/curriculum.yaml": {"current_stage": "a", "stages": [{"id": "a"}]}}, "allow_meta_edits"),
        ({"meta/backpressure.yaml": {"rollback_history": [TARGET | {"total_goals_at_rollback": 0}]}}, "cooldown"),
        ({"meta/dead-ends.jsonl": [TARGET | {"id": "de-1", "status": "reviewed", "value_range": [0.6, 1]}]}, "de-1"),
        ({"meta/dead-ends.jsonl": "{torn\n"}, "cannot be read whole"),
    ],
)
def test_the_frameworks_guards_stop_the_raise(tmp_path, guard, reason):
    fixed = Fixed(tmp_path, RULE, uniform(5, 0.9) | guard)
    assert fixed.unchanged
    assert reason in fixed.reasons[0]
