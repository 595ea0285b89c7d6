"""`evolvelint hook`."""

from __future__ import annotations

import argparse
import json
import os
import sys
from contextlib import redirect_stdout
from functools import partial
from typing import TYPE_CHECKING

from evolvelint.cli.arguments import registry_from, request_from
from evolvelint.write_guard.answers import Setup, answer
from evolvelint.write_guard.protocol import read_call

if TYPE_CHECKING:
    from evolvelint.write_guard.review import Review


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-reflect", action="store_true", help="never ask; a write with a new error is still denied")


def execute(arguments: argparse.Namespace) -> int:
    """Always 0, because Claude Code takes 2 for a refusal. The error boundary keeps failures silent."""

    def review(path: str) -> Review:
        from evolvelint.write_guard.review import Review

        return Review(path, request_from(arguments), registry_from(arguments))

    if sys.stdin.isatty():
        print("evolvelint hook reads a tool call on standard input; set it up with: evolvelint init --hook")
    elif call := read_call(sys.stdin.buffer.read()):
        # A plugin that prints would spoil the answer.
        with redirect_stdout(sys.stderr):
            registry = partial(registry_from, arguments)
            reply = answer(call, Setup(review, registry, arguments.config, not arguments.no_reflect, os.environ))
        if reply:
            print(json.dumps(reply))
    return 0
