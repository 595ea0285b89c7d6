"""Gemini CLI."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import ClassVar

from evolvelint.formats.document import Document
from evolvelint.hosts.base import Fault, FileFate, Limit, Load, MemoryLimit, SkillFate, SkillReading
from evolvelint.hosts.gemini_cli import entry_faults, instructions, settings, settings_file, skills
from evolvelint.hosts.skill_host import SkillHost

_CORE = "packages/core/src"


class GeminiCli(SkillHost):
    name = "gemini-cli"
    title = "Gemini CLI"
    version = "0.72.0"
    hooks = "evolvelint.hosts.gemini_cli.protocol:GeminiCliHooks"
    limits: ClassVar[Mapping[str, Limit]] = {
        "import_depth": Limit(
            5, "hops", "how far @path imports are followed", f"{_CORE}/utils/memoryImportProcessor.ts"
        ),
        "skill_depth": Limit(1, "folders", "how far below a root skills are found", f"{_CORE}/skills/skillLoader.ts"),
    }
    advice: ClassVar[Mapping[str, str]] = {"depth": "import it from a file nearer to GEMINI.md"}
    skill_roots = (".gemini/skills", ".agents/skills")
    shares_messages = False

    def configs(self) -> Sequence[str] | None:
        return self._settings.paths if self._is_project else None

    def loads(self) -> Sequence[Load]:
        if not self._is_project:
            return super().loads()
        configs = (load for file in self._config_files for load in file.loads)
        return [*super().loads(), *self._instructions.others, *entry_faults.loads(self), *configs]

    def faults(self) -> Sequence[Fault]:
        own = entry_faults.faults(self, self._instructions.others) if self._is_project else ()
        return [*own, *(fault for file in self._config_files for fault in file.faults)]

    @cached_property
    def _config_files(self) -> Sequence[settings_file.SettingsFile]:
        return settings.config_files(self, self._settings) if self._is_project else ()

    def files(self) -> Sequence[FileFate]:
        return self._instructions.files if self._is_project else ()

    def unread_files(self) -> Mapping[str, str]:
        return self._instructions.unread if self._is_project else {}

    def lost_instructions(self) -> Mapping[str, str]:
        return self._instructions.lost if self._is_project else {}

    def memory_limit(self) -> MemoryLimit | None:
        return None  # an imported MEMORY.md loads whole, like any other file

    def skill_places(self) -> Mapping[str, SkillFate | None]:
        return self._placed

    def examine_skill(self, document: Document) -> SkillReading:
        return skills.examine(document)

    def skills(self) -> Sequence[SkillFate]:
        return self._ranked

    @property
    def _is_project(self) -> bool:
        return "gemini-cli" in self.workspace.kinds

    @cached_property
    def _settings(self) -> settings.Settings:
        return settings.read_settings(self)

    @cached_property
    def _instructions(self) -> instructions.Instructions:
        return instructions.Instructions(self, self._settings)

    @cached_property
    def _placed(self) -> Mapping[str, SkillFate | None]:
        return skills.places(self) if self._is_project else {}

    @cached_property
    def _ranked(self) -> Sequence[SkillFate]:
        return skills.ranked(super().skills(), self._placed, self._settings)
