"""Every JSON file that Claude Code reads for a workspace, and those that only look as if it did."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from typing import TYPE_CHECKING

from evolvelint.hosts.base import Host
from evolvelint.hosts.claude_code import manifests, plugin_folders, servers, settings_file, sources
from evolvelint.hosts.claude_code.entry_sources import judged_sources, subagent_sources
from evolvelint.hosts.claude_code.settings import settings_files
from evolvelint.hosts.skill_files import once
from evolvelint.hosts.surroundings import in_home, is_outside, project_above, shortened, view_of

if TYPE_CHECKING:
    from evolvelint.hosts.answers import Load
    from evolvelint.hosts.configs.files import ConfigFile

_SETTINGS, _SERVERS, _MARKETPLACE = ".claude/settings.json", ".mcp.json", ".claude-plugin/marketplace.json"
_STRAY_SETTINGS = (
    *(".claude/setting.json", ".claude/settings.jsonc", ".claude/config.json", ".claude/.settings.json"),
    *(".claude/settings/settings.json", ".claude/.claude/settings.json", ".claude.json", "settings.json"),
)


@once
def config_files(host: Host) -> list[ConfigFile]:
    workspace = host.workspace
    if workspace.scope and all(path.endswith(".md") for path in workspace.scope):
        return []
    found: list[ConfigFile] = []
    if ".claude-plugin" in workspace.entries() and workspace.exists(_MARKETPLACE):
        found.append(manifests.Marketplace(host, _MARKETPLACE).judge())
    if "collection" not in workspace.kinds or not workspace.kinds.isdisjoint({"claude-code", "claude-plugin"}):
        found += [file for _, folder in plugin_folders.own_plugins(host) for file in _of_plugins(host)[folder]]
    if "claude-code" not in workspace.kinds:
        return found
    installed = (file for _, folder in sources.enabled_plugins(host) for file in _of_plugins(host)[folder])
    judged = {file.path for file in found}
    found += [file for file in (*installed, *_server_files(host)) if file.path not in judged]
    names = {load.name or "" for file in found for load in file.loads if load.kind == "server"}
    for file in settings_files(host):
        file.note_servers(names)
        found.append(file)
    judged = {file.path for file in found}
    return [*found, *(file for file in _strays(host, found, names) if file.path not in judged)]


def _plugins(host: Host) -> list[tuple[str, str]]:
    installed = sources.enabled_plugins(host) if "claude-code" in host.workspace.kinds else ()
    return [*plugin_folders.own_plugins(host), *installed]


@once
def _of_plugins(host: Host) -> dict[str, list[ConfigFile]]:
    return {folder: list(manifests.plugin_files(host, folder)) for _, folder in _plugins(host)}


def without_dropped_plugins(host: Host, loads: list[Load]) -> list[Load]:
    """A plugin that is dropped takes its skills, commands, subagents, hooks and servers with it."""
    reasons: dict[str, str] = {}
    for name, folder in _plugins(host) if any(it.refused for it in config_files(host)) else ():
        files = _of_plugins(host)[folder]
        if reason := manifests.why_dropped(files):
            parts = [it for it in (*judged_sources(host), *subagent_sources(host)) if it.plugin == name]
            paths = (*(it.path for it in parts), *(it.path for it in files))
            reasons |= {shortened(host, path): f"its plugin is dropped: {reason}" for path in paths}
    return [
        it._replace(fate="dropped", reason=reasons[it.path], budget=None, cause="plugin")
        if it.arrives and it.path in reasons
        else it
        for it in loads
    ]


def _server_files(host: Host) -> Iterator[ConfigFile]:
    workspace = host.workspace
    for folder in ("", *(project_above(workspace) or ())):
        if view_of(workspace, path := posixpath.join(folder, _SERVERS)).exists(path):
            yield servers.ServerFile(host, path).judge()
    if home := in_home(host, ".", "CLAUDE_CONFIG_DIR"):
        path = posixpath.normpath(f"{home}/.claude.json")
        if view_of(workspace, path).is_file(path):
            yield servers.StateFile(host, path).judge()


def _strays(host: Host, found: list[ConfigFile], server_names: set[str]) -> Iterator[ConfigFile]:
    """Files whose content Claude Code gets from nowhere else. One that is a copy or a source of another is no fault."""
    workspace = host.workspace
    for path in filter(workspace.is_file, (".claude/mcp.json", ".claude/.mcp.json")):
        file: ConfigFile = servers.ServerFile(host, path)
        if isinstance(listed := file.value.get("mcpServers"), dict) and listed and server_names.isdisjoint(listed):
            file.misplace(_SERVERS)
            yield file
    own = [it for it in found if not is_outside(it.path) and it.kind in ("settings", "hook")]
    has_hooks = any(it.value.get("hooks") or it.refused for it in own)
    strays = [*(() if has_hooks else (".claude/hooks.json", ".claude/hooks/hooks.json"))]
    strays += () if workspace.exists(_SETTINGS) or ".claude-plugin" in workspace.entries() else _STRAY_SETTINGS
    for path in filter(workspace.is_file, strays):
        file = settings_file.SettingsFile(host, path)
        if any(" rule" in it or " hook" in it for it in file.lost):
            file.misplace(_SETTINGS)
            yield file
