"""Fixing beside an agent that is writing, and beside another run."""

import errno
import fcntl
import os
import subprocess
import sys
import threading
from collections import Counter
from types import SimpleNamespace

import pytest
from scripted import archive, fix, move, replace, scripted, statuses
from support import COMMAND, WORKSPACE, snapshot, write

import evolvelint
from evolvelint import hookimpl
from evolvelint.fixing import system, write_backs
from evolvelint.fixing.writer import Writer

APPENDER = """
import itertools, os, sys, time
path, stop = sys.argv[1:]
for number in itertools.count():
    with open(path, "a") as file:
        file.write(f"line {number}\\n")
    if os.path.exists(stop) or number > 200_000:
        break
    time.sleep(0.0002)
print(number + 1)
"""
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has leases")


def just_before_the_commit(action):
    @hookimpl(wrapper=True)
    def evolvelint_commit():
        action()
        return (yield)

    return {"evolvelint_commit": evolvelint_commit}


@pytest.mark.parametrize("atomic", [True, False], ids=["swap", "no swap"])
def test_a_writer_appending_throughout_loses_no_line(tmp_path, monkeypatch, atomic):
    if not atomic:
        monkeypatch.setattr(system, "_rename_with", lambda *arguments, **flags: False)
    root = write(tmp_path / "workspace", {"notes.md": "state A\n"})
    arguments = [sys.executable, "-c", APPENDER, root / "notes.md", tmp_path / "stop"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE) as appender:
        try:
            while (root / "notes.md").stat().st_size < 50:
                assert appender.poll() is None
            applied = 0
            for _ in range(20):
                applied += fix(root, replace("notes.md", "state A", "state B, longer")).run_id is not None
                evolvelint.undo(root)
        finally:
            (tmp_path / "stop").touch()
        written = int(appender.stdout.read())
    assert applied >= 10
    expected = ["state A", *(f"line {number}" for number in range(written))]
    assert Counter((root / "notes.md").read_text().splitlines()) == Counter(expected)


@linux_only
def test_a_file_held_open_for_writing_is_skipped_and_the_rest_goes_on(tmp_path):
    write(tmp_path, {"held.md": "keep\nold\n", "free.md": "old\n"})
    with open(tmp_path / "held.md", "a") as held:
        result = fix(tmp_path, archive("held.md", "old\n", "archive/held.md"), replace("free.md", "old", "new"))
        held.write("later\n")
    assert statuses(result)["0"] == ("skipped", "held.md is busy: another program holds it open for writing")
    assert snapshot(tmp_path) == {"held.md": b"keep\nold\nlater\n", "free.md": b"new\n"}
    assert not (tmp_path / "archive").exists()
    assert ([finding.path for finding in result.findings], result.exit_code("never")) == (["held.md"], 0)


@linux_only
@pytest.mark.parametrize("kind", [0x6969, 0], ids=["NFS", "unknown"])
def test_a_file_system_that_refuses_every_lease_is_not_busy(tmp_path, monkeypatch, kind):
    def refuse(*arguments):
        raise BlockingIOError(errno.EAGAIN, os.strerror(errno.EAGAIN))

    monkeypatch.setattr(fcntl, "fcntl", refuse)
    monkeypatch.setattr(system, "_file_system", lambda descriptor: kind)
    write(tmp_path, {"a.md": "old\n", "b.md": "b\n"})
    fix(tmp_path, replace("a.md", "old", "new"), move("b.md", "c.md"))
    assert snapshot(tmp_path) == {"a.md": b"new\n", "c.md": b"b\n"}


def test_without_leases_the_next_run_fetches_what_a_holder_wrote(tmp_path, monkeypatch):
    monkeypatch.setattr(system, "has_writer", lambda *arguments: None)
    write(tmp_path, {"held.md": "old\n"})
    with open(tmp_path / "held.md", "a") as held:
        fix(tmp_path, replace("held.md", "old", "new"))
        held.write("later\n")
    fix(tmp_path)
    fix(tmp_path)
    assert snapshot(tmp_path) == {"held.md": b"new\nlater\n"}


