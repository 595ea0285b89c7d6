import json
import os
import time
from types import SimpleNamespace

import pytest
from ledger_trees import GOALS, SIGNATURES, TREE, aspiration, fix, jsonl, outcomes, rows_of, signature
from support import snapshot, write

import evolvelint
from evolvelint import Append, Finding, fixer, hookimpl, rule
from evolvelint.subjects.ledgers import locks

RULE = "pattern-calibration"
LOCK = "world/pattern-signatures.lock"
STAMP = "world/aspirations-meta.json"
HISTORY = "world/.history/pattern-signatures.jsonl/2026-12-25T12-00-00_evolvelint"
READY = jsonl(signature(), signature(id="sig-002"))
DRIFTED = jsonl(aspiration(progress={"total_goals": 4}))


@pytest.fixture
def tree(tmp_path, monkeypatch):
    monkeypatch.setattr(locks, "PATIENCE_SECONDS", 0)
    stamp = '{\n  "last_evolution": null,\n  "session_count": 7\n}\n'
    return write(tmp_path / "tree", {**TREE, SIGNATURES: READY, STAMP: stamp})


def during_commit(action):
    @hookimpl
    def evolvelint_commit(commit):
        action()

    return SimpleNamespace(evolvelint_commit=evolvelint_commit)


def refusal(root, **arguments):
    """Why the fixes were skipped, after checking that nothing at all was written."""
    before = snapshot(root.parent)
    ((status, reason),) = set(outcomes(fix(root, RULE, **arguments)))
    assert status == "skipped"
    assert snapshot(root.parent) == before
    return reason


def test_a_run_leaves_one_of_each_record_and_undo_takes_all_back(tree):
    before = snapshot(tree)
    fix(tree, RULE)
    after = snapshot(tree)
    assert after.keys() - before.keys() == {f"{HISTORY}.jsonl", "world/changelog.jsonl"}
    assert after[f"{HISTORY}.jsonl"] == before[SIGNATURES]
    (change,) = rows_of(tree / "world/changelog.jsonl")
    assert [change[key] for key in ("timestamp", "file", "action", "lines_changed")] == [
        "2026-12-25T12:00:00",
        "pattern-signatures.jsonl",
        "edit",
        2,
    ]
    (event,) = rows_of(tree / "meta/evolution-log.jsonl")
    assert event["date"] == "2026-12-25"
    assert "sig-001" in event["details"]
    assert after[STAMP] == before[STAMP].replace(b"null", b'"2026-12-25"')
    fix(tree, RULE)
    assert snapshot(tree) == after
    evolvelint.undo(tree)
    assert snapshot(tree) == before
    assert not (tree / "world/.history").exists()


def test_a_second_snapshot_in_one_second_keeps_the_first(tree):
    write(tree, {f"{HISTORY}.jsonl": "earlier"})
    fix(tree, RULE)
    assert [(tree / f"{HISTORY}{it}.jsonl").read_text() for it in ("", "-2")] == ["earlier", READY]


def test_locks_are_held_while_writing(tree):
    held = {}
    fix(
        tree,
        RULE,
        plugins=[during_commit(lambda: held.update({it.name: it.read_text() for it in tree.rglob("*.lock")}))],
    )
    names = ["pattern-signatures.lock", "evolution-log.lock", "aspirations-meta.lock"]
    assert held == dict.fromkeys(names, str(os.getpid()))
    assert not list(tree.glob("[mw]*/*.lock"))


def test_locks_are_released_after_a_crash(tree):
    result = evolvelint.fix(tree, level=1, select=[RULE], plugins=[during_commit(lambda: 1 / 0)])
    assert {fix.status for fix in result.fixes} == {"failed"}
    assert not list(tree.glob("[mw]*/*.lock"))


def test_a_lock_that_another_writer_took_over_is_left_to_it(tree):
    def take_over():
        write(tree, {"theirs": "77"})
        os.replace(tree / "theirs", tree / LOCK)

    fix(tree, RULE, plugins=[during_commit(take_over)])
    assert (tree / LOCK).read_text() == "77"


