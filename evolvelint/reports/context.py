"""The workspace as each host hands it to the agent: the facts behind `evolvelint context`."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from evolvelint.hosts.base import Budget, Catalog, FileFate, Host, SkillFate
from evolvelint.hosts.losses import lost_headings
from evolvelint.hosts.skill_files import covers
from evolvelint.reports.configs import configs_of
from evolvelint.reports.json_report import SCHEMA_VERSION, plain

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

    @property
    def title(self) -> str:
        return f"{self.host.title} {self.host.version}".strip()


def gather(host: Host, label: str) -> Context:
    workspace = host.workspace
    files = [fate for fate in host.files() if covers(workspace, fate.path)]
    skills, catalog, by_content = _skills(host)
    return Context(
        label,
        host,
        files,
        {path: reason for path, reason in host.unread_files().items() if covers(workspace, path)},
        {fate.path: lost_headings(workspace.read(fate.path), fate.lost_lines) for fate in files if fate.lost_lines},
        [_with_its_fault(host, fate) for fate in skills if covers(workspace, fate.path)],
        by_content,
        catalog,
        _budgets(host, catalog),
        configs_of(host),
    )


def _budgets(host: Host, catalog: Catalog | None) -> list[Budget]:
    """One for each bar: every file against its room, the limits that files share, and the skill list."""
    files = [it for it in host.files() if it.size and (it.limit or it.cause) and it.status != "unreadable"]
    found = [*(Budget(it.path, it.size, it.limit, it.unit, (it.path,)) for it in files), *host.budgets()]
    found = [it for it in found if not it.paths or any(covers(host.workspace, path) for path in it.paths)]
    if catalog and catalog.size:
        found.append(Budget("skill list", catalog.size, catalog.limit, catalog.unit))
    return found


def as_dict(contexts: Sequence[Context]) -> dict[str, Any]:
    several = len({context.workspace for context in contexts}) > 1
    hosts = [
        {
            "host": context.host.name,
            **({"workspace": context.workspace} if several else {}),
            **({} if context.configs is None else {"configs": context.configs}),
            "files": [_picked(it, "path", "status", "size", "limit", "lost_lines") for it in context.files],
            "skills": [_picked(it, "path", "status", "name", "description", "reason") for it in context.skills],
        }
        for context in contexts
    ]
    report: dict[str, Any] = plain({"schema_version": SCHEMA_VERSION, "hosts": hosts})
    return report


def _picked(fate: FileFate | SkillFate, *keys: str) -> dict[str, Any]:
    return {key: getattr(fate, key) for key in keys}


def _skills(host: Host) -> tuple[Sequence[SkillFate], Catalog | None, bool]:
    """The skills, their list, and whether each was judged by its content alone.

    A collection's skills are installed one by one, so their places and their number do not count. They do when the
    user names a host whose own skill root is here: that asks what the host would load if started in this folder.
    """
    workspace = host.workspace
    is_collection = "collection" in workspace.kinds
    if is_collection and workspace.hosts_named:
        as_its_own = copy.copy(workspace)
        as_its_own.kinds = workspace.kinds - {"collection"} | {host.name}
        started_here = type(host)(as_its_own, host.overrides, host.environ)
        if placed := started_here.skills():
            return placed, started_here.catalog(), False
    if skills := host.skills():
        return skills, host.catalog(), is_collection
    if type(host).read_skill is Host.read_skill or not (is_collection or workspace.hosts_named):
        return (), None, False
    paths = (path for path in workspace.files() if path.rpartition("/")[2] == "SKILL.md")
    return [host.read_skill(workspace.read(path)) for path in paths], None, True


def _with_its_fault(host: Host, fate: SkillFate) -> SkillFate:
    """A host's parser only knows that it found no block or no valid one. Say what is wrong, as the finding does."""
    if fate.cause not in ("no-frontmatter", "invalid-yaml"):
        return fate
    from evolvelint.subjects.skills.skill import Skill
    from evolvelint.subjects.skills.syntax import fault_harm, frontmatter_faults

    skill = Skill(host.workspace, fate.path, [host])
    felt = (it for it in frontmatter_faults(skill.document) if (harm := fault_harm(skill, it)) and harm.targeted)
    return fate._replace(reason=next((fault.message for fault in felt), fate.reason))
