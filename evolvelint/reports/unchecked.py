"""Naming what was not checked, so that "No problems" claims no more than was."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evolvelint.formats.english import listed
from evolvelint.hosts.unjudged import unjudged_kinds

if TYPE_CHECKING:
    from evolvelint.reports.result import Result


def could_not_run(result: Result) -> list[str]:
    """One statement for each cause, as in "memory-loss could not run: git is not installed"."""
    rules: dict[tuple[str, str], set[str]] = {}
    for lint in result._passes:
        place = f" in {lint.session.label}" if len(result._passes) > 1 else ""
        for skip in lint.unchecked:
            rules.setdefault((place, skip.reason), set()).add(skip.rule)
    failed = [f"{listed(sorted(ids))} could not run{place}: {reason}" for (place, reason), ids in rules.items()]
    return [*failed, *_not_judged(result)]


def _not_judged(result: Result) -> list[str]:
    """The kinds of agent file that lie in a whole workspace and that no rule reads."""
    whole = [it.workspace for it in result._passes if it.workspace.scope is None]
    seen = sorted({kind for workspace in whole for kind in unjudged_kinds(workspace)})
    return [f"Not judged: {listed(seen)}"] if seen else []
