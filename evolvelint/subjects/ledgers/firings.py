"""The gates' firing log, streamed into one small tally for each gate."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from evolvelint.engine.workspace import Workspace
from evolvelint.evidence import DECISIONS, Tally
from evolvelint.formats.jsonl import Row, parse_rows
from evolvelint.model import Span
from evolvelint.subjects.ledgers.layout import inside
from evolvelint.subjects.ledgers.stores import Fault, fault_of

__all__ = ["Tally"]

FIRINGS = "meta/gate-firings.jsonl"
_MOST_FAULTS = 1000  # of one file; more are only counted
_MOST_SCANS = 512


class Window(NamedTuple):
    """Both edges as timestamps, which in the log's one spelling compare as text."""

    start: str
    recent: str


class Scan(NamedTuple):
    window: Window
    tallies: dict[str, Tally]
    faults: list[Fault]
    malformed: int


# By the file's identity on disk, so that the passes of a fixing run, and `ledger-schema`, share one reading.
_scans: dict[tuple[object, ...], Scan] = {}


def segments(workspace: Workspace, path: str) -> list[str]:
    """The log at `path` and its daily segments. Look-alikes, such as the spool, hold rows that are also elsewhere."""
    folder, _, name = path.rpartition("/")
    segment = re.compile(rf"{re.escape(name.removesuffix('.jsonl'))}-\d{{4}}-\d\d-\d\d\.jsonl")
    names = workspace.entries(folder)
    return [inside(folder, it) for it in (name, *filter(segment.fullmatch, names)) if it in names]


def tallies(workspace: Workspace, paths: Iterable[str], window: Window) -> dict[str, Tally]:
    """Each gate's tally over all the files. Raises `OSError` if one cannot be read."""
    merged: dict[str, Tally] = defaultdict(Tally)
    for path in paths:
        for gate, tally in _scanned(workspace, path, window).tallies.items():
            merged[gate].absorb(tally)
    return merged


def malformed_rows(workspace: Workspace, path: str) -> tuple[list[Fault], int]:
    """The first of one file's rows that no verdict counts, and how many there are. Raises `OSError`."""
    scan = _scanned(workspace, path, None)
    return scan.faults, scan.malformed


def _scanned(workspace: Workspace, path: str, window: Window | None) -> Scan:
    status = workspace.stat(path)
    if not status or not status.st_ino:  # a planned file has no identity yet
        return _scan(path, workspace.lines(path), window or Window("~", "~"))
    key = (workspace.root, path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    if key not in _scans or window not in (None, _scans[key].window):
        if len(_scans) >= _MOST_SCANS:
            _scans.clear()
        _scans[key] = _scan(path, workspace.lines(path), window or Window("~", "~"))
    return _scans[key]


def _scan(path: str, lines: Iterable[bytes], window: Window) -> Scan:
    found: dict[str, Tally] = defaultdict(Tally)
    faults: list[Fault] = []
    malformed = 0
    start, recent = window
    decode, parse_time = json.JSONDecoder().raw_decode, datetime.fromisoformat
    for number, line in enumerate(lines, 1):
        # This loop is the cost of the whole rule, so a good row is checked by the operations that use it.
        try:
            text = line.decode().strip()
            row, end = decode(text)
            ts, decision = row["ts"], row["decision"]
            if end != len(text) or len(ts) != 19 or ts[4::3] != "--T::" or decision not in DECISIONS:
                raise ValueError
            parse_time(ts)
        except (ValueError, TypeError, KeyError, RecursionError):
            if line.strip():
                malformed += 1
                faults += [_fault(path, number, line)] if malformed <= _MOST_FAULTS else []
            continue
        if ts >= start and type(gate := row.get("gate_id")) is str:
            tally = found[gate]
            tally.counts[decision] += 1
            if ts >= recent:
                tally.recent[decision] += 1
            if ts < tally.first:
                tally.first = ts
            if ts > tally.last:
                tally.last = ts
            if decision == "fail_open" and ts >= tally.failure.get("ts", ""):
                tally.failure = row
    return Scan(window, found, faults, malformed)


def _fault(path: str, number: int, line: bytes) -> Fault:
    row = next(parse_rows([line]), Row(1, None))
    if not isinstance(row.value, dict):
        return fault_of(path, row._replace(line=number))
    if row.value.get("decision") not in DECISIONS:
        return Fault(Span(path, number), f"`decision` is not one of {', '.join(DECISIONS)}", is_row=True)
    return Fault(Span(path, number), "`ts` is not a time written as YYYY-MM-DDTHH:MM:SS", is_row=True)
