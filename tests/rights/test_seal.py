"""`memory seal` and `memory unseal`."""

import hashlib
import io
import itertools
import os
import shutil
import sys
from functools import partial

import pytest
from killing import dies_at
from memory_support import compact, read, topics, workspace
from openclaw_state import State, install
from rights_support import NOTE, SECRET, lived_in, memory, traces
from support import REPOSITORY, WORKSPACE, run, snapshot, write

import evolvelint
from evolvelint.cli.memory import passphrase
from evolvelint.rights import cipher
from evolvelint.rights.bundle import Bundle, Member

SEALED = ".evolvelint/memory.sealed"
REAL_SCRYPT = cipher.Scrypt


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    monkeypatch.setattr(cipher, "Scrypt", lambda **cost: REAL_SCRYPT(**cost | {"n": 2}))


def sealing(*words, secret="plum stone"):
    os.environ["EVOLVELINT_PASSPHRASE"] = secret
    try:
        return memory(*words)
    finally:
        os.environ.pop("EVOLVELINT_PASSPHRASE", None)


def everything(root):
    return {str(it): it.read_bytes() for it in root.rglob("*") if it.is_file()}


def test_our_stores_are_unreadable_until_unsealed_and_live_files_stay(tmp_path, home):
    root = lived_in(tmp_path)
    before = snapshot(root)
    memory("recall", "bees", root)
    assert sealing("seal", root) == 0
    assert snapshot(root) == {path: data for path, data in before.items() if "/backups/" not in path}
    assert traces("Keeps bees", root, home) == ["MEMORY.md"]
    assert sealing("seal", root) == sealing("unseal", root) == 0
    assert snapshot(root) == before
    assert [fix["rule"] for fix in evolvelint.undo(root).undone] == ["memory-size"]


def test_a_missing_file_comes_back_and_a_changed_one_stays(tmp_path, capsys):
    root = workspace(tmp_path / "w", "- old\n", files={NOTE: "- note\n"})
    (root / NOTE).chmod(0o640)
    sealing("seal", root)
    shutil.rmtree(root / "memory")
    write(root, {"MEMORY.md": "- new\n"})
    assert sealing("unseal", root) == 0
    assert "left so: MEMORY.md" in capsys.readouterr().out
    assert (read(root), read(root, NOTE), (root / NOTE).stat().st_mode & 0o777) == ("- new\n", "- note\n", 0o640)
    assert sealing("unseal", root, "--into", root / "memory/copy") == 2
    assert sealing("unseal", root, "--into", tmp_path / "copy") == 0
    assert snapshot(tmp_path / "copy") == {"MEMORY.md": b"- old\n", NOTE: b"- note\n"}


def resummed(data):
    return data[:-32] + hashlib.sha256(data[:-32]).digest()


@pytest.mark.parametrize(
    ("secret", "harm", "said"),
    [
        ("other", lambda data: data, "wrong passphrase"),
        ("", lambda data: data, "no passphrase"),
        ("plum stone", lambda data: data[:-1], "is damaged"),
        ("plum stone", lambda data: b"", "is damaged"),
        ("plum stone", lambda data: data[:60] + bytes([data[60] ^ 1]) + data[61:], "is damaged"),
        ("plum stone", lambda data: resummed(data[:60] + bytes([data[60] ^ 1]) + data[61:]), "wrong passphrase"),
        ("plum stone", lambda data: resummed(data[:18] + b"\2" + data[19:]), "newer evolvelint"),
    ],
)
@pytest.mark.parametrize("command", ["seal", "unseal"])
def test_a_wrong_passphrase_or_a_damaged_file_changes_nothing(tmp_path, capsys, command, secret, harm, said):
    root = workspace(tmp_path, "- old\n", files={NOTE: "- note\n"})
    sealing("seal", root)
    (root / NOTE).unlink()
    before = everything(write(root, {SEALED: harm((root / SEALED).read_bytes())}))
    assert (sealing(command, root, secret=secret), everything(root)) == (2, before)
    assert said in capsys.readouterr().err


def test_a_name_that_leads_out_of_the_workspace_is_refused(tmp_path):
    forged = Bundle([Member("memory", "../outside.md", b"x")], frozenset()).packed()
    root = workspace(tmp_path / "w", "", files={SEALED: cipher.encrypted(forged, "plum stone")})
    assert (sealing("unseal", root), os.listdir(tmp_path)) == (2, ["w"])


