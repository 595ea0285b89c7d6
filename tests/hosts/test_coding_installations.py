"""Claude Code and Codex projects, judged with the home folder and the folders above them."""

import json

import pytest
from host_views import fates_of, host_of, numbered
from support import report, run, write

import evolvelint

SKILL = "---\ndescription: Grades raw wool\n---\n"


def found(root, **options):
    return [(it.rule, it.path, it.severity) for it in evolvelint.check(root, **options).findings]


@pytest.mark.parametrize(
    ("files", "unread"),
    [
        ({"CLAUDE.local.md": "Be brief.\n"}, ["AGENTS.md"]),
        ({"../CLAUDE.md": "Be brief.\n", ".claude/keep": ""}, ["AGENTS.md"]),
        ({"CLAUDE.local.md": "@AGENTS.md\n"}, []),
        ({"CLAUDE.md": "Be brief.\n"}, []),
        ({"CLAUDE.md": "\n"}, []),
        ({"CLAUDE.md": "@style.mdc\n", "style.mdc": "Use tabs.\n"}, ["style.mdc"]),
        ({"CLAUDE.md": "@my notes.md\n", "my notes.md": "Use tabs.\n"}, ["my notes.md"]),
        ({"CLAUDE.md": "`@style.mdc`\n", "style.mdc": "Use tabs.\n"}, []),
    ],
)
def test_instructions_that_claude_code_passes_over(home, files, unread):
    root = write(home / "work", {"AGENTS.md": "Oil the loom weekly.\n"} | files)
    assert found(root) == [("core-file-unread", path, "warning") for path in unread]


def test_the_target_of_a_linked_claude_md_is_read(home):
    root = write(home / "work", {"AGENTS.md": "Oil the loom weekly.\n"})
    (root / "CLAUDE.md").symlink_to("AGENTS.md")
    assert host_of(root, "claude-code").unread_files() == {}


def test_a_subagents_memory_has_the_line_limit(home):
    path = ".claude/agent-memory/weaver/MEMORY.md"
    assert fates_of(write(home / "work", {path: numbered(230, 20)}), "claude-code")[path].lost_lines == ((201, 230),)


@pytest.mark.parametrize("variable", [None, "CLAUDE_CONFIG_DIR"])
def test_claude_codes_settings_are_found_and_named(home, variable):
    folder = "elsewhere" if variable else ".claude"
    write(home, {f"{folder}/settings.json": json.dumps({"skillListingBudgetFraction": 0.02})})
    root = write(home / "work", {".claude/skills/wool/SKILL.md": SKILL})
    environ = {"HOME": str(home)} | ({variable: str(home / folder)} if variable else {})
    assert host_of(root, "claude-code", environ).catalog().limit == 60_000
    assert f"with ~/{folder}/settings.json" in run(root, env=environ).stdout
    assert "assuming default settings" in run(root, "--no-home", env=environ).stdout


def test_an_enabled_plugins_skills_take_room(home):
    installed = {"plugins": {name: [{"installPath": str(home / name)}] for name in ("on@shop", "off@shop")}}
    write(home, {f"{name}/skills/dye/SKILL.md": SKILL for name in installed["plugins"]})
    write(home, {".claude/plugins/installed_plugins.json": json.dumps(installed)})
    write(home, {".claude/settings.json": json.dumps({"enabledPlugins": {"on@shop": True, "off@shop": False}})})
    catalog = host_of(write(home / "work", {"CLAUDE.md": "Hi.\n"}), "claude-code", {"HOME": str(home)}).catalog()
    assert catalog.entries == (("~/on@shop/skills/dye/SKILL.md", len("- on:dye: Grades raw wool\n")),)


def test_a_broken_skill_in_the_home_is_not_the_projects_finding(home):
    write(home, {f"{folder}/skills/dye/SKILL.md": "No frontmatter.\n" for folder in (".claude", ".agents", ".codex")})
    assert found(write(home / "work", {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "Hi.\n"})) == []


@pytest.mark.parametrize("variable", [None, "CODEX_HOME"])
def test_codex_takes_its_budget_from_the_home(home, variable):
    folder = "elsewhere" if variable else ".codex"
    write(home, {f"{folder}/config.toml": "\ufeffproject_doc_max_bytes = 90000\r\n"})
    root = write(home / "work", {"AGENTS.md": numbered(400)})
    environ = {variable: str(home / folder)} if variable else {}
    assert report(root, env=environ)["findings"] == []
    assert [it["rule"] for it in report(root, "--no-home", env=environ)["findings"]] == ["core-file-truncated"]
