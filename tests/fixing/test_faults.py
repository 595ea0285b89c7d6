"""A full disk, an interrupt, read-only files, and paths that lead out of the workspace."""

import errno
import itertools
import json
import os
import signal

import pytest
from scripted import archive, create, fix, move, replace, statuses
from support import commit_all, git, snapshot, write

import evolvelint
from evolvelint.cli.main import main
from evolvelint.fixing import system
from evolvelint.reports import text

FILES = {"a.md": "a\nold a\n", "b.md": "b\nold b\n"}
FIXES = (archive("a.md", "old a\n", "archive/a.md"), archive("b.md", "old b\n", "archive/b.md"))


def lines(root):
    return sorted(line for data in snapshot(root).values() for line in data.decode().splitlines())


def failing_write(patch, point, fail, *, stays=False):
    calls, real, hit = itertools.count(1), os.write, []

    def write_or_fail(descriptor, data):
        number = next(calls)
        if number == point or (stays and number > point):
            hit.append(number)
            fail()
        return real(descriptor, data)

    patch.setattr(os, "write", write_or_fail)
    patch.setattr(os, "fsync", lambda descriptor: None)
    return hit


def no_space():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.mark.parametrize("stays", [True, False], ids=["stays full", "full once"])
def test_a_disk_that_fills_at_any_write_loses_nothing(tmp_path, monkeypatch, stays):
    for point in itertools.count(1):
        root = write(tmp_path / str(point), FILES)
        with monkeypatch.context() as patch:
            hit = failing_write(patch, point, no_space, stays=stays)
            result = fix(root, *FIXES)
        if not hit:
            break
        assert set(lines(root)) == {"a", "b", "old a", "old b"}, point
        assert result.exit_code() == 3 or "report.md" in result.notices[0], point
        fix(root)
        assert lines(root) == ["a", "b", "old a", "old b"], point
        for one in result.fixes:
            assert (one.status == "applied") == (root / one.paths[1]).exists(), point
        assert fix(root, *FIXES).findings == []
    assert point > 15


def test_a_full_disk_is_told_in_one_line(tmp_path, monkeypatch, capsys):
    fix(write(tmp_path, FILES), create("earlier.md", "x"))
    failing_write(monkeypatch, 1, no_space, stays=True)
    said = text.render(fix(tmp_path, *FIXES)).splitlines()
    assert [line for line in said if "space" in line.split()] == [
        "failed 2 fixes: the disk is full (No space left on device)"
    ]
    assert main(["undo", str(tmp_path)]) == 3
    assert capsys.readouterr().err.splitlines() == [
        "evolvelint: the disk is full (No space left on device); make room and run this again"
    ]


