"""How Gemini CLI's projects are recognised."""

from __future__ import annotations

from collections.abc import Set
from pathlib import Path

from evolvelint.engine.catalogue import Catalogue
from evolvelint.engine.workspace import Workspace
from evolvelint.hosts.layouts import OWN_PARTS, Project

# Gemini Code Assist, which reviews pull requests, keeps other files in a folder of the same name.
_OWN_ENTRIES = ("settings.json", "skills", "commands", "agents", "GEMINI.md")


class _Project(Project):
    def detect(self, folder: Workspace, found: Set[str]) -> bool:
        has_folder = ".gemini" in folder.entries() and any(it in folder.entries(".gemini") for it in _OWN_ENTRIES)
        return has_folder or super().detect(folder, found)

    def owns(self, part: Path, folder: Path) -> bool:
        # The home's .gemini also holds extensions and other programs' data, which are no part of a project.
        return super().owns(part, folder) and folder.relative_to(part).parts[:1] in OWN_PARTS


CATALOGUE = Catalogue(
    hosts={"gemini-cli": "evolvelint.hosts.gemini_cli.host:GeminiCli"},
    kinds=[
        _Project(
            "gemini-cli",
            "a Gemini CLI project",
            marks=["GEMINI.md"],
            hosts=["gemini-cli"],
            traits=["project"],
            parts=[".gemini", ".agents"],
            files={".gemini/GEMINI.md": "instructions"},
        )
    ],
)
