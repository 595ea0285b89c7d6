"""JSON as JavaScript's `JSON.parse` reads it, and JSON that may hold comments and trailing commas."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NoReturn

from evolvelint.formats.data_file import CURLY_QUOTES, DataError, DataFile, KeyPath, Place
from evolvelint.formats.json_edit import Member, members_of
from evolvelint.formats.jsonl import MAX_DEPTH, too_deep

_STRING = r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?'
_BLANK = " \t\r\n"
# How the json module's message starts, and the same in plain words.
_PLAIN_WORDS = {
    "Expecting property name": "a key in double quotes is expected",
    "Expecting ','": "a comma or a closing bracket is missing",
    "Expecting ':'": "a colon is missing after the key",
    "Unterminated string": "a string is never closed",
    "Invalid control": "a string holds a line break, a tab or another control character",
    "Invalid \\": "a backslash starts no valid escape; write two for one",
    "Extra data": "text follows the end of the value",
}


class _NotANumber(Exception):
    """NaN or Infinity, which Python reads and JavaScript does not."""


class JsonFile(DataFile):
    @cached_property
    def _text(self) -> str:
        """Plain JSON in which every character has the same offset as in the file."""
        return self._document.text

    def _read(self) -> DataError | None:
        self._members: dict[int, dict[str | int, Member]] = {}
        text = self._text
        if too_deep(text):
            return self._fault("limit", 0, f"nesting is deeper than the limit of {MAX_DEPTH}")
        try:
            self.value = json.loads(text, parse_constant=_refuse)
        except json.JSONDecodeError as error:
            return self._explained(error.pos, error.msg)
        except _NotANumber:
            first = next(it for it in re.finditer(f"{_STRING}|(NaN|-?Infinity)", text) if it[1])
            return self._fault("syntax", first.start(), "JSON has no NaN or Infinity")
        except ValueError:
            return self._fault("limit", 0, "a number is too long")
        return None

    def _explained(self, at: int, said: str) -> DataError:
        text = self._text
        before, found = text[:at].rstrip(_BLANK), text[at : at + 1]
        if not before and not found:
            return self._fault("empty", 0)
        if "trailing comma" in said:  # Python 3.13 and later point at the comma
            return self._fault("trailing-comma", at)
        if found in ("]", "}") and before.endswith(",") and _follows_a_value(before[:-1]):
            return self._fault("trailing-comma", len(before) - 1)
        if text.startswith(("//", "/*", "#"), at):
            return self._fault("comment", at)
        if found == "'":
            return self._fault("single-quotes", at)
        if found and found in CURLY_QUOTES:
            return self._fault("curly-quotes", at)
        # A string that ends in a curly quote runs on to the next straight one, or to the end of the line.
        run_on = re.compile(rf'[{CURLY_QUOTES}](?:\s*+[:,][^"\n]*+"|[ ,\]}}]*+)\Z').search(text, max(at - 80, 0), at)
        if run_on and said.startswith(("Invalid control", "Expecting ','", "Expecting ':'")):
            return self._fault("curly-quotes", run_on.start())
        if not found:
            return self._fault("syntax", len(before), "it ends before its last bracket is closed")
        plain = next((words for start, words in _PLAIN_WORDS.items() if said.startswith(start)), "a value is expected")
        return self._stray_fault(at) or self._fault("syntax", at, plain)

    @cached_property
    def _root(self) -> Member:
        start = len(self._text) - len(self._text.lstrip(_BLANK))
        return Member(0, start, start, len(self._text.rstrip(_BLANK)))

    def _place(self, path: KeyPath) -> Place | None:
        member = self._root
        for key in path:
            if (start := member.value_start) not in self._members:
                self._members[start] = {it.key: it for it in members_of(self._text, start)}
            if key not in self._members[start]:
                return None
            member = self._members[start][key]
        value = (member.value_start, member.end)
        name = re.compile(_STRING).match(self._text, member.start) if isinstance(member.key, str) else None
        return Place(name.span() if name else value, value)

    def _overridden_keys(self) -> Iterator[int]:
        open_objects: list[dict[str, int]] = []
        for token in re.finditer(rf"({_STRING})(\s*+:)?|[{{}}]", self._text):
            if token[0] == "{":
                open_objects.append({})
            elif token[0] == "}":
                open_objects.pop()
            elif token[2]:
                keys, name = open_objects[-1], json.loads(token[1])
                if name in keys:
                    yield keys[name]
                keys[name] = token.start()


class CommentedJsonFile(JsonFile):
    """JSON with comments, and no trailing commas."""

    @cached_property
    def _text(self) -> str:
        return _without_comments(self._document.text)

    def _explained(self, at: int, said: str) -> DataError:
        if self._text.startswith("/*", at):
            return self._fault("syntax", at, "a comment is never closed")
        return super()._explained(at, said)


class JsoncFile(CommentedJsonFile):
    @cached_property
    def _text(self) -> str:
        # A comma with no value before it stays, and so is an error.
        return re.sub(rf"({_STRING}|[\[{{,:]\s*+,)|,(?=\s*+[\]}}])", _blanked, _without_comments(self._document.text))


def _without_comments(text: str) -> str:
    return re.sub(rf"(?s)({_STRING})|//[^\r\n]*+|/\*.*?\*/|(/\*.*)", _blanked, text)


def _blanked(match: re.Match[str]) -> str:
    """Spaces in place of the match, unless a group says to keep it."""
    return match[0] if match.lastindex else " " * len(match[0])


def _follows_a_value(before: str) -> bool:
    return not before.rstrip(_BLANK).endswith(("[", "{", ",", ":"))


def _refuse(_: str) -> NoReturn:
    raise _NotANumber
