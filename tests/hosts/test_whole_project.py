"""Promises that hold across every kind of file, on one project with a fault of each kind."""

import json
import subprocess
import sys
from types import SimpleNamespace

import pytest
from config_cases import hook, hooks
from entry_cases import agent
from evidence_samples import NOW, crash, entry, hook_row, log_path, row, tool_call
from hook_calls import NOTES, SKILL, call, in_process
from support import commit_all, run, write

import evolvelint
from evolvelint import Catalogue
from evolvelint.engine.registry import Registry

REGISTRY = Registry(autoload=False)
TOKEN = "ghp_" + "u7Kq2ZrT9wLm4XcV8bNd3HsJ6fGy1PaE5oRi"
PRIVATE = "quillfeather"
GATE = f"python3 gate.py --token {PRIVATE}"
SERVER = {"url": f"https://mill.example/?key={TOKEN}", "headers": {"Authorization": f"Bearer {TOKEN}"}}
PROJECT = {
    "CLAUDE.md": "# Mill\n@gone.md\n",
    "AGENTS.md": "# Mill\n",
    "GEMINI.md": "# Mill\n",
    "gate.py": "",
    ".claude/settings.json": json.dumps(hooks("PreToolUse", hook(command=GATE), matcher="Bash")),
    ".claude/settings.local.json": f'{{"env": {{"GH": "{TOKEN}"}}, "permissions": {{"deny": ["Bash(x {TOKEN})",]}}}}',
    ".mcp.json": json.dumps({"mcpServers": {"mill": SERVER}}),
    ".claude/agents/a.md": agent(f"allowed-tools: Read\nmcpServers: {json.dumps({'mill': SERVER})}\n", name="a"),
    ".claude/commands/b.md": f"Send $1 with {TOKEN}.\n",
    ".claude/rules/c.md": "---\nglobs: '*.py'\n---\nUse tabs.\n",
    ".claude/skills/deploy/SKILL.md": SKILL,
    ".codex/config.toml": f'[mcpServers.mill]\ncommand = "mill"\nenv = {{GH = "{TOKEN}"}}\n',
    ".codex/hooks.json": json.dumps(hooks("Stopped", hook(command=f"ring {TOKEN}"))),
    ".codex/agents/a.toml": f'description = "Grades."\ndeveloper_instructions = "Use {TOKEN}"\n',
    ".gemini/settings.json": json.dumps(hooks("PreToolUse", hook(command=f"./{TOKEN}.sh"))),
    ".gemini/commands/b.toml": f'prompt = "Send $ARGUMENTS with {TOKEN}"\n',
    ".learnings/ERRORS.md": "".join(entry(f"ERR-2026122{day}-001", f"{TOKEN} was refused") for day in "1233"),
}
HOME = {
    ".claude/settings.json": '{"verbose": true,}',
    ".claude/agents/d.md": "You are a dyer.\n",
    ".claude/CLAUDE.md": "Be brief.\n",
    ".claude.json": "{}",
    ".codex/config.toml": "model = \n",
    ".agents/skills/deploy/SKILL.md": SKILL,
    ".gemini/settings.json": "{}",
    ".openclaw/openclaw.json": "{}",
}
RULES = {
    "claude-code": {"agent-settings", "agent-mcp", "agent-entry", "gate-retirement", "pattern-calibration"},
    "codex": {"agent-settings", "agent-hook", "agent-entry"},
    "gemini-cli": {"agent-hook", "agent-entry"},
}


@pytest.fixture
def root(home, tmp_path_factory):
    root = write(tmp_path_factory.mktemp("mill"), PROJECT)
    commit_all(root)
    rows = [
        row("user", message={"content": f"Ask {PRIVATE}"}),
        tool_call("Bash", command=f"curl {PRIVATE}"),
        hook_row("hook_success", GATE, stdout=PRIVATE, content=PRIVATE),
        crash(GATE, stderr=PRIVATE),
    ]
    log_path(write(home, HOME), root).write_text("".join(rows * 30))
    return root


def twin_of(name):
    twin = type("Twin", (REGISTRY.host(name),), {"name": "twin", "title": "Twin"})
    return SimpleNamespace(it=Catalogue(hosts={"twin": twin}))


@pytest.mark.parametrize("name", RULES)
def test_a_host_under_another_name_gives_the_same_findings(root, name):
    def found(host, *plugins):
        result = evolvelint.check(root, hosts=[host], plugins=plugins, now=NOW)
        assert not result.errors
        return [(it.rule, it.span, it.severity, it.message, it.details, it.fix, it.data) for it in result.findings]

    expected = found(name)
    assert RULES[name] <= {rule for rule, *_ in expected}
    title = REGISTRY.host(name).title
    assert [str(it).replace("Twin", title) for it in found("twin", twin_of(name))] == list(map(str, expected))


@pytest.mark.parametrize("name", RULES)
def test_a_host_under_another_name_has_the_same_guard(root, tmp_path, monkeypatch, name):
    host = REGISTRY.host(name)
    plugin = f"from evolvelint import Catalogue\nfrom {host.__module__} import {host.__name__} as Original\n"
    plugin += 'IT = Catalogue(hosts={"twin": type("Twin", (Original,), {"name": "twin"})})\n'
    module = f"twin_of_{host.__name__}"
    monkeypatch.syspath_prepend(write(tmp_path / "plugins", {f"{module}.py": plugin}))
    write(root, {"AGENTS.md": NOTES})
    tool = ("run_shell_command", "BeforeTool") if name == "gemini-cli" else ("Bash",)
    wipe = call(root, *tool, command="echo > AGENTS.md")
    expected = in_process(wipe, "--from", name)
    assert expected
    assert in_process(wipe, "--from", "twin", "-p", module) == expected


@pytest.mark.parametrize(
    "arguments",
    [
        *(["--format", name] for name in ("text", "json", "markdown", "sarif", "github", "junit", "html")),
        ["--diff", "--level", "2"],
        ["--fix", "--level", "2", "--yes"],
        ["context", "--format", "json"],
    ],
    ids=" ".join,
)
def test_no_output_holds_a_credential_or_the_text_of_a_log(root, arguments):
    done = run(*arguments, "--verbose", "--now", NOW.isoformat(), cwd=root)
    assert ".claude" in done.stdout, done.stderr
    assert TOKEN[6:26] not in done.stdout + done.stderr
    assert PRIVATE not in done.stdout + done.stderr


WATCHED = """
import os, sys
from evolvelint.cli.main import main
def watch(event, arguments):
    if event in ("open", "os.scandir", "os.listdir") and str(arguments[0]).startswith(os.environ["HOME"]):
        print("opened", arguments[0], file=sys.stderr)
sys.addaudithook(watch)
main(sys.argv[1:])
"""


@pytest.mark.parametrize("arguments", [[], ["context"]], ids=str)
def test_nothing_in_the_home_is_opened_under_no_home(root, arguments):
    def opened(*more):
        command = [sys.executable, "-c", WATCHED, *arguments, *more]
        said = subprocess.run(command, cwd=root, capture_output=True, text=True).stderr
        return [line for line in said.splitlines() if line.startswith("opened")]

    assert opened()
    assert opened("--no-home") == []
