"""`evolvelint memory seal`."""

from __future__ import annotations

import argparse
import os

from evolvelint.cli.console import Terminal
from evolvelint.cli.memory import owner, passphrase
from evolvelint.fixing import system
from evolvelint.rights import sealing

configure = passphrase.configure


def execute(arguments: argparse.Namespace) -> int:
    system.require_unix()
    passphrase.require_cipher()
    session = owner.only_session(arguments)
    file = sealing.sealed_file(session, arguments.file)
    secret = passphrase.ask(twice=not os.path.lexists(file))
    with Terminal("Sealing"):
        moved = sealing.seal(session, file, secret)
    lines = [
        f"Sealed {passphrase.contents(moved)} in {arguments.file or os.path.relpath(file)}.",
        "The live memory files are unchanged and not encrypted, since the host must read them.",
    ]
    if moved.backups or moved.runs:
        lines.append("The backups and runs are now there alone: unseal before an undo, and keep the passphrase safe.")
    return passphrase.report(arguments, moved, lines)
