"""The guard's entries in Claude Code's settings file."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from evolvelint.formats.json_edit import value_start
from evolvelint.formats.jsonl import parse_json
from evolvelint.write_guard.protocol import AFTER, BEFORE, WRITING_TOOLS

SETTINGS_PATH = ".claude/settings.json"
# Any tool can be high-stakes, so every call is shown to the guard.
_MATCHERS = {BEFORE: ".*", AFTER: "|".join(WRITING_TOOLS)}
_OUR_COMMAND = r"""evolvelint['"]?\s(.*\s)?hook(\s|$)"""


class Installed(NamedTuple):
    """Our hooks as (event, matcher, command), and whether the file switches every hook off."""

    hooks: frozenset[tuple[str, str, str]]
    disabled: bool


class Unusable(Exception):
    """The file is not one that entries can be added to."""


def guard_in(text: str) -> Installed:
    settings = parse_json(text).value
    if not isinstance(settings, dict):
        return Installed(frozenset(), False)
    return Installed(frozenset(_our_hooks(settings.get("hooks"))), bool(settings.get("disableAllHooks")))


def with_guard(text: str, command: str) -> str:
    """The settings with the missing entries spliced in; every byte that was there stays."""
    text = text if text.strip() else text + "{}\n"
    row = parse_json(text)
    if row.problem:
        raise Unusable(f"line {row.line}: {row.problem}")
    present = {event for event, _, _ in guard_in(text).hooks}
    for event, matcher in _MATCHERS.items():
        if event not in present:
            entry = {"matcher": matcher, "hooks": [{"type": "command", "command": command}]}
            text = _with_entry(text, event, entry)
    return text


def _our_hooks(events: Any) -> Iterator[tuple[str, str, str]]:
    for event, groups in events.items() if isinstance(events, dict) else ():
        for group in _objects(groups):
            commands = (str(hook.get("command")) for hook in _objects(group.get("hooks")))
            yield from ((event, str(group.get("matcher")), it) for it in commands if re.search(_OUR_COMMAND, it))


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _with_entry(text: str, event: str, entry: object) -> str:
    at, name = value_start(text, 0, ()), "the top level"
    for key, whole in (("hooks", {event: [entry]}), (event, [entry])):
        if text[at] != "{":
            raise Unusable(f"{name} is not an object")
        if (member := value_start(text, at, [key])) == at:
            return _appended(text, at, f'"{key}": ', whole)
        at, name = member, f'"{key}"'
    if text[at] != "[":
        raise Unusable(f"{name} is not a list")
    return _appended(text, at, "", entry)


def _appended(text: str, start: int, label: str, value: object) -> str:
    """Add a last member to the object or list at `start`, laid out as the file is."""
    close = json.JSONDecoder().raw_decode(text, start)[1] - 1
    end = len(text[:close].rstrip())
    comma = "," if end > start + 1 else ""
    indented = re.search(r'\n([ \t]+)"', text)
    if comma and "\n" not in text[start:close]:
        return f"{text[:end]}, {label}{json.dumps(value)}{text[end:]}"
    step = indented[1] if indented else "  "
    line = text[text.rfind("\n", 0, start) + 1 : start]
    outer = ("\r\n" if "\r\n" in text else "\n") + line[: len(line) - len(line.lstrip())]
    member = f"\n{label}{json.dumps(value, indent=step)}".replace("\n", outer + step)
    return text[:end] + comma + member + ("" if "\n" in text[end:close] else outer) + text[end:]
