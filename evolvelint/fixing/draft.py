"""Operations carried out in memory."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from evolvelint.engine.workspace import Layer, Workspace
from evolvelint.formats.document import Document, encode
from evolvelint.model import Append, Create, Edit, FileOperation, Move

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16-le", "utf-16-be")


class Refused(Exception):
    """An operation that must not be carried out here. A malformed one raises `ValueError` instead."""


class Draft:
    """The files that differ from `base`, and where each came from."""

    def __init__(self, base: Workspace) -> None:
        self.base = base
        self.layers: dict[str, Layer] = {}
        self.origins: dict[str, str | None] = {}  # a file's path in `base`; None for a new file
        self.sources: dict[str, str] = {}  # whose permissions and git-ignore status a new or moved file takes
        self.logs: set[str] = set()  # new files that were only appended to

    def view(self) -> Workspace:
        return self.base._layered(self.layers)

    def apply(self, operations: Sequence[FileOperation]) -> None:
        """Make the edits, whose offsets all refer to the text before any of them, and then the rest in order."""
        edits: dict[str, list[Edit]] = {}
        for operation in operations:
            if isinstance(operation, Edit):
                edits.setdefault(operation.path, []).append(operation)
        for path, changes in edits.items():
            self._edit(path, changes)
        for operation in operations:
            if isinstance(operation, Create):
                self._create(operation)
            elif isinstance(operation, Append):
                self._append(operation)
            elif isinstance(operation, Move):
                self._move(operation)

    def apply_and_release(self, operations: Sequence[FileOperation], remake: Callable[[str], bytes]) -> None:
        """As `apply`, and the documents that it supersedes give up their content until someone asks for it."""
        earlier = dict(self.layers)
        self.apply(operations)
        for path, old in earlier.items():
            if isinstance(old, Document) and old is not self.layers.get(path):
                old._release(remake)
                old._parsed = {}

    def before(self, path: str) -> Document | None:
        """What the file now at `path` held in `base`; None if it is new."""
        origin = self.origins[path]
        return None if origin is None else self.base._read_any_size(origin)

    def rewritten(self) -> dict[str, Document]:
        """The files whose bytes are new."""
        return {
            path: layer
            for path, layer in self.layers.items()
            if isinstance(layer, Document) and ((old := self.before(path)) is None or old.data != layer.data)
        }

    def moves(self) -> list[tuple[str, str]]:
        return [(origin, path) for path, origin in self.origins.items() if origin not in (None, path) and origin]

    def _exists(self, path: str) -> bool:
        if path in self.layers:
            return self.layers[path] is not None
        # By listing, because on macOS a stat would take skill.md for SKILL.md.
        folder, _, name = path.rpartition("/")
        return name in self.base.entries(folder)

    def _text_file(self, path: str) -> Document:
        layer = self.layers.get(path, path)
        if layer is None:
            raise Refused(f"{path} does not exist")
        document = layer if isinstance(layer, Document) else self.base._read_any_size(self.origins.get(path) or path)
        if document.problem:
            raise Refused(f"{path} {document.problem}")
        return document

    def _write(self, path: str, data: bytes) -> None:
        self.origins.setdefault(path, path)
        self.layers[path] = Document(path, data)

    def _edit(self, path: str, edits: list[Edit]) -> None:
        document = self._text_file(path)
        start, end, new = _spliced(document, edits)
        encoding = next((edit.encoding for edit in edits if edit.encoding), document.encoding)
        if encoding not in _ENCODINGS:
            raise ValueError(f"an edit's encoding must be one of {', '.join(_ENCODINGS)}")
        self._write(path, encode(f"{document.text[:start]}{new}{document.text[end:]}", encoding))
        self.logs.discard(path)

    def _create(self, operation: Create) -> None:
        path, content, source = operation
        if self._exists(path):
            raise Refused(f"{path} already exists")
        self.origins[path] = None
        self._write(path, content.encode() if isinstance(content, str) else bytes(content))
        if source:
            self.sources[path] = self.sources.get(source, source)

    def _append(self, operation: Append) -> None:
        if not self._exists(operation.path):
            self._create(Create(*operation))
            self.logs.add(operation.path)
            return
        document = self._text_file(operation.path)
        text = document.text
        added = operation.text if text.endswith("\n") or not text or not operation.text else "\n" + operation.text
        self._write(
            operation.path, encode(text + (_with_crlf(added) if _is_all_crlf(document) else added), document.encoding)
        )

    def _move(self, operation: Move) -> None:
        path, destination = operation
        if not self._exists(path):
            raise Refused(f"{path} does not exist")
        if self._exists(destination):
            raise Refused(f"{destination} already exists")
        layer = self.layers.get(path, self.base._overlay.get(path, path))
        if isinstance(layer, str) and not self.base.is_file(self.origins.get(path) or path):
            raise Refused(f"{path} is not a regular file")
        self.layers[destination] = Document(destination, layer.data) if isinstance(layer, Document) else layer
        self.layers[path] = None
        self.origins[destination] = self.origins.pop(path, path)
        self.sources[destination] = self.sources.pop(path, path)


def would_change(workspace: Workspace, operations: Sequence[FileOperation]) -> bool:
    """Whether the operations change or move a file. Raises as `Draft.apply` does."""
    draft = Draft(workspace)
    edits = [it for it in operations if isinstance(it, Edit) and not it.encoding and it.path == operations[0].path]
    if edits and len(edits) == len(operations):
        # A ledger may get thousands of fixes, too many to copy it for each.
        document = draft._text_file(edits[0].path)
        start, end, new = _spliced(document, edits)
        return encode(new, document.encoding) != encode(document.text[start:end], document.encoding)
    draft.apply(operations)
    return bool(draft.moves() or draft.rewritten())


def _spliced(document: Document, edits: Sequence[Edit]) -> tuple[int, int, str]:
    """The stretch from the first edit to the last, and what it becomes."""
    text, crlf, parts = document.text, document.parsed(_is_all_crlf), []
    first = position = max(min(edit.start for edit in edits), 0)
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        if not position <= edit.start <= edit.end <= len(text):
            raise ValueError(f"an edit to {document.path} overlaps another or lies outside the file")
        parts += [text[position : edit.start], _with_crlf(edit.text) if crlf else edit.text]
        position = edit.end
    return first, position, "".join(parts)


def _is_all_crlf(document: Document) -> bool:
    text = document.text
    return "\r\n" in text and text.count("\r\n") == text.count("\n")


def _with_crlf(text: str) -> str:
    return re.sub(r"(?<!\r)\n", "\r\n", text)
