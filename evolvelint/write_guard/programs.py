"""What the common programs do to files. Each returns its output, where that can be known."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import partial
from itertools import takewhile
from typing import TYPE_CHECKING, Literal

from evolvelint import portable
from evolvelint.write_guard.effects import Effect, Text, below, files_at, known, unknown

if TYPE_CHECKING:
    from evolvelint.write_guard.bash import Shell

Program = Callable[["Shell", list[str], Text], Text | None]


def _split(arguments: Sequence[str], valued: Sequence[str] = ()) -> tuple[dict[str, str], list[str]]:
    """Options by their letter or long name, and operands. The options in `valued` take a value."""
    options: dict[str, str] = {}
    operands: list[str] = []
    words = iter(arguments)
    for word in words:
        if word == "--":
            operands += words
        elif word.startswith("--"):
            name, equals, value = word[2:].partition("=")
            options[name] = next(words, "") if name in valued and not equals else value
        elif word.startswith("-") and word != "-":
            for at, letter in enumerate(word[1:], 2):
                options[letter] = (word[at:] or next(words, "")) if letter in valued else ""
                if letter in valued:
                    break
        else:
            operands.append(word)
    return options, operands


def _cd(shell: Shell, arguments: list[str], stdin: Text) -> None:
    shell.cwd = shell.path(next(iter(_split(arguments)[1]), portable.expanduser("~")))


def _rm(shell: Shell, arguments: list[str], stdin: Text, always_recursive: bool = False) -> None:
    options, operands = _split(arguments)
    recursive = always_recursive or options.keys() & {"r", "R", "recursive"}
    for path in map(shell.path, operands):
        for file in files_at(path) if recursive else [path]:
            shell.record(Effect("delete", file))


def _copy(shell: Shell, arguments: list[str], stdin: Text, moves: bool = False) -> None:
    options, operands = _split(arguments, ("t", "target-directory", "m", "S"))
    folder = options.get("t") or options.get("target-directory")
    if not folder and len(operands) < 2:
        return
    named = folder or operands.pop()
    target = shell.path(named)
    into = folder or named.endswith("/") or len(operands) > 1 or (os.path.isdir(target) and "T" not in options)
    keeps_old = options.keys() & {"n", "no-clobber", "b", "backup"}
    for operand in operands:
        source = shell.path(operand)
        place = portable.join(target, os.path.basename(operand.rstrip("/"))) if into else target
        for file in files_at(source):
            destination = portable.normpath(place + file[len(source) :])
            if not keeps_old:
                shell.record(Effect("replace", destination, shell.content(file), is_copy=True))
            if moves:
                shell.record(Effect("delete", file, destination=destination))


def _ln(shell: Shell, arguments: list[str], stdin: Text) -> None:
    if _split(arguments)[0].keys() & {"f", "force"}:
        _copy(shell, arguments, stdin)


def _tee(shell: Shell, arguments: list[str], stdin: Text) -> Text:
    options, operands = _split(arguments)
    for path in map(shell.path, operands):
        shell.record(Effect("append" if options.keys() & {"a", "append"} else "replace", path, stdin))
    return stdin


def _truncate(shell: Shell, arguments: list[str], stdin: Text) -> None:
    options, operands = _split(arguments, ("s", "size", "r", "reference"))
    size = options.get("s") or options.get("size") or ""
    for path in map(shell.path, operands) if not size.startswith(("+", ">")) else ():
        shell.record(Effect("replace", path, known("") if size == "0" else unknown))


def _dd(shell: Shell, arguments: list[str], stdin: Text) -> None:
    for target in (word[3:] for word in arguments if word.startswith("of=")):
        shell.record(Effect("replace", shell.path(target)))


def _sed(shell: Shell, arguments: list[str], stdin: Text) -> None:
    options, operands = _split(arguments, ("e", "expression", "f", "file"))
    if options.keys() & {"i", "in-place"}:
        kind: Literal["replace", "edit"] = "replace" if any(map(_deletes_a_range, arguments)) else "edit"
        for path in filter(os.path.isfile, map(shell.path, operands)):
            shell.record(Effect(kind, path))


def _deletes_a_range(script: str) -> bool:
    """As in `5,200d`, `/^## Old/,$d` and a bare `d`."""
    return bool(re.search(r"(?:^|;)\s*(?:(?:\d+|/[^/]*/)\s*,\s*(?:\+?\d+|\$|/[^/]*/)\s*!?)?\s*d\s*(?:;|$)", script))


def _git(shell: Shell, arguments: list[str], stdin: Text) -> None:
    inner, words = shell.fork(), iter(arguments)
    verb = ""
    while (verb := next(words, "")).startswith("-"):
        value = next(words, "") if verb in ("-C", "-c") else ""
        inner.cwd = inner.path(value) if verb == "-C" else inner.cwd
    rest = list(words)
    options, operands = _split(rest, ("s", "source", "b"))
    if options.keys() & {"cached", "n", "dry-run"}:
        return
    if verb in ("rm", "mv"):
        PROGRAMS[verb](inner, rest, stdin)
    elif verb == "checkout" or (verb == "restore" and not options.keys() & {"S", "staged"}):
        for path in filter(os.path.isfile, map(inner.path, operands)):
            inner.record(Effect("replace", path))


def _echo(shell: Shell, arguments: list[str], stdin: Text) -> Text:
    text = " ".join(word for word in arguments if word not in ("-e", "-n"))
    return unknown if "\0" in text else known(text.replace("\\n", "\n") + "\n")


def _printf(shell: Shell, arguments: list[str], stdin: Text) -> Text:
    form, *values = (arguments[1:] if arguments[:1] == ["--"] else arguments) or [""]
    if form in ("%s", "%s\\n", "%s\n"):
        text = "".join(value + "\n" * (form != "%s") for value in values)
    else:
        text = "\0" if "%" in form else form.replace("\\n", "\n")
    return unknown if "\0" in text else known(text)


def _cat(shell: Shell, arguments: list[str], stdin: Text) -> Text:
    sources = [stdin if word == "-" else shell.content(shell.path(word)) for word in _split(arguments)[1]] or [stdin]

    def output() -> str | None:
        texts = [source() for source in sources]
        return None if None in texts else "".join(filter(None, texts))

    return output


def _xargs(shell: Shell, arguments: list[str], stdin: Text) -> None:
    at = 0
    while at < len(arguments) and arguments[at].startswith("-"):
        at += 2 if arguments[at] in ("-I", "-n", "-P", "-L", "-d") else 1
    placeholder = _split(arguments[:at], ("I", "n", "P", "L", "d"))[0].get("I")
    _run_for_each(shell, arguments[at:], placeholder, lambda: (stdin() or "").splitlines())


def _run_for_each(shell: Shell, words: list[str], placeholder: str | None, names: Callable[[], list[str]]) -> None:
    # Listing the names may walk a tree, so skip it for a program that only reads, such as grep.
    if _CHANGING.isdisjoint(map(os.path.basename, words[:2])):
        return
    for name in names():
        shell.call([word.replace(placeholder, name) for word in words] if placeholder else [*words, name])


def _find(shell: Shell, arguments: list[str], stdin: Text) -> Text:
    roots = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), arguments))
    expression = arguments[len(roots) :]
    action = next((at for at, word in enumerate(expression) if word in ("-exec", "-execdir")), len(expression))
    found = partial(_found, [shell.path(root) for root in roots or ["."]], expression[:action], shell.cwd)
    if "-delete" in expression:
        _run_for_each(shell, ["rm"], None, found)
    _run_for_each(shell, list(takewhile(lambda word: word not in (";", "+"), expression[action + 1 :])), "{}", found)
    return lambda: "".join(f"{path}\n" for path in found())


def _found(roots: list[str], expression: list[str], cwd: str) -> list[str]:
    """What `find` may match: a test that is not modelled, such as a file's age, counts as met."""
    branches: list[list[str]] = [[]]
    for word in expression:
        branches += [[]] if word in ("-o", "-or") else []
        branches[-1].append(word)
    # A branch that prunes acts on nothing, unless it is the only one.
    acting = [branch for branch in branches if "-prune" not in branch] or branches
    return [
        path
        for root in roots
        for path in (root, *(entry.path for entry in below(root)))
        if any(all(_tests(branch, path, path[len(root) :].count("/"), cwd)) for branch in acting)
    ]


