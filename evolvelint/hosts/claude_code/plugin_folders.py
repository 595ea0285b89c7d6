"""The plugins that are kept in the workspace."""

from __future__ import annotations

import posixpath

from evolvelint.engine.workspace import contains
from evolvelint.hosts import copies
from evolvelint.hosts.base import Host
from evolvelint.hosts.layouts import SAMPLE_FOLDERS
from evolvelint.hosts.skill_files import once
from evolvelint.hosts.surroundings import is_outside

MANIFEST = ".claude-plugin/plugin.json"
_MARKETPLACE = ".claude-plugin/marketplace.json"


@once
def own_plugins(host: Host) -> list[tuple[str, str]]:
    """The name and folder of each: one with a manifest, or one that the marketplace here lists. The top is ""."""
    workspace = host.workspace
    if "agent-home" in workspace.traits:
        return []
    above = [path[:at] for path in workspace.scope or () for at in range(len(path)) if path[at] == "/"]
    below = [path for path in workspace.files() if path.endswith(MANIFEST)]
    below = copies.own_files(workspace, below, in_project="project" in workspace.traits) if below else []
    folders = [it.removesuffix(MANIFEST).rstrip("/") for it in below]
    folders = [it for it in folders if SAMPLE_FOLDERS.isdisjoint(it.split("/")[:-1])]
    folders += [it for it in ("", *above) if ".claude-plugin" in workspace.entries(it)]
    found = {it: _name(host, it) for it in folders if workspace.exists(posixpath.join(it, MANIFEST))}
    asked = workspace.scope or ("",)
    for name, folder in _listed(host):
        if any(contains(folder, it) or contains(it, folder) for it in asked):
            found.setdefault(folder, name)
    return [(name, folder) for folder, name in sorted(found.items())]


def _name(host: Host, folder: str) -> str:
    manifest = host.workspace.read(posixpath.join(folder, MANIFEST)).json.value
    name = manifest.get("name") if isinstance(manifest, dict) else None
    return name if isinstance(name, str) else posixpath.basename(folder) or host.workspace.root.name


def _listed(host: Host) -> list[tuple[str, str]]:
    workspace = host.workspace
    marketplace = workspace.read(_MARKETPLACE).json.value if ".claude-plugin" in workspace.entries() else None
    plugins = marketplace.get("plugins") if isinstance(marketplace, dict) else None
    found = [
        (str(it.get("name")), workspace.relative(it["source"]))
        for it in (plugins if isinstance(plugins, list) else ())
        if isinstance(it, dict) and isinstance(it.get("source"), str)
    ]
    return [(name, folder) for name, folder in found if not is_outside(folder) and workspace.is_folder(folder)]
