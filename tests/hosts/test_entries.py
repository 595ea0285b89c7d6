"""Subagents, commands, rules, imports and stray files, against the verdicts that the real hosts gave."""

import json
import random

import pytest
from entry_cases import SAMPLES, TABLES, agent, files_of
from host_views import host_of
from support import commit_all, snapshot, write

import evolvelint
from evolvelint.cli.main import main
from evolvelint.formats.document import Document, replaced
from evolvelint.formats.run_on import run_on_description

CASES = [(table, name) for table, (_, _, cases) in TABLES.items() for name in cases]
PROJECT = {"CLAUDE.md": "# Mill\n"}
MANIFEST = {".claude-plugin/plugin.json": '{"name": "mill"}'}
SKILL = "---\nname: dye\ndescription: Dyes wool.\n---\n"
TOKEN = "ghp_" + "u7Kq2ZrT9wLm4XcV8bNd3HsJ6fGy1PaE5oRi"


def found(root, rule="agent-entry"):
    result = evolvelint.check(root)
    assert not result.errors
    return [it for it in result.findings if it.rule == rule]


def causes(root, files):
    return [(it.path, it.data["cause"], it.severity) for it in found(write(root, files))]


@pytest.mark.parametrize(("table", "name"), CASES)
def test_recorded_verdict_and_repair(tmp_path, table, name):
    folder, suffix, cases = TABLES[table]
    case, host = cases[name], table.split()[0]
    write(tmp_path, files_of({name: case}, folder, suffix))

    def loads():
        return [it.arrives for it in host_of(tmp_path, host).loads() if it.path.startswith(folder)]

    assert loads() == [case.loads]
    told = [(it.data["cause"], it.fix.level if it.fix and it.fix.level < 3 else None) for it in found(tmp_path)]
    assert told == ([(case.cause, case.level)] if case.cause else [])
    if case.level is not None:
        before = snapshot(tmp_path)
        evolvelint.fix(tmp_path, level=case.level, approve=lambda fix: True)
        assert (loads(), found(tmp_path)) == ([True], [])
        evolvelint.undo(tmp_path)
        assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    "files",
    [
        {".claude/agents/README.md": "# Our subagents\n", ".claude/agents/shared/terms.md": "Staple: length.\n"},
        {".claude/agents/a.md": agent(name="a") + "See terms.md.\n", ".claude/agents/terms.md": "Staple.\n"},
        {".claude/commands/a.md": "Grade $ARGUMENTS.\n", ".claude/commands/b.md": "---\n\nGrade it.\n\n---\n"},
        {".claude/commands/a.md": "---\nargument-hint: [a] [b]\n---\nMove $0 to $1.\n"},
        {".claude/skills/dye/SKILL.md": SKILL + "It costs $1.20, $2,000, \\$3 or $40. Run `awk '{print $1}'`.\n"},
        {
            ".claude/skills/dye/SKILL.md": SKILL,
            ".claude/skills/README.md": SKILL,
            ".claude/skills/terms.md": "Staple.\n",
        },
        {".claude/skills/dye/SKILL.md": SKILL, ".claude/commands/dye.md": SKILL},
        {"CLAUDE.md": "Read .claude/skills/dye.md first.\n", ".claude/skills/dye.md": "Use madder.\n"},
        {
            ".claude/rules/a.md": "---\nglobs: src/**\nalwaysApply: true\n---\nx\n",
            ".claude/rules/b.md": "---\nglobs:\n---\n",
        },
        {".claude/rules/a.md": "---\npaths: **/*.ts\n---\nx\n"},
        {"CLAUDE.md": "Ask @ines. We use @types/node, @scope/a.js, `@gone.md`, @~/mine.md and @CLAUDE.local.md.\n"},
        {".claude/CLAUDE.md": "@.claude/rules/a.md\n", ".claude/rules/a.md": "x\n"},
        {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "# Mill\n"},
        {"vendor/x/CLAUDE.md": "@gone.md\n", "tests/fixtures/x/CLAUDE.md": "@gone.md\n"},
        {".claude/worktrees/x/.claude/skills/a/SKILL.md": "x", ".claude/worktrees/x/CLAUDE.md": "@gone.md\n"},
        {"third_party/x/SKILL.md": "x", "inner/.git": "gitdir: ../x\n", "inner/skills/a/SKILL.md": "x"},
    ],
)
def test_silence(tmp_path, files):
    assert evolvelint.check(write(tmp_path, PROJECT | files)).findings == []


