"""Keeping each host's trust in a file as it was, through a fix and its undo."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from evolvelint.fixing.draft import Refused
from evolvelint.hosts.base import Host
from evolvelint.hosts.trust import DISTRUSTED, TrustRecords
from evolvelint.model import Append, Create, Move, Skip

if TYPE_CHECKING:
    from evolvelint.engine.session import Session
    from evolvelint.fixing.fix import Fix
    from evolvelint.fixing.journal import Attempt, Digest, Step

_BACKUP_SUFFIX = ".bak"  # no host loads or searches such a file


class Change(NamedTuple):
    """A file's bytes before and after a write. A missing file counts as empty."""

    path: str
    before: bytes
    after: bytes


class TrustKeeper:
    """Asks the hosts before a write, and has them record it. It knows of no host until `watch` is called."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._hosts: dict[str, TrustRecords] = {}  # by title

    @contextmanager
    def watch(self, session: Session) -> Iterator[None]:
        """Every host is asked, with the real environment: `--host` and `--no-home` do not switch a host off.

        The hosts stay known afterwards, for a log that is written after the run.
        """
        classes = map(session.registry.host, session.registry.host_names)
        keeping = (it for it in classes if it.trust_records is not Host.trust_records)
        hosts = [host(session.workspace, {}, session.request.environ) for host in keeping]
        self._hosts = {host.title: records for host in hosts if (records := host.trust_records())}
        try:
            yield
        finally:
            self.close()

    def close(self) -> None:
        for records in self._hosts.values():
            records.close()

    def check(self, fix: Fix) -> None:
        """Raise `Refused` if the fix would change a host's trust in a file, or pass distrusted text on."""
        for title, records in self._hosts.items():
            for source, target in _flows(fix):
                self._check_flow(title, records, source, target)
            for operation in fix.operations:
                if isinstance(operation, Move):
                    _check_destination(title, records, *operation)
            for path in fix.paths:
                if records.trust(path) in ("trusted", "unknown") and (obstacle := records.obstacle(path)):
                    raise _would_distrust(title, path, obstacle)

    def is_trusted_text(self, path: str) -> bool:
        """Whether words from this file may be written where a host would trust them."""
        return all(records.trust(path) not in (*DISTRUSTED, "unknown") for records in self._hosts.values())

    def stays_untrusted(self, path: str) -> bool:
        """Whether a host would distrust whatever is written at this path."""
        return any(records.trust(path) == "untrusted" for records in self._hosts.values())

    def prepare(self, *paths: str | None) -> None:
        """Call this before the files are read for a write, since a host may take seconds to start."""
        for title, records in self._hosts.items():
            records.refresh()
            for path in filter(None, paths):
                if (trust := records.trust(path)) == "unknown":
                    raise _would_distrust(title, path, records.obstacle(path))
                if trust == "trusted":
                    with _refusing(title, path):
                        records.start()
                    records.refresh()

    def of_move(self, source: str, target: str) -> list[Change]:
        """The changes that a move makes. Its file is checked again, as the agent may have added to it."""
        for title, records in self._hosts.items():
            if records.trust(target) != "untrusted":
                self._check_flow(title, records, source, target)
        if not any(records.trust(path) == "trusted" for records in self._hosts.values() for path in (source, target)):
            return []
        content = self.on_disk(source)
        return [Change(source, content, b""), Change(target, b"", content)]

    @contextmanager
    def recording(self, *changes: Change) -> Iterator[None]:
        """The hosts record the changes that the block makes. Raises `Refused` before the block if one cannot.

        Only a change to bytes that a host trusts is recorded. Any other file keeps its class without help.
        """
        with ExitStack() as stack:
            for title, records in self._hosts.items():
                for change in changes:
                    with _refusing(title, change.path):
                        if records.trust(change.path, change.before) == "trusted":
                            stack.enter_context(records.recording(*change))
            yield

    def catch_up(self, path: str, attempt: Attempt, spare: str) -> None:
        """After a swap. A host that trusts the displaced file, as the agent has just added to it, hears of ours."""
        if attempt.taken and attempt.staged and self._is_changed(path):
            displaced, present = self.on_disk(spare), self.on_disk(path)
            if attempt.staged.begins(present) and present[attempt.staged.size :] == displaced[attempt.taken.size :]:
                self._correct(Change(path, displaced, present))

    def take_back(self, step: Step, attempt: Attempt, spare: str) -> None:
        """After a crash. A host may have recorded a step that was then never made."""
        if step.source:
            if self._is_changed(step.source) and _matches(step.old, content := self.on_disk(step.source)):
                self._correct(Change(step.source, b"", content))
            if self._is_changed(step.path):
                self._correct(Change(step.path, self.on_disk(step.source), b""))
        elif self._is_changed(step.path):
            present = self.on_disk(step.path)
            if _matches(attempt.taken, present):
                self._correct(Change(step.path, self.on_disk(spare), present))

    def on_disk(self, path: str) -> bytes:
        place = Path(self._root, path)
        return place.read_bytes() if place.is_file() else b""

    def _is_changed(self, path: str) -> bool:
        for records in self._hosts.values():
            records.refresh()
        return any(records.trust(path) == "changed" for records in self._hosts.values())

    def _correct(self, change: Change) -> None:
        with suppress(Refused), self.recording(change):
            pass

    def _check_flow(self, title: str, records: TrustRecords, source: str, target: str) -> None:
        trust = records.trust(source)
        if trust == "unknown":
            raise _would_distrust(title, source, records.obstacle(source))
        if trust not in DISTRUSTED or target.endswith(_BACKUP_SUFFIX) or not self._exists(source):
            return
        if not (self._exists(target) and records.trust(target) == "untrusted"):
            verb = "does not trust" if trust == "untrusted" else "will stop trusting"
            raise Refused(
                f"{title} {verb} {source}, and would trust its text in {target}; "
                "`evolvelint explain memory-untrusted` gives the way back"
            )

    def _exists(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self._root, path))


def _flows(fix: Fix) -> Iterator[tuple[str, str]]:
    """Each pair of files between which text may pass: from what an operation or the finding names, to another."""
    listed = fix.finding.data.get("paths")
    about = [fix.finding.path, *(it for it in (listed if isinstance(listed, list | tuple) else ()) if type(it) is str)]
    for operation in fix.operations:
        if isinstance(operation, Move):
            yield operation.path, operation.destination
            continue
        source = operation.source if isinstance(operation, Create | Append) else None
        yield from ((path, operation.path) for path in (source, *about) if path and path != operation.path)


def _check_destination(title: str, records: TrustRecords, source: str, target: str) -> None:
    if records.trust(target) in DISTRUSTED and records.trust(source) not in DISTRUSTED:
        raise Refused(f"{title} would distrust {source} as {target}, because of an earlier file of that name")


def _matches(digest: Digest | None, content: bytes) -> bool:
    return digest.of(content) == digest if digest else not content


def _would_distrust(title: str, path: str, obstacle: object) -> Refused:
    return Refused(f"{title}'s trust in {path} cannot be kept: {obstacle}")


@contextmanager
def _refusing(title: str, path: str) -> Iterator[None]:
    try:
        yield
    except Skip as skip:
        raise _would_distrust(title, path, skip) from None
