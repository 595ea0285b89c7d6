"""The installations of OpenClaw on this machine, their agents, and the config that governs a workspace."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from evolvelint import portable
from evolvelint.engine.workspace import Workspace
from evolvelint.hosts.openclaw.config import NAME, ConfigFile, agents, expanded, setting
from evolvelint.hosts.openclaw.installation import home_folder, named_path, state_folder

Reader = Callable[[Workspace, str], ConfigFile]

_EARLIER_NAME = "clawdbot.json"
_PROFILE_FOLDER = r"(?i)\.openclaw-(?!.*(backup|\b(bak|old|copy)\b))[\w-]+"


class Setup(NamedTuple):
    """What governs one workspace. `state` is None where no installation on this machine runs it."""

    config: ConfigFile = ConfigFile()
    agent_id: str | None = None
    state: str | None = None


def installed_workspaces(environ: Mapping[str, str], read: Reader) -> dict[str, list[str]]:
    """The agents' workspaces by state folder. One that two installations name belongs to the first."""
    found: dict[str, list[str]] = {}
    for state, path in _live_configs(environ):
        config = read(Workspace(Path(path).parent), os.path.basename(path))
        taken = {portable.realpath(folder) for folders in found.values() for folder in folders}
        folders = _folders(config.settings, state, _default_workspace(state, environ), environ).values()
        found[state] = [it for it in dict.fromkeys(folders) if os.path.isdir(it) and portable.realpath(it) not in taken]
    return found


def find_setup(workspace: Workspace, environ: Mapping[str, str], read: Reader) -> Setup:
    """A live config that names the workspace wins. Failing that, a clone or backup is judged by its own copy."""
    root = portable.realpath(workspace.root)
    live = list(_live_configs(environ))
    for state, path in live:
        config = read(workspace, portable.relpath(path, root))
        folders = _folders(config.settings, state, _default_workspace(state, environ), environ)
        if named := [id for id, folder in folders.items() if portable.realpath(folder) == root]:
            return Setup(config, named[0], state)
        # A config that does not parse stops the agent, which its owner must hear of.
        if config.problems and not config.settings and _mentions(workspace, config, environ):
            return Setup(config, None, state)
        # In CI the variable points at a config whose agents are not on this machine.
        is_chosen = path == named_path(environ, "OPENCLAW_CONFIG_PATH")
        if is_chosen and not any(map(os.path.isdir, folders.values())):
            id = _agent_in_copy(config, workspace, environ)
            if id or not _names_a_workspace(config.settings):
                return Setup(config, id)
    own_state = None if live else state_folder(environ)
    copy = nearby_config(workspace, environ)
    if copy is None or (copy != NAME and _real(root, copy) in [portable.realpath(path) for _, path in live]):
        return Setup(state=own_state)
    config = read(workspace, copy)
    id = _agent_in_copy(config, workspace, environ)
    if copy != NAME and id is None and _names_a_neighbour(config, workspace, environ):
        return Setup(state=own_state)
    return Setup(config, id, own_state)


def nearby_config(workspace: Workspace, environ: Mapping[str, str]) -> str | None:
    """The openclaw.json in the workspace, or else in its parent."""
    if workspace.exists(NAME):
        return NAME
    # Judged alone, a workspace does not see the state folder around it, unless both are in one repository.
    is_in_state = workspace.root.parent.name.startswith(".openclaw") and not workspace._found_from_above
    if not environ and is_in_state and not any(map(workspace.exists, ("../.git", "../../.git"))):
        return None
    return f"../{NAME}" if workspace.exists(f"../{NAME}") else None


def main_agent(settings: Mapping[str, Any]) -> str | None:
    """The agent that gets the default workspace. An explicit roster of several has none."""
    entries = agents(settings) or {"main": {}}
    if len(entries) > 1 and setting(settings, "agents", "ownership") == "explicit":
        return None
    marked = [id for id, entry in entries.items() if entry.get("default") is True]
    return marked[0] if marked else "main" if "main" in entries else next(iter(entries))