@pytest.mark.parametrize("lock", [LOCK, "meta/evolution-log.lock"])
def test_a_held_lock_skips_the_fix(tree, lock):
    write(tree, {lock: "77"})
    os.utime(tree / lock, (time.time() - 20,) * 2)
    assert refusal(tree) == f"another writer holds the lock {lock}"


@pytest.mark.parametrize(
    ("age", "size", "status"), [(30, 2, "skipped"), (30.5, 256, "applied"), (30.5, 257, "skipped")]
)
def test_only_a_small_lock_over_thirty_seconds_old_is_broken(tree, monkeypatch, age, size, status):
    os.utime(write(tree, {LOCK: "7" * size}) / LOCK, (1000, 1000))
    monkeypatch.setattr(locks, "time", SimpleNamespace(time=lambda: 1000 + age, monotonic=time.monotonic))
    assert {it.status for it in fix(tree, RULE).fixes} == {status}


def test_undo_waits_for_the_lock_too(tree):
    before = snapshot(tree)
    fix(tree, RULE)
    fixed = snapshot(write(tree, {LOCK: "77"}))
    assert [kept.reason for kept in evolvelint.undo(tree).kept] == [f"another writer holds the lock {LOCK}"]
    assert snapshot(tree) == fixed
    (tree / LOCK).unlink()
    evolvelint.undo(tree)
    assert snapshot(tree) == before


def test_a_fix_that_drops_out_while_writing_is_not_recorded(tree):
    write(tree, {GOALS: DRIFTED})
    fix(tree, RULE, "ledger-schema", plugins=[during_commit(lambda: write(tree, {SIGNATURES: "{}"}))])
    assert [row["file"] for row in rows_of(tree / "world/changelog.jsonl")] == ["aspirations.jsonl"]
    assert ["sig-001" in row["details"] for row in rows_of(tree / "meta/evolution-log.jsonl")] == [False]


def test_a_stale_lock_is_broken(tree):
    write(tree, {LOCK: "77"})
    os.utime(tree / LOCK, (time.time() - 31,) * 2)
    assert set(outcomes(fix(tree, RULE))) == {("applied", None)}
    assert not (tree / LOCK).exists()


def test_the_quality_store_has_two_lock_names():
    assert locks.locks_of("meta/skill-quality.yaml") == ["meta/skill-quality.lock", "meta/skill-quality.yaml.lock"]


def test_one_held_lock_does_not_stop_other_ledgers_or_reach_the_log(tree):
    write(tree, {LOCK: "77", GOALS: DRIFTED})
    fix(tree, RULE, "ledger-schema")
    assert [row["file"] for row in rows_of(tree / "world/changelog.jsonl")] == ["aspirations.jsonl"]
    assert [row["details"] for row in rows_of(tree / "meta/evolution-log.jsonl")] == [
        'ledger-schema: recompute total_goals of "asp-001"'
    ]


@pytest.mark.parametrize(
    ("environ", "files", "word"),
    [
        ({"STORAGE_BACKEND": "own-cloud"}, {}, "STORAGE_BACKEND"),
        ({}, {".env.local": "STORAGE_BACKEND='own-cloud'  # fleet\n"}, "STORAGE_BACKEND"),
        ({"ENVIRONMENT_ID": "fleet"}, {}, "ENVIRONMENT_ID"),
        ({"ENVIRONMENT_ID": "fleet"}, {"core/config/environments/fleet.yaml": "backend: own-cloud"}, "ENVIRONMENT_ID"),
        ({"ENVIRONMENT_ID": "desk"}, {"core/config/environments/desk.yaml": "backend: local"}, None),
        ({"STORAGE_BACKEND": "local", "ENVIRONMENT_ID": "desk"}, {}, None),
        ({}, {"mind_api/state/daemon.port": "1"}, "allow_daemon"),
        ({"RT_DIR": "run"}, {"run/daemon.port": "1"}, "allow_daemon"),
        ({"RT_PORT_FILE": "port"}, {"port": "1"}, "allow_daemon"),
    ],
)
def test_remote_storage_and_a_daemon_veto_the_fix(tree, monkeypatch, environ, files, word):
    write(tree, files)
    for name, value in environ.items():
        monkeypatch.setenv(name, value)
    if word:
        assert word in refusal(tree)
    else:
        assert set(outcomes(fix(tree, RULE))) == {("applied", None)}


