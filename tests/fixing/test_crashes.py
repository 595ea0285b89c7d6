"""The process dies before each system call that changes anything, and recovery must put everything right."""

import itertools
import os
import shutil
from collections import Counter
from functools import partial
from types import SimpleNamespace

import pytest
from killing import DIED, dies_at
from scripted import archive, create, fix, move, replace
from support import snapshot, write

import evolvelint
from evolvelint.fixing import system
from evolvelint.fixing.writer import Writer

FILES = {
    "notes.md": "first\nold entry\nlast\n",
    "other.md": "alpha\nstale\n",
    "log/archive.md": "archived before\n",
    "temp/scratch.txt": "scratch\n",
}
FIXES = (
    archive("notes.md", "old entry\n", "deep/new/archive.md"),
    archive("other.md", "stale\n", "log/archive.md"),
    move("temp/scratch.txt", ".trash/temp/scratch.txt"),
    create("SOUL.md", "soul\n"),
    replace("notes.md", "first", "First"),
)
ORIGINAL = {path: text.encode() for path, text in FILES.items()}


def no_atomic_renames():
    system._rename_with = lambda *arguments, **flags: False


def append(file, line):
    with open(file, "a") as stream:
        stream.write(line)


def assert_single_links(root):
    assert all(path.stat().st_nlink == 1 for path in root.rglob("*") if path.is_file())


@pytest.fixture(autouse=True)
def _quick_disk(monkeypatch, tmp_path):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    # Imported once here instead of in every child.
    fix(write(tmp_path / "warm", FILES), *FIXES)
    evolvelint.undo(tmp_path / "warm")


@pytest.mark.parametrize("prepare", [None, no_atomic_renames], ids=["swap", "no swap"])
def test_a_crash_at_any_step_of_a_commit_is_rolled_back(tmp_path, prepare):
    for point in itertools.count(1):
        root = write(tmp_path / str(point), FILES)
        if not dies_at(point, partial(fix, root, *FIXES), prepare):
            break
        assert_single_links(root)
        append(root / "notes.md", "after the crash\n")
        result = evolvelint.undo(root)
        assert not result.kept, point
        assert snapshot(root) == ORIGINAL | {"notes.md": ORIGINAL["notes.md"] + b"after the crash\n"}, point
    assert point > 50


def test_a_crash_at_any_step_of_an_undo_is_finished_later(tmp_path):
    fix(write(tmp_path / "fixed", FILES), *FIXES)
    append(tmp_path / "fixed/notes.md", "since\n")
    for point in itertools.count(1):
        root = shutil.copytree(tmp_path / "fixed", tmp_path / str(point))
        if not dies_at(point, partial(evolvelint.undo, root)):
            break
        assert_single_links(root)
        assert not evolvelint.undo(root).kept, point
        assert snapshot(root) == ORIGINAL | {"notes.md": ORIGINAL["notes.md"] + b"since\n"}, point
    assert point > 30


def test_a_crash_at_any_step_of_a_rollback_is_finished_later(tmp_path):
    for last in itertools.count(1):
        crashed = write(tmp_path / f"commit-{last}", FILES)
        assert dies_at(last, partial(fix, crashed, *FIXES))
        if (crashed / "deep/new/archive.md").exists() and (crashed / ".trash/temp/scratch.txt").exists():
            break
    assert "has not finished" in evolvelint.check(crashed).notices[0]
    for point in itertools.count(1):
        root = shutil.copytree(crashed, tmp_path / str(point))
        if not dies_at(point, partial(fix, root)):
            break
        fix(root)
        assert snapshot(root) == ORIGINAL, point
        assert evolvelint.check(root).notices == []
    assert point > 25


def test_a_line_appended_during_the_swap_is_carried_over_exactly_once(tmp_path):
    def append_just_before_each_swap(root):
        swap = Writer._swap

        def racing(self, spare, target, *rest):
            if target.endswith("notes.md") and not (root / "raced").exists():
                (root / "raced").touch()
                append(target, "raced in\n")
            swap(self, spare, target, *rest)

        Writer._swap = racing

    for point in itertools.count(1):
        root = write(tmp_path / str(point), FILES)
        died = dies_at(point, partial(fix, root, FIXES[0]), partial(append_just_before_each_swap, root))
        evolvelint.undo(root)
        expected = FILES["notes.md"] + ("raced in\n" if (root / "raced").exists() else "")
        assert Counter((root / "notes.md").read_text().splitlines()) == Counter(expected.splitlines()), point
        if not died:
            break
    assert (root / "raced").exists()


