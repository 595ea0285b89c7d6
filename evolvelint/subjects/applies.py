"""Where each built-in rule family has anything to judge. These tests are cheap, and spare importing the family."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evolvelint.subjects.agent_files import project_folders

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


def host_faults(workspace: Workspace) -> bool:
    return any(host._overrides("faults") for host in workspace._targeted_hosts())


def temp_files(workspace: Workspace) -> bool:
    folders = [name for name in TEMP_FOLDERS if workspace.entries().get(name) == "folder"]
    named = {path.partition("/")[0] for path in workspace.scope or folders}
    return ("agent-home" in workspace.traits and not named.isdisjoint(folders)) or _may_hold_leftovers(workspace)


def _may_hold_leftovers(workspace: Workspace) -> bool:
    notes = workspace.files("memory") if workspace.entries().get("memory") == "folder" else ()
    return any(".tmp" in path for path in (*workspace.entries(), *notes))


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


def memory_size(workspace: Workspace) -> bool:
    """A host may also name a memory file in a folder that has no other memory."""
    return memory(workspace) or (core_files(workspace) and any(it.memory_limit() for it in workspace._targeted_hosts()))


def memory_or_profile(workspace: Workspace) -> bool:
    return memory(workspace) or (workspace.in_scope("USER.md") and has_memory(workspace))


def memory_trust(workspace: Workspace) -> bool:
    return workspace.in_scope("MEMORY.md") or workspace.in_scope("USER.md")


def memory_loss(workspace: Workspace) -> bool:
    # A memory folder whose MEMORY.md was deleted is no longer recognised as anything.
    return (
        memory_or_instructions(workspace)
        or learnings(workspace)
        or (not workspace.kinds and ".git" in workspace.entries())
    )


def memory_or_instructions(workspace: Workspace) -> bool:
    has_a_host_but_no_kind = workspace.hosts and not workspace.kinds
    if not workspace.traits & {"agent-home", "memory-folder", "project"} and not has_a_host_but_no_kind:
        return memory(workspace)
    return workspace.scope is None or any("skills" not in path.split("/") for path in workspace.scope)


def ledgers(workspace: Workspace) -> bool:
    """Whether this is the framework's tree, and the user asked about more than its skills."""
    if "mind" not in workspace.kinds:
        return False
    skill_folders = tuple(f"{folder}/" for folder in project_folders(workspace))
    return workspace.scope is None or not all(path.startswith(skill_folders) for path in workspace.scope)


def learned_rules(workspace: Workspace) -> bool:
    return "autopilot" in workspace.kinds


def learnings(workspace: Workspace) -> bool:
    is_named = workspace.scope is None or any(path.partition("/")[0] == ".learnings" for path in workspace.scope)
    return is_named and ".learnings" in workspace.entries()


def logs(workspace: Workspace) -> bool:
    """False where the user named only files, as an editor and the write guard do: logs take too long for those."""
    is_broad = workspace.scope is None or any(map(workspace.is_folder, workspace.scope))
    return is_broad and any(host.logs() for host in workspace._targeted_hosts())
