"""Every config file that Codex reads for a workspace, and those that only look as if it did."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from typing import TYPE_CHECKING

from evolvelint.hosts.base import Host
from evolvelint.hosts.codex import config_file, skill_policy
from evolvelint.hosts.codex.config import codex_home, folders_down, user_config, workspace_config
from evolvelint.hosts.configs import shapes
from evolvelint.hosts.manual_only import POLICY_FILE
from evolvelint.hosts.skill_files import listed_files, once
from evolvelint.hosts.surroundings import is_outside, view_of

if TYPE_CHECKING:
    from evolvelint.hosts.configs.files import ConfigFile

_MARKETPLACE = ".agents/plugins/marketplace.json"
_CONFIG, _HOOKS, _MANIFEST = ".codex/config.toml", ".codex/hooks.json", ".codex-plugin/plugin.json"


@once
def config_files(host: Host) -> list[ConfigFile]:
    workspace = host.workspace
    if workspace.scope and all(path.endswith(".md") for path in workspace.scope):
        return []
    found = [*_policies(host), *_manifests(host)]
    return [*found, *_of_the_project(host), *_strays(host)] if "codex" in workspace.kinds else found


def _manifests(host: Host) -> Iterator[ConfigFile]:
    """That of the workspace, or its marketplace and the plugins that this lists in it."""
    workspace, folders = host.workspace, [""]
    if ".agents" in workspace.entries() and workspace.is_file(_MARKETPLACE):
        marketplace = config_file.Marketplace(host, _MARKETPLACE)
        marketplace.parses()
        yield marketplace
        paths = (shapes.value_at(it, "source", "path") for it in shapes.items(marketplace.value.get("plugins")))
        folders += [workspace.relative(it) for it in paths if isinstance(it, str) and it.isprintable()]
    for folder in dict.fromkeys(folders):
        if not is_outside(folder) and workspace.is_file(path := posixpath.join(folder, _MANIFEST)):
            manifest = config_file.Manifest(host, path)
            manifest.parses()
            yield manifest


def _of_the_project(host: Host) -> Iterator[ConfigFile]:
    config, home = workspace_config(host), codex_home(host)
    for path in config.found:
        yield config_file.ConfigToml(host, path).judge(config.layers, is_users=path in user_config(host).found)
    users = [posixpath.normpath(f"{home}/hooks.json")] if home else []
    projects = [] if config.is_untrusted else [posixpath.join(it, _HOOKS) for it in (*folders_down(host), "")]
    for path in dict.fromkeys([*users, *projects]):
        if view_of(host.workspace, path).is_file(path):
            yield config_file.HookFile(host, path).judge(is_users=path in users)


def _strays(host: Host) -> Iterator[ConfigFile]:
    workspace = host.workspace
    for path in (
        () if workspace.exists(_CONFIG) else (".agents/config.toml", ".codex/codex.toml", ".codex/settings.toml")
    ):
        if workspace.is_file(path):
            file: ConfigFile = config_file.ConfigToml(host, path)
            if not file.value.keys().isdisjoint(("mcp_servers", "approval_policy", "sandbox_mode")):
                file.misplace(_CONFIG)
                yield file
    has_hooks = workspace.exists(_HOOKS) or workspace_config(host).get("hooks")
    if not has_hooks and workspace.is_file(path := ".codex/hooks/hooks.json"):
        (file := config_file.HookFile(host, path)).misplace(_HOOKS)
        yield file


def _policies(host: Host) -> Iterator[ConfigFile]:
    workspace = host.workspace
    is_project = "codex" in workspace.kinds and "collection" not in workspace.kinds
    skills = (
        [path for path, refused in host.skill_places().items() if not refused]
        if is_project
        else listed_files(workspace)
    )
    named = [it.removesuffix(POLICY_FILE) for it in workspace.scope or () if it.endswith(POLICY_FILE)]
    for folder in dict.fromkeys([*map(posixpath.dirname, skills), *(it.rstrip("/") for it in named)]):
        entries, proper = workspace.entries(folder), posixpath.join(folder, POLICY_FILE)
        if "agents" not in entries and "openai.yaml" not in entries:
            continue
        if workspace.is_file(proper):
            yield skill_policy.PolicyFile(host, proper).judge()
            continue
        for path in filter(
            workspace.is_file, (posixpath.join(folder, it) for it in ("agents/openai.yml", "openai.yaml"))
        ):
            file = skill_policy.PolicyFile(host, path)
            if "policy" in file.value or "interface" in file.value:
                file.misplace(proper)
                yield file
                break
