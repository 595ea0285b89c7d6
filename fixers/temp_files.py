"""Clearing scratch files away."""

from __future__ import annotations

from collections.abc import Iterator

from evolvelint import Finding, Move, Operation, Workspace, fixer
from evolvelint.subjects.core.temp import trash_path


@fixer("temp-stale", level=0, when=lambda finding: not finding.data.get("only_copy"))
def move_to_trash(finding: Finding, workspace: Workspace) -> Iterator[Operation]:
    """Move it to .trash/, keeping its path."""
    yield Move(finding.path, trash_path(workspace, finding.path))
