"""`evolvelint evolve`: the unattended pass."""

from __future__ import annotations

import argparse
import os
from contextlib import suppress

from evolvelint import runner
from evolvelint.cli.arguments import registry_from, request_from
from evolvelint.cli.console import Terminal, emit
from evolvelint.cli.destinations import destinations
from evolvelint.engine import crashes, since
from evolvelint.engine.registry import BUILT_IN
from evolvelint.engine.session import Session, open_sessions, require_baselines
from evolvelint.engine.workspace import Workspace
from evolvelint.fixing import news, system
from evolvelint.fixing import passes as fixing_passes
from evolvelint.fixing.breaker import Breaker
from evolvelint.fixing.draft import Refused
from evolvelint.fixing.first_run import FirstRun
from evolvelint.fixing.fix import Fix
from evolvelint.fixing.guard import Guard
from evolvelint.fixing.logs import append_to_log
from evolvelint.fixing.planner import Policy
from evolvelint.model import UsageError
from evolvelint.reports import verification
from evolvelint.reports.arguments import as_argument
from evolvelint.reports.evolution import Evolution, Pace, as_json, concerns_a_skill, memory_sizes
from evolvelint.reports.evolution_chat import HEADINGS, chat_message, error_lines, log_entry
from evolvelint.reports.formats import renderer
from evolvelint.reports.result import Result
from evolvelint.subjects.memory.files import Memory

_LOG_FOLDER = "memory/evolution"
_ERRORS_LOG = f"{_LOG_FOLDER}/errors.log"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("path", nargs="?", default=".", metavar="PATH", help="the workspace (default: .)")
    add("--deep", action="store_true", help="apply L1 fixes too, such as compacting memory")
    add("--quiet", action="store_true", help="for a scheduler: print only news, and exit 0 whatever was found")
    add("--since", metavar="WHEN", help="look for lost memory since then (default: the previous pass)")
    add("--lang", choices=tuple(HEADINGS), default="en", help="the language of the headings")
    add("--allow-write", metavar="DIR", action="append", default=[], help="let fixes write in this folder too")
    add(
        "--fail-on", choices=("error", "warning", "info", "never"), default="error", help="what makes the exit status 1"
    )


def execute(arguments: argparse.Namespace) -> int:
    system.require_unix()
    reports = destinations(arguments)
    if any(it.format == "html" for it in reports):
        raise UsageError("the HTML page names headings of profile files, which a pass never does; use check for it")
    registry = registry_from(arguments)
    renderers = {it.format: renderer(it.format, registry) for it in reports}
    with Terminal("Checking") as terminal:
        request = request_from(arguments, since=arguments.since, progress=terminal.progress)
        sessions = open_sessions([arguments.path], request, registry)
        require_baselines(sessions)
        passes = [_evolve(session, arguments) for session in sessions]
    if arguments.quiet:
        passes = [one for one, session in zip(passes, sessions, strict=True) if _is_worth_telling(one, session)]
    # Combining adds to the first result, so it is done once, and after the reports of the single passes.
    combined = None
    for name, output in sorted(reports, key=lambda it: it.format not in ("json", "text", "markdown")):
        if not passes:
            text = ""
        elif name == "json":
            text = as_json(passes)
        elif name in ("text", "markdown"):
            text = "\n".join(chat_message(one, arguments.lang) for one in passes)
        else:
            combined = combined or runner.combined(one.shown for one in passes)
            text = renderers[name](combined)
        emit(text, output)
    # A scheduler disables a job that keeps failing, and a finding may stay for weeks.
    return 0 if arguments.quiet else max(one.exit_code(arguments.fail_on) for one in passes)


def _evolve(session: Session, arguments: argparse.Namespace) -> Evolution:
    workspace = session.workspace
    guard = Guard(workspace.root, arguments.allow_write)
    level = min(int(arguments.deep), session.config.max_auto_level)
    sizes = memory_sizes(workspace)
    if not arguments.since:
        _look_back_to_previous_pass(session)
    breaker = Breaker(workspace.root)
    is_stopped = bool(breaker.cause)
    try:
        policy = Policy(level, refuse=_unless_outside_skills)
        result = runner.check_workspace(session) if is_stopped else runner.fix_workspace(session, policy, guard)
    except Exception as error:
        # Nobody is watching, so even a pass that could not run leaves a report and a line in the log.
        result = Result(session.now)
        result.errors.append(crashes.crash_of(error, "", BUILT_IN, ""))
    session.refresh()
    has_losses = session.git._period and any(it.rule == "memory-loss" for it in result.findings)
    flags = _repeated(arguments) + (["--since", str(session.git._period)] if has_losses else [])
    evolution = Evolution(session, result, Pace(level, arguments.deep), sizes, flags)
    evolution.is_stopped = is_stopped
    _count_attempt(evolution, breaker)
    if session.request.home and not arguments.since:
        _record_pass(evolution, session, result)
    if arguments.deep:
        _verify(evolution, session, guard, arguments.lang)
    path = f"{_LOG_FOLDER}/{session.now:%Y-%m}.md"
    if _keeps_logs(workspace) and not FirstRun(session).objection([path]):
        in_full = _may_quote(evolution, session, guard, path)
        sources = [status for it in evolution.sources if (status := session.workspace.stat(it))]
        evolution.log = _append(evolution, guard, path, log_entry(evolution, arguments.lang, in_full), sources)
        if failures := error_lines(evolution, session.workspace.read(_ERRORS_LOG).text):
            evolution.errors_log = _append(evolution, guard, _ERRORS_LOG, failures, sources)
    return evolution


