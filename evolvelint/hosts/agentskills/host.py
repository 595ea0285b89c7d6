"""The Agent Skills specification."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import ClassVar

from evolvelint.formats.document import Document
from evolvelint.hosts.agentskills import skills
from evolvelint.hosts.answers import SkillFate, SkillReading
from evolvelint.hosts.base import Limit
from evolvelint.hosts.skill_host import SkillHost

_SPEC = "docs/specification.mdx in agentskills/agentskills"
_CLIENTS = "docs/client-implementation/adding-skills-support.mdx in agentskills/agentskills"


class AgentSkills(SkillHost):
    name = "agentskills"
    title = "The Agent Skills spec"
    version = "69ef37e"
    limits: ClassVar[Mapping[str, Limit]] = {
        "skill_name_chars": Limit(64, "characters", "the longest valid name", _SPEC),
        "skill_description_chars": Limit(1024, "characters", "the longest valid description", _SPEC),
        "skill_compatibility_chars": Limit(500, "characters", "the longest valid compatibility note", _SPEC),
        "skill_depth": Limit(6, "folders", "how far below a root clients are advised to look", _CLIENTS),
    }
    skill_roots = (".agents/skills",)
    skill_keys = ("name", "description", "allowed-tools")
    ranks_skills = False
    takes_lower_case = True
    is_specification = True

    def skill_places(self) -> Mapping[str, SkillFate | None]:
        return skills.places(self)

    def examine_skill(self, document: Document) -> SkillReading:
        return skills.examine(self, document)

    @cached_property
    def _fates(self) -> Sequence[SkillFate]:
        return skills.skills(self)
