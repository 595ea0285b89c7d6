"""Invented subagents and commands, each with what the real host made of it. tests/turns holds the hosts to this."""

from typing import NamedTuple


class Case(NamedTuple):
    """`@` in the text stands for the case's name. `level` is that of the repair after which it loads as meant."""

    text: str | bytes
    loads: bool = True
    cause: str | None = None
    level: int | None = None


def agent(extra="", description="Grades wool.", name="@"):
    return f"---\nname: {name}\ndescription: {description}\n{extra}---\nYou are a grader.\n"


def files_of(cases, folder, suffix=".md"):
    def filled(name, text):
        if isinstance(text, bytes):
            return text.decode("utf-16").replace("@", name).encode("utf-16")
        return text.replace("@", name)

    return {f"{folder}/z{name}{suffix}": filled(f"z{name}", case.text) for name, case in cases.items()}


SAMPLES = 'Grades wool. Examples: <example>\nContext: A fleece came.\nuser: "Grade it"\nassistant: "Yes"\n</example>'
GUARD = 'hooks:\n  PreToolUse:\n    - matcher: Bash\n      hooks:\n        - {}command: "true"\n'
SOUND_GUARD = GUARD.format("type: command\n          ")

CLAUDE_SUBAGENTS = {
    "sound": Case(agent("tools: Read, Bash(git add:*), mcp__mill__weigh\nmodel: haiku\ncolor: mauve\nowner: Ines\n")),
    "colon": Case(agent(description="Use when: asked")),
    "bom": Case("\ufeff" + agent()),
    "crlf": Case(agent().replace("\n", "\r\n")),
    "tab": Case(agent("tools:\n\t- Read\n")),
    "twice": Case(agent("description: Grades fleece.\n")),
    "spaced": Case(agent(name="@ Of Wool")),
    "newtool": Case(agent("tools: Loom\n")),
    "guarded": Case(agent(SOUND_GUARD)),
    "otherhooks": Case(agent("hooks:\n  pre: echo a\n")),
    "utf16": Case(agent().encode("utf-16"), False, "encoding", 0),
    "blank": Case("\n" + agent(), False, "misplaced", 0),
    "blankguarded": Case("\n" + agent(SOUND_GUARD), False, "misplaced", 2),
    "unclosed": Case("---\nname: @\ndescription: Grades wool.\n\n# Grader\n\nYou are one.\n", False, "unclosed", 0),
    "samples": Case(agent("tools: Read\n", SAMPLES), False, "unindented", 1),
    "samplescrlf": Case(agent("", SAMPLES).replace("\n", "\r\n"), False, "unindented", 1),
    "bare": Case("# Grader\n\nYou are a grader of raw wool.\n", False, "no-frontmatter", 2),
    "noname": Case("---\ndescription: Grades wool.\n---\nGrade.\n", False, "no-name", 1),
    "emptyname": Case(agent(name=""), False, "no-name", 1),
    "capital": Case(agent().replace("description", "Description"), False, "no-description", 1),
    "when": Case(agent().replace("description", "when_to_use"), False, "no-description", 1),
    "nodescription": Case("---\nname: @\n---\nGrades each raw fleece.\n", False, "no-description", 2),
    "list": Case(agent(description="[Grades wool]"), False, "not-text", 0),
    "number": Case(agent(name="12"), False, "no-name"),
    "namecolon": Case(agent(name="@:x"), False, "name"),
    "namedash": Case(agent(name="-@"), False, "name"),
    "namelong": Case(agent(name="@" + "x" * 256), False, "name"),
    "hookstext": Case(agent("hooks: x\n"), False, "hooks"),
    "hooksuntyped": Case(agent(GUARD.format("")), False, "hooks"),
    "hookstray": Case(agent("PreToolUse:\n  - hooks: []\n"), False, "hooks"),
    "hooksrelated": Case(agent("related:\n  hooks: [weigh]\n"), False, "hooks"),
    "hooksnoted": Case(agent("metadata:\n  hooks: [weigh]\n")),
    "large": Case(agent() + "x\n" * 530_000, False, "size"),
    "hash": Case(agent(description="Grades bale #4 only"), True, "hash", 0),
    "dashes": Case(agent("tools: Read\n", "Grades --- wool"), True, "dashes", 0),
    "allowed": Case(agent("allowed-tools: Read\n"), True, "near-miss", 2),
    "disallowed": Case(agent("disallowed-tools: Write\n"), True, "near-miss", 2),
    "lower": Case(agent("tools: read, grep\n"), True, "no-tools", 2),
    "mixed": Case(agent("tools: [Read, grep]\n"), True, "tool-name", 2),
    "all": Case(agent("tools: All tools\n"), True, "no-tools", 2),
    "toolmap": Case(agent("tools:\n  read: true\n"), True, "no-tools"),
    "memory": Case(agent("memory: true\n"), True, "value"),
}


