"""What the hosts share in recognising their workspaces."""

from __future__ import annotations

import os
from collections.abc import Set
from pathlib import Path

from evolvelint import portable
from evolvelint.engine.kinds import Finder, Kind
from evolvelint.engine.workspace import Workspace

# What makes a folder a plugin, and the folders in which a skill keeps samples, and ports to other programs.
PLUGIN_MARKS = ("plugin.json", ".claude-plugin", ".codex-plugin", "openclaw.plugin.json")
ASSET_FOLDERS = frozenset(
    {"assets", "templates", "template", "examples", "example", "references", "tests", "test", "fixtures", "samples"}
    | {"docs", "dist", "build", "vendor", "evals", "codex", "claude", "cursor", "codebuddy", "kiro", "gemini"}
)
OWN_PARTS = ((), ("skills",), ("agents",), ("commands",), ("rules",))  # below a host's folder in a project
SAMPLE_FOLDERS = frozenset({"templates", "template", "examples", "samples", "tests", "test", "fixtures", "testdata"})
TYPED_MEMORY = r"(user|feedback|project|reference)[-_].*\.md$"
_PROGRAM_MARKS = (
    "src",
    "package.json",
    "pyproject.toml",
    "setup.py",
    "Cargo.toml",
    "go.mod",
    "CMakeLists.txt",
    "pom.xml",
)


class Project(Kind):
    """A code project that a coding agent works in. Naming its host leaves a skill collection what it is."""

    def with_hosts_named(self, workspace: Workspace, kinds: Set[str], named: Set[str]) -> Set[str]:
        changed = super().with_hosts_named(workspace, kinds, named)
        return changed & kinds if "collection" in kinds else changed


class Plugin(Kind):
    """A package for one host. Its skills are judged for that host, and not for all as a collection's are."""

    def gives_way(self, folder: Workspace, traits: Set[str]) -> bool:
        return "agent-home" in traits

    def with_hosts_named(self, workspace: Workspace, kinds: Set[str], named: Set[str]) -> Set[str]:
        return super().with_hosts_named(workspace, kinds, named) & kinds

    def is_item(self, folder: Workspace) -> bool:
        return folder.root.name in ("agents", "commands") and any(folder.exists(f"../{it}") for it in self.marks)

    def detect_below(self, workspace: Workspace, finder: Finder) -> bool:
        """A skill that is a plugin too, or a repository that keeps its plugins in `plugins`."""
        entries = workspace.entries()
        inner = [f"plugins/{name}" for name in workspace.entries("plugins")] if "plugins" in entries else []
        if not any(mark in workspace.entries(folder) for folder in ("", *inner) for mark in self.marks):
            return False
        found = finder.kinds_of(workspace)
        return not any(kind.name in found and "agent-home" in kind.traits for kind in finder.kinds)


def plugin_hosts(workspace: Workspace, path: str) -> set[str]:
    """The hosts of the nearest plugin that holds this file; none if it is in no plugin."""
    plugins = [kind for kind in workspace._registered_kinds if "plugin" in kind.traits]
    while path:
        entries = workspace.entries(path := path.rpartition("/")[0])
        if found := {host for kind in plugins for mark in kind.marks if mark in entries for host in kind.hosts}:
            return found
    return set()


def is_a_program(folder: Workspace) -> bool:
    """Whether it holds source code, so that a MEMORY.md may well be about the program."""
    return any(mark in folder.entries() for mark in _PROGRAM_MARKS)


def is_inside_a_skill(workspace: Workspace) -> bool:
    """A skill may ship a SOUL.md or an AGENTS.md as an asset."""
    entries = workspace.entries()
    # A workspace may hold a stray SKILL.md too, but beside a soul with a memory.
    has_memory = "MEMORY.md" in entries or ("memory" in entries and "skills" in entries)
    if "SKILL.md" in entries and not (has_memory and ("SOUL.md" in entries or "IDENTITY.md" in entries)):
        return True
    names = workspace.root.parts
    folders = (portable.join(*names[: at + 2]) for at, name in enumerate(names[:-1]) if name == "skills")
    return any(os.path.exists(portable.join(folder, "SKILL.md")) for folder in folders)


def holds_other_data(part: Path, folder: Path) -> bool:
    """Below .claude only some folders are the project's. Memory folders and other programs' data live there too."""
    return part.name == ".claude" and folder.relative_to(part).parts[:1] not in OWN_PARTS
