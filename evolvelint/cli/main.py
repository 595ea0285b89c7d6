"""The entry point: choosing a command, and the one error boundary."""

from __future__ import annotations

import gc
import os
import sys
from itertools import takewhile

# All deferred: most calls of `evolvelint hook` end before any of them is needed.
from evolvelint import builtin, model
from evolvelint.cli import arguments, errors, hook_shortcut
from evolvelint.engine import plugins, suggest
from evolvelint.lazy import resolved

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import NoReturn

    from evolvelint.engine.catalogue import Command

USAGE_ERROR, INTERNAL_ERROR, INTERRUPTED = 2, 3, 130
_FLAGS_WITH_VALUES = ("--host", "--format", "--now", "--config", "-o", "--option", "-p", "--plugin", "--output")
_FLAGS_TAKEN_FOR_COMMANDS = ("help", "version", "fix", "diff")


def run() -> NoReturn:
    # A run builds many long-lived objects and few cycles, so frequent collections would only cost time.
    gc.set_threshold(200_000, 50, 1000)
    if sys.argv[1:2] == ["hook"] and hook_shortcut.passes(sys.argv[2:]):
        gc.freeze()
        sys.exit(0)
    status = main(sys.argv[1:])
    # Freeing every object at exit adds a tenth to a run. Only a plugin's may still hold an unflushed file.
    if not plugins.Plugins.any_loaded:
        _leave_at_once(status)
    sys.exit(status)


def _leave_at_once(status: int) -> None:
    """Returns only if what was printed cannot be written, which Python then reports on its way out."""
    try:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
    except OSError:
        return
    os._exit(status)


def main(argv: Sequence[str]) -> int:
    name, verbose = "", "--verbose" in argv or "-v" in argv
    try:
        name, rest, commands = _choose_command(list(argv))
        command = resolved(commands[name].module)
        parser = arguments.parser_for(name, commands)
        command.configure(parser)
        return int(command.execute(parser.parse_intermixed_args(_with_paths_marked(rest))) or 0)
    except SystemExit as request:
        return request.code if isinstance(request.code, int) else USAGE_ERROR
    except (Exception, KeyboardInterrupt) as error:
        # A hook's failure must never block the agent.
        if name != "hook" or verbose:
            plugin = arguments.plugin_registry(argv).offered("command", name).plugin.name if _is_a_plugins(name) else ""
            errors.print_error(error, plugin, verbose)
        if name == "hook":
            return 0
        if isinstance(error, KeyboardInterrupt):
            return INTERRUPTED
        return USAGE_ERROR if isinstance(error, model.UsageError) else INTERNAL_ERROR


def _is_a_plugins(name: str) -> bool:
    return bool(name) and name not in builtin.CATALOGUE.commands


def _with_paths_marked(words: list[str]) -> list[str]:
    """argparse forgets `--` when flags and paths are mixed, and would take a file named `--fix` for the flag."""
    if "--" not in words:
        return words
    at = words.index("--")
    return words[:at] + [
        arguments.MarkedPath(f"./{path}") if path.startswith("-") else path for path in words[at + 1 :]
    ]


def _choose_command(argv: list[str]) -> tuple[str, list[str], Mapping[str, Command]]:
    """The first word that is no shared flag names the command; `check` is the default."""
    index = 0
    while index < len(argv) and argv[index].startswith("-") and argv[index] != "--":
        index += 2 if argv[index] in _FLAGS_WITH_VALUES else 1
    word, rest = "".join(argv[index : index + 1]), argv[:index] + argv[index + 1 :]
    commands = builtin.CATALOGUE.commands
    # Installing a plugin never changes what a command line means, so a file or folder wins over its command.
    is_unknown = bool(word) and word != "--" and word not in commands and not os.path.lexists(word)
    if is_unknown or "--help" in argv or "-h" in argv:
        commands = arguments.plugin_registry(argv).commands
    if second := _second_word(word, argv[index + 1 :], commands):
        return f"{word} {second}", argv[:index] + argv[index + 2 :], commands
    if (command := commands.get(word)) and (not command.accepts or command.accepts(argv[index + 1 :])):
        return word, rest, commands
    if is_unknown and index == 0 and word in _FLAGS_TAKEN_FOR_COMMANDS:
        raise model.UsageError(f"no such command, file or folder: '{word}'; did you mean '--{word}'?")
    if is_unknown and index == 0 and word.isalpha() and (advice := suggest.did_you_mean(word, commands)):
        raise model.UsageError(f"no such command, file or folder: '{word}'{advice}")
    return "check", argv, commands


def _second_word(first: str, following: list[str], commands: Mapping[str, Command]) -> str | None:
    """The rest of a command's name, as in `memory recall`. Words that are all paths remain paths to check."""
    seconds = [name.partition(" ")[2] for name in commands if name.startswith(f"{first} ")]
    words = [first, *takewhile(lambda word: not word.startswith("-"), following)]
    if not seconds or all(map(os.path.lexists, words)):
        return None
    second = "".join(words[1:2])
    if second in seconds:
        return second
    if not os.path.lexists(second) and (advice := suggest.did_you_mean(second, seconds, 0.7)):
        raise model.UsageError(f"no such {first} command, file or folder: '{second}'{advice}")
    if not os.path.lexists(first) and not {"-h", "--help"} & {*following}:
        raise model.UsageError(
            f"no such file or folder: '{first}'; as a command it is followed by {', '.join(seconds)}"
        )
    return None
