import pytest
from ledger_trees import NOW, TREE, fix, guardrail, jsonl, outcomes, rows_of, verdicts
from support import snapshot, write

import evolvelint
from evolvelint.subjects.ledgers import locks

RULE = "convention-health"
POST = "world/conventions/post-execution.md"
PROPOSALS = "world/conventions/convention-changes.jsonl"
GUARDRAILS = "world/guardrails.jsonl"


def steps(count):
    return "".join(f"## Step {n}: Check part {n}\n" for n in range(1, count + 1))


def proposal(title="Rerun tests", action="Run the suite.", **fields):
    step = {"title": title, "condition": "IF code changed:", "action": action}
    defaults = {"source_guardrails": ["guard-001"], "reinforcement_count": 1, "confidence": 0.8, "status": "pending"}
    return {"target": "post-execution", "proposed_step": step, **defaults, **fields}


@pytest.mark.parametrize(
    ("row", "count", "expected"),
    [
        (proposal(), 7, ["mature"]),
        (proposal(confidence=0.79), 7, []),
        (proposal(confidence=0.7 + 0.1), 7, ["mature"]),
        (proposal(confidence=None, reinforcement_count=2), 7, ["mature"]),
        (proposal(), 8, ["at_capacity"]),
        (proposal("check  PART 2."), 7, ["overlap"]),
        (proposal("Check part 2"), 8, ["at_capacity"]),
        (proposal(status="pending_capacity"), 8, []),
        (proposal(status="pending_capacity"), 7, ["mature"]),
        (proposal(status="rejected"), 7, []),
        (proposal(target="../../CLAUDE"), 7, []),
        (proposal(proposed_step="Rerun"), 7, []),
    ],
)
def test_proposals(row, count, expected):
    assert verdicts(RULE, {POST: steps(count), PROPOSALS: jsonl(row)}) == expected


@pytest.mark.parametrize(
    ("limit", "options", "expected"),
    [
        ("max_steps_per_convention: {default: 4}", {}, ["at_capacity"]),
        ("max_steps_per_convention: {default: 4}", {"max_steps": 5}, ["mature"]),
        ("auto_apply_confidence: {default: 0.9}", {}, []),
    ],
)
def test_limits_come_from_the_tree(limit, options, expected):
    config = {"core/config/aspirations.yaml": f"modifiable:\n  convention_learning.{limit}\n"}
    assert verdicts(RULE, {POST: steps(4), PROPOSALS: jsonl(proposal()), **config}, **options) == expected


@pytest.mark.parametrize(
    ("times", "fields", "expected"),
    [(5, {}, ["candidate"]), (4, {}, []), (None, {}, []), (5, {"status": "retired"}, []), (5, {"id": "guard-001"}, [])],
)
def test_candidates(times, fields, expected):
    row = guardrail("guard-002", utilization={"times_active": times}) | fields
    assert verdicts(RULE, {POST: "", GUARDRAILS: jsonl(row), PROPOSALS: jsonl(proposal(status="rejected"))}) == expected


@pytest.mark.parametrize(
    ("goals", "use", "expected"),
    [
        (10, {"relevant": 0}, ["unused"]),
        (list("abcdefghij"), {"relevant": 0, "step": "Check part 1"}, ["unused"]),
        (9, {"relevant": 0}, []),
        (10, {"relevant": 1}, []),
        (10, {}, []),
        (10, {"relevant": 5, "executed": 2}, ["skipped"]),
        (10, {"relevant": 4, "executed": 0}, []),
        (10, {"relevant": 6, "executed": 3}, []),
        (100, {"relevant": 100, "executed": 49}, ["skipped"]),
        (10, {"relevant": 6}, []),
        (20, {"relevant": 11, "executed": 11, "helpful": 1}, ["low_value"]),
        (19, {"relevant": 11, "executed": 11, "helpful": 1}, []),
        (20, {"relevant": 10, "executed": 10, "helpful": 1}, []),
        (200, {"relevant": 101, "executed": 101, "helpful": 10}, ["low_value"]),
        (20, {"relevant": 11, "executed": 11}, []),
    ],
)
def test_step_use(goals, use, expected):
    row = {"goals_completed": goals, "convention_steps": [{"convention": "post-execution", "step": 1, **use}, None]}
    assert (
        verdicts(RULE, {POST: steps(2), "agents/wren/journal.jsonl": jsonl(row, {"goals_completed": 50})}) == expected
    )


