"""Finding openclaw.json, and the agent in it whose workspace is being judged."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from evolvelint.engine.workspace import Workspace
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


def read_config(workspace: Workspace, environ: Mapping[str, str], max_depth: int, max_bytes: int) -> ConfigFile:
    """The file that the environment names wins, as it does for OpenClaw; then the workspace's, then its parent's."""
    named = environ.get("OPENCLAW_CONFIG_PATH", "").strip()
    candidates = [workspace.relative(os.path.abspath(expanded(named, environ)))] if named else []
    path = next((path for path in (*candidates, NAME, f"../{NAME}") if workspace.exists(path)), None)
    if path is None:
        return ConfigFile()
    from evolvelint.hosts.openclaw.includes import Includes

    return Includes(workspace, path, environ, max_depth, max_bytes).load()


def setting(settings: Any, *keys: str) -> Any:
    """The value at a path of keys, or None."""
    for key in keys:
        settings = settings.get(key) if isinstance(settings, Mapping) else None
    return settings


def agents(settings: Mapping[str, Any]) -> dict[str, Mapping[str, Any]]:
    """Each agent's entry by its id, from `agents.entries` or the `agents.list` of earlier releases."""
    entries, listed = setting(settings, "agents", "entries"), setting(settings, "agents", "list")
    if not isinstance(entries, dict):
        entries = {str(setting(entry, "id")): entry for entry in listed} if isinstance(listed, list) else {}
    return {id: entry for id, entry in entries.items() if isinstance(entry, dict)}


def agent_entry(config: ConfigFile, workspace: Workspace, environ: Mapping[str, str]) -> Mapping[str, Any]:
    if not (entries := agents(config.settings)):
        return {}
    state = os.path.dirname(os.path.normpath(workspace.root / config.paths[0]))
    main = next((id for id, entry in entries.items() if entry.get("default") is True), None)
    main = main or ("main" if "main" in entries else next(iter(entries)))
    shared = setting(config.settings, "agents", "defaults", "workspace")
    folders = {}
    for id, entry in entries.items():
        if isinstance(shared, str):
            usual = shared if id == main else f"{shared}/{id}"
        else:
            usual = "workspace" if id == main else f"workspace-{id}"
        written = entry["workspace"] if isinstance(entry.get("workspace"), str) else usual
        folders[id] = os.path.realpath(os.path.join(state, expanded(written, environ).replace("\0", "")))
    root = os.path.realpath(workspace.root)
    matches = [id for id, folder in folders.items() if folder == root]
    # A clone or backup holds the paths of another machine: go by the folder's name, or by where the config lies.
    elsewhere = [id for id, folder in folders.items() if not os.path.isdir(folder)]
    matches += [id for id in elsewhere if os.path.basename(folders[id]) == workspace.root.name]
    matches += [main] if config.paths[0] == NAME and main in elsewhere else []
    return entries[matches[0]] if matches else {}


def expanded(path: str, environ: Mapping[str, str]) -> str:
    """A path from the config, with `~` and `${NAME}` filled in."""
    path = re.sub(r"\$\{([A-Z_][A-Z0-9_]*)\}", lambda name: environ.get(name[1], name[0]), path.strip())
    return environ.get("HOME", "~") + path[1:] if path == "~" or path.startswith("~/") else path