@pytest.mark.parametrize(
    ("files", "cause", "repaired"),
    [
        ({".claude/skills/dye.md": SKILL}, "misplaced", {".claude/skills/dye/SKILL.md": SKILL}),
        ({".claude/skills/dye/dye.md": SKILL}, "misplaced", {".claude/skills/dye/SKILL.md": SKILL}),
        ({".claude/agent/a.md": agent(name="a")}, "misplaced", {".claude/agents/a.md": agent(name="a")}),
        (
            {".claude/skill/dye/SKILL.md": SKILL, ".claude/skill/dye/vat.txt": "x"},
            "misplaced",
            {".claude/skills/dye/SKILL.md": SKILL, ".claude/skills/dye/vat.txt": "x"},
        ),
        ({".claude-plugin/commands/a.md": SKILL} | MANIFEST, "misplaced", {"commands/a.md": SKILL}),
        ({".claude/rules/a.mdc": "x\n"}, "misplaced", {".claude/rules/a.md": "x\n"}),
        (
            {".claude/rules/a.md": "---\npaths: [**/*.{ts,js}, lib/**]\n---\nx\n"},
            "pattern",
            {".claude/rules/a.md": '---\npaths: ["**/*.{ts,js}", "lib/**"]\n---\nx\n'},
        ),
        (
            {".claude/CLAUDE.md": "@docs/a.md.\r\n", "docs/a.md": "x"},
            "missing",
            {".claude/CLAUDE.md": "@../docs/a.md.\r\n"},
        ),
        (
            {".claude/commands/a.md": "Move $1 to $2.\n"},
            "argument-number",
            {".claude/commands/a.md": "Move $0 to $1.\n"},
        ),
        (
            {".claude/skills/dye/SKILL.md": SKILL + "It costs $2.\n"},
            "dollar",
            {".claude/skills/dye/SKILL.md": SKILL + "It costs \\$2.\n"},
        ),
        (
            {".claude/agents/a.md": agent(name="a"), ".claude/agent-memory/a/MEMORY.md": "- x\n"},
            "memory",
            {".claude/agents/a.md": agent(name="a").replace("name", "memory: project\nname")},
        ),
    ],
)
def test_repairs(tmp_path, files, cause, repaired):
    assert [it[1] for it in causes(tmp_path, PROJECT | files)] == [cause]
    evolvelint.fix(tmp_path, level=2, approve=lambda fix: True)
    assert found(tmp_path) == []
    assert {path: (tmp_path / path).read_bytes().decode() for path in repaired} == repaired


@pytest.mark.parametrize("path", [".claude/skills", ".claude/skills/dye", ".claude/agents/a.md", ".claude/commands"])
def test_a_link_that_became_text(tmp_path, path):
    files = {path: "../" * path.count("/") + "shared", "shared/x": ""}
    assert causes(tmp_path, files) == [(path, "link-as-text", "error")]


def test_a_hint_for_each_argument_is_quoted_as_one(tmp_path):
    write(
        tmp_path,
        {".claude/commands/a.md": '---\ndescription: |\n  Dyes: all\nargument-hint: "<bale>" ["vat"]\n---\nx\n'},
    )
    evolvelint.fix(tmp_path)
    fields = Document("a.md", (tmp_path / ".claude/commands/a.md").read_bytes()).frontmatter
    assert fields["argument-hint"] == '"<bale>" ["vat"]'


def test_a_file_that_links_also_lead_to_is_told_once_by_its_own_path(tmp_path):
    write(tmp_path, {".claude/agents/a.md": "\n" + agent(name="a")})
    (tmp_path / ".claude/agents/loop").symlink_to(".")
    assert causes(tmp_path, {}) == [(".claude/agents/a.md", "misplaced", "error")]


def test_an_import_that_git_ignores_is_each_persons_own(tmp_path):
    commit_all(write(tmp_path, {"CLAUDE.md": "@mine.md @gone.md\n", ".gitignore": "mine.md\n"}))
    assert [it.subject for it in found(tmp_path)] == ["gone.md"]


def test_a_template_is_only_noted(tmp_path):
    path = ".claude/agents/_template.md"
    assert causes(tmp_path, {path: agent(name="[name]")}) == [(path, "no-name", "info")]


