"""The learning ledgers of a Claude-Mind tree: where they lie, how they are read, and how they may be written."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evolvelint.engine.declarations import Family

if TYPE_CHECKING:
    from evolvelint.engine.workspace import Workspace


def judges_ledgers(workspace: Workspace) -> bool:
    """Whether this is the framework's tree, and the user asked about more than its skills."""
    only_skills = workspace.scope is not None and all(path.startswith(".claude/") for path in workspace.scope)
    return "mind" in workspace.kinds and not only_skills


FAMILIES = (
    Family("pattern_signatures", ["pattern-calibration"], judges_ledgers),
    Family("gates", ["gate-retirement"], judges_ledgers),
    Family("conventions", ["convention-health"], judges_ledgers),
    # After the gates, so that it finds their firings already read.
    Family("ledger_schema", ["ledger-schema"], judges_ledgers),
)
COMMIT_HOOKS = ("protocol",)
FIXTURES = {
    "tree": ("ledgers",),
    "goals": ("goals",),
    "questions": ("questions",),
    "signatures": ("signatures",),
    "gates": ("gates",),
    "conventions": ("conventions",),
}