def test_a_run_is_not_pruned_while_a_displaced_file_may_still_grow(tmp_path, monkeypatch):
    monkeypatch.setattr(system, "has_writer", lambda *arguments: None)
    write(tmp_path, {"held.md": "old\n", "other.md": "old\n", ".evolvelint.yaml": "keep_runs: 1"})
    with open(tmp_path / "held.md", "a") as held:
        fix(tmp_path, replace("held.md", "old", "new"))
        fix(tmp_path, replace("other.md", "old", "new"))
        held.write("later\n")
    fix(tmp_path)
    assert (tmp_path / "held.md").read_text() == "new\nlater\n"


def test_nothing_is_put_between_the_halves_of_a_line_being_written(tmp_path):
    write(tmp_path, {"a.md": "old\n", "log.md": "half a"})
    hook = just_before_the_commit(lambda: (tmp_path / "log.md").write_text("half a line\n"))
    fix(tmp_path, plugin=scripted(archive("a.md", "old\n", "log.md"), **hook))
    assert snapshot(tmp_path) == {"a.md": b"old\n", "log.md": b"half a line\n"}


def test_a_line_appended_after_planning_is_kept(tmp_path):
    write(tmp_path, {"notes.md": "old\n"})
    hook = just_before_the_commit(lambda: (tmp_path / "notes.md").write_text("old\nadded\n"))
    fix(tmp_path, plugin=scripted(replace("notes.md", "old", "new"), **hook))
    assert snapshot(tmp_path) == {"notes.md": b"new\nadded\n"}


def test_a_file_rewritten_after_planning_leaves_that_whole_fix_out(tmp_path):
    write(tmp_path, {"a.md": "a\nold a\n", "b.md": "b\nold b\n"})
    hook = just_before_the_commit(lambda: (tmp_path / "a.md").write_text("rewritten\n"))
    fixes = archive("a.md", "old a\n", "archive.md"), archive("b.md", "old b\n", "archive.md")
    result = fix(tmp_path, plugin=scripted(*fixes, **hook))
    assert statuses(result) == {"0": ("skipped", "a.md was changed meanwhile"), "1": ("applied", None)}
    assert snapshot(tmp_path) == {"a.md": b"rewritten\n", "b.md": b"b\n", "archive.md": b"old b\n"}
    evolvelint.undo(tmp_path)
    assert snapshot(tmp_path) == {"a.md": b"rewritten\n", "b.md": b"b\nold b\n"}


@pytest.mark.parametrize("atomic", [True, False], ids=["swap", "no swap"])
def test_a_writer_that_replaces_the_file_at_the_last_moment_wins(tmp_path, monkeypatch, atomic):
    if not atomic:
        monkeypatch.setattr(system, "_rename_with", lambda *arguments, **flags: False)
    write(tmp_path, {"notes.md": "keep\nold\n", "theirs": "replaced\n"})
    swap = Writer._swap

    def racing(self, spare, target, *rest):
        first = (tmp_path / "theirs").exists()
        if first:
            os.replace(tmp_path / "theirs", target)
        swap(self, spare, target, *rest)
        if first:
            with open(target, "a") as file:
                file.write("and appended\n")

    monkeypatch.setattr(Writer, "_swap", racing)
    result = fix(tmp_path, archive("notes.md", "old\n", "archive.md"))
    assert (result.fixes[0].status, result.run_id) == ("skipped", None)
    assert snapshot(tmp_path) == {"notes.md": b"replaced\nand appended\n"}


def test_a_line_that_an_edit_tool_writes_back_itself_is_not_carried_over_too(tmp_path, monkeypatch):
    notes, swap = write(tmp_path, {"notes.md": "old\n"}) / "notes.md", Writer._swap

    def racing(*arguments):
        notes.write_text("old\none\n")
        swap(*arguments)
        notes.write_text("old\none\ntwo\n")

    monkeypatch.setattr(Writer, "_swap", racing)
    fix(tmp_path, replace("notes.md", "old", "new"))
    assert notes.read_text() == "old\none\ntwo\n"


