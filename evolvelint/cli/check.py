"""`evolvelint [check]`, with `--fix` and `--diff`."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable, Container
from contextlib import redirect_stdout
from typing import TYPE_CHECKING

from evolvelint import runner
from evolvelint.cli import accepting
from evolvelint.cli.arguments import names, registry_from, request_from
from evolvelint.cli.console import Terminal, emit, shown_diff, wants_colour
from evolvelint.cli.destinations import destinations
from evolvelint.engine import baseline
from evolvelint.engine.plugins import Plugins
from evolvelint.engine.session import Session, open_sessions, require_baselines
from evolvelint.fixing import guard, planner
from evolvelint.model import Edit, Finding, UsageError
from evolvelint.reports import text
from evolvelint.reports.arguments import as_argument
from evolvelint.reports.formats import renderer
from evolvelint.reports.result import Result

if TYPE_CHECKING:
    from evolvelint.fixing.fix import Fix


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "paths",
        nargs="*",
        metavar="PATH",
        help="a workspace, a skill collection, a memory folder or files (default: .)",
    )
    add("--select", metavar="IDS", **names(), help="run only these rules: comma-separated ids or globs")
    add("--ignore", metavar="IDS", **names(), help="do not run these rules")
    add(
        "--fail-on", choices=("error", "warning", "info", "never"), default="error", help="what makes the exit status 1"
    )
    add("--since", metavar="WHEN", help='look for lost memory in every commit since a commit, a date or "3 weeks ago"')
    add("--baseline", metavar="FILE", help="leave out the findings accepted in this file (default: the config's)")
    add("--no-baseline", action="store_true", help="report the accepted findings too")
    add(
        "--write-baseline",
        metavar="FILE",
        nargs="?",
        const=True,
        help="accept today's findings, here or in the config's baseline",
    )
    add = parser.add_argument_group("fixing").add_argument
    add("--fix", action="store_true", help="apply the fixes up to --level")
    add(
        "--level", type=int, choices=(0, 1, 2), help="0: no word changes (default); 1: discards nothing; 2: a judgement"
    )
    add("--yes", action="store_true", help="approve the fixes above max_auto_level without asking")
    add("--diff", action="store_true", help="print the plan for --level and write nothing")
    add("--unfixable", metavar="IDS", **names(), help="report these rules but never fix them")
    add("--allow-write", metavar="DIR", action="append", default=[], help="let fixes write in this folder too")
    add("--in-place", action="store_true", help="skip fixes that create or move a file")
    add("--exit-non-zero-on-fix", action="store_true", help="exit 1 after any change")


def execute(arguments: argparse.Namespace) -> int:
    if arguments.write_baseline and (arguments.baseline or arguments.fix or arguments.diff):
        raise UsageError("--write-baseline cannot be combined with --baseline, --fix or --diff")
    if arguments.baseline and arguments.no_baseline:
        raise UsageError("--baseline cannot be combined with --no-baseline")
    reports = destinations(arguments)
    registry = registry_from(arguments)
    renderers = {it.format: renderer(it.format, registry) for it in reports}
    terminal = Terminal()
    request = request_from(
        arguments,
        select=arguments.select,
        ignore=arguments.ignore,
        since=arguments.since,
        baseline=_baseline(arguments),
        progress=terminal.progress if sys.stderr.isatty() else None,
    )
    # A rule that prints would spoil a report that a program reads.
    with terminal, redirect_stdout(sys.stderr):
        sessions = open_sessions(arguments.paths or ["."], request, registry)
        named = None if arguments.write_baseline is True else arguments.write_baseline
        to_write = accepting.targets(sessions, named) if arguments.write_baseline else {}
        require_baselines(sessions)
        fork = terminal.fork if _may_fork(renderers) else None
        result = runner.combined([_run(session, arguments, terminal, fork) for session in sessions])
    if arguments.level is not None and not (arguments.fix or arguments.diff):
        result.notices.append("--level changes nothing without --fix or --diff")
    if arguments.write_baseline:
        return accepting.write(result, to_write)
    for name, output in reports:
        emit(_as_text(result, arguments, output) if name == "text" else renderers[name](result), output)
    return result.exit_code(arguments.fail_on) or int(arguments.exit_non_zero_on_fix and result.run_id is not None)


def _may_fork(formats: Container[str]) -> bool:
    """The HTML page shows each fix whole, and a plugin may count on seeing every subject."""
    has_cores = sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1
    return has_cores and "html" not in formats and not Plugins.any_loaded


def _run(session: Session, arguments: argparse.Namespace, terminal: Terminal, fork: Callable[[], int] | None) -> Result:
    unfixable = tuple(filter(session.knows, arguments.unfixable))
    if not arguments.fix and not arguments.diff:
        return runner.check_workspace(session, unfixable, fork)
    can_ask = sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
    approve = (lambda fix: True) if arguments.yes else terminal.approve if can_ask else None
    policy = planner.Policy(arguments.level or 0, approve, _unless_in_place if arguments.in_place else None, unfixable)
    act = runner.preview_workspace if arguments.diff else runner.fix_workspace
    return act(session, policy, guard.Guard(session.workspace.root, arguments.allow_write))


def _unless_in_place(fix: Fix) -> str | None:
    in_place = all(isinstance(operation, Edit) for operation in (*fix.operations, *fix._added))
    return None if in_place and len(fix.paths) == 1 else "it is not an edit to one file, and --in-place was given"


def _baseline(arguments: argparse.Namespace) -> Callable[[list[Finding]], list[Finding]] | None:
    """None leaves the choice to the config."""
    if arguments.no_baseline or arguments.write_baseline:
        return list
    return baseline.filter_of(arguments.baseline) if arguments.baseline else None


def _as_text(result: Result, arguments: argparse.Namespace, output: str | None) -> str:
    colour = wants_colour(output)
    if arguments.diff:
        return shown_diff(result.diff, colour) + text.render_plan(result, arguments.level or 0, colour=colour)
    repeated = _repeated(arguments) if result.findings else []
    return text.render(result, colour=colour, verbose=arguments.verbose, arguments=repeated)


def _repeated(arguments: argparse.Namespace) -> list[str]:
    """The arguments of this run that a suggested command needs to see the same findings."""
    from shlex import quote

    words = []
    for flag in ("host", "select", "ignore", "unfixable"):
        words += [f"--{flag}", ",".join(values)] if (values := getattr(arguments, flag)) else []
    for flag in ("config", "baseline"):
        words += [f"--{flag}", as_argument(value)] if (value := getattr(arguments, flag)) else []
    for flag, values in (("-o", arguments.option), ("-p", arguments.plugin)):
        words += [word for value in values for word in (flag, value)]
    words += [word for folder in arguments.allow_write for word in ("--allow-write", as_argument(folder))]
    words += ["--since", arguments.since] if arguments.since else []
    words += ["--no-baseline"] if arguments.no_baseline else []
    words += ["--no-home"] if arguments.no_home else []
    words += ["--now", arguments.now.isoformat()] if arguments.now else []
    return [quote(word) for word in (*words, *(arguments.paths if arguments.paths != ["."] else []))]
