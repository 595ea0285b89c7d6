"""The framework's write protocol, around every change to its ledgers, whichever plugin made the fix.

This module is imported for every run that writes, so the rest is imported only in a tree that has ledgers.
"""

from __future__ import annotations

from collections.abc import Generator, Iterable
from functools import partial
from typing import TYPE_CHECKING

from evolvelint.hookspecs import hookimpl
from evolvelint.model import Skip
from evolvelint.subjects.ledgers import bookkeeping, storage
from evolvelint.subjects.ledgers import locks as ledgers_locks

if TYPE_CHECKING:
    from evolvelint import Commit, Fix, Undo
    from evolvelint.subjects.ledgers.locks import Locks
    from evolvelint.subjects.ledgers.tree import Ledgers


@hookimpl(wrapper=True)
def evolvelint_commit(commit: Commit, dry_run: bool) -> Generator[None, None, None]:
    if not _has_ledgers(commit):
        return (yield)
    with ledgers_locks.Locks() as locks:
        # Options can point rules at different trees, and each tree keeps its own records.
        trees: dict[object, tuple[Ledgers, list[Fix]]] = {}
        for fix in commit.fixes:
            ledgers = commit.fixture("ledgers", fix)
            if fix.status != "planned" or not (places := bookkeeping.places_of(fix, ledgers)):
                continue
            paths = [*(place.path for place in places), *bookkeeping.guarded_side_files(ledgers, places)]
            held = None if dry_run else locks
            if reason := storage.objection(ledgers, commit.fixture("environ")) or _lock(commit, held, paths):
                commit.veto(fix, reason)
            else:
                trees.setdefault((ledgers.locate("world"), ledgers.locate("meta")), (ledgers, []))[1].append(fix)
        for ledgers, fixes in trees.values():
            commit.add_shared(fixes, partial(bookkeeping.records, ledgers, commit.after))
        return (yield)


@hookimpl(wrapper=True)
def evolvelint_undo(undo: Undo) -> Generator[None, None, None]:
    if not _has_ledgers(undo):
        return (yield)
    with ledgers_locks.Locks() as locks:
        for path in undo.paths:
            if bookkeeping.place_of(path, undo.fixture("ledgers")) and (reason := _lock(undo, locks, [path])):
                undo.veto(path, reason)
        return (yield)


def _has_ledgers(writing: Commit | Undo) -> bool:
    options = writing.fixture("config").rules.values()
    return "mind" in writing.before.kinds or any(one.keys() & {"world", "meta", "agent"} for one in options)


def _lock(writing: Commit | Undo, locks: Locks | None, paths: Iterable[str]) -> str | None:
    """Take the locks that guard these files, or say why not. A dry run has no `locks`, and only looks."""
    try:
        # Check every file first, so that no lock is taken for a change that will be refused.
        for path, place in [(path, writing.writable(path)) for path in paths]:
            if locks:
                locks.guard(place, path)
    except Skip as refusal:
        return str(refusal)
    return None
