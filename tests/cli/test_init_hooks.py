"""`init --hook` on each host, run twice and taken off again."""

import json
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import REPOSITORY, WORKSPACE, run, snapshot, write

from evolvelint import UsageError, open_workspace
from evolvelint.cli.init_hooks import GUARD
from evolvelint.cli.main import main
from evolvelint.hosts.claude_code.protocol import ClaudeCodeHooks
from evolvelint.hosts.hooks import HookCommand

CLAUDE, CODEX = ".claude/settings.json", ".codex/hooks.json"


def init(root, *flags):
    return main(["init", str(root), *flags])


def commands_in(file):
    events = json.loads(file.read_text())["hooks"]
    return {event: [it["command"] for group in groups for it in group["hooks"]] for event, groups in events.items()}


@pytest.mark.parametrize(
    ("files", "flags", "written"),
    [
        ({"CLAUDE.md": "x"}, [], [CLAUDE]),
        ({"AGENTS.md": "x"}, [], [CODEX]),
        ({"AGENTS.md": "x", "CLAUDE.md": "x"}, [], [CLAUDE, CODEX]),
        ({"AGENTS.md": "x", "CLAUDE.md": "x"}, ["--host", "codex"], [CODEX]),
        (WORKSPACE | {"CLAUDE.md": "x"}, ["--no-home"], [CLAUDE]),
        ({"notes.txt": ""}, [], [CLAUDE]),
    ],
)
def test_the_guard_goes_to_the_hosts_in_use(tmp_path, files, flags, written):
    assert init(write(tmp_path, files), "--hook", *flags) == 0
    assert sorted(snapshot(tmp_path).keys() - files) == written


def test_a_workspace_that_no_openclaw_runs_is_refused(tmp_path, capsys):
    before = snapshot(write(tmp_path, WORKSPACE))
    assert init(tmp_path, "--hook", "--skill", "--no-home") == 2
    assert "no installation of OpenClaw" in capsys.readouterr().err
    assert snapshot(tmp_path) == before


def test_each_hook_comes_off_alone_and_the_owners_stay(tmp_path):
    own = {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "./mine"}]}]}}
    before = snapshot(write(tmp_path, {"AGENTS.md": "x", CODEX: json.dumps(own, indent=4)}))
    assert init(tmp_path, "--hook", "--learned", str(tmp_path)) == init(tmp_path, "--hook", "--remove") == 0
    left = commands_in(tmp_path / CODEX)
    assert (left.keys(), left["PreToolUse"]) == ({"PreToolUse", "UserPromptSubmit"}, ["./mine"])
    assert left["UserPromptSubmit"][0].endswith(f"hook --from codex --learned {tmp_path}")
    assert init(tmp_path, "--learned", ".", "--remove") == init(tmp_path, "--hook", "--remove") == 0
    assert snapshot(tmp_path) == before
    assert init(tmp_path, "--remove") == 2


def test_a_plugin_is_added_to_the_command_as_its_owner_left_it(tmp_path):
    group = [{"hooks": [{"type": "command", "command": "evolvelint hook --no-reflect"}]}]
    write(tmp_path, {CLAUDE: json.dumps({"hooks": {"PreToolUse": group, "PostToolUse": group}})})
    assert init(tmp_path, "--hook", "-p", "acme") == init(tmp_path, "--hook", "-p", "acme") == 0
    assert list(commands_in(tmp_path / CLAUDE).values()) == [["evolvelint hook --no-reflect -p acme"]] * 2
    assert init(tmp_path, "--hook", "-p", "absent") == 2


