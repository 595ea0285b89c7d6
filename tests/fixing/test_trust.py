"""A fix and its undo leave a host's trust in each file as it was."""

import itertools
import json
import os
import signal
from functools import partial

import pytest
from openclaw_state import State, install
from scripted import archive, create, fix, move, replace, statuses
from support import WORKSPACE, snapshot, write

import evolvelint
from evolvelint import Edit, Finding, fixer, rule
from evolvelint.fixing import system
from evolvelint.fixing.writer import Writer

NOTE, ARCHIVED = "memory/2026-01-05.md", "memory/archive/2026-01-05.md"
ARCHIVE = archive("MEMORY.md", "- old\n", "memory/archive/old.md")
EDIT = replace("MEMORY.md", "old", "former")


@pytest.fixture
def state(home, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    monkeypatch.setenv("PATH", str(install(home / "installed")))
    state = State(home / ".openclaw", write(home / "work", WORKSPACE))
    for path in ("MEMORY.md", NOTE):
        state.agent_adds(path, "- old\n- kept\n")
    return state


def starts(state):
    log = state.folder / "starts"
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def outcome(state, *fixes, **arguments):
    (only,) = statuses(fix(state.workspace, *fixes, **arguments)).values()
    return only


def distrust(state, path, how):
    if how == "untrusted":
        state.agent_adds(path, "- planted\n", tainted=True)
    else:
        write(state.workspace, {path: state.text(path) + "- planted\n"})


@pytest.mark.parametrize("arguments", [{}, {"home": False}, {"hosts": ["codex"]}], ids=str)
def test_a_trusted_file_stays_trusted_through_a_fix_and_its_undo(state, arguments):
    assert outcome(state, ARCHIVE, **arguments) == ("applied", None)
    assert state.agent_adds("MEMORY.md", "- later\n") == "agent"
    assert not evolvelint.undo(state.workspace).kept
    assert state.agent_adds("MEMORY.md", "- last\n") == "agent"
    assert state.text("MEMORY.md") == "# Memory\n- old\n- kept\n- later\n- last\n"


def test_node_starts_once_and_only_for_a_recorded_file(state, monkeypatch):
    monkeypatch.setenv("NODE_OPTIONS", "--require ./planted.js")
    monkeypatch.chdir(state.workspace)
    fix(state.workspace, replace("SOUL.md", "Soul", "Self"), create("memory/new.md", "new\n"))
    fix(state.workspace, EDIT, dry_run=True)
    assert starts(state) == []
    fix(state.workspace, EDIT, replace(NOTE, "old", "former"))
    (start,) = starts(state)
    assert start["cwd"] == "/"
    assert "NODE_OPTIONS" not in start["environ"]


def test_a_moved_note_leaves_its_name_usable(state):
    assert outcome(state, move(NOTE, ARCHIVED)) == ("applied", None)
    assert state.agent_adds(NOTE, "- a new note\n") == "agent"


def test_a_note_that_the_agent_added_to_moves_back_trusted(state):
    fix(state.workspace, move(NOTE, ARCHIVED))
    state.agent_adds(ARCHIVED, "- more\n")
    assert not evolvelint.undo(state.workspace).kept
    assert state.agent_adds(NOTE, "- last\n") == "agent"
    assert outcome(state, move(NOTE, ARCHIVED)) == ("applied", None)
    assert state.agent_adds(ARCHIVED, "- again\n") == "agent"


def test_undo_does_not_move_a_note_that_became_untrusted(state):
    fix(state.workspace, move(NOTE, ARCHIVED))
    distrust(state, ARCHIVED, "untrusted")
    (kept,) = evolvelint.undo(state.workspace).kept
    assert "does not trust" in kept.reason
    assert not (state.workspace / NOTE).exists()


def test_a_note_is_not_moved_to_a_name_that_is_distrusted(state):
    distrust(state, ARCHIVED, "untrusted")
    (state.workspace / ARCHIVED).unlink()
    assert "an earlier file of that name" in outcome(state, move(NOTE, ARCHIVED))[1]


@pytest.mark.parametrize("how", ["untrusted", "changed"])
@pytest.mark.parametrize(
    "passing_on",
    [
        move(NOTE, ARCHIVED),
        archive(NOTE, "- planted\n", "memory/new.md"),
        archive(NOTE, "- planted\n", "MEMORY.md"),
        archive(NOTE, "- planted\n", "AGENTS.md"),
        create("knowledge/page.md", "- planted\n", NOTE),
    ],
)
def test_distrusted_text_stays_where_it_is(state, how, passing_on):
    distrust(state, NOTE, how)
    before = snapshot(state.workspace)
    for dry_run in (True, False):
        status, reason = outcome(state, passing_on, dry_run=dry_run)
        assert status == "skipped"
        assert "would trust its text" in reason
    assert snapshot(state.workspace) == before


def test_a_fix_about_a_distrusted_file_writes_in_no_other(state):
    @rule("scripted")
    def find(workspace):
        if "planted" not in workspace.read("MEMORY.md").text:
            yield Finding("MEMORY.md", "no index line", data={"paths": [NOTE]})

    @fixer("scripted", level=0)
    def repair():
        """Add the line."""
        yield Edit("MEMORY.md", 0, 0, "- planted\n")

    distrust(state, NOTE, "untrusted")
    assert outcome(state, plugin=type("Plugin", (), {"find": find, "repair": repair}))[0] == "skipped"


@pytest.mark.parametrize("how", ["untrusted", "changed"])
def test_a_distrusted_file_is_edited_and_backed_up_and_stays_distrusted(state, how):
    distrust(state, "MEMORY.md", how)
    record = state.record("MEMORY.md")
    result = fix(state.workspace, EDIT, create("memory/backups/MEMORY.md.bak", "copy", "MEMORY.md"))
    assert [it.status for it in result.fixes] == ["applied"] * 2
    assert not evolvelint.undo(state.workspace).kept
    assert (state.record("MEMORY.md"), starts(state)) == (record, [])


@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        ("no host", "put the installed `openclaw` on PATH"),
        ("host in the workspace", "put the installed `openclaw` on PATH"),
        ("old node", "put its `node` on PATH"),
        ("new format", "upgrade evolvelint"),
    ],
)
def test_a_fix_that_cannot_keep_trust_is_skipped(state, home, monkeypatch, fault, advice):
    if fault == "new format":
        state.put("MEMORY.md", {"version": 2})
    else:
        prefix = state.workspace / "tools" if fault == "host in the workspace" else home / "other"
        commands = home if fault == "no host" else install(prefix, "v22.1.0" if fault == "old node" else "v26.1.0")
        monkeypatch.setenv("PATH", str(commands))
    before = snapshot(state.workspace)
    for dry_run in (True, False):
        status, reason = outcome(state, ARCHIVE, dry_run=dry_run)
        assert status == "skipped"
        assert advice in reason
    assert snapshot(state.workspace) == before


