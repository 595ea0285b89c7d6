"""Where Claude Code finds the skills and commands of a whole installation."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from evolvelint import portable
from evolvelint.engine.workspace import Workspace
from evolvelint.hosts.base import Host
from evolvelint.hosts.claude_code.settings import config_folder, json_object, settings
from evolvelint.hosts.skill_files import is_skill_file, once
from evolvelint.hosts.skill_reading import SKILL_FILE
from evolvelint.hosts.surroundings import folders_above, project_above, view_of


class Source(NamedTuple):
    path: str
    name: str
    is_command: bool = False
    plugin: str = ""


@once
def sources(host: Host) -> list[Source]:
    """In the order of the list: skills, commands, then plugins. The user's come before the project's."""
    workspace, user = host.workspace, config_folder(host)
    folders = dict.fromkeys([*([user] if user else []), ".claude", *(f"{it}/.claude" for it in project_folders(host))])
    return [
        *(it for folder in folders for it in _skills(workspace, posixpath.normpath(f"{folder}/skills"))),
        *(it for folder in folders for it in _commands(workspace, posixpath.normpath(f"{folder}/commands"))),
        *(it for name, folder in enabled_plugins(host) for it in of_plugin(host, name, folder)),
    ]


def project_folders(host: Host) -> Iterator[str]:
    """Those above the workspace, up to the repository's root and short of the home."""
    workspace, home = host.workspace, portable.home_in(host.environ)
    if (folders := project_above(workspace)) is None:
        folders = folders_above(workspace) if home and portable.text(workspace.root) != home else []
    for folder in folders:
        if home and portable.normpath(workspace.root / folder) == portable.normpath(home):
            return
        yield folder


def _skills(workspace: Workspace, root: str) -> Iterator[Source]:
    view = view_of(workspace, root)
    for name in view.entries(root):
        if SKILL_FILE in view.entries(f"{root}/{name}"):
            yield Source(f"{root}/{name}/{SKILL_FILE}", name)


def _commands(workspace: Workspace, root: str) -> list[Source]:
    """A command is named by its path. A folder with a SKILL.md is one command, whatever else it holds."""
    view = view_of(workspace, root)
    paths = [it for near in view.walk(root) for it in (view.walk(near) if view.is_folder(near) else [near])]
    folders = {posixpath.dirname(path) for path in paths if is_skill_file(path)}
    found = []
    for path in paths:
        folder = posixpath.dirname(path)
        if is_skill_file(path) if folder in folders else path.endswith(".md"):
            name = folder if folder in folders else path.removesuffix(".md")
            found.append(Source(path, name[len(root) + 1 :].replace("/", ":"), is_command=True))
    return found


def enabled_plugins(host: Host) -> Iterator[tuple[str, str]]:
    """The name and folder of each plugin that is enabled, and installed for this project or for all."""
    enabled = [key for key, value in settings(host).values.get("enabledPlugins", {}).items() if value]
    if not enabled or not (user := config_folder(host)):
        return
    installed = (json_object(host, f"{user}/plugins/installed_plugins.json") or {}).get("plugins")
    here = (None, portable.text(host.workspace.root), portable.text(host.workspace.root))
    for key in enabled:
        copies = installed.get(key) if isinstance(installed, dict) else None
        for copy in copies if isinstance(copies, list) else [copies]:
            if isinstance(copy, dict) and copy.get("projectPath") in here and isinstance(copy.get("installPath"), str):
                yield key.partition("@")[0], portable.text(copy["installPath"])
                break


def of_plugin(host: Host, name: str, folder: str) -> Iterator[Source]:
    """A manifest's `skills` add to the usual folder, and its `commands` replace it."""
    workspace, manifest = host.workspace, json_object(host, f"{folder}/.claude-plugin/plugin.json") or {}
    found: list[Source] = []
    for path in named_paths(folder, manifest.get("commands", "commands")):
        single = Source(path, posixpath.basename(path).removesuffix(".md"), is_command=True)
        found += [single] if path.endswith(".md") else _commands(workspace, path)
    for path in (f"{folder}/skills", *named_paths(folder, manifest.get("skills"))):
        single = Source(f"{path}/{SKILL_FILE}", posixpath.basename(path))
        found += [single] if view_of(workspace, path).is_file(single.path) else _skills(workspace, path)
    return (it._replace(name=f"{name}:{it.name}", plugin=name) for it in found)


def named_paths(folder: str, value: object) -> list[str]:
    paths = value if isinstance(value, list) else [value]
    return [posixpath.normpath(f"{folder}/{path}") for path in paths if isinstance(path, str)]
