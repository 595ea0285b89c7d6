"""What the entries of one pattern show: how often it occurred, and whether it outlived its remedy."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from evolvelint.evidence import Entry

_ONE_TASK = timedelta(hours=1)  # what is logged within this time counts as one occasion


class Relapse(NamedTuple):
    remedied: Entry
    again: Entry
    time: datetime


class Recurrence:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = sorted(entries, key=lambda it: time.timestamp() if (time := _last_time(it)) else 0)
        self.latest = self.entries[-1]
        self.claimant = max(reversed(self.entries), key=lambda it: it.claimed or 0)
        self.claimed = self.claimant.claimed
        first, last = self.claimant.logged, self.claimant.last_seen
        self._counted_for = last - first if first and last else timedelta()
        # A count is believed when its entry also says from when to when it counted.
        self.count = max(len(entries), self.claimed or 0) if self._counted_for >= _ONE_TASK else len(entries)
        self.is_promoted = any(it.state == "promoted" for it in entries)
        self.is_open = self.latest.state in ("open", "unknown")

    def recurs(self, times: int, days: float) -> bool:
        """Whether it occurred so many times within so many days, and on more than one occasion."""
        # The times behind a count are unknown, so they are taken as evenly spread.
        claimed, span = self.claimed or 0, self._counted_for / timedelta(days=1)
        is_dense = claimed >= times and span * (times - 1) <= days * (claimed - 1)
        return (is_dense and self._counted_for >= _ONE_TASK) or self._is_logged(times, days)

    def _is_logged(self, times: int, days: float) -> bool:
        logged = sorted(it.logged for it in self.entries if it.logged)
        if not logged:
            return len(self.entries) >= times
        spans = (end - start for start, end in zip(logged, logged[max(times, 1) - 1 :], strict=False))
        return logged[-1] - logged[0] >= _ONE_TASK and any(span / timedelta(days=1) <= days for span in spans)

    def is_miscounted(self, times: int) -> bool:
        """Whether the count is under what the entries show, or alone would make the pattern one that recurs."""
        return self.claimed is not None and (self.claimed < self.count or self.claimed >= max(times, self.count + 1))

    def relapse(self, state: str) -> Relapse | None:
        """The latest occurrence, if it came after the last entry before it that reached this state."""
        if not (time := _last_time(self.latest)):
            return None
        closed = [(it.closed, it) for it in self.entries if it.state == state and it.closed]
        if state == "promoted" and any(time - when < _ONE_TASK for when, _ in closed):
            return None  # it has been promoted since
        earlier = [pair for pair in closed if time - pair[0] >= _ONE_TASK]
        return Relapse(max(earlier, key=lambda pair: pair[0])[1], self.latest, time) if earlier else None


def _last_time(entry: Entry) -> datetime | None:
    return max(filter(None, (entry.logged, entry.last_seen)), default=None)
