"""Asking any host about skills: a built-in one in full detail, and a plugin's through its public methods."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from typing import Any

from evolvelint.engine.workspace import Workspace
from evolvelint.formats.document import Document
from evolvelint.hosts.base import Host
from evolvelint.hosts.skill_files import Places, once
from evolvelint.hosts.skill_reading import Loss

_BUILT_IN = {
    "openclaw": ("openclaw", "OpenClaw"),
    "claude-code": ("claude_code", "ClaudeCode"),
    "codex": ("codex", "Codex"),
    "agentskills": ("agentskills", "AgentSkills"),
}


def places_of(host: Host) -> Places:
    """A built-in host tells without reading a skill."""
    if host.name in _BUILT_IN:
        places: Places = _model(host.name).places(host)
        return places
    return {fate.path: fate if fate.status == "ignored" else None for fate in host.skills()}


def losses_of(host: Host, document: Document) -> tuple[Loss, ...]:
    if host.name in _BUILT_IN:
        losses: tuple[Loss, ...] = _model(host.name).examine(host, document).losses
        return losses
    fate = host.read_skill(document)
    return (Loss("refused", fate.reason or "it gives no reason"),) if fate.status == "dropped" else ()


def is_built_in(host: Host) -> bool:
    return host.name in _BUILT_IN


def default_host(workspace: Workspace, name: str) -> Host:
    """A built-in host with its default limits, to say what it would do if it were targeted."""
    made = _default_hosts(workspace)
    if name not in made:
        package, title = _BUILT_IN[name]
        # The host holds a view of its own, so that it does not keep this one alive.
        view = Workspace(workspace.root)
        made[name] = getattr(import_module(f"evolvelint.hosts.{package}"), title)(view, {}, {})
    return made[name]


@once
def _default_hosts(workspace: Workspace) -> dict[str, Host]:
    return {}


@cache
def _model(name: str) -> Any:
    return import_module(f"evolvelint.hosts.{_BUILT_IN[name][0]}.skills")
