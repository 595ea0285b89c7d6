"""`evolvelint context`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence

from evolvelint.cli.arguments import plain_format, sessions_from
from evolvelint.cli.console import Terminal, emit, wants_colour
from evolvelint.reports import context_markdown, context_text
from evolvelint.reports.context import Context, as_dict, gather
from evolvelint.reports.context_wording import nothing_recognised
from evolvelint.reports.json_report import dumps
from evolvelint.reports.wording import inert

_CRASHED = 3


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", nargs="?", default=".", metavar="PATH", help="a workspace, or a file or folder in one (default: .)"
    )


def execute(arguments: argparse.Namespace) -> int:
    style = plain_format(arguments)
    sessions = sessions_from(arguments, [arguments.path])
    contexts: list[Context] = []
    registry = sessions[0].registry
    with Terminal("Reading what the hosts load"):
        for session in sessions:
            for host in session.workspace._targeted_hosts():
                try:
                    context = gather(host, session.label)
                    contexts += [] if host._fault else [context]
                except Exception as error:
                    registry.plugins.blame(registry.offered("host", host.name).plugin.name, error)
    faults = registry.plugins.crashes
    if contexts or not faults or style == "json":
        emit(_rendered(contexts, style, arguments.output, nothing_recognised(registry.host_names)), arguments.output)
    for crash in faults:
        lines = [f"crashed: plugin {crash.plugin}: {crash.message}"]
        lines += crash.traceback.splitlines() if arguments.verbose else []
        print(*map(inert, lines), sep="\n", file=sys.stderr)
    return _CRASHED if faults else 0


def _rendered(contexts: Sequence[Context], style: str, output: str | None, if_none: str) -> str:
    if style == "json":
        return dumps(as_dict(contexts))
    if style == "markdown":
        return context_markdown.render(contexts, if_none)
    if not contexts:
        return if_none + "\n"
    colour = wants_colour(output)
    return context_text.render(contexts, colour=colour, bars=colour or (not output and sys.stdout.isatty()))
