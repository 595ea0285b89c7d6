"""The flags that every command shares, and the sessions that they ask for."""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any, NoReturn

from evolvelint import __version__
from evolvelint.builtin import CATALOGUE
from evolvelint.engine import options, registry, session, suggest, workspace
from evolvelint.engine.catalogue import Command
from evolvelint.model import UsageError
from evolvelint.subjects.agent_files import TEXTS, names_of

_ABOUT = """Say what an AI agent's workspace has lost, and repair it. The options below are those of `check`;
`evolvelint COMMAND --help` lists another command's."""
_FIRST_STEPS = """first steps, in your agent's workspace or project:
  evolvelint                       see what is wrong
  evolvelint --diff --level 1      see the repairs, and write nothing
  evolvelint --fix --level 1       make them; `evolvelint undo` takes them back
  evolvelint init --skill --hook   set up the agent skill and the write guard"""


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        advice = ""
        if message.startswith("unrecognized arguments"):
            advice = suggest.did_you_mean(message.split()[2].partition("=")[0], self._option_string_actions)
        raise UsageError(message + (advice or f"; see {self.prog} --help"))


class _Help(argparse.RawDescriptionHelpFormatter):
    def add_usage(self, usage: Any, actions: Any, groups: Any, prefix: Any = None) -> None:
        """Leaves out the optional flags, which are listed right below."""
        super().add_usage(usage, [it for it in actions if it.required or not it.option_strings], [], prefix)


class MarkedPath(str):
    """A word after `--`, with `./` put before it so that argparse does not take it for a flag."""


class _ReportFlag(argparse.Action):
    """Stores the last value, as for any flag, and keeps the order of all for the commands that make several reports."""

    def __call__(self, parser: Any, namespace: argparse.Namespace, values: Any, option_string: Any = None) -> None:
        setattr(namespace, self.dest, values)
        namespace.report_flags = [*namespace.report_flags, (self.dest, values)]


def as_typed(word: str) -> str:
    """The type of an argument that is text and no path."""
    return word.removeprefix("./") if isinstance(word, MarkedPath) else word


def parser_for(command: str, commands: Mapping[str, Command] = CATALOGUE.commands) -> Parser:
    width = max(map(len, commands)) + 1
    listing = "commands:\n" + "".join(f"  {name:{width}} {it.summary}\n" for name, it in commands.items())
    flags = "[COMMAND] [options]" if command == "check" else "[options]"
    parser = Parser(
        prog="evolvelint" if command == "check" else f"evolvelint {command}",
        description=f"{_ABOUT}\n\n{listing}" if command == "check" else commands[command].summary,
        epilog=_FIRST_STEPS if command == "check" else None,
        # A fixed width spares argparse importing shutil to measure the terminal.
        formatter_class=lambda prog: _Help(f"{prog} {flags}", width=100),
        allow_abbrev=False,
    )
    add = parser.add_argument_group("shared options").add_argument
    add("--host", metavar="HOSTS", **names(), help="the hosts to judge for (default: detected)")
    parser.set_defaults(report_flags=[])
    add("--format", action=_ReportFlag, default="text", help="text, json, markdown, sarif, github, junit or html")
    add(
        "--output",
        metavar="FILE",
        action=_ReportFlag,
        type=_report_file,
        help="write the report here; for several, repeat it with --format",
    )
    add("--config", metavar="FILE", help="use this config instead of the workspace's .evolvelint.yaml")
    add("-o", "--option", metavar="RULE.OPTION=VALUE", action="append", default=[], help="set a rule's option")
    _add_plugin_flags(add)
    add("--no-home", action="store_true", help="judge the folder alone, without the hosts' own config and skills")
    add("--now", metavar="ISO", type=_moment, help="judge ages from this date or time")
    add("-v", "--verbose", action="store_true", help="show every finding, skipped checks and tracebacks")
    add("--version", action="version", version=f"evolvelint {__version__}")
    return parser


def names() -> dict[str, Any]:
    """How to declare a flag that takes a comma-separated list and may be repeated."""
    return {"type": _split, "action": "extend", "default": []}


def registry_from(arguments: argparse.Namespace) -> registry.Registry:
    return registry.Registry(arguments.plugin, autoload=not arguments.no_plugins)


def plugin_registry(argv: Sequence[str]) -> registry.Registry:
    """The plugins of a command line whose command is not known yet."""
    parser = Parser(add_help=False, allow_abbrev=False)
    _add_plugin_flags(parser.add_argument)
    return registry_from(parser.parse_known_args(argv)[0])


def request_from(arguments: argparse.Namespace, **more: Any) -> session.Request:
    values = {}
    for setting in arguments.option:
        key, equals, value = setting.partition("=")
        if not equals:
            raise UsageError(f"-o takes RULE.OPTION=VALUE, as in memory-size.keep_days=14, not '{setting}'")
        values[key] = options.Typed(value)
    chosen = {"config": arguments.config, "now": arguments.now, "home": not arguments.no_home}
    return session.Request(hosts=arguments.host, options=values, **chosen, **more)


def sessions_from(arguments: argparse.Namespace, paths: Sequence[str], **more: Any) -> list[session.Session]:
    """One session for each workspace behind `paths`. `more` holds further fields of the request."""
    return session.open_sessions(paths, request_from(arguments, **more), registry_from(arguments))


def checked_registry(arguments: argparse.Namespace) -> registry.Registry:
    """For a command that lints nothing, and so would let a slip in a shared flag pass."""
    return session.Session(workspace.empty_workspace(), request_from(arguments), registry_from(arguments)).registry


def plain_format(arguments: argparse.Namespace) -> str:
    """For a command that lists things, where the formats made for findings do not apply."""
    if arguments.format not in ("text", "json", "markdown"):
        raise UsageError(f"this command prints text, json or markdown, not '{arguments.format}'")
    return str(arguments.format)


def _add_plugin_flags(add: Callable[..., object]) -> None:
    add("-p", "--plugin", metavar="MODULE", action="append", default=[], help="load a plugin")
    add("--no-plugins", action="store_true", help="do not load installed plugins")


def _split(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _report_file(path: str) -> str:
    """No journal stands behind a report, so a slip must not put one in place of the agent's own files."""
    if path.endswith(".md") and os.path.exists(path):
        kinds = registry.Registry(autoload=False).kinds.values()
        if os.path.basename(path) in {"SKILL.md", *names_of(kinds, *TEXTS)}:
            raise argparse.ArgumentTypeError(f"the report would overwrite {path}")
    return path


def _moment(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"'{text}' is not an ISO date or time, such as 2026-12-25T09:00") from None
