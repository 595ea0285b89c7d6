"""The owner's changes under the journal. Unlike a fix, one may delete a file."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from evolvelint.engine.session import Session
from evolvelint.fixing import ownership, system
from evolvelint.fixing.draft import Refused
from evolvelint.fixing.guard import Guard
from evolvelint.fixing.journal import Digest, Group, Journal, Step, write_new
from evolvelint.fixing.pruning import prune
from evolvelint.fixing.undo import current_branch, finish, recover, revert, roll_back
from evolvelint.fixing.writer import Writer


class FileChange(NamedTuple):
    """None stands for no file. `mode` is that of a new one."""

    path: str
    old: bytes | None
    new: bytes | None
    new_path: str | None = None
    mode: int = 0o600


class Desk:
    """A workspace that is locked against our other runs, with none of them left half made."""

    def __init__(self, session: Session, guard: Guard) -> None:
        self.session = session
        self.guard = guard
        self.notices: list[str] = []
        self.failed: dict[str, str] = {}  # why, by path

    def start_run(self) -> Journal:
        return Journal.start(self.guard.root, self.session.now, current_branch(self.session.git))

    def write(self, journal: Journal, command: str, summary: str, changes: Sequence[FileChange]) -> None:
        """Each file succeeds or fails by itself, and the hosts' trust in it stays as it was."""
        writer = Writer(journal, self.guard)
        try:
            fixes = ({"rule": command, "level": 2, "summary": summary, "paths": [it.path]} for it in changes)
            groups = [Group([fix], _steps(journal, it)) for fix, it in zip(fixes, changes, strict=True)]
            journal.add_groups(groups, (content for change in changes for content in _contents(change)))
            for number, change in enumerate(changes):
                if self.session.progress:
                    self.session.progress("writing", number, len(changes))
                self._write_file(writer, number, change)
            self.notices += finish(writer, "done")
        except BaseException:
            with suppress(Exception):  # otherwise the next run rolls it back
                roll_back(Writer(Journal.load(journal.root, journal.id), self.guard))
            raise
        listing = "".join(f"- `{it.path}`\n" for it in changes if it.path not in self.failed)
        report = f"# evolvelint {command}\n\nThis run changed:\n\n{listing}"
        write_new(os.path.join(journal.folder, "report.md"), report.encode(errors="replace"))
        prune(self.guard.root, self.session.config.keep_runs)

    def remove_empty_folders(self, paths: Iterable[str]) -> None:
        """Those that these files have left, since a folder's name can hold the text too."""
        for path in paths:
            while "/" in (path := path.rpartition("/")[0]):
                with suppress(OSError, Refused):
                    os.rmdir(self.guard.locate(path))

    def _write_file(self, writer: Writer, number: int, change: FileChange) -> None:
        try:
            _lend_permissions(writer.journal, change, self.guard.writable(change.path))
            for index in range(len(writer.journal.groups[number].steps)):
                writer.perform(number, index)
        except (Refused, OSError) as error:
            self.failed[change.path] = str(error) if isinstance(error, Refused) else f"{change.path}: {error.strerror}"
            with suppress(Refused):
                revert(writer, number)


@contextmanager
def desk_for(session: Session) -> Iterator[Desk]:
    desk = Desk(session, Guard(session.workspace.root))
    with system.workspace_lock(desk.guard.root), desk.guard.trust.watch(session):
        desk.notices += recover(desk.guard, session)[1]
        session.refresh()
        yield desk


def _steps(journal: Journal, change: FileChange) -> list[Step]:
    old, new = (None if it is None else Digest.of(it) for it in (change.old, change.new))
    if not (old and new):
        stored = journal.stored(change.path, Digest.of(change.old or change.new or b""))
        return [Step(change.path, old, new, like=os.path.relpath(stored, journal.root))]
    moves = [Step(change.new_path, old, old, source=change.path)] if change.new_path else []
    return moves + [Step(change.new_path or change.path, old, new)] * (old != new)


def _contents(change: FileChange) -> Iterator[tuple[str, bytes]]:
    return ((change.new_path or change.path, data) for data in (change.old, change.new) if data is not None)


def _lend_permissions(journal: Journal, change: FileChange, target: str) -> None:
    """A file that is created, or brought back by an undo, takes its owner and mode from the journal's copy."""
    if change.old is not None and change.new is not None:
        return
    with system.opened(stored := journal.stored(change.path, Digest.of(change.old or change.new or b""))) as copy:
        if change.old is None:
            ownership.follow_folder(stored, journal.root)
            os.fchmod(copy, change.mode & 0o777 | 0o400)
        else:
            ownership.copy_attributes(target, copy)
