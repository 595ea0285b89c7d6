"""A throwaway copy of a workspace, and what a trial changed in it."""

from __future__ import annotations

import hashlib
import os
import shutil
import stat
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from evolvelint.model import UsageError

_NOT_COPIED = (".git", ".evolvelint", ".trash")
_MOST_FILES, _MOST_BYTES = 100_000, 1 << 30
_LARGEST_COMPARED = 4 << 20


class Change(NamedTuple):
    path: str
    action: str
    lines_added: int | None = None
    lines_removed: int | None = None


class Copy:
    """Links stay links. Sockets and pipes are left out, since they would lead out of the sandbox."""

    def __init__(self, target: Path) -> None:
        self._target = target
        self._originals: dict[str, Path] = {}
        self._before: dict[str, bytes] = {}
        self._added: list[str] = []

    def add(self, source: Path, at: str = "") -> None:
        """A folder that was added earlier wins whole. A file copied into it could follow one of its links out."""
        files = [(path, status) for path, status in _files(source, _NOT_COPIED) if _is_copied(status)]
        if len(files) > _MOST_FILES or sum(status.st_size for _, status in files) > _MOST_BYTES:
            raise UsageError(f"a trial copies at most {_MOST_FILES:,} files and 1 GB; name a smaller --workspace")
        for path, status in files:
            name = Path(at, path).as_posix()
            target = self._target / name
            if os.path.lexists(target) or any(name.startswith(f"{it}/") for it in self._added):
                continue
            if not (stat.S_ISLNK(status.st_mode) or os.access(source / path, os.R_OK)):
                continue
            target.parent.mkdir(parents=True, exist_ok=True)
            if stat.S_ISDIR(status.st_mode):
                target.mkdir(exist_ok=True)
            else:
                shutil.copy2(source / path, target, follow_symlinks=False)
                self._originals[name], self._before[name] = source / path, _fingerprint(target)
        self._added.append(at)

    def changes(self) -> list[Change]:
        found = _files(self._target, (), unlock=True)
        after = {path: _fingerprint(self._target / path) for path, status in found if not stat.S_ISDIR(status.st_mode)}
        paths = sorted(path for path in after.keys() | self._before.keys() if after.get(path) != self._before.get(path))
        return [self._change(path, path in after) for path in paths]

    def _change(self, path: str, exists: bool) -> Change:
        original = self._originals.get(path)
        action = "create" if not original else "change" if exists else "delete"
        old, new = _lines(original), _lines(self._target / path if exists else None)
        if old is None or new is None:
            return Change(path, action)
        return Change(path, action, (new - old).total(), (old - new).total())


def _files(root: Path, left_out: tuple[str, ...], unlock: bool = False) -> Iterator[tuple[str, os.stat_result]]:
    """With `unlock`, what a trial made unreadable is opened again, so that no change hides behind it."""
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if name not in left_out]
        for path in (Path(folder, name) for name in (*folders, *files) if name not in left_out):
            status = path.lstat()
            if unlock and not stat.S_ISLNK(status.st_mode):
                path.chmod(status.st_mode | (stat.S_IRWXU if stat.S_ISDIR(status.st_mode) else stat.S_IRUSR))
            yield path.relative_to(root).as_posix(), status


def _is_copied(status: os.stat_result) -> bool:
    return stat.S_IFMT(status.st_mode) in (stat.S_IFREG, stat.S_IFLNK, stat.S_IFDIR)


def _fingerprint(path: Path) -> bytes:
    if path.is_symlink():
        return os.fsencode(os.readlink(path))
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _lines(path: Path | None) -> Counter[bytes] | None:
    """None for what is no text. A link is never followed, since the trial may have aimed it anywhere."""
    if path is None:
        return Counter()
    if path.is_symlink() or not path.is_file() or path.stat().st_size > _LARGEST_COMPARED:
        return None
    return None if b"\0" in (data := path.read_bytes()) else Counter(data.splitlines())
