"""The record of one run, under `.evolvelint/runs/<id>/`. docs/safety.md describes the format."""

from __future__ import annotations

import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from evolvelint.fixing import ownership, system
from evolvelint.fixing.guard import JOURNAL_FOLDER

JOURNAL_VERSION = 1
_RUN_ID = r"(\d+)-\d{8}T\d{6}"


class JournalError(Exception):
    """A journal that cannot be trusted or read."""


class OtherUsersRun(JournalError):
    """A run that only the user who made it, or root, can read."""


class Digest(NamedTuple):
    size: int
    sha256: str

    @classmethod
    def of(cls, data: bytes) -> Digest:
        return cls(len(data), hashlib.sha256(data).hexdigest())

    def begins(self, data: bytes) -> bool:
        return Digest.of(data[: self.size]) == self


class Step(NamedTuple):
    """One change to one file: a move from `source`, or content going from `old` to `new`, where None is no file."""

    path: str
    old: Digest | None = None
    new: Digest | None = None
    source: str | None = None
    like: str | None = None  # a new file takes this one's permissions
    log: bool = False  # a new file that others may go on appending to

    def reversed(self) -> Step:
        if self.source:
            return self._replace(path=self.source, source=self.path)
        return self._replace(old=self.new, new=self.old)


@dataclass
class Group:
    """Fixes that share files, and so are written and taken back together. `applied` indexes `steps`."""

    fixes: list[dict[str, Any]]
    steps: list[Step]
    applied: set[int] = field(default_factory=set)
    attempts: list[Attempt] = field(default_factory=list)
    found_back: set[int] = field(default_factory=set)  # steps that someone else had reversed


@dataclass
class Attempt:
    """One try at a step, forward or in reverse.

    The new bytes are written to a temporary file, the "spare", which is then swapped with the real one. From then on
    the spare is the old, "displaced" file, to which another program may still be appending.
    """

    number: int
    group: int
    step: int
    reverse: bool
    taken: Digest | None  # the bytes of the old file that the staged ones account for
    staged: Digest | None
    beside: bool  # the spare lies beside the file, because the journal is on another device
    ok: bool | None = None
    rewritten_inode: int | None = None
    carried: int = 0
    carrying: tuple[int, int] | None = None  # where the copy under way ends, and the target's size before it
    first_staged: Digest | None = None  # set once the staged bytes have grown

    def is_staged(self, data: bytes) -> bool:
        """Whether these are the staged bytes, which a crash may have left partly grown."""
        if self.first_staged and self.staged and len(data) < self.staged.size:
            return self.first_staged.begins(data)
        return Digest.of(data) == self.staged


