"""Linting files that exist only in memory."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from evolvelint import runner
from evolvelint.api import as_tuple
from evolvelint.engine.registry import Registry
from evolvelint.engine.session import Request, Session
from evolvelint.engine.workspace import empty_workspace, with_unsaved
from evolvelint.kit.case import DEFAULT_NOW
from evolvelint.model import Finding, UsageError
from evolvelint.reports.result import Result


def lint(
    files: Mapping[str, str | bytes],
    *,
    select: Sequence[str] = (),
    hosts: Sequence[str] = (),
    options: Mapping[str, Any] | None = None,
    plugins: Sequence[object] = (),
    now: datetime = DEFAULT_NOW,
) -> list[Finding]:
    """The findings in a workspace of these files. A crash in a rule or a fixer fails the test."""
    request = Request(as_tuple(hosts), as_tuple(select), options=options or {}, now=now, environ={})
    workspace = with_unsaved(empty_workspace(), files)
    result = runner.check_workspace(Session(workspace, request, Registry(as_tuple(plugins))))
    refuse_crashes(result)
    return result.findings


def refuse_crashes(result: Result, when: str = "") -> None:
    for mistake in result._passes[0].session.registry.plugins.mistakes:
        raise UsageError(f"plugin {mistake.plugin}: {mistake.message}")
    if result.errors:
        crash = result.errors[0]
        raise AssertionError(f"{crash.rule or crash.plugin} crashed{when}:\n{crash.traceback}")
