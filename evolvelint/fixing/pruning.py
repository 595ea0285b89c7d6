"""Forgetting old runs, but never the last copy of a line that a fix moved."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from pathlib import Path

from evolvelint.engine.disk import read_file
from evolvelint.engine.workspace import Workspace
from evolvelint.fixing import ownership
from evolvelint.fixing.journal import Digest, Group, Journal, JournalError, run_ids, write_new
from evolvelint.fixing.undo import has_spares
from evolvelint.fixing.writer import WATCH_SECONDS
from evolvelint.formats.document import Document
from evolvelint.model import CannotRun
from evolvelint.subjects.memory import forgotten


def prune(root: str, keep_runs: int) -> None:
    """Forget all but the latest runs, and those that are still needed."""
    ids = run_ids(root)
    for position, id in enumerate(ids[:-keep_runs]):
        with suppress(JournalError, OSError):
            if not is_needed(journal := Journal.load(root, id), later=ids[position + 1 :]):
                drop_undone_forgettings(root)
                journal.discard()


def drop_undone_forgettings(root: str) -> None:
    """Call this before a run is removed, since only its journal says that a `memory forget` was undone."""
    workspace = Workspace(Path(root))
    if workspace.exists(forgotten.RECORD):
        with suppress(CannotRun):
            record = forgotten.record_of(forgotten.forgettings(workspace))
            if record != workspace._read_any_size(forgotten.RECORD).data:
                write_new(path := os.path.join(root, forgotten.RECORD), record)
                ownership.follow_folder(path, os.path.dirname(path))


def is_needed(journal: Journal, later: list[str]) -> bool:
    """Whether a run is unfinished, holds a displaced file, or may hold the last copy of a moved line."""
    if journal.unfinished or has_spares(journal):
        return True
    recent = time.time() - os.stat(journal.log).st_mtime < WATCH_SECONDS if journal.groups else False
    missing: set[str] = set()
    for group in journal.groups:
        if not (moved := _moved_lines(journal, group)):
            continue
        if recent and not group.applied:
            return True  # the agent may still hold the shortened text, and write it back
        files = (read_file(Path(journal.root, step.path)) for step in group.steps)
        missing |= moved.difference(*map(_lines, files))
    # If a later run moved the same lines again, that run is the one to keep.
    for id in later:
        if missing:
            with suppress(JournalError, OSError):
                other = Journal.load(journal.root, id)
                missing = missing.difference(*(_moved_lines(other, group) for group in other.groups))
    return bool(missing)


def _moved_lines(journal: Journal, group: Group) -> set[str]:
    """The lines that left one of the group's files for another, if only for an instant."""

    def stored(path: str, digest: Digest | None) -> set[str]:
        return _lines(Document(path, journal.content(path, digest))) if digest else set()

    left: set[str] = set()
    arrived: set[str] = set()
    written = {it.step for it in group.attempts if it.ok or it.rewritten_inode is not None}
    for step in (group.steps[index] for index in written if len(written) > 1):
        if not step.source:
            old, new = stored(step.path, step.old), stored(step.path, step.new)
            left |= old - new
            arrived |= new - old
    return left & arrived


def _lines(document: Document) -> set[str]:
    return {line.strip() for line in document.text.splitlines()} - {""}