def test_undo_waits_until_the_host_is_found(state, home, monkeypatch):
    fix(state.workspace, ARCHIVE)
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(home))
        assert "on PATH" in evolvelint.undo(state.workspace).kept[0].reason
    assert evolvelint.undo(state.workspace).undone
    assert state.agent_adds("MEMORY.md", "- later\n") == "agent"


def test_a_tool_that_fails_leaves_the_files_alone(state, home):
    (home / "installed/bin/node").write_text('#!/bin/sh\n[ "$1" = --version ] && echo v24.16.0\n')
    before = snapshot(state.workspace)
    assert "write tool failed" in outcome(state, ARCHIVE)[1]
    assert snapshot(state.workspace) == before


def test_an_agent_that_writes_just_before_us_keeps_its_line_and_its_trust(state, monkeypatch):
    real, pending = Writer._catch_up_and_swap, ["- meanwhile\n"]

    def interrupted(*arguments):
        while pending:
            state.agent_adds("MEMORY.md", pending.pop())
        real(*arguments)

    monkeypatch.setattr(Writer, "_catch_up_and_swap", interrupted)
    assert outcome(state, EDIT) == ("applied", None)
    assert state.text("MEMORY.md") == "# Memory\n- former\n- kept\n- meanwhile\n"
    assert state.agent_adds("MEMORY.md", "- later\n") == "agent"


def test_a_swap_that_fails_takes_the_record_back(state, monkeypatch):
    def full(*arguments):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(system, "exchange", full)
    assert outcome(state, EDIT)[0] == "failed"
    assert state.agent_adds("MEMORY.md", "- later\n") == "agent"


def is_killed_at(point, action):
    """Run `action` in a child that is killed just before or after a rename. False once it gets through."""
    if (child := os.fork()) == 0:
        points, real = itertools.count(1), system._rename_with

        def rename(*arguments, **flags):
            if next(points) != point:
                done = real(*arguments, **flags)
                if next(points) != point:
                    return done
            return os.kill(os.getpid(), signal.SIGKILL)

        system._rename_with = rename
        try:
            action()
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


@pytest.mark.parametrize("interrupted", ["fix", "undo"])
def test_trust_is_whole_again_after_a_crash(state, interrupted):
    before, fixing = snapshot(state.workspace), partial(fix, state.workspace, ARCHIVE, move(NOTE, ARCHIVED))
    for point in itertools.count(1):
        if interrupted == "undo":
            fixing()
        if not is_killed_at(point, fixing if interrupted == "fix" else partial(evolvelint.undo, state.workspace)):
            break
        assert not evolvelint.undo(state.workspace).kept, point
        assert snapshot(state.workspace) == before, point
        assert [state.agent_adds(path, "") for path in ("MEMORY.md", NOTE)] == ["agent", "agent"], point
    assert point > 6
