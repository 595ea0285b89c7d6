"""What the framework records beside a change: a snapshot, a changelog row, and the evolution log and its stamp."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from evolvelint.engine.workspace import Workspace, contains
from evolvelint.formats.jsonl import parse_json
from evolvelint.model import Append, Create, Edit, FileOperation, Move
from evolvelint.subjects.ledgers.goals import EVOLUTION_LOG, FILED_SIGNALS, WORLD
from evolvelint.subjects.ledgers.layout import inside
from evolvelint.subjects.ledgers.stores import JsonTree, append_row
from evolvelint.subjects.ledgers.tree import Ledgers
from evolvelint.subjects.ledgers.values import timestamp

if TYPE_CHECKING:
    from evolvelint import Fix

AUTHOR = "evolvelint"
_CHANGELOG = "changelog.jsonl"
_HISTORY = ".history"
_STAMPED = "aspirations-meta.json"
_DATA = (".jsonl", ".yaml", ".yml", ".json")
_MOST_SUMMARIES = 20
_SIGNAL = r'"origin_signal": ("(?:[^"\\]|\\.)*")'


class Place(NamedTuple):
    """A ledger file and the folder that it belongs to. WORLD and META are `shared`; an agent's folder is not."""

    path: str
    base: str
    shared: bool

    @property
    def name(self) -> str:
        return self.path[len(self.base) :].lstrip("/")


def place_of(path: str, ledgers: Ledgers) -> Place | None:
    """None for a file that is not one of the framework's ledgers."""
    shared = [folder for base, folder in ledgers.layout.bases.items() if base != "agent"]
    bases = [it for it in (*shared, *ledgers.agents.values()) if contains(it, path) and (it or path[:3] != "../")]
    if not bases:
        return None
    place = Place(path, base := max(bases, key=len), base in shared)
    if place.name == _CHANGELOG or place.name.startswith(f"{_HISTORY}/"):
        return None
    # The root and an agent's folder also hold files that are no ledgers.
    return place if (place.shared and base) or path.endswith(_DATA) or place.name.startswith("conventions/") else None


def places_of(fix: Fix, ledgers: Ledgers) -> list[Place]:
    """The ledgers that a fix's own operations change."""
    moved = [operation.destination for operation in fix.operations if isinstance(operation, Move)]
    paths = dict.fromkeys([*(operation.path for operation in fix.operations), *moved])
    return [place for path in paths if (place := place_of(path, ledgers))]


def guarded_side_files(ledgers: Ledgers, places: Sequence[Place]) -> list[str]:
    """The files that `records` may change and that have locks of their own."""
    return [*filter(None, [ledgers.locate(EVOLUTION_LOG)]), *_stamped(ledgers, places)]


def records(ledgers: Ledgers, after: Workspace, fixes: Sequence[Fix]) -> Iterator[FileOperation]:
    """The operations that record these fixes. `after` is the workspace with all of the run's fixes made."""
    by_place: dict[Place, list[Fix]] = {}
    for fix in fixes:
        for place in places_of(fix, ledgers):
            by_place.setdefault(place, []).append(fix)
    for place, own in by_place.items():
        if place.shared:
            yield from _history(ledgers, place, own)
    today = ledgers.now.date().isoformat()
    if log := ledgers.locate(EVOLUTION_LOG):
        row = {"date": today, "event": "ledger_audit", "details": _summary(fixes), "trigger_reason": AUTHOR}
        filed = _filed_signals(ledgers, fixes)
        yield append_row(log, {**row, FILED_SIGNALS: filed} if filed else row)
    for path in _stamped(ledgers, list(by_place)):
        # An offset into a file that a fix has rewritten is right only if that fix is made, so the file is left to it.
        if (document := ledgers.workspace.read(path)).data != after.read(path).data:
            continue
        if not document.exists:
            empty: dict[str, object] = {
                "last_updated": None,
                "last_evolution": today,
                "session_count": 0,
                "readiness_gates": {},
            }
            yield Create(path, json.dumps(empty) + "\n")
        elif isinstance((root := document.parsed(JsonTree).root).value, dict):
            yield root.set("last_evolution", today)


def _history(ledgers: Ledgers, place: Place, fixes: Sequence[Fix]) -> Iterator[FileOperation]:
    workspace, now = ledgers.workspace, timestamp(ledgers.now)
    old = workspace.read(place.path)
    if old.exists:
        stem = inside(place.base, f"{_HISTORY}/{place.name}/{now.replace(':', '-')}_{AUTHOR}")
        # The framework lets a second snapshot in one second overwrite the first.
        names = (f"{stem}{f'-{n}' if n > 1 else ''}{posixpath.splitext(place.path)[1]}" for n in count(1))
        content = old.data if old.readable else b"".join(workspace.lines(place.path))
        yield Create(next(name for name in names if not workspace.exists(name)), content, source=place.path)
    is_gone = any(isinstance(it, Move) and it.path == place.path for fix in fixes for it in fix.operations)
    row = {
        "timestamp": now,
        "agent": AUTHOR,
        "file": place.name,
        "action": "delete" if is_gone else "edit" if old.exists else "create",
        "summary": _summary(fixes),
        "lines_changed": sum(_lines_changed(fix, place.path, workspace) for fix in fixes),
    }
    yield append_row(inside(place.base, _CHANGELOG), row)


def _filed_signals(ledgers: Ledgers, fixes: Sequence[Fix]) -> dict[str, list[str]]:
    """By queue, the signals of the goals that these fixes write. Archiving a goal does not file it."""
    owners = {path: agent for agent, path in ledgers.of_agents("aspirations.jsonl").items()}
    filed: dict[str, list[str]] = {}
    for operation in (operation for fix in fixes for operation in fix.operations):
        if isinstance(operation, Edit | Append) and not operation.path.endswith("-archive.jsonl"):
            for literal in re.findall(_SIGNAL, operation.text):
                filed.setdefault(owners.get(operation.path, WORLD), []).append(parse_json(literal).value)
    return filed


def _stamped(ledgers: Ledgers, places: Sequence[Place]) -> list[str]:
    """WORLD's file, and those of the agents whose ledgers change. The current agent's stands in for a missing one."""
    exists, world = ledgers.workspace.exists, ledgers.locate(f"world/{_STAMPED}")
    main = next((it for it in (world, ledgers.locate(f"agent/{_STAMPED}")) if it and exists(it)), world)
    agents = filter(exists, (inside(place.base, _STAMPED) for place in places if not place.shared))
    return list(dict.fromkeys([*filter(None, [main]), *agents]))


def _summary(fixes: Sequence[Fix]) -> str:
    named = list(dict.fromkeys(f"{fix.rule}: {fix.summary}" for fix in fixes))
    rest = [f"and {len(named) - _MOST_SUMMARIES} more"] if len(named) > _MOST_SUMMARIES else []
    return "; ".join([*named[:_MOST_SUMMARIES], *rest])


def _lines_changed(fix: Fix, path: str, workspace: Workspace) -> int:
    """An estimate, as the framework's own count is."""
    own = [operation for operation in fix.operations if operation.path == path]
    edited = {workspace.read(path).line_at(it.start) for it in own if isinstance(it, Edit)}
    return len(edited) + sum(it.text.count("\n") for it in own if isinstance(it, Append)) or 1