def _is_worth_telling(evolution: Evolution, session: Session) -> bool:
    """A change, or an error or failure that the last quiet pass did not have. A stopped pass speaks only once."""
    if evolution.is_stopped:
        return bool(evolution.alert)
    return news.has_news(session.workspace.root, evolution.faults) or bool(evolution.applied or evolution.alert)


def _verify(evolution: Evolution, session: Session, guard: Guard, lang: str) -> None:
    checked = verification.Verification(session)
    evolution.troubles += [f"memory could not be verified: {crash.rule} crashed" for crash in checked.crashes]
    path, text = checked.report(lang)
    if checked.findings and not FirstRun(session).objection([path]):
        sources = [status for it in checked.files if (status := session.workspace.stat(it))]
        evolution.verification = _append(evolution, guard, path, text, sources) if text else path


def _look_back_to_previous_pass(session: Session) -> None:
    if when := fixing_passes.previous_pass(session.workspace, session.git, _LOG_FOLDER, home=session.request.home):
        with suppress(UsageError):  # the clock has been set back
            session.git = since.git_since(session.workspace.root, when, session.now)


def _record_pass(evolution: Evolution, session: Session, result: Result) -> None:
    """Commits that this pass could not look at are left to the next."""
    missed = {it.rule for it in result.unchecked} | {it.rule for it in result.errors}
    if missed.isdisjoint({"memory-loss", ""}) or session.git._is_shallow:
        try:
            fixing_passes.record_pass(session.git, session.now)
        except OSError as error:
            evolution.troubles.append(f"the place of this pass in git could not be saved: {error.strerror}")


def _count_attempt(evolution: Evolution, breaker: Breaker) -> None:
    """A pass that tried no fix neither fails nor succeeds."""
    statuses = {fix.status for fix in evolution.shown.fixes}
    try:
        if statuses & {"applied", "failed"}:
            breaker.record("evolve", "failed" not in statuses)
        evolution.alert = breaker.notice if breaker.must_tell_owner() else None
    except OSError as error:
        evolution.troubles.append(f"the count of failures could not be saved: {error.strerror}")


def _unless_outside_skills(fix: Fix) -> str | None:
    return "an unattended pass never edits a skill" if concerns_a_skill(fix) else None


def _keeps_logs(workspace: Workspace) -> bool:
    """An agent's own workspace. A code project, a skill collection or a data folder is given no `memory/`."""
    if "agent-home" in workspace.traits or "mind" in workspace.kinds:
        return True
    signs = workspace.entries("memory").keys() & {"MEMORY.md", "evolution"}
    return bool("project" in workspace.traits and (signs or Memory(workspace).typed_layout))


def _may_quote(evolution: Evolution, session: Session, guard: Guard, log: str) -> bool:
    """Findings quote headings and links. The host searches the log and trusts it, and git may publish it."""
    if not all(map(guard.trust.is_trusted_text, evolution.quoted)):
        return False
    memories = evolution.quoted & {resize.path for resize in evolution.memory}
    ignored = session.git.ignored({*memories, log}) if memories else set()
    return not ignored or log in ignored


def _append(evolution: Evolution, guard: Guard, path: str, text: str, sources: list[os.stat_result]) -> str | None:
    try:
        append_to_log(guard, path, text, sources)
    except (Refused, OSError) as error:
        evolution.troubles.append(f"{path} could not be written: {getattr(error, 'strerror', None) or error}")
        return None
    return path


def _repeated(arguments: argparse.Namespace) -> list[str]:
    """What a suggested command must say again to see the same findings."""
    config = arguments.config and as_argument(str(arguments.config))
    flags = {"--host": arguments.host, "--config": [config], "-o": arguments.option, "-p": arguments.plugin}
    return [word for flag, values in flags.items() for value in values if value for word in (flag, value)]
