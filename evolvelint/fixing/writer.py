"""Carrying out one journalled step while the agent, which takes no lock, may be writing the same file.

The new bytes are staged in a spare file and swapped with the user's file. The displaced file then lies at the spare's
name, so whatever a writer still adds to it can be carried over, now or after a crash.
"""

from __future__ import annotations

import errno
import hashlib
import os
import stat
import time
from contextlib import suppress

from evolvelint.fixing import ownership, system, write_backs
from evolvelint.fixing.appended_lines import Changed, joined, not_yet_written
from evolvelint.fixing.draft import Refused
from evolvelint.fixing.guard import Guard
from evolvelint.fixing.journal import Attempt, Digest, Journal, Step
from evolvelint.fixing.trust import Change
from evolvelint.formats.secrets import SECRETS_FOLDER

# An agent that appends a line holds the file for far less than this.
PATIENCE_SECONDS = 0.25
WATCH_SECONDS = 7 * 86_400
_CATCH_UP_ROUNDS = 20


class Writer:
    def __init__(self, journal: Journal, guard: Guard) -> None:
        self.journal = journal
        self.guard = guard
        self._inherited = len(journal.attempts)  # begun by an earlier run

    def step_of(self, group: int, index: int, reverse: bool) -> Step:
        step = self.journal.groups[group].steps[index]
        return step.reversed() if reverse else step

    def perform(self, group: int, index: int, *, reverse: bool = False) -> None:
        """Make one step or raise, with the file as it was. Raises `Refused` when it is busy, changed or off limits."""
        step = self.step_of(group, index, reverse)
        target = self.guard.writable(step.path)
        self.guard.trust.prepare(step.path, step.source)
        origin = step.source or step.like
        self._make_folders(os.path.dirname(target), os.path.dirname(os.path.join(self.guard.root, origin or step.path)))
        begun = len(self.journal.attempts)
        try:
            try:
                self._attempt(step, target, (group, index, reverse), beside=False)
            except OSError as error:
                if error.errno != errno.EXDEV or step.source:
                    raise
                self.settle(self.journal.attempts[-1])
                self._attempt(step, target, (group, index, reverse), beside=True)
        except FileExistsError:
            raise Refused(f"{step.path} already exists") from None
        except FileNotFoundError:
            raise Changed(step.source or step.path) from None
        finally:
            if len(self.journal.attempts) > begun:
                self.settle(self.journal.attempts[-1])
        if not self.journal.attempts[-1].ok:
            raise Changed(step.path)
        with suppress(OSError, Refused):
            self._give_back_to_owner(self.journal.attempts[-1])
        system.sync_folder(os.path.dirname(target))

    def settle(self, attempt: Attempt) -> None:
        """Find out from the disk how far an attempt got, and bring it to an end. Safe to repeat."""
        if attempt.ok is None:
            ok = self._outcome(attempt)
            step, _, spare = self._places(attempt)
            if ok:
                self.guard.trust.catch_up(step.path, attempt, spare)
            elif attempt.number < self._inherited:
                self.guard.trust.take_back(step, attempt, spare)
            self.journal.record({"kind": "end", "attempt": attempt.number, "ok": ok}, sync=not ok)

    def drop_unrecorded_spares(self) -> None:
        """Remove the bytes that a run staged just before it failed, and never swapped in."""
        journal = self.journal
        # A spare goes beside its file only after an attempt in the journal's own folder has failed.
        places = [("", False)]
        with suppress(Refused, IndexError):
            places.append((self._places(journal.attempts[-1])[1], True))
        for spare in (journal.spare(len(journal.attempts), *place) for place in places):
            if os.path.lexists(spare):
                os.unlink(spare)

    def recheck_displaced(self, attempt: Attempt) -> str | None:
        """Carry over what a displaced file has gained, and drop it if nobody can write to it. Returns a notice."""
        step, target, spare = self._places(attempt)
        if step.source or not os.path.lexists(spare):
            return None
        with system.opened(spare) as descriptor:
            writer = self._has_writer(descriptor, 0)
            data = system.read_from(descriptor)
        base = attempt.taken if attempt.ok else attempt.staged
        if base is None or not (base.begins(data) or attempt.is_staged(data)):
            kept = os.path.relpath(spare, self.guard.root)
            return f"{step.path} was rewritten while it was being replaced; that version is in {kept}"
        self._carry(attempt, target, spare, base)
        # If we cannot tell whether someone still has the old file open, keep it for a later run to check.
        unwatched = attempt.beside or (attempt.rewritten_inode is None and not attempt.ok)
        if writer is False or (writer is None and (unwatched or time.time() - os.stat(spare).st_ctime > WATCH_SECONDS)):
            os.unlink(spare)
        return None

    def _attempt(self, step: Step, target: str, place: tuple[int, int, bool], *, beside: bool) -> None:
        spare = self.journal.spare(len(self.journal.attempts), target, beside)
        if os.path.lexists(spare):
            os.unlink(spare)  # staged for an attempt that was never recorded

        def begin(taken: Digest | None, staged: Digest | None) -> None:
            self.journal.begin(place, taken, staged, beside)

        recording = self.guard.trust.recording
        content = self.journal.content(step.path, step.new) if step.new and not step.source else b""
        if step.source:
            source = self.guard.writable(step.source)
            self._check_unchanged(step.source, source, step.old)
            if system.has_name(target):
                raise FileExistsError
            changes = self.guard.trust.of_move(step.source, step.path)
            begin(None, None)
            with recording(*changes):
                system.rename_new(source, target)
        elif step.old is None:
            self._stage(spare, content, template := self._template(step))
            if not template:
                ownership.follow_folder(spare, os.path.dirname(target))
            if step.path.startswith(f"{SECRETS_FOLDER}/") and not step.path.endswith("/.gitignore"):
                ownership.close_to_others(spare)
            begin(None, step.new)
            with recording(Change(step.path, b"", content)):
                system.rename_new(spare, target)
        else:
            with system.opened(target) as old:
                current = self._read_if_free(step, old)
                tail = current[step.old.size :]
                if step.new is None and not tail:
                    begin(step.old, None)
                    with recording(Change(step.path, current, b"")):
                        system.rename_new(target, spare)
                    return
                staged = joined(step.path, content, current[: step.old.size], tail)
                self._stage(spare, staged, target)
                begin(Digest.of(current), Digest.of(staged))
            self._catch_up_and_swap(step, content, current, staged)

    def _catch_up_and_swap(self, step: Step, content: bytes, current: bytes, staged: bytes) -> None:
        """Stage what the file gained while we synced, so that no reader is shown a version that lacks a line.

        An edit tool that read such a version would write it back, over the line that we carry over afterwards.
        """
        _, target, spare = self._places(attempt := self.journal.attempts[-1])
        size = step.old.size if step.old else 0
        with system.opened(spare, os.O_WRONLY | os.O_APPEND) as ours:
            for rounds_left in reversed(range(_CATCH_UP_ROUNDS)):
                with system.opened(target) as old:
                    latest = self._read_if_free(step, old)
                    if not latest.startswith(current):
                        return
                    if not rounds_left or (latest == current and _is_still(target, old, len(latest))):
                        with self.guard.trust.recording(Change(step.path, current, staged)):
                            self._swap(spare, target, old, current)
                        break
                grown = joined(step.path, content, latest[:size], latest[size:])
                if not grown.startswith(staged):
                    return
                digests = {"taken": Digest.of(latest), "staged": Digest.of(grown)}
                self.journal.record({"kind": "grow", "attempt": attempt.number, **digests}, sync=False)
                system.write_all(ours, grown[len(staged) :])
                current, staged = latest, grown
            if attempt.first_staged:
                os.fsync(ours)
                self.journal.sync()

    def _give_back_to_owner(self, done: Attempt) -> None:
        """Only root can create a file for another user, so anyone else refills the displaced file and swaps it in."""
        step, target, displaced = self._places(done)
        if step.source or not done.taken or os.lstat(displaced).st_uid == os.lstat(target).st_uid:
            return
        with system.opened(displaced) as theirs:
            if not done.taken.begins(system.read_from(theirs)):
                return
        self._carry(done, target, displaced, done.taken)
        os.rename(displaced, spare := self.journal.spare(len(self.journal.attempts), target, done.beside))
        with system.opened(target) as interim, system.opened(spare, os.O_WRONLY | os.O_TRUNC | os.O_APPEND) as theirs:
            system.write_all(theirs, current := system.read_from(interim))
            os.fsync(theirs)
        digest = Digest.of(current)
        self.journal.begin((done.group, done.step, done.reverse), digest, digest, done.beside)
        try:
            self._catch_up_and_swap(step._replace(old=digest), current, current, current)
        finally:
            self.settle(self.journal.attempts[-1])

    def _has_writer(self, descriptor: int, patience: float = PATIENCE_SECONDS) -> bool | None:
        if not (answer := system.has_writer(descriptor)):
            return answer
        # Nobody holds our own log open, so a file system that refuses that lease as well refuses them all.
        with system.opened(self.journal.log) as log:
            return None if system.has_writer(log) else system.has_writer(descriptor, patience)

    def _read_if_free(self, step: Step, descriptor: int) -> bytes:
        if self._has_writer(descriptor):
            raise Refused(f"{step.path} is busy: another program holds it open for writing")
        current = system.read_from(descriptor)
        if not step.old or not step.old.begins(current):
            raise Changed(step.path)
        return current

    def _check_unchanged(self, path: str, place: str, expected: Digest | None) -> None:
        with system.opened(place) as descriptor:
            if self._has_writer(descriptor):
                raise Refused(f"{path} is busy: another program holds it open for writing")
        if expected and digest_of_file(place, expected.size) != expected:
            raise Changed(path)

    def _swap(self, spare: str, target: str, old: int, current: bytes | None) -> None:
        """Exchange the two files. Without an atomic swap, `old` keeps the displaced file within reach."""
        if system.exchange(spare, target):
            return
        same_file = os.path.samestat(os.fstat(old), os.lstat(target))
        if not same_file or (current is not None and not system.read_from(old).startswith(current)):
            return
        os.replace(spare, target)
        self._has_writer(old)
        partial = f"{spare}.partial"
        with suppress(FileNotFoundError):
            os.unlink(partial)
        self._stage(partial, system.read_from(old), target)
        os.replace(partial, spare)

    def _outcome(self, attempt: Attempt) -> bool:
        step, target, spare = self._places(attempt)
        if step.source:
            return system.has_name(target)
        if not os.path.lexists(spare):
            # A removal has not begun; anything else has put the spare in the file's place.
            return attempt.staged is not None and attempt.rewritten_inode is None
        if attempt.taken is None:
            return False
        with system.opened(spare) as descriptor:
            self._has_writer(descriptor)
            displaced, inode = system.read_from(descriptor), os.fstat(descriptor).st_ino
        if attempt.rewritten_inode is None:
            if attempt.is_staged(displaced):
                return False
            if attempt.taken.begins(displaced):
                self._carry(attempt, target, spare, attempt.taken)
                return True
            self.journal.record({"kind": "back", "attempt": attempt.number, "inode": inode})
        if inode == attempt.rewritten_inode:
            self._put_back(attempt, target, spare)
        return False

    def _put_back(self, attempt: Attempt, target: str, spare: str) -> None:
        """Someone rewrote the file meanwhile, and that version wins. `recheck_displaced` saves what ours gained."""
        if not os.path.lexists(target):
            system.rename_new(spare, target)
            return
        with system.opened(target) as ours:
            if attempt.staged and attempt.staged.begins(system.read_from(ours)):
                self._swap(spare, target, ours, None)

    def _carry(self, attempt: Attempt, target: str, spare: str, base: Digest) -> None:
        """Append what the spare holds beyond `base`. Each copy is recorded first, so that recovery cannot repeat it."""
        is_first = True
        with system.opened(spare) as source:
            while gained := system.read_from(source, start := max(attempt.carried, base.size)):
                mode = stat.S_IMODE(os.fstat(source).st_mode)
                with system.opened(target, os.O_RDWR | os.O_APPEND | os.O_CREAT, mode) as file:
                    if os.fstat(file).st_nlink > 1:
                        raise Refused(f"{os.path.basename(target)} has a second hard link")
                    held = system.read_from(file)
                    if held.startswith(system.read_from(source)) and not (
                        attempt.staged and attempt.staged.begins(held)
                    ):
                        return  # an edit tool has written the displaced version back, these lines included
                    if attempt.carrying:
                        end, size = attempt.carrying
                        gained = not_yet_written(gained[: end - start], system.read_from(file, size))
                    else:
                        end, size = start + len(gained), os.fstat(file).st_size
                        self.journal.record({"kind": "carry", "attempt": attempt.number, "end": end, "at": size})
                    system.write_all(file, gained)
                    os.fsync(file)
                # Only once, or a program that keeps writing to the displaced file would keep us here.
                if is_first and gained:
                    write_backs.keep_appended(target, held, gained, self._has_writer)
                is_first = False
                self.journal.record({"kind": "carried", "attempt": attempt.number, "end": end})

    def _places(self, attempt: Attempt) -> tuple[Step, str, str]:
        step = self.step_of(attempt.group, attempt.step, attempt.reverse)
        target = self.guard.locate(step.path)
        return step, target, self.journal.spare(attempt.number, target, attempt.beside)

    def _template(self, step: Step) -> str | None:
        like = step.like and os.path.join(self.guard.root, step.like)
        return like if like and os.path.isfile(like) else None

    def _stage(self, spare: str, data: bytes, like: str | None) -> None:
        try:
            with system.opened(spare, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if like else 0o666) as descriptor:
                system.write_all(descriptor, data)
                if like:
                    ownership.copy_attributes(like, descriptor)
                os.fsync(descriptor)
        except OSError:
            with suppress(OSError):
                os.unlink(spare)
            raise

    def _make_folders(self, folder: str, like: str) -> None:
        """A new folder takes the owner and mode of `like`, the one that its file comes from."""
        if not os.path.lexists(folder):
            self._make_folders(os.path.dirname(folder), like)
            self.journal.record({"kind": "folder", "path": os.path.relpath(folder, self.guard.root)})
            ownership.make_folder(folder, like if os.path.isdir(like) else os.path.dirname(folder))
            system.sync_folder(os.path.dirname(folder))


def _is_still(path: str, descriptor: int, size: int) -> bool:
    """Whether `path` still names the open file, at that size."""
    opened, named = os.fstat(descriptor), os.lstat(path)
    return os.path.samestat(opened, named) and named.st_size == size


def digest_of_file(path: str, size: int) -> Digest:
    """The digest of a file's first `size` bytes, streamed."""
    hasher, done = hashlib.sha256(), 0
    with system.opened(path) as descriptor:
        while chunk := os.read(descriptor, min(size - done, 1 << 20)):
            hasher.update(chunk)
            done += len(chunk)
    return Digest(done, hasher.hexdigest())
