import pytest
from growth_trees import NOW, OWN, WORLD, Fixed, ago, aspiration, findings, tree, verdicts
from support import commit_all, write

import evolvelint

RULE = "aspiration-plateau"
BANK = "world/reasoning-bank.jsonl"


def run_of(yields, *others, **fields):
    goals = [{"status": "completed", "completed_at": ago(50 - n), "category": "maps"} for n in range(len(yields))]
    bank = [{"source_goal": f"g-002-{n:02}"} for n, count in enumerate(yields, 1) for _ in range(count)]
    return {WORLD: [aspiration(2, *goals, *others, **fields)], BANK: bank}


@pytest.mark.parametrize(
    ("yields", "expected"),
    [
        ([], []),
        ([0] * 4, []),
        ([0] * 5, ["plateau"]),
        ([0, 0, 0, 0, 1], []),
        ([1, 0, 0, 0, 0, 0], ["plateau"]),
        ([1, 0, 0, 0, 0], ["diminishing"]),
        ([2, 2, 2, 2, 1], ["diminishing"]),
        ([4, 3, 2, 1], []),
        ([3, 2, 1, 2, 1], []),
        ([1] * 5, []),
    ],
)
def test_verdicts(yields, expected):
    assert verdicts(RULE, run_of(yields)) == expected


@pytest.mark.parametrize(("exempt", "expected"), [(True, []), ("true", ["plateau"])])
def test_only_the_boolean_exempts(exempt, expected):
    assert verdicts(RULE, run_of([0] * 5, plateau_exempt=exempt)) == expected


def test_the_config_counts_but_not_its_overrides():
    files = run_of([0] * 3) | {"core/config/aspirations.yaml": "plateau_detection: {velocity_window: 3}\n"}
    files["meta/config-overrides.yaml"] = {"overrides": {"aspirations.plateau_detection.velocity_window": 9}}
    assert verdicts(RULE, files) == ["plateau"]
    assert verdicts(RULE, files, velocity_window=4) == []


@pytest.mark.parametrize(
    ("yields", "others", "since", "action"),
    [
        ([0] * 9, [], 9, "investigate"),
        ([0] * 10, [], 10, "archive"),
        ([0] * 10, [{"recurring": True}], 10, "investigate"),
        ([0, 2] + [0] * 9, [], 9, "investigate"),
        ([1, 2] + [0] * 9, [], 11, "archive"),
        ([5, 4, 3, 2, 1], ["pending"] * 2, 5, "investigate"),
        ([5, 5, 5, 5, 4, 3, 2, 1], ["pending"] * 2, 8, "finish"),
        ([0] * 14 + [4, 3, 2, 1, 0], ["pending"] * 5, 4, "investigate"),
    ],
)
def test_what_to_do(yields, others, since, action):
    (found,) = findings(RULE, run_of(yields, *others))
    assert (found.data["goals_since_inflection"], found.data["action"]) == (since, action)
    assert found.fix.level == (1 if action == "investigate" else 3)


def test_every_source_earns_credit_by_whole_id():
    files = run_of([0] * 6) | {
        "world/pattern-signatures.jsonl": [{"source_goal": "g-002-01", "status": "retired"}],
        "world/guardrails.jsonl": [{"source": "review of g-002-02."}, {"source": "g-002-067"}],
        "world/knowledge/tree/a/b.md": "---\nlast_update_trigger: {source: g-002-03 follow-up}\n---\n",
        "world/knowledge/tree/a/c.md": "---\nsource_goal: after g-002-06\n---\n",
        "world/scripts/x.sh": "# g-002-04, again g-002-04\n" + "#" * 4000 + " g-002-06",
        "core/scripts/y.py": "# g-002-05\n",
    }
    assert findings(RULE, files, plateau_threshold=9)[0].data["yields"] == [1, 1, 1, 1, 1, 0]


