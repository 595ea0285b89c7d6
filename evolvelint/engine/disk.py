"""Reading a tree as it is on disk: lazily, once, and whatever lies in it."""

from __future__ import annotations

import errno
import os
import stat
from collections import deque
from collections.abc import Iterator
from typing import Literal

from evolvelint import portable
from evolvelint.formats.document import Document

MAX_FILE_BYTES = 16 << 20
# Past this much content, the oldest documents give up their bytes and are read again if asked for.
RESIDENT_BYTES = 12 << 20
_BUFFER_BYTES = 1 << 18

EntryKind = Literal["file", "folder", "link", "other"]
Stamp = tuple[int, int]

# Without O_NONBLOCK, opening a FIFO waits for a writer.
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


class Disk:
    """One cache of listings and contents, shared by every overlay of a run."""

    def __init__(self, root: str) -> None:
        self._prefix = portable.text(root).rstrip("/") + "/"
        self._listings: dict[str, dict[str, EntryKind]] = {}
        self._stats: dict[tuple[str, bool], os.stat_result | None] = {}
        self._stamps: dict[str, Stamp] = {}
        self._resident: deque[tuple[Document, int]] = deque()
        self._resident_bytes = 0
        self._oversized: dict[str, Document] = {}
        self.documents: dict[str, Document] = {}
        self.changed: set[str] = set()  # read twice with different content, so no offset into it can be trusted
        self.unlisted: dict[str, str] = {}
        self.with_directives: set[str] = set()

    def locate(self, path: str) -> str:
        return path if path.startswith(portable.ROOTS) else self._prefix + path

    def entries(self, folder: str) -> dict[str, EntryKind]:
        if (listing := self._listings.get(folder)) is None:
            try:
                with os.scandir(self.locate(folder)) as found:
                    listing = dict(sorted([(entry.name, _kind(entry)) for entry in found]))
            except (OSError, ValueError) as error:
                listing = {}
                if isinstance(error, PermissionError):
                    self.unlisted[folder] = error.strerror or "permission denied"
            self._listings[folder] = listing
        return listing

    def stat(self, path: str, follow: bool) -> os.stat_result | None:
        key = (path, follow)
        if key not in self._stats:
            try:
                self._stats[key] = os.stat(self.locate(path), follow_symlinks=follow)
            except (OSError, ValueError):
                self._stats[key] = None
        return self._stats[key]

    def read(self, path: str) -> Document:
        if (document := self.documents.get(path)) is None:
            document = self.documents[path] = self._open(path)
        return document

    def read_any_size(self, path: str) -> Document:
        """For appending to a log that is too large to lint whole."""
        document = self.read(path)
        if document.readable or not (status := self.stat(path, True)):
            return document
        if path not in self._oversized:
            self._oversized[path] = self._open(path, limit=status.st_size * 2, keep=False)
        return self._oversized[path]

    def lines(self, path: str, longest: int) -> Iterator[bytes]:
        """Stream a regular file's lines. One longer than `longest` is cut just past that length."""
        try:
            descriptor = _open_to_read(self.locate(path))
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return
        except _NotLoaded:
            raise OSError(0, "not a regular file") from None
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            os.close(descriptor)
            raise OSError(0, "not a regular file")
        with open(descriptor, "rb", buffering=_BUFFER_BYTES) as stream:
            while line := stream.readline(longest + 1):
                yield line
                if len(line) > longest:
                    while line and not line.endswith(b"\n"):
                        line = stream.readline(_BUFFER_BYTES)

    def _open(self, path: str, limit: int = MAX_FILE_BYTES, keep: bool = True) -> Document:
        try:
            data, stamp = self._load(path, limit)
        except (FileNotFoundError, NotADirectoryError, ValueError):
            if self.stat(path, False):
                return Document(path, b"", problem="is a link to nothing")
            return Document(path, b"", exists=False, problem="does not exist")
        except _NotLoaded as refusal:
            return Document(path, b"", problem=str(refusal))
        except OSError as error:
            return Document(path, b"", problem=f"cannot be read: {(error.strerror or 'error').lower()}")
        document = Document(path, data)
        if keep:
            self._stamps[path] = stamp
            self._keep(document, len(data))
            if document.encoding.startswith("utf-16") or b"evolvelint:" in data:
                self.with_directives.add(path)
        return document

    def _load(self, path: str, limit: int) -> tuple[bytes, Stamp]:
        descriptor = _open_to_read(self.locate(path))
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise _NotLoaded("is not a regular file")
            if status.st_size > limit:
                raise _NotLoaded(f"is larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
            data = os.read(descriptor, status.st_size)
            while len(data) < status.st_size and (more := os.read(descriptor, status.st_size - len(data))):
                data += more
            return data, (status.st_size, status.st_mtime_ns)
        finally:
            os.close(descriptor)

    def _keep(self, document: Document, size: int) -> None:
        self._resident.append((document, size))
        self._resident_bytes += size
        while self._resident_bytes > RESIDENT_BYTES and len(self._resident) > 8:
            oldest, released = self._resident.popleft()
            oldest._release(self._reload)
            self._resident_bytes -= released

    def _reload(self, path: str) -> bytes:
        try:
            data, stamp = self._load(path, MAX_FILE_BYTES)
        except (OSError, _NotLoaded):
            data, stamp = b"", (-1, -1)
        if stamp != self._stamps[path]:
            self.changed.add(path)
        self._keep(self.documents[path], len(data))
        return data


def read_file(path: str | os.PathLike[str]) -> Document:
    """A file named relative to the working folder."""
    return Disk(os.getcwd()).read(os.fspath(path))


class _NotLoaded(Exception):
    pass


def _open_to_read(path: str) -> int:
    try:
        return os.open(path, _READ_FLAGS)
    except OSError as error:
        # Windows has errors of its own for a folder, and for a name that no file can have, such as "a?b".
        if portable.IS_WINDOWS and os.path.isdir(path):
            raise _NotLoaded("is not a regular file") from None
        if portable.IS_WINDOWS and error.errno == errno.EINVAL:
            raise FileNotFoundError from None
        raise


def _kind(entry: os.DirEntry[str]) -> EntryKind:
    if entry.is_file(follow_symlinks=False):
        return "file"
    if entry.is_dir(follow_symlinks=False):
        return "link" if portable.IS_WINDOWS and portable.is_junction(entry) else "folder"
    return "link" if entry.is_symlink() else "other"
