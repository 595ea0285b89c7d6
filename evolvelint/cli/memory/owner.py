"""What the owner's commands share: the one workspace that they act on, asking first, and saying what is left."""

from __future__ import annotations

import argparse
import os
import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from evolvelint.cli.arguments import plain_format, sessions_from
from evolvelint.cli.console import emit
from evolvelint.engine.session import Session
from evolvelint.formats.english import counted
from evolvelint.model import UsageError
from evolvelint.reports.arguments import as_argument
from evolvelint.reports.json_report import SCHEMA_VERSION, dumps, plain
from evolvelint.reports.wording import inert

if TYPE_CHECKING:
    from evolvelint.rights.forgetting import Outcome, Survey

_NAMED = 10


def add_path(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", default=".", metavar="PATH", help="the workspace (default: .)")


def add_consent(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--yes", action="store_true", help="do not ask")
    parser.add_argument("--permanent", action="store_true", help="clear our copies too; this cannot be undone")


def only_session(arguments: argparse.Namespace, *, may_be_empty: bool = False) -> Session:
    """These commands act on all of one workspace, so a path that could mean less or more is refused."""
    plain_format(arguments)
    session, *others = sessions_from(arguments, [arguments.path])
    workspace = session.workspace
    if others:
        homes = [it for it in (session, *others) if it.workspace.traits & {"agent-home", "memory-folder"}]
        raise UsageError(f"{arguments.path} holds several workspaces; name one, such as {(homes or others)[0].label}")
    if workspace.scope not in (None, ("memory",)):
        raise UsageError(f"this command acts on a whole workspace; name its folder, {session.label}")
    if not (workspace.kinds or may_be_empty):
        raise UsageError(f"{arguments.path} does not look like an agent's workspace or memory folder")
    return session


def show(lines: Iterable[str], arguments: argparse.Namespace) -> None:
    """For the owner's eyes only, so never in `--output`, and beside a JSON report on standard error."""
    text = "".join(f"{inert(line)}\n" for line in lines)
    if arguments.format != "json":
        emit(text)
    elif not arguments.yes:
        sys.stderr.write(text)


def answer_to(question: str) -> str:
    if not sys.stdin.isatty():
        raise UsageError("nothing was changed: there is no terminal to ask on. Add --yes to go ahead")
    sys.stderr.write(question)
    sys.stderr.flush()
    return sys.stdin.readline().strip().lower()


def report(arguments: argparse.Namespace, lines: Iterable[str], record: dict[str, Any]) -> None:
    if arguments.format == "json":
        emit(dumps(plain({"schema_version": SCHEMA_VERSION, **record})), arguments.output)
    else:
        emit("".join(f"{inert(line)}\n" for line in lines), arguments.output)


def report_removal(
    arguments: argparse.Namespace, survey: Survey, outcome: Outcome, done: str, left: Sequence[str]
) -> int:
    """`done` says what went, and `left` what else may still hold it."""
    beyond = [*left, *_beyond_reach(survey)]
    lines = [*(f"note: {it}" for it in outcome.notices), *(f"not done: {it}" for it in outcome.failed), done]
    if outcome.run_id:
        lines.append(f"To take this back: {command_for(survey.session, 'undo')}")
    if not survey.permanent and (outcome.run_id or survey.runs or survey.kept_copies):
        copies = f" and {some(survey.kept_copies)}" if survey.kept_copies else ""
        lines.append(f"A copy stays in the journal{copies}, until you run this with --permanent.")
    record = {
        "run_id": outcome.run_id,
        "permanent": survey.permanent,
        "changed": [
            {
                "path": it.change.path,
                "lines": sorted({line.line for line in it.lines}),
                "deleted": it.change.new is None,
                "new_path": it.change.new_path,
            }
            for it in outcome.changed
        ],
        "failed": outcome.failed,
        "copies": survey.kept_copies,
        "beyond_reach": beyond,
        "notices": outcome.notices,
    }
    report(arguments, [*lines, "", "Beyond the reach of this command:", *(f"  - {it}" for it in beyond)], record)
    return int(bool(outcome.failed))


def command_for(session: Session, *words: str) -> str:
    return shlex.join(["evolvelint", *words, *[as_argument(session.label)] * (session.label != ".")])


def some(paths: Sequence[str]) -> str:
    return ", ".join(paths[:_NAMED]) + (f", and {len(paths) - _NAMED:,} more" if paths[_NAMED:] else "")


def runs_line(survey: Survey) -> list[str]:
    runs = counted(len(survey.runs), "recorded run")
    return [f"{runs} in .evolvelint/: {some(survey.runs)}"] * bool(survey.runs and survey.permanent)


def _beyond_reach(survey: Survey) -> Iterator[str]:
    session = survey.session
    if kept := survey.credentials_left():
        yield f"credentials that the removed lines pointed to; delete those that nothing else needs: {some(kept)}"
    for folder in filter(os.path.isdir, survey.holdings.outside_folders):
        yield f"the memory that the host keeps for this project in {folder}: run this again with that path"
    if session.git.available:
        yield "git history, here and in every clone and remote: rewrite it with a tool such as git filter-repo"
    else:
        yield "git history and backups of this folder that are kept elsewhere"
    hosts = [host.title for host in session.workspace._targeted_hosts() if not host.is_specification]
    owner = f"the host ({', '.join(hosts)})" if hosts else "the host"
    yield f"the search index and the session transcripts of {owner}; a session that is open now still remembers"
