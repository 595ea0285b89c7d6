"""A read-only view of one workspace, with planned changes laid over it."""

from __future__ import annotations

import copy
import io
import os
import stat
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from evolvelint import portable
from evolvelint.engine.disk import Disk, EntryKind
from evolvelint.formats import jsonl
from evolvelint.formats.backup_folders import is_backup_copy
from evolvelint.formats.document import Document, encode

STATE_FOLDER = "state"
_NEVER_WALKED = frozenset({".git", "node_modules", ".trash", ".evolvelint", "__pycache__"})

# What an overlay holds at a path: new content, the path of the file on disk that was moved there, or nothing.
Layer = Document | str | None


class Workspace:
    """The files that rules see. Paths are relative to `root`, with `/`; nothing here writes or raises.

    `kinds` holds what the folder was recognised as, and `traits` what those kinds say of it. `hosts` names the hosts
    to judge for, and `hosts_named` is true when the user chose them. `scope` holds the files and folders that the
    user asked about, or None for everything.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        self.kinds: frozenset[str] = frozenset()
        self.traits: frozenset[str] = frozenset()
        self.hosts: tuple[str, ...] = ()
        self.hosts_named = False
        self.scope: tuple[str, ...] | None = None
        self._registered_kinds: Sequence[Any] = ()  # every `Kind` of this run, whether or not the folder is of it
        self._named_lineage: frozenset[str] = frozenset()  # the hosts that the user named, and those they subclass
        self._excluded: Callable[[str], bool] | None = None
        self._not_walked: frozenset[str] = frozenset()  # folders that are workspaces of their own
        self._shares_config = False  # another workspace of this run reports on the host's config above it
        self._found_from_above = False  # the user named a folder that holds this workspace
        self._role: str | None = None  # what a host's live config says that this folder is: a kind, or STATE_FOLDER
        self._open_host: Callable[[str, Workspace], Any] | None = None  # set by the session
        self._hosts: dict[str, Any] = {}
        self._disk = Disk(str(root))
        self._overlay: dict[str, Layer] = {}
        self._overlay_entries: dict[str, dict[str, EntryKind | None]] = {}
        self._listings: dict[str, Mapping[str, EntryKind]] = {}
        self._walks: dict[str, tuple[str, ...]] = {}

    def read(self, path: str) -> Document:
        """The file at `path`, following links. Look at `exists` and `problem` before trusting its text."""
        if path not in self._overlay:
            return self._disk.read(path)
        layer = self._overlay[path]
        if isinstance(layer, Document):
            return layer
        if layer is None:
            return Document(path, b"", exists=False, problem="does not exist")
        moved = self._disk.read(layer)
        return Document(path, moved.data, problem=None if moved.readable else moved.problem)

    def lines(self, path: str) -> Iterator[bytes]:
        """Stream a file of any size as UTF-8 lines; none if it is missing. The one method that raises `OSError`."""
        if path in self._overlay:
            return _lines_of(self.read(path))
        stream = self._disk.lines(path, jsonl.MAX_LINE_BYTES)
        first = next(stream, b"")
        if first.startswith((b"\xff\xfe", b"\xfe\xff")):
            document = self.read(path)
            if not document.readable:
                raise OSError(0, f"UTF-16, and {document.problem}")
            return _lines_of(document)
        return chain([first.removeprefix(b"\xef\xbb\xbf")] if first else [], stream)

    def entries(self, folder: str = "") -> Mapping[str, EntryKind]:
        """A folder's names in sorted order, each "file", "folder", "link" or "other"."""
        if folder not in self._overlay_entries:
            return self._disk.entries(folder)
        if folder not in self._listings:
            merged = {**self._disk.entries(folder), **self._overlay_entries[folder]}
            self._listings[folder] = {name: kind for name, kind in sorted(merged.items()) if kind}
        return self._listings[folder]

    def stat(self, path: str, *, follow: bool = True) -> os.stat_result | None:
        if path not in self._overlay:
            found = self._disk.stat(path, follow)
            return _planned_status(stat.S_IFDIR, 0) if not found and path in self._overlay_entries else found
        layer = self._overlay[path]
        if isinstance(layer, Document):
            return _planned_status(stat.S_IFREG, len(layer.data))
        return None if layer is None else self._disk.stat(layer, follow)

    def exists(self, path: str) -> bool:
        """Whether anything stands at `path`, even a dangling link."""
        return self.stat(path, follow=False) is not None

    def is_file(self, path: str) -> bool:
        return bool((status := self.stat(path)) and stat.S_ISREG(status.st_mode))

    def is_folder(self, path: str) -> bool:
        return bool((status := self.stat(path)) and stat.S_ISDIR(status.st_mode))

    def relative(self, path: str | os.PathLike[str]) -> str:
        """Normalise an absolute or root-relative path. One outside the workspace starts with `../`.

        On Windows, one on another drive stays absolute.
        """
        relative = portable.relpath(portable.join(self.root, path), self.root)
        return "" if relative == "." else relative

    def walk(self, folder: str = "") -> tuple[str, ...]:
        """Everything but folders below `folder`, sorted. Links are listed, not followed.

        Leaves out `.git`, `node_modules`, virtual environments, `.trash` and backup copies of a workspace.
        """
        if folder not in self._walks:
            self._walks[folder] = tuple(sorted(self._descend(folder)))
        return self._walks[folder]

    def files(self, folder: str = "") -> tuple[str, ...]:
        """The part of `walk` that the user asked about. It lists nothing else, so use it to choose what to judge."""
        if self.scope is None or any(contains(named, folder) for named in self.scope):
            found = self.walk(folder)
        else:
            inside = [named for named in self.scope if contains(folder, named)]
            found = tuple(sorted({p for one in inside for p in (self.walk(one) if self.is_folder(one) else [one])}))
        return tuple(path for path in found if not self._excluded(path)) if self._excluded else found

    def in_scope(self, path: str) -> bool:
        """Whether findings about `path` are reported."""
        if self._excluded and self._excluded(path):
            return False
        return self.scope is None or any(contains(named, path) for named in self.scope)

    def _reaches_into(self, folder: str) -> bool:
        """Whether the user asked about a folder, or about anything in it."""
        return self.scope is None or any(contains(it, folder) or contains(folder, it) for it in self.scope)

    def _host(self, name: str) -> Any:
        """A host's reading of this view, whether or not it is targeted. None if it is not available."""
        if name not in self._hosts:
            self._hosts[name] = self._open_host(name, self) if self._open_host else None
        return self._hosts[name]

    def _targeted_hosts(self) -> list[Any]:
        return [host for name in self.hosts if (host := self._host(name))]

    def _descend(self, start: str) -> Iterator[str]:
        pending = [start]
        while pending:
            folder = pending.pop()
            entries = self.entries(folder)
            apart = "pyvenv.cfg" in entries or folder in self._not_walked or is_backup_copy(folder, entries)
            if apart and folder != start:
                continue
            prefix = f"{folder}/" if folder else ""
            for name, kind in entries.items():
                if name in _NEVER_WALKED:
                    continue
                if kind == "folder":
                    pending.append(prefix + name)
                else:
                    yield prefix + name

    def _read_any_size(self, path: str) -> Document:
        return self.read(path) if path in self._overlay else self._disk.read_any_size(path)

    def _reopened(self) -> Workspace:
        """The same workspace with nothing read yet."""
        fresh = copy.copy(self)
        fresh._disk, fresh._hosts = Disk(portable.text(self.root)), {}
        fresh._overlay, fresh._overlay_entries, fresh._listings, fresh._walks = {}, {}, {}, {}
        return fresh

    def _directive_files(self) -> list[str]:
        """The files read so far that may hold an `evolvelint:` comment."""
        planned = [path for path, layer in self._overlay.items() if layer and self._may_hold_directive(layer)]
        return sorted({*planned, *(path for path in self._disk.with_directives if path not in self._overlay)})

    def _may_hold_directive(self, layer: Document | str) -> bool:
        return layer in self._disk.with_directives if isinstance(layer, str) else "evolvelint:" in layer.text

    def _layered(self, layers: Mapping[str, Layer]) -> Workspace:
        """A new view with `layers` on top of this one."""
        view = copy.copy(self)
        view._overlay = {**self._overlay, **layers}
        view._overlay_entries = {folder: dict(names) for folder, names in self._overlay_entries.items()}
        view._listings, view._walks, view._hosts = {}, {}, {}
        for path, layer in layers.items():
            folder, _, name = path.rpartition("/")
            view._overlay_entries.setdefault(folder, {})[name] = None if layer is None else "file"
            while folder and layer is not None and not folder.endswith(".."):
                parent, _, name = folder.rpartition("/")
                if name in self._disk.entries(parent):
                    break
                view._overlay_entries.setdefault(parent, {})[name] = "folder"
                folder = parent
        return view


