"""A table of hooks, in the layout that the coding agents share: events, then groups with a matcher, then hooks."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from evolvelint.formats.data_file import KeyPath
from evolvelint.formats.english import counted
from evolvelint.formats.near_miss import meant_key
from evolvelint.hosts.configs.files import NEWER, ConfigFile, approved
from evolvelint.hosts.configs.matchers import Matching, dead_part
from evolvelint.hosts.configs.scripts import Folders, script_fault
from evolvelint.hosts.configs.shapes import Misfit, items, members, misfits, named, shown, value_at

# Names that different hosts give to one event.
_SAME_EVENTS = (
    ("PreToolUse", "BeforeTool"),
    ("PostToolUse", "AfterTool"),
    ("UserPromptSubmit", "BeforeAgent"),
    ("Stop", "AfterAgent"),
    ("PreCompact", "PreCompress"),
)
_SKIPPED = "skip this hook"


class Dialect(NamedTuple):
    events: tuple[str, ...]
    types: Mapping[str, Any]  # the shape of a hook of each type
    matching: Mapping[str, Matching]  # by event
    strict_events: Sequence[str] = ()  # under these, a wrong shape makes the host refuse the file
    matcher: Any = str
    lets_hooks_be_missing: bool = False  # a group without `hooks` is then empty, and no wrong shape
    idle_types: Sequence[str] = ()  # accepted, and never run


def count_hooks(table: object) -> int:
    """How many hooks were meant, whatever their shape."""
    groups = (group for _, it in members(table) for group in (it if isinstance(it, list) else [it]))
    return sum(
        len(items(it.get("hooks"))) or int("hooks" not in it or bool(it["hooks"]))
        for it in groups
        if isinstance(it, dict)
    )


def judge_hooks(file: ConfigFile, keys: KeyPath, dialect: Dialect, folders: Folders) -> None:
    for event, groups in members(value_at(file.value, *keys)):
        at = (*keys, event)
        if event not in dialect.events:
            _unknown_event(file, at, dialect)
        elif isinstance(groups, list):
            for index, group in enumerate(groups):
                _judge_group(file, (*at, index), group, dialect, folders)
        elif groups is not None:
            is_group = isinstance(groups, dict) and ("hooks" in groups or "command" in groups)
            reason = f"{named(at)} must be a list"
            _wrong_layout(file, at, event, reason, dialect, ("[", "]") if is_group else None)


def _unknown_event(file: ConfigFile, at: KeyPath, dialect: Dialect) -> None:
    event = str(at[-1])
    groups = value_at(file.value, *at)
    # Anything but a list of groups may be a comment or a setting, unless its key reads like an event.
    is_like_an_event = bool(groups and re.match(r"(?i:pre|post|before|after|on)[A-Z_-]", event))
    number = count_hooks({event: items(groups)}) or int(is_like_an_event)
    # A leading underscore is how people switch an event off.
    if not number or not event[:1].isalpha():
        return
    others = (name for names in _SAME_EVENTS if event in names for name in names if name in dialect.events)
    stems = (event, event.removesuffix("ted"), event.removesuffix("ed"), event.removeprefix("on").removeprefix("On"))
    meant = next(others, None) or next(filter(None, (meant_key(it, dialect.events) for it in stems)), None)
    reason = f'it has no event "{shown(event)}"' + (f"; the name is {meant}" if meant else "")
    file.part("hook", shown(event), reason)
    file.add(
        at,
        "skip these hooks" if number > 1 else _SKIPPED,
        reason,
        "unknown-event",
        kind="hook",
        severity="error" if meant else "warning",
        lost=(counted(number, "hook"),),
        repair=approved(f"rename it to {meant}", file.moving(at, (*at[:-1], meant))) if meant else None,
        proposal=f"list them under {meant}" if meant else NEWER,
    )


def _judge_group(file: ConfigFile, at: KeyPath, group: Any, dialect: Dialect, folders: Folders) -> None:
    event = str(at[-2])
    if not isinstance(group, dict):
        _wrong_layout(file, at, event, f"{named(at)} must be an object with a list of `hooks`", dialect, None)
    elif "hooks" not in group:
        reason = f"{named(at)} has no list of `hooks`, which is where a command belongs"
        # A matcher beside the command would be wrapped with it, and the hook would then run for every tool.
        wrap = ('{"hooks": [', "]}") if "command" in group and "matcher" not in group else None
        lenient = dialect._replace(strict_events=()) if dialect.lets_hooks_be_missing else dialect
        _wrong_layout(file, at, event, reason, lenient, wrap)
    elif not isinstance(group["hooks"], list):
        wrap = ("[", "]") if isinstance(group["hooks"], dict) else None
        _wrong_layout(file, (*at, "hooks"), event, f"{named((*at, 'hooks'))} must be a list", dialect, wrap)
    else:
        wrong = list(misfits(group, {"matcher": dialect.matcher}, at))
        dead = _note_misfits(file, wrong, event, dialect) or _dead_matcher(file, at, dialect)
        for index, hook in enumerate(group["hooks"]):
            place = (*at, "hooks", index)
            misshapen = _note_misfits(file, list(_hook_misfits(hook, place, dialect)), event, dialect)
            file.part("hook", event, dead or misshapen or _cannot_run(file, place, event, dialect, folders))


def _wrong_layout(
    file: ConfigFile, at: KeyPath, event: str, reason: str, dialect: Dialect, wrap: tuple[str, str] | None
) -> None:
    repair = approved("put it in a list", file.wrapping(at, *wrap)) if wrap else None
    advice = 'write it as {"matcher": ..., "hooks": [{"type": "command", "command": ...}]} in a list'
    if event in dialect.strict_events:
        file.refuse(at, reason, "layout", repair, proposal=advice)
    else:
        file.part("hook", event, reason)
        file.add(at, _SKIPPED, reason, "layout", kind="hook", repair=repair, proposal=advice)


def _hook_misfits(hook: Any, at: KeyPath, dialect: Dialect) -> Iterator[Misfit]:
    wrong = list(misfits(hook, {"type!": set(dialect.types)}, at))
    if wrong and wrong[0].cause == "missing" and "command" in hook:
        wrong = [wrong[0]._replace(meant="command")]
    yield from wrong or misfits(hook, dialect.types[hook["type"]], at)


def _note_misfits(file: ConfigFile, wrong: Sequence[Misfit], event: str, dialect: Dialect) -> str | None:
    for misfit in wrong:
        if event in dialect.strict_events:
            file.misfit(misfit)
        else:
            file.misfit(misfit, _SKIPPED, kind="hook")
    return wrong[0].reason if wrong else None


def _dead_matcher(file: ConfigFile, group: KeyPath, dialect: Dialect) -> str | None:
    """Why no call fits the group's matcher. A matcher that is dead only in part is noted too."""
    at, matching = (*group, "matcher"), dialect.matching.get(str(group[-2]))
    matcher, hooks = value_at(file.value, *at), value_at(file.value, *group, "hooks")
    if not (matching and matcher and hooks and (dead := dead_part(matcher, matching))):
        return None
    file.add(
        at,
        "skip this hook for every call" if dead.is_whole else "skip this hook for some calls that it names",
        dead.reason,
        "matcher",
        kind="hook",
        severity="error" if dead.is_whole else "warning",
        lost=(counted(len(hooks), "hook"),) if dead.is_whole else (),
        repair=approved("correct the matcher", file.setting(at, dead.meant)) if dead.meant else None,
        proposal=matching.advice,
    )
    return dead.reason if dead.is_whole else None


