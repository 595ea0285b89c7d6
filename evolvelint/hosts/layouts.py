"""What the hosts share in recognising their workspaces."""

from __future__ import annotations

import os
from collections.abc import Set
from pathlib import Path

from evolvelint.engine.kinds import Kind
from evolvelint.engine.workspace import Workspace

# What makes a folder a plugin, and the folders in which a skill keeps samples, and ports to other programs.
PLUGIN_MARKS = ("plugin.json", ".claude-plugin", ".codex-plugin", "openclaw.plugin.json")
ASSET_FOLDERS = frozenset(
    {"assets", "templates", "template", "examples", "example", "references", "tests", "test", "fixtures", "samples"}
    | {"docs", "dist", "build", "vendor", "evals", "codex", "claude", "cursor", "codebuddy", "kiro", "gemini"}
)


class Project(Kind):
    """A code project that a coding agent works in. Naming its host leaves a skill collection what it is."""

    def with_hosts_named(self, workspace: Workspace, kinds: Set[str], named: Set[str]) -> Set[str]:
        changed = super().with_hosts_named(workspace, kinds, named)
        return changed & kinds if "collection" in kinds else changed


def is_inside_a_skill(workspace: Workspace) -> bool:
    """A skill may ship a SOUL.md or an AGENTS.md as an asset."""
    entries = workspace.entries()
    # A workspace may hold a stray SKILL.md too, but beside a soul with a memory.
    has_memory = "MEMORY.md" in entries or ("memory" in entries and "skills" in entries)
    if "SKILL.md" in entries and not (has_memory and ("SOUL.md" in entries or "IDENTITY.md" in entries)):
        return True
    names = workspace.root.parts
    folders = (os.path.join(*names[: at + 2]) for at, name in enumerate(names[:-1]) if name == "skills")
    return any(os.path.exists(os.path.join(folder, "SKILL.md")) for folder in folders)


def holds_other_data(part: Path, folder: Path) -> bool:
    """Below .claude only the skills are the project's. Memory folders and other programs' data live there too."""
    return part.name == ".claude" and folder.relative_to(part).parts[:1] not in ((), ("skills",))
