"""What we read of OpenClaw's trust in its memory files, and `memory-untrusted`."""

import json
import sqlite3
from contextlib import closing

import pytest
from openclaw_state import State
from support import WORKSPACE, run, snapshot, write

import evolvelint


@pytest.fixture
def state(home):
    return State(home / ".openclaw", write(home / ".openclaw/workspace", WORKSPACE))


def found(state, **arguments):
    return [(it.rule, it.path, it.severity) for it in evolvelint.check(state.workspace, **arguments).findings]


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf# Memory\r\n"])
def test_a_file_that_only_the_agent_wrote_is_fine(state, start):
    write(state.workspace, {"MEMORY.md": start})
    state.agent_adds("MEMORY.md", "- Der Ofen glüht.\n")
    assert found(state) == []


@pytest.mark.parametrize("path", ["MEMORY.md", "USER.md"])
def test_an_outside_edit_is_a_warning_until_the_agent_writes_again(state, path):
    state.agent_adds(path, "- A fact.\n")
    write(state.workspace, {path: "- An edited fact.\n"})
    assert found(state) == [("memory-untrusted", path, "warning")]
    state.agent_adds(path, "- Another.\n")
    assert found(state) == [("memory-untrusted", path, "error")]
    assert found(state, home=False) == []


@pytest.mark.parametrize("path", ["MEMORY.md", "USER.md"])
def test_an_oversized_untrusted_file_is_one_finding_and_omitted(state, path):
    state.agent_adds(path, "".join(f"- Fired shelf {number}.\n" for number in range(2000)), tainted=True)
    assert found(state) == [("memory-untrusted", path, "error")]
    (line,) = [line for line in run("context", state.workspace).stdout.splitlines() if "untrusted" in line][:1]
    assert "it is marked as untrusted" in line


def test_without_a_memory_plugin_nothing_is_left_out(state):
    write(state.folder, {"openclaw.json": json.dumps({"plugins": {"slots": {"memory": "none"}}})})
    state.agent_adds("MEMORY.md", "- A fact.\n", tainted=True)
    assert found(state) == []


def test_the_state_of_a_profile_is_found(home):
    state = State(home / ".openclaw-work", write(home / "work", WORKSPACE))
    write(state.folder, {"openclaw.json": json.dumps({"agents": {"defaults": {"workspace": "~/work"}}})})
    state.agent_adds("MEMORY.md", "- A fact.\n", tainted=True)
    assert found(state) == [("memory-untrusted", "MEMORY.md", "error")]


@pytest.mark.parametrize("damage", ["version", "database"])
def test_records_that_cannot_be_read_are_named(state, damage):
    state.put("MEMORY.md", {"version": 2})
    if damage == "database":
        state.database.write_bytes(b"no database" * 100)
    result = evolvelint.check(state.workspace, select="memory-untrusted")
    assert (result.findings, [it.rule for it in result.skipped]) == ([], ["memory-untrusted"])


@pytest.mark.parametrize("host", ["running", "stopped", "restored without the index"])
def test_the_latest_rows_are_read_and_the_state_is_left_as_it_was(state, host):
    with closing(sqlite3.connect(state.database, isolation_level=None)) as gateway:
        gateway.execute("PRAGMA journal_mode = WAL")
        gateway.execute("SELECT * FROM plugin_state_entries").fetchall()
        state.agent_adds("MEMORY.md", "- A fact.\n", tainted=True)
        copies = {path: data for path, data in snapshot(state.folder).items() if not path.endswith("-shm")}
        if host != "running":
            gateway.close()
        if host.startswith("restored"):
            write(state.folder, copies)
        before = snapshot(state.folder)
        assert ("state/openclaw.sqlite-wal" in before) == (host != "stopped")
        assert "memory-untrusted" in run(state.workspace).stdout
        assert snapshot(state.folder) == before
