"""What earlier compactions moved, as the journal recorded it. docs/safety.md describes the format."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from evolvelint.engine.workspace import Workspace
from evolvelint.formats.jsonl import parse_json
from evolvelint.subjects.memory.files import Memory

_RUNS = ".evolvelint/runs"
_RULES = ("memory-size", "memory-index")  # the second writes moved text again when it was lost


class Write(NamedTuple):
    """One file of a run, and where the journal keeps its bytes. `old` is None for a new file."""

    path: str
    old: str | None
    new: str
    source: str | None


class Recorded(NamedTuple):
    """The writes of fixes that were made together."""

    run: str
    writes: list[Write]
    undone: bool


def recorded_moves(workspace: Workspace) -> list[Recorded]:
    """Oldest first. A damaged journal gives nothing; `undo` is what reports it."""
    found: list[Recorded] = []
    runs = (run for run in workspace.entries(_RUNS) if re.fullmatch(r"\d{1,9}-\d{8}T\d{6}", run))
    for run in sorted(runs, key=lambda run: int(run.partition("-")[0])):
        log = workspace.read(f"{_RUNS}/{run}/journal.jsonl").text
        if any(f'"{rule}"' in log for rule in _RULES):
            try:
                found += list(_groups(run, [it for line in log.split("\n") if (it := parse_json(line).value)]))
            except (LookupError, TypeError, AttributeError):
                continue
    return found


def line_keys(text: str) -> set[str]:
    """The lines that hold anything, without the folders and anchors in links, which change when a line moves."""
    bare = re.sub(r"(\]\(<?|\]: +<?)([^\s()]*)", lambda link: link[1] + _last_part(link[2]), text)
    return {line.strip() for line in bare.splitlines()} - {""}


def lines_in_memory(memory: Memory) -> set[str]:
    """The `line_keys` of all that the agent can read or find."""
    paths = {file.path for file in memory.files if file.kind != "data"}
    paths.update(path for folder in (memory.archive, memory.topics) for path in memory.workspace.walk(folder))
    return {key for path in paths for key in line_keys(memory.workspace.read(path).text)}


def moved_lines(workspace: Workspace, group: Recorded, path: str) -> set[str]:
    """The `line_keys` that these fixes took out of one file."""
    write = next((it for it in group.writes if it.path == path), None)
    if not write or not write.old or not workspace.exists(write.new):
        return set()
    return line_keys(workspace.read(write.old).text) - line_keys(workspace.read(write.new).text)


def _last_part(target: str) -> str:
    return target if "://" in target else re.split("[/#]", target.rstrip("/"))[-1]


def _groups(run: str, records: list[Any]) -> Iterator[Recorded]:
    if not records or records[0]["version"] != 1:
        return
    undone = {it["group"] for it in records if it["kind"] == "back already" or it.get("reverse")}
    for number, group in enumerate(it for it in records if it["kind"] == "group"):
        if any(fix["rule"] in _RULES for fix in group["fixes"]):
            writes = [
                Write(it["path"], it["old"] and _stored(run, it, "old"), _stored(run, it, "new"), it["like"])
                for it in group["steps"]
                if it["new"] and not it["source"]
            ]
            yield Recorded(run, writes, number in undone)


def _stored(run: str, step: Any, version: str) -> str:
    name = re.sub(r"[^A-Za-z0-9._-]", "_", posixpath.basename(step["path"]))[-60:]
    return f"{_RUNS}/{run}/bytes/{posixpath.basename(step[version][1][:20])}-{name}"
