from types import SimpleNamespace

import pytest
import yaml
from ledger_trees import GOALS, TREE, aspiration, fix, jsonl, outcomes, rows_of
from support import snapshot, write

from evolvelint import Finding, fixer, rule

OWN_GOALS = "agents/wren/aspirations.jsonl"
QUESTIONS = "agents/wren/session/pending-questions.yaml"


@rule("acme-chores")
def chores(*, names: tuple[str, ...] = ("sweep",)):
    yield from (Finding(GOALS, name, subject=name) for name in names)


@fixer("acme-chores", level=1, serial=True)
def file_goal(finding, goals):
    yield from goals.file(f"Idea: {finding.subject}", "Why not", signal=f"idea:{finding.subject}")


@rule("acme-doubts")
def doubts():
    yield Finding(GOALS, "Unsure")


@fixer("acme-doubts", level=1, serial=True)
def ask(questions):
    yield from questions.ask("pq-new", "Keep it?")


PLUGIN = SimpleNamespace(chores=chores, file_goal=file_goal, doubts=doubts, ask=ask)


def filed(root, files, **options):
    write(root, {**TREE, **files})
    return fix(root, "acme-chores", plugins=[PLUGIN], options={f"acme-chores.{key}": it for key, it in options.items()})


def goal(id, status="completed", **fields):
    return {"id": id, "status": status, **fields}


def test_ids_count_evicted_goals_and_progress_counts_the_census(tmp_path):
    census = {"by_status": {"completed": 10}, "evicted_ids": {"skipped": ["g-007-99", "g-007-99"]}}
    goals = [goal("g-007-02-a"), goal("g-007-03", "pending", recurring=True)]
    other = '{"id":"asp-009",  "status":"paused"}\n'
    filed(tmp_path, {GOALS: jsonl(aspiration("asp-007", goals, archived_census=census)) + other}, names=["a", "b"])
    row, _ = rows_of(tmp_path / GOALS)
    assert [it["id"] for it in row["goals"][2:]] == ["g-007-100", "g-007-101"]
    assert row["progress"] == {"completed_goals": 11, "total_goals": 14, "recurring_goals": 1}
    assert (tmp_path / GOALS).read_text().endswith(other)


@pytest.mark.parametrize("path", [GOALS, "world/aspirations-archive.jsonl", OWN_GOALS])
@pytest.mark.parametrize("twin", [{"origin_signal": "idea:sweep"}, {"title": "Idea: sweep"}])
def test_a_goal_is_never_filed_twice(tmp_path, path, twin):
    assert filed(tmp_path, {path: jsonl(aspiration(goals=[goal("g-001-01", "skipped", **twin)]))}).fixes == []


@pytest.mark.parametrize(("path", "queue"), [(GOALS, "world"), (OWN_GOALS, "wren")])
def test_an_evicted_goal_is_not_filed_again(tmp_path, path, queue):
    names = ['the "café"']
    filed(tmp_path, {path: jsonl(aspiration())}, names=names)
    log = tmp_path / "meta/evolution-log.jsonl"
    assert [row["filed_signals"] for row in rows_of(log)] == [{queue: ['idea:the "café"']}]
    evicted = aspiration(archived_census={"evicted_ids": {"completed": ["g-001-01"]}})
    filed(tmp_path, {path: jsonl(evicted), "meta/evolution-log.jsonl": log.read_text()}, names=[*names, "sweep"])
    assert [(it["id"], it["title"]) for it in rows_of(tmp_path / path)[0]["goals"]] == [("g-001-02", "Idea: sweep")]


@pytest.mark.parametrize("path", [GOALS, "world/aspirations-archive.jsonl", OWN_GOALS])
def test_an_unreadable_store_declines(tmp_path, path):
    result = filed(tmp_path, {path: jsonl(aspiration()) + '{"id": "asp-0\n'})
    assert outcomes(result) == [("skipped", f"the goal store is unreadable at {path}:2")]


@pytest.mark.parametrize(("target", "path", "id"), [(None, OWN_GOALS, "g-001-01"), ("asp-004", GOALS, "g-004-01")])
def test_the_agents_upkeep_takes_the_goal_unless_a_target_is_named(tmp_path, target, path, id):
    queues = {GOALS: jsonl(aspiration("asp-004")), OWN_GOALS: jsonl(aspiration())}
    filed(tmp_path, queues, target_aspiration=target)
    assert [it["id"] for it in rows_of(tmp_path / path)[0]["goals"]] == [id]


def test_a_queue_with_no_active_aspiration_gets_one_with_an_unused_id(tmp_path):
    filed(tmp_path, {"world/aspirations-archive.jsonl": jsonl(aspiration("asp-041"))}, names=["a", "b"])
    (row,) = rows_of(tmp_path / GOALS)
    assert (row["id"], [it["id"] for it in row["goals"]]) == ("asp-042", ["g-042-01", "g-042-02"])


@pytest.mark.parametrize(
    ("before", "entries"),
    [
        (None, lambda value: value),
        ("", lambda value: value),
        ("questions: []\n", lambda value: value["questions"]),
        ("- questions:\n  - id: pq-1\n- id: pq-2\n", lambda value: value[0]["questions"]),
        ("- id: pq-1\n", lambda value: value),
    ],
)
def test_a_question_is_asked_once_in_the_files_own_shape(tmp_path, before, entries):
    write(tmp_path, TREE if before is None else {**TREE, QUESTIONS: before})
    fix(tmp_path, "acme-doubts", plugins=[PLUGIN])
    asked = entries(yaml.safe_load((tmp_path / QUESTIONS).read_text()))[-1]
    assert (asked["id"], asked["default_action"]) == ("pq-new", "no-change")
    once = snapshot(tmp_path)
    fix(tmp_path, "acme-doubts", plugins=[PLUGIN])
    assert snapshot(tmp_path) == once