@pytest.mark.parametrize("owner", [RULE, "ledger-schema"])
def test_an_option_allows_writing_beside_a_daemon(tree, owner):
    write(tree, {"mind_api/state/daemon.port": "1"})
    assert set(outcomes(fix(tree, RULE, options={f"{owner}.allow_daemon": True}))) == {("applied", None)}


@pytest.mark.parametrize("base", ["world", "meta"])
def test_a_folder_outside_the_workspace_needs_allow_write(tree, base):
    outside = (tree / base).rename(tree.parent / base)
    conf = tree / "agents/wren/local-paths.conf"
    conf.write_text(conf.read_text().replace(f"={base}", f"={outside}"))
    before, untouched = snapshot(outside), outside.stat().st_mtime_ns
    assert "--allow-write" in refusal(tree)
    assert outside.stat().st_mtime_ns == untouched  # not even a lock came and went
    assert set(outcomes(fix(tree, RULE, allow_write=[outside]))) == {("applied", None)}
    assert snapshot(outside) != before
    evolvelint.undo(tree, allow_write=[outside])
    assert snapshot(outside) == before


def test_no_lock_is_made_through_a_link(tree):
    outside = (tree / "meta").rename(tree.parent / "meta")
    (tree / "meta").symlink_to(outside)
    untouched = outside.stat().st_mtime_ns
    assert "symbolic link" in refusal(tree)
    assert outside.stat().st_mtime_ns == untouched


@pytest.mark.parametrize(
    ("path", "changed"),
    [
        ("world/notes.jsonl", {"world/changelog.jsonl", "meta/evolution-log.jsonl", STAMP}),
        ("agents/wren/notes.jsonl", {"meta/evolution-log.jsonl", STAMP}),
        ("agents/wren/self.md", set()),
        ("notes.jsonl", set()),
    ],
)
def test_a_plugins_fix_follows_the_protocol_where_it_touches_a_ledger(tree, path, changed):
    @rule("acme-note")
    def note(workspace):
        return [] if workspace.exists(path) else [Finding(path, "No note")]

    @fixer("acme-note", level=0)
    def add():
        yield Append(path, "{}\n")

    before = snapshot(tree)
    fix(tree, "acme-note", plugins=[SimpleNamespace(note=note, add=add)])
    assert {name for name, data in snapshot(tree).items() if before.get(name) != data} == {path, *changed}


def test_a_missing_stamp_file_is_made(tree):
    (tree / STAMP).unlink()
    fix(tree, RULE)
    assert json.loads((tree / STAMP).read_text())["last_evolution"] == "2026-12-25"


def test_an_adopted_ledger_gets_no_side_files(tmp_path, monkeypatch):
    monkeypatch.setenv("STORAGE_BACKEND", "own-cloud")
    write(tmp_path, {"patterns.jsonl": READY})
    fix(tmp_path, RULE, options={f"{RULE}.path": "patterns.jsonl"})
    assert list(snapshot(tmp_path)) == ["patterns.jsonl"]
    assert [row["validation_status"] for row in rows_of(tmp_path / "patterns.jsonl")] == ["validated"] * 2


def test_a_dry_run_knows_of_a_veto_and_takes_no_lock(tree):
    untouched = (tree / "world").stat().st_mtime_ns
    assert refusal(tree, dry_run=True) == "this is a dry run"
    assert (tree / "world").stat().st_mtime_ns == untouched
    assert "allow_daemon" in refusal(write(tree, {"mind_api/state/daemon.port": "1"}), dry_run=True)
