import pytest
from growth_trees import Fixed, findings, verdicts

RULE = "config-bounds"
OVERRIDES, CHANGES, TREE = "meta/config-overrides.yaml", "meta/config-changes.yaml", "world/knowledge/tree/_tree.yaml"
CONFIG = {
    "core/config/tree.yaml": """\
config: {K_max: 4, mode: wide, free: 1}
decay: {model: {rate: -10}}
modifiable:
  K_max: {min: 3, max: 6, default: 4}
  config.mode: {values: [wide, deep], default: wide}
  decay_rate: {min: -20, max: -5, default: -10}
  max_skills: {min: 1, max: 3, default: 2}
initial_state: {K_max: 9}
"""
}
K_MAX = "tree.config.K_max"


def override(key, entry):
    return CONFIG | {OVERRIDES: {"overrides": {key: entry}}}


@pytest.mark.parametrize(
    ("key", "entry", "expected"),
    [
        (K_MAX, 2, ["out_of_bounds"]),
        (K_MAX, 3, []),
        (K_MAX, {"value": 6}, []),
        (K_MAX, {"value": 6.5}, ["out_of_bounds"]),
        (K_MAX, "5", ["wrong_type"]),
        (K_MAX, True, ["wrong_type"]),
        (K_MAX, {"previous": 4}, ["no_value"]),
        ("tree.config.mode", "deep", []),
        ("tree.config.mode", "tall", ["out_of_bounds"]),
        ("tree.config.free", 99, []),
        ("tree.decay.model.rate", -20, []),
        ("tree.decay.model.rate", -4, ["out_of_bounds"]),
        ("K_max", 5, ["no_effect"]),
        ("K_max", 9, ["no_effect", "out_of_bounds"]),
        ("tree.K_max", 5, ["no_effect"]),
        ("wood.config.K_max", 5, ["no_effect"]),
        ("tree", {"config": {"K_max": 5}}, ["no_effect"]),
    ],
)
def test_overrides(key, entry, expected):
    assert sorted(verdicts(RULE, override(key, entry))) == expected


def test_a_dead_key_is_told_its_working_name_unless_the_first_generation_reads_it():
    assert findings(RULE, override("K_max", 5))[0].data["key"] == K_MAX
    assert (
        verdicts(RULE, override("K_max", 5) | {"agents/wren/local-paths.conf": None, "wren/local-paths.conf": ""}) == []
    )


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ([{"param": "K_max", "config_file": "tree.yaml", "new_value": 5}], []),
        ([{"param": K_MAX, "new_value": 5}, {"param": "K_max", "new_value": 6}], ["log_differs"]),
        ([{"param": "K_max", "config_file": "meta.yaml", "new_value": 5}], ["unlogged"]),
    ],
)
def test_the_change_log(changes, expected):
    assert verdicts(RULE, override(K_MAX, 5) | {CHANGES: {"changes": changes}}) == expected


@pytest.mark.parametrize(
    ("bounds", "expected"),
    [
        ("{min: 4, max: 4, default: 4}", []),
        ("{min: 5, max: 4, default: 4}", ["bad_bounds"]),
        ("{min: 5, max: 6, default: 4}", ["bad_bounds"]),
        ("{min: 3, max: 6, default: 5}", ["default_differs"]),
    ],
)
def test_a_config_that_contradicts_itself_is_reported_and_never_written(tmp_path, bounds, expected):
    files = {"core/config/tree.yaml": f"width: 4\nmodifiable:\n  width: {bounds}\n  unmatched: {{default: 1}}\n"}
    assert verdicts(RULE, files) == expected
    assert Fixed(tmp_path, RULE, files).unchanged


@pytest.mark.parametrize("log", [None, "changes: []\n", "changes:\n- param: other\n"])
def test_clamping_logs_each_change_and_keeps_comments(tmp_path, log):
    text = "overrides:\n  tree.config.K_max: {value: %s, previous: %s}  # wider\n  tree.config.mode: %s\n"
    fixed = Fixed(tmp_path, RULE, CONFIG | {OVERRIDES: text % (9, 4, "tall"), CHANGES: log})
    assert fixed.text(OVERRIDES) == text % (6, 9, "wide")
    logged = [(it["param"], it["old_value"], it["new_value"], it["date"]) for it in fixed.yaml(CHANGES)["changes"][-2:]]
    assert logged == [(K_MAX, 9, 6, "2026-07-20"), ("tree.config.mode", "tall", "wide", "2026-07-20")]
    assert fixed.result.findings == []


def deepest(limit):
    return {"core/config/tree.yaml": {"modifiable": {"D_max": {"min": 2, "max": 6, "default": limit}}}}


def forest(*sizes, **more):
    nodes = {f"d{n}": {"depth": 1} for n in range(len(sizes))}
    nodes |= {f"d{n}-{leaf}": {"depth": 2, "parent": f"d{n}"} for n, size in enumerate(sizes) for leaf in range(size)}
    return {TREE: {"nodes": nodes, **more}}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (CONFIG | forest(5, 5, 5), ["parameter_tuning"]),
        (CONFIG | forest(5, 5, 4), []),
        (override(K_MAX, 5) | forest(5, 5, 5), []),
        (override(K_MAX, 6) | forest(7, 7, 7), []),
        (deepest(2) | forest(3), ["parameter_tuning"]),
        (deepest(3) | forest(3), []),
        (CONFIG | {"world/forged-skills.yaml": {"skills": {"a": {}, "b": {}}}}, ["parameter_tuning"]),
        (CONFIG | {"world/forged-skills.yaml": {"skills": {"a": {}}}}, []),
        (forest(15, 5), ["taxonomy"]),
        (forest(14, 6), []),
        (forest(17, 7), ["taxonomy"]),
        (forest(20), []),
        (forest(18, 1), []),
        (forest(1, unmapped_categories=["a", "b", "c"]), ["taxonomy"]),
        (forest(1, unmapped_categories=["a", "b"]), []),
        (
            forest(15, 5)
            | {"agents/wren/session/pending-questions.yaml": [{"id": "l1-taxonomy-1", "status": "pending"}]},
            [],
        ),
    ],
)
def test_proposals_need_evidence(files, expected):
    found = findings(RULE, files)
    assert [(it.data["verdict"], it.severity, it.fix.level) for it in found] == [(it, "info", 3) for it in expected]
