"""`memory seal` and `memory unseal`. Live files are only ever copied, and never overwritten."""

from __future__ import annotations

import hashlib
import os
import tarfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from evolvelint.engine.session import Session
from evolvelint.fixing import ownership, system
from evolvelint.fixing.draft import Refused
from evolvelint.fixing.guard import JOURNAL_FOLDER
from evolvelint.fixing.journal import Journal, run_ids, write_new
from evolvelint.fixing.pruning import drop_undone_forgettings
from evolvelint.fixing.undo import has_spares
from evolvelint.model import CannotRun, UsageError
from evolvelint.rights import cipher, runs
from evolvelint.rights.bundle import Bundle, Member, run_members, unpacked
from evolvelint.rights.forgetting import SEALED, erase_caches
from evolvelint.rights.holdings import Holdings
from evolvelint.rights.writing import Desk, FileChange, desk_for
from evolvelint.subjects.memory.backups import TRASH, backups_of
from evolvelint.subjects.memory.forgotten import RECORD, Forgetting, forgettings

MOST_BYTES = 1 << 30
# Holds the hash of the sealed copy whose backups and runs are all out in the open again.
_OPENED = f"{JOURNAL_FOLDER}/unsealed"


class Moved(NamedTuple):
    """How many of each went into the sealed copy, or came out of it. `differing` live files were left as they are."""

    files: int
    backups: int
    runs: int
    failed: list[str]
    notices: list[str]
    differing: list[str]
    run_id: str | None = None


def sealed_file(session: Session, named: str | None) -> Path:
    return Path(named) if named else session.workspace.root / SEALED


def seal(session: Session, file: Path, passphrase: str) -> Moved:
    """Backups and runs leave the disk only once the sealed copy has been read back."""
    earlier = _read(file) if os.path.lexists(file) else None
    kept = _opened(session, earlier, passphrase, file) if earlier is not None else None
    with desk_for(session) as desk:
        if earlier is not None and _read(file) != earlier:
            raise UsageError(f"{file} was changed meanwhile; run this again")
        failed: list[str] = []
        present = list(_gathered(desk, failed))
        is_open = earlier is not None and session.workspace.read(_OPENED).text == _hash(earlier)
        members = {it[:2]: it for it in (*(kept.of("backup", "run") if kept and not is_open else ()), *present)}
        if sum(len(it.data) for it in members.values()) > MOST_BYTES:
            raise UsageError(f"memory and its copies are larger than the limit of {MOST_BYTES >> 30} GiB")
        bundle = Bundle(list(members.values()), frozenset(it.salt for it in _in_force(session)))
        sealed = cipher.encrypted(bundle.packed(), passphrase)
        drop_undone_forgettings(desk.guard.root)
        # This empty run keeps the numbers of later runs above those of the sealed ones.
        marker = desk.start_run()
        try:
            write_new(str(file), sealed)
            system.sync_folder(str(file.absolute().parent))
            if _read(file) != sealed:
                raise OSError(0, "it does not read back as it was written")
        except OSError as error:
            marker.discard()
            raise UsageError(f"cannot write {file}: {error.strerror}") from None
        marker.record({"kind": "state", "state": "sealed"})
        marker.mark_finished()
        failed += [*_removed_from_disk(desk, Bundle(present, bundle.known)), *erase_caches(session)]
        counts = len(bundle.of("memory", "distrusted")), len(bundle.of("backup")), len(bundle.runs())
        return Moved(*counts, failed, desk.notices, [])


def unseal(session: Session, file: Path, passphrase: str) -> Moved:
    """Put back the backups, the runs and each memory file that is missing."""
    sealed = _read(file)
    bundle = _opened(session, sealed, passphrase, file)
    with desk_for(session) as desk:
        workspace = session.workspace
        desk.start_run().discard()  # makes the journal's folders
        stores = _restore_backups(desk, bundle), _restore_runs(desk, bundle)
        if not desk.failed:
            write_new(str(workspace.root / _OPENED), _hash(sealed).encode())
        changes, differing = [], []
        for member in bundle.of("memory", "distrusted"):
            if workspace.exists(member.path):
                differing += [member.path] * (workspace._read_any_size(member.path).data != member.data)
            elif member.part == "distrusted" and not desk.guard.trust.stays_untrusted(member.path):
                desk.failed[member.path] = f"{member.path} was distrusted by the host, which would now trust it"
            else:
                changes.append(FileChange(member.path, None, member.data, mode=member.mode))
        if journal := desk.start_run() if changes else None:
            desk.write(journal, "memory unseal", "bring a file back from the sealed copy", changes)
        restored = sum(change.path not in desk.failed for change in changes)
        run_id = journal.id if journal and restored else None
        return Moved(restored, *stores, list(desk.failed.values()), desk.notices, differing, run_id)


