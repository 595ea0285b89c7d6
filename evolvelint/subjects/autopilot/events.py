"""The events that Autopilot has logged since the last rotation, and the patterns that they bear on."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import Any, NamedTuple

from evolvelint.engine.declarations import fixture
from evolvelint.engine.workspace import Workspace
from evolvelint.formats.jsonl import MAX_LINE_BYTES, parse_rows
from evolvelint.model import Create, Edit, Skip
from evolvelint.subjects.autopilot.learned import OURS, LearnedLimits, LearnedRule, mapping_at, utc_time
from evolvelint.subjects.autopilot.rule_text import SAFETY_NET

__all__ = ["PendingEvents"]

PATH = "events.jsonl"


class Pattern(NamedTuple):
    wording: str
    contradicted_by: tuple[str, ...]


# By the type of event that supports each.
PATTERNS = {
    "suggestion_dismissed": Pattern("Stop offering {}.", ("suggestion_accepted",)),
    "suggestion_accepted": Pattern("Offer {} when it fits.", ("suggestion_dismissed",)),
    "wake_declined": Pattern("Stop offering the {} skill.", ("wake_accepted", "skill_invoked")),
    "wake_accepted": Pattern("Offer the {} skill when it fits.", ("wake_declined",)),
    "skill_invoked": Pattern("Prefer the {} skill when it fits.", ("wake_declined",)),
    "self_use_trace": Pattern("Stop teaching {}; the user has mastered it.", ("suggestion_accepted",)),
}
# A key ends up in every prompt, so it must be a name and cannot be a sentence.
_NAME = r"/?\w[\w.:@/-]{0,79}"
# Our own skill runs the learning, so its use says nothing about the user's habits.
_OWN_SKILL = "evolvelint"
# Autopilot writes a trace for each match in a transcript, so one use can leave several within moments.
_TRACE, _BURST_GAP = "self_use_trace", timedelta(seconds=30)

Signal = tuple[str, str]  # an event's type and key


class Tally(NamedTuple):
    events: int
    first: datetime
    last: datetime

    def joined(self, other: Tally | None) -> Tally:
        if other is None:
            return self
        return Tally(self.events + other.events, min(self.first, other.first), max(self.last, other.last))


def signal_of(kind: Any, key: Any) -> Signal | None:
    """None for what no rule may be learned from. Nothing is learned about the safety net or our own skill."""
    if not (isinstance(kind, str) and isinstance(key, str) and kind in PATTERNS):
        return None
    name = unicodedata.normalize("NFC", key)
    bare = name.lower().lstrip("/")
    is_exempt = bare == SAFETY_NET[1:] or _OWN_SKILL in re.split("[:/@]", bare)
    return (kind, name) if re.fullmatch(_NAME, name) and not is_exempt else None


def signal_behind(rule: LearnedRule) -> Signal | None:
    """What a rule of ours was learned from. Its wording tells, if a model has since dropped our key."""
    ours = mapping_at(rule.fields, OURS)
    if signal := signal_of(ours.get("type"), ours.get("key")):
        return signal
    for kind, pattern in PATTERNS.items():
        before, after = pattern.wording.split("{}")
        key = rule.text[len(before) : -len(after)]
        if rule.text == before + key + after and (signal := signal_of(kind, key)):
            return signal
    return None


class PendingEvents:
    """`total` counts the finished lines and `unreadable` those that are no event. `tallies` leaves out expired ones."""

    def __init__(self, workspace: Workspace, limits: LearnedLimits) -> None:
        self._workspace = workspace
        self._now = limits.now.astimezone(UTC)
        self._lines = list(_finished_lines(workspace))
        self.total = self.unreadable = 0
        times: dict[Signal, list[datetime]] = {}
        for row in parse_rows(self._lines):
            self.total += 1
            event = row.value if isinstance(row.value, dict) else {}
            if (time := utc_time(event.get("ts"))) is None:
                self.unreadable += 1
            elif not limits.expired(time) and (signal := signal_of(event.get("type"), event.get("key"))):
                times.setdefault(signal, []).append(min(time, self._now))
        self.tallies = {signal: Tally(_uses(signal, seen), min(seen), max(seen)) for signal, seen in times.items()}

    def rotation(self) -> tuple[Create, Edit]:
        """The operations that move exactly the counted lines to a new archive. Lines appended since stay."""
        content = b"".join(self._lines)
        stem = f"events-archive-{self._now:%Y%m%dT%H%M%SZ}"
        name, number = f"{stem}.jsonl", 1
        while self._workspace.exists(name):
            number += 1
            name = f"{stem}-{number}.jsonl"
        return Create(name, content, PATH), Edit(PATH, 0, len(content.decode(errors="replace")), "")


def _uses(signal: Signal, times: list[datetime]) -> int:
    if signal[0] != _TRACE:
        return len(times)
    return 1 + sum(later - earlier > _BURST_GAP for earlier, later in pairwise(sorted(times)))


def _finished_lines(workspace: Workspace) -> Iterator[bytes]:
    document = workspace.read(PATH)
    try:
        # The snapshot is what an edit is checked against; only a file too large for one is streamed.
        for line in workspace.lines(PATH) if document.problem else document.text.encode().splitlines(keepends=True):
            if len(line) > MAX_LINE_BYTES:
                raise Skip(f"a line of {PATH} is longer than the limit of 16 MiB")
            if not line.endswith((b"\n", b"\r")) and not any(isinstance(row.value, dict) for row in parse_rows([line])):
                return
            yield line
    except OSError as error:
        raise Skip(f"{PATH} cannot be read: {error.strerror}") from None


@fixture
def pending_events(workspace: Workspace, learned_limits: LearnedLimits) -> PendingEvents:
    """The events in `events.jsonl`. Archives are never read again, so no event counts twice."""
    return PendingEvents(workspace, learned_limits)
