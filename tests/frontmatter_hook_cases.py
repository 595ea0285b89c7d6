"""Invented hooks in frontmatter, with what Claude Code made of them. tests/turns holds the host to this."""

from typing import NamedTuple

PATHS = {"skill": ".claude/skills/oven/SKILL.md", "command": ".claude/commands/oven.md"}
PATHS["subagent"] = ".claude/agents/oven.md"
SCRIPT = {".claude/skills/oven/mark.sh": "touch $HOME/ran\n"}


class Case(NamedTuple):
    """With no `cause` the hook runs. With one it does not, and does after the repair if it `is_repaired`."""

    hooks: str
    cause: str | None = None
    is_repaired: bool = False


def event(name="PreToolUse", matcher="Bash", command="touch $HOME/ran", more=""):
    hook = f"        - type: command\n          command: {command}\n{more}"
    return f"  {name}:\n    - matcher: {matcher}\n      hooks:\n{hook}"


def files_of(kind, case):
    return SCRIPT | {PATHS[kind]: f"---\nname: oven\ndescription: Heats the oven.\nhooks:\n{case.hooks}---\nHeat.\n"}


QUOTED_TIMEOUT = event(command="sh -c true", more='          timeout: "5"\n')
CASES = {
    "sound": Case(event(command="sh .claude/skills/oven/mark.sh") + "  pre_bake: echo ready\n"),
    "matcher": Case(event(matcher="bash"), "matcher", True),
    "event": Case(event("PreToolUsed"), "unknown-event", True),
    "flat": Case("  PostToolUse:\n    - type: command\n      command: touch $HOME/ran\n", "layout"),
    "guard takes the rest": Case(QUOTED_TIMEOUT + event("PostToolUse"), "type", True),
    "path from the skill": Case(event(command="sh ./mark.sh"), "script-missing"),
    "variable of the body": Case(event(command="sh ${CLAUDE_SKILL_DIR}/mark.sh"), "variable"),
}
