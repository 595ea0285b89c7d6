"""How Codex's projects are recognised."""

from __future__ import annotations

from collections.abc import Set

from evolvelint.engine.catalogue import Catalogue
from evolvelint.engine.workspace import Workspace
from evolvelint.hosts.layouts import Plugin, Project


class _Project(Project):
    def gives_way(self, folder: Workspace, traits: Set[str]) -> bool:
        # An agent's home has an AGENTS.md and an .agents folder too.
        return "agent-home" in traits and ".codex" not in folder.entries()


CATALOGUE = Catalogue(
    hosts={"codex": "evolvelint.hosts.codex.host:Codex"},
    kinds=[
        _Project(
            "codex",
            "a Codex project",
            marks=["AGENTS.md", "AGENTS.override.md", ".agents", ".codex"],
            hosts=["codex"],
            traits=["project"],
            parts=[".agents", ".codex"],
        ),
        Plugin("codex-plugin", "a Codex plugin", marks=[".codex-plugin"], hosts=["codex"], traits=["plugin"]),
    ],
)
