"""Check, fix, undo and recall from Python. Bad arguments raise `UsageError`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

from evolvelint import portable, runner
from evolvelint.engine.discovery import Discovery
from evolvelint.engine.disk import MAX_FILE_BYTES
from evolvelint.engine.registry import Registry
from evolvelint.engine.session import Request, Session, find_workspaces, open_sessions
from evolvelint.engine.workspace import Workspace, with_unsaved
from evolvelint.fixing import guard, planner
from evolvelint.model import UsageError
from evolvelint.reports.result import Result
from evolvelint.search import hits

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
    unsaved: Mapping[Any, str | bytes] | None = None,
) -> Result:
    """Lint workspaces or files; the working folder by default.

    `options` maps "RULE.OPTION" to a value. `plugins` holds modules or their names, beside the installed ones.
    `home=False` judges the folder alone, without the hosts' own config and skills.
    `unsaved` maps the paths of files, which need not exist, to the content to judge in their place. With no `paths`,
    those files are the ones checked.
    """
    request = _request(hosts, select, ignore, options, config, now)._replace(home=home)
    registry, files = Registry(as_tuple(plugins)), _by_absolute_path(unsaved or {})
    workspaces = Discovery(registry, request.environ if home else {}).locate(paths or list(files) or ["."], files)
    return runner.combined(runner.check_workspace(Session(_edited(it, files), request, registry)) for it in workspaces)


def open_workspace(
    path: PathLike = ".",
    *,
    hosts: Sequence[str] = (),
    config: PathLike | None = None,
    plugins: Sequence[object] = (),
    home: bool = True,
) -> Workspace:
    """The read-only view that rules get of the workspace which `path` belongs to. No rule is run."""
    request, registry = _request(hosts, (), (), None, config, None)._replace(home=home), Registry(as_tuple(plugins))
    return Session(_only_workspace(path, request, registry), request, registry).workspace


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
    if level not in (0, 1, 2):
        raise UsageError("level must be 0, 1 or 2; L3 is never automatic")
    request = _request(hosts, select, ignore, options, config, now)._replace(home=home)
    act = runner.preview_workspace if dry_run else runner.fix_workspace
    return runner.combined(
        act(session, planner.Policy(level, approve), guard.Guard(session.workspace.root, as_tuple(allow_write)))
        for session in open_sessions(paths or ["."], request, Registry(as_tuple(plugins)))
    )


def undo(
    path: PathLike = ".",
    *,
    run: str | None = None,
    allow_write: Sequence[PathLike] = (),
    plugins: Sequence[object] = (),
) -> UndoResult:
    """Take back `run`, or the latest run not yet undone, in the workspace at `path`."""
    request, registry = Request(), Registry(as_tuple(plugins))
    workspace = _only_workspace(path, request, registry)
    return runner.undo_workspace(workspace, request, registry, guard.Guard(workspace.root, as_tuple(allow_write)), run)


def recall(
    query: str,
    path: PathLike = ".",
    *,
    limit: int = 5,
    scope: str | None = None,
    semantic: bool | None = None,
    now: datetime | None = None,
    home: bool = True,
) -> list[hits.Hit]:
    """The passages of the workspace's memory that best answer `query`, best first.

    `scope` is "user", "project" or "session". By default, the search is also by meaning if the model was fetched;
    `semantic` insists on that or turns it off. With `home=False` no index is kept.
    """
    request, registry = _request((), (), (), None, None, now)._replace(home=home), Registry(())
    session = Session(_only_workspace(path, request, registry), request, registry)
    return hits.search(session, query, limit, scope, semantic)


def _only_workspace(path: PathLike, request: Request, registry: Registry) -> Workspace:
    workspace, *others = find_workspaces([path], request, registry)
    if others:
        raise UsageError(f"{path} holds several workspaces; name one, such as {workspace.root}")
    return workspace


def _by_absolute_path(unsaved: Mapping[PathLike, str | bytes]) -> dict[str, str | bytes]:
    if not isinstance(unsaved, Mapping) or not all(isinstance(it, str | bytes) for it in unsaved.values()):
        raise UsageError("unsaved maps the path of each file to its text or bytes")
    for path, content in unsaved.items():
        if os.path.isdir(path):
            raise UsageError(f"unsaved: '{path}' is a folder")
        if len(content) > MAX_FILE_BYTES:
            raise UsageError(f"unsaved: '{path}' is larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
    return {portable.abspath(path): content for path, content in unsaved.items()}


def _edited(workspace: Workspace, files: Mapping[str, str | bytes]) -> Workspace:
    """The workspace with those of the unsaved files that lie in it."""
    inside = {name: files[path] for path in files if not (name := workspace.relative(path)).startswith("../")}
    return with_unsaved(workspace, inside) if inside else workspace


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
    return Request(as_tuple(hosts), as_tuple(select), as_tuple(ignore), options or {}, config, now)


def as_tuple(given: Any) -> tuple[Any, ...]:
    """Accept one name or path in place of a list. Otherwise "/data" would be split into letters, and allow "/"."""
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)
