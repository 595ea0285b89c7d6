import os
import shutil
import time

import pytest
from scripted import archive, create, fix, move, replace, scripted
from support import REPOSITORY, commit_all, git, report, run, snapshot, write

import evolvelint


def append(file, text):
    with open(file, "a") as stream:
        stream.write(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_undo_restores_bytes_modes_and_folders(tmp_path, encoding):
    write(tmp_path, {"notes.md": "café\r\nold\r\nend".encode(encoding), "temp/a.bin": b"\xff\x00"})
    (tmp_path / "notes.md").chmod(0o640)
    before = snapshot(tmp_path)
    fix(tmp_path, replace("notes.md", "old", "new\nlines"), move("temp/a.bin", ".trash/temp/a.bin"))
    assert (tmp_path / "notes.md").read_bytes() == "café\r\nnew\r\nlines\r\nend".encode(encoding)
    assert len(evolvelint.undo(tmp_path).undone) == 2
    assert snapshot(tmp_path) == before
    assert (tmp_path / "notes.md").stat().st_mode & 0o777 == 0o640
    assert sorted(os.listdir(tmp_path)) == [".evolvelint", "notes.md", "temp"]


def test_lines_appended_since_stay_lines_of_their_own(tmp_path):
    write(tmp_path, {"notes.md": "keep\nold\n", "archive.md": "no final newline"})
    fix(tmp_path, archive("notes.md", "old\n", "archive.md"))
    append(tmp_path / "notes.md", "new\n")
    append(tmp_path / "archive.md", "theirs\n")
    evolvelint.undo(tmp_path)
    assert snapshot(tmp_path) == {"notes.md": b"keep\nold\nnew\n", "archive.md": b"no final newline\ntheirs\n"}


def test_a_changed_file_keeps_its_whole_fix_and_the_message_names_the_old_bytes(tmp_path):
    write(tmp_path, {"a.md": "a\nold\n", "b.md": "old\n"})
    fix(tmp_path, archive("a.md", "old\n", "archive.md"), replace("b.md", "old", "new"))
    (tmp_path / "a.md").write_text("edited\n")
    done = run("undo", cwd=tmp_path)
    assert done.returncode == 1
    assert snapshot(tmp_path) == {"a.md": b"edited\n", "archive.md": b"old\n", "b.md": b"old\n"}
    stored = done.stdout.split("a.md has changed since; its old bytes are in ")[1].split()[0]
    assert (tmp_path / stored).read_text() == "a\nold\n"
    assert report("history", cwd=tmp_path)["runs"][0]["status"] == "partly undone"


def test_a_created_file_is_taken_away_only_while_unchanged(tmp_path):
    fix(tmp_path, create("SOUL.md", "template\n"))
    append(tmp_path / "SOUL.md", "mine\n")
    assert "SOUL.md" in evolvelint.undo(tmp_path).kept[0].reason
    assert snapshot(tmp_path) == {"SOUL.md": b"template\nmine\n"}


@pytest.mark.parametrize(
    "by_hand", [lambda root: (root / "archive.md").unlink(), lambda root: (root / "a.md").write_text("a\nold\n")]
)
def test_what_was_already_reversed_by_hand_is_not_reversed_twice(tmp_path, by_hand):
    write(tmp_path, {"a.md": "a\nold\n"})
    fix(tmp_path, archive("a.md", "old\n", "archive.md"))
    by_hand(tmp_path)
    assert not evolvelint.undo(tmp_path).kept
    assert snapshot(tmp_path) == {"a.md": b"a\nold\n"}


def test_a_moved_file_never_overwrites_a_new_one(tmp_path):
    write(tmp_path, {"a.txt": "first"})
    fix(tmp_path, move("a.txt", ".trash/a.txt"))
    write(tmp_path, {"a.txt": "second"})
    assert evolvelint.undo(tmp_path).kept
    assert snapshot(tmp_path) == {"a.txt": b"second", ".trash/a.txt": b"first"}


def test_a_file_that_is_moved_edited_and_replaced_comes_back(tmp_path):
    write(tmp_path, {"a.md": "old\n"})

    def rotate(workspace):
        return [] if workspace.exists("b.md") else [evolvelint.Move("a.md", "b.md"), evolvelint.Create("a.md", "x")]

    fix(tmp_path, rotate, replace("b.md", "old", "new"))
    assert snapshot(tmp_path) == {"a.md": b"x", "b.md": b"new\n"}
    assert not evolvelint.undo(tmp_path).kept
    assert snapshot(tmp_path) == {"a.md": b"old\n"}


def test_runs_are_undone_latest_first_and_a_refused_one_blocks_nothing(tmp_path):
    write(tmp_path, {"a.md": "1\n", "b.md": "1\n"})
    first = fix(tmp_path, replace("a.md", "1", "2")).run_id
    second = fix(tmp_path, replace("b.md", "1", "2")).run_id
    (tmp_path / "b.md").write_text("edited\n")
    assert [evolvelint.undo(tmp_path).run_id for _ in range(2)] == [second, first]
    (tmp_path / "b.md").write_text("2\n")
    assert evolvelint.undo(tmp_path, run=second).undone
    assert snapshot(tmp_path) == {"a.md": b"1\n", "b.md": b"1\n"}
    assert run("undo", cwd=tmp_path).stdout == "Nothing to undo.\n"


def test_a_plugin_can_veto_part_of_an_undo_and_a_broken_config_cannot(tmp_path):
    @evolvelint.hookimpl(wrapper=True)
    def evolvelint_undo(undo):
        undo.veto(max(undo.paths), "locked")
        return (yield)

    fix(tmp_path, create("a.md", "x"), create("b.md", "x"))
    write(tmp_path, {".evolvelint.yaml": "["})
    assert evolvelint.undo(tmp_path, plugins=[scripted(evolvelint_undo=evolvelint_undo)]).kept[0].reason == "locked"
    assert set(snapshot(tmp_path)) == {".evolvelint.yaml", "b.md"}
    assert run("undo", cwd=tmp_path).returncode == 0


def test_only_the_latest_runs_are_kept(tmp_path):
    write(tmp_path, {".evolvelint.yaml": "keep_runs: 2\n"})
    ids = [fix(tmp_path, create(f"{number}.md", "x")).run_id for number in range(4)]
    assert sorted(os.listdir(tmp_path / ".evolvelint/runs")) == ids[2:]


@pytest.mark.parametrize("ignored", ["", "archive.md"], ids=["all committed", "archive ignored"])
@pytest.mark.parametrize("other", [("other",), ("--detach", "other")], ids=["branch", "detached"])
def test_undo_on_another_branch_claims_nothing_and_works_back_on_the_first(tmp_path, ignored, other):
    commit_all(write(tmp_path, {"a.md": "a\nold\n", ".gitignore": ignored}))
    before = snapshot(tmp_path)
    git(tmp_path, "branch", "other")
    run_id = fix(tmp_path, archive("a.md", "old\n", "archive.md")).run_id
    commit_all(tmp_path)
    git(tmp_path, "checkout", *other)
    elsewhere = snapshot(tmp_path)
    done = run("undo", cwd=tmp_path)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, f"Nothing was undone from run {run_id}.")
    assert "it was made on the branch" in done.stdout
    assert snapshot(tmp_path) == elsewhere
    git(tmp_path, "checkout", "-")
    assert len(evolvelint.undo(tmp_path).undone) == 1
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("archive_stays", [False, True])
def test_a_fix_that_went_away_and_came_back_can_still_be_undone(tmp_path, archive_stays):
    write(tmp_path, {"a.md": "a\nold\n"})
    fix(tmp_path, archive("a.md", "old\n", "archive.md"))
    write(tmp_path, {"a.md": "a\nold\n"})
    if not archive_stays:
        (tmp_path / "archive.md").unlink()
    assert bool(evolvelint.undo(tmp_path).undone) == archive_stays
    write(tmp_path, {"a.md": "a\n"} if archive_stays else {"a.md": "a\n", "archive.md": "old\n"})
    assert evolvelint.undo(tmp_path).undone
    assert snapshot(tmp_path) == {"a.md": b"a\nold\n"}