def role(extra="", instructions='developer_instructions = "Grade."\n'):
    return f'name = "@"\ndescription = "Grades wool."\n{instructions}{extra}'


CODEX_SUBAGENTS = {
    "sound": Case(role('sandbox_mode = "read-only"\n')),
    "bom": Case("\ufeff" + role()),
    "syntax": Case(role("model = \n"), False, "syntax"),
    "noname": Case(role().partition("\n")[2], False, "no-name", 1),
    "misspelt": Case(role(instructions='instructions = "Grade."\n'), False, "no-developer_instructions", 1),
    "blank": Case(role().replace("Grade.", " "), False, "no-developer_instructions"),
    "tools": Case(role('tools = ["Read"]\n'), False, "value"),
    "color": Case(role('color = "red"\n'), False, "value"),
    "effort": Case(role('reasoning_effort = "low"\n'), False, "value"),
    "sandbox": Case(role('sandbox_mode = "readonly"\n'), False, "value"),
}

GEMINI_SUBAGENTS = {
    "sound": Case(agent("tools: [read_file, search_file_content, mcp_mill_weigh]\ntemperature: 0.2\n")),
    "bom": Case("\ufeff" + agent()),
    "colon": Case(agent(description="Use when: asked"), False, "colon", 0),
    "noname": Case("---\ndescription: Grades wool.\n---\nGrade.\n", False, "no-name", 1),
    "capital": Case(agent(name="@ Grader"), False, "name", 2),
    "text": Case(agent("tools: read_file, glob\n"), False, "value", 1),
    "foreigntool": Case(agent("tools: [Read]\n"), False, "tool-name"),
    "color": Case(agent("color: red\n"), False, "key", 2),
    "unknown": Case(agent("owners:\n  - Ines\n"), False, "unknown", 2),
    "turns": Case(agent("maxTurns: 3\n"), False, "near-miss", 2),
}

GEMINI_COMMANDS = {
    "sound": Case('description = "Grades."\nprompt = "Grade @ {{args}}"\n'),
    "bom": Case('\ufeffprompt = "Grade @"\n', False, "encoding", 0),
    "escape": Case('prompt = """\nGrade @ by \\d+\n"""\n', False, "syntax", 1),
    "misspelt": Case('template = "Grade @"\n', False, "no-prompt", 1),
    "table": Case('[command]\nprompt = "Grade @"\n', False, "no-prompt"),
    "arguments": Case('prompt = "Grade @ $ARGUMENTS"\n', True, "placeholder", 1),
}

# Each host's cases: the folder, the files' ending and the cases.
TABLES = {
    "claude-code": (".claude/agents", ".md", CLAUDE_SUBAGENTS),
    "codex": (".codex/agents", ".toml", CODEX_SUBAGENTS),
    "gemini-cli": (".gemini/agents", ".md", GEMINI_SUBAGENTS),
    "gemini-cli commands": (".gemini/commands", ".toml", GEMINI_COMMANDS),
}
