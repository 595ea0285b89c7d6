"""`memory forget` and `memory purge`: finding what is to go, and taking it away."""

from __future__ import annotations

import os
import posixpath
import secrets
import shutil
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from evolvelint.engine import caches
from evolvelint.engine.session import Session
from evolvelint.fixing import ownership
from evolvelint.fixing.guard import JOURNAL_FOLDER
from evolvelint.fixing.journal import Journal, run_ids, write_new
from evolvelint.fixing.undo import has_spares
from evolvelint.model import CannotRun, UsageError
from evolvelint.rights import runs
from evolvelint.rights.eraser import Change, text_of
from evolvelint.rights.holdings import Holdings
from evolvelint.rights.writing import Desk, FileChange, desk_for
from evolvelint.search.sources import outside_folders
from evolvelint.subjects.core.kept_credentials import notes_in
from evolvelint.subjects.memory.forgotten import RECORD, Forgetting, forgettings, record_of

SEALED = f"{JOURNAL_FOLDER}/memory.sealed"


class Place(NamedTuple):
    """A file that is to change, with the lines that do."""

    change: FileChange
    lines: list[Change]
    is_copy: bool


class Outcome(NamedTuple):
    """`run_id` is the run that `undo` takes back. `failed` says why something that was to go is still there."""

    run_id: str | None
    changed: list[Place]
    failed: list[str]
    notices: list[str]


class Survey:
    """What one command would take from a workspace as it is now. Nothing is written until `carry_out`."""

    command = ""
    summary = ""

    def __init__(self, session: Session, permanent: bool) -> None:
        self.session = session
        self.permanent = permanent
        self.holdings = Holdings(session.workspace)
        self.places: list[Place] = []
        self.kept_copies: list[str] = []  # reached only by a permanent one
        self.runs: list[str] = []
        self.stuck: list[str] = []  # what should go and cannot, each with the reason

    @property
    def is_empty(self) -> bool:
        return not (self.places or (self.permanent and self.runs))

    def again(self, desk: Desk) -> Survey:
        """The same question, asked of the files as they are under the lock."""
        raise NotImplementedError

    def entry(self, salted: Forgetting) -> Forgetting:
        """The hashes by which no restore brings this back."""
        raise NotImplementedError

    def clear_run(self, journal: Journal, files: runs.Files) -> None:
        raise NotImplementedError

    def credentials_left(self) -> list[str]:
        """The files in `.secrets/` whose notes go. A script may use one, so they stay."""
        changes = (place.change for place in self.places)
        named = (notes_in(text_of(it.old or b"")) - notes_in(text_of(it.new or b"")) for it in changes)
        return sorted(path for path in set[str]().union(*named) if self.holdings.read(path) is not None)

    def read_runs(self) -> Iterator[tuple[Journal, runs.Files]]:
        root = str(self.session.workspace.root)
        folder = os.path.join(root, JOURNAL_FOLDER)
        if self.permanent and os.path.isdir(folder) and not os.access(folder, os.R_OK | os.X_OK):
            self.stuck.append(f"{JOURNAL_FOLDER} belongs to another user; run this as that user too")
        for journal in (Journal(root, id) for id in run_ids(root)):
            try:
                yield journal, runs.read_run(journal)
            except OSError as error:
                self.stuck += [f"run {journal.id} cannot be read: {error.strerror}"] * self.permanent

    def carry_out(self) -> Outcome:
        """Every step can be repeated, so a command that was killed is finished by running it again."""
        with desk_for(self.session) as desk:
            survey = self.again(desk)
            run_id = survey._take_away(desk)
            # Last, since a search that ran meanwhile may have indexed the old files again.
            failed = [*survey.stuck, *desk.failed.values(), *erase_caches(self.session)]
            changed = [place for place in survey.places if place.change.path not in desk.failed]
            return Outcome(run_id, changed, list(dict.fromkeys(failed)), desk.notices)

    def _take_away(self, desk: Desk) -> str | None:
        has_history = self.session.git.available or self.session.workspace.exists(SEALED)
        if self.is_empty and not has_history:
            return None
        try:
            earlier = forgettings(self.session.workspace)
        except CannotRun as error:
            raise UsageError(f"{error}; move it away, and run this again") from None
        journal = desk.start_run()
        undoable = bool(self.places) and not self.permanent
        entry = self.entry(Forgetting(secrets.token_hex(16), journal.id if undoable else None, "", 0, ""))
        if self.permanent or undoable:
            write_new(record := os.path.join(desk.guard.root, RECORD), record_of([*earlier, entry]))
            ownership.follow_folder(record, os.path.dirname(record))
        # The earlier runs come first, while the files still tell what each of their versions has become.
        self._clear_runs(self.runs if self.permanent else ())
        desk.write(journal, self.command, self.summary, [place.change for place in self.places])
        desk.remove_empty_folders(place.change.path for place in self.places)
        if undoable and any(group.applied for group in journal.groups):
            return journal.id
        if has_spares(journal) and desk.notices:
            self._clear_runs([journal.id])  # it holds a version that the agent saved meanwhile
        else:
            journal.discard()
        return None

    def _clear_runs(self, ids: Iterable[str]) -> None:
        for journal in (Journal(str(self.session.workspace.root), id) for id in ids):
            try:
                self.clear_run(journal, runs.read_run(journal))
            except OSError as error:
                self.stuck.append(f"run {journal.id} cannot be changed: {error.strerror}")


def erase_caches(session: Session) -> list[str]:
    """Returns what could not be erased. `--no-home` does not spare a cache, which is ours."""
    workspace, failed = session.workspace, []
    for folder in caches.cache_paths(workspace.root, session.request.environ, outside_folders(workspace)):
        shutil.rmtree(folder, ignore_errors=True)
        failed += [f"the search index in {folder} cannot be deleted"] * os.path.lexists(folder)
    return failed


def is_core(path: str) -> bool:
    """Whether a host expects this file, which is therefore never deleted or renamed."""
    return posixpath.basename(path).upper() in ("MEMORY.MD", "USER.MD")
