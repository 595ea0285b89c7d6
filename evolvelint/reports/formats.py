"""Choosing the format of a report."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from evolvelint.engine import crashes
from evolvelint.engine.registry import Offered, Registry
from evolvelint.lazy import resolved
from evolvelint.reports import text
from evolvelint.reports.result import Result


def renderer(name: str, registry: Registry) -> Callable[[Result], str]:
    """Raises `UsageError` for a format that nobody offers."""
    return partial(_rendered, registry.offered("format", name))


def _rendered(format: Offered, result: Result) -> str:
    """Files may have been changed by now, so a format that crashes gives way to the text report."""
    try:
        report: str = "" + resolved(format.value)(result)
    except (Exception, SystemExit) as error:
        result.errors.append(crashes.crash_of(error, "", format.plugin.name, ""))
        return text.render(result)
    return report
