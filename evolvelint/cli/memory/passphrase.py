"""What `memory seal` and `memory unseal` share. A passphrase is never an argument, which other users could see."""

from __future__ import annotations

import argparse
import getpass
import os
import sys
from collections.abc import Iterable
from importlib.util import find_spec
from typing import TYPE_CHECKING

from evolvelint.cli.memory import owner
from evolvelint.formats.english import counted, listed
from evolvelint.model import UsageError

if TYPE_CHECKING:
    from evolvelint.rights.sealing import Moved

VARIABLE = "EVOLVELINT_PASSPHRASE"


def configure(parser: argparse.ArgumentParser) -> None:
    owner.add_path(parser)
    parser.add_argument("--file", help="the sealed copy (default: .evolvelint/memory.sealed in the workspace)")
    parser.epilog = f"The passphrase is read from {VARIABLE}, or else from the terminal or standard input."


def require_cipher() -> None:
    if not find_spec("cryptography"):
        raise UsageError(
            "sealing needs the crypto extra: pip install 'evolvelint[crypto]' "
            "(under pipx, start with `pipx runpip evolvelint` in place of `pip`)"
        )


def ask(*, twice: bool) -> str:
    try:
        # Taken out of the environment, so that git and the host's tools do not inherit it.
        if (passphrase := os.environ.pop(VARIABLE, None)) is None and sys.stdin.isatty():
            passphrase = getpass.getpass("Passphrase: ")
            if passphrase and twice and getpass.getpass("Once more: ") != passphrase:
                raise UsageError("the two passphrases differ; nothing was changed")
        elif passphrase is None:
            passphrase = sys.stdin.readline().rstrip("\r\n")
    except EOFError:
        passphrase = ""
    if not passphrase:
        raise UsageError(f"no passphrase was given; type it on a terminal, pipe it in, or set {VARIABLE}")
    return passphrase


def contents(moved: Moved) -> str:
    counts = {"memory file": moved.files, "backup": moved.backups, "recorded run": moved.runs}
    return listed([counted(number, noun) for noun, number in counts.items() if number] or ["nothing"])


def report(arguments: argparse.Namespace, moved: Moved, lines: Iterable[str]) -> int:
    troubles = [*(f"note: {it}" for it in moved.notices), *(f"not done: {it}" for it in moved.failed)]
    owner.report(arguments, [*troubles, *lines], moved._asdict())
    return int(bool(moved.failed))
