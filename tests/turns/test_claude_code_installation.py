"""What we say of a Claude Code installation is what the real program sends."""

import json
import re

import pytest
from host_views import host_of

SETTINGS = ".claude/settings.json"
# Each case has files, and those of them that reach the agent. A file's text names it.
INSTRUCTIONS = {
    "fallback": ({"AGENTS.md": "", ".claude/AGENTS.md": ""}, ["AGENTS.md", ".claude/AGENTS.md"]),
    "hidden": ({"AGENTS.md": "", "CLAUDE.md": ""}, ["CLAUDE.md"]),
    "hidden by local": ({"AGENTS.md": "", "CLAUDE.local.md": ""}, ["CLAUDE.local.md"]),
    "hidden from above": ({"AGENTS.md": "", ".claude/keep": None, "~/CLAUDE.md": ""}, []),
    "not hidden by the user's": ({"AGENTS.md": "", ".claude/keep": None, "~/.claude/CLAUDE.md": ""}, ["AGENTS.md"]),
    "not hidden by an empty one": ({"AGENTS.md": "", "CLAUDE.md": None}, ["AGENTS.md"]),
    "imports": (
        {"CLAUDE.md": "@a.md @b.mdc @c.jsonl @规则2.md @./规则3.md @d.py\n@my notes.md\n"}
        | dict.fromkeys(["a.md", "b.mdc", "c.jsonl", "规则2.md", "规则3.md", "d.py", "my notes.md"], ""),
        ["CLAUDE.md", "a.md", "规则3.md", "d.py"],
    ),
    "rules": (
        {".claude/rules/all.md": "", ".claude/rules/some.md": "---\npaths: [src/**]\n---\n"},
        [".claude/rules/all.md"],
    ),
}


def marked(files):
    return {path: "" if text is None else f"{text}Text of <{path}>.\n" for path, text in files.items()}


def model(claude_code):
    return host_of(claude_code.workspace, "claude-code", claude_code.environ)


def skill(length=200, extra=""):
    return f"---\ndescription: {('Grades wool. ' * 200)[: length - 1]}.\n{extra}---\nWeigh it.\n"


def listing(turn):
    """Each listed name, and its description."""
    return dict(re.findall(r"(?m)^- ([\w:-]*wool[\w-]*)(?:: (.*))?$", turn.prompt))


@pytest.mark.parametrize(("files", "sent"), INSTRUCTIONS.values(), ids=INSTRUCTIONS)
def test_instruction_files(claude_code, files, sent):
    claude_code.write(marked(files))
    prompt = claude_code.turn().prompt
    assert sorted(path for path in files if f"<{path}>" in prompt and path[0] != "~") == sorted(sent)
    assert sorted(it.path for it in model(claude_code).files() if it.status == "whole") == sorted(sent)


def test_an_excluded_file_is_not_sent(claude_code):
    files = marked({"CLAUDE.md": "", ".claude/rules/old.md": ""})
    claude_code.write(files | {"~/.claude/settings.json": json.dumps({"claudeMdExcludes": ["**/{old,older}.md"]})})
    assert re.findall("Text of <(.*)>", claude_code.turn().prompt) == ["CLAUDE.md"]
    assert [it.path for it in model(claude_code).files()] == ["CLAUDE.md"]


def test_an_imported_memory_is_sent_whole(claude_code):
    memory = "".join(f"- Fact {number}.\n" for number in range(300))
    claude_code.write({"CLAUDE.md": "@memory/MEMORY.md\n", "memory/MEMORY.md": memory})
    assert "- Fact 299." in claude_code.turn().prompt
    assert claude_code.evolvelint("--select", "memory-size").stdout.startswith("No problems")


def test_the_skill_list_holds_the_home_and_commands_and_follows_the_settings(claude_code):
    overrides = {"wool-off": "off", "wool-bare": "name-only"}
    claude_code.write(
        {f".claude/skills/wool-{name}/SKILL.md": skill() for name in ("plain", "off", "bare", "both")}
        | {".claude/skills/wool-later/SKILL.md": skill(extra="paths: src/**\n")}
        | {".claude/commands/wool-both.md": skill(50), ".claude/commands/shed/wool-sweep.md": skill(50)}
        | {"~/.claude/skills/wool-home/SKILL.md": skill(50)}
        | {SETTINGS: json.dumps({"skillOverrides": overrides, "skillListingMaxDescChars": 100})}
    )
    sizes = {"wool-home": 50, "wool-bare": 0, "wool-both": 100, "wool-plain": 100, "shed:wool-sweep": 50}
    assert {name: len(text) for name, text in listing(claude_code.turn()).items()} == sizes
    expected = [len(f"- {name}\n") + (size and size + 2) for name, size in sizes.items()]
    assert [size for _, size in model(claude_code).catalog().entries] == expected


@pytest.mark.parametrize("settings", [{}, {"skillListingBudgetFraction": 0.005}])
def test_as_many_descriptions_are_dropped_as_we_say(claude_code, settings):
    places = (".claude/skills/wool-{}/SKILL.md", ".claude/commands/wool-{}.md", "~/.claude/skills/wool-{}/SKILL.md")
    claude_code.write({places[n % 3].format(n): skill(900) for n in range(36)} | {SETTINGS: json.dumps(settings)})
    bare = [name for name, text in listing(claude_code.turn()).items() if not text]
    assert len(bare) == len(model(claude_code).catalog().undescribed) > 0
