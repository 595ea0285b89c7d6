import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ledger_trees import GOALS, NOW, TREE, ago, aspiration, findings, fix, jsonl, outcomes, rows_of, verdicts
from support import commit_all, git, snapshot, write

import evolvelint
from evolvelint.subjects.ledgers import firings

RULE = "gate-retirement"
REGISTRY = "core/config/gates.yaml"
LOG = "meta/gate-firings.jsonl"
JOURNAL = "meta/gate-eval-recommendations.jsonl"
SCRIPT = "core/scripts/vague-title-gate.py"
ID = "vague-title-gate"
GENEROUS = {"keyword_bias": "generous"}


def registry(*ids, **fields):
    entries = ({"id": id, "script": SCRIPT, "instrumented": True, "retirement_eligible": True, **fields} for id in ids)
    return "gates:\n" + "".join(f"- {json.dumps(entry)}\n" for entry in entries)


def fired(days=20, seconds=0, gate=ID, **counts):
    row = {"ts": ago(days, seconds), "gate_id": gate}
    return "".join(jsonl({**row, "decision": name.rstrip("_")}) * count for name, count in counts.items())


@pytest.mark.parametrize(
    ("log", "fields", "expected"),
    [
        (fired(noop=10), {}, "retire"),
        (fired(noop=9), {}, None),
        (fired(noop=10, gate="other"), {}, None),
        (fired(noop=10), {"instrumented": None}, None),
        (fired(noop=10), {"retirement_eligible": None}, None),
        (fired(noop=10), GENEROUS, "retire"),
        (fired(noop=9) + fired(30, noop=1), {}, "retire"),
        (fired(noop=9) + fired(30, 1, noop=1), {}, None),
        (fired(14, noop=10), {}, "retire"),
        (fired(14, -1, noop=10), {}, None),
        (fired(40, noop=1) + fired(13, noop=10), {}, None),
        (fired(noop=10), {"dominant_risk": "FN"}, "investigate"),
        (fired(1, noop=10), {"dominant_risk": "FN"}, "investigate"),
        (fired(noop=10), {"dominant_risk": "both"}, "retire"),
        (fired(noop=10), {"fn_cost": "High", "fp_cost": "medium"}, "investigate"),
        (fired(noop=10), {"fn_cost": "high", "fp_cost": "high"}, "retire"),
        (fired(noop=10), {"fn_cost": "high"}, "retire"),
        (fired(7, fail_open=1), {}, "investigate"),
        (fired(7, 1, fail_open=1), {}, None),
        (fired(override=10) + fired(1, fail_open=1), {}, "investigate"),
        (fired(noop=10, fail_open=1), {}, None),
        (fired(override=6, block=4, pass_=30), {"retirement_eligible": False}, "tighten"),
        (fired(override=5, block=5), {}, None),
        (fired(override=51, block=49), {}, "tighten"),
        (fired(override=9, noop=5), {}, None),
        (fired(override=10) + fired(7, override=5, block=5), {}, None),
        (fired(override=10) + fired(7, override=6, block=4), {}, "tighten"),
        (fired(override=10) + fired(7, block=9), {}, "tighten"),
        (fired(noop=190, override=10), GENEROUS, "tighten"),
        (fired(noop=19, pass_=1), GENEROUS, "widen"),
        (fired(noop=18, pass_=1), GENEROUS, None),
        (fired(noop=19, pass_=1), {}, None),
        (fired(noop=19, pass_=1), {**GENEROUS, "retirement_eligible": False}, None),
        (fired(noop=30) + fired(1, noop=9, block=1), GENEROUS, None),
        (fired(noop=30) + fired(1, noop=8, block=1), GENEROUS, "widen"),
        (fired(noop=30) + fired(1, noop=19, block=1), GENEROUS, "widen"),
    ],
    ids=lambda value: f"{value.count(chr(10))} rows" if isinstance(value, str) and "\n" in value else str(value),
)
def test_the_decision_table(log, fields, expected):
    assert verdicts(RULE, {REGISTRY: registry(ID, **fields), LOG: log}) == ([expected] if expected else [])


def test_a_short_window_shortens_the_least_age():
    assert verdicts(RULE, {REGISTRY: registry(ID), LOG: fired(5, noop=3)}, days=5, min_fires=3) == ["retire"]


def test_all_segments_count_and_no_look_alike_does():
    files = {f"meta/gate-firings{name}.jsonl": fired(noop=5) for name in ("", "-2026-12-01", "-2026-12-02")}
    files |= {f"meta/gate-firings{name}.jsonl": fired(block=5) for name in (".spool", "-archive", "-2026-12-01.old")}
    (finding,) = findings(RULE, {REGISTRY: registry(ID), **files})
    assert (finding.subject, finding.line, finding.data["total_firings"]) == (ID, 2, 15)


@pytest.mark.parametrize(
    "row",
    [
        *(
            jsonl({"ts": ts, "gate_id": ID, "decision": "block"})
            for ts in (f"{ago(1)}Z", "2026-12-24", "2026-13-01T00:00:00", 1)
        ),
        *(jsonl({"ts": ago(1), "gate_id": ID, "decision": it}) for it in ("BLOCK", None, [])),
        fired(block=1).strip() * 2,
        "[]",
        '"text"',
        '{"ts": "2026',
        pytest.param("[" * 5000, id="deep"),
    ],
)
def test_a_malformed_row_is_reported_once_and_not_counted(row):
    files = {REGISTRY: registry(ID), LOG: fired(noop=10) + "\n" + row}
    assert verdicts(RULE, files) == ["retire"]
    assert [(it.path, it.line) for it in findings("ledger-schema", files)] == [(LOG, 12)]


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.lists(st.binary(max_size=8) | st.builds(fired(noop=1).encode().__getitem__, st.slices(80)), max_size=4))
def test_no_row_raises(lines):
    scan = firings._scan("log", lines, firings.Window("", ""))
    assert scan.malformed + sum(it.counts["noop"] for it in scan.tallies.values()) <= len(lines)
    assert all(1 <= fault.span.line <= len(lines) for fault in scan.faults)


