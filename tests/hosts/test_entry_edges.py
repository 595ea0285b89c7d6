"""Coding agents' files at the edges: newer versions, limits, plugins at the top, and repairs that depend on git."""

import json

import pytest
from config_cases import COMMAND, MANIFEST, SETTINGS, hook, hooks, text
from entry_cases import agent
from host_views import host_of
from support import commit_all, git, snapshot, write

import evolvelint

SKILL = "---\nname: dye\ndescription: Dyes wool.\n---\n"
ROLE = 'name = "a"\ndescription = "Grades."\ndeveloper_instructions = "Grade."\n'
DEEP = "a = " + "[" * 500 + "]" * 500


def told(root, files):
    result = evolvelint.check(write(root, files))
    assert not result.errors
    return [(it.data.get("cause", it.rule), it.severity) for it in result.findings]


def fix(root, level):
    evolvelint.fix(root, level=level, approve=lambda fix: True)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({SETTINGS: text({"statusLine": {"type": "http", "url": "x"}})}, [("unknown", "warning")]),
        ({".codex/agents/a.toml": ROLE + 'sandbox_mode = "kiln"\n'}, [("value", "warning")]),
        ({".codex/agents/a.toml": ROLE + 'sandbox_mode = "read_only"\n'}, [("value", "error")]),
        ({".codex/agents/a.toml": ROLE + 'mcp_servers = {\n a = {command = "true"},\n}\n'}, []),
        ({".codex/agents/a.toml": ROLE + DEEP}, [("limit", "warning")]),
        ({".gemini/commands/a.toml": DEEP}, [("limit", "warning")]),
        ({".codex/config.toml": "#" * 20_000_000}, [("limit", "warning")]),
        ({".codex-plugin/plugin.json": '{"name": "a",}', "skills/dye/SKILL.md": SKILL}, [("trailing-comma", "error")]),
        ({".claude/sub-agents/lib/sizes.md": "# Sizes\n"}, []),
        ({".claude/sub-agents/lib/a.md": agent(name="a")}, [("misplaced", "warning")]),
        ({".claude/skills/dye/SKILL.md": SKILL + f"A `references/vats.md` {'of all vats ' * 5}would help.\n"}, []),
    ],
    ids=lambda value: next(iter(value)) if isinstance(value, dict) else "",
)
def test_verdicts(tmp_path, files, expected):
    assert told(tmp_path, files) == expected


def test_a_plugin_that_its_marketplace_lists_at_the_top_is_judged(tmp_path):
    listing = {"name": "shop", "owner": {"name": "Mill"}, "plugins": [{"name": "mill", "source": "./"}]}
    files = {".claude-plugin/marketplace.json": text(listing), "hooks/hooks.json": text(hooks("stop"))}
    assert told(tmp_path, files) == [("unknown-event", "error")]


@pytest.mark.parametrize(
    ("files", "arrives"),
    [
        ({MANIFEST: '{"name": "oven",}'}, False),
        ({"hooks/hooks.json": text({"hooks": {"PreToolUse": [hook()]}})}, False),
        ({"hooks/hooks.json": "{"}, True),
    ],
)
def test_a_dropped_plugin_takes_its_parts_with_it(tmp_path, files, arrives):
    parts = COMMAND | {"agents/a.md": agent(name="a"), "skills/dye/SKILL.md": SKILL}
    parts[".mcp.json"] = text({"mcpServers": {"oven": {"command": "true"}}})
    write(tmp_path, {MANIFEST: '{"name": "oven"}'} | parts | files)
    loads = [it for it in host_of(tmp_path, "claude-code").loads() if it.path in parts]
    assert {(it.path, it.arrives) for it in loads} == {(path, arrives) for path in parts}


def test_a_failed_import_is_reported_where_it_first_stands_outside_code(tmp_path):
    write(tmp_path, {"GEMINI.md": "Import with `@gone.md`.\nSee @gone.md and\n@gone.md\n"})
    spans = [it.span for it in evolvelint.check(tmp_path).findings if "@gone.md" in it.message]
    assert [(it.line, it.column) for it in spans] == [(2, 5)]


@pytest.mark.parametrize("name", ["CLAUDE.md", "GEMINI.md"])
def test_a_link_that_became_text_is_made_an_import(tmp_path, name):
    commit_all(write(tmp_path, {name: "docs/rules.md", "docs/rules.md": "Weigh it.\n"}))
    fix(tmp_path, 1)
    assert ((tmp_path / name).read_text(), told(tmp_path, {})) == ("@docs/rules.md", [])


def test_but_not_while_git_takes_it_for_a_link(tmp_path):
    write(tmp_path, {"docs/rules.md": "Weigh it.\n"})
    (tmp_path / "CLAUDE.md").symlink_to("docs/rules.md")
    commit_all(tmp_path)
    git(tmp_path, "config", "core.symlinks", "false")
    (tmp_path / "CLAUDE.md").unlink()
    git(tmp_path, "checkout", "CLAUDE.md")
    fix(tmp_path, 2)
    assert ((tmp_path / "CLAUDE.md").read_text(), told(tmp_path, {})) == ("docs/rules.md", [("link-as-text", "error")])


@pytest.mark.parametrize(
    ("command", "script", "mended"),
    [
        ('"$CLAUDE_PROJECT_DIR"/a.sh -v', "#!/usr/bin/env bash\n", 'bash "$CLAUDE_PROJECT_DIR"/a.sh -v'),
        ("./a.sh", "#!/bin/sh\r\ntrue\r\n", "sh ./a.sh"),
        ("./a.sh", "#!/bin/sh -e\n", "./a.sh"),
        ("./a.sh", "true\n", "./a.sh"),
        ('cd "$CLAUDE_PROJECT_DIR" && ./a.sh', "#!/bin/sh\n", 'cd "$CLAUDE_PROJECT_DIR" && ./a.sh'),
    ],
)
def test_a_script_that_cannot_run_is_started_through_its_interpreter(tmp_path, command, script, mended):
    before = snapshot(write(tmp_path, {SETTINGS: text(hooks("Stop", hook(command=command))), "a.sh": script}))
    fix(tmp_path, 1)
    assert snapshot(tmp_path) == before
    fix(tmp_path, 2)
    assert json.loads((tmp_path / SETTINGS).read_text()) == hooks("Stop", hook(command=mended))
    assert (tmp_path / "a.sh").read_bytes() == script.replace("\r", "").encode()
