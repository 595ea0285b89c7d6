"""What openclaw.json holds."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from evolvelint.hosts.openclaw.installation import home_folder
from evolvelint.model import Span

NAME = "openclaw.json"


class Problem(NamedTuple):
    """Why OpenClaw cannot load its config. The message holds no value from the file."""

    span: Span
    message: str
    cause: str


class ConfigFile(NamedTuple):
    """`paths` holds openclaw.json, then the files that it includes; it is empty when there is none."""

    paths: tuple[str, ...] = ()
    settings: Mapping[str, Any] = {}
    problems: tuple[Problem, ...] = ()


def setting(settings: Any, *keys: str) -> Any:
    """The value at a path of keys, or None."""
    for key in keys:
        settings = settings.get(key) if isinstance(settings, Mapping) else None
    return settings


def texts(value: Any) -> list[str]:
    """A list of names or paths, which may also be written as one text with commas."""
    items = value.split(",") if isinstance(value, str) else value if isinstance(value, list) else ()
    return [item.strip() for item in items if isinstance(item, str) and item.strip() and item.strip().isprintable()]


def agents(settings: Mapping[str, Any]) -> dict[str, Mapping[str, Any]]:
    """Each agent's entry by its id, from `agents.entries` or the `agents.list` of earlier releases."""
    entries, listed = setting(settings, "agents", "entries"), setting(settings, "agents", "list")
    if not isinstance(entries, dict):
        entries = {str(setting(entry, "id")): entry for entry in listed} if isinstance(listed, list) else {}
    return {id: entry for id, entry in entries.items() if isinstance(entry, dict)}


def expanded(path: str, environ: Mapping[str, str]) -> str:
    """A path from the config, with `~` and `${NAME}` filled in."""
    path = re.sub(r"\$\{([A-Z_][A-Z0-9_]*)\}", lambda name: environ.get(name[1], name[0]), path.strip())
    return (home_folder(environ) or "~") + path[1:] if path == "~" or path.startswith("~/") else path
