"""The flags that every command shares, and the sessions that they ask for."""

from __future__ import annotations

import argparse
import os
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn

from evolvelint import __version__
from evolvelint.model import UsageError

# The engine is imported on use: most `hook` calls concern no file of ours.
if TYPE_CHECKING:
    from evolvelint.engine.registry import Registry
    from evolvelint.engine.session import Request, Session

COMMANDS = {
    "check": "say what the agent has lost, and with --fix repair it (the default command)",
    "context": "show what the host will really load, and what it will not",
    "evolve": "run the unattended maintenance pass",
    "undo": "take back the latest run",
    "history": "list the recorded runs",
    "rules": "list the rules and where each comes from",
    "explain": "show a rule's manual page",
    "init": "write a config file, or install the agent skill or the write guard",
    "hook": "answer a Claude Code hook on standard input",
}
_AGENT_FILES = ("AGENTS.md", "CLAUDE.md", "IDENTITY.md", "MEMORY.md", "SKILL.md", "SOUL.md", "TOOLS.md", "USER.md")


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        from evolvelint.engine.suggest import did_you_mean

        advice = ""
        if message.startswith("unrecognized arguments"):
            advice = did_you_mean(message.split()[2].partition("=")[0], self._option_string_actions)
        raise UsageError(message + (advice or f"; see {self.prog} --help"))


def parser_for(command: str) -> Parser:
    listing = "commands:\n" + "".join(f"  {name:9} {summary}\n" for name, summary in COMMANDS.items())
    parser = Parser(
        prog="evolvelint" if command == "check" else f"evolvelint {command}",
        description=COMMANDS[command],
        epilog=listing if command == "check" else None,
        # A fixed width spares argparse importing shutil to measure the terminal.
        formatter_class=partial(argparse.RawDescriptionHelpFormatter, width=100),
        allow_abbrev=False,
    )
    add = parser.add_argument_group("shared options").add_argument
    add("--host", metavar="HOSTS", **names(), help="openclaw, claude-code, codex, agentskills (default: detected)")
    add("--format", default="text", help="text, json, markdown, sarif, github, junit or html")
    add("--output", metavar="FILE", type=_report_file, help="write the report here instead of printing it")
    add("--config", metavar="FILE", help="use this config instead of the workspace's .evolvelint.yaml")
    add("-o", "--option", metavar="RULE.OPTION=VALUE", action="append", default=[], help="set a rule's option")
    add("-p", "--plugin", metavar="MODULE", action="append", default=[], help="load a plugin")
    add("--no-plugins", action="store_true", help="do not load installed plugins")
    add("--no-home", action="store_true", help="judge the folder alone, without the hosts' own config and skills")
    add("--now", metavar="ISO", type=_moment, help="judge ages from this date or time")
    add("-v", "--verbose", action="store_true", help="show every finding, skipped checks and tracebacks")
    add("--version", action="version", version=f"evolvelint {__version__}")
    return parser


def names() -> dict[str, Any]:
    """How to declare a flag that takes a comma-separated list and may be repeated."""
    return {"type": _split, "action": "extend", "default": []}


def registry_from(arguments: argparse.Namespace) -> Registry:
    from evolvelint.engine.registry import Registry

    return Registry(arguments.plugin, autoload=not arguments.no_plugins)


def request_from(arguments: argparse.Namespace, **more: Any) -> Request:
    from evolvelint.engine.session import Request

    options = {}
    for setting in arguments.option:
        from evolvelint.engine.options import Typed

        key, equals, value = setting.partition("=")
        if not equals:
            raise UsageError(f"-o takes RULE.OPTION=VALUE, as in memory-size.keep_days=14, not '{setting}'")
        options[key] = Typed(value)
    chosen = {"config": arguments.config, "now": arguments.now, "home": not arguments.no_home}
    return Request(hosts=arguments.host, options=options, **chosen, **more)


def sessions_from(arguments: argparse.Namespace, paths: Sequence[str], **more: Any) -> list[Session]:
    """One session for each workspace behind `paths`. `more` holds further fields of the request."""
    from evolvelint.engine.session import open_sessions

    return open_sessions(paths, request_from(arguments, **more), registry_from(arguments))


def checked_registry(arguments: argparse.Namespace) -> Registry:
    """For a command that lints nothing, and so would let a slip in a shared flag pass."""
    from evolvelint.engine.session import Session
    from evolvelint.engine.workspace import empty_workspace

    return Session(empty_workspace(), request_from(arguments), registry_from(arguments)).registry


def plain_format(arguments: argparse.Namespace) -> str:
    """For a command that lists things, where the formats made for findings do not apply."""
    if arguments.format not in ("text", "json", "markdown"):
        raise UsageError(f"this command prints text, json or markdown, not '{arguments.format}'")
    return str(arguments.format)


def _split(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _report_file(path: str) -> str:
    """No journal stands behind a report, so a slip must not put one in place of the agent's own files."""
    if os.path.basename(path) in _AGENT_FILES and os.path.exists(path):
        raise argparse.ArgumentTypeError(f"the report would overwrite {path}")
    return path


def _moment(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"'{text}' is not an ISO date or time, such as 2026-12-25T09:00") from None