KEYS = st.sampled_from(["hooks", "PreToolUse", "PostToolUse", 'a"}', "é"])
VALUES = st.recursive(st.none() | KEYS, lambda it: st.lists(it, max_size=2) | st.dictionaries(KEYS, it, max_size=3))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.dictionaries(KEYS, VALUES), st.sampled_from([None, 0, 4]))
def test_setting_up_only_inserts_and_taking_off_takes_only_that(tmp_path_factory, value, indent):
    root, protocol = tmp_path_factory.getbasetemp() / "spliced", ClaudeCodeHooks({})

    def after(change, text, what):
        operation = change(open_workspace(write(root, {CLAUDE: text}))._host("claude-code"), [what]).operation
        return operation.text if operation else text

    old, command = json.dumps(value, indent=indent), HookCommand(GUARD, ["evolvelint", "hook"])
    events = value.get("hooks", {})
    if not isinstance(events, dict) or not all(isinstance(events[it], list) for it in events if "Use" in it):
        with pytest.raises(UsageError):
            after(protocol.set_up, old, command)
        return
    new = after(protocol.set_up, old, command)
    characters = iter(new)
    assert all(character in characters for character in old)
    assert (new.count("evolvelint hook"), after(protocol.set_up, new, command)) == (2, new)
    # An empty list or object that the hook was put into goes with it.
    if value.get("hooks") != {} and [] not in events.values():
        assert after(protocol.take_off, new, GUARD) == old


FAKE_OPENCLAW = f"""#!{sys.executable}
import os, sys
print(os.environ.get("OPENCLAW_STATE_DIR"), *sys.argv[1:], file=open(sys.argv[0] + ".log", "a"))
sys.exit(os.environ.get("FAIL"))
"""


@pytest.fixture
def profile(tmp_path, home):
    """A second installation of OpenClaw, whose command only records how it was called."""
    workspace = write(tmp_path / "agent", WORKSPACE | {"bin/openclaw": "#!/bin/sh\nexit 9\n"})
    config = {"agents": {"defaults": {"workspace": str(workspace)}}}
    write(home, {".openclaw-work/openclaw.json": json.dumps(config), "bin/openclaw": FAKE_OPENCLAW})
    for folder in (workspace, home):
        (folder / "bin/openclaw").chmod(0o755)
    return workspace, {"PATH": f"{workspace}/bin:{home}/bin"}


def test_openclaw_is_set_up_by_its_own_commands_in_the_profile_of_the_workspace(profile, home):
    workspace, environ = profile
    before = snapshot(workspace)
    assert run("init", "--hook", cwd=workspace, env=environ).returncode == 0
    install, configure = (home / "bin/openclaw.log").read_text().splitlines()
    assert install.startswith(f"{home}/.openclaw-work plugins install {REPOSITORY}/evolvelint/data/openclaw-plugin ")
    program, *words = json.loads(configure.partition("--batch-json")[2])[1]["value"]["command"]
    assert (Path(program).is_absolute(), words) == (True, ["hook", "--from", "openclaw"])
    assert snapshot(workspace) == before


def test_a_failure_of_openclaws_command_is_told(profile):
    workspace, environ = profile
    done = run("init", "--hook", cwd=workspace, env=environ | {"FAIL": "No room."})
    assert (done.returncode, done.stdout) == (3, "`openclaw plugins install` failed: No room.\n")


@pytest.mark.parametrize(
    "text", ["{\n  // Ours.\n}\n", '{\r\n\t"a": 1 /* , */ // "}"\r\n}', '{"hooks": {"X": [] /**/}}']
)
def test_comments_stay_where_the_host_allows_them(tmp_path, text):
    before = snapshot(write(tmp_path, {".gemini/settings.json": text}))
    assert init(tmp_path, "--hook") == 0
    assert "BeforeTool" in open_workspace(tmp_path).read(".gemini/settings.json").jsonc.value["hooks"]
    assert init(tmp_path, "--hook", "--remove") == 0
    assert snapshot(tmp_path) == before


def test_in_a_home_each_installed_host_is_served_and_the_others_are_named(home):
    files = {".claude/projects/-a/memory/MEMORY.md": "x", ".codex/config.toml": "", ".openclaw/openclaw.json": "{}"}
    files |= {f".openclaw/workspace/{path}": text for path, text in WORKSPACE.items()} | {CLAUDE: "{}"}
    write(home, files)
    done = run("init", "--hook", home, env={"PATH": "/nowhere"})
    assert (done.returncode, "OpenClaw was left as it is" in done.stdout) == (0, True)
    assert snapshot(home).keys() - files == {CODEX}
    assert commands_in(home / CLAUDE).keys() == {"PreToolUse", "PostToolUse"}
