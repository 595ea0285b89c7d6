"""What a plugin receives when it wraps a commit or an undo."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence
from types import SimpleNamespace
from typing import Any

import pluggy

from evolvelint.engine import crashes
from evolvelint.engine.fixtures import Fixtures
from evolvelint.engine.plugins import plugin_of
from evolvelint.engine.session import Session
from evolvelint.engine.workspace import Workspace
from evolvelint.fixing.draft import Refused
from evolvelint.fixing.first_run import FirstRun
from evolvelint.fixing.fix import Fix, paths_of
from evolvelint.fixing.guard import Guard
from evolvelint.fixing.offers import normalised
from evolvelint.fixing.privacy import keep_private
from evolvelint.hookspecs import hookimpl
from evolvelint.model import Crash, FileOperation, Skip

Maker = Callable[[list[Fix]], Iterable[FileOperation]]


class _Writing:
    def __init__(self, session: Session, guard: Guard) -> None:
        self.before = session.workspace
        self._session = session
        self._guard = guard
        self._fixtures = Fixtures(session, session.workspace)

    def fixture(self, name: str, fix: Fix | None = None) -> Any:
        """A fixture's value on `before`, under the options that the fix's rule gives it."""
        registry = self._session.registry
        # A plugin's own fixture comes before a built-in one of its name, so it matters who is asking.
        asker = registry.plugin_with_module(sys._getframe(1).f_globals.get("__name__", ""))
        if fix is None or not self._session.options(fix.rule):
            return self._fixtures.get(name, asker=asker)
        users = [registry.rule(fix.rule), *registry.fixers(fix.rule)]
        used = any(fixture.name == name for user in users for fixture in registry.needed_by(user))
        return self._fixtures.get(name, self._session.options(fix.rule) if used else {}, asker)

    def writable(self, path: str) -> str:
        """The absolute place of a file that this run may write, such as a lock; else raises `Skip` with the reason."""
        try:
            return self._guard.writable(self.before.relative(path))
        except Refused as refusal:
            raise Skip(str(refusal)) from None


class Commit(_Writing):
    """What `evolvelint_commit` receives: the run's `fixes`, and the workspace `before` and `after` them."""

    def __init__(self, session: Session, guard: Guard, fixes: Sequence[Fix], after: Workspace) -> None:
        super().__init__(session, guard)
        self.fixes = tuple(fixes)
        self.after = after
        self._makers: list[tuple[Sequence[Fix], Maker]] = []

    def veto(self, fix: Fix, reason: str) -> None:
        """Skip a fix, and with it any that was planned on top of it."""
        if fix.status == "planned":
            fix._settle("skipped", reason)

    def add(self, fix: Fix, *operations: FileOperation) -> None:
        """Make operations part of a fix. Offsets refer to `after`; one added to several fixes is made once."""
        checked = normalised(operations, self.after)
        self.add_shared([fix], lambda standing: checked)

    def add_shared(self, fixes: Sequence[Fix], make: Maker) -> None:
        """Add what `make(fixes)` gives to each of them. It is asked again if some drop out, so a log row stays true."""
        self._makers.append((tuple(fixes), make))

    def _wrapped(self, innermost: Callable[[], object], *, dry_run: bool) -> None:
        if crash := call_wrapped(self._session, "evolvelint_commit", innermost, commit=self, dry_run=dry_run):
            self._session.registry.plugins.crashes.append(crash)
            # Without the plugin's protocol, nothing may be written.
            for fix in self.fixes:
                if fix.status == "planned":
                    fix._settle("failed", f"plugin {crash.plugin} crashed")

    def _completed(self, refuse: Callable[[Fix], str | None] | None) -> list[Fix]:
        """The fixes still to be written, each with what hooks and git-ignoring add to it."""
        first_run = FirstRun(self._session)
        while True:
            fixes = _fixes_still_planned(self.fixes)
            self._attach_added()
            refused = keep_private(fixes, self._session)
            refused += [(fix, reason) for fix in fixes if (reason := first_run.objection(fix.paths))]
            refused += [(fix, reason) for fix in fixes if refuse and fix._added and (reason := refuse(fix))]
            if not refused:
                return fixes
            for fix, reason in refused:
                self.veto(fix, reason)

    def _attach_added(self) -> None:
        for fix in self.fixes:
            if fix.status == "planned":
                fix._added = []
        for fixes, make in self._makers:
            if standing := [fix for fix in fixes if fix.status == "planned"]:
                operations = normalised(make(standing), self.after)
                for fix in standing:
                    fix._added += operations


def _fixes_still_planned(fixes: Sequence[Fix]) -> list[Fix]:
    """The fixes yet to be written, after skipping each that was planned on top of one that dropped out."""
    dropped: dict[str, Fix] = {}
    for fix in sorted(fixes, key=lambda fix: fix._batch):
        if fix.status == "planned":
            below = [dropped[path] for path in fix.paths if path in dropped]
            if base := next((other for other in below if other._batch < fix._batch), None):
                fix._settle("skipped", base.reason)
        if fix.status in ("skipped", "failed"):
            for path in paths_of(fix.operations):
                dropped.setdefault(path, fix)
    return [fix for fix in fixes if fix.status == "planned"]


class Undo(_Writing):
    """What `evolvelint_undo` receives: the `paths` about to be restored, and the workspace `before` that."""

    def __init__(self, session: Session, guard: Guard, paths: Sequence[str]) -> None:
        super().__init__(session, guard)
        self.paths = tuple(paths)
        self._vetoes: dict[str, str] = {}

    def veto(self, path: str, reason: str) -> None:
        """Keep every fix that touches `path`."""
        self._vetoes[path] = reason


def call_wrapped(session: Session, hook: str, innermost: Callable[[], object], **arguments: Any) -> Crash | None:
    """Call `innermost` inside every plugin's wrapper. Returns the crash, if one of them raised."""
    session.registry.load_write_hooks()
    # A hook that does not ask whether this is a dry run might write, as taking a lock does.
    hooks = session.registry.plugins.implementations(hook)
    hooks = [it for it in hooks if "dry_run" in it.argnames or not arguments.get("dry_run")]
    manager = pluggy.PluginManager("evolvelint")
    for function in (*(it.function for it in reversed(hooks)), hookimpl(trylast=True)(lambda: innermost())):
        manager.register(SimpleNamespace(**{hook: function}))
    try:
        getattr(manager.hook, hook)(**arguments)
    except (Exception, SystemExit) as error:
        # By module, since a plugin's code also runs in the callbacks that it hands us.
        names = {it.function.__module__: plugin_of(it) for it in hooks}
        blamed, trace = "evolvelint", error.__traceback__
        while trace:
            blamed, trace = names.get(trace.tb_frame.f_globals.get("__name__", ""), blamed), trace.tb_next
        return crashes.crash_of(error, "", blamed, "")
    return None
