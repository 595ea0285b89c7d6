"""The entry point: choosing a command, and the one error boundary."""

from __future__ import annotations

import atexit
import errno
import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from evolvelint.cli.arguments import COMMANDS, parser_for
from evolvelint.model import UsageError

USAGE_ERROR, INTERNAL_ERROR, INTERRUPTED = 2, 3, 130
_FLAGS_WITH_VALUES = ("--host", "--format", "--now", "--config", "-o", "--option", "-p", "--plugin", "--output")


def run() -> NoReturn:
    # A run builds many long-lived objects and few cycles, so frequent collections would only cost time.
    gc.set_threshold(200_000, 50, 1000)
    code = main(sys.argv[1:])
    # Freeing every object one by one would add a tenth to the run.
    atexit._run_exitfuncs()
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError, ValueError):
            stream.flush()
    os._exit(code)


def main(argv: Sequence[str]) -> int:
    name, verbose = "", "--verbose" in argv or "-v" in argv
    try:
        name, rest = _command(list(argv))
        # Each command's module has `configure(parser)` and `execute(arguments) -> int`.
        command = import_module(f"evolvelint.cli.{name}")
        parser = parser_for(name)
        command.configure(parser)
        return int(command.execute(parser.parse_intermixed_args(_with_paths_marked(rest))))
    except SystemExit as request:
        return request.code if isinstance(request.code, int) else USAGE_ERROR
    except (Exception, KeyboardInterrupt) as error:
        code, lines = _explained(error, verbose)
    if name != "hook" or verbose:
        from evolvelint.reports.wording import inert

        print(*map(inert, lines), sep="\n", file=sys.stderr)
    # A hook's failure must never block the agent.
    return 0 if name == "hook" else code


def _with_paths_marked(words: list[str]) -> list[str]:
    """argparse forgets `--` when flags and paths are mixed, and would take a file named `--fix` for the flag."""
    if "--" not in words:
        return words
    at = words.index("--")
    return words[:at] + [f"./{path}" if path.startswith("-") else path for path in words[at + 1 :]]


def _explained(error: BaseException, verbose: bool) -> tuple[int, list[str]]:
    if isinstance(error, UsageError):
        return USAGE_ERROR, [f"evolvelint: {error}"]
    if isinstance(error, KeyboardInterrupt):
        return INTERRUPTED, ["evolvelint: interrupted"]
    if verbose:
        import traceback

        return INTERNAL_ERROR, "".join(traceback.format_exception(error)).splitlines()
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return INTERNAL_ERROR, [f"evolvelint: the disk is full ({error.strerror}); make room and run this again"]
    if isinstance(error, OSError) or type(error).__module__.startswith("evolvelint."):
        return INTERNAL_ERROR, [f"evolvelint: {error}"]
    return INTERNAL_ERROR, [f"evolvelint: {type(error).__name__}: {error} (--verbose shows where)"]


def _command(argv: list[str]) -> tuple[str, list[str]]:
    """The first word that is no shared flag names the command; `check` is the default."""
    index = 0
    while index < len(argv) and argv[index].startswith("-") and argv[index] != "--":
        index += 2 if argv[index] in _FLAGS_WITH_VALUES else 1
    if index < len(argv):
        word = argv[index]
        if word in COMMANDS:
            return word, argv[:index] + argv[index + 1 :]
        if index == 0 and not os.path.lexists(word):
            from evolvelint.engine.suggest import did_you_mean

            if word.isalpha() and (advice := did_you_mean(word, COMMANDS)):
                raise UsageError(f"no such command, file or folder: '{word}'{advice}")
    return "check", argv
