import hashlib
import json
import sqlite3
import sys
import types
from contextlib import closing

import pytest
from support import run, snapshot, write

from evolvelint import Create, Finding, fixer, rule
from evolvelint.cli.main import main

NEW = {"AGENTS.md": "Ask first.\n", "IDENTITY.md": "Name:\n", "BOOTSTRAP.md": "Find out who you are.\n"}


@pytest.mark.parametrize("command", [["init", "--skill"], ["evolve", "--deep"], ["--fix", "--level", "1"]])
def test_no_command_makes_a_new_workspace_look_set_up(tmp_path, command):
    before = snapshot(write(tmp_path, NEW))
    done = run(*command, str(tmp_path))
    assert snapshot(tmp_path) == before
    assert not {"memory", "skills"} & {path.name for path in tmp_path.iterdir()}
    assert "is missing" not in done.stdout
    assert (done.returncode, "first run" in done.stdout) == ((3, True) if "init" in command else (0, False))


@pytest.mark.parametrize("path", ["memory/a/b.txt", "MEMORY.md", "USER.md", "skills/kiln/SKILL.md", "notes.md"])
def test_nor_does_a_plugin(tmp_path, monkeypatch, capsys, path):
    @rule("acme-lack")
    def lack(workspace):
        if not workspace.exists(path):
            yield Finding("AGENTS.md", "Something is lacking")

    @fixer("acme-lack", level=0)
    def supply():
        yield Create(path, "Here.\n")

    plugin = types.ModuleType("acme_lack")
    plugin.lack, plugin.supply = lack, supply
    monkeypatch.setitem(sys.modules, "acme_lack", plugin)
    main(["--fix", "-p", "acme_lack", "--select", "acme-lack", str(write(tmp_path, NEW))])
    harmless = path == "notes.md"
    assert ((tmp_path / path).exists(), "first run" in capsys.readouterr().out) == (harmless, not harmless)


@pytest.mark.parametrize("sign", ["memory/2026-12-24.md", "skills/kiln/SKILL.md"])
def test_a_leftover_bootstrap_file_holds_nothing_back(tmp_path, sign):
    assert main(["init", "--skill", str(write(tmp_path, NEW | {sign: "Lived.\n"}))]) == 0


@pytest.mark.parametrize(("completed", "code"), [(None, 3), ("2026-12-25", 0)])
@pytest.mark.parametrize("profile", [".openclaw", ".openclaw-shop"])
def test_the_hosts_database_decides_and_is_left_as_it_was(tmp_path, home, profile, completed, code):
    write(home / profile, {"openclaw.json": json.dumps({"agents": {"defaults": {"workspace": str(tmp_path)}}})})
    state = home / profile / "state"
    state.mkdir(parents=True)
    with closing(sqlite3.connect(state / "openclaw.sqlite")) as database, database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("CREATE TABLE workspace_setup_state (workspace_key, bootstrap_seeded_at, setup_completed_at)")
        key = hashlib.sha256(bytes(tmp_path.resolve())).hexdigest()
        database.execute("INSERT INTO workspace_setup_state VALUES (?, '2026-12-24', ?)", [key, completed])
    before = snapshot(home)
    assert main(["init", "--skill", str(write(tmp_path, NEW))]) == code
    assert snapshot(home) == before
