"""`evolvelint [check]`, with `--fix` and `--diff`."""

from __future__ import annotations

import argparse
import os
import sys
from contextlib import redirect_stdout
from functools import partial
from typing import TYPE_CHECKING, Any

from evolvelint import runner
from evolvelint.cli.arguments import names, registry_from, request_from
from evolvelint.cli.console import Terminal, emit, shown_diff, wants_colour
from evolvelint.engine import baseline
from evolvelint.engine.session import Session, open_sessions
from evolvelint.fixing import guard, planner
from evolvelint.formats import english
from evolvelint.model import Edit, UsageError
from evolvelint.reports import text, wording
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
    add("--baseline", metavar="FILE", help="leave out the findings accepted in this file")
    add("--write-baseline", metavar="FILE", help="accept today's findings")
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
    if (output := arguments.output) and not any(
        os.access(it, os.W_OK) for it in (output, os.path.dirname(output) or ".")
    ):
        raise UsageError(f"cannot write {output}: its folder is missing or read-only")
    if arguments.write_baseline:
        _require_replaceable(arguments.write_baseline)
    registry = registry_from(arguments)
    render = renderer(arguments.format, registry)
    terminal = Terminal()
    request = request_from(
        arguments,
        select=arguments.select,
        ignore=arguments.ignore,
        since=arguments.since,
        baseline=_baseline(arguments.baseline),
        progress=terminal.progress if sys.stderr.isatty() else None,
    )
    try:
        # A rule that prints would spoil a report that a program reads.
        with redirect_stdout(sys.stderr):
            sessions = open_sessions(arguments.paths or ["."], request, registry)
            result = runner.combined([_run(session, arguments, terminal) for session in sessions])
    finally:
        terminal.close()
    if arguments.level is not None and not (arguments.fix or arguments.diff):
        result.notices.append("--level changes nothing without --fix or --diff")
    if arguments.write_baseline:
        return _write_baseline(result, arguments.write_baseline)
    emit(_as_text(result, arguments) if arguments.format == "text" else render(result), arguments.output)
    return result.exit_code(arguments.fail_on) or int(arguments.exit_non_zero_on_fix and result.run_id is not None)


def _run(session: Session, arguments: argparse.Namespace, terminal: Terminal) -> Result:
    unfixable = tuple(filter(session.knows, arguments.unfixable))
    if not arguments.fix and not arguments.diff:
        return runner.check_workspace(session, unfixable)
    can_ask = sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
    approve = (lambda fix: True) if arguments.yes else terminal.approve if can_ask else None
    policy = planner.Policy(arguments.level or 0, approve, _unless_in_place if arguments.in_place else None, unfixable)
    act = runner.preview_workspace if arguments.diff else runner.fix_workspace
    return act(session, policy, guard.Guard(session.workspace.root, arguments.allow_write))


def _unless_in_place(fix: Fix) -> str | None:
    in_place = all(isinstance(operation, Edit) for operation in (*fix.operations, *fix._added))
    return None if in_place and len(fix.paths) == 1 else "it is not an edit to one file, and --in-place was given"


def _baseline(path: str | None) -> Any:
    if not path:
        return None
    return partial(baseline.beyond_baseline, accepted=baseline.read_baseline(path))


def _require_replaceable(path: str) -> None:
    """`--write-baseline notes.md` reads as if it named a file to accept the findings of."""
    # A file that is named like a baseline may be replaced even if damaged, as by a merge.
    if os.path.isfile(path) and os.path.getsize(path) and "baseline" not in os.path.basename(path):
        try:
            baseline.read_baseline(path)
        except UsageError:
            raise UsageError(f"--write-baseline would overwrite {path}, which is not a baseline") from None


def _write_baseline(result: Result, path: str) -> int:
    if result.errors:
        culprit = wording.inert(result.errors[0].rule or result.errors[0].plugin)
        emit(f"No baseline was written, because {culprit} crashed.\n")
        return result.exit_code()
    emit(baseline.baseline_text(result.findings, several_workspaces=len(result.workspaces) > 1), path)
    emit(
        wording.inert(
            f"Accepted {english.counted(len(result.findings), 'finding')}. Report only new ones with: --baseline {path}"
        )
        + "\n"
    )
    return 0


def _as_text(result: Result, arguments: argparse.Namespace) -> str:
    colour = wants_colour(arguments.output)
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
    words += ["--no-home"] if arguments.no_home else []
    words += ["--now", arguments.now.isoformat()] if arguments.now else []
    return [quote(word) for word in (*words, *(arguments.paths if arguments.paths != ["."] else []))]
