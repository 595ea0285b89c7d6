"""Where each built-in rule family has anything to judge. These tests are cheap, and spare importing the family."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evolvelint.engine.workspace import Workspace

TEMP_FOLDERS = ("temp", "tmp")


def never(workspace: Workspace) -> bool:
    return False


def has_hosts(workspace: Workspace) -> bool:
    return bool(workspace.hosts)


def core_files(workspace: Workspace) -> bool:
    """False where the user named only skills and notes, which no host puts before the agent."""
    if workspace.scope is None or not workspace.hosts:
        return bool(workspace.hosts)
    names = (path.rpartition("/")[2] for path in workspace.scope)
    return not all(name == "SKILL.md" or (name[:4].isdigit() and name.endswith(".md")) for name in names)


def host_config(workspace: Workspace) -> bool:
    if workspace.scope is not None and all(path.endswith(".md") for path in workspace.scope):
        return False
    if workspace._shares_config and "openclaw.json" not in workspace.entries():
        return False
    return "openclaw" in workspace.kinds or (
        "openclaw.json" in workspace.entries() and ("openclaw" in workspace.hosts or not workspace.hosts_named)
    )


def temp_files(workspace: Workspace) -> bool:
    folders = [name for name in TEMP_FOLDERS if workspace.entries().get(name) == "folder"]
    named = {path.partition("/")[0] for path in workspace.scope or folders}
    return "agent-home" in workspace.traits and not named.isdisjoint(folders)


def skills(workspace: Workspace) -> bool:
    named = workspace.scope or ("",)
    return bool(workspace.hosts) and any(it.lower().endswith("skill.md") or not workspace.is_file(it) for it in named)


def has_memory(workspace: Workspace) -> bool:
    if workspace.traits & {"agent-home", "memory-folder"}:
        return True
    return "memory" in workspace.entries() and not {"MEMORY.md", "feedback"}.isdisjoint(workspace.entries("memory"))


def memory(workspace: Workspace) -> bool:
    if workspace.scope is None or "memory-folder" in workspace.traits:
        return has_memory(workspace)
    return any(path.partition("/")[0] in ("MEMORY.md", "memory") for path in workspace.scope) and has_memory(workspace)


def memory_trust(workspace: Workspace) -> bool:
    return workspace.in_scope("MEMORY.md") or workspace.in_scope("USER.md")


def memory_loss(workspace: Workspace) -> bool:
    # A memory folder whose MEMORY.md was deleted is no longer recognised as anything.
    return memory(workspace) or (not workspace.kinds and ".git" in workspace.entries())


def memory_or_instructions(workspace: Workspace) -> bool:
    if not workspace.traits & {"agent-home", "memory-folder", "project"}:
        return memory(workspace)
    return workspace.scope is None or any("skills" not in path.split("/") for path in workspace.scope)


def ledgers(workspace: Workspace) -> bool:
    """Whether this is the framework's tree, and the user asked about more than its skills."""
    only_skills = workspace.scope is not None and all(path.startswith(".claude/") for path in workspace.scope)
    return "mind" in workspace.kinds and not only_skills


def learned_rules(workspace: Workspace) -> bool:
    return "autopilot" in workspace.kinds
