"""`evolvelint memory fetch`."""

from __future__ import annotations

import argparse
import os
import sys

from evolvelint.cli.arguments import plain_format
from evolvelint.cli.console import Terminal, emit
from evolvelint.cli.memory.recall import only_session
from evolvelint.formats.english import counted
from evolvelint.model import UsageError
from evolvelint.reports.json_report import SCHEMA_VERSION, dumps
from evolvelint.reports.wording import inert
from evolvelint.search import download, hits, model_files


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", default=".", metavar="PATH", help="the workspace to embed (default: .)")


def execute(arguments: argparse.Namespace) -> int:
    as_json = plain_format(arguments) == "json"
    model_files.require_libraries()
    terminal = Terminal("Indexing memory")
    session = only_session(arguments, terminal)
    if not (folder := model_files.model_folder(session.environ)):
        raise UsageError("the model and the index are kept in the home's cache, and there is no home to use")
    if not model_files.is_fetched(folder):
        print(f"Fetching {model_files.REPOSITORY} (24 MB) from Hugging Face", file=sys.stderr)
        download.fetch(folder)
    with terminal:
        lines = hits.prepare(session, folder)
    if as_json:
        emit(dumps({"schema_version": SCHEMA_VERSION, "model": os.fspath(folder), "lines": lines}), arguments.output)
    else:
        done = f"Recall now searches {counted(lines, 'line')} by meaning too, with the model in {folder}."
        emit(inert(done) + "\n", arguments.output)
    return 0