def test_one_entry_hides_another(home):
    files = {f".claude/agents/{it}.md": agent(name="grader") + it for it in "ab"}
    files |= {".claude/skills/dye/SKILL.md": SKILL, ".claude/commands/dye.md": "Dye it.\n"}
    files |= {".claude/skills/card/SKILL.md": SKILL, "../.claude/skills/card/SKILL.md": SKILL + "Mine.\n"}
    files |= {"../.claude/agents/mine.md": agent(name="grader")}
    hidden = [".claude/agents/a.md", ".claude/commands/dye.md", ".claude/skills/card/SKILL.md"]
    assert causes(home / "work", files) == [(path, "shadowed", "warning") for path in hidden]


def test_a_home_subagent_is_warned_of_and_repaired_only_when_named(home):
    broken = {".claude/agents/a.md": "\n" + agent(name="a")}
    write(home, broken)
    assert [it[1:] for it in causes(home / "work", PROJECT)] == [("misplaced", "warning")]
    evolvelint.fix(home / "work")
    assert (home / ".claude/agents/a.md").read_text() == broken[".claude/agents/a.md"]
    evolvelint.fix(home / ".claude")
    assert (home / ".claude/agents/a.md").read_text() == agent(name="a")


@pytest.mark.parametrize("folder", ["", "plugins/mill/"])
@pytest.mark.parametrize("named", ["", "agents", "agents/a.md"])
def test_a_plugins_broken_subagent_gets_every_tool(tmp_path, folder, named):
    files = MANIFEST | {"agents/a.md": agent("tools: Read\n", SAMPLES, "a")}
    write(tmp_path, {folder + path: text for path, text in files.items()})
    (finding,) = found(tmp_path / (named and folder + named))
    assert finding.message.startswith("Claude Code loads this subagent with every tool and no description")


@pytest.mark.parametrize(
    "path", [".claude/agents/a.md", ".claude/commands/a.md", "api/CLAUDE.md", ".codex/agents/a.toml"]
)
def test_credentials(tmp_path, path):
    commit_all(write(tmp_path, PROJECT | {path: agent(name="a") + f"Use {TOKEN}\n"}))
    assert [it.path for it in found(tmp_path, "secret-exposed")] == [path]


@pytest.mark.parametrize(
    ("body", "is_missing"),
    [
        ("Read `references/vats.md`.", True),
        ("Run `${CLAUDE_SKILL_DIR}/tools/mix.py`.", True),
        ("Run `scripts/mix.py`.", False),
        ("For example, `references/vats.md`.", False),
        ("Write the result to `references/vats.md`.", False),
        ("Read `references/mordants.md`.", False),
    ],
)
def test_a_skills_own_files_in_backticks(tmp_path, body, is_missing):
    write(tmp_path, {".claude/skills/dye/SKILL.md": SKILL + body, "docs/mordants.md": ""})
    assert len(found(tmp_path, "skill-link")) == is_missing


def test_context_lists_each_kind_with_its_fate_and_budget(tmp_path, capsys):
    files = {".claude/agents/a.md": "\n" + agent(), ".claude/commands/b.md": SKILL, "api/CLAUDE.md": "x\n"}
    write(tmp_path, files | {".claude/rules/c.md": "---\npaths: api/**\n---\nx\n"})
    main(["context", str(tmp_path), "--format", "json"])
    loads = json.loads(capsys.readouterr().out)["hosts"][0]["loads"]
    assert {(it["kind"], it["fate"], it["budget"] and it["budget"]["name"]) for it in loads} == {
        ("subagent", "dropped", None),
        ("command", "loaded", "skill list"),
        ("rule", "loaded", None),
        ("nested file", "loaded", None),
    }


def test_the_last_line_names_what_is_not_judged(tmp_path, capsys):
    main([str(write(tmp_path, PROJECT | {".claude/output-styles/a.md": "x", ".cursorrules": "x"}))])
    assert capsys.readouterr().out.endswith(" Not judged: Cursor's files and output styles.\n")


def test_folding_a_description_keeps_every_word_and_the_other_keys():
    lines = ["<example>", "</example>", 'user: "a: b"', "Context: x", "", "  - y", "# z", "assistant: 'q", "\tw"]
    chance, folded = random.Random(13), 0
    for _ in range(300):
        written = "\n".join(["Grades: wool", *chance.choices(lines, k=chance.randint(1, 8)), "</example>"])
        document = Document(
            "a.md", agent("model: haiku\n", written, "a").replace("\n", chance.choice(["\n", "\r\n"])).encode()
        )
        if edits := run_on_description(document, ["name", "model"]).edits:
            fields = Document("a.md", replaced(document.text, [it[1:4] for it in edits]).encode())
            assert dict(fields.frontmatter) == {"name": "a", "description": written, "model": "haiku"}
            folded += 1
    assert folded > 250
