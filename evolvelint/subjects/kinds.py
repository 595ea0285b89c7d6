"""The kinds of workspace that belong to no one host."""

from __future__ import annotations

import re
from collections.abc import Sequence, Set
from itertools import islice

from evolvelint.engine.catalogue import Catalogue
from evolvelint.engine.kinds import Finder, Kind
from evolvelint.engine.workspace import Workspace
from evolvelint.hosts import copies
from evolvelint.hosts.layouts import is_inside_a_skill

# Whom a collection is judged for, and whose verdict on a skill is told even where they are not targeted.
COLLECTION_HOSTS = ("openclaw", "claude-code", "codex")
# Asked last, about a fault that all of those get past.
STRICTEST_HOSTS = ("agentskills",)

# Names that no other program uses, by the folder of a Claude-Mind tree that holds them.
_MIND_MARKS = {
    "core/config": r"(aspirations|gates|tree|evolution-triggers|skill-gaps|pattern-signatures|curriculum)\.yaml",
    "world": r"(aspirations|pattern-signatures|guardrails)\.jsonl|forged-skills\.yaml",
    "world/conventions": r"convention-changes\.jsonl|(pre|post)-execution\.md",
    "world/knowledge/tree": r"_tree\.yaml",
    "meta": r"evolution-log\.jsonl|(skill-gaps|skill-quality|config-overrides|improvement-velocity)\.yaml",
    ".mind-data": r"world|meta|\.env\.local",
}


class MindTree(Kind):
    def detect(self, folder: Workspace, found: Set[str]) -> bool:
        entries = folder.entries()
        for inside, names in _MIND_MARKS.items():
            if inside.partition("/")[0] in entries and any(re.fullmatch(names, it) for it in folder.entries(inside)):
                return True
        agents = folder.entries("agents") if "agents" in entries else {}
        return any(folder.exists(f"agents/{name}/local-paths.conf") for name in agents)


class SkillCollection(Kind):
    """Skills that lie outside every host's own folder, to be installed one by one."""

    def detect_below(self, workspace: Workspace, finder: Finder) -> bool:
        found = finder.kinds_of(workspace)
        if any(kind.name in found and "agent-home" in kind.traits for kind in finder.kinds):
            return False
        own_folders = {f"/{part}/" for kind in finder.kinds if "project" in kind.traits for part in kind.parts}
        paths = workspace._descend("") if workspace.scope is None else workspace.files()
        skills = (path for path in paths if path[-9:].lower() in ("skill.md", "/skill.md"))
        loose = (path for path in skills if not any(it in f"/{path}" for it in own_folders))
        if workspace.scope is None and any(it.name in found and "memory-folder" in it.traits for it in finder.kinds):
            loose = (path for path in loose if not path.startswith("knowledge/"))  # drafts made from its memories
        if any(kind.name in found and "project" in kind.traits for kind in finder.kinds):
            return bool((all_loose := list(loose)) and copies.own_files(workspace, all_loose, in_project=True))
        return next(loose, None) is not None

    def hosts_in(self, workspace: Workspace, present: Sequence[Kind]) -> Sequence[str]:
        """A plugin at the top says whom the skills are for."""
        marks = (mark for kind in present if "plugin" in kind.traits for mark in kind.marks)
        return () if any(mark in workspace.entries() for mark in marks) else self.hosts

    def with_hosts_named(self, workspace: Workspace, kinds: Set[str], named: Set[str]) -> Set[str]:
        return kinds

    def is_item(self, folder: Workspace) -> bool:
        return "SKILL.md" in folder.entries() or folder.root.name == "skills"

    def is_inside_an_item(self, folder: Workspace) -> bool:
        return is_inside_a_skill(folder)


class AutopilotData(Kind):
    def detect(self, folder: Workspace, found: Set[str]) -> bool:
        entries = folder.entries()
        if "learned.json" in entries or "events.jsonl" not in entries:
            return "learned.json" in entries
        if "state.json" in entries or folder.root.name == "command-autopilot":
            return True
        try:
            first_lines = list(islice(folder.lines("events.jsonl"), 5))
        except OSError:
            return False
        return any(b'"type"' in line and b'"key"' in line and b'"ts"' in line for line in first_lines)


CATALOGUE = Catalogue(
    kinds=[
        MindTree("mind", "a Claude-Mind tree", parts=["core", "world", "meta"], whole_tree=True),
        SkillCollection("collection", "a skill collection", hosts=COLLECTION_HOSTS),
        AutopilotData("autopilot", "a Skill Autopilot data folder"),
    ]
)
