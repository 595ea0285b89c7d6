"""Claude Code."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import ClassVar

from evolvelint.formats.document import Document
from evolvelint.hosts.answers import Catalog, SkillFate, SkillReading
from evolvelint.hosts.base import Budget, FileFate, Limit, MemoryLimit
from evolvelint.hosts.claude_code import skills
from evolvelint.hosts.skill_host import SkillHost

_MEMORY = "code.claude.com/docs/en/memory"
_SKILLS = "code.claude.com/docs/en/skills"


class ClaudeCode(SkillHost):
    name = "claude-code"
    title = "Claude Code"
    version = "2.1.358"
    limits: ClassVar[Mapping[str, Limit]] = {
        "memory_chars": Limit(25_000, "characters", "MEMORY.md loses its end past this", f"{_MEMORY}, and measured"),
        "memory_lines": Limit(200, "lines", "MEMORY.md loses its end past this", _MEMORY),
        "instruction_file_bytes": Limit(4 << 20, "bytes", "a larger CLAUDE.md is skipped", _MEMORY),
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

    def files(self) -> Sequence[FileFate]:
        return self._files

    def unread_files(self) -> Mapping[str, str]:
        from evolvelint.hosts.claude_code.files import unread_files

        return unread_files(self)

    def budgets(self) -> Sequence[Budget]:
        if not (memory := self.memory_limit()):
            return ()
        _, lines = memory.measure(self.workspace.read(memory.path).text)
        return (Budget(f"{memory.path} lines", lines, self.limit("memory_lines"), "lines", (memory.path,)),)

    def memory_limit(self) -> MemoryLimit | None:
        from evolvelint.hosts.claude_code.memory import index_path, measure

        path, size = index_path(self.workspace), self.limit("memory_chars")
        return MemoryLimit(path, size, self.limit("memory_lines"), size, measure) if path else None

    def skill_places(self) -> Mapping[str, SkillFate | None]:
        return skills.places(self)

    def examine_skill(self, document: Document) -> SkillReading:
        return skills.examine(self, document)

    def catalog(self) -> Catalog | None:
        return skills.catalog(self)

    @cached_property
    def _files(self) -> Sequence[FileFate]:
        from evolvelint.hosts.claude_code.files import instruction_files
        from evolvelint.hosts.claude_code.memory import index_fate

        memory = self.memory_limit()
        return (*instruction_files(self), *([index_fate(self.workspace.read(memory.path), memory)] if memory else []))
