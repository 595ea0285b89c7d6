"""`evolvelint memory changes`."""

from __future__ import annotations

import argparse
import shlex
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from evolvelint import portable
from evolvelint.cli.arguments import plain_format, sessions_from
from evolvelint.cli.console import Terminal, emit
from evolvelint.formats.english import counted
from evolvelint.model import Skip, UsageError
from evolvelint.reports.arguments import as_argument
from evolvelint.reports.json_report import SCHEMA_VERSION, dumps, plain
from evolvelint.reports.wording import inert
from evolvelint.subjects.memory.files import Memory
from evolvelint.subjects.memory.upkeep.changes import Item, changes_since
from evolvelint.subjects.memory.upkeep.versions import why_incomplete

_FILES, _LINES, _WIDTH = 10, 5, 160  # shown of each kind and each file without --verbose
_SIGNS = {"learned": "+", "changed": "+", "removed": "-", "lost": "-"}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("path", nargs="?", default=".", metavar="PATH", help="a workspace, or a part of its memory (default: .)")
    add("--since", metavar="WHEN", default="1 week ago", help='a commit, a date or "3 weeks ago" (default: 1 week ago)')


def execute(arguments: argparse.Namespace) -> int:
    style = plain_format(arguments)
    session, *others = sessions_from(arguments, [arguments.path], since=arguments.since)
    if others:
        raise UsageError(f"{arguments.path} holds several workspaces; name one, such as {session.label}")
    git = session.git
    try:
        with Terminal("Reading the history"):
            found = changes_since(Memory(session.workspace), git)
    except Skip as skip:
        raise UsageError(f"the changes are not known: {git._failures[-1] if git._failures else skip}") from None
    gap = why_incomplete(git) or next(iter(git._failures), None)
    if style == "json":
        kinds = {kind: [it._asdict() for it in items] for kind, items in found.items()}
        report = {"schema_version": SCHEMA_VERSION, "since": arguments.since, "incomplete": gap, **kinds}
        emit(dumps(plain(report)), arguments.output)
        return 0
    lines = [line for kind, items in found.items() for line in _section(kind, items, session.label, arguments.verbose)]
    lines += _ending(found, gap, arguments)
    # In Markdown the indent makes a code block, where a note's own markup stays text.
    indent = "    " * (style == "markdown")
    emit("".join(f"{indent}{inert(line)}".rstrip() + "\n" for line in lines), arguments.output)
    return 0


def _section(kind: str, items: Sequence[Item], label: str, in_full: bool) -> Iterator[str]:
    if not items:
        return
    files = [(path, list(some)) for path, some in groupby(items, lambda it: it.path)]
    yield f"{kind.capitalize()}: {counted(len(items), 'line')} in {counted(len(files), 'file')}"
    for path, some in files if in_full else files[:_FILES]:
        commits = ", ".join(list(dict.fromkeys(it.commit[:7] for it in some if it.commit))[:_LINES])
        yield f"  {portable.normpath(portable.join(label, path))}" + f" (in {commits})" * bool(commits)
        for item in some if in_full else some[:_LINES]:
            if item.was:
                yield f"    - {_shown(item.was, in_full)}"
            yield f"    {_SIGNS[kind]} {_shown(item.text, in_full)}"
        if some[_LINES:] and not in_full:
            yield f"    and {counted(len(some) - _LINES, 'more line')}"
    if files[_FILES:] and not in_full:
        yield f"  and {counted(len(files) - _FILES, 'more file')}; --verbose shows all"
    yield ""


def _shown(text: str, in_full: bool) -> str:
    text = inert(text.removeprefix("- ").removeprefix("* ").expandtabs(1))
    return text if in_full or len(text) <= _WIDTH else text[: _WIDTH - 1] + "…"


def _ending(found: Mapping[str, Sequence[Item]], gap: str | None, arguments: argparse.Namespace) -> Iterator[str]:
    counts = ", ".join(f"{len(items):,} {kind}" for kind, items in found.items())
    if gap:
        yield f"Only a part of the period was looked at ({counts}): {gap}"
    elif any(found.values()):
        yield f'Lines since "{arguments.since}": {counts}.'
    else:
        yield f'Nothing was learned, changed or lost since "{arguments.since}".'
    if found["lost"]:
        place = [as_argument(arguments.path)] * (arguments.path != ".")
        command = ["evolvelint", "--select", "memory-loss", "--since", arguments.since, "--fix", "--level", "2", *place]
        yield f"Bring back what was lost with: {shlex.join(command)}"
