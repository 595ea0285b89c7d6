"""Claude Code."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import ClassVar

from evolvelint.formats.document import Document
from evolvelint.hosts.answers import Budget, Catalog, Fault, FileFate, Limit, Load, MemoryLimit, SkillFate, SkillReading
from evolvelint.hosts.claude_code import (
    auto_memory,
    entry_faults,
    instructions,
    listing,
    log_folder,
    memory,
    session_logs,
    subagent_memory,
)
from evolvelint.hosts.claude_code import skills as skill_model
from evolvelint.hosts.claude_code.config_files import config_files, without_dropped_plugins
from evolvelint.hosts.claude_code.settings import list_budget, settings
from evolvelint.hosts.skill_host import SkillHost

_MEMORY = "code.claude.com/docs/en/memory"
_SKILLS = "code.claude.com/docs/en/skills"


class ClaudeCode(SkillHost):
    name = "claude-code"
    title = "Claude Code"
    version = "2.1.358"
    hooks = "evolvelint.hosts.claude_code.protocol:ClaudeCodeHooks"
    advice: ClassVar[Mapping[str, str]] = {"file-depth": "import it from a file nearer to CLAUDE.md"}
    limits: ClassVar[Mapping[str, Limit]] = {
        "memory_chars": Limit(25_000, "characters", "MEMORY.md loses its end past this", f"{_MEMORY}, and measured"),
        "memory_lines": Limit(200, "lines", "MEMORY.md loses its end past this", _MEMORY),
        "instruction_file_bytes": Limit(4 << 20, "bytes", "a larger CLAUDE.md is skipped", _MEMORY),
        "entry_file_bytes": Limit(1 << 20, "bytes", "a larger subagent or command is skipped", "measured"),
        "import_depth": Limit(4, "hops", "how far @path imports are followed", _MEMORY),
        "skill_description_chars": Limit(1536, "characters", "the listed text is cut to this", _SKILLS),
        "skill_depth": Limit(1, "folders", "how far below a root skills are found", _SKILLS),
        "skill_catalog_chars": Limit(
            30_000, "characters", "the skill list with the default model; 8,000 with a small one", "measured"
        ),
    }
    skill_roots = (".claude/skills",)
    skill_keys = (
        "name",
        "description",
        "disable-model-invocation",
        "user-invocable",
        "allowed-tools",
        "disallowed-tools",
        "argument-hint",
        "when_to_use",
    )
    ranks_skills = False
    catalog_severity = "warning"  # the budget grows with the model's window

    def limit(self, name: str) -> int:
        """A limit in force: the user's, or else that of Claude Code's settings, or else the default."""
        if name == "skill_catalog_chars" and name not in self.overrides:
            return list_budget(self)
        if name == "skill_description_chars" and name not in self.overrides:
            return int(settings(self).values.get("skillListingMaxDescChars", super().limit(name)))
        return super().limit(name)

    def configs(self) -> Sequence[str] | None:
        return settings(self).paths if self._is_project else None

    def loads(self) -> Sequence[Load]:
        configs = (load for file in config_files(self) for load in file.loads)
        found = [*super().loads(), *entry_faults.loads(self, self._instructions), *configs]
        return without_dropped_plugins(self, found)

    def faults(self) -> Sequence[Fault]:
        configs = (fault for file in config_files(self) for fault in file.faults)
        found = list(entry_faults.faults(self))
        if self._is_project and not all(it.endswith("SKILL.md") for it in self.workspace.scope or [""]):
            found += entry_faults.instruction_faults(self.workspace, self._instructions)
        return [*found, *configs]

    def files(self) -> Sequence[FileFate]:
        return self._files

    def unread_files(self) -> Mapping[str, str]:
        return self._instructions.unread

    def lost_instructions(self) -> Mapping[str, str]:
        return self._instructions.lost

    def budgets(self) -> Sequence[Budget]:
        if not (index := self.memory_limit()):
            return ()
        _, lines = index.measure(self.workspace.read(index.path).text)
        return (Budget(f"{index.path} lines", lines, self.limit("memory_lines"), "lines", (index.path,)),)

    def memory_limit(self) -> MemoryLimit | None:
        path, size = memory.index_path(self.workspace), self.limit("memory_chars")
        if not path or self._is_only_imported(path):
            return None
        return MemoryLimit(path, size, self.limit("memory_lines"), size, memory.measure)

    def memory_folders(self) -> Sequence[str]:
        return auto_memory.folders(self) if self._is_project else ()

    def logs(self) -> session_logs.SessionLogs | None:
        return self._logs

    def skills(self) -> Sequence[SkillFate]:
        return listing.installed_fates(self, super().skills()) if self._is_project else super().skills()

    def catalog(self) -> Catalog | None:
        return listing.catalog(self) if self._is_project else None

    @property
    def _is_project(self) -> bool:
        return "claude-code" in self.workspace.kinds

    def _is_only_imported(self, path: str) -> bool:
        """An imported MEMORY.md loads whole, unless it also lies where Claude Code keeps its own memory."""
        is_hosts_own = (self.workspace.root / path).match("projects/-*/memory/MEMORY.md")
        return self._is_project and not is_hosts_own and any(fate.path == path for fate in self._instructions.files)

    @cached_property
    def _logs(self) -> session_logs.SessionLogs | None:
        folders = log_folder.log_folders(self) if self._is_project else []
        return session_logs.SessionLogs(self, folders) if folders else None

    @cached_property
    def _instructions(self) -> instructions.Instructions:
        return instructions.Instructions(self)

    def skill_places(self) -> Mapping[str, SkillFate | None]:
        return skill_model.places(self)

    def examine_skill(self, document: Document) -> SkillReading:
        return skill_model.examine(self, document)

    @cached_property
    def _files(self) -> Sequence[FileFate]:
        limit = self.memory_limit()
        index = [memory.index_fate(self.workspace.read(limit.path), limit)] if limit else []
        of_subagents = [
            it for it in memory.subagent_indexes(self) if it.path not in subagent_memory.unread_memories(self)
        ]
        fates = (*self._instructions.files, *index, *of_subagents)
        return tuple({fate.path: fate for fate in fates}.values())
