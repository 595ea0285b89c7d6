"""Which skills the agent wrote for itself. The test that every ordinary skill goes through is here, and is cheap."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

from evolvelint.engine.config import Config
from evolvelint.engine.declarations import fixture
from evolvelint.engine.workspace import Workspace, with_contents
from evolvelint.hosts.base import Host
from evolvelint.hosts.skill_reading import is_true
from evolvelint.subjects.autopilot import DRAFT, PROMOTED_AT, self_written
from evolvelint.subjects.ledgers import tree
from evolvelint.subjects.skills.skill import Skill
from evolvelint.subjects.skills.skill import skill as skills_in

if TYPE_CHECKING:
    from evolvelint.subjects.autopilot.self_written import Roster, SelfWritten
    from evolvelint.subjects.ledgers.tree import Ledgers

__all__ = ["Governance"]


class Governance:
    """Finds the self-written skills of a workspace. Nothing more is read or imported until one turns up."""

    def __init__(
        self, workspace: Workspace, hosts: Sequence[Host], now: datetime, config: Config, environ: Mapping[str, str]
    ) -> None:
        self.workspace = workspace
        self.hosts = hosts
        self.now = now
        self.config = config
        self.environ = environ

    def of(self, skill: Skill) -> SelfWritten | None:
        """None for an ordinary skill, and for one whose frontmatter does not parse."""
        frontmatter = skill.frontmatter
        if frontmatter.state != "ok":
            return None
        keys = frontmatter.tree.value or {}
        forged = self._forged.get(skill.path)
        marked = is_true(keys.get("auto_generated")) or is_true(keys.get("forged")) or PROMOTED_AT in keys
        if not marked and forged is None and str(keys.get("status")).lower() != DRAFT:
            return None
        return self_written.SelfWritten(skill, forged or {})

    @cached_property
    def roster(self) -> Roster:
        """All of them, whatever the user asked about: the limits are on the whole workspace."""
        whole, hosts = self.workspace, self.hosts
        if whole.scope is not None:
            whole = with_contents(whole, {})
            whole.scope = None
            hosts = [type(host)(whole, host.overrides, host.environ) for host in hosts]
        skills = sorted(skills_in(whole, hosts), key=lambda skill: skill.folder)
        return self_written.Roster(self, [one for skill in skills if (one := self.of(skill))])

    @cached_property
    def ledgers(self) -> Ledgers | None:
        if "mind" not in self.workspace.kinds:
            return None
        return tree.ledgers(self.workspace, self.environ, self.now, self.config)

    @cached_property
    def _forged(self) -> dict[str, Mapping[str, Any]]:
        """The registry's entries, by the path of each one's skill file."""
        registry = self.ledgers.optional_tree("world/forged-skills.yaml") if self.ledgers else None
        entries = registry.root.get("skills") if registry else None
        named = entries.items() if isinstance(entries, dict) else ()
        return {f".claude/skills/{name}/SKILL.md": it if isinstance(it, dict) else {} for name, it in named}


@fixture
def governance(
    workspace: Workspace, hosts: Sequence[Host], now: datetime, config: Config, environ: Mapping[str, str]
) -> Governance:
    """The skills that the agent wrote for itself."""
    return Governance(workspace, hosts, now, config, environ)
