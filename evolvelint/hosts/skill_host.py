"""A base for a host that finds SKILL.md files under its roots and judges each by its content."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import ClassVar

from evolvelint.formats.document import Document
from evolvelint.hosts import skill_files, skill_reading
from evolvelint.hosts.answers import SkillFate, SkillReading
from evolvelint.hosts.base import Host


class SkillHost(Host):
    """Set `skill_roots`, and override `examine_skill` and `skill_places` where the host differs. The rest follows."""

    skill_keys: ClassVar[Sequence[str]] = ("name", "description")

    def skill_places(self) -> Mapping[str, SkillFate | None]:
        """Every file named exactly SKILL.md under a root, down to the limit `skill_depth` if the host has one."""
        return self._places

    def examine_skill(self, document: Document) -> SkillReading:
        """A skill needs UTF-8, valid frontmatter and a description."""
        return skill_reading.read_strictly(self.workspace, document)

    def read_skill(self, document: Document) -> SkillFate:
        misnamed = None if self.takes_lower_case else skill_files.misnamed(document.path)
        return misnamed or self.examine_skill(document).fate(document.path)

    def skills(self) -> Sequence[SkillFate]:
        return self._fates

    @cached_property
    def _places(self) -> Mapping[str, SkillFate | None]:
        depth = self.limit("skill_depth") if "skill_depth" in self.limits else None
        return {
            path: (None if depth is None else skill_files.too_deep(root, path, depth)) or skill_files.misnamed(path)
            for root in self.skill_roots
            for path in skill_files.files_under(self.workspace, root)
        }

    @cached_property
    def _fates(self) -> Sequence[SkillFate]:
        return skill_files.fates(self.workspace, self.skill_places(), self.examine_skill)
