"""`evolvelint memory recall`."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence

from evolvelint import portable
from evolvelint.cli.arguments import as_typed, plain_format, sessions_from
from evolvelint.cli.console import Terminal, emit
from evolvelint.engine.session import Session
from evolvelint.formats.english import counted
from evolvelint.model import UsageError
from evolvelint.reports.json_report import SCHEMA_VERSION, dumps
from evolvelint.reports.wording import inert
from evolvelint.search import sources
from evolvelint.search.hits import Hit, search


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("query", metavar="QUERY", type=as_typed, help="a question or a few words, in quotes")
    add("path", nargs="?", default=".", metavar="PATH", help="a workspace, or a part of its memory (default: .)")
    add("--limit", metavar="N", type=int, default=5, help="the most passages to show (default: 5)")
    add("--scope", choices=sources.SCOPES, help="only what is known of the user, of the work, or of single days")
    add("--semantic", action=argparse.BooleanOptionalAction, help="search by meaning too (default: if it is fetched)")


def execute(arguments: argparse.Namespace) -> int:
    style = plain_format(arguments)
    if not arguments.query.strip():
        raise UsageError("the query is empty; say what to look for")
    if not os.path.lexists(arguments.path) and os.sep not in arguments.path:
        raise UsageError(f"no such file or folder: '{arguments.path}'; a query of several words goes in quotes")
    with Terminal("Searching memory") as terminal:
        session = only_session(arguments, terminal)
        hits = search(session, arguments.query, arguments.limit, arguments.scope, arguments.semantic)
    for notice in session.notices:
        print(f"evolvelint: {inert(notice)}", file=sys.stderr)
    if style == "json":
        emit(dumps({"schema_version": SCHEMA_VERSION, "hits": [hit._asdict() for hit in hits]}), arguments.output)
    else:
        emit(_rendered(hits, session, style) or _nothing(session, arguments.scope), arguments.output)
    return 0


def only_session(arguments: argparse.Namespace, terminal: Terminal) -> Session:
    progress = terminal.progress if sys.stderr.isatty() else None
    session, *others = sessions_from(arguments, [arguments.path], progress=progress)
    if others:
        raise UsageError(f"{arguments.path} holds several workspaces; name one, such as {session.label}")
    return session


def _rendered(hits: Sequence[Hit], session: Session, style: str) -> str:
    blocks = []
    for hit in hits:
        place = inert(hit._replace(path=portable.normpath(portable.join(session.label, hit.path))).place)
        # In Markdown the indent makes a code block, where a note's own markup stays text.
        lines = [f"    {inert(line.expandtabs(4))}".rstrip() for line in hit.text.split("\n")]
        blocks.append("\n".join([f"    {place}" if style == "markdown" else place, *lines]) + "\n")
    return "\n".join(blocks)


def _nothing(session: Session, scope: str | None) -> str:
    count = len(sources.asked_paths(session.workspace, sources.memory_paths(session.workspace), scope))
    if not count:
        return inert(f"There is no {f'{scope} ' if scope else ''}memory in {session.workspace.root}.") + "\n"
    return f"Nothing found in {counted(count, 'memory file')}.\n"
