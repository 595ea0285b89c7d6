"""A JSON or TOML file: its value, and where each key and value is written."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from evolvelint.model import Span

if TYPE_CHECKING:
    from evolvelint.formats.document import Document

KeyPath = tuple[str | int, ...]
Range = tuple[int, int]

CURLY_QUOTES = "\u2018\u2019\u201c\u201d\u201e"
_MESSAGES = {
    "trailing-comma": "a comma stands before the closing bracket",
    "comment": "a comment is not allowed here",
    "single-quotes": "single quotes stand where double quotes belong",
    "curly-quotes": "a curly quote stands where a straight one belongs",
    "duplicate-key": "a key is set twice",
    "empty": "it holds no value",
}
_STRAYS = {
    "\u00a0": "a no-break space stands where a plain space belongs",
    "\u3000": "a full-width space stands where a plain space belongs",
    "\u200b": "a zero-width space stands here",
    "```": "a Markdown code fence stands here; take its two lines out",
}


class DataError(NamedTuple):
    """A fault in a JSON or TOML file. `message` never quotes the file, and `offset` counts characters of its text.

    `cause` is trailing-comma, comment, single-quotes, curly-quotes, duplicate-key, empty, syntax, limit or unreadable.
    """

    cause: str
    message: str
    span: Span
    offset: int


class Place(NamedTuple):
    """Where an entry is written. An item of a list has no key, so both ranges are its value's."""

    key: Range
    value: Range


class DataFile:
    """What `Document.json`, `.jsonc` and `.toml` give. With an `error`, `value` is None.

    A path is the keys and list positions that lead to a value, as in `span("hooks", "Stop", 0)`.
    """

    def __init__(self, document: Document) -> None:
        self._document = document
        self.value: Any = None
        self.error: DataError | None = None
        if document.problem or not document.exists:
            self.error = self._fault("unreadable", 0, f"it {document.problem or 'does not exist'}")
        else:
            self.error = self._read()

    @property
    def duplicates(self) -> list[DataError]:
        """Each JSON key whose value is lost to a later key of the same name. In TOML, that is an `error`."""
        return [] if self.error else [self._fault("duplicate-key", at) for at in sorted(self._overridden_keys())]

    def offsets(self, *path: str | int, key: bool = False) -> tuple[int, int] | None:
        """The start and end of a value, or of its key, for an `Edit`. None if it is not there."""
        place = None if self.error else self._place(path)
        return place and (place.key if key else place.value)

    def span(self, *path: str | int, key: bool = False) -> Span:
        """Where a value, or its key, is written. For a missing one, the key of the nearest value that would hold it."""
        for length in range(len(path), 0, -1):
            if found := self.offsets(*path[:length], key=key or length < len(path)):
                return self._document.span_at(*found)
        return self._document.span

    def _fault(self, cause: str, offset: int, message: str = "") -> DataError:
        return DataError(cause, message or _MESSAGES[cause], self._document.span_at(offset), offset)

    def _stray_fault(self, offset: int) -> DataError | None:
        named = stray_at(self._document.text, offset)
        return self._fault("syntax", offset, named) if named else None

    def _read(self) -> DataError | None:
        """Set `value`, or return why there is none."""
        raise NotImplementedError

    def _place(self, path: KeyPath) -> Place | None:
        raise NotImplementedError

    def _overridden_keys(self) -> Iterator[int]:
        return iter(())


def stray_at(text: str, offset: int) -> str | None:
    """Names what pasting or an old editor left at the place of a syntax error, where it is hard to see."""
    return next((words for sign, words in _STRAYS.items() if text.startswith(sign, offset)), None)
