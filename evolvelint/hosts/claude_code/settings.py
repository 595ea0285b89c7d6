"""The settings of Claude Code that decide what it loads: the user's, then the project's, then the local ones."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from evolvelint.hosts.base import Host
from evolvelint.hosts.claude_code import settings_file
from evolvelint.hosts.skill_files import once
from evolvelint.hosts.surroundings import in_home, view_of

_DEFAULT_FRACTION = 0.01
_SMALL_WINDOW_CHARS = 8000
_SMALL_WINDOW_MODEL = r"claude-(3|[a-z]+-4-[0-6]\b)(?!.*\[1m\])"
_THAT_COUNT = frozenset(
    {
        "skillListingBudgetFraction",
        "skillListingMaxDescChars",
        "skillOverrides",
        "autoMemoryEnabled",
        "claudeMdExcludes",
    }
    | {"disableBundledSkills", "enabledPlugins", "env", "model"}
)


class Settings(NamedTuple):
    paths: tuple[str, ...]
    values: Mapping[str, Any]


def config_folder(host: Host) -> str | None:
    return in_home(host, ".claude", "CLAUDE_CONFIG_DIR")


@once
def settings_files(host: Host) -> list[settings_file.SettingsFile]:
    """Each one that is there, whether or not Claude Code accepts it."""
    user = config_folder(host)
    users = [posixpath.normpath(f"{user}/settings.json")] if user else []
    paths = dict.fromkeys([*users, ".claude/settings.json", ".claude/settings.local.json"])
    there = (path for path in paths if view_of(host.workspace, path).is_file(path))
    return [settings_file.SettingsFile(host, path).judge(is_users=path in users) for path in there]


@once
def settings(host: Host) -> Settings:
    """Lists and tables add up over the files, and any other value is the last file's."""
    files = [file for file in settings_files(host) if not file.refused and not file.data.error]
    values: dict[str, Any] = {}
    for file in files:
        for key in _THAT_COUNT & file.value.keys():
            if isinstance(value := file.value[key], dict):
                values[key] = values.get(key, {}) | value
            else:
                values[key] = values.get(key, []) + value if isinstance(value, list) else value
    return Settings(tuple(file.path for file in files), values)


def json_object(host: Host, path: str) -> dict[str, Any] | None:
    value = view_of(host.workspace, path).read(path).json.value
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