@pytest.mark.parametrize(
    ("written_back", "expected"),
    [("new\ntwo\n", "new\ntwo\none\n"), ("new\none\ntwo\n", "new\none\ntwo\n"), ("other\n", "other\n")],
    ids=["read before we carried", "read afterwards", "replaced"],
)
@pytest.mark.parametrize("by_rename", [False, True], ids=["in place", "by rename"])
def test_a_carried_line_outlasts_an_edit_tools_write(tmp_path, monkeypatch, by_rename, written_back, expected):
    notes, swap, pending = write(tmp_path, {"notes.md": "old\n"}) / "notes.md", Writer._swap, [written_back]

    def racing(*arguments):
        notes.write_text("old\none\n")
        swap(*arguments)

    def write_back(seconds):
        if pending:
            (draft := tmp_path / "draft" if by_rename else notes).write_text(pending.pop())
            draft.replace(notes)

    monkeypatch.setattr(Writer, "_swap", racing)
    monkeypatch.setattr(write_backs, "time", SimpleNamespace(sleep=write_back))
    fix(tmp_path, replace("notes.md", "old", "new"))
    assert notes.read_text() == expected


@pytest.mark.parametrize("times", [1, 2, 99], ids=["once", "twice", "without end"])
@pytest.mark.parametrize("first", [[], [""]], ids=["at once", "after emptying it"])
def test_an_undo_drops_no_copy_while_an_edit_tool_writes_the_shortened_file_back(tmp_path, monkeypatch, times, first):
    notes, pending = write(tmp_path, {"notes.md": "first\nold\n"}) / "notes.md", ["first\nnew\n"] * times + first
    fix(tmp_path, archive("notes.md", "old\n", "archive.md"))
    edit_tool = SimpleNamespace(sleep=lambda seconds: pending and notes.write_text(pending.pop()))
    monkeypatch.setattr(write_backs, "time", edit_tool)
    kept = evolvelint.undo(tmp_path).kept
    files = {it.name: it.read_text() for it in tmp_path.glob("*.md")}
    if times == 99:
        assert kept and files == {"notes.md": "first\nnew\n", "archive.md": "old\n"}
    else:
        assert not kept and files == {"notes.md": "first\nold\nnew\n"}


def test_two_runs_at_once_make_each_fix_once(tmp_path):
    skills = {f"skills/s{n}/SKILL.md": f"---\nname: s{n}\ndescription: Demo\n---\n" for n in range(20)}
    write(tmp_path, WORKSPACE | skills)
    command = [COMMAND, "--fix", "--level", "1", "-p", "acme", "--select", "acme-owner"]
    environment = {**os.environ, "PYTHONPATH": os.path.dirname(os.path.dirname(__file__))}
    runs = [subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert all((tmp_path / path).read_text().count("owner: platform") == 1 for path in skills)
    assert len(os.listdir(tmp_path / ".evolvelint/runs")) == 1


def test_a_run_waits_for_the_lock_and_then_gives_up(tmp_path, monkeypatch):
    write(tmp_path, {"notes.md": "old\n"})
    waiting = threading.Thread(target=fix, args=(tmp_path, replace("notes.md", "old", "new")))
    with system.workspace_lock(str(tmp_path)):
        with monkeypatch.context() as patch, pytest.raises(system.Locked):
            patch.setattr(system, "LOCK_WAIT_SECONDS", 0)
            fix(tmp_path, replace("notes.md", "old", "new"))
        waiting.start()
        waiting.join(0.1)
        assert snapshot(tmp_path) == {"notes.md": b"old\n"}
    waiting.join()
    assert snapshot(tmp_path) == {"notes.md": b"new\n"}