def test_with_git_a_framework_file_is_credited_to_the_commits_goal(tmp_path):
    commit_all(write(tmp_path, tree(run_of([0] * 5) | {"core/scripts/y.py": "# g-002-01\n"})))
    commit_all(write(tmp_path, {"core/scripts/y.py": "", "core/scripts/z.py": "1"}), "feat(g-002-05): tally")
    (found,) = evolvelint.check(tmp_path, select=[RULE], options={f"{RULE}.plateau_threshold": 9}, now=NOW).findings
    assert found.data["yields"] == [0, 0, 0, 0, 2]


def test_order_and_workers():
    goals = [{}, {"completed_at": ago(1), "started": ago(9)}, {"completed_date": "2026-07-15"}, {"started": ago(3)}]
    goals += [{"completed_at": "2026-07-19T13:00:00+02:00"}, {"completed_by_role": "worker"}]
    (found,) = findings(RULE, {WORLD: [aspiration(2, *({"status": "completed", **goal} for goal in goals))], BANK: ""})
    assert found.data["order"] == ["g-002-03", "g-002-04", "g-002-05", "g-002-02", "g-002-01"]


def test_dates_that_cannot_be_read_skip_the_aspiration_aloud(tmp_path):
    files = run_of([5, 4, 3, 2, 1])
    files[WORLD][0]["goals"][4]["completed_at"] = "01/06/2026"
    result = evolvelint.check(write(tmp_path, tree(files)), select=[RULE], now=NOW)
    assert result.findings == []
    assert result.skipped[0].reason.endswith(f'"g-002-05" at {WORLD}:1')


@pytest.mark.parametrize(("bank", "expected"), [('[{"source_goal": "g-002-05"}]\n', []), ("{}\n{torn\n", ["plateau"])])
def test_a_store_of_lessons_that_is_wholly_unreadable_is_no_plateau(bank, expected):
    assert verdicts(RULE, run_of([0] * 5) | {BANK: bank}) == expected


def test_a_tree_that_records_no_learning_gets_only_a_proposal():
    assert findings(RULE, run_of([0] * 5))[0].severity == "warning"
    assert findings(RULE, run_of([0] * 5) | {BANK: None})[0].severity == "info"


def test_one_goal_is_filed_past_the_evicted_ids(tmp_path):
    files = run_of([0] * 5, archived_census={"evicted_ids": {"completed": ["g-002-11"]}})
    (goal,) = Fixed(tmp_path, RULE, files, level=1).filed()
    assert (goal["id"], goal["priority"], goal["category"]) == ("g-002-12", "HIGH", "maps")
    assert (goal["title"], goal["origin_signal"]) == (
        "Investigate: Root causes of plateau in Aim 2",
        "investigate:asp-002",
    )


def test_no_goal_is_filed_into_an_unreadable_store(tmp_path):
    fixed = Fixed(tmp_path, RULE, run_of([0] * 5) | {OWN: "{torn\n"})
    assert fixed.unchanged
    assert fixed.reasons == [f"the goal store is unreadable at {OWN}:1"]


def test_two_queues_that_reuse_an_id_each_get_their_goal(tmp_path):
    files = run_of([0] * 5)
    fixed = Fixed(tmp_path, RULE, files | {OWN: files[WORLD]}, level=1)
    assert [goal["id"] for path in (WORLD, OWN) for goal in fixed.filed(path)] == ["g-002-06", "g-002-06"]


@pytest.mark.parametrize(("window", "expected"), [(35, []), (36, ["plateau"])])
def test_a_plateau_is_under_a_fifth_of_a_lesson_for_each_goal(window, expected):
    assert verdicts(RULE, run_of([7] + [0] * (window - 1)), velocity_window=window) == expected


@pytest.mark.parametrize(("end", "expected"), [(4000, []), (4001, ["plateau"])])
def test_a_script_credits_a_goal_in_its_first_4000_characters(end, expected):
    assert verdicts(RULE, run_of([0] * 5) | {"world/scripts/x.sh": "g-002-05".rjust(end)}) == expected