def empty_workspace() -> Workspace:
    # No path below /dev/null can exist, so this workspace holds no real file.
    return Workspace(Path("/dev/null/workspace"))


def with_contents(workspace: Workspace, contents: Mapping[str, bytes]) -> Workspace:
    """The workspace as it would be if these files were written."""
    return workspace._layered({path: Document(path, data) for path, data in contents.items()})


def with_unsaved(workspace: Workspace, files: Mapping[str, str | bytes], *, keep_encoding: bool = True) -> Workspace:
    """The workspace as it would be if an editor saved these files: text in the encoding that its file has now."""

    def saved(path: str, content: str | bytes) -> bytes:
        if isinstance(content, bytes):
            return content
        # Text that came as JSON can hold half a surrogate pair, which no file can.
        data = content.encode(errors="replace")
        encoding = workspace.read(path).encoding if keep_encoding else "utf-8"
        return data if encoding == "utf-8" else encode(data.decode().removeprefix("\ufeff"), encoding)

    return with_contents(workspace, {path: saved(path, content) for path, content in files.items()})


def contains(folder: str, path: str) -> bool:
    """Whether `path` is `folder` or lies below it."""
    return not folder or path == folder or path.startswith(folder + "/")


def _lines_of(document: Document) -> Iterator[bytes]:
    return iter(io.BytesIO(document.data if document.encoding == "utf-8" else document.text.encode()))


def _planned_status(kind: int, size: int) -> os.stat_result:
    now = time.time()
    times = {"st_mtime": now, "st_mtime_ns": int(now * 1e9)}
    return os.stat_result((kind | 0o644, 0, 0, 1, 0, 0, size, int(now), int(now), int(now)), times)
