import pytest
from growth_trees import NOW, ago, findings, tree, verdicts
from support import write

import evolvelint
from evolvelint.testing import lint

TREE, STATE = "world/knowledge/tree/_tree.yaml", "agents/wren/developmental-stage.yaml"
LEVELS = {"e": "EXPLORE", "c": "CALIBRATE", "x": "EXPLOIT", "m": "MASTER", "r": "REFERENCE", "l": "master"}


def leaves(letters):
    nodes = {"top": {"depth": 1, "capability_level": "MASTER"}, "bare": {"depth": 1, "capability_level": "MASTER"}}
    nodes |= {f"n{n}": {"depth": 2, "parent": "top", "capability_level": LEVELS[it]} for n, it in enumerate(letters)}
    return {TREE: {"nodes": nodes}}


@pytest.mark.parametrize(
    ("letters", "expected"),
    [
        ("", ("exploring", 0.0, 0.85, "EXPLORE", "EXPLORE", 0, 0)),
        ("ec", ("developing", 0.3, 0.7, "CALIBRATE", "EXPLORE", 2, 0)),
        ("e" * 21 + "c" * 20, ("exploring", 0.2963, 0.7037, "CALIBRATE", "EXPLORE", 41, 0)),
        ("cccccccxxxx", ("developing", 0.5409, 0.4591, "EXPLOIT", "CALIBRATE", 11, 0)),
        ("cccxx", ("applying", 0.55, 0.45, "EXPLOIT", "CALIBRATE", 5, 0)),
        ("xxxxxmmmm", ("applying", 0.7889, 0.2111, "MASTER", "EXPLOIT", 9, 0)),
        ("xm", ("mastering", 0.8, 0.2, "MASTER", "EXPLOIT", 2, 0)),
        ("mrl", ("mastering", 0.9, 0.15, "MASTER", "MASTER", 1, 2)),
    ],
)
def test_the_computed_stage(letters, expected):
    (found,) = findings("developmental-stage", leaves(letters))
    keys = "stage tree_maturity exploration_budget highest_capability lowest_capability leaves_counted unmapped_skipped"
    assert tuple(found.data[key] for key in keys.split()) == expected


def test_a_parent_is_no_leaf_whatever_its_children_list_says():
    nodes = {"a": {"depth": 2, "children": [], "capability_level": "MASTER"}}
    nodes["b"] = {"depth": 3, "parent": "a", "children": ["gone"], "capability_level": "EXPLORE"}
    assert findings("developmental-stage", {TREE: {"nodes": nodes}})[0].data["tree_maturity"] == 0.15


@pytest.mark.parametrize(
    ("state", "expected"),
    [
        ({"overall_stage": "applying", "current_assessment": {"tree_maturity": 0.65, "average_competence": 0.1}}, []),
        ({"overall_stage": "applying", "current_assessment": {"tree_maturity": 0.649}}, ["stale"]),
        ({"overall_stage": "applying", "exploration": {"epsilon": 0.85}}, ["stale"]),
        ({"overall_stage": "applying", "current_assessment": {"stage": "exploring"}}, ["drift"]),
        ({"overall_stage": "mastering"}, ["drift"]),
        ({}, ["unassessed"]),
        ("overall_stage: [\n", []),
    ],
)
def test_stored_against_computed(state, expected):
    assert verdicts("developmental-stage", leaves("x") | {STATE: state}) == expected


def test_stage_boundaries_come_from_the_config_and_then_from_options():
    config = {"stages": {"mastering": {"criteria": {"average_competence_min": 0.7}}}}
    files = leaves("x") | {STATE: "overall_stage: applying\n", "core/config/developmental-stage.yaml": config}
    assert verdicts("developmental-stage", files) == ["drift"]
    assert verdicts("developmental-stage", files, mastering=0.71) == []


@pytest.mark.parametrize(
    ("leaf", "fades"),
    [
        ({"last_retrieved": ago(27.4)}, False),
        ({"last_retrieved": ago(27.6)}, True),
        ({"last_retrieved": ago(90), "last_updated": ago(3)}, False),
        ({"last_retrieved": None}, False),
        ({"last_retrieved": ago(14), "importance": 0.5}, True),
        ({"last_retrieved": ago(14), "importance": 0}, False),
    ],
)
def test_retention(leaf, fades):
    assert verdicts("knowledge-retention", {TREE: {"nodes": {"a": {"depth": 2, **leaf}}}}) == ["fading"] * fades


