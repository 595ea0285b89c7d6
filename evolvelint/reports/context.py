"""The workspace as each host hands it to the agent: the facts behind `evolvelint context`."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from evolvelint.hosts.base import Budget, Catalog, FileFate, Host, Load, SkillFate
from evolvelint.hosts.loads import SKILL_LIST, as_file, as_skill, of_skills
from evolvelint.hosts.losses import lost_headings
from evolvelint.hosts.skill_files import covers
from evolvelint.hosts.skill_models import names_of
from evolvelint.reports.configs import configs_of
from evolvelint.reports.json_report import SCHEMA_VERSION, plain
from evolvelint.subjects.skills.skill import Skill
from evolvelint.subjects.skills.syntax import fault_harm, frontmatter_faults

NEARLY_FULL = 0.85


class Context(NamedTuple):
    """One host's reading of one workspace. With `by_content`, each skill was judged as if installed alone."""

    workspace: str
    host: Host
    files: Sequence[FileFate]
    unread: Mapping[str, str]
    headings: Mapping[str, Sequence[str]]  # of the sections that each file loses
    skills: Sequence[SkillFate]
    by_content: bool
    catalog: Catalog | None
    budgets: Sequence[Budget]
    configs: list[str] | None
    loads: Sequence[Load]  # all of it in one form, the other kinds too

    @property
    def title(self) -> str:
        return f"{self.host.title} {self.host.version}".strip()

    @property
    def other_kinds(self) -> dict[str, list[Load]]:
        """What is neither a file nor a skill, by kind."""
        found: dict[str, list[Load]] = {}
        for load in self.loads:
            if load.kind not in ("file", "skill"):
                found.setdefault(load.kind, []).append(load)
        return found


def gather(host: Host, label: str) -> Context:
    workspace = host.workspace
    loads = [load for load in host.loads() if covers(workspace, load.path)]
    skills, catalog, by_content = _skills(host, [as_skill(load) for load in loads if load.kind == "skill"])
    skills = [_with_its_fault(host, fate) for fate in skills if covers(workspace, fate.path)]
    files = [as_file(load) for load in loads if load.kind == "file" and load.fate != "ignored"]
    return Context(
        label,
        host,
        files,
        {load.path: load.reason or "" for load in loads if load.kind == "file" and load.fate == "ignored"},
        {fate.path: lost_headings(workspace.read(fate.path), fate.lost_lines) for fate in files if fate.lost_lines},
        skills,
        by_content,
        catalog,
        _budgets(host, loads, catalog),
        configs_of(host),
        [*(load for load in loads if load.kind != "skill"), *of_skills(skills, catalog)],
    )


def _budgets(host: Host, loads: Sequence[Load], catalog: Catalog | None) -> list[Budget]:
    """One for each bar: all that anything draws on, the limits that files share, and the skill list."""
    drawn = [it.budget for it in loads if it.budget and it.budget.size and it.fate != "unreadable"]
    shared = [it for it in host.budgets() if not it.paths or any(covers(host.workspace, path) for path in it.paths)]
    listing = [Budget(SKILL_LIST, catalog.size, catalog.limit, catalog.unit)] if catalog and catalog.size else []
    return list(dict.fromkeys([*(it for it in drawn if it.name != SKILL_LIST or not catalog), *shared, *listing]))


def as_dict(contexts: Sequence[Context]) -> dict[str, Any]:
    several = len({context.workspace for context in contexts}) > 1
    hosts = [
        {
            "host": context.host.name,
            **({"workspace": context.workspace} if several else {}),
            **({} if context.configs is None else {"configs": context.configs}),
            "files": [_picked(it, "path", "status", "size", "limit", "lost_lines") for it in context.files],
            "skills": [_picked(it, "path", "status", "name", "description", "reason") for it in context.skills],
            "loads": [_as_json(load) for load in context.loads],
        }
        for context in contexts
    ]
    report: dict[str, Any] = plain({"schema_version": SCHEMA_VERSION, "hosts": hosts})
    return report


def _as_json(load: Load) -> dict[str, Any]:
    budget = load.budget and _picked(load.budget, "name", "size", "limit", "unit")
    return {**_picked(load, "kind", "path", "name", "fate", "reason"), "budget": budget}


def _picked(fate: object, *keys: str) -> dict[str, Any]:
    return {key: getattr(fate, key) for key in keys}


def _skills(host: Host, placed: Sequence[SkillFate]) -> tuple[Sequence[SkillFate], Catalog | None, bool]:
    """The skills, their list, and whether each was judged by its content alone.

    A collection's skills are installed one by one, so their places and their number do not count. They do when the
    user names a host whose own skill root is here: that asks what the host would load if started in this folder.
    """
    workspace = host.workspace
    is_collection = "collection" in workspace.kinds
    if is_collection and workspace.hosts_named:
        as_its_own = copy.copy(workspace)
        as_its_own.kinds = workspace.kinds - {"collection"} | names_of(host)
        as_its_own._hosts = {}
        if (started_here := as_its_own._host(host.name)) and (own := started_here.skills()):
            return own, started_here.catalog(), False
    if placed or host.skills():
        return placed, host.catalog(), is_collection
    reads_skills = host._overrides("read_skill") or host._overrides("examine_skill")
    if not reads_skills or not (is_collection or workspace.hosts_named):
        return (), None, False
    paths = (path for path in workspace.files() if path.rpartition("/")[2] == "SKILL.md")
    return [host.read_skill(workspace.read(path)) for path in paths], None, True


def _with_its_fault(host: Host, fate: SkillFate) -> SkillFate:
    """A host's parser only knows that it found no block or no valid one. Say what is wrong, as the finding does."""
    if fate.cause not in ("no-frontmatter", "invalid-yaml"):
        return fate
    skill = Skill(host.workspace, fate.path, [host])
    felt = (it for it in frontmatter_faults(skill.document) if (harm := fault_harm(skill, it)) and harm.targeted)
    return fate._replace(reason=next((fault.message for fault in felt), fate.reason))
