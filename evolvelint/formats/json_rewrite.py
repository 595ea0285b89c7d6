"""Giving a JSON file a whole new value in one edit, in which whatever is unchanged keeps its bytes."""

from __future__ import annotations

import json
import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

from evolvelint.formats.document import Document
from evolvelint.formats.json_edit import Member, members_of, value_start
from evolvelint.model import Edit

_INDENT = 2


def item_starts(text: str, key: str) -> list[int]:
    """Where each item of the array under a top-level key begins."""
    return [member.start for member in members_of(text, value_start(text, 0, [key]))]


def dumps(value: Any, indent: int | None = None) -> str:
    """Readable JSON that can be saved as UTF-8: only a lone surrogate stays an escape."""
    return json.dumps(value, ensure_ascii=False, indent=indent).encode(errors="backslashreplace").decode()


def without_trailing_commas(text: str) -> str:
    return re.sub(r'("[^"\\]*+(?:\\.[^"\\]*+)*+"?)|,(?=\s*+[]}])', lambda match: match[1] or "", text)


def replace_text(document: Document, new: str) -> Edit:
    """The one edit, as narrow as it can be, that turns the document's text into `new`."""
    old = document.text
    head = _common_prefix_length(old, new)
    tail = _common_prefix_length(old[head:][::-1], new[head:][::-1])
    # Cut between CR and LF, the new text would start with a bare LF and be given a second CR.
    head -= old.endswith("\r", 0, head)
    return Edit(document.path, head, len(old) - tail, new[head : len(new) - tail])


def replace_value(document: Document, old: Any, new: Any) -> Edit:
    """The edit that turns a document holding `old` into one holding `new`."""
    text = document.text
    start, end = value_start(text, 0, ()), len(text.rstrip())
    return replace_text(document, text[:start] + _Splicer(document).value(start, end, old, new) + text[end:])


def _common_prefix_length(one: str, other: str) -> int:
    """How many characters two texts start with in common."""
    return bisect_left(range(min(len(one), len(other))), True, key=lambda at: not other.startswith(one[: at + 1]))


def _same(old: Any, new: Any) -> bool:
    # Compared as text because 1 equals true, and NaN never equals itself.
    return old is new or repr(old) == repr(new)


class _Splicer:
    def __init__(self, document: Document) -> None:
        self.text = document.text
        self.newline = document.newline
        self.one_line = "\n" not in self.text.strip()

    def value(self, start: int, end: int, old: Any, new: Any) -> str:
        text = self.text
        if _same(old, new):
            return text[start:end]
        if type(old) is not type(new) or not isinstance(old, dict | list) or not old or not new:
            return self._new_value(new, start)
        entries = members_of(text, start)
        lead, trail = text[start : entries[0].start], text[entries[-1].end : end]
        separator = text[entries[0].end : entries[1].start] if entries[1:] else f",{lead[1:] or ' '}"
        parts = self._pairs(entries, old, new) if isinstance(old, dict) else self._items(entries, old, new)
        return lead + separator.join(parts) + trail

    def _pairs(self, entries: list[Member], old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
        deciding = {entry.key: entry for entry in entries}
        for entry in entries:
            key = str(entry.key)
            if key in new and deciding[key] is entry:
                value = self.value(entry.value_start, entry.end, old[key], new[key])
                yield self.text[entry.start : entry.value_start] + value
            elif key in new:
                yield self.text[entry.start : entry.end]
        yield from (f"{dumps(key)}: {self._new_value(new[key], entries[-1].start)}" for key in new if key not in old)

    def _items(self, entries: list[Member], old: list[Any], new: list[Any]) -> Iterator[str]:
        done, to_remove = 0, len(old) - len(new)
        for entry, item in zip(entries, old, strict=True):
            if to_remove > 0 and (done == len(new) or not _same(item, new[done])):
                to_remove -= 1
            else:
                yield self.value(entry.start, entry.end, item, new[done])
                done += 1
        yield from (self._new_value(item, entries[-1].start) for item in new[done:])

    def _new_value(self, value: Any, beside: int) -> str:
        """A new value, indented like the line that holds the offset `beside`."""
        if self.one_line:
            return dumps(value)
        line = self.text[self.text.rfind("\n", 0, beside) + 1 : beside]
        return dumps(value, _INDENT).replace("\n", self.newline + line[: len(line) - len(line.lstrip())])
