"""The hooks that a plugin may implement, each marked with `@evolvelint.hookimpl`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pluggy

if TYPE_CHECKING:
    from evolvelint.engine.workspace import Workspace
    from evolvelint.fixing.hooks import Commit, Undo
    from evolvelint.hosts.base import Host
    from evolvelint.model import Finding
    from evolvelint.reports.result import Result

hookspec = pluggy.HookspecMarker("evolvelint")
hookimpl = pluggy.HookimplMarker("evolvelint")


@hookspec
def evolvelint_rules() -> Iterable[Callable[..., Any]] | None:
    """Return further rules, fixers and fixtures. Those in the plugin module's namespace need no hook."""


@hookspec
def evolvelint_hosts() -> Iterable[type[Host]] | None:
    """Return host models, which `--host` then accepts."""


@hookspec
def evolvelint_filter_findings(findings: Sequence[Finding], workspace: Workspace) -> Iterable[Finding] | None:
    """Return the findings to keep, or None for all. A finding left out is neither reported nor fixed."""


@hookspec
def evolvelint_formats() -> Mapping[str, Callable[[Result], str]] | None:
    """Return report formats by name, which `--format` then accepts."""


@hookspec
def evolvelint_commit(commit: Commit, dry_run: bool) -> None:
    """Wrap the writing of a run's fixes, with `@hookimpl(wrapper=True)`.

    Before the `yield`, take another program's locks, `commit.veto` a fix or `commit.add` operations to one.
    After it, each fix has its final status.

    `--diff` calls only the hooks that take `dry_run`. They may then veto and add, but must write nothing.
    """


@hookspec
def evolvelint_undo(undo: Undo) -> None:
    """Wrap an undo in the same way: take the locks that guard `undo.paths`, or `undo.veto` one of them.

    The rollback of a crashed run is wrapped too, but passes over a veto: the lock in its way may be that run's own.
    """
