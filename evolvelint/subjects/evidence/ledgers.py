"""A Claude-Mind tree's ledgers as evidence."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from fnmatch import fnmatchcase

from evolvelint.engine.declarations import source
from evolvelint.evidence import Gate, Pattern, Tally
from evolvelint.model import Finding, Skip
from evolvelint.subjects.growth.forge import REGISTRY
from evolvelint.subjects.growth.usage import SkillUsage
from evolvelint.subjects.ledgers.audit import faults_of
from evolvelint.subjects.ledgers.conventions import Conventions
from evolvelint.subjects.ledgers.derived import Drift, drifts
from evolvelint.subjects.ledgers.gates import Gates
from evolvelint.subjects.ledgers.goals import Goals
from evolvelint.subjects.ledgers.signatures import SIGNATURES, Signatures, outcomes_of
from evolvelint.subjects.ledgers.stores import Record
from evolvelint.subjects.ledgers.tree import Ledgers

_COSTS = ("low", "medium", "high")


class _RegisteredGate(Gate):
    """Its log is too long to keep as firings, so it comes already tallied."""

    def __init__(self, record: Record, gates: Gates, tally: Tally) -> None:
        miss, false_alarm = record.text("fn_cost").lower(), record.text("fp_cost").lower()
        costs_more = miss in _COSTS and false_alarm in _COSTS and _COSTS.index(miss) > _COSTS.index(false_alarm)
        super().__init__(
            record,
            record.subject or "",
            retirement_eligible=record.get("retirement_eligible") is True,
            generous=record.get("keyword_bias") == "generous",
            fears_misses=costs_more or record.text("dominant_risk").upper() == "FN",
        )
        self._record, self._gates, self._tallied = record, gates, tally

    def registered_at(self) -> datetime | None:
        return self._gates.registered_at(self._record)

    def modified_at(self) -> datetime | None:
        return self._gates.modified_at(self._record)

    def _tally(self, now: datetime, days: float, recent_days: float) -> Tally:
        return self._tallied


@source("gate-retirement")
def registered_gates(gates: Gates, *, days: float = 30, recent_days: float = 7) -> Iterator[Gate | Finding]:
    yield from gates.unaudited()
    tallies = gates.tallies(days, recent_days)
    for record in gates.registered:
        if record.get("instrumented") is True:
            yield _RegisteredGate(record, gates, tallies[record.subject or ""])


@source("pattern-calibration")
def active_signatures(
    signatures: Signatures, ledgers: Ledgers, *, wired: tuple[str, ...] = ()
) -> Iterator[Pattern | Finding]:
    yield from ledgers.unaudited(signatures.store, SIGNATURES)
    for it in signatures.active:
        id, outcomes = it.subject or "", outcomes_of(it)
        last_matched = str(it.get("last_matched")) if it.get("last_matched") else None
        is_idle = last_matched and outcomes and outcomes.total == 0  # only then are the journals worth reading
        is_wired = signatures.has_probe(it) or any(fnmatchcase(id, pattern) for pattern in wired)
        yield Pattern(
            it,
            id,
            outcomes=outcomes,
            last_matched=last_matched,
            validated=it.get("validation_status") == "validated",
            conditions=it.texts("conditions"),
            confused_with=it.texts("confused_with"),
            sessions=signatures.sessions_since_creation(it) if is_idle else None,
            retrievals=it.number("utilization", "retrieval_count") if is_wired else None,
        )


@source("convention-health")
def convention_files(conventions: Conventions) -> Iterator[Conventions | Finding]:
    yield from conventions.unaudited()
    yield conventions


@source("ledger-schema")
def ledger_faults(ledgers: Ledgers, goals: Goals) -> Iterator[Drift | Finding]:
    yield from faults_of(ledgers, goals)
    yield from drifts(ledgers, (aspiration for _, aspiration in goals.aspirations()))
    if reasons := [reason for base, reason in ledgers.layout.unresolved.items() if base != "agent"]:
        raise Skip("; ".join(reasons))


@source("skill-discovery")
def forged_skills(skill_usage: SkillUsage, ledgers: Ledgers) -> Iterator[SkillUsage | Finding]:
    yield from ledgers.unaudited(skill_usage.registry, REGISTRY)
    yield skill_usage
