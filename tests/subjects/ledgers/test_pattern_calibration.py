import pytest
from ledger_trees import NOW, SIGNATURES, TREE, findings, fix, jsonl, outcomes, signature, verdicts
from support import write

import evolvelint

RULE = "pattern-calibration"


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (signature(100, 79), ["tighten"]),
        (signature(5, 4), []),
        (signature(3, 2), ["tighten"]),
        (signature(2, 0), []),
        (signature(10, 1, last_matched=None), []),
        (signature(10, 1, status="retired"), []),
        (signature(5, 5), ["graduate"]),
        (signature(4, 4), []),
        (signature(10, 9), ["graduate"]),
        (signature(100, 89), []),
        (signature(last_matched=None), ["graduate"]),
        (signature(validation_status="validated"), []),
        (signature(10, 1, validation_status="validated"), ["tighten"]),
        (signature(5, 6), []),
        (signature(outcome_stats={"total": 9}), []),
        (signature(outcome_stats=None), []),
        (signature(outcome_stats={"total": "10", "confirmed": "1", "accuracy": 1.0}), ["tighten"]),
    ],
)
def test_verdicts(record, expected):
    assert verdicts(RULE, {SIGNATURES: jsonl(record)}) == expected


@pytest.mark.parametrize(
    ("sessions", "last_matched", "expected"), [(11, "2026-10-02", ["stale"]), (10, "2026-10-02", []), (11, None, [])]
)
def test_stale_counts_the_sessions_of_all_agents_after_creation(sessions, last_matched, expected):
    files = {
        SIGNATURES: jsonl(signature(0, 0, last_matched=last_matched)),
        "agents/wren/journal.jsonl": jsonl({"date": "2026-10-01"}, {}, *[{"date": "2026-10-02"}] * (sessions - 1)),
        "agents/otter/journal.jsonl": jsonl({"date": "2026-11-01T08:00:00+09:00"}),
    }
    assert verdicts(RULE, files) == expected


@pytest.mark.parametrize(
    ("total", "retrievals", "probe", "options", "expected"),
    [
        (1, 10, True, {"prune": True}, ["prune"]),
        (1, 9, True, {"prune": True}, []),
        (2, 10, True, {"prune": True}, []),
        (1, None, True, {"prune": True}, []),
        (1, 10, True, {}, []),
        (1, 10, False, {"prune": True}, []),
        (1, 10, False, {"prune": True, "wired": ["sig-*"]}, ["prune"]),
    ],
)
def test_prune_is_opt_in_and_needs_recording(total, retrievals, probe, options, expected):
    files = {SIGNATURES: jsonl(signature(total, 1, utilization={"retrieval_count": retrievals}))}
    files |= {"world/scripts/sig-001-auto-detect.py": ""} if probe else {}
    assert verdicts(RULE, files, **options) == expected


def test_a_finding_carries_its_numbers_and_a_proposal():
    (finding,) = findings(RULE, {SIGNATURES: "{\n" + jsonl(signature(6, 4, confused_with=["sig-009"]))})
    assert (finding.subject, finding.line, finding.severity) == ("sig-001", 2, "warning")
    assert [finding.data[key] for key in ("total", "confirmed", "accuracy")] == [6, 4, 0.6667]
    assert finding.fix.level == 3
    assert "sig-009" in finding.fix.summary


def test_preset_counters_do_not_graduate(tmp_path):
    write(tmp_path, {**TREE, SIGNATURES: jsonl(signature(last_matched=None))})
    ((status, reason),) = outcomes(fix(tmp_path, RULE))
    assert status == "skipped"
    assert "last_matched" in reason


def test_a_check_that_lacks_its_fields_is_skipped_aloud_and_the_others_run(tmp_path):
    write(tmp_path, {**TREE, SIGNATURES: jsonl(signature(0, 0), signature(id="sig-002"))})
    result = evolvelint.check(tmp_path, select=[RULE], now=NOW)
    assert [finding.subject for finding in result.findings] == ["sig-002"]
    assert [skip.reason for skip in result.skipped] == [
        "`stale` needs `created` and a journal (1 signature, from sig-001)"
    ]


def test_an_adopted_ledgers_bad_row_is_reported_by_this_rule():
    (finding,) = findings(RULE, {"mine.jsonl": "\n{\n"}, path="mine.jsonl")
    assert (finding.path, finding.line, finding.severity) == ("mine.jsonl", 2, "error")
