"""A file's bytes and text, with positions."""

from __future__ import annotations

import codecs
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from typing import TYPE_CHECKING, Any, AnyStr, TypeVar

from evolvelint.formats import frontmatter, json_file, markdown, toml_file
from evolvelint.model import Edit, Span

if TYPE_CHECKING:
    from evolvelint.formats.data_file import DataFile
    from evolvelint.formats.frontmatter import Frontmatter

T = TypeVar("T")

_NEAR_THE_TOP = 4096  # counting line ends up to here is cheaper than indexing them all
_MARKS = {"utf-8-sig": codecs.BOM_UTF8, "utf-16-le": codecs.BOM_UTF16_LE, "utf-16-be": codecs.BOM_UTF16_BE}


def encode(text: str, encoding: str) -> bytes:
    """The bytes of a document with this text, byte order mark included."""
    return _MARKS.get(encoding, b"") + text.encode(encoding.removesuffix("-sig"))


def replaced(text: str, splices: Iterable[tuple[int, int, str]]) -> str:
    """The text with each `start:end` replaced. All offsets refer to the text before any change."""
    parts, position = [], 0
    for start, end, new in sorted(splices, key=lambda splice: splice[:2]):
        parts += [text[position:start], new]
        position = max(end, position)
    return "".join([*parts, text[position:]])


def utf16_units(text: str) -> int:
    """Length as JavaScript counts it."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


class Document:
    """One file as a run saw it.

    `text` keeps the line ends but not the byte order mark, and every offset counts its characters. A file that
    is missing or cannot be read is empty; `problem` says why, and also names the first byte that does not decode.
    """

    __slots__ = (
        "_data",
        "_parsed",
        "_problem",
        "_reload",
        "_starts",
        "_text",
        "encoding",
        "exists",
        "path",
        "readable",
    )

    def __init__(self, path: str, data: bytes, *, exists: bool = True, problem: str | None = None) -> None:
        self.path = path
        self.exists = exists
        self.readable = exists and problem is None
        self.encoding = "utf-8"
        if data[:1] >= b"\xef":
            self.encoding = next((name for name, mark in _MARKS.items() if data.startswith(mark)), "utf-8")
        self._data = data
        self._problem = problem
        self._text: str | None = None
        self._starts: list[int] | None = None
        self._reload: Callable[[str], bytes] | None = None
        self._parsed: dict[object, Any] = {}

    def __repr__(self) -> str:
        return f"Document({self.path!r})"

    @property
    def data(self) -> bytes:
        if self._reload:
            self._data, self._reload = self._reload(self.path), None
        return self._data

    @property
    def text(self) -> str:
        if self._text is None:
            self._text = self._decode()
        return self._text

    @property
    def problem(self) -> str | None:
        """Why the text is not the whole truth, as in "is not valid UTF-8 (line 3)"; None when it is."""
        if self._text is None:
            self._text = self._decode()
        return self._problem

    @property
    def newline(self) -> str:
        """The line end that the file starts with."""
        first = self.text.find("\n")
        return "\r\n" if first > 0 and self.text[first - 1] == "\r" else "\n"

    @property
    def span(self) -> Span:
        return Span(self.path)

    @property
    def frontmatter(self) -> Frontmatter:
        try:
            found: frontmatter.Frontmatter = self._parsed["frontmatter"]
        except KeyError:
            found = self._parsed["frontmatter"] = frontmatter.Frontmatter(self)
        return found

    @property
    def sections(self) -> tuple[markdown.Section, ...]:
        """Each Markdown heading with all that lies under it, in order. Frontmatter and code hold no headings."""
        return tuple(self.parsed(markdown.parse_markdown).sections)

    @property
    def json(self) -> DataFile:
        """The file as strict JSON, as JavaScript reads it."""
        return self.parsed(json_file.JsonFile)

    @property
    def jsonc(self) -> DataFile:
        """The file as JSON that may hold comments and trailing commas."""
        return self.parsed(json_file.JsoncFile)

    @property
    def toml(self) -> DataFile:
        """The file as TOML 1.0."""
        return self.parsed(toml_file.TomlFile)

    def parsed(self, parser: Callable[[Document], T]) -> T:
        """`parser(self)`, computed once for as long as the file's content stays the same."""
        if parser not in self._parsed:
            self._parsed[parser] = parser(self)
        result: T = self._parsed[parser]
        return result

    def line_at(self, offset: int) -> int:
        if self._starts is None and offset < _NEAR_THE_TOP:
            return self.text.count("\n", 0, max(offset, 0)) + 1
        return bisect_right(self._line_starts(), offset)

    def offset_of(self, line: int) -> int:
        """Where a line starts; the end of the text for a line past the last."""
        starts = self._line_starts()
        return starts[line - 1] if line <= len(starts) else len(self.text)

    def span_at(self, start: int, end: int | None = None) -> Span:
        """The place of an offset, or of `text[start:end]` without its last line end."""
        text = self.text
        start = min(start, len(text))
        line, column = self.line_at(start), self._column_at(start)
        if end is None:
            return Span(self.path, line, column)
        end_line = self.line_at(max(start, end - 1))
        end = max(start, min(end, len(text)))
        end -= 2 if text.endswith("\r\n", start, end) else text.endswith("\n", start, end)
        end_column = self._column_at(end) if self.line_at(end) == end_line else None
        return Span(self.path, line, column, end_line, end_column)

    def save_as_utf8(self) -> Edit:
        """The operation that drops a byte order mark or converts UTF-16, and changes no character."""
        return Edit(self.path, 0, 0, "", encoding="utf-8")

    def _release(self, reload: Callable[[str], bytes]) -> None:
        """Give up the content, keeping what was parsed from it, so that a huge tree fits in memory."""
        self._data, self._text, self._starts, self._reload = b"", None, None, reload

    def _column_at(self, offset: int) -> int:
        # Searching back for the line's start would take long for each of many places in one long line.
        if offset < _NEAR_THE_TOP:
            return offset - self.text.rfind("\n", 0, offset)
        return offset - self.offset_of(self.line_at(offset)) + 1

    def _line_starts(self) -> list[int]:
        if self._starts is None:
            self._starts = list(accumulate((len(line) + 1 for line in self.text.split("\n")[:-1]), initial=0))
        return self._starts

    def _decode(self) -> str:
        data = self.data[len(_MARKS.get(self.encoding, b"")) :]
        codec = self.encoding.removesuffix("-sig")
        try:
            return data.decode(codec)
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            self._problem = f"is not valid {'UTF-8' if codec == 'utf-8' else 'UTF-16'} (line {line})"
            return data.decode(codec, "replace")


def offsets_of(text: AnyStr, part: AnyStr) -> Iterator[int]:
    offset = -1
    while (offset := text.find(part, offset + 1)) >= 0:
        yield offset