def with_history(root, log, *commits):
    write(root, TREE)
    for when, files in commits:
        write(root, files)
        commit_all(root, date=f"{when}+00:00")
    return judged(write(root, {LOG: log}))


def judged(root):
    return {it.subject: it.data for it in evolvelint.check(root, select=[RULE], now=NOW).findings}


@pytest.mark.parametrize(("registered", "is_judged"), [(ago(14), True), (ago(14, -1), False)])
@pytest.mark.parametrize("first_firing", [1, 20])
def test_age_runs_from_the_commit_that_registered_the_gate(tmp_path, registered, is_judged, first_firing):
    older = (ago(60), {REGISTRY: registry(f"{ID}-strict")})
    found = with_history(
        tmp_path, fired(first_firing, noop=10), older, (registered, {REGISTRY: registry(f"{ID}-strict", ID)})
    )
    assert (ID in found) == is_judged


@pytest.mark.parametrize(
    ("log", "changed", "file", "verdict"),
    [
        (fired(noop=10), ago(20, -1), SCRIPT, "inert_candidate"),
        (fired(noop=10), ago(20), SCRIPT, "retire"),
        (fired(noop=10), ago(2), "core/scripts/gates/vague_title.py", "inert_candidate"),
        (fired(noop=10), ago(2), "core/scripts/other.py", "retire"),
        (fired(7, noop=10), ago(2), SCRIPT, "retire"),
        (fired(7, 1, override=10), ago(2), SCRIPT, "inert_candidate"),
    ],
    ids=range(6),
)
def test_a_gate_silent_since_its_code_changed_is_inert(tmp_path, log, changed, file, verdict):
    found = with_history(tmp_path, log, (ago(60), {REGISTRY: registry(ID), SCRIPT: "1"}), (changed, {file: "2"}))
    assert found[ID]["verdict"] == verdict


def test_a_shallow_clone_makes_no_gate_young_or_inert(tmp_path):
    commits = (ago(60), {REGISTRY: registry(ID), SCRIPT: "1"}), (ago(1), {"README.md": "new"})
    with_history(tmp_path / "full", "", *commits)
    git(tmp_path, "clone", "-q", "--depth", "1", (tmp_path / "full").as_uri(), "shallow")
    assert judged(write(tmp_path / "shallow", {LOG: fired(noop=10)}))[ID]["verdict"] == "retire"


@pytest.fixture
def tree(tmp_path):
    log = fired(noop=10) + fired(1, gate="leaky", fail_open=1)
    return write(tmp_path, {**TREE, REGISTRY: registry(ID, "leaky"), LOG: log, GOALS: jsonl(aspiration())})


def goals_in(root):
    return [(goal["id"], goal.get("priority"), goal["title"]) for goal in rows_of(root / GOALS)[0]["goals"]]


def test_the_fix_journals_and_files_once_and_reads_the_log_once(tree, monkeypatch):
    scans, scan, before = [], firings._scan, snapshot(tree)
    monkeypatch.setattr(firings, "_scan", lambda path, *rest: scans.append(path) or scan(path, *rest))
    fix(tree, RULE, "ledger-schema")
    assert scans == [LOG]
    assert [(row["gate_id"], row["recommendation"], row["evaluated_at"]) for row in rows_of(tree / JOURNAL)] == [
        ("leaky", "investigate", ago()),
        (ID, "retire", ago()),
    ]
    assert goals_in(tree) == [
        ("g-001-01", "HIGH", "Investigate: gate leaky is failing open"),
        ("g-001-02", "MEDIUM", f"Investigate: gate-retirement-eval recommends retiring {ID}"),
    ]
    assert all(snapshot(tree)[path] == before[path] for path in (REGISTRY, LOG))
    assert fix(tree, RULE).fixes == []


def test_a_new_verdict_is_journalled_without_a_second_goal(tree):
    fix(tree, RULE)
    fix(write(tree, {LOG: fired(override=10)}), RULE)
    assert rows_of(tree / JOURNAL)[-1]["recommendation"] == "tighten"
    assert len(goals_in(tree)) == 2


@pytest.mark.parametrize(
    ("title", "status", "count"),
    [("Mend leaky", "blocked", 2), ("Mend leaky", "completed", 3), ("Mend leaky-tap", "pending", 3)],
)
def test_no_goal_is_filed_while_an_open_one_names_the_gate(tree, title, status, count):
    fix(write(tree, {GOALS: jsonl(aspiration(goals=[{"id": "g-001-01", "title": title, "status": status}]))}), RULE)
    assert len(goals_in(tree)) == count


def test_an_unreadable_goal_store_leaves_only_the_journal(tree):
    result = fix(write(tree, {GOALS: "{\n"}), RULE)
    assert (tree / GOALS).read_text() == "{\n"
    assert len(rows_of(tree / JOURNAL)) == 2
    assert ("skipped", f"the goal store is unreadable at {GOALS}:1") in outcomes(result)