@pytest.mark.parametrize(
    ("now", "weeks", "kept"),
    [("a\n", 2, True), ("a\nold\n", 0, True), ("a\nold\n", 2, False)],
    ids=["written back", "may yet be written back", "safe in its file"],
)
def test_pruning_never_takes_the_last_copy_of_a_moved_line(tmp_path, now, weeks, kept):
    write(tmp_path, {"a.md": "a\nold\n", ".evolvelint.yaml": "keep_runs: 1\n"})
    folder = tmp_path / ".evolvelint/runs" / fix(tmp_path, archive("a.md", "old\n", "archive.md")).run_id
    evolvelint.undo(tmp_path)
    write(tmp_path, {"a.md": now})
    os.utime(folder / "journal.jsonl", (time.time() - weeks * 7 * 86_400,) * 2)
    fix(tmp_path, create("later.md", "x"))
    assert folder.exists() == kept


def test_a_version_1_journal_still_undoes(tmp_path):
    stored = REPOSITORY / "tests/stored/journal-1"
    shutil.copytree(stored / "files", tmp_path, dirs_exist_ok=True)
    shutil.copytree(stored / "runs", tmp_path / ".evolvelint/runs")
    assert not evolvelint.undo(tmp_path).kept
    assert snapshot(tmp_path) == {"notes.txt": b"keep\nold\n", "scratch.txt": b"x\n"}


def test_appended_lines_follow_the_file_back_into_its_old_encoding(tmp_path):
    write(tmp_path, {"a.md": "café\n".encode("utf-16")})
    fix(tmp_path, lambda workspace: [it.save_as_utf8()] if (it := workspace.read("a.md")).encoding != "utf-8" else [])
    append(tmp_path / "a.md", "since\n")
    evolvelint.undo(tmp_path)
    assert snapshot(tmp_path) == {"a.md": "café\nsince\n".encode("utf-16")}


def test_a_rotation_stays_whole_once_the_new_log_has_grown(tmp_path):
    write(tmp_path, {"log": "old\n"})
    rotation = [evolvelint.Move("log", "log.1"), evolvelint.Append("log", "header\n")]
    fix(tmp_path, lambda workspace: [] if workspace.exists("log.1") else rotation)
    append(tmp_path / "log", "new\n")
    assert evolvelint.undo(tmp_path).kept
    assert snapshot(tmp_path) == {"log": b"header\nnew\n", "log.1": b"old\n"}
