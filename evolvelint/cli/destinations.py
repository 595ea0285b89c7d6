"""Which reports a command line asks for, and where each goes."""

from __future__ import annotations

import argparse
import os
import sys
from itertools import pairwise
from typing import NamedTuple

from evolvelint import portable
from evolvelint.model import UsageError

_PRINTED = "-"


class Destination(NamedTuple):
    format: str
    output: str | None  # None for standard output


def destinations(arguments: argparse.Namespace) -> list[Destination]:
    """Several where both flags are repeated. Otherwise the last of each counts, so that a wrapper can be overruled."""
    flags: list[tuple[str, str]] = arguments.report_flags
    formats, outputs = ([value for flag, value in flags if flag == name] for name in ("format", "output"))
    if len(formats) > 1 and len(outputs) > 1:
        found = [Destination(name, None if to == _PRINTED else to) for name, to in _paired(flags, formats, outputs)]
    else:
        found = [Destination(arguments.format, arguments.output)]
        if outputs and len(set(formats)) > 1:
            advice = "for several reports give each its own --output, and `--output -` to the one to print"
            print(f"evolvelint: only the last --format counts here; {advice}", file=sys.stderr)
    places = [output and portable.realpath(output) for _, output in found]
    for (_, output), place in zip(found, places, strict=True):
        if places.count(place) > 1:
            raise UsageError(f"two reports would go to {output or 'standard output'}; give each its own --output")
        if output and not any(os.access(it, os.W_OK) for it in (output, os.path.dirname(output) or ".")):
            raise UsageError(f"cannot write {output}: its folder is missing or read-only")
    return found


def _paired(flags: list[tuple[str, str]], formats: list[str], outputs: list[str]) -> list[tuple[str, str]]:
    if len(formats) == len(outputs):
        return list(zip(formats, outputs, strict=True))
    pairs = []
    for (flag, value), (next_flag, next_value) in pairwise([("", ""), *flags, ("", "")]):
        if next_flag == "output" and flag != "format":
            raise UsageError(f"--output {next_value} follows no --format; write each pair as --format F --output FILE")
        if flag == "format":
            pairs.append((value, next_value if next_flag == "output" else _PRINTED))
    return pairs