class Journal:
    """An append-only log. Each record is written before what it announces, and replaying them gives this object."""

    def __init__(self, root: str, id: str) -> None:
        self.root = root
        self.id = id
        self.folder = os.path.join(root, JOURNAL_FOLDER, "runs", id)
        self.time = ""
        self.branch: str | None = None
        self.state = "fixing"
        self.groups: list[Group] = []
        self.attempts: list[Attempt] = []
        self.folders: list[str] = []

    @classmethod
    def start(cls, root: str, now: datetime, branch: str | None = None) -> Journal:
        last = max((int(id.partition("-")[0]) for id in run_ids(root)), default=0)
        journal = cls(root, f"{last + 1:04d}-{now.year:04d}{now:%m%dT%H%M%S}")
        home = os.path.join(root, JOURNAL_FOLDER)
        for folder in (home, os.path.dirname(journal.folder), journal.folder):
            if not os.path.lexists(folder):
                os.mkdir(folder, 0o700)
                if folder != journal.folder:  # the run itself may hold bytes that only we could read
                    ownership.follow_folder(folder, root)
            _require_folder(folder)
            if folder == home and not os.path.lexists(ignore := os.path.join(home, ".gitignore")):
                write_new(ignore, b"*\n")
                ownership.follow_folder(ignore, root)
        journal.mark_unfinished()
        time = now.isoformat(timespec="seconds")
        journal.record({"kind": "run", "version": JOURNAL_VERSION, "time": time, "branch": branch})
        for folder in (journal.folder, os.path.dirname(journal.folder), home, root):
            system.sync_folder(folder)
        return journal

    @classmethod
    def load(cls, root: str, id: str) -> Journal:
        journal = cls(root, id)
        try:
            for folder in (os.path.join(root, JOURNAL_FOLDER), os.path.dirname(journal.folder), journal.folder):
                _require_folder(folder)
            if not os.access(journal.folder, os.R_OK | os.X_OK):
                raise OtherUsersRun(f"run {id} can be read and undone only by {_owner(journal.folder)}, who made it")
            for folder in filter(os.path.lexists, journal._inner_folders()):
                _require_folder(folder)
            if os.path.lexists(journal.log):
                with system.opened(journal.log) as log:
                    journal._replay(system.read_from(log))
        except (OSError, LookupError, TypeError, ValueError, RecursionError) as error:
            raise JournalError(f"the journal of run {id} is damaged ({type(error).__name__})") from error
        return journal

    @property
    def unfinished(self) -> bool:
        return os.path.lexists(self._marker)

    def record(self, *records: Mapping[str, Any], sync: bool = True) -> None:
        # The leading newline parts these records from a line that a crash left torn.
        lines = "".join(f"\n{json.dumps(record)}" for record in records)
        with system.opened(self.log, os.O_WRONLY | os.O_APPEND | os.O_CREAT) as log:
            if os.fstat(log).st_nlink > 1:
                raise JournalError(f"the journal of run {self.id} has a second hard link")
            system.write_all(log, lines.encode())
            for record in records:
                self._take(record)
            if sync:
                os.fsync(log)

    def begin(self, place: tuple[int, int, bool], taken: Digest | None, staged: Digest | None, beside: bool) -> None:
        named = dict(zip(("group", "step", "reverse"), place, strict=True))
        self.record({"kind": "begin", **named, "taken": taken, "staged": staged, "beside": beside})

    def sync(self) -> None:
        with system.opened(self.log) as log:
            os.fsync(log)

    def add_groups(self, groups: Iterable[Group], contents: Iterable[tuple[str, bytes]]) -> None:
        """Store the plan and all the bytes that it needs, durably, before any file is touched."""
        for path, data in contents:
            if not os.path.lexists(stored := self.stored(path, Digest.of(data))):
                write_new(stored, data)
        system.sync_folder(os.path.join(self.folder, "bytes"))
        self.record(*({"kind": "group", "fixes": it.fixes, "steps": [s._asdict() for s in it.steps]} for it in groups))

    def stored(self, path: str, digest: Digest) -> str:
        """Where a version of a file is kept."""
        name = re.sub(r"[^A-Za-z0-9._-]", "_", path.rpartition("/")[2])[-60:]
        return os.path.join(self.folder, "bytes", f"{digest.sha256[:20]}-{name}")

    def content(self, path: str, digest: Digest) -> bytes:
        with system.opened(self.stored(path, digest)) as descriptor:
            data = system.read_from(descriptor)
        if Digest.of(data) != digest:
            raise JournalError(f"the stored bytes of {path} are damaged")
        return data

    def spare(self, number: int, target: str, beside: bool) -> str:
        if beside:
            return os.path.join(os.path.dirname(target), f".evolvelint-{self.id}-{number}")
        return os.path.join(self.folder, "spare", str(number))

    def mark_unfinished(self) -> None:
        for folder in self._inner_folders():
            os.makedirs(folder, 0o700, exist_ok=True)  # a backup may have left out an empty one
        if not self.unfinished:
            write_new(self._marker, b"")
            system.sync_folder(self.folder)

    def mark_finished(self) -> None:
        if self.unfinished:
            os.unlink(self._marker)

    def discard(self) -> None:
        # The log goes first: what is left after a crash here is then an empty run.
        if os.path.lexists(self.log):
            os.unlink(self.log)
        shutil.rmtree(self.folder)

    @property
    def log(self) -> str:
        return os.path.join(self.folder, "journal.jsonl")

    @property
    def _marker(self) -> str:
        return os.path.join(self.folder, "unfinished")

    def _inner_folders(self) -> list[str]:
        return [os.path.join(self.folder, name) for name in ("bytes", "spare")]

    def _replay(self, data: bytes) -> None:
        for line in data.split(b"\n"):
            try:
                record = json.loads(line)
            except ValueError:
                continue  # torn by a crash, so what it announced was never begun
            self._take(record)

    def _take(self, record: Mapping[str, Any]) -> None:
        kind = record["kind"]
        if kind == "run":
            if record["version"] != JOURNAL_VERSION:
                raise JournalError(f"run {self.id} was written by a newer evolvelint; upgrade to undo it")
            self.time, self.branch = str(record["time"]), record.get("branch")
        elif kind == "group":
            fixes = [_fix(fix) for fix in record["fixes"]]
            self.groups.append(Group(fixes, [_step(step) for step in record["steps"]]))
        elif kind == "folder":
            self.folders.append(_text(record["path"]))
        elif kind == "back already":
            self.groups[record["group"]].applied.discard(record["step"])
            self.groups[record["group"]].found_back.add(record["step"])
        elif kind == "state":
            self.state = _text(record["state"])
        elif kind == "begin":
            group, step = int(record["group"]), int(record["step"])
            if not 0 <= step < len(self.groups[group].steps):
                raise ValueError("no such step")
            digests = _digest(record["taken"]), _digest(record["staged"])
            attempt = Attempt(
                len(self.attempts), group, step, bool(record["reverse"]), *digests, bool(record["beside"])
            )
            self.attempts.append(attempt)
            self.groups[group].attempts.append(attempt)
        else:
            self._update(self.attempts[record["attempt"]], kind, record)

    def _update(self, attempt: Attempt, kind: str, record: Mapping[str, Any]) -> None:
        if kind == "back":
            attempt.rewritten_inode = int(record["inode"])
        elif kind == "grow":
            attempt.first_staged = attempt.first_staged or attempt.staged
            attempt.taken, attempt.staged = _digest(record["taken"]), _digest(record["staged"])
        elif kind == "carry":
            attempt.carrying = (int(record["end"]), int(record["at"]))
        elif kind == "carried":
            attempt.carried, attempt.carrying = int(record["end"]), None
        elif kind == "end":
            attempt.ok = bool(record["ok"])
            applied = self.groups[attempt.group].applied
            if attempt.ok:
                (applied.discard if attempt.reverse else applied.add)(attempt.step)
                self.groups[attempt.group].found_back.discard(attempt.step)
        else:
            raise ValueError("unknown record")


