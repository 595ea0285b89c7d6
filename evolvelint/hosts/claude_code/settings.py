"""The settings of Claude Code that decide what it loads: the user's, then the project's, then the local ones."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from evolvelint.hosts.base import Host
from evolvelint.hosts.skill_files import once
from evolvelint.hosts.surroundings import in_home, view_of

_DEFAULT_FRACTION = 0.01
_SMALL_WINDOW_CHARS = 8000
_SMALL_WINDOW_MODEL = r"claude-(3|[a-z]+-4-[0-6]\b)(?!.*\[1m\])"
_OVERRIDES = ("on", "name-only", "user-invocable-only", "off")
_IS_VALID: Mapping[str, Callable[[Any], bool]] = {
    "skillListingBudgetFraction": lambda value: type(value) in (int, float) and 0 < value <= 1,
    "skillListingMaxDescChars": lambda value: type(value) is int and value > 0,
    "skillOverrides": lambda value: isinstance(value, dict) and all(it in _OVERRIDES for it in value.values()),
    "claudeMdExcludes": lambda value: isinstance(value, list) and all(isinstance(it, str) for it in value),
    "disableBundledSkills": lambda value: isinstance(value, bool),
    "enabledPlugins": lambda value: isinstance(value, dict),
    "env": lambda value: isinstance(value, dict),
    "model": lambda value: isinstance(value, str),
}


class Settings(NamedTuple):
    paths: tuple[str, ...]
    values: Mapping[str, Any]


def config_folder(host: Host) -> str | None:
    return in_home(host, ".claude", "CLAUDE_CONFIG_DIR")


@once
def settings(host: Host) -> Settings:
    """Lists and tables add up over the files, and any other value is the last file's."""
    user = config_folder(host)
    places = [posixpath.normpath(f"{user}/settings.json")] if user else []
    paths: list[str] = []
    values: dict[str, Any] = {}
    for path in dict.fromkeys([*places, ".claude/settings.json", ".claude/settings.local.json"]):
        found = json_object(host, path)
        # One value of the wrong type makes Claude Code pass over the whole file.
        if found is None or not all(is_valid(found[key]) for key, is_valid in _IS_VALID.items() if key in found):
            continue
        paths.append(path)
        for key in _IS_VALID.keys() & found.keys():
            if isinstance(value := found[key], dict):
                values[key] = values.get(key, {}) | value
            else:
                values[key] = values.get(key, []) + value if isinstance(value, list) else value
    return Settings(tuple(paths), values)


def json_object(host: Host, path: str) -> dict[str, Any] | None:
    try:
        value = json.loads(view_of(host.workspace, path).read(path).text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def list_budget(host: Host) -> int:
    """The characters that the skill list may take."""
    values = settings(host).values
    variables = {**host.environ, **values.get("env", {})}
    if re.fullmatch(r"[1-9]\d{0,11}", fixed := str(variables.get("SLASH_COMMAND_TOOL_CHAR_BUDGET"))):
        return int(fixed)
    is_small = re.search(_SMALL_WINDOW_MODEL, str(variables.get("ANTHROPIC_MODEL") or values.get("model")))
    usual = _SMALL_WINDOW_CHARS if is_small else host.limits["skill_catalog_chars"].value
    fraction: float = values.get("skillListingBudgetFraction", _DEFAULT_FRACTION)
    return round(usual * fraction / _DEFAULT_FRACTION)
