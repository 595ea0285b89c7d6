"""A fix by root or by a member of the agent's group does not lock the agent out."""

import itertools
import os
import pickle
import shutil
import tempfile
from pathlib import Path

import pytest
from scripted import archive, create, fix
from support import snapshot, write

import evolvelint
from evolvelint.fixing import system

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as other users")
AGENT, MEMBER, TEAM = 61001, 61002, 61000
FIXES = archive("notes.md", "old\n", "deep/archive/old.md"), create("SOUL.md", "soul\n")


def as_user(user, action):
    """What `action` returns in a child that is `user`, in the team, with a strict umask."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            os.setgroups([TEAM])
            os.setgid(user)
            os.setuid(user)
            os.umask(0o077)
            os.write(writing, pickle.dumps(action()))
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading, "rb") as stream:
        answer = stream.read()
    os.waitpid(child, 0)
    return pickle.loads(answer) if answer else None


def attributes(path):
    status = path.stat()
    return status.st_uid, status.st_gid, status.st_mode & 0o777


@pytest.fixture
def root(tmp_path):
    # Everything is imported here, since the other users may be unable to read the project.
    fix(write(tmp_path, {"notes.md": "keep\nold\n"}), *FIXES)
    evolvelint.undo(tmp_path)
    # pytest's own folders are closed to other users.
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        root = write(Path(folder, "workspace"), {"notes.md": "keep\nold\n"})
        for path, mode in ((root, 0o770), (root / "notes.md", 0o660)):
            os.chown(path, AGENT, TEAM)
            path.chmod(mode)
        yield root


def test_a_group_members_fix_and_undo_keep_owner_group_and_mode(root):
    assert as_user(MEMBER, lambda: [it.status for it in fix(root, *FIXES).fixes]) == ["applied"] * 2
    assert (root / "notes.md").read_text() == "keep\n"
    assert attributes(root / "notes.md") == (AGENT, TEAM, 0o660)
    assert {attributes(root / it) for it in ("deep/archive/old.md", "SOUL.md")} == {(MEMBER, TEAM, 0o660)}
    folders = "deep", "deep/archive", ".evolvelint", ".evolvelint/runs"
    assert {attributes(root / it) for it in folders} == {(MEMBER, TEAM, 0o770)}
    assert as_user(MEMBER, lambda: len(evolvelint.undo(root).undone)) == 2
    assert snapshot(root) == {"notes.md": b"keep\nold\n"}
    assert attributes(root / "notes.md") == (AGENT, TEAM, 0o660)


def test_a_group_members_crash_at_any_write_is_rolled_back(root):
    def die_at(point):
        calls = itertools.count(1)

        def mortal(real):
            return lambda *arguments, **named: os._exit(0) if next(calls) == point else real(*arguments, **named)

        os.fsync = lambda descriptor: None
        os.write, os.rename, system._rename_with = map(mortal, (os.write, os.rename, system._rename_with))
        fix(root, FIXES[0])
        calls = itertools.repeat(0)
        return "survived"

    for point in itertools.count(1):
        survived = as_user(MEMBER, lambda point=point: die_at(point))
        assert as_user(MEMBER, lambda: evolvelint.undo(root).kept) == [], point
        assert snapshot(root) == {"notes.md": b"keep\nold\n"}, point
        assert attributes(root / "notes.md")[1:] == (TEAM, 0o660), point
        shutil.rmtree(root / ".evolvelint")
        if survived:
            break
    assert point > 15


@pytest.mark.parametrize(("user", "name"), [(0, "root"), (MEMBER, f"user {MEMBER}")])
def test_the_owner_is_told_whose_run_it_is_and_can_still_fix(root, user, name):
    as_user(AGENT, lambda: fix(root, create("earlier.md", "x")).run_id)
    run_id = as_user(user, lambda: fix(root, *FIXES).run_id)
    refused = as_user(AGENT, lambda: evolvelint.undo(root))
    assert refused.undone == []
    assert refused.notices[0].startswith(f"run {run_id} can be read and undone only by {name}")
    assert as_user(AGENT, lambda: fix(root, create("deep/archive/new.md", "x")).fixes[0].status) == "applied"
    assert as_user(AGENT, lambda: len(evolvelint.undo(root).undone)) == 1
