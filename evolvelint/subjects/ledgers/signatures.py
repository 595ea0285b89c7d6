"""Pattern signatures: the predictions that an agent keeps, and how they turned out."""

from __future__ import annotations

from bisect import bisect_right
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from evolvelint.engine.declarations import fixture
from evolvelint.model import Skip
from evolvelint.subjects.ledgers.stores import Record
from evolvelint.subjects.ledgers.tree import Ledgers

__all__ = ["SIGNATURES", "Outcomes", "Signatures", "outcomes_of"]

SIGNATURES = "world/pattern-signatures.jsonl"


class Outcomes(NamedTuple):
    total: float
    confirmed: float

    @property
    def accuracy(self) -> float:
        return round(self.confirmed / self.total, 4) if self.total else 0.0


def outcomes_of(signature: Record) -> Outcomes | None:
    """None when the counters are absent or impossible: that says nothing about the pattern."""
    total, confirmed = (signature.number("outcome_stats", key) for key in Outcomes._fields)
    if total == 0 and confirmed is None:
        confirmed = 0
    if total is None or confirmed is None or not 0 <= confirmed <= total:
        return None
    return Outcomes(*(int(count) if count == int(count) else count for count in (total, confirmed)))


class Signatures:
    def __init__(self, ledgers: Ledgers, at: str | None, journal_at: str | None) -> None:
        self.store = ledgers.rows(SIGNATURES, at)
        if at and not self.store.exists:
            raise Skip(f"{self.store.path} does not exist")
        self.journals = [journal_at] if journal_at else list(ledgers.of_agents("journal.jsonl").values())
        self.active = [it for it in self.store.unique() if it.get("status") in (None, "active")]
        self._ledgers = ledgers

    def sessions_since_creation(self, signature: Record) -> int | None:
        """An estimate: the journal rows of all agents that are dated after `created`."""
        created = self._ledgers.moment(signature.get("created"))
        return len(self._sessions) - bisect_right(self._sessions, created) if created and self.journals else None

    def has_probe(self, signature: Record) -> bool:
        """Whether a script records this signature's outcomes."""
        folders = filter(None, map(self._ledgers.locate, ("world/scripts", "core/scripts")))
        return any(f"{signature.subject}-auto-detect.py" in self._ledgers.workspace.entries(it) for it in folders)

    @cached_property
    def _sessions(self) -> list[datetime]:
        rows = (row for path in self.journals for row in self._ledgers.stream("", path))
        return sorted(filter(None, (self._ledgers.moment(row.get("date")) for row in rows)))


@fixture
def signatures(ledgers: Ledgers, *, path: str | None = None, journal_path: str | None = None) -> Signatures:
    return Signatures(ledgers, path, journal_path)
