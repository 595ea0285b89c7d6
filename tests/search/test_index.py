"""The index is only a cache: whatever happens to it or to the files, a search gives what the files hold."""

import json
import os
import random
import sqlite3
import subprocess
from contextlib import closing

import pytest
from support import COMMAND, WORKSPACE, snapshot, write

from evolvelint import recall
from evolvelint.engine.caches import cache_paths
from evolvelint.search import index, lines


@pytest.fixture
def root(tmp_path):
    days = {f"memory/2026-01-{day:02}.md": f"- Glazed {day} bowls.\n" * 20 for day in range(1, 29)}
    return write(tmp_path / "studio", WORKSPACE | days | {"memory/kiln.md": "- The kiln is blue.\n"})


def found(root, query="kiln", **options):
    return [(hit.path, hit.text) for hit in recall(query, root, **options)]


def database(root):
    (folder,) = cache_paths(root, os.environ)
    return folder / index.FILE_NAME


BLUE = [("memory/kiln.md", "- The kiln is blue.")]


def test_it_is_private_and_outside_the_workspace(root):
    before = snapshot(root)
    assert found(root) == BLUE
    assert database(root).stat().st_mode & 0o777 == 0o600
    assert snapshot(root) == before and not (root / ".evolvelint").exists()


@pytest.mark.parametrize("settled", [0, 2])
def test_it_follows_edits_moves_and_deletions(root, monkeypatch, settled):
    monkeypatch.setattr(index, "_SETTLED_SECONDS", settled)
    note = root / "memory/kiln.md"
    assert found(root) == BLUE
    status = note.stat()
    note.write_text("- The kiln is pink.\n")
    os.utime(note, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert found(root, "pink") == [("memory/kiln.md", "- The kiln is pink.")] and not found(root, "blue")
    note.rename(root / "memory/oven.md")
    assert found(root) == [("memory/oven.md", "- The kiln is pink.")]
    (root / "memory/oven.md").unlink()
    assert not found(root)


def test_only_a_changed_file_is_indexed_again(root, monkeypatch):
    found(root)
    read, real = [], lines.lines_of
    monkeypatch.setattr(lines, "lines_of", lambda document: read.append(document.path) or real(document))
    write(root, {"memory/new.md": "- New.\n"})
    assert found(root) == BLUE and read == ["memory/new.md"]


@pytest.mark.parametrize(
    "statement", ["PRAGMA user_version = 99", "PRAGMA user_version = 0", "DROP TABLE lines", "DELETE FROM files"]
)
def test_an_old_or_inconsistent_one_is_rebuilt(root, statement):
    found(root)
    with closing(sqlite3.connect(database(root), isolation_level=None)) as opened:
        opened.execute(statement)
    assert found(root) == BLUE
    with closing(sqlite3.connect(database(root))) as opened:
        assert opened.execute("PRAGMA user_version").fetchone() == (index.VERSION,)


def test_a_damaged_one_is_rebuilt(root):
    found(root)
    whole, chance = database(root).read_bytes(), random.Random(1)
    spoilt = (whole[:at] + chance.randbytes(4096) + whole[at + 4096 :] for at in range(0, len(whole), 4096))
    for content in (b"", b"not a database", whole[: len(whole) // 2], *spoilt):
        database(root).write_bytes(content)
        assert found(root) == BLUE


def test_callers_at_once_all_get_the_answer(root):
    command = [COMMAND, "memory", "recall", "kiln", root, "--format", "json"]
    callers = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(4)]
    assert [json.loads(caller.communicate()[0])["hits"][0]["text"] for caller in callers] == [BLUE[0][1]] * 4


def test_a_caller_that_never_lets_go_holds_up_no_other(root, monkeypatch):
    found(root)
    monkeypatch.setattr(index, "_WAIT_SECONDS", 0.01)
    with closing(sqlite3.connect(database(root), isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert found(root) == BLUE and database(root).exists()


def test_it_needs_no_folder_that_can_be_written(root, home):
    folders = (root, root / "memory", home)
    for folder in folders:
        folder.chmod(0o555)
    try:
        assert found(root) == BLUE
    finally:
        for folder in folders:
            folder.chmod(0o755)


def test_without_the_home_nothing_is_kept(root, home):
    assert found(root, home=False) == BLUE and not list(home.iterdir())
