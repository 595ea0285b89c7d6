"""Gathers what Codex makes of a project's subagents and stray files, and of skills that are meant for the user."""

from __future__ import annotations

import os
from collections.abc import Iterator

from evolvelint.hosts import entries, lookalikes, manual_only
from evolvelint.hosts.answers import Fault, Load
from evolvelint.hosts.base import Host
from evolvelint.hosts.codex import subagents
from evolvelint.hosts.codex.config import codex_home
from evolvelint.hosts.skill_files import once
from evolvelint.hosts.surroundings import in_home

_WRONG_FOLDERS = {"skill": ("skill", "skills"), "agent": ("subagent", "agents"), "subagents": ("subagent", "agents")}


def loads(host: Host) -> list[Load]:
    return entries.loads_of(host, _entries(host))


def faults(host: Host) -> Iterator[Fault]:
    workspace = host.workspace
    yield from (fault for it in _entries(host) for fault in it.faults)
    yield from manual_only.ignored_keys(host, reads_policy=True)
    if not all(path.endswith("SKILL.md") for path in workspace.scope or [""]):
        links = lookalikes.links_as_text(workspace, "file", (fate.path for fate in host.files()))
        yield from (fault for it in links for fault in it.faults)


@once
def _entries(host: Host) -> list[entries.Entry]:
    workspace = host.workspace
    homes = [it for it in (in_home(host, ".agents"), codex_home(host)) if it and workspace.scope is None]
    if (
        ".agents" not in workspace.entries()
        and ".codex" not in workspace.entries()
        and not any(map(os.path.isdir, homes))
    ):
        return []
    found = [
        *subagents.subagents(host),
        *lookalikes.in_skill_roots(host, dict.fromkeys([*host.skill_roots, *(f"{it}/skills" for it in homes)])),
        *lookalikes.in_wrong_folders(workspace, ".agents", {"skill": _WRONG_FOLDERS["skill"]}),
        *lookalikes.in_wrong_folders(workspace, ".codex", _WRONG_FOLDERS, (".toml",)),
    ]
    return [it for it in found if entries.is_asked_about(workspace, it.load.path)]
