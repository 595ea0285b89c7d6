"""One trial, from the copy to its result."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from evolvelint.engine.workspace import Workspace
from evolvelint.subjects.core.kept_credentials import kept_in, masked
from evolvelint.trial.checks import Check
from evolvelint.trial.sandbox import Limits, Outcome, Sandbox
from evolvelint.trial.throwaway import Change, Copy


class Trial(NamedTuple):
    outcomes: list[tuple[str, Outcome]]
    changes: list[Change]

    @property
    def passed(self) -> bool:
        return not any(outcome.failure for _, outcome in self.outcomes)


def run_trial(root: Path, skill: Path, checks: Sequence[Check], limits: Limits) -> Trial:
    """A draft that lies outside the workspace is tried as if it lay in `skills/`."""
    is_inside = skill.is_relative_to(root)
    folder = skill if is_inside else root / "skills" / skill.name
    with tempfile.TemporaryDirectory(prefix="evolvelint-trial-", ignore_cleanup_errors=True) as scratch:
        target, temp = Path(scratch, "copy"), Path(scratch, "temp")
        target.mkdir()
        temp.mkdir()
        sandbox = Sandbox(root, target, temp, limits)
        sandbox.prove()
        copy = Copy(target)
        if not is_inside:
            copy.add(skill, folder.relative_to(root).as_posix())
        copy.add(root)
        outcomes = [(check.name, sandbox.run(check.command, folder)) for check in checks]
        kept = kept_in(Workspace(root))
        return Trial([(name, it._replace(output=masked(it.output, kept))) for name, it in outcomes], copy.changes())
