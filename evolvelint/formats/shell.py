"""A shell script as its simple commands. Lenient: any text parses, and nothing is run or expanded."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

MAX_DEPTH = 40

_SPACE = re.compile(r"(?:[ \t\r]+|\\\r?\n|#[^\n]*)*")
_REDIRECT = re.compile(r"(\d?)(<<<|<<-?|&>>?|>[>|&]?|<[&>]?)(?!\()")
_SEPARATOR = re.compile(r"\|\||\|&?|&&?|[;\n)]")
_BARE = re.compile(r"[^ \t\r\n;&|<>()'\"\\$`]+")
_IN_QUOTES = re.compile(r'[^"\\$`]+')
_VARIABLE = re.compile(r"\$(?:\{([^}]{0,200})\}|([A-Za-z_]\w*|[\d@*#?$!]))")


class Part(NamedTuple):
    """A piece of a word. Only "bare" text holds wildcards; a "script" is a substitution, with its `commands`."""

    kind: Literal["bare", "quoted", "variable", "script"]
    text: str
    commands: tuple[Command, ...] = ()


Word = tuple[Part, ...]


class Command:
    """One simple command, or a `subshell`. An operator in `redirects` keeps its descriptor, as in "2>"."""

    def __init__(self, piped: bool) -> None:
        self.piped = piped  # whether it reads the output of the command before it
        self.words: list[Word] = []
        self.redirects: list[tuple[str, Word]] = []
        self.here_document: str | None = None
        self.subshell: tuple[Command, ...] = ()


def parse_shell(script: str, depth: int = 0) -> tuple[Command, ...]:
    return _Parser(script).commands(depth, nested=False)


def spelling(word: Word) -> str:
    """A word without its quotes."""
    return "".join({"variable": "$" + it.text, "script": "$(...)"}.get(it.kind, it.text) for it in word)


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self._awaited: list[tuple[Command, str]] = []  # here-documents that start on the next line

    def commands(self, depth: int, nested: bool = True) -> tuple[Command, ...]:
        found = [Command(piped=False)]
        while depth < MAX_DEPTH and self._take(_SPACE) and self.at < len(self.text):
            command = found[-1]
            if redirect := self._take(_REDIRECT):
                self._redirect(command, redirect[0], depth)
            elif separator := self._take(_SEPARATOR):
                if separator[0] == ")" and nested:
                    break
                if separator[0] == "\n":
                    self._read_here_documents()
                if command.words or command.redirects or command.subshell:
                    found.append(Command(piped=separator[0] in ("|", "|&")))
            elif self._skip("("):
                command.subshell += self.commands(depth + 1)
            elif self._skip("<(") or self._skip(">("):
                command.words.append((Part("script", "", self.commands(depth + 1)),))
            else:
                command.words.append(self._word(depth))
        return tuple(command for command in found if command.words or command.redirects or command.subshell)

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.at):
            self.at = match.end()
        return match

    def _skip(self, text: str) -> bool:
        found = self.text.startswith(text, self.at)
        self.at += len(text) * found
        return found

    def _until(self, closer: str) -> str:
        start, end = self.at, self.text.find(closer, self.at)
        self.at = len(self.text) if end < 0 else end + 1
        return self.text[start:] if end < 0 else self.text[start:end]

    def _redirect(self, command: Command, operator: str, depth: int) -> None:
        self._take(_SPACE)
        target = self._word(depth)
        command.redirects.append((operator, target))
        if operator in ("<<", "<<-"):
            self._awaited.append((command, spelling(target)))

    def _read_here_documents(self) -> None:
        for command, last in self._awaited:
            lines = []
            while self.at < len(self.text) and (line := self._until("\n")).strip() != last:
                lines.append(f"{line}\n")
            command.here_document = "".join(lines)
        self._awaited = []

    def _word(self, depth: int) -> Word:
        parts = []
        while True:
            if bare := self._take(_BARE):
                parts.append(Part("bare", bare[0]))
            elif self._skip("'"):
                parts.append(Part("quoted", self._until("'")))
            elif self._skip("$'"):
                parts.append(Part("quoted", self._until("'").replace("\\n", "\n")))
            elif self._skip('"'):
                parts.append(Part("quoted", ""))
                while self.at < len(self.text) and not self._skip('"'):
                    plain = self._take(_IN_QUOTES)
                    parts.append(Part("quoted", plain[0]) if plain else self._special(depth, in_quotes=True))
            elif self.text.startswith(("\\", "$", "`"), self.at):
                parts.append(self._special(depth, in_quotes=False))
            else:
                return tuple(parts)

    def _special(self, depth: int, in_quotes: bool) -> Part:
        """What starts with a backslash, a dollar sign or a backtick."""
        if self._skip("$("):
            return Part("script", "", self.commands(depth + 1))
        if self._skip("`"):
            return Part("script", "", parse_shell(self._until("`"), depth + 1))
        if variable := self._take(_VARIABLE):
            return Part("variable", variable[1] or variable[2] or "")
        if self._skip("$"):
            return Part("quoted", "$")
        escaped = self.text[self.at + 1 : self.at + 2]
        self.at += 1 + len(escaped)
        return Part("quoted", "" if escaped == "\n" else "\\" * (in_quotes and escaped not in '"\\$`') + escaped)
