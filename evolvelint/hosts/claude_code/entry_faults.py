"""Gathers what Claude Code makes of a workspace's Markdown: subagents, commands, rules, imports and stray files."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from typing import TYPE_CHECKING

from evolvelint.hosts import entries, lookalikes, manual_only
from evolvelint.hosts.answers import Fault, Load, Repair
from evolvelint.hosts.base import Host
from evolvelint.hosts.claude_code import (
    arguments,
    commands,
    dead_imports,
    entry_sources,
    frontmatter_hooks,
    plugin_folders,
    scoped_rules,
    skills,
    sources,
    subagent_memory,
    subagents,
)
from evolvelint.hosts.claude_code.settings import config_folder
from evolvelint.hosts.skill_files import once
from evolvelint.hosts.surroundings import is_outside, view_of

if TYPE_CHECKING:
    from evolvelint.engine.workspace import Workspace
    from evolvelint.hosts.claude_code.instructions import Instructions

_WRONG_FOLDERS = {
    "agent": ("subagent", "agents"),
    "subagents": ("subagent", "agents"),
    "sub-agents": ("subagent", "agents"),
    "command": ("command", "commands"),
    "slash-commands": ("command", "commands"),
    "skill": ("skill", "skills"),
    "rule": ("rule", "rules"),
}
_BESIDE_THE_MANIFEST = {
    "agents": ("subagent", "../agents"),
    "commands": ("command", "../commands"),
    "skills": ("skill", "../skills"),
}
_IMPORTING = ("CLAUDE.md", "CLAUDE.local.md")
_NEARLY_MARKDOWN = (".mdc", ".mdx", ".markdown", ".MD", ".md.txt")


def loads(host: Host, instructions: Instructions) -> list[Load]:
    own_commands = entries.loads_of(host, _commands(host))
    return [
        *instructions.later,
        *entries.loads_of(host, _subagents(host)),
        *(own_commands if host._without_skills else own_commands and commands.with_budget(host, own_commands)),
        *entries.loads_of(host, _strays(host)),
    ]


def faults(host: Host) -> Iterator[Fault]:
    workspace = host.workspace
    found = [fault for it in (*_subagents(host), *_commands(host), *_strays(host)) for fault in it.faults]
    found = [it._replace(severity="info") if _is_in_a_template(host, it) else it for it in found]
    installed = tuple(f"{folder}/" for _, folder in sources.enabled_plugins(host))
    # The user cannot mend an installed plugin, and needs to hear only of what it loses outright.
    yield from (it for it in found if it.severity == "error" or not it.span.path.startswith(installed))
    yield from _in_skills(host)
    if any(name.startswith("agent-memory") for name in workspace.entries(".claude")):
        yield from subagent_memory.unread_memories(host).values()


def instruction_faults(workspace: Workspace, instructions: Instructions) -> Iterator[Fault]:
    whole = (it.path for it in instructions.files if it.status == "whole")
    texts = dict.fromkeys([*whole, *(it.path for it in instructions.later)])
    for path in (it for it in texts if workspace.in_scope(it) and it.endswith(".md")):
        yield from (
            fault for it in lookalikes.links_as_text(workspace, "file", [path], _IMPORTING) for fault in it.faults
        )
        if "@" in workspace.read(path).text:
            yield from dead_imports.faults(workspace, path, texts)
        if "/.claude/rules/" in f"/{path}":
            yield from scoped_rules.faults(workspace.read(path))


def _is_in_a_template(host: Host, fault: Fault) -> bool:
    return entries.is_template(view_of(host.workspace, fault.span.path).read(fault.span.path))


def _subagents(host: Host) -> list[entries.Entry]:
    workspace = host.workspace
    if not any(entries.is_asked_about(workspace, it.path) for it in entry_sources.subagent_sources(host)):
        return []
    return [it for it in subagents.subagents(host) if entries.is_asked_about(workspace, it.load.path)]


def _commands(host: Host) -> list[entries.Entry]:
    return commands.commands(host) if any(it.is_command for it in entry_sources.judged_sources(host)) else []


def _in_skills(host: Host) -> Iterator[Fault]:
    workspace = host.workspace
    own = [it for it in entry_sources.judged_sources(host) if not it.is_command]
    names = [it.name for it in own]
    if len(set(names)) < len(names):
        yield from commands.hidden_skills(host)
    for source in own:
        if not entries.is_asked_about(workspace, source.path) or (source.plugin and is_outside(source.path)):
            continue
        document = view_of(workspace, source.path).read(source.path)
        is_manual = manual_only.policy_of(workspace, source.path) is False
        if not document.problem and "\nhooks:" in document.text:
            yield from frontmatter_hooks.judged(host, "skill", source).faults
        if not document.problem and (is_manual or "$" in document.text):
            fields = skills.examine(host, document).fields
            yield from (it._replace(name=source.name) for it in arguments.faults("skill", document, fields))
            if is_manual and fields and manual_only.KEY not in fields:
                line = f"{manual_only.KEY}: true"
                repair = Repair(2, f"add `{line}`", (entries.added_key(document, line),))
                reason = f"it ignores the policy in {manual_only.POLICY_FILE}"
                fault = Fault("skill", document.span, manual_only.EFFECT, reason, "manual-only", "warning")
                yield fault._replace(name=source.name, repair=repair)


@once
def _strays(host: Host) -> list[entries.Entry]:
    found = [*_strays_in_plugins(host), *(_strays_in_project(host) if entry_sources.is_project(host) else ())]
    return [it for it in found if entries.is_asked_about(host.workspace, it.load.path)]


def _strays_in_plugins(host: Host) -> Iterator[entries.Entry]:
    workspace = host.workspace
    loaded = {it.path for it in (*entry_sources.judged_sources(host), *entry_sources.subagent_sources(host))}
    for _, folder in plugin_folders.own_plugins(host):
        yield from lookalikes.in_skill_roots(host, [posixpath.join(folder, "skills")])
        inside = lookalikes.in_wrong_folders(workspace, posixpath.join(folder, ".claude-plugin"), _BESIDE_THE_MANIFEST)
        yield from (it for it in inside if it.load.path not in loaded)


def _strays_in_project(host: Host) -> Iterator[entries.Entry]:
    workspace, user = host.workspace, config_folder(host)
    for top in dict.fromkeys([".claude", *([user] if user and workspace.scope is None else [])]):
        if not (names := view_of(workspace, top).entries(top)):
            continue
        yield from lookalikes.in_skill_roots(host, [f"{top}/skills"] if "skills" in names else [])
        yield from lookalikes.in_wrong_folders(workspace, top, _WRONG_FOLDERS)
        for kind, name in (("subagent", "agents"), ("command", "commands"), ("rule", "rules")):
            if names.get(name) == "file":
                yield from lookalikes.links_as_text(workspace, kind, [f"{top}/{name}"])
            for path in entries.files_below(workspace, f"{top}/{name}") if name in names else ():
                if suffix := next((it for it in _NEARLY_MARKDOWN if path.endswith(it)), None):
                    right = path.removesuffix(suffix) + ".md"
                    yield from lookalikes.misnamed(
                        workspace, kind, path, right, 'it reads only files that end in ".md"'
                    )
    if "CLAUDE.local.md" in workspace.entries(".claude") and not _is_loaded(host, ".claude/CLAUDE.local.md"):
        reason = "CLAUDE.local.md belongs beside .claude, not inside it"
        yield from lookalikes.misnamed(workspace, "file", ".claude/CLAUDE.local.md", "CLAUDE.local.md", reason)
    for name in workspace.entries():
        if name.lower() == "claude.md" and "CLAUDE.md" not in workspace.entries() and not _is_loaded(host, name):
            reason = "where the case of a name counts, as on Linux, it looks only for CLAUDE.md"
            yield from lookalikes.misnamed(workspace, "file", name, "CLAUDE.md", reason)


def _is_loaded(host: Host, path: str) -> bool:
    return any(fate.path == path for fate in host.files())
