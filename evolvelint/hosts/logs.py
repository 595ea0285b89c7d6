"""What a host has recorded of its own work in one workspace."""

from __future__ import annotations

from collections.abc import Sequence

from evolvelint.evidence import Gate, Routine, SkillUse

__all__ = ["Logs"]


class Logs:
    """Making one reads nothing. Its answers hold counts, times and names, and never a prompt, argument or output."""

    def gates(self) -> Sequence[Gate]:
        """The hooks that are configured now, each with its firings."""
        return ()

    def skill_uses(self) -> Sequence[SkillUse]:
        """The workspace's skills, each placed at its path. One that the record says too little about is left out."""
        return ()

    def routines(self) -> Sequence[Routine]:
        """Short runs of commands that were repeated outside any skill."""
        return ()

    def skipped_rows(self) -> int:
        """How many rows were torn or of an unknown kind."""
        return 0
