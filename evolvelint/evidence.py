"""The models that sources of evidence are read into, and that the learning rules judge. Every time has a zone."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, Literal, NamedTuple

from evolvelint.model import Located, Span

__all__ = ["Backlog", "Entry", "Firing", "Gate", "Pattern", "Promotion", "Routine", "SkillUse"]

Place = Located | Span | str
Decision = Literal["noop", "pass", "block", "override", "fail_open"]
DECISIONS = ("noop", "pass", "block", "override", "fail_open")


class Firing(NamedTuple):
    """`times` runs of a gate with one decision, the last of them at `time`. Together they took `milliseconds`."""

    time: datetime
    decision: Decision
    times: int = 1
    milliseconds: float | None = None


class Tally:
    """One gate's firings inside the window. `failure` is its latest `fail_open` row."""

    __slots__ = ("counts", "failure", "first", "last", "milliseconds", "recent", "timed")

    def __init__(self) -> None:
        self.counts = dict.fromkeys(DECISIONS, 0)
        self.recent = dict.fromkeys(DECISIONS, 0)
        self.first = "~"  # sorts after every timestamp
        self.last = ""
        self.failure: dict[str, Any] = {}
        self.timed = 0  # the firings whose duration is known
        self.milliseconds = 0.0

    def absorb(self, other: Tally) -> None:
        for decision in DECISIONS:
            self.counts[decision] += other.counts[decision]
            self.recent[decision] += other.recent[decision]
        self.first, self.last = min(self.first, other.first), max(self.last, other.last)
        self.failure = max(other.failure, self.failure, key=lambda row: row.get("ts", ""))
        self.timed, self.milliseconds = self.timed + other.timed, self.milliseconds + other.milliseconds


class Gate:
    """A check that work passes through. `noun` and `advice` word its findings, and `details` and `data` add to them.

    Only a gate that is `retirement_eligible` can be told to go. A `generous` one is meant to trigger often, and one
    that `fears_misses` guards against something too costly to risk.
    """

    def __init__(
        self,
        where: Place,
        name: str,
        firings: Sequence[Firing] = (),
        *,
        retirement_eligible: bool = False,
        generous: bool = False,
        fears_misses: bool = False,
        noun: str = "Gate",
        advice: Mapping[str, str] | None = None,  # by verdict
        details: Sequence[str] = (),
        data: Mapping[str, Any] | None = None,
    ) -> None:
        self.where, self.name, self.firings = where, name, firings
        self.retirement_eligible, self.generous, self.fears_misses = retirement_eligible, generous, fears_misses
        self.noun, self.advice, self.details, self.data = noun, advice or {}, details, data or {}

    def registered_at(self) -> datetime | None:
        """When the gate was put in place. If that is unknown, its first firing stands for it."""
        return None

    def modified_at(self) -> datetime | None:
        """When its code last changed."""
        return None

    def _tally(self, now: datetime, days: float, recent_days: float) -> Tally:
        tally = Tally()
        for time, decision, times, milliseconds in self.firings:
            if (age := (now - time) / timedelta(days=1)) > days:
                continue
            stamp = time.astimezone(now.tzinfo).replace(tzinfo=None).isoformat(timespec="seconds")
            tally.counts[decision] += times
            tally.recent[decision] += times if age <= recent_days else 0
            tally.first, tally.last = min(tally.first, stamp), max(tally.last, stamp)
            if decision == "fail_open" and stamp > tally.failure.get("ts", ""):
                tally.failure = {"ts": stamp}
            if milliseconds is not None:
                tally.timed, tally.milliseconds = tally.timed + times, tally.milliseconds + milliseconds
        return tally


class Entry(NamedTuple):
    """One thing that an agent logged. It may claim to stand for several occurrences, up to `last_seen`."""

    where: Place
    name: str
    logged: datetime | None
    state: Literal["open", "resolved", "promoted", "dismissed", "unknown"] = "open"
    closed: datetime | None = None  # when it reached that state
    claimed: int | None = None
    last_seen: datetime | None = None


class Pattern(NamedTuple):
    """Something that recurs. It is judged by the `outcomes` of its predictions, or by the `entries` that log it."""

    where: Place
    name: str
    entries: Sequence[Entry] = ()
    outcomes: tuple[float, float] | None = None  # how many there were, and how many of them confirmed it
    last_matched: str | None = None
    validated: bool = False
    conditions: Sequence[str] = ()
    confused_with: Sequence[str] = ()
    sessions: int | None = None  # since it was created
    retrievals: float | None = None  # given only where its outcomes are recorded


class Promotion(NamedTuple):
    """A learning that is said to be in the files `targets`. Any one of `wordings` there shows that it is."""

    where: Place
    name: str
    targets: Sequence[str]
    wordings: Sequence[str]


class Backlog(NamedTuple):
    """The entries that the agent has to read through when it reviews its log."""

    entries: Sequence[Entry]


class SkillUse(NamedTuple):
    """When a skill was used, in a record that covers it from `since` to `until`.

    `times` is sorted. `total` counts the uses where the record keeps only some of their times.
    """

    where: Place
    name: str
    since: datetime
    until: datetime
    times: Sequence[datetime] = ()
    total: int | None = None


class Routine(NamedTuple):
    """Commands that the agent ran in this order. A step names a program, and holds none of its arguments."""

    where: Place
    steps: Sequence[str]
    runs: int
    sessions: int
    last: datetime