def _tests(branch: list[str], path: str, depth: int, cwd: str) -> Iterator[bool]:
    name = os.path.basename(path)
    for before, test, value in zip(["", *branch], branch, [*branch[1:], ""], strict=False):
        if test in ("-name", "-iname"):
            met = fnmatchcase(name, value) or (test == "-iname" and fnmatchcase(name.lower(), value.lower()))
        elif test == "-path":
            relative = path.removeprefix(f"{cwd}/")
            met = any(fnmatchcase(spelt, value) for spelt in (path, relative, f"./{relative}"))
        elif test == "-type":
            met = value == ("l" if portable.islink(path) else "d" if os.path.isdir(path) else "f")
        elif test == "-empty" or (test, value) == ("-size", "0"):
            met = os.path.isfile(path) and not os.path.getsize(path)
        elif test in ("-maxdepth", "-mindepth") and re.fullmatch("[0-9]{1,4}", value):
            met = depth <= int(value) if test == "-maxdepth" else depth >= int(value)
        else:
            continue
        yield met != (before in ("!", "-not"))


_CHANGING = frozenset({"rm", "unlink", "shred", "trash", "mv", "cp", "truncate", "sed"})
PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(("cd", "pushd"), _cd),
    **dict.fromkeys(("rm", "unlink", "shred"), _rm),
    **dict.fromkeys(("trash", "trash-put", "rimraf"), partial(_rm, always_recursive=True)),
    **dict.fromkeys(("cp", "install"), _copy),
    "echo": _echo,
    "printf": _printf,
    **dict.fromkeys((":", "true"), lambda shell, arguments, stdin: known("")),
    "mv": partial(_copy, moves=True),
    "ln": _ln,
    "tee": _tee,
    "truncate": _truncate,
    "dd": _dd,
    "sed": _sed,
    "git": _git,
    "cat": _cat,
    "xargs": _xargs,
    "find": _find,
    "ls": lambda shell, arguments, stdin: known("".join(f"{word}\n" for word in _split(arguments)[1])),
    "pwd": lambda shell, arguments, stdin: known(shell.cwd),
}
