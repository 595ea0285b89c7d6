"""Codex."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

from evolvelint.formats.document import Document
from evolvelint.hosts.answers import Catalog, SkillFate, SkillReading
from evolvelint.hosts.base import Budget, FileFate, Limit
from evolvelint.hosts.codex import skills
from evolvelint.hosts.skill_host import SkillHost

if TYPE_CHECKING:
    from evolvelint.hosts.codex.files import Chains

_LOADER = "codex-rs/ext/skills/src/loader/mod.rs"
_RENDER = "codex-rs/ext/skills/src/render.rs"


class Codex(SkillHost):
    name = "codex"
    title = "Codex"
    version = "0.177.3"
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
        """A limit in force: the user's, or else that of the project's config.toml, or else the default."""
        if name == "project_doc_max_bytes" and name not in self.overrides:
            from evolvelint.hosts.codex.files import configured_budget

            return configured_budget(self.workspace) or self.limits[name].value
        return super().limit(name)

    def files(self) -> Sequence[FileFate]:
        return self._chains.files

    def unread_files(self) -> Mapping[str, str]:
        return self._chains.unread

    def budgets(self) -> Sequence[Budget]:
        return self._chains.budgets

    def skill_places(self) -> Mapping[str, SkillFate | None]:
        return skills.places(self)

    def examine_skill(self, document: Document) -> SkillReading:
        return skills.examine(self, document)

    def catalog(self) -> Catalog | None:
        return skills.catalog(self)

    @cached_property
    def _chains(self) -> Chains:
        from evolvelint.hosts.codex.files import load_chains

        return load_chains(self.workspace, self.limit("project_doc_max_bytes"))