def run_ids(root: str) -> list[str]:
    """The recorded runs, oldest first."""
    try:
        names = os.listdir(os.path.join(root, JOURNAL_FOLDER, "runs"))
    except OSError:
        return []
    return sorted((name for name in names if re.fullmatch(_RUN_ID, name)), key=lambda id: int(id.partition("-")[0]))


def write_new(path: str, data: bytes) -> None:
    """Write one of the journal's own files, whole or not at all."""
    partial = f"{path}.partial"
    if os.path.lexists(partial):
        os.unlink(partial)
    with system.opened(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL) as descriptor:
        system.write_all(descriptor, data)
        os.fsync(descriptor)
    os.replace(partial, path)


def _owner(path: str) -> str:
    try:
        return Path(path).owner()
    except (KeyError, NotImplementedError):
        return f"user {os.stat(path).st_uid}"


def _require_folder(path: str) -> None:
    if os.path.islink(path) or not os.path.isdir(path):
        raise JournalError(f"{os.path.basename(path)} in the journal is a link or a file, not a folder")


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError("expected text")
    return value


def _digest(value: Any) -> Digest | None:
    if value is not None and (not re.fullmatch(r"[0-9a-f]{64}", value[1]) or int(value[0]) < 0):
        raise ValueError("not a digest")
    return None if value is None else Digest(int(value[0]), value[1])


def _fix(fix: Mapping[str, Any]) -> dict[str, Any]:
    paths = [_text(path) for path in fix["paths"]]
    return {"rule": _text(fix["rule"]), "level": int(fix["level"]), "summary": _text(fix["summary"]), "paths": paths}


def _step(step: Mapping[str, Any]) -> Step:
    source, like = (None if step[key] is None else _text(step[key]) for key in ("source", "like"))
    return Step(_text(step["path"]), _digest(step["old"]), _digest(step["new"]), source, like, bool(step["log"]))
