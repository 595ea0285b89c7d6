"""Keeping memory whole and tidy: loss, damage, indexes and ageing."""

from evolvelint.engine.declarations import Family
from evolvelint.engine.workspace import Workspace
from evolvelint.subjects.memory import asks_about_memory


def _may_have_lost_memory(workspace: Workspace) -> bool:
    # A memory folder whose MEMORY.md was deleted is no longer recognised as anything.
    return asks_about_memory(workspace) or (not workspace.kinds and ".git" in workspace.entries())


def _asks_about_memory_or_instructions(workspace: Workspace) -> bool:
    if not workspace.kinds & {"openclaw", "claude-memory", "claude-code", "codex"}:
        return asks_about_memory(workspace)
    return workspace.scope is None or any("skills" not in path.split("/") for path in workspace.scope)


FAMILIES = (
    Family("memory_loss", ["memory-loss"], _may_have_lost_memory),
    Family("memory_damage", ["memory-damage"], _asks_about_memory_or_instructions),
    Family("memory_index", ["memory-index"], asks_about_memory),
    Family("memory_frontmatter", ["memory-frontmatter"], asks_about_memory),
    Family("memory_ageing", ["memory-daily-archive", "memory-expired", "memory-capacity"], asks_about_memory),
    Family("memory_drift", ["memory-drift"], asks_about_memory),
    Family("memory_placement", ["memory-sublimate", "memory-misplaced"], asks_about_memory),
)
FIXTURES = {"archive": ("memory_archiver",), "facts": ("memory_facts",)}
