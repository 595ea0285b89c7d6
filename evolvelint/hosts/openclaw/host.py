"""OpenClaw."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from evolvelint.engine.workspace import Workspace
from evolvelint.formats.document import Document
from evolvelint.hosts import lookalikes
from evolvelint.hosts.answers import Catalog, Fault, MetadataFault, SkillFate, SkillReading
from evolvelint.hosts.base import Budget, FileFate, Host, Limit, MemoryLimit
from evolvelint.hosts.openclaw import (
    database,
    dreaming,
    files,
    first_run,
    includes,
    installation,
    retired,
    skill_metadata,
    skill_usage,
    skills,
    trust,
)
from evolvelint.hosts.openclaw.config import ConfigFile, agents, setting
from evolvelint.hosts.openclaw.roster import Setup, find_setup, installed_workspaces
from evolvelint.hosts.skill_host import SkillHost

if TYPE_CHECKING:
    from evolvelint.hosts.openclaw.files import Injection
    from evolvelint.model import Finding

_BOOTSTRAP = "src/agents/embedded-agent-helpers/bootstrap.ts"
_DISCOVERY = "src/skills/loading/skill-root-discovery.ts"
_CATALOG = "src/skills/loading/skill-prompt-limits.ts"
_INCLUDES = "src/config/includes.ts"
_INCLUDE_LIMITS = ("include_depth", "include_file_bytes")

# The keys of openclaw.json that replace a default: under an agent's entry or `agents.defaults`, or `skills.limits`.
_AGENT_KEYS = {"bootstrap_max_chars": "bootstrapMaxChars", "bootstrap_total_max_chars": "bootstrapTotalMaxChars"}
_SKILL_KEYS = {
    "skill_file_bytes": "maxSkillFileBytes",
    "skill_folders_per_root": "maxCandidatesPerRoot",
    "skills_per_source": "maxSkillsLoadedPerSource",
    "skill_catalog_count": "maxSkillsInPrompt",
    "skill_catalog_chars": "maxSkillsPromptChars",
}


class OpenClaw(SkillHost):
    name = "openclaw"
    title = "OpenClaw"
    version = "2026.9.6"
    hooks = "evolvelint.hosts.openclaw.protocol:OpenClawHooks"
    limits: ClassVar[Mapping[str, Limit]] = {
        "bootstrap_max_chars": Limit(20_000, "characters", "a longer core file loses its middle", _BOOTSTRAP),
        "bootstrap_total_max_chars": Limit(60_000, "characters", "shared by the core files, in load order", _BOOTSTRAP),
        "user_max_chars": Limit(4000, "characters", "a longer USER.md loses its middle", _BOOTSTRAP),
        "bootstrap_min_chars": Limit(64, "characters", "with less left, later files are skipped", _BOOTSTRAP),
        "bootstrap_file_bytes": Limit(
            2 << 20, "bytes", "a larger core file is not read at all", "src/agents/workspace-file-read.ts"
        ),
        "promotion_max_chars": Limit(
            10_000,
            "characters",
            "dreaming promotes nothing into a longer MEMORY.md",
            "extensions/memory-core/src/memory-budget.ts",
        ),
        "include_depth": Limit(10, "levels", "how far $include is followed", _INCLUDES),
        "include_file_bytes": Limit(2 << 20, "bytes", "the largest file that $include takes", _INCLUDES),
        "skill_file_bytes": Limit(256_000, "bytes", "a larger SKILL.md is dropped", _DISCOVERY),
        "skill_depth": Limit(6, "folders", "how far below a root skills are found", _DISCOVERY),
        "skill_folders_per_root": Limit(300, "folders", "later ones in a folder are not scanned", _DISCOVERY),
        "skills_per_source": Limit(200, "skills", "later ones under a root are dropped", _DISCOVERY),
        "skill_catalog_count": Limit(150, "skills", "later names are left off the skill list", _CATALOG),
        "skill_catalog_chars": Limit(18_000, "characters", "the skill list, bundled skills included", _CATALOG),
        "skill_compact_description_chars": Limit(220, "characters", "descriptions in a list over budget", _CATALOG),
    }
    skill_roots = ("skills", ".agents/skills")
    skill_keys = (
        "name",
        "description",
        "metadata",
        "disable-model-invocation",
        "user-invocable",
        "command-dispatch",
        "command-tool",
        "command-arg-mode",
    )
    advice: ClassVar[Mapping[str, str]] = {
        "link": "put a copy in place of the link; "
        "OpenClaw follows a folder listed in `skills.load.allowSymlinkTargets`",
        "unread-HEARTBEAT.md": "run `openclaw doctor --fix`, which imports these tasks and archives the file",
    }

    @classmethod
    def installations(cls, environ: Mapping[str, str]) -> Mapping[str, Sequence[str]]:
        """Each state folder on this machine, with the workspaces of its agents."""
        depth, size = (cls.limits[name].value for name in _INCLUDE_LIMITS)
        return installed_workspaces(
            environ, lambda view, path: includes.Includes(view, path, environ, depth, size).load()
        )

    def read_config(self, workspace: Workspace, path: str) -> ConfigFile:
        depth, size = (Host.limit(self, name) for name in _INCLUDE_LIMITS)
        return includes.Includes(workspace, path, self.environ, depth, size).load()

    def configs(self) -> Sequence[str]:
        return self.config.paths[:1]

    @property
    def config(self) -> ConfigFile:
        """Where the openclaw.json that governs this workspace is, what it holds and what is wrong with it."""
        return self._setup.config

    @property
    def state(self) -> str | None:
        """The state folder of the installation that runs this workspace, if one on this machine does."""
        return self._setup.state

    @property
    def agent_id(self) -> str | None:
        return self._setup.agent_id

    @property
    def settings(self) -> Mapping[str, Any]:
        """openclaw.json with its includes merged; empty if there is none, or it does not parse."""
        return self.config.settings

    @cached_property
    def agent(self) -> Mapping[str, Any]:
        """The entry under `agents` whose workspace this is, or else an empty one."""
        return agents(self.settings).get(self.agent_id or "", {})

    def agent_setting(self, key: str) -> Any:
        """The agent's own value, or else that of `agents.defaults`."""
        own = self.agent.get(key)
        return setting(self.settings, "agents", "defaults", key) if own is None else own

    def limit(self, name: str) -> int:
        """A limit in force: the user's, or else that of openclaw.json, or else the default."""
        if name in self.overrides:
            return self.overrides[name]
        if name == "promotion_max_chars":
            return min(self.limits[name].value, self.limit("bootstrap_max_chars"))
        return self._configured.get(name, self.limits[name].value)

    def faults(self) -> Sequence[Fault]:
        roots = list(filter(self.workspace._reaches_into, self.skill_roots))
        if not roots or "openclaw" not in self.workspace.kinds:
            return ()
        return [fault for it in lookalikes.in_skill_roots(self, roots) for fault in it.faults]

    def files(self) -> Sequence[FileFate]:
        return self._injection.files

    def unread_files(self) -> Mapping[str, str]:
        return files.unread_files(self)

    def lost_instructions(self) -> Mapping[str, str]:
        return retired.lost_instructions(self)

    def ends_first_run(self, path: str) -> bool:
        return first_run.ends_first_run(self, path)

    def budgets(self) -> Sequence[Budget]:
        return (self._injection.total,) if self.files() else ()

    def memory_limit(self) -> MemoryLimit | None:
        if not self.files():
            return None
        size, refused_past = self.limit("bootstrap_max_chars"), self.limit("bootstrap_file_bytes")
        return MemoryLimit("MEMORY.md", size, None, self.files()[-1].limit, files.measure, refused_past)

    def memory_warnings(self) -> Sequence[Finding]:
        return list(dreaming.warnings(self))

    def trust_records(self) -> trust.OpenClawRecords | None:
        return self._trust_records

    def logs(self) -> skill_usage.SkillUsageTable | None:
        return self._logs

    def skill_places(self) -> Mapping[str, SkillFate | None]:
        return skills.places(self)

    def examine_skill(self, document: Document) -> SkillReading:
        return skills.examine(self, document)

    def metadata_faults(self, document: Document) -> Sequence[MetadataFault]:
        return skill_metadata.faults(document)

    def catalog(self) -> Catalog | None:
        return skills.catalog(self)

    @cached_property
    def _fates(self) -> Sequence[SkillFate]:
        return skills.skills(self)

    @cached_property
    def _trust_records(self) -> trust.OpenClawRecords | None:
        states = installation.states_with_database(self.workspace.root, self.state, self.environ)
        return trust.find_records(self.workspace.root, states, self.settings, self.environ) if states else None

    @cached_property
    def _logs(self) -> skill_usage.SkillUsageTable | None:
        if not self.state or not os.path.isfile(file := installation.database_file(self.state)):
            return None
        rows = database.select(
            file, "skill_usage", "skill_file, first_used_at_ms, last_used_at_ms, use_count", "1"
        ).rows
        return skill_usage.SkillUsageTable(self, rows) if rows else None

    @cached_property
    def _setup(self) -> Setup:
        return find_setup(self.workspace, self.environ, self.read_config)

    @cached_property
    def _injection(self) -> Injection:
        return files.inject(self)

    @cached_property
    def _configured(self) -> Mapping[str, int]:
        found = {name: setting(self.settings, "skills", "limits", key) for name, key in _SKILL_KEYS.items()}
        if (own := setting(self.agent, "skillsLimits", "maxSkillsPromptChars")) is not None:
            found["skill_catalog_chars"] = own
        found |= {name: self.agent_setting(key) for name, key in _AGENT_KEYS.items()}
        return {name: int(it) for name, it in found.items() if type(it) in (int, float) and 1 <= it < float("inf")}
