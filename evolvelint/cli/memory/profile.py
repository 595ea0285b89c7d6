"""`evolvelint memory profile`."""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from evolvelint.cli.arguments import sessions_from
from evolvelint.cli.console import Terminal
from evolvelint.cli.memory import owner
from evolvelint.formats.english import counted
from evolvelint.hosts.trust import DISTRUSTED
from evolvelint.search.sources import outside_folders
from evolvelint.subjects.memory.beliefs.owner import Owner
from evolvelint.subjects.memory.beliefs.statements import Statement
from evolvelint.subjects.memory.files import Memory

configure = owner.add_path


def execute(arguments: argparse.Namespace) -> int:
    workspace = owner.only_session(arguments).workspace
    with Terminal("Reading memory"):
        items = list(Owner(Memory(workspace)).profile())
        for folder in filter(os.path.isdir, outside_folders(workspace)):
            beyond = Owner(Memory(sessions_from(arguments, [str(folder)])[0].workspace)).profile()
            items += (item._replace(path=str(folder / item.path)) for item in beyond)
    paths = dict.fromkeys(item.path for item in items)
    keepers = {host.title: records for host in workspace._targeted_hosts() if (records := host.trust_records())}
    distrust = {
        path: title for title, records in keepers.items() for path in paths if records.trust(path) in DISTRUSTED
    }
    listed = [
        {
            "path": it.path,
            "line": it.line,
            "section": "".join(it.headings[-1:]) or None,
            "text": _text(it),
            "trusted": it.path not in distrust,
        }
        for it in items
    ]
    total = f"{counted(len(items), 'item')} in {counted(len(paths), 'file')}." if items else "Nothing about its owner."
    advice = "Daily notes and archives may hold more: search them with `evolvelint memory recall`."
    lines = _lines(items, distrust, "- " if arguments.format == "markdown" else "  ")
    owner.report(arguments, [*lines, f"{total} {advice}"], {"items": listed})
    return 0


def _text(item: Statement) -> str:
    labels = [parent.rstrip(":：") for parent in item.parents[-1:] if parent.endswith((":", "："))]
    return ": ".join([*labels, item.text])


def _lines(items: Sequence[Statement], distrust: Mapping[str, str], lead: str) -> Iterator[str]:
    for title, group in groupby(items, lambda item: "".join(item.headings[-1:])):
        yield title or "Without a heading"
        for item in group:
            doubt = f" ({distrust[item.path]} distrusts this file)" if item.path in distrust else ""
            yield f"{lead}{item.place}: {_text(item)}{doubt}"
        yield ""
