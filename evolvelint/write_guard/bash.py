"""What a Bash command would do to files, judged from its words. Nothing is run."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product
from typing import NamedTuple

from evolvelint import portable
from evolvelint.formats.shell import MAX_DEPTH, Command, Part, Word, parse_shell, spelling
from evolvelint.write_guard.effects import Effect, Text, known, text_of, unknown
from evolvelint.write_guard.programs import PROGRAMS

_MAX_EXPANSIONS = 2_000
_KEYWORDS = frozenset({"if", "then", "elif", "else", "while", "until", "do", "!", "{", "export", "local"})
# Programs that run the rest of their line, each with its options that take a value.
_WRAPPERS = {
    **dict.fromkeys(("command", "builtin", "exec", "nohup", "time"), ()),
    **dict.fromkeys(("sudo", "doas"), ("-u", "-g")),
    "env": ("-u",),
    "nice": ("-n",),
    "timeout": ("-s", "-k"),
}
_SHELLS = ("sh", "bash", "zsh", "dash")
_UNKNOWN = "\0"  # stands for a value that only running would tell; no path holds it


class Reading(NamedTuple):
    """`commands` holds each simple command, with and without what wraps it."""

    commands: list[str]
    effects: list[Effect]


def read_script(script: str, cwd: str, environ: Mapping[str, str]) -> Reading:
    shell = Shell(cwd, {name: [value] for name, value in environ.items()}, Reading([], []), {})
    shell.run(parse_shell(script))
    return shell.reading


class Shell:
    """The state that decides which files a word names. A loop's variable holds all its values at once."""

    def __init__(self, cwd: str, variables: dict[str, list[str]], reading: Reading, written: dict[str, Text]) -> None:
        self.cwd: str = cwd
        self.variables = variables
        self.reading = reading
        self._written = written
        self._depth = 0

    def fork(self) -> Shell:
        child = Shell(self.cwd, dict(self.variables), self.reading, self._written)
        child._depth = self._depth + 1
        return child

    def run(self, commands: Sequence[Command]) -> Text:
        """Record the effects, and give the last command's output."""
        output: Text = unknown
        for command in commands if self._depth < MAX_DEPTH else ():
            output = self._run_command(command, output if command.piped else unknown)
        return output

    def call(self, words: Sequence[str], stdin: Text = unknown) -> Text:
        """Run one program whose words are already expanded."""
        name, *arguments = words[_program_at(words) :] or [""]
        name = os.path.basename(name)
        if name == "eval":
            return self.fork().run(parse_shell(" ".join(arguments)))
        if name in _SHELLS:
            flags = (at for at, word in enumerate(arguments[:-1]) if re.fullmatch("-[a-z]*c", word))
            script = next((arguments[at + 1] for at in flags), None) or ("" if arguments else stdin())
            return self.fork().run(parse_shell(script or ""))
        return (PROGRAMS[name](self, arguments, stdin) if name in PROGRAMS else None) or unknown

    def path(self, word: str) -> str:
        if word == "/dev/null":  # on Windows it would gain a drive
            return word
        return portable.normpath(portable.join(self.cwd, portable.from_shell(word))) if word else _UNKNOWN

    def content(self, path: str) -> Text:
        """What a file holds at this point of the script."""
        return self._written.get(path) or (lambda: text_of(path))

    def record(self, effect: Effect) -> None:
        if _UNKNOWN in effect.path or effect.path.startswith("/dev/"):
            return
        if effect.kind == "append":
            old, added = self.content(effect.path), effect.content
            self._written[effect.path] = lambda: (old() or "") + (added() or "")
        else:
            self._written[effect.path] = effect.content
        self.reading.effects.append(effect)

    def _run_command(self, command: Command, stdin: Text) -> Text:
        spelt = [spelling(word) for word in command.words]
        start = _program_at(spelt)
        self.reading.commands.extend(" ".join(spelt[at:]) for at in range(min(start, 8) + 1) if spelt[at:])
        words = [self._substituted(word) for word in command.words]
        targets: list[tuple[str, str]] = []
        for operator, word in command.redirects:
            targets += [(operator, value) for value in self._expanded(self._substituted(word))]
        stdin = self._input(command, targets) or stdin
        # The shell empties a file before the program reads it, which is how `cat notes > notes` loses them.
        replaced = [(it, self.path(to)) for it, to in targets if re.fullmatch(r"[\d&]?>\|?", it)]
        self._written |= {path: known("") for _, path in replaced}
        output = self.fork().run(command.subshell) if command.subshell else self._run_words(spelt, words, start, stdin)
        for operator, path in replaced:
            self.record(Effect("replace", path, unknown if operator[0] == "2" else output))
        for path in (self.path(to) for operator, to in targets if operator.endswith(">>")):
            self.record(Effect("append", path, output))
        return output

    def _run_words(self, spelt: list[str], words: list[list[Part | Text]], start: int, stdin: Text) -> Text:
        for word, pieces in zip(spelt[:start], words, strict=False):
            if assigned := re.match(r"(\w+)=", word):
                self.variables[assigned[1]] = [_home(value[assigned.end() :]) for value in self._expanded(pieces)]
        if start == len(spelt):
            return known("")
        name = os.path.basename(spelt[start])
        if name == "for" and len(spelt) > start + 2:
            self.variables[spelt[start + 1]] = [it for word in words[start + 3 :] for it in self._expanded(word)]
        elif name in PROGRAMS or name in _SHELLS or name == "eval":
            return self.call([value for word in words[start:] for value in self._expanded(word)], stdin)
        return unknown

    def _input(self, command: Command, targets: list[tuple[str, str]]) -> Text | None:
        if command.here_document is not None:
            return known(command.here_document)
        for operator, value in targets:
            if operator in ("<", "<<<"):
                return self.content(self.path(value)) if operator == "<" else known(f"{value}\n")
        return None

    def _substituted(self, word: Word) -> list[Part | Text]:
        """Substitutions have their effects whatever program the word is for."""
        return [self.fork().run(part.commands) if part.kind == "script" else part for part in word]

    def _expanded(self, word: list[Part | Text]) -> list[str]:
        return list(islice(self._values(word), _MAX_EXPANSIONS))

    def _values(self, word: list[Part | Text]) -> Iterator[str]:
        quoted = any(isinstance(piece, Part) and piece.kind == "quoted" for piece in word)
        for choice in product(*(self._choices(piece, quoted) for piece in word)):
            text = "".join(value for value, _ in choice)
            if choice and choice[0][1]:
                text = _home(text)
            if _UNKNOWN in text or not any(bare and re.search(r"[*?[]", value) for value, bare in choice):
                yield text
                continue
            import glob

            pattern = _home("".join(value if bare else glob.escape(value) for value, bare in choice))
            found = [] if _UNKNOWN in self.cwd else islice(glob.iglob(pattern, root_dir=self.cwd), _MAX_EXPANSIONS)
            yield from sorted(found) or [text]

    def _choices(self, piece: Part | Text, quoted: bool) -> list[tuple[str, bool]]:
        """Each value that a piece of a word can take, and whether wildcards in it count."""
        if not isinstance(piece, Part):
            output = piece()
            values = [_UNKNOWN] if output is None else [output.rstrip("\n")] if quoted else output.split()
            return [(value, False) for value in values]
        if piece.kind == "variable":
            name = piece.text.partition(":")[0]
            return [(it, False) for it in ([self.cwd] if name == "PWD" else self.variables.get(name, [_UNKNOWN]))]
        if piece.kind == "bare" and (braces := re.search(r"\{([^{},]*,[^{}]*)\}", piece.text)):
            head, tail = piece.text[: braces.start()], piece.text[braces.end() :]
            return [(head + value + tail, True) for value in braces[1].split(",")]
        return [(piece.text, piece.kind == "bare")]


def _home(text: str) -> str:
    return portable.expanduser(text) if text == "~" or text.startswith("~/") else text


def _program_at(words: Sequence[str]) -> int:
    """Where the program's name stands, after keywords, assignments and wrappers."""
    at, valued = 0, None
    while at < len(words):
        word = words[at]
        if (name := os.path.basename(word)) in _WRAPPERS:
            valued = _WRAPPERS[name]
        elif valued is not None and (word.startswith("-") or word[:1].isdigit()):
            at += word in valued
        elif word not in _KEYWORDS and not re.match(r"\w+=", word):
            break
        at += 1
    return min(at, len(words))
