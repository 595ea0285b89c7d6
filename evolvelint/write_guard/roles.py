"""Which files are the agent's own: its core files, its memory and its ledgers."""

from __future__ import annotations

import os
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from evolvelint import portable
from evolvelint.engine import discovery
from evolvelint.subjects import agent_files
from evolvelint.subjects.memory import files
from evolvelint.write_guard.names import DATA_ENDINGS

if TYPE_CHECKING:
    from evolvelint.engine.registry import Registry
    from evolvelint.engine.workspace import Workspace

Role = Literal["core", "memory", "ledger"]

_SCRATCH = frozenset({"temp", "tmp", ".trash", "node_modules", ".venv", ".git", ".evolvelint", "worktrees"})
_TEST_DATA = frozenset({"fixtures", "__fixtures__", "test-fixtures", "testdata"})
_TEMPLATES = frozenset({"assets", "example", "examples", "references", "template", "templates"})
_LEDGER_FOLDERS = frozenset({"world", "meta", "agents", ".mind-data"})
# A mind tree's state may lie outside the tree, where only its name tells.
_LEDGER_NAMES = (
    *("aspirations", "pattern-signatures", "guardrails", "reasoning-bank", "forged-skills", "evolution-log"),
    *("gate-firings", "gate-eval-recommendations", "skill-gaps", "skill-quality", "skill-invocations", "dead-ends"),
    *("developmental-stage", "curriculum-promotions", "improvement-velocity", "strategy-archive", "meta-log"),
)


def is_scratch(relative: str) -> bool:
    """Whether a path lies where no host looks. A skill or a memory folder may well be called "temp"."""
    folders = takewhile(lambda name: name not in ("skills", "memory"), relative.split("/")[:-1])
    return not _SCRATCH.isdisjoint(folders)


def is_sample_skill(workspace: Workspace, relative: str) -> bool:
    """Whether a SKILL.md is test data, or a template inside a skill. Either may be faulty on purpose."""
    *folders, name = relative.split("/")
    if name != "SKILL.md":
        return False
    is_template = not _TEMPLATES.isdisjoint(folders) and _in_skill(workspace, "/".join(folders))
    return is_template or not _TEST_DATA.isdisjoint(folders[:-1])


class Roles:
    """Says what a path is to the agent. Scratch folders below `project` hold nothing of its own."""

    def __init__(self, project: str, registry: Registry) -> None:
        self._registry = registry
        # No path starts with "//", so /tmp is not the scratch folder of a project at /.
        self._project = f"{portable.text(project)}/"
        self._workspaces: dict[str, Workspace] = {}

    def behind(self, path: str) -> Role | None:
        """The role of a path or, if it is a link, of its target, since a write goes through the link."""
        return self.of(path) or (self.of(portable.realpath(path)) if portable.islink(path) else None)

    def of(self, path: str) -> Role | None:
        folder, name = os.path.split(path)
        if not self._is_candidate(folder, name) or os.path.isdir(path):
            return None
        if path.startswith(self._project) and is_scratch(path[len(self._project) :]):
            return None
        workspace = self._workspace(folder, path)
        inside = workspace.relative(path)
        if is_scratch(inside) or _in_skill(workspace, inside):
            return None
        if not name.endswith(".md"):
            return "ledger" if _is_ledger(workspace, inside, name) else None
        if name == "SOUL.md" or name in agent_files.names_of(agent_files.kinds_in_play(workspace), "instructions"):
            return "core"
        return "memory" if _is_memory(workspace, inside, path) else None

    @cached_property
    def _discovery(self) -> discovery.Discovery:
        return discovery.Discovery(self._registry, {})

    def _workspace(self, folder: str, path: str) -> Workspace:
        if folder not in self._workspaces:
            self._workspaces[folder] = self._discovery.locate_file(Path(path))
            self._discovery.classify(self._workspaces[folder])
        return self._workspaces[folder]

    @cached_property
    def _declared_names(self) -> set[str]:
        return agent_files.names_of(self._discovery.kinds, "instructions", "memory")

    def _is_candidate(self, folder: str, name: str) -> bool:
        """Finding a file's workspace costs a few listings, too many for each file of a large tree."""
        if name.endswith(DATA_ENDINGS):
            folders = set(folder.split("/"))
            return name.startswith((*_LEDGER_NAMES, "learned", "events")) or bool(
                folders & {*_LEDGER_FOLDERS, "core", "memory"}
            )
        if not name.endswith(".md"):
            return False
        near_an_index = (os.path.exists(portable.join(it, "MEMORY.md")) for it in (folder, os.path.dirname(folder)))
        return "memory" in folder or name in self._declared_names or any(near_an_index)


def _in_skill(workspace: Workspace, path: str) -> bool:
    """A skill may ship a SOUL.md or a MEMORY.md as a template."""
    folders = (folder for folder in Path(path).parents[:-1] if folder.name != "memory")
    return any(workspace.exists(f"{folder}/SKILL.md") for folder in folders)


def _is_memory(workspace: Workspace, inside: str, path: str) -> bool:
    folder = os.path.dirname(path)
    return (
        path.endswith("/MEMORY.md")
        or files.Memory(workspace).file(inside) is not None
        or inside in agent_files.paths_of(agent_files.kinds_in_play(workspace), "memory")
        or any(kind.holds_memory(folder) for kind in workspace._registered_kinds)
    )


def _is_ledger(workspace: Workspace, inside: str, name: str) -> bool:
    kinds = workspace.kinds
    if "autopilot" in kinds and (name == "learned.json" or name.startswith("events")):
        return True
    if "mind" in kinds and (inside.partition("/")[0] in _LEDGER_FOLDERS or inside.startswith("core/config/")):
        return True
    in_memory = "agent-home" in workspace.traits and inside.startswith("memory/")
    return name.startswith(_LEDGER_NAMES) or (in_memory and name.endswith(".jsonl"))