def _cannot_run(file: ConfigFile, at: KeyPath, event: str, dialect: Dialect, folders: Folders) -> str | None:
    hook = value_at(file.value, *at)
    if hook["type"] in dialect.idle_types:
        reason = f'it runs no hooks of the type "{hook["type"]}"'
        file.add((*at, "type"), _SKIPPED, reason, "idle-type", kind="hook", severity="warning", proposal=NEWER)
        return reason
    if "if" in dialect.types[hook["type"]] and hook.get("if") and "Tool" not in event and "Permission" not in event:
        reason = f"`if` tests a tool call, and {event} has none"
        file.add((*at, "if"), _SKIPPED, reason, "condition", kind="hook", severity="warning", proposal="remove `if`")
        return reason
    if hook["type"] != "command" or hook.get("shell") == "powershell":
        return None
    if not (fault := script_fault(file.host, hook["command"], folders, hook.get("args"))):
        return None
    repair = approved(fault.advice, fault.edits)
    if fault.command:
        repair = approved("start it through its interpreter", file.setting((*at, "command"), fault.command))
    more = {"kind": "hook", "severity": "warning", "proposal": fault.advice, "repair": repair}
    file.add((*at, "command"), "fail to run this hook", fault.reason, fault.cause, **more)
    return fault.reason
