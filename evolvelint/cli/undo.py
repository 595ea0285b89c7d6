"""`evolvelint undo`."""

from __future__ import annotations

import argparse
from collections.abc import Iterator

from evolvelint import runner
from evolvelint.cli.arguments import plain_format, registry_from, request_from
from evolvelint.cli.console import Terminal, emit
from evolvelint.engine.session import find_workspaces
from evolvelint.fixing.guard import Guard
from evolvelint.fixing.journal import run_ids
from evolvelint.fixing.undo import UndoResult
from evolvelint.formats.english import counted
from evolvelint.reports.json_report import SCHEMA_VERSION, dumps, plain
from evolvelint.reports.wording import inert


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="the workspace (default: .)")
    parser.add_argument("--run", metavar="ID", help="take back this run instead of the latest")
    parser.add_argument("--allow-write", metavar="DIR", action="append", default=[], help="as given to that run")


def execute(arguments: argparse.Namespace) -> int:
    as_json = plain_format(arguments) == "json"
    request, registry = request_from(arguments), registry_from(arguments)
    workspaces = find_workspaces(arguments.paths or ["."], request, registry)
    # A run belongs to one of several workspaces. If it is in none, the first says so.
    workspaces = [it for it in workspaces if arguments.run in run_ids(str(it.root))] or workspaces
    with Terminal("Undoing"):
        results = [
            runner.undo_workspace(
                workspace, request, registry, Guard(workspace.root, arguments.allow_write), arguments.run
            )
            for workspace in workspaces
        ]
    if as_json:
        report = {
            "schema_version": SCHEMA_VERSION,
            "run_id": next((result.run_id for result in results if result.run_id), None),
            "undone": [fix for result in results for fix in result.undone],
            "kept": [{**fix, "reason": it.reason} for result in results for it in result.kept for fix in it.fixes],
            "notices": [notice for result in results for notice in result.notices],
        }
        emit(dumps(plain(report)), arguments.output)
    else:
        emit("".join(f"{inert(line)}\n" for result in results for line in _lines(result)), arguments.output)
    return int(any(result.kept or (result.notices and not result.run_id) for result in results))


def _lines(result: UndoResult) -> Iterator[str]:
    for kept in result.kept:
        for fix in kept.fixes:
            # The file that stood in the way, rather than a backup that the fix happened to make first.
            path = min(fix["paths"], key=lambda path: not kept.reason.startswith(path), default="")
            yield f"kept {path}: {fix['summary']} ({fix['rule']})"
        yield f"  because {kept.reason}"
    yield from (f"note: {notice}" for notice in result.notices)
    if result.run_id is None:
        yield "Nothing was undone." if result.notices else "Nothing to undo."
        return
    if not result.undone:
        yield f"Nothing was undone from run {result.run_id}."
        return
    files = {path for fix in result.undone for path in fix["paths"]}
    stay = sum(len(kept.fixes) for kept in result.kept)
    remainder = f"; {counted(stay, 'fix')} stayed" if stay else ""
    undone = f"{counted(len(result.undone), 'fix')} in {counted(len(files), 'file')}"
    yield f"Undid {undone} from run {result.run_id}{remainder}."
