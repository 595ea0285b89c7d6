"""How Codex's projects are recognised."""

from __future__ import annotations

from collections.abc import Set

from evolvelint.engine.catalogue import Catalogue
from evolvelint.engine.workspace import Workspace
from evolvelint.hosts.layouts import Project


class _Project(Project):
    def detect(self, folder: Workspace, found: Set[str]) -> bool:
        # OpenClaw has an AGENTS.md and an .agents folder too.
        return ".codex" in folder.entries() or ("openclaw" not in found and super().detect(folder, found))


CATALOGUE = Catalogue(
    hosts={"codex": "evolvelint.hosts.codex.host:Codex"},
    kinds=[
        _Project(
            "codex",
            "a Codex project",
            marks=["AGENTS.md", "AGENTS.override.md", ".agents"],
            hosts=["codex"],
            traits=["project"],
            parts=[".agents", ".codex"],
        )
    ],
)
