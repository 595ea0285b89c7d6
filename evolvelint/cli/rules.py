"""`evolvelint rules`."""

from __future__ import annotations

import argparse
import sys

from evolvelint.cli.arguments import checked_registry, plain_format
from evolvelint.cli.console import emit
from evolvelint.engine.registry import Registry
from evolvelint.reports import config_schema
from evolvelint.reports.json_report import SCHEMA_VERSION, dumps
from evolvelint.reports.manual import describe_rule
from evolvelint.reports.wording import inert


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--schema", action="store_true", help="print a JSON Schema of .evolvelint.yaml, for editors")


def execute(arguments: argparse.Namespace) -> int:
    style, registry = plain_format(arguments), checked_registry(arguments)
    text = config_schema.schema_text(registry) if arguments.schema else _listing(registry, style)
    emit(text, arguments.output)
    for crash in registry.plugins.crashes:
        print(inert(f"evolvelint: plugin {crash.plugin} crashed: {crash.message}"), file=sys.stderr)
    return 3 if registry.plugins.crashes else 0


def _listing(registry: Registry, style: str) -> str:
    rules = [describe_rule(registry, id) for id in registry.rule_ids]
    rows = [["rule", "severity", "fix", "from", "about"]]
    for rule in rules:
        levels = " ".join(dict.fromkeys(f"L{fixer['level']}" for fixer in rule["fixers"]))
        severity = rule["severity"] + ("" if rule["enabled"] else " (off)")
        rows.append([rule["id"], severity, levels or "-", rule["plugin"], rule["summary"]])
    if style == "json":
        text = dumps({"schema_version": SCHEMA_VERSION, "rules": rules})
    elif style == "markdown":
        text = "".join(f"| {' | '.join(row)} |\n" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])
    else:
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        text = "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows)
    return text