@pytest.mark.parametrize(
    ("kind", "days"),
    [
        ("validated_strategy", 82.4),
        ("strategy", 54.9),
        ("pattern", 41.2),
        ("violation", 27.4),
        ("analysis", 19.2),
        ("refuted", 8.2),
    ],
)
def test_each_type_of_knowledge_fades_at_its_own_age(kind, days):
    nodes = {
        name: {"depth": 2, "type": kind, "last_retrieved": ago(age)} for name, age in (("a", days), ("b", days + 0.1))
    }
    assert [it.subject for it in findings("knowledge-retention", {TREE: {"nodes": nodes}})] == ["b"]


def test_retention_at_the_limit_is_kept_and_a_zero_constant_judges_nothing():
    files = {TREE: {"nodes": {"a": {"depth": 2, "last_retrieved": ago()}}}}
    assert verdicts("knowledge-retention", files, min_retention=1) == []
    assert verdicts("knowledge-retention", files, decay_days=0) == []


def test_retention_is_opt_in_and_shows_what_it_assumed():
    files = {TREE: {"nodes": {"a": {"depth": 2, "last_updated": ago(30)}}}}
    assert "knowledge-retention" not in {finding.rule for finding in lint(tree(files), now=NOW)}
    (found,) = findings("knowledge-retention", files)
    assert (found.subject, found.data["retention"], found.data["assumed"]) == (
        "a",
        0.3679,
        ["importance", "type_decay"],
    )


def course(*gates, current="a"):
    stages = [{"id": "a", "graduation_gates": list(gates)}, {"id": "b", "unlocks": {"allow_forge_skill": True}}]
    return {
        "agents/wren/curriculum.yaml": {"current_stage": current, "stages": stages},
        "agents/wren/aspirations.jsonl": [
            {"kind": 1, "goals": [{"status": "completed"}] * 2 + [{"status": "pending"}]}
        ],
        STATE: {"current_assessment": {"average_competence": 0.25}},
    }


COUNT = {"type": "count_check", "file": "aspirations.jsonl", "field": "goals[*].status", "value": "completed"}
METRIC = {"type": "metric_threshold", "metric": "developmental-stage.current_assessment.average_competence"}
SCAN = {"type": "log_scan", "log_file": "aspirations.jsonl", "match_field": "kind", "match_value": "1"}
COMMAND = {"type": "command_check", "command": "bash core/scripts/check.sh"}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (course(), ["ready"]),
        (course(current="b"), []),
        (course(current=None), []),
        (course(current="z"), ["dangling_stage"]),
        (course(COUNT | {"threshold": 2}, METRIC | {"threshold": 0.25}, SCAN), ["ready"]),
        (course(COUNT | {"threshold": 3}), []),
        (course(COUNT | {"threshold": 3, "value": "*", "operator": "=="}), ["ready"]),
        (course(METRIC | {"threshold": 0.25, "operator": ">"}), []),
        (course(METRIC | {"threshold": 0.25, "operator": "<="}), ["ready"]),
        (course(METRIC | {"metric": "absent.value", "operator": "<="}), []),
        (course(METRIC | {"threshold": 1, "operator": "<"}), ["broken_gate"]),
        (course(SCAN | {"min_count": 2}), []),
        (course(SCAN | {"log_file": "evolution-log.jsonl"}), ["broken_gate"]),
        (course({"type": "vibes"}), ["broken_gate"]),
        (course(COMMAND), ["unknown"]),
        (course(COMMAND, COUNT | {"threshold": 3}), []),
        (course(COMMAND | {"command": "true"}), ["broken_gate"]),
    ],
)
def test_curriculum(files, expected):
    assert verdicts("curriculum", files) == expected


def test_a_stored_competence_is_refreshed_where_the_framework_would():
    files = course(METRIC | {"threshold": 0.2}) | {
        STATE: {"current_assessment": {"average_competence": 0.9, "components": {"tree": 1}}},
        TREE: {"nodes": {f"n{n}": {"file": "a.md"} for n in range(60)}},
        "world/pipeline.jsonl": [{"stage": "resolved"}, {"stage": "active"}],
        "world/guardrails.jsonl": [{}, {}, {"status": "retired"}],
    }
    assert findings("curriculum", files)[0].data["gates"][0]["current_value"] == 0.3575
    half = files | {TREE: {"nodes": {f"n{n}": {"file": "a.md"} for n in range(25)}}}
    assert findings("curriculum", half)[0].data["gates"][0]["current_value"] == 0.2325
    assert verdicts("curriculum", files | {TREE: None}) == []


def test_a_command_check_is_never_run(tmp_path):
    write(tmp_path, tree(course(COMMAND) | {"core/scripts/check.sh": f"touch {tmp_path}/ran\n"}))
    result = evolvelint.fix(tmp_path, level=2, approve=lambda fix: True, select=["curriculum"], now=NOW)
    assert [(it.data["verdict"], it.data["grants"]) for it in result.findings] == [("unknown", ["allow_forge_skill"])]
    assert not (tmp_path / "ran").exists()