@pytest.fixture
def interruptible():
    """A shell starts a background job with SIGINT ignored, and Python then leaves it so."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


def test_an_interrupt_at_any_write_leaves_all_or_nothing(tmp_path, monkeypatch, interruptible):
    before = snapshot(write(tmp_path / "before", FILES))
    for point in itertools.count(1):
        root = write(tmp_path / str(point), FILES)
        with monkeypatch.context() as patch:
            failing_write(patch, point, lambda: signal.raise_signal(signal.SIGINT))
            try:
                fix(root, *FIXES)
            except KeyboardInterrupt:
                pass
            else:
                break
        assert snapshot(root) == before or (root / "b.md").read_text() + (root / "a.md").read_text() == "b\na\n", point
        assert lines(root) == ["a", "b", "old a", "old b"], point
    assert point > 15


@pytest.mark.parametrize(("locked", "reason"), [("sub/a.md", "sub/a.md is read-only"), ("sub", "folder of sub/a.md")])
def test_read_only_places_are_skipped(tmp_path, locked, reason):
    write(tmp_path, {"sub/a.md": "old\n", "b.md": "old\n"})
    (tmp_path / locked).chmod(0o555)
    result = fix(tmp_path, replace("sub/a.md", "old", "new"), replace("b.md", "old", "new"))
    (tmp_path / locked).chmod(0o755)
    assert statuses(result)["0"][0] == "skipped"
    assert reason in statuses(result)["0"][1]
    assert snapshot(tmp_path) == {"sub/a.md": b"old\n", "b.md": b"new\n"}


def test_a_journal_on_another_device_stages_beside_the_file(tmp_path, monkeypatch):
    rename = system._rename_with

    def within_one_device(source, target, **flags):
        if ("/.evolvelint/" in source) != ("/.evolvelint/" in target):
            raise OSError(errno.EXDEV, os.strerror(errno.EXDEV))
        return rename(source, target, **flags)

    monkeypatch.setattr(system, "_rename_with", within_one_device)
    before = snapshot(write(tmp_path, FILES))
    fix(tmp_path, FIXES[0])
    assert snapshot(tmp_path) == before | {"a.md": b"a\n", "archive/a.md": b"old a\n"}
    evolvelint.undo(tmp_path)
    assert snapshot(tmp_path) == before


@pytest.fixture
def outside(tmp_path):
    return write(tmp_path / "outside", {"victim.md": "old\n"})


@pytest.fixture
def root(tmp_path, outside):
    root = write(tmp_path / "workspace", {"notes.md": "old\n", ".git/config": "old\n", "latin.md": b"old caf\xe9\n"})
    (root / "link.md").symlink_to(outside / "victim.md")
    (root / "linked").symlink_to(outside)
    (root / "dangling.md").symlink_to(outside / "new.md")
    os.link(root / "notes.md", tmp_path / "second-name")
    return root


@pytest.mark.parametrize(
    ("operations", "reason"),
    [
        (replace("../outside/victim.md", "old", "new"), "outside the workspace"),
        (create("sub/../../outside/new.md", "new"), "outside the workspace"),
        (move("latin.md", "../outside/new.md"), "outside the workspace"),
        (replace("link.md", "old", "new"), "is a symbolic link"),
        (lambda workspace: [evolvelint.Append("dangling.md", "new")], "is a symbolic link"),
        (create("linked/new.md", "new"), "behind a symbolic link"),
        (replace(".git/config", "old", "new"), "inside .git"),
        (create(".evolvelint/runs/x", "new"), "inside .git or .evolvelint"),
        (replace("latin.md", "old", "new"), "not valid UTF-8"),
        (replace("notes.md", "old", "new"), "second hard link"),
        (lambda workspace: [evolvelint.Create("latin.md", "new")], "already exists"),
    ],
)
def test_forbidden_writes_are_skipped(tmp_path, root, operations, reason):
    before = snapshot(tmp_path)
    (skipped,) = fix(root, operations).fixes
    assert skipped.status == "skipped"
    assert reason in skipped.reason
    assert snapshot(tmp_path) == before


def test_allow_write_opens_one_folder_for_the_fix_and_for_its_undo(root, outside):
    fix(root, replace(str(outside / "victim.md"), "old", "new"), allow_write=[outside])
    assert snapshot(outside) == {"victim.md": b"new\n"}
    assert "--allow-write" in evolvelint.undo(root).kept[0].reason
    assert not evolvelint.undo(root, allow_write=[outside]).kept
    assert snapshot(outside) == {"victim.md": b"old\n"}


def test_a_linked_journal_folder_is_never_written(tmp_path, outside):
    root = write(tmp_path / "workspace", {"notes.md": "old\n"})
    (root / ".evolvelint").symlink_to(outside)
    assert fix(root, replace("notes.md", "old", "new")).fixes[0].status == "failed"
    assert (snapshot(outside), (root / "notes.md").read_text()) == ({"victim.md": b"old\n"}, "old\n")


@pytest.mark.parametrize("unfinished", [False, True])
@pytest.mark.parametrize("path", ["../outside/victim.md", "{outside}/victim.md", "linked/victim.md"])
def test_a_tampered_journal_writes_nothing_outside(tmp_path, outside, path, unfinished):
    root = write(tmp_path / "workspace", {"victim.md": "planted\n"})
    (root / "linked").symlink_to(outside)
    run = root / ".evolvelint/runs" / fix(root, replace("victim.md", "planted", "old")).run_id
    log = (run / "journal.jsonl").read_text().replace('"victim.md"', json.dumps(path.format(outside=outside)))
    (run / "journal.jsonl").write_text(log.rpartition("\n")[0] if unfinished else log)
    if unfinished:
        (run / "unfinished").touch()
    assert evolvelint.undo(root).kept
    assert snapshot(outside) == {"victim.md": b"old\n"}
    assert fix(root, replace("victim.md", "old", "later")).fixes[0].status == "applied"


@pytest.mark.parametrize("junk", ['{"kind": "end", "attempt": 9}', "[1]", '{"kind": "run", "version": 99}'])
def test_a_damaged_journal_is_named_and_blocks_nothing(tmp_path, junk):
    write(tmp_path, {"notes.md": "one\n"})
    fix(tmp_path, replace("notes.md", "one", "two"))
    damaged = fix(tmp_path, create("new.md", "x")).run_id
    with open(tmp_path / ".evolvelint/runs" / damaged / "journal.jsonl", "a") as log:
        log.write(f"\n{junk}")
    assert damaged in evolvelint.undo(tmp_path).notices[0]
    assert snapshot(tmp_path) == {"notes.md": b"one\n", "new.md": b"x"}


def test_derived_files_stay_as_private_as_their_source(tmp_path):
    write(tmp_path, {".gitignore": "/secret.md\n/temp/\n", "secret.md": "keep\nold\n", "temp/x [1].txt": "x"})
    (tmp_path / "secret.md").chmod(0o600)
    commit_all(tmp_path)
    before = snapshot(tmp_path)
    fix(tmp_path, archive("secret.md", "old\n", "archive/old.md"), move("temp/x [1].txt", ".trash/temp/x [1].txt"))
    assert [(tmp_path / name).stat().st_mode & 0o777 for name in ("secret.md", "archive/old.md")] == [0o600] * 2
    assert (tmp_path / ".evolvelint").stat().st_mode & 0o777 == 0o700
    untracked = git(tmp_path, "ls-files", "--others", "--exclude-standard").splitlines()
    assert untracked == [".trash/temp/.gitignore", "archive/.gitignore"]
    evolvelint.undo(tmp_path)
    assert snapshot(tmp_path) == before


def test_text_stays_ignored_when_git_cannot_answer(tmp_path):
    write(tmp_path, {".gitignore": "secret.md\n", "secret.md": "keep\nold\n", ".git/HEAD": "not a repository"})
    fix(tmp_path, archive("secret.md", "old\n", "archive/old.md"))
    assert (tmp_path / "archive/.gitignore").read_text() == "/old.md\n"


@pytest.mark.parametrize(("ignored", "mode", "reason"), [("a.md", 0o644, "git ignores"), ("", 0o600, "more users")])
def test_private_text_is_not_appended_to_a_public_file(tmp_path, ignored, mode, reason):
    commit_all(write(tmp_path, {".gitignore": ignored, "a.md": "keep\nold\n", "public.md": ""}))
    (tmp_path / "a.md").chmod(mode)
    (tmp_path / "public.md").chmod(0o644)
    assert reason in fix(tmp_path, archive("a.md", "old\n", "public.md")).fixes[0].reason
    assert (tmp_path / "public.md").read_text() == ""


def test_a_new_folder_is_no_more_open_than_the_one_its_file_left(tmp_path):
    write(tmp_path, {"temp/a.txt": "x"})
    (tmp_path / "temp").chmod(0o700)
    fix(tmp_path, move("temp/a.txt", ".trash/temp/a.txt"))
    assert (tmp_path / ".trash/temp").stat().st_mode & 0o777 == 0o700


def test_one_allowed_folder_given_as_text_allows_only_that_folder(tmp_path):
    write(tmp_path, {"workspace/a.md": "", "allowed/a.md": "", "other/a.md": ""})
    fixes = create("../allowed/new.md", "x"), create("../other/new.md", "x")
    result = fix(tmp_path / "workspace", *fixes, allow_write=str(tmp_path / "allowed"), select="scripted")
    assert [(it.paths, it.status) for it in result.fixes] == [
        (("../allowed/new.md",), "applied"),
        (("../other/new.md",), "skipped"),
    ]
