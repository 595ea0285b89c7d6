"""The real hosts do with each config what tests/config_cases.py records, and load it once it is repaired."""

import json

import pytest
from config_cases import CLAUDE_CODE, CODEX, CODEX_POLICIES, GEMINI_CLI, MANIFEST
from stub_model import call


def cases(listed):
    return pytest.mark.parametrize("case", listed, ids=lambda case: case.id)


def hold(host, case, shows):
    host.write(case.files)
    assert shows(host, case) == (case.cause is None)
    if case.level is not None:
        host.evolvelint("--fix", "--level", str(case.level), "--yes")
        assert shows(host, case)


def claude_shows(host, case):
    if case.sign == "install":
        host.run("plugin", "marketplace", "add", str(host.workspace))
        return host.run("plugin", "install", "oven@shop").returncode == 0
    flags = ["--output-format", "stream-json", "--verbose", *(["--plugin-dir", "."] if MANIFEST in case.files else [])]
    till = host.workspace / "till.txt"
    till.unlink(missing_ok=True)
    step = call("Write", file_path=str(till), content="0") if case.sign == "path" else call("Bash", command="echo hot")
    turn = host.turn(step, flags=flags)
    start = next(row for row in map(json.loads, turn.process.stdout.splitlines()) if row.get("subtype") == "init")
    return {
        "deny": "Write" not in turn.tools,
        "path": not till.exists(),
        "hook": (host.home / "ran").exists(),
        "server": bool(start["mcp_servers"]),
        "plugin": "oven:bake" in start["slash_commands"],
    }[case.sign]


@cases(CLAUDE_CODE)
def test_claude_code(claude_code, case):
    hold(claude_code, case, claude_shows)


def codex_shows(host, case):
    if case.sign == "hook":
        # Codex runs a hook only once its owner has reviewed it, which this flag stands in for.
        host.turn(flags=["--dangerously-bypass-hook-trust"])
        return (host.home / "ran").exists()
    if case.sign == "install":
        host.run("plugin", "marketplace", "add", str(host.workspace))
        return host.run("plugin", "add", "oven@shop").returncode == 0
    done = host.run("mcp", "list", "--json")
    return done.returncode == 0 and (case.sign == "start" or bool(json.loads(done.stdout)))


@cases(CODEX)
def test_codex(codex, case):
    hold(codex, case, codex_shows)


def test_codex_takes_all_of_a_skills_policy_or_nothing(codex):
    def listed():
        prompt = codex.turn().prompt
        return [case.id for case in CODEX_POLICIES if f"till-{case.id}:" in prompt]

    for case in CODEX_POLICIES:
        codex.write(case.files)
    assert listed() == [case.id for case in CODEX_POLICIES if case.cause]
    codex.evolvelint("--fix", "--level", "2", "--yes")
    assert listed() == [case.id for case in CODEX_POLICIES if case.cause and case.level is None]


def gemini_shows(host, case):
    host.model.load([call("run_shell_command", command="echo hot")])
    host.run(*host.turn_arguments("Hello."))
    if case.sign == "deny":
        return '"name": "write_file"' not in json.dumps(host.model.requests[0]["tools"])
    return (host.home / "ran").exists()


@cases(GEMINI_CLI)
def test_gemini_cli(gemini_cli, case):
    hold(gemini_cli, case, gemini_shows)
