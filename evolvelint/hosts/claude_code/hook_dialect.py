"""The events, types and matchers of Claude Code's hooks."""

from __future__ import annotations

from collections.abc import Iterator

from evolvelint.formats.data_file import KeyPath
from evolvelint.formats.english import counted
from evolvelint.hosts.configs.files import ConfigFile, approved
from evolvelint.hosts.configs.hooks import Dialect, count_hooks, judge_hooks
from evolvelint.hosts.configs.matchers import Matching
from evolvelint.hosts.configs.scripts import Folders
from evolvelint.hosts.configs.shapes import POSITIVE, URL, each, items, members, named, value_at

# A hook of these events may be what guards the permissions beside it, so one that cannot load voids its whole file.
GUARDS = ("PreToolUse", "PermissionRequest", "PreSkillShellCommand")
_SEARCHED_DEPTH = 4  # a stray guard was seen to count this far down, and not much further
_FREE_NAMES = (("env",), ("pluginConfigs",))  # the keys below these are the user's own
_TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest", "PermissionDenied")
EVENTS = (
    *_TOOL_EVENTS,
    *("PostToolBatch", "Notification", "UserPromptSubmit", "UserPromptExpansion", "SessionStart", "SessionEnd"),
    *("Stop", "StopFailure", "Interrupt", "SubagentStart", "SubagentStop", "PreCompact", "PostCompact", "Setup"),
    *("PreModelSwitch", "PostModelSwitch", "TeammateIdle", "TaskCreated", "TaskCompleted", "Elicitation"),
    *("ElicitationResult", "ConfigChange", "WorktreeCreate", "WorktreeRemove", "InstructionsLoaded", "CwdChanged"),
    *("FileChanged", "DirectoryAdded", "MessageDisplay", "PreSkillShellCommand"),
)
TOOL_NAMES = (
    *("Agent", "Bash", "Edit", "Glob", "Grep", "NotebookEdit", "PowerShell", "Read", "Skill", "Task"),
    *("WebFetch", "WebSearch", "Write"),
)
TOOLS = Matching(
    TOOL_NAMES, separators="|,", advice="match the tool's name alone, and put a rule on its arguments in `if`"
)
_STARTS = Matching(("startup", "resume", "clear", "compact"), separators="|,", advice="name how the session starts")

_COMMON = {"timeout": POSITIVE, "once": bool, **each("if statusMessage", str)}
_MAY_FAIL = {**_COMMON, "onFailure": {"continue", "block"}}
DIALECT = Dialect(
    EVENTS,
    {
        "command": {"command!": str, "args": [str], "shell": {"bash", "powershell"}, **_MAY_FAIL}
        | each("async asyncRewake", bool),
        "prompt": {"prompt!": str, "model": str, "continueOnBlock": bool, **_COMMON},
        "agent": {"prompt!": str, "model": str, **_COMMON},
        "http": {"url!": URL, "headers": {"*": str}, "allowedEnvVars": [str], **_MAY_FAIL},
        "mcp_tool": {"server!": str, "tool!": str, "input": {}, **_MAY_FAIL},
    },
    {**dict.fromkeys(_TOOL_EVENTS, TOOLS), "SessionStart": _STARTS},
    strict_events=GUARDS,
)


def judge_table(file: ConfigFile, folders: Folders) -> None:
    """Judge the file's `hooks`, and any guard that stands outside it."""
    keys = ("hooks",)
    table = value_at(file.value, *keys)
    if any(isinstance(it, dict) for it in items(table)):
        file.refuse(keys, f"{named(keys)} must have a key for each event, and is a list", "layout")
    for key, value in members(table):
        if key not in EVENTS and (key == "hooks" or isinstance(value, dict)) and _holds_a_hook(value):
            file.refuse((*keys, key), f"{named((*keys, key))} is no event, and holds hooks", "layout")
    inner = value_at(table, "hooks")
    if isinstance(inner, dict) and inner.keys().isdisjoint(GUARDS) and (number := count_hooks(inner)):
        reason, lost = f"events stand directly in {named(keys)}, with no second `hooks`", (counted(number, "hook"),)
        file.add((*keys, "hooks"), "skip these hooks", reason, "layout", kind="hook", lost=lost)
    judge_hooks(file, keys, DIALECT, folders)
    for stray in () if file.refused else list(_stray_guards(file.value))[:1]:
        repair = approved("move it into `hooks`", file.moving(stray, ("hooks", stray[-1])))
        advice = "put it directly in `hooks`, or take it out of the file"
        file.refuse(stray, f"{named(stray)} does not stand directly in `hooks`", "layout", repair, proposal=advice)


def _stray_guards(value: object, keys: KeyPath = ()) -> Iterator[KeyPath]:
    """The guarding events that stand anywhere but directly in `hooks`."""
    children: list[tuple[str | int, object]] = [*members(value), *enumerate(items(value))]
    for key, child in children:
        if key in GUARDS and keys != ("hooks",):
            if child:
                yield (*keys, key)
        elif len(keys) < _SEARCHED_DEPTH and (*keys, key) not in _FREE_NAMES:
            yield from _stray_guards(child, (*keys, key))


def _holds_a_hook(value: object) -> bool:
    return any("command" in it for it in items(value_at(value, "hooks") or value) if isinstance(it, dict))
