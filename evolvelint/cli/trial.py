"""`evolvelint trial`: a draft skill's own checks in a sandbox, and the owner's reset of the circuit breaker."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from evolvelint.cli.arguments import plain_format, sessions_from
from evolvelint.cli.console import Terminal, emit
from evolvelint.engine.lint import run_pass
from evolvelint.engine.session import Session
from evolvelint.engine.workspace import Workspace
from evolvelint.fixing import system
from evolvelint.fixing.breaker import Breaker
from evolvelint.model import UsageError
from evolvelint.reports import trial as report
from evolvelint.trial.checks import checks_of, shell_check
from evolvelint.trial.run import run_trial
from evolvelint.trial.sandbox import Limits, Outcome

_LOADING_RULES = ("skill-frontmatter", "skill-description", "skill-name")


def configure(parser: argparse.ArgumentParser) -> None:
    add, default = parser.add_argument, Limits()
    add("folder", nargs="?", metavar="SKILL_FOLDER", help="the draft skill; with --reset, the workspace")
    add("--check", metavar="COMMAND", action="append", default=[], help="run this instead of the skill's own checks")
    add("--workspace", metavar="PATH", help="the workspace to copy (default: the one that holds the skill)")
    add("--timeout", metavar="SECONDS", type=_positive, default=default.seconds, help="for each check (default: 60)")
    add("--memory", metavar="MB", type=_positive, default=default.memory_mb, help="for each check (default: 1024)")
    add("--reset", action="store_true", help="close the circuit breaker; only the owner can, at a terminal")


def execute(arguments: argparse.Namespace) -> int:
    system.require_unix("a trial")
    render = report.as_json if plain_format(arguments) == "json" else report.as_text
    if arguments.reset:
        return _reset(_root(arguments, sessions_from(arguments, [arguments.folder or "."])[0]))
    if not arguments.folder:
        raise UsageError("name a skill's folder, as in: evolvelint trial skills/my-draft")
    named = Path(arguments.folder)
    skill = (named.parent if named.name == "SKILL.md" else named).resolve()
    if not (skill / "SKILL.md").is_file():
        raise UsageError(f"'{arguments.folder}' holds no SKILL.md")
    session = sessions_from(arguments, [str(skill)])[0]
    root = _root(arguments, session)
    breaker = Breaker(root)
    if notice := breaker.notice:
        raise UsageError(notice)
    if not (checks := list(map(shell_check, arguments.check)) or checks_of(Workspace(skill))):
        raise UsageError("the skill has no checks: add check.sh, tests/test_NAME.py or a `checks` list, or use --check")
    limits = Limits(arguments.timeout, arguments.memory)
    with Terminal("Running the checks"):
        trial = run_trial(skill if _is_private(root) else root, skill, checks, limits)
        errors = (it for it in run_pass(session, only=_LOADING_RULES).findings if it.severity == "error")
    trial.outcomes[:0] = [("SKILL.md", Outcome(it.message, "")) for it in errors]
    breaker.record("trial", trial.passed)
    emit(render(trial, breaker.notice), arguments.output)
    return int(not trial.passed)


def _root(arguments: argparse.Namespace, session: Session) -> Path:
    if arguments.workspace and not Path(arguments.workspace).is_dir():
        raise UsageError(f"no such folder: '{arguments.workspace}'")
    return Path(arguments.workspace or session.workspace.root).resolve()


def _is_private(root: Path) -> bool:
    """The home, and a host's own folder in it, hold logins and transcripts. Of those only the skill is copied."""
    home = Path.home().resolve()
    return home.is_relative_to(root) or (root.parent == home and root.name.startswith("."))


def _reset(root: Path) -> int:
    breaker = Breaker(root)
    if not (cause := breaker.cause):
        emit("Self-made changes are not stopped here.\n")
        return 0
    if not sys.stdin.isatty():
        raise UsageError("only the owner resets the circuit breaker, at a terminal")
    sys.stderr.write(f"Self-made changes are stopped, because {cause}. Type 'reset' to resume them: ")
    sys.stderr.flush()
    if sys.stdin.readline().strip() != "reset":
        raise UsageError("not confirmed, so they stay stopped")
    breaker.reset()
    emit("Self-made changes may go on.\n")
    return 0


def _positive(text: str) -> int:
    if not (text.isascii() and text.isdigit() and 0 < int(text) <= 1_000_000):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from 1 to 1,000,000")
    return int(text)
