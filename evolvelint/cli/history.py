"""`evolvelint history`."""

from __future__ import annotations

import argparse
from collections import Counter
from typing import Any

from evolvelint import portable
from evolvelint.cli.arguments import checked_registry, plain_format, request_from
from evolvelint.cli.console import emit
from evolvelint.engine.session import find_workspaces
from evolvelint.fixing.guard import JOURNAL_FOLDER
from evolvelint.fixing.journal import Journal, JournalError, run_ids
from evolvelint.formats.english import counted
from evolvelint.reports.json_report import SCHEMA_VERSION, dumps, plain
from evolvelint.reports.wording import inert


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", default=".", metavar="PATH", help="the workspace (default: .)")


def execute(arguments: argparse.Namespace) -> int:
    style = plain_format(arguments)
    workspaces = find_workspaces([arguments.path], request_from(arguments), checked_registry(arguments))
    roots = [portable.text(workspace.root) for workspace in workspaces]
    named = [(root, _describe(root, id)) for root in roots for id in reversed(run_ids(root))]
    runs = [run | {"workspace": portable.relpath(root)} if roots[1:] else run for root, run in named]
    if style == "json":
        emit(dumps(plain({"schema_version": SCHEMA_VERSION, "runs": runs})), arguments.output)
    else:
        lines = [("- " if style == "markdown" else "") + inert(_line(run)) for run in runs]
        emit("\n".join(lines or ["No runs are recorded."]) + "\n", arguments.output)
    return 0


def _describe(root: str, id: str) -> dict[str, Any]:
    run: dict[str, Any] = {"run_id": id, "time": None, "status": "unreadable", "fixes": []}
    try:
        journal = Journal.load(root, id)
    except JournalError:
        return run
    status = {"done": "applied"}.get(journal.state, journal.state)
    if journal.unfinished:
        status = "unfinished"
    elif status != "applied" and any(group.applied for group in journal.groups):
        status = f"partly {status}"
    whole = {it.group for it in journal.attempts if it.ok and it.step == len(journal.groups[it.group].steps) - 1}
    fixes = [fix for number in sorted(whole) for fix in journal.groups[number].fixes]
    return run | {
        "time": journal.time,
        "status": status,
        "fixes": fixes,
        "report": f"{JOURNAL_FOLDER}/runs/{id}/report.md",
    }


def _line(run: dict[str, Any]) -> str:
    rules = ", ".join(f"{rule} {times}" for rule, times in Counter(fix["rule"] for fix in run["fixes"]).items())
    fixes = counted(len(run["fixes"]), "fix") + (f" in {run['workspace']}" if "workspace" in run else "")
    return f"{run['run_id']}  {run['status']:<13} {fixes}{f': {rules}' if rules else ''}"
