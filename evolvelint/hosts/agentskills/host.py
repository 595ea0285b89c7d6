"""The Agent Skills specification."""

from collections.abc import Mapping
from typing import ClassVar

from evolvelint.hosts.base import Limit
from evolvelint.hosts.builtin import BuiltinHost

_SPEC = "docs/specification.mdx in agentskills/agentskills"
_CLIENTS = "docs/client-implementation/adding-skills-support.mdx in agentskills/agentskills"


class AgentSkills(BuiltinHost):
    name = "agentskills"
    title = "The Agent Skills spec"
    version = "69ef37e"
    limits: ClassVar[Mapping[str, Limit]] = {
        "skill_name_chars": Limit(64, "characters", "the longest valid name", _SPEC),
        "skill_description_chars": Limit(1024, "characters", "the longest valid description", _SPEC),
        "skill_compatibility_chars": Limit(500, "characters", "the longest valid compatibility note", _SPEC),
        "skill_depth": Limit(6, "folders", "how far below a root clients are advised to look", _CLIENTS),
    }
