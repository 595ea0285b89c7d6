"""`evolvelint explain`."""

from __future__ import annotations

import argparse

from evolvelint.cli.arguments import checked_registry, plain_format
from evolvelint.cli.console import emit
from evolvelint.reports.json_report import SCHEMA_VERSION, dumps
from evolvelint.reports.manual import describe_rule, host_limits, manual_page


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="a rule's id, as `evolvelint rules` lists it")


def execute(arguments: argparse.Namespace) -> int:
    style, registry = plain_format(arguments), checked_registry(arguments)
    rule, limits = describe_rule(registry, arguments.id), host_limits(registry, arguments.id)
    if style == "json":
        emit(dumps({"schema_version": SCHEMA_VERSION, **rule, "limits": limits}), arguments.output)
    else:
        title = f"# {arguments.id}\n\n" if style == "markdown" else f"{arguments.id}: "
        emit(title + "\n".join(manual_page(rule, limits)) + "\n", arguments.output)
    return 0