def test_a_rewrite_during_the_swap_wins_whenever_we_crash(tmp_path):
    def rewrite_just_before_the_swap(root):
        swap = Writer._swap

        def racing(self, spare, target, *rest):
            if not (root / "raced").exists():
                (root / "raced").touch()
                (root / "notes.md").write_text("rewritten\n")
            swap(self, spare, target, *rest)

        Writer._swap = racing

    for point in itertools.count(1):
        root = write(tmp_path / str(point), FILES)
        died = dies_at(point, partial(fix, root, FIXES[0]), partial(rewrite_just_before_the_swap, root))
        evolvelint.undo(root)
        raced = {"raced": b"", "notes.md": b"rewritten\n"} if (root / "raced").exists() else {}
        assert snapshot(root) == ORIGINAL | raced, point
        if not died:
            break
    assert raced


@pytest.mark.parametrize("by_rename", [False, True], ids=["in place", "by rename"])
def test_an_edit_tool_that_reads_waits_and_rewrites_loses_no_line_whenever_we_crash(tmp_path, by_rename):
    rename = os.rename  # the writer's own calls do not die with us

    def rewrite(root, held, line):
        draft = root / ("draft" if by_rename else "notes.md")
        draft.write_text(held + line)
        rename(draft, root / "notes.md")
        append(root / "written", line)

    def edit_while_we_stage_and_read_right_after_the_swap(root):
        stage, swap = Writer._stage, Writer._swap

        def staging(self, spare, data, like):
            stage(self, spare, data, like)
            if like and like.endswith("notes.md") and data.startswith(b"first"):
                rewrite(root, (root / "notes.md").read_text(), "one\n")

        def swapping(self, spare, target, *rest):
            swap(self, spare, target, *rest)
            (root / "held").write_text((root / "notes.md").read_text())

        Writer._stage, Writer._swap = staging, swapping

    for point in itertools.count(1):
        root = write(tmp_path / str(point), FILES | {"written": ""})
        prepare = partial(edit_while_we_stage_and_read_right_after_the_swap, root)
        died = dies_at(point, partial(fix, root, FIXES[0]), prepare)
        rewrite(root, (root / ("held" if (root / "held").exists() else "notes.md")).read_text(), "two\n")
        result = evolvelint.undo(root)
        assert not result.kept, point
        assert (root / "notes.md").read_text() == FILES["notes.md"] + (root / "written").read_text(), point
        assert not list(root.glob(".evolvelint/runs/*/spare/*")), point
        if not died:
            break
    assert (root / "written").read_text() == "one\ntwo\n"


@pytest.mark.parametrize("obstacle", ["veto", "crash"])
@pytest.mark.parametrize("command", [evolvelint.undo, evolvelint.fix])
def test_a_rollback_runs_inside_the_undo_hook_which_cannot_stop_it(tmp_path, command, obstacle):
    root, seen = write(tmp_path / "crashed", FILES), []

    def die_at_the_end():
        evolvelint.fixing.commit.finish = lambda *arguments: os._exit(DIED)

    @evolvelint.hookimpl(wrapper=True)
    def evolvelint_undo(undo):
        seen.append(("notes.md" in undo.paths, snapshot(root) == ORIGINAL))
        if obstacle == "crash":
            raise RuntimeError("no lock")
        undo.veto("notes.md", "the dead run's lock is still there")
        yield
        seen.append(snapshot(root) == ORIGINAL)

    assert dies_at(0, partial(fix, root, *FIXES), die_at_the_end)
    command(root, plugins=[SimpleNamespace(evolvelint_undo=evolvelint_undo)])
    assert seen == [(True, False), *[True] * (obstacle == "veto")]
    assert snapshot(root) == ORIGINAL
