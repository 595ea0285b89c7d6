"""Check, fix and undo from Python. Bad arguments raise `UsageError`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

from evolvelint import runner
from evolvelint.engine.registry import Registry
from evolvelint.engine.session import Request, find_workspaces, open_sessions
from evolvelint.model import UsageError
from evolvelint.reports.result import Result

if TYPE_CHECKING:
    from evolvelint.fixing.fix import Fix
    from evolvelint.fixing.undo import UndoResult

PathLike = str | os.PathLike[str]


def check(
    *paths: PathLike,
    hosts: Sequence[str] = (),
    select: Sequence[str] = (),
    ignore: Sequence[str] = (),
    options: Mapping[str, Any] | None = None,
    config: PathLike | None = None,
    plugins: Sequence[object] = (),
    now: datetime | None = None,
    home: bool = True,
) -> Result:
    """Lint workspaces or files; the working folder by default.

    `options` maps "RULE.OPTION" to a value. `plugins` holds modules or their names, beside the installed ones.
    `home=False` judges the folder alone, without the hosts' own config and skills.
    """
    request = _request(hosts, select, ignore, options, config, now)._replace(home=home)
    return runner.combined(
        map(runner.check_workspace, open_sessions(paths or ["."], request, Registry(several(plugins))))
    )


def fix(
    *paths: PathLike,
    level: int = 0,
    approve: Callable[[Fix], bool] | None = None,
    dry_run: bool = False,
    allow_write: Sequence[PathLike] = (),
    hosts: Sequence[str] = (),
    select: Sequence[str] = (),
    ignore: Sequence[str] = (),
    options: Mapping[str, Any] | None = None,
    config: PathLike | None = None,
    plugins: Sequence[object] = (),
    now: datetime | None = None,
    home: bool = True,
) -> Result:
    """Apply the fixes up to `level`. One above `max_auto_level` is made only if `approve` returns true for it.

    A `dry_run` writes nothing and leaves the plan in `Result.diff`. The other arguments are those of `check`.
    """
    from evolvelint.fixing.guard import Guard
    from evolvelint.fixing.planner import Policy

    if level not in (0, 1, 2):
        raise UsageError("level must be 0, 1 or 2; L3 is never automatic")
    request = _request(hosts, select, ignore, options, config, now)._replace(home=home)
    act = runner.preview_workspace if dry_run else runner.fix_workspace
    return runner.combined(
        act(session, Policy(level, approve), Guard(session.workspace.root, several(allow_write)))
        for session in open_sessions(paths or ["."], request, Registry(several(plugins)))
    )


def undo(
    path: PathLike = ".",
    *,
    run: str | None = None,
    allow_write: Sequence[PathLike] = (),
    plugins: Sequence[object] = (),
) -> UndoResult:
    """Take back `run`, or the latest run not yet undone, in the workspace at `path`."""
    from evolvelint.fixing.guard import Guard

    request, registry = Request(), Registry(several(plugins))
    workspace, *others = find_workspaces([path], request, registry)
    if others:
        raise UsageError(f"{path} holds several workspaces; name one, such as {workspace.root}")
    return runner.undo_workspace(workspace, request, registry, Guard(workspace.root, several(allow_write)), run)


def _request(
    hosts: Sequence[str],
    select: Sequence[str],
    ignore: Sequence[str],
    options: Mapping[str, Any] | None,
    config: PathLike | None,
    now: datetime | None,
) -> Request:
    if not isinstance(now, datetime | None):
        raise UsageError(f"now must be a datetime, not {type(now).__name__}")
    return Request(several(hosts), several(select), several(ignore), options or {}, config, now)


def several(given: Any) -> tuple[Any, ...]:
    """One name or path stands for a list of it. Taken letter by letter, "/data" would allow writing in "/"."""
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)
