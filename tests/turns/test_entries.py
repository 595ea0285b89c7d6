"""The real hosts treat subagents, commands, rules and stray files as we say, before and after each repair."""

import re

import pytest
from entry_cases import CLAUDE_SUBAGENTS, GEMINI_COMMANDS, TABLES, agent, files_of
from real_hosts import offered_tools, text_of
from stub_model import call

SKILL = "---\nname: {0}\ndescription: Grades wool.\n{1}---\nWeigh it.\n"


def fix(host):
    done = host.evolvelint("--fix", "--level", "2", "--yes")
    assert done.returncode in (0, 1), done.stdout + done.stderr


def names_in(turn):
    """The names of the cases, apart from those in a listing of files."""
    return set(re.findall(r"\bz([a-z0-9]++)(?![./])", text_of(turn.requests[0])))


@pytest.mark.parametrize("name", ["claude-code", "codex", "gemini-cli"])
def test_subagents_load_as_recorded_and_after_their_repair(request, name):
    host, (folder, suffix, cases) = request.getfixturevalue(name.replace("-", "_")), TABLES[name]
    host.write(files_of(cases, folder, suffix))
    top = folder.partition("/")[0]
    host.write(
        {f"{top}/skills/zflat.md": SKILL.format("zflat", ""), f"{top}/skill/zlost/SKILL.md": SKILL.format("zlost", "")}
    )
    if name == "gemini-cli":
        # It asks before it uses a project's subagents, which a headless run cannot. The user's own need no answer.
        (host.home / folder).symlink_to(host.workspace / folder)
    known = {*cases, "flat", "lost"}
    assert names_in(host.turn()) & known == {key for key, case in cases.items() if case.loads}
    fix(host)
    mended = {key for key, case in cases.items() if case.loads or case.level is not None}
    assert names_in(host.turn()) & known == mended | {"flat", "lost"}


def test_claude_code_gives_a_subagent_the_tools_that_we_say(claude_code):
    def tools_of(name):
        turn = claude_code.turn(
            call("Agent", subagent_type=name, prompt="Go.", description="Go", run_in_background=False)
        )
        own = [offered_tools(it) for it in turn.requests if "You are a grader." in text_of(it["system"])]
        return set(own[0]) if own else set()

    names = ("allowed", "disallowed", "lower", "mixed", "all", "dashes", "toolmap")
    claude_code.write(files_of({it: CLAUDE_SUBAGENTS[it] for it in names}, ".claude/agents"))
    probed = {"Read", "Grep", "Write"}
    assert [tools_of(f"z{it}") & probed for it in ("lower", "mixed", "all", "toolmap")] == [
        set(),
        {"Read"},
        set(),
        set(),
    ]
    assert all("Write" in tools_of(f"z{it}") for it in ("allowed", "disallowed", "dashes"))
    fix(claude_code)
    assert [tools_of(f"z{it}") for it in ("allowed", "dashes", "lower", "mixed")] == [{"Read"}] * 2 + [
        {"Read", "Grep"}
    ] * 2
    assert ["Write" in tools_of(it) for it in ("zdisallowed", "zall")] == [False, True]


def test_claude_code_loads_a_plugins_broken_subagent_with_every_tool(claude_code):
    files = files_of({"samples": CLAUDE_SUBAGENTS["samples"]}, "agents")
    claude_code.write(files | {".claude-plugin/plugin.json": '{"name": "mill"}'})
    flags = ["--plugin-dir", "."]
    assert "mill:zsamples: Agent from mill plugin (Tools: All tools)" in claude_code.turn(flags=flags).prompt
    fix(claude_code)
    assert "</example> (Tools: Read)" in claude_code.turn(flags=flags).prompt


def test_claude_code_gets_rules_imports_commands_and_memory_after_their_repair(claude_code):
    rules = {"globs": 'globs: "src/*.ts"', "star": "paths:\n  - **/*.ts", "dot": "paths: ./src/**"}
    rules |= {"flow": "paths: [**/*.ts]", "back": "paths: src\\*.ts"}
    claude_code.write({f".claude/rules/{name}.md": f"---\n{key}\n---\nMARK-{name}\n" for name, key in rules.items()})
    claude_code.write(
        {
            ".claude/CLAUDE.md": "@docs/style.md\n\n@more.md。\n",
            "docs/style.md": "MARK-style\n",
            ".claude/more.md": "MARK-more\n",
            ".claude/rules/cursor.mdc": "MARK-cursor\n",
            ".claude/CLAUDE.local.md": "MARK-local\n",
            "src/CLAUDE.md": "MARK-nested\n",
            "src/a.ts": "x\n",
            ".claude/commands/bale.md": "---\ndescription: Bale #MARK-hash\nargument-hint: n\n---\nBale <$1>.\n",
            ".claude/skills/price/SKILL.md": SKILL.format("price", "") + "A skein costs <$1>.\n",
            ".claude/skills/shy/SKILL.md": SKILL.format("shy", "when_to_use: MARK-shy\n"),
            ".claude/skills/shy/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n",
            ".claude/agents/keeper.md": agent(name="keeper"),
            ".claude/agent-memory/keeper/MEMORY.md": "MARK-memory\n",
        }
    )

    def seen():
        turn = claude_code.turn(
            call("Read", file_path=str(claude_code.workspace / "src/a.ts")),
            *(call("Skill", skill=it, args="one two") for it in ("bale", "price")),
            call("Agent", subagent_type="keeper", prompt="Go.", description="Go", run_in_background=False),
            flags=["--allowedTools", "Skill"],
        )
        first, all_sent = (set(re.findall(r"MARK-(\w+)", text_of(it))) for it in (turn.requests[0], turn.requests))
        return first, all_sent - first, set(re.findall(r"(?:Bale|costs) <.+?>", text_of(turn.requests)))

    assert seen() == ({"globs", "star", "shy"}, {"nested"}, {"Bale <two>", "costs <two>"})
    fix(claude_code)
    at_the_start = {"style", "more", "cursor", "local", "hash"}
    assert seen() == (at_the_start, {*rules, "nested", "memory"}, {"Bale <one>", "costs <$1>"})


def test_codex_lists_a_manual_only_skill_until_it_has_a_policy(codex):
    codex.write({".agents/skills/zshy/SKILL.md": SKILL.format("zshy", "disable-model-invocation: true\n")})
    assert "shy" in names_in(codex.turn())
    fix(codex)
    assert "shy" not in names_in(codex.turn())


def test_gemini_cli_runs_a_command_only_after_its_repair(gemini_cli):
    names = ("bom", "escape", "misspelt")
    gemini_cli.write(files_of({it: GEMINI_COMMANDS[it] for it in names}, ".gemini/commands", ".toml"))
    gemini_cli.write({".gemini/skills/zshy/SKILL.md": SKILL.format("zshy", "disable-model-invocation: true\n")})
    turn = gemini_cli.turn(prompt="/zbom")
    assert "Grade zbom" not in turn.prompt
    assert "zshy" in turn.prompt
    fix(gemini_cli)
    assert "Grade zescape by \\d+" in gemini_cli.turn(prompt="/zescape").prompt


def test_openclaw_lists_a_flat_skill_only_after_its_move(openclaw):
    openclaw.write({"SOUL.md": "Be brief.\n", "skills/zflat.md": SKILL.format("zflat", "")})
    openclaw.write({"skills/zmoved.md": SKILL.format("zmoved", "")})
    assert openclaw.evolvelint("--fix", "--level", "1", "skills/zmoved.md").returncode == 0
    assert names_in(openclaw.turn()) & {"flat", "moved"} == {"moved"}
