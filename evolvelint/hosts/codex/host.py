"""Codex."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import ClassVar

from evolvelint.formats.document import Document
from evolvelint.hosts.answers import Budget, Catalog, Fault, FileFate, Limit, Load, SkillFate, SkillReading
from evolvelint.hosts.codex import chains, entry_faults, listing
from evolvelint.hosts.codex import skills as skill_model
from evolvelint.hosts.codex.config import workspace_config
from evolvelint.hosts.codex.config_files import config_files
from evolvelint.hosts.skill_host import SkillHost

_LOADER = "codex-rs/ext/skills/src/loader/mod.rs"
_RENDER = "codex-rs/ext/skills/src/render.rs"


class Codex(SkillHost):
    name = "codex"
    title = "Codex"
    version = "0.177.3"
    hooks = "evolvelint.hosts.codex.protocol:CodexHooks"
    advice: ClassVar[Mapping[str, str]] = {
        "file-overridden": "remove AGENTS.override.md, unless it is meant to switch these instructions off",
        # By default its model sees no descriptions, so a phrase alone does not lead it to a skill.
        "skill-start": 'In Codex, put "$evolvelint" before it.',
    }
    limits: ClassVar[Mapping[str, Limit]] = {
        "project_doc_max_bytes": Limit(
            32_768,
            "bytes",
            "shared by each AGENTS.md from the project root down to the working folder",
            "codex-rs/core/src/agents_md.rs",
        ),
        "skill_name_chars": Limit(64, "characters", "a longer name drops the skill", "codex-rs/skills/src/parser.rs"),
        "skill_description_chars": Limit(1024, "characters", "a longer description is cut in the list", _RENDER),
        "skill_depth": Limit(6, "folders", "how far below a root skills are found", _LOADER),
        "skill_folders_per_root": Limit(2000, "folders", "how many are scanned under one root", _LOADER),
        "skill_catalog_chars": Limit(
            21_760, "characters", "the skill list with the default model; 8,000 with an unknown one", "measured"
        ),
    }
    skill_roots = (".agents/skills", ".codex/skills")
    ranks_skills = False
    catalog_severity = "warning"  # the budget grows with the model's window

    def limit(self, name: str) -> int:
        """A limit in force: the user's, or else that of Codex's config, or else the default."""
        if name == "project_doc_max_bytes" and name not in self.overrides:
            configured = workspace_config(self).number(name)
            return super().limit(name) if configured is None else configured
        if name == "skill_catalog_chars" and name not in self.overrides:
            return listing.list_budget(self) or super().limit(name)
        return super().limit(name)

    def configs(self) -> Sequence[str] | None:
        return workspace_config(self).paths if self._is_project else None

    def loads(self) -> Sequence[Load]:
        own = entry_faults.loads(self) if self._is_project else ()
        return [*super().loads(), *own, *(load for file in config_files(self) for load in file.loads)]

    def faults(self) -> Sequence[Fault]:
        own = entry_faults.faults(self) if self._is_project else ()
        return [*own, *(fault for file in config_files(self) for fault in file.faults)]

    def files(self) -> Sequence[FileFate]:
        return self._chains.files

    def unread_files(self) -> Mapping[str, str]:
        return self._chains.unread

    def lost_instructions(self) -> Mapping[str, str]:
        return self._chains.lost

    def budgets(self) -> Sequence[Budget]:
        return self._chains.budgets

    def skill_places(self) -> Mapping[str, SkillFate | None]:
        return skill_model.places(self)

    def examine_skill(self, document: Document) -> SkillReading:
        return skill_model.examine(self, document)

    def skills(self) -> Sequence[SkillFate]:
        return listing.installed_fates(self, super().skills()) if self._is_project else super().skills()

    def catalog(self) -> Catalog | None:
        return listing.catalog(self) if self._is_project else None

    @property
    def _is_project(self) -> bool:
        return "codex" in self.workspace.kinds

    @cached_property
    def _chains(self) -> chains.Chains:
        return chains.load_chains(self)