def extract(session: Session, file: Path, passphrase: str, folder: Path) -> Moved:
    """Write the sealed memory and backups to a new folder, where no host loads them."""
    if folder.resolve().is_relative_to(session.workspace.root.resolve()):
        raise UsageError("--into takes a folder outside the workspace")
    if os.path.lexists(folder) and not (folder.is_dir() and not os.listdir(folder)):
        raise UsageError(f"--into takes a new or empty folder, which {folder} is not")
    bundle = _opened(session, _read(file), passphrase, file)
    folder.mkdir(0o700, parents=True, exist_ok=True)
    for member in bundle.of("memory", "distrusted", "backup"):
        (folder / member.path).parent.mkdir(parents=True, exist_ok=True)
        write_new(str(folder / member.path), member.data)
    notices = [f"the host distrusted {it.path}; read it before you use it" for it in bundle.of("distrusted")]
    return Moved(len(bundle.of("memory", "distrusted")), len(bundle.of("backup")), 0, [], notices, [])


def _gathered(desk: Desk, failed: list[str]) -> Iterator[Member]:
    holdings = Holdings(desk.session.workspace)
    backups = set(backups_of(holdings.memory))
    for path in (it for it in holdings.paths("memory", "copy") if not it.startswith(f"{TRASH}/")):
        data, status = holdings.read(path), holdings.workspace.stat(path)
        if data is None or not status:
            failed.append(f"{path} cannot be read")
        elif path in backups:
            yield Member("backup", path, data, status.st_mode & 0o777)
        else:
            is_trusted = desk.guard.trust.is_trusted_text(path)
            yield Member("memory" if is_trusted else "distrusted", path, data, status.st_mode & 0o777)
    for journal in (Journal(desk.guard.root, id) for id in run_ids(desk.guard.root)):
        if journal.unfinished or has_spares(journal):
            desk.notices.append(f"run {journal.id} stays unsealed, as it still watches a file")
            continue
        try:
            yield from run_members(journal.id, runs.read_run(journal))
        except OSError as error:
            failed.append(f"run {journal.id} cannot be read: {error.strerror}")


def _removed_from_disk(desk: Desk, bundle: Bundle) -> Iterator[str]:
    """Yields what stays readable, and why."""
    for member in bundle.of("backup"):
        try:
            os.unlink(desk.guard.writable(member.path))
        except (Refused, OSError) as error:
            yield f"a backup stays readable: {error}"
    for id in bundle.runs():
        try:
            Journal(desk.guard.root, id).discard()
        except OSError as error:
            yield f"run {id} stays readable: {error.strerror}"


def _restore_backups(desk: Desk, bundle: Bundle) -> int:
    restored = 0
    for member in bundle.of("backup"):
        try:
            if not os.path.lexists(target := desk.guard.writable(member.path)):
                folder = os.path.dirname(target)
                if not os.path.isdir(folder):
                    ownership.make_folder(folder, desk.guard.root)
                write_new(target, member.data)
                ownership.follow_folder(target, folder)
                os.chmod(target, member.mode)
                restored += 1
        except (Refused, OSError) as error:
            desk.failed[member.path] = f"a backup stays sealed: {error}"
    return restored


def _restore_runs(desk: Desk, bundle: Bundle) -> int:
    restored = 0
    for id, files in bundle.runs().items():
        journal = Journal(desk.guard.root, id)
        if not os.path.lexists(journal.log):
            with suppress(FileExistsError):
                os.mkdir(journal.folder, 0o700)
            present = runs.read_run(journal)
            os.makedirs(os.path.join(journal.folder, "bytes"), 0o700, exist_ok=True)
            runs.store_run(journal, present, files)
            restored += 1
    return restored


def _opened(session: Session, sealed: bytes, passphrase: str, file: Path) -> Bundle:
    """The sealed copy, without what the owner has had forgotten since it was made."""
    try:
        bundle = unpacked(cipher.decrypted(sealed, passphrase, str(file)))
    except (ValueError, EOFError, tarfile.TarError):
        raise UsageError(f"{file} holds something that is no sealed memory; nothing was changed") from None
    since = [entry for entry in _in_force(session) if entry.salt not in bundle.known]
    if any(not entry.length and not entry.run for entry in since):
        raise UsageError(f"memory was purged after {file} was sealed; to open it all the same, delete {RECORD}")
    phrases = [entry for entry in since if entry.length]
    return bundle.without(phrases) if phrases else bundle


def _in_force(session: Session) -> list[Forgetting]:
    try:
        return forgettings(session.workspace)
    except CannotRun as error:
        raise UsageError(f"{error}; move it away, and run this again") from None


def _read(file: Path) -> bytes:
    try:
        if not file.is_file() or file.stat().st_size > 2 * MOST_BYTES:
            raise UsageError(f"there is no sealed copy at {file}")
        return file.read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read {file}: {error.strerror}") from None


def _hash(sealed: bytes) -> str:
    return hashlib.sha256(sealed).hexdigest()
