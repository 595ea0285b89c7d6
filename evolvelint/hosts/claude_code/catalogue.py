"""How Claude Code's projects and memory folders are recognised."""

from __future__ import annotations

import re
from collections.abc import Sequence, Set
from pathlib import Path

from evolvelint.engine.catalogue import Catalogue
from evolvelint.engine.kinds import Finder, Kind
from evolvelint.engine.workspace import Workspace
from evolvelint.hosts.layouts import TYPED_MEMORY, Plugin, Project, holds_other_data, is_a_program

_OTHER_OWNERS = frozenset(
    {"AGENTS.md", "GEMINI.md", ".agents", ".codex", ".gemini", ".claude-plugin", ".codex-plugin"}
    | {"SKILL.md", "skills", "commands", "agents", "hooks"}
)


class _Project(Project):
    def detect(self, folder: Workspace, found: Set[str]) -> bool:
        """A file of MCP servers marks a project only where nothing shows that another program or a plugin owns it."""
        entries = folder.entries()
        if ".mcp.json" in entries and not found and _OTHER_OWNERS.isdisjoint(entries):
            return "mcpServers" in folder.read(".mcp.json").text or super().detect(folder, found)
        return super().detect(folder, found)

    def owns(self, part: Path, folder: Path) -> bool:
        return super().owns(part, folder) and not holds_other_data(part, folder)

    def with_hosts_named(self, workspace: Workspace, kinds: Set[str], named: Set[str]) -> Set[str]:
        if "claude-code" in named and "claude-memory" in kinds:
            return kinds
        holds_memory = "MEMORY.md" in workspace.entries() and "openclaw" not in named
        if "claude-code" in named and holds_memory and "collection" not in kinds:
            return kinds | {"claude-memory"}
        return super().with_hosts_named(workspace, kinds, named)


class _MemoryFolder(Kind):
    def detect(self, folder: Workspace, found: Set[str]) -> bool:
        """Beside source code, only the typed memories that it would index make a MEMORY.md the agent's."""
        if not super().detect(folder, found):
            return False
        return not is_a_program(folder) or any(re.match(TYPED_MEMORY, name) for name in folder.entries())

    def gives_way(self, folder: Workspace, traits: Set[str]) -> bool:
        return "agent-home" in traits

    def holds_memory(self, folder: str) -> bool:
        return "/.claude/" in f"{folder}/" and (folder.endswith("/memory") or "/agent-memory" in folder)

    def with_hosts_named(self, workspace: Workspace, kinds: Set[str], named: Set[str]) -> Set[str]:
        return kinds if "claude-code" in named else kinds - {self.name}

    def workspaces_in(self, folder: Workspace, finder: Finder) -> Sequence[Workspace]:
        """Claude Code keeps each project's memory in .claude/projects/NAME/memory."""
        if ".claude" not in folder.root.parts:
            return ()
        steps = enumerate((".claude", ".claude/projects", ".claude/projects/*"))
        below = ("projects", "*", "memory", "MEMORY.md")
        patterns = ["/".join(below[depth:]) for depth, step in steps if folder.root.match(step)]
        return [Workspace(index.parent) for pattern in patterns for index in sorted(folder.root.glob(pattern))]


CATALOGUE = Catalogue(
    hosts={"claude-code": "evolvelint.hosts.claude_code.host:ClaudeCode"},
    kinds=[
        _Project(
            "claude-code",
            "a Claude Code project",
            marks=["CLAUDE.md", "CLAUDE.local.md", ".claude"],
            hosts=["claude-code"],
            traits=["project"],
            parts=[".claude"],
            files={".claude/CLAUDE.md": "instructions", ".claude/rules/": "instructions"},
        ),
        Plugin(
            "claude-plugin", "a Claude Code plugin", marks=[".claude-plugin"], hosts=["claude-code"], traits=["plugin"]
        ),
        _MemoryFolder(
            "claude-memory",
            "a Claude Code memory folder",
            marks=["MEMORY.md"],
            hosts=["claude-code"],
            traits=["memory-folder"],
            whole_tree=True,
            files={"MEMORY.md": "memory"},
            usual_place=r"\.claude/projects/[^/]+/memory",
        ),
    ],
)