def _live_configs(environ: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each state folder with its config: the one that the environment selects, then those of other profiles."""
    state, named = state_folder(environ), named_path(environ, "OPENCLAW_CONFIG_PATH")
    if named:
        if os.path.lexists(named):
            yield state or os.path.dirname(named), named
        return
    states = [state] if state else []
    if not named_path(environ, "OPENCLAW_STATE_DIR") and (home := home_folder(environ)):
        states += [f"{home}/{it}" for it in Workspace(Path(home)).entries() if re.fullmatch(_PROFILE_FOLDER, it)]
    for folder in states:
        if path := next(filter(os.path.lexists, (f"{folder}/{NAME}", f"{folder}/{_EARLIER_NAME}")), None):
            yield folder, path


def _default_workspace(state: str, environ: Mapping[str, str]) -> str:
    if state != state_folder(environ):
        return f"{state}/workspace"
    profile = environ.get("OPENCLAW_PROFILE", "").strip()
    if profile.lower() not in ("", "default") and not named_path(environ, "OPENCLAW_STATE_DIR"):
        state = f"{home_folder(environ)}/.openclaw-{profile}"
    return named_path(environ, "OPENCLAW_WORKSPACE_DIR") or f"{state}/workspace"


def _folders(settings: Mapping[str, Any], state: str, default: str, environ: Mapping[str, str]) -> dict[str, str]:
    """Each agent's workspace by its id."""
    shared, main = _written(setting(settings, "agents", "defaults")), main_agent(settings)
    folders = {}
    for id, entry in (agents(settings) or {"main": {}}).items():
        usual = (shared or default) if id == main else f"{shared}/{id}" if shared else f"workspace-{id}"
        path = expanded(_written(entry) or usual, environ).replace("\0", "")
        folders[id] = portable.normpath(portable.join(state, path.encode(errors="replace").decode()))
    return folders


def _written(entry: Any) -> str:
    return folder.strip() if isinstance(folder := setting(entry, "workspace"), str) else ""


def _mentions(workspace: Workspace, config: ConfigFile, environ: Mapping[str, str]) -> bool:
    written = re.findall(r"""workspace["']?\s*:\s*["']([^"'\0\n]+)""", workspace.read(config.paths[0]).text)
    return portable.realpath(workspace.root) in [_real("/", expanded(folder, environ)) for folder in written]


def _names_a_workspace(settings: Mapping[str, Any]) -> bool:
    return any(map(_written, (setting(settings, "agents", "defaults"), *agents(settings).values())))


def _folders_in_copy(config: ConfigFile, workspace: Workspace, environ: Mapping[str, str]) -> dict[str, str]:
    state = _real(workspace.root, os.path.dirname(config.paths[0]))
    return {id: portable.realpath(it) for id, it in _folders(config.settings, state, "workspace", environ).items()}


def _agent_in_copy(config: ConfigFile, workspace: Workspace, environ: Mapping[str, str]) -> str | None:
    """A copy holds the paths of another place, so go by the folder's name too, or by where the config lies."""
    folders, main = _folders_in_copy(config, workspace, environ), main_agent(config.settings)
    matches = [id for id, folder in folders.items() if folder == portable.realpath(workspace.root)]
    matches += [id for id, folder in folders.items() if os.path.basename(folder) == workspace.root.name]
    matches += [main] if config.paths[0] == NAME and main and not os.path.isdir(folders[main]) else []
    return matches[0] if matches else None


def _names_a_neighbour(config: ConfigFile, workspace: Workspace, environ: Mapping[str, str]) -> bool:
    folders = _folders_in_copy(config, workspace, environ).values()
    return any(workspace.is_folder(f"../{os.path.basename(folder)}") for folder in folders)


def _real(root: str | os.PathLike[str], path: str) -> str:
    return portable.realpath(portable.join(root, path))
