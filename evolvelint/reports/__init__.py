"""Results, and the formats that they are printed in."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from evolvelint.engine.plugins import crash_of
from evolvelint.engine.suggest import unknown

if TYPE_CHECKING:
    from evolvelint.engine.registry import Registry
    from evolvelint.reports.result import Result

# Each module has `render(result) -> str`.
_MODULES = {
    "text": "text",
    "json": "json_report",
    "markdown": "markdown",
    "sarif": "sarif",
    "github": "github",
    "junit": "junit",
    "html": "html",
}


def renderer(name: str, registry: Registry) -> Callable[[Result], str]:
    if name in _MODULES:
        render: Callable[[Result], str] = import_module(f"evolvelint.reports.{_MODULES[name]}").render
        return render
    added = {
        key: (plugin, function)
        for plugin, formats in registry.plugins.call_each("evolvelint_formats", dict)
        for key, function in formats.items()
    }
    if name not in added:
        raise unknown("format", name, [*_MODULES, *added])
    return partial(_guarded, *added[name], registry)


def _guarded(plugin: str, render: Callable[[Result], str], registry: Registry, result: Result) -> str:
    """Files may have been changed by now, so a format that crashes gives way to the text report."""
    try:
        return "" + render(result)
    except (Exception, SystemExit) as error:
        result.errors.append(crash_of(error, "", plugin, ""))
        return renderer("text", registry)(result)
