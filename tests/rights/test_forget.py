"""`memory forget` and `memory purge`, as an owner runs them."""

import itertools
import json
import os
import pty
import shutil
import stat
import subprocess
import sys
from functools import partial

import pytest
from killing import dies_at
from memory_support import NOW, compact, reachable, read, topics, workspace
from openclaw_state import State, install
from rights_support import NOTE, SECRET, lived_in, memory, traces
from support import COMMAND, WORKSPACE, commit_all, run, snapshot, write

import evolvelint
from evolvelint.subjects.memory.forgotten import without_forgotten


@pytest.fixture(autouse=True)
def _quick_disk(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


def on_a_terminal(answer, *words):
    ours, theirs = pty.openpty()
    os.write(ours, f"{answer}\n".encode())
    done = subprocess.run([COMMAND, "memory", *map(str, words)], stdin=theirs, capture_output=True, text=True)
    os.close(ours), os.close(theirs)
    return done


def other_lines(root):
    """Every line of every file, but for those about the secret and the headings and links that name it."""
    texts = (data.decode("utf-16" if data.startswith(b"\xff") else "utf-8") for data in snapshot(root).values())
    lines = (line for text in texts for line in text.splitlines())
    return sorted(line for line in lines if line and "quillon" not in line.lower() and "forgotten" not in line)


def test_it_shows_each_place_asks_and_can_be_undone(tmp_path):
    root = lived_in(tmp_path)
    before, others = snapshot(root), other_lines(root)
    declined = on_a_terminal("", "forget", SECRET, root)
    assert (declined.returncode, snapshot(root)) == (1, before)
    assert f"{NOTE}\n        2 | - QUILLON VEXMOOR wrote.\n" in declined.stdout
    done = on_a_terminal("y", "forget", SECRET, root)
    assert (done.returncode, "until you run this with --permanent" in done.stdout) == (0, True)
    assert all(
        it.startswith((".evolvelint", ".trash", "memory/backups", "memory/evolution")) for it in traces(SECRET, root)
    )
    assert other_lines(root) == others
    assert not evolvelint.undo(root).kept
    assert snapshot(root) == before


@pytest.mark.parametrize("words", [["forget", SECRET], ["forget", SECRET, "--permanent"], ["purge"]], ids=str)
def test_with_no_terminal_and_no_yes_it_refuses(tmp_path, words):
    before = snapshot(lived_in(tmp_path))
    done = run("memory", *words, cwd=tmp_path, stdin="y\npurge\n")
    assert (done.returncode, "--yes" in done.stderr, snapshot(tmp_path)) == (2, True, before)


@pytest.mark.parametrize("text", ["", "  ", "*", "e", "ab", "the", "of the", "的", "memory", "row", "x" * 3000])
def test_an_empty_or_very_broad_text_is_refused(tmp_path, text):
    before = snapshot(workspace(tmp_path, "".join(f"- The row of beans {n}.\n" for n in range(20))))
    assert (memory("forget", text, tmp_path, "--yes"), snapshot(tmp_path)) == (2, before)


@pytest.mark.parametrize("words", [["forget", SECRET], ["purge"]], ids=str)
def test_a_path_that_means_less_than_the_workspace_is_refused(tmp_path, words):
    before = snapshot(lived_in(tmp_path))
    assert (memory(*words, tmp_path / NOTE, "--yes"), snapshot(tmp_path)) == (2, before)


@pytest.mark.parametrize("secret", [SECRET, "青霉素过敏", "Zoë Größe"])
def test_after_a_permanent_one_no_byte_holds_it_and_undo_still_works(tmp_path, home, secret):
    root = lived_in(tmp_path, secret)
    assert memory("recall", secret, root) == 0
    assert traces("bees", home)
    facts = {it for it in reachable(root) if it.startswith("- ") and secret not in it and "Moved" not in it}
    assert any("/bytes/" in it for it in traces(secret, root))
    assert memory("forget", secret, root, "--yes", "--permanent") == 0
    assert traces(secret, root, home) + traces("bees", home) == []
    assert facts <= set(reachable(root))
    assert not evolvelint.check(root, select=["memory-index", "memory-damage"]).findings
    undone = evolvelint.undo(root)
    assert ([fix["rule"] for fix in undone.undone], undone.kept) == (["memory-size"], [])
    assert "- Fired a load.\n" in read(root)
    assert traces(secret, root, home) == []


def test_a_permanent_one_takes_nothing_else_and_names_what_it_cannot_reach(tmp_path, capsys):
    root = lived_in(tmp_path)
    foreign = {"projects/letter.txt": SECRET, "memory/.dreams/recall.json": f'["{SECRET}"]'}
    commit_all(write(root, foreign))
    others = other_lines(root)
    assert memory("forget", SECRET, root, "--yes", "--permanent") == 0
    said = capsys.readouterr().out.partition("Beyond")[2]
    assert all(
        it in said for it in ("git history", "search index", "transcripts", "OpenClaw", "under a heading", *foreign)
    )
    assert (traces(SECRET, root), other_lines(root)) == (sorted(foreign), others)
    assert json.loads(read(root, "memory/state.json")) == {"last": "(forgotten)", "count": 2}


def test_an_undoable_one_can_be_made_permanent(tmp_path):
    root = write(lived_in(tmp_path), {"memory/user/quillon-vexmoor.md": f"---\ntype: user\n---\n{SECRET} is kind.\n"})
    assert memory("forget", SECRET, root, "--yes") == memory("forget", SECRET, root, "--yes", "--permanent") == 0
    while evolvelint.undo(root).undone:
        assert traces(SECRET, root) == []
    assert "- Fired a load.\n" in read(root)


def test_killed_at_any_step_and_run_again_it_leaves_no_byte(tmp_path, home):
    text = f"# Memory\n## 2026-01-03 {SECRET}\n- Rang {SECRET}.\n- Fired.\n{topics(2)}"
    start = workspace(tmp_path / "start", text, files={"memory/quillon-vexmoor.md": "- Tall.\n"})
    assert compact(start, threshold_mb=0.001).run_id
    forget = partial(memory, "forget", SECRET, "--yes", "--permanent", "--format", "json")
    forget(whole := shutil.copytree(start, tmp_path / "whole"))
    for point in itertools.count(1):
        root = shutil.copytree(start, tmp_path / str(point))
        if not dies_at(point, partial(forget, root)):
            break
        assert forget(root) == 0, point
        assert (traces(SECRET, root, home), snapshot(root)) == ([], snapshot(whole)), point
        assert evolvelint.undo(root).undone, point
        assert traces(SECRET, root) == [], point
    assert point > 40


@pytest.mark.parametrize("permanent", [[], ["--permanent"]], ids=str)
def test_the_restore_of_stranded_text_leaves_it_out(tmp_path, permanent):
    root = lived_in(tmp_path)
    stale = read(root)
    evolvelint.undo(root)
    write(root, {"MEMORY.md": stale})
    assert memory("forget", SECRET, root, "--yes", *permanent) == 0
    assert evolvelint.fix(root, level=1, select=["memory-index"], now=NOW).run_id
    assert "- Fired a load." in read(root, "memory/archive/2026-01.md")
    assert not [it for it in traces(SECRET, root) if it.startswith(("MEMORY", "memory/archive", "memory/topics"))]


def test_what_was_forgotten_is_no_loss_until_that_is_undone(tmp_path):
    note = f"- {SECRET} called.\n  - About the bill.\n  - And the fence, at length.\n- Swept up.\n"
    commit_all(root := workspace(tmp_path, "# Memory\n", files={NOTE: note}))
    assert memory("forget", SECRET, root, "--yes") == 0
    assert evolvelint.check(root, select=["memory-loss"]).findings == []
    lines = ["* about the bill", "An older line on quillon **VEXMOOR**.", "- Swept up.", "- Quillon alone."]
    assert [without_forgotten(evolvelint.open_workspace(root), it) for it in lines] == ["", "", *lines[2:]]
    evolvelint.undo(root)
    write(root, {NOTE: "- Swept up.\n"})
    assert [it.rule for it in evolvelint.check(root, select=["memory-loss"]).findings] == ["memory-loss"]


def test_a_restore_from_git_brings_back_what_was_lost_and_not_what_was_forgotten(tmp_path):
    note = "- Swept up.\n- Rang Quillon\n  Vexmoor at noon.\n- Fired the kiln.\n"
    commit_all(root := workspace(tmp_path, "# Memory\n", files={NOTE: note}))
    (root / NOTE).unlink()
    assert memory("forget", SECRET, root, "--yes", "--permanent") == 0
    evolvelint.fix(root, level=2, approve=lambda fix: True, select=["memory-loss"])
    assert (" ".join(read(root, NOTE).split()), traces("vexmoor", root)) == ("- Swept up. - Fired the kiln.", [])


def test_a_memory_with_nothing_left_goes_with_its_index_line_and_comes_back_as_private(tmp_path):
    index = "- [Doctor](doctor.md) - who\n- [Bees](bees.md) - hives\n"
    files = {"doctor.md": f"---\nname: Doctor\ntype: user\n---\nSees {SECRET}.\n", "bees.md": "Two hives.\n"}
    before = snapshot(root := workspace(tmp_path, index, "claude-code", files))
    (root / "doctor.md").chmod(0o640)
    assert memory("forget", SECRET, root, "--yes") == 0
    assert snapshot(root) == {"MEMORY.md": b"- [Bees](bees.md) - hives\n", "bees.md": b"Two hives.\n"}
    assert not evolvelint.undo(root).kept
    assert (snapshot(root), stat.S_IMODE((root / "doctor.md").stat().st_mode)) == (before, 0o640)


def test_a_file_named_after_it_is_renamed_and_stays_listed(tmp_path):
    index = f"- [At {SECRET}](quillon-vexmoor.md) - {SECRET} treats her gout\n"
    root = workspace(tmp_path, index, "claude-code", {"quillon-vexmoor.md": "Open on Fridays.\n"})
    assert memory("forget", SECRET, root, "--yes") == 0
    assert snapshot(root) == {"MEMORY.md": b"- [At (forgotten)](forgotten.md)\n", "forgotten.md": b"Open on Fridays.\n"}


def test_one_that_was_undone_stays_undone_when_its_run_is_pruned(tmp_path):
    root = workspace(tmp_path, f"- {SECRET}\n{topics(30)}", files={".evolvelint.yaml": "keep_runs: 1\n"})
    memory("forget", SECRET, root, "--yes")
    run_id = evolvelint.undo(root).run_id
    compact(root)
    assert not (root / ".evolvelint/runs" / run_id).exists()
    assert without_forgotten(evolvelint.open_workspace(root), SECRET) == SECRET


def test_in_a_code_project_notes_and_instructions_lose_it_and_the_code_stays(tmp_path):
    notes = dict.fromkeys(("CLAUDE.md", ".learnings/ERRORS.md", "memory/design.md"), f"- {SECRET}\n- kept\n")
    root = write(tmp_path, notes | {"memory/pool.py": f"# {SECRET}\n", "README.md": SECRET})
    assert memory("forget", SECRET, root, "--yes", "--permanent") == 0
    assert traces(SECRET, root) == ["README.md", "memory/pool.py"]
    assert memory("purge", root, "--yes") == 0
    assert sorted(snapshot(root)) == ["CLAUDE.md", "README.md", "memory/design.md", "memory/pool.py"]


def test_a_file_that_cannot_be_changed_is_named_and_the_rest_is_done(tmp_path, capsys):
    root = workspace(tmp_path / "w", f"- {SECRET}\n", files={NOTE: f"- {SECRET}\n"})
    (root / NOTE).chmod(0o444)
    (root / "memory/link.md").symlink_to(write(tmp_path, {"outside.md": SECRET}) / "outside.md")
    assert memory("forget", SECRET, root, "--yes", "--permanent", "--format", "json") == 1
    failed = json.loads(capsys.readouterr().out)["failed"]
    assert failed == [f"{NOTE} is read-only", "memory/link.md is a symbolic link"]
    assert traces(SECRET, root) == [NOTE, "memory/link.md"]


def test_the_hosts_trust_in_each_file_stays_as_it_was(home, monkeypatch):
    monkeypatch.setenv("PATH", str(install(home / "installed")))
    state, named = State(home / ".openclaw", write(home / "work", WORKSPACE)), "memory/quillon-vexmoor.md"
    state.agent_adds("MEMORY.md", f"- {SECRET}\n- kept\n")
    state.agent_adds(named, f"- {SECRET}\n- planted\n", tainted=True)
    assert memory("forget", SECRET, state.workspace, "--yes", "--permanent") == 1
    assert (state.text("MEMORY.md"), state.text(named)) == ("# Memory\n- kept\n", "- planted\n")
    assert [state.agent_adds(path, "- later\n") for path in ("MEMORY.md", named)] == ["agent", "untrusted"]
    state.agent_adds(NOTE, "- note\n")
    assert memory("purge", state.workspace, "--yes") == 0
    assert not evolvelint.undo(state.workspace).kept
    classes = [state.agent_adds(path, "- last\n") for path in ("MEMORY.md", NOTE, named)]
    assert classes == ["agent", "agent", "untrusted"]


def test_a_purge_needs_its_word_typed_and_can_be_undone(tmp_path):
    root = write(lived_in(tmp_path), {"USER.md": "- Name: Ann\n", "memory/tool.py": "pass\n", ".trash/temp/a.txt": "a"})
    before = snapshot(root)
    assert (on_a_terminal("y", "purge", root).returncode, snapshot(root)) == (1, before)
    assert on_a_terminal("purge", "purge", root).returncode == 0
    kept = {it: before[it] for it in ("AGENTS.md", "SOUL.md", "memory/tool.py", ".trash/temp/a.txt")}
    assert snapshot(root) == kept | {"MEMORY.md": b"# MEMORY.md\n", "USER.md": b"# USER.md\n"}
    assert not evolvelint.undo(root).kept
    assert snapshot(root) == before


def test_a_permanent_purge_leaves_nothing_even_when_killed(tmp_path, home):
    start = workspace(
        tmp_path / "start", f"# Memory\n## 2026-01-03\n- {SECRET}\n{topics(2)}", files={NOTE: "- Swept.\n"}
    )
    commit_all(start)
    assert compact(start, threshold_mb=0.001).run_id
    purge = partial(memory, "purge", "--yes", "--permanent", "--format", "json")
    for point in itertools.count(1, 3):
        root = shutil.copytree(start, tmp_path / str(point))
        died = dies_at(point, partial(purge, root))
        assert purge(root) == 0
        assert not evolvelint.undo(root).undone
        assert traces(SECRET, root, home) + traces("Swept", root) + traces("Bed 1", root) == [], point
        assert evolvelint.check(root, select=["memory-loss"]).findings == [], point
        if not died:
            break
    assert point > 30


def test_no_rule_fixer_or_unattended_pass_loads_the_code_that_removes_text(tmp_path):
    program = "import sys; from evolvelint.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    for number, words in enumerate((["evolve", "--deep"], ["--fix", "--level", "2", "--yes"])):
        root = workspace(tmp_path / str(number), f"# Memory\n{topics(30)}")
        loaded = subprocess.run([sys.executable, "-c", program, *words, root], capture_output=True, text=True).stdout
        assert ("evolvelint.fixing.writer" in loaded, "evolvelint.rights" in loaded) == (True, False)
