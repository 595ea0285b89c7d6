"""Memory files."""

from evolvelint.engine.declarations import Family
from evolvelint.engine.workspace import Workspace

FIXTURES = {"files": ("memory", "memory_file"), "size": ("memory_sizes",)}


def has_memory(workspace: Workspace) -> bool:
    """Whether the memory rules have anything to judge here."""
    if workspace.kinds & {"openclaw", "claude-memory"}:
        return True
    return "memory" in workspace.entries() and not {"MEMORY.md", "feedback"}.isdisjoint(workspace.entries("memory"))


def asks_about_memory(workspace: Workspace) -> bool:
    if workspace.scope is None or "claude-memory" in workspace.kinds:
        return has_memory(workspace)
    return any(path.partition("/")[0] in ("MEMORY.md", "memory") for path in workspace.scope) and has_memory(workspace)


def _asks_about_trust(workspace: Workspace) -> bool:
    return workspace.in_scope("MEMORY.md") or workspace.in_scope("USER.md")


FAMILIES = (
    Family("memory_size", ["memory-size"], asks_about_memory),
    Family("memory_backups", ["memory-backups"], asks_about_memory),
    Family("memory_trust", ["memory-untrusted"], _asks_about_trust),
)
