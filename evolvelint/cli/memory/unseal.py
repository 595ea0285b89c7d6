"""`evolvelint memory unseal`."""

from __future__ import annotations

import argparse
from pathlib import Path

from evolvelint.cli.console import Terminal
from evolvelint.cli.memory import owner, passphrase
from evolvelint.fixing import system
from evolvelint.model import UsageError
from evolvelint.rights import sealing


def configure(parser: argparse.ArgumentParser) -> None:
    passphrase.configure(parser)
    parser.add_argument("--into", metavar="DIR", help="write the sealed memory to this new folder, and change nothing")


def execute(arguments: argparse.Namespace) -> int:
    system.require_unix()
    passphrase.require_cipher()
    session = owner.only_session(arguments, may_be_empty=True)
    if not (file := sealing.sealed_file(session, arguments.file)).is_file():
        raise UsageError(f"there is no sealed copy at {file}")
    secret = passphrase.ask(twice=False)
    if arguments.into:
        with Terminal("Unsealing"):
            moved = sealing.extract(session, file, secret, Path(arguments.into))
        return passphrase.report(arguments, moved, [f"Wrote {passphrase.contents(moved)} to {arguments.into}."])
    with Terminal("Unsealing"):
        moved = sealing.unseal(session, file, secret)
    lines = [f"Brought back {passphrase.contents(moved)}."]
    if moved.differing:
        lines.append(f"Changed since the seal, and left so: {owner.some(moved.differing)}")
        lines.append("To read the sealed versions, run this with --into and a new folder.")
    return passphrase.report(arguments, moved, lines)
