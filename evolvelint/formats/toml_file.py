"""TOML: tomllib gives the values, and a scan of the text that it accepted gives the positions."""

from __future__ import annotations

import re
import tomllib
from functools import cached_property

from evolvelint.formats.data_file import CURLY_QUOTES, DataError, DataFile, KeyPath, Place, Range
from evolvelint.formats.jsonl import MAX_DEPTH, too_deep

MAX_CHARS = 1 << 20  # tomllib is pure Python, and would take many seconds over the largest file that is read

# An unclosed string matches too, so that no text is searched twice.
_STRING = r'"""(?:[^"\\]++|\\[\s\S]|"(?!""))*+"{0,5}|' + r"'''(?:[^']++|'(?!''))*+'{0,5}|"
_STRING += r'"(?:[^"\\\n]++|\\.)*+"?|' + r"'[^'\n]*+'?"
_KEY_PART = re.compile(rf"[ \t]*+([\w-]++|{_STRING})[ \t]*+(\.?)")
_SCALAR = re.compile(rf"{_STRING}|[^\s,\]}}#]++(?: \d[^\s,\]}}#]*+)?")  # a space may part a date from its time
_GAP = re.compile(r"(?:[\s,=]++|#[^\n]*+)*+")
# A word of tomllib's message, which may quote the file, and the same in plain words.
_PLAIN_WORDS = {
    "Invalid value": "a value is expected; text needs quotes",
    "Expected '='": "an equals sign is missing after the key",
    "Expected newline": "text follows the end of the value",
    "Unclosed": "a comma or a closing bracket is missing",
    "Unescaped": "a backslash starts no valid escape; write two for one",
    "Invalid hex": "a backslash starts no valid escape; write two for one",
    "Unterminated": "a string is never closed",
    "Illegal character": "a string is not closed on its line, or holds a control character",
    "Expected ']": "a table's name is not closed",
    "Invalid date": "this date does not exist",
}


class TomlFile(DataFile):
    def _read(self) -> DataError | None:
        text = self._document.text
        if len(text) > MAX_CHARS:
            return self._fault("limit", 0, f"it is longer than the limit of {MAX_CHARS:,} characters")
        bare = re.sub(rf"{_STRING}|#[^\n]*+", "", text)
        # Each dot of a key is a level too.
        if too_deep(bare) or any(key.count(".") >= MAX_DEPTH for key in re.split(r"[\n,=]", bare)):
            return self._fault("limit", 0, f"nesting is deeper than the limit of {MAX_DEPTH}")
        text = self._as_read(text)
        try:
            self.value = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            return self._explained(str(error), text)
        except ValueError:
            return self._fault("limit", 0, "a number is too long")
        return None

    def _as_read(self, text: str) -> str:
        """The text for tomllib, in which every character has the same offset as in the file."""
        return text

    def _explained(self, said: str, text: str) -> DataError:
        place = re.search(r"line (\d+), column (\d+)\)$", said)
        at = len(text.rstrip())
        if place:
            at = sum(len(line) + 1 for line in text.split("\n")[: int(place[1]) - 1]) + int(place[2]) - 1
        before, found = text[:at].rstrip(), text[at : at + 1]
        if said.startswith(("Cannot ", "Duplicate ")):
            line = text[text.rfind("\n", 0, at) + 1 : at]
            return self._fault("duplicate-key", at - len(line.lstrip()))
        if re.search(r"\r[^\n]", text[: at + 2]):
            return self._fault("syntax", at, "a line ends in a lone carriage return; save it with LF or CRLF")
        if found == "}" and before.endswith(","):
            return self._fault("trailing-comma", len(before) - 1)
        if text.startswith(("//", "/*", ";"), at):
            return self._fault("comment", at, "a comment starts with # in TOML")
        if found and found in CURLY_QUOTES:
            return self._fault("curly-quotes", at)
        if before and before[-1] in CURLY_QUOTES:
            return self._fault("curly-quotes", len(before) - 1)
        plain = next((words for start, words in _PLAIN_WORDS.items() if said.startswith(start)), "unexpected text")
        return self._stray_fault(at) or self._fault("syntax", at, plain)

    @cached_property
    def _places(self) -> dict[KeyPath, Place]:
        return _Scanner(self._as_read(self._document.text)).scan()

    def _place(self, path: KeyPath) -> Place | None:
        return self._places.get(path)


class Toml11File(TomlFile):
    """TOML 1.1, whose inline tables may span lines and end in a comma. Its escapes \\e and \\x are read roughly."""

    def _as_read(self, text: str) -> str:
        parts: list[str] = []
        depth, comma = 0, None
        for token in re.findall(rf"{_STRING}|#[^\n]*+|\s++|[^\s\"'#{{}},]++|.", text):
            is_gap = token[0] == "#" or token.isspace()
            if token[0] == '"':
                token = re.sub(r"(\\\\)|\\(e|x(?=[0-9A-Fa-f]{2}))", lambda it: it[1] or f"/{it[2]}", token)
            elif token == "}" and comma is not None:
                parts[comma] = " "
            depth += (token == "{") - (token == "}")
            comma = len(parts) if token == "," else comma if is_gap else None
            parts.append(" " * len(token) if is_gap and depth > 0 else token)
        return "".join(parts)


class _Scanner:
    """Walks valid TOML. A table that is not inline has no one stretch of text, so its name stands for its value."""

    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0
        self.places: dict[KeyPath, Place] = {(): Place((0, len(text)), (0, len(text)))}
        self.last_item: dict[KeyPath, int] = {}  # of each array of tables

    def scan(self) -> dict[KeyPath, Place]:
        table: KeyPath = ()
        while sign := self._next_sign():
            if sign == "[":
                table = self._header()
            else:
                self._entry(table)
        return self.places

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str]:
        match = pattern.match(self.text, self.at)
        assert match, "tomllib accepted this text"
        self.at = match.end()
        return match

    def _next_sign(self) -> str:
        self._take(_GAP)
        return self.text[self.at : self.at + 1]

    def _header(self) -> KeyPath:
        brackets = 2 if self.text.startswith("[[", self.at) else 1
        self.at += brackets
        path, name = self._key(())
        self.at += brackets
        if brackets == 2:
            self.last_item[path] = self.last_item.get(path, -1) + 1
            path = (*path, self.last_item[path])
        self.places[path] = Place(name, name)
        return path

    def _key(self, path: KeyPath) -> tuple[KeyPath, Range]:
        """The path that a dotted key leads to, and where its last part is written."""
        while True:
            part = self._take(_KEY_PART)
            path = (*path, tomllib.loads(f"key = {part[1]}")["key"] if part[1][0] in "\"'" else part[1])
            self.places.setdefault(path, Place(part.span(1), part.span(1)))
            if not part[2]:
                return path, part.span(1)
            if path in self.last_item:
                path = (*path, self.last_item[path])

    def _entry(self, table: KeyPath) -> None:
        path, key = self._key(table)
        self.places[path] = Place(key, self._value(path))

    def _value(self, path: KeyPath) -> Range:
        opener, start, count = self._next_sign(), self.at, 0
        if opener not in "[{":
            return self._take(_SCALAR).span()
        self.at += 1
        while self._next_sign() not in "]}":
            if opener == "{":
                self._entry(path)
            else:
                item = self._value((*path, count))
                self.places[(*path, count)] = Place(item, item)
                count += 1
        self.at += 1
        return start, self.at
