"""Naming the checks that could not run, so that "No problems" claims no more than was checked."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evolvelint.formats.english import listed

if TYPE_CHECKING:
    from evolvelint.reports.result import Result


def could_not_run(result: Result) -> list[str]:
    """One statement for each cause, as in "memory-loss could not run: git is not installed"."""
    rules: dict[tuple[str, str], set[str]] = {}
    for lint in result._passes:
        place = f" in {lint.session.label}" if len(result._passes) > 1 else ""
        for skip in lint.unchecked:
            rules.setdefault((place, skip.reason), set()).add(skip.rule)
    return [f"{listed(sorted(ids))} could not run{place}: {reason}" for (place, reason), ids in rules.items()]