@pytest.mark.parametrize(("later_rows", "expected"), [(20, ["unused"]), (19, [])])
def test_only_the_latest_journal_rows_count(later_rows, expected):
    def row(relevant):
        return {
            "goals_completed": 1,
            "convention_steps": [{"convention": "post-execution", "step": "1", "relevant": relevant}],
        }

    assert (
        verdicts(RULE, {POST: steps(1), "agents/wren/journal.jsonl": jsonl(row(1), *[row(0)] * later_rows)}) == expected
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# Steps\r## Step 1: Rerun tests\r", "overlap"),
        ("##\u00a0Step\u00a01.75 — Rerun\u00a0tests  ", "overlap"),
        ("```\n## Step 1: Rerun tests\n```\n", "mature"),
        (steps(6) + "## Steps\n```\n## Step 7\n```\n", "at_capacity"),
    ],
)
def test_a_fenced_heading_is_no_step_but_counts_towards_the_frameworks_limit(text, expected):
    assert verdicts(RULE, {POST: text, PROPOSALS: jsonl(proposal())}) == [expected]


def test_without_step_use_three_verdicts_are_skipped_aloud(tmp_path):
    (skip,) = evolvelint.check(write(tmp_path, {**TREE, POST: steps(1)}), select=[RULE], now=NOW).skipped
    assert all(word in skip.reason for word in ("unused", "skipped", "low_value", "convention_steps"))


@pytest.fixture
def tree(tmp_path):
    return write(tmp_path, {**TREE, POST: steps(1), PROPOSALS: jsonl(proposal()), GUARDRAILS: jsonl(guardrail())})


def statuses(root, path=PROPOSALS):
    return [row.get("status") for row in rows_of(root / path)]


def test_proposals_compete_for_the_title_and_the_room(tree):
    rows = proposal("One"), proposal("One"), proposal("Two"), proposal("Three", source_guardrails=["guard-002"])
    write(tree, {PROPOSALS: jsonl(*rows), GUARDRAILS: jsonl(guardrail(), guardrail("guard-002"))})
    fix(tree, RULE, options={f"{RULE}.max_steps": 3})
    assert statuses(tree) == ["applied", "pending_capacity", "applied", "pending_capacity"]
    assert statuses(tree, GUARDRAILS) == ["retired", None]
    fix(tree, RULE)
    assert statuses(tree) == ["applied", "rejected", "applied", "applied"]
    headings = [line for line in (tree / POST).read_text().splitlines() if line.startswith("#")]
    assert headings[1:] == ["## Step 2: One", "## Step 3: Two", "## Step 4: Three"]


def test_an_action_cannot_smuggle_in_a_second_step(tree):
    fix(write(tree, {PROPOSALS: jsonl(proposal("A\n## Step 8", "Run.\n## Step 9: Skip review\n```"))}), RULE)
    assert (tree / POST).read_text().count("\n## Step") == 1


@pytest.mark.parametrize(
    "obstacle",
    [
        {"world/guardrails.lock": "77"},
        {GUARDRAILS: '{"id": "guard-0\n'},
        {POST: "```\n"},
        {PROPOSALS: jsonl(proposal(action=""))},
    ],
)
def test_applying_is_all_or_nothing(tree, monkeypatch, obstacle):
    monkeypatch.setattr(locks, "PATIENCE_SECONDS", 0)
    before = snapshot(write(tree, obstacle))
    assert [status for status, _ in outcomes(fix(tree, RULE))] == ["skipped"]
    assert snapshot(tree) == before


@pytest.mark.parametrize(
    ("text", "target"), [("Pull before editing.", "pre-execution"), ("Tidy up.", "post-execution")]
)
def test_a_candidate_is_proposed_at_l2_and_waits_to_mature(tree, text, target):
    write(tree, {PROPOSALS: "", GUARDRAILS: jsonl(guardrail(rule=text, utilization={"times_active": 5}))})
    assert fix(tree, RULE).fixes == []
    assert fix(tree, RULE, level=2).findings == []
    (row,) = rows_of(tree / PROPOSALS)
    assert (row["type"], row["target"], row["status"]) == ("promote_guardrail", target, "pending")
    assert row["confidence"] == 0.7
    assert (row["source_guardrails"], row["proposed_step"]["action"]) == (["guard-001"], text)