@pytest.mark.parametrize("secret", [SECRET, "青霉素过敏"])
def test_unsealing_does_not_bring_back_what_was_forgotten_since(tmp_path, secret):
    root = write(lived_in(tmp_path, secret), {"memory/more.md": f"- The {secret}s came.\n- Rain.\n"})
    sealing("seal", root)
    assert memory("forget", secret, root, "--yes", "--permanent") == 0
    (root / "memory/more.md").unlink()
    assert sealing("unseal", root) == 0
    assert (traces(secret, root), read(root, "memory/more.md")) == ([], "- Rain.\n")
    while evolvelint.undo(root).undone:
        assert traces(secret, root) == []


def test_what_the_owner_told_again_after_forgetting_is_kept(tmp_path):
    root = workspace(tmp_path, f"- {SECRET}\n")
    memory("forget", SECRET, root, "--yes", "--permanent")
    sealing("seal", write(root, {NOTE: f"- {SECRET} is back.\n"}))
    (root / NOTE).unlink()
    sealing("unseal", root)
    assert read(root, NOTE) == f"- {SECRET} is back.\n"


def test_a_forget_that_was_undone_before_the_seal_takes_nothing_from_it(tmp_path):
    root = workspace(tmp_path, "", files={NOTE: f"- {SECRET}\n"})
    memory("forget", SECRET, root, "--yes")
    evolvelint.undo(root)
    sealing("seal", root)
    (root / NOTE).unlink()
    sealing("unseal", root)
    assert read(root, NOTE) == f"- {SECRET}\n"


def test_a_permanent_purge_takes_the_sealed_copy_and_refuses_one_kept_elsewhere(tmp_path):
    root, file = workspace(tmp_path / "w", "- old\n"), tmp_path / "kept.sealed"
    assert sealing("seal", root) == sealing("seal", root, "--file", file) == 0
    assert memory("purge", root, "--yes", "--permanent") == 0
    assert ((root / SEALED).exists(), sealing("unseal", root, "--file", file)) == (False, 2)


def test_distrusted_text_does_not_come_back_as_trusted(home, monkeypatch):
    monkeypatch.setenv("PATH", str(install(home / "installed")))
    state, file = State(home / ".openclaw", write(home / "work", WORKSPACE)), home / "kept.sealed"
    state.agent_adds(NOTE, "- planted\n", tainted=True)
    sealing("seal", state.workspace, "--file", file)
    (home / "new").mkdir()
    assert (sealing("unseal", home / "new", "--file", file), list(snapshot(home / "new"))) == (1, ["MEMORY.md"])
    (state.workspace / NOTE).unlink()
    assert sealing("unseal", state.workspace, "--file", file) == 0
    assert (state.text(NOTE), state.agent_adds(NOTE, "- more\n")) == ("- planted\n", "untrusted")


@pytest.mark.parametrize("killed", ["seal", "unseal"])
def test_killed_at_any_step_it_loses_nothing(tmp_path, killed):
    start = workspace(tmp_path / "start", original := f"# Memory\n## 2026-01-03\n- Fired.\n{topics(2)}")
    compact(start, threshold_mb=0.001)
    before = snapshot(start)
    if killed == "unseal":
        sealing("seal", start)
    for point in itertools.count(1):
        root = shutil.copytree(start, tmp_path / str(point))
        if not dies_at(point, partial(sealing, killed, root)):
            break
        assert sealing(killed, root) == sealing("unseal", root) == 0, point
        assert snapshot(root) == before, point
        assert (evolvelint.undo(root).kept, read(root)) == ([], original), point
    assert point > 15


def test_a_copy_of_version_1_opens_with_a_passphrase_on_standard_input(tmp_path):
    done = run("memory", "unseal", "--file", REPOSITORY / "tests/stored/sealed-1", cwd=tmp_path, stdin="plum stone\r\n")
    assert (done.returncode, snapshot(tmp_path)) == (0, {"MEMORY.md": b"# Memory\n- Keeps bees.\n"})


def test_a_mistyped_passphrase_or_a_missing_extra_seals_nothing(tmp_path, monkeypatch, capsys):
    root, typed = workspace(tmp_path, "- old\n"), iter(["one", "two"])
    monkeypatch.setattr(sys, "stdin", type("Terminal", (io.StringIO,), {"isatty": lambda self: True})())
    monkeypatch.setattr("getpass.getpass", lambda prompt: next(typed))
    assert (memory("seal", root), "differ" in capsys.readouterr().err) == (2, True)
    monkeypatch.setattr(passphrase, "find_spec", lambda name: None)
    assert (memory("seal", root), "evolvelint[crypto]" in capsys.readouterr().err) == (2, True)
    assert not (root / ".evolvelint").exists()
