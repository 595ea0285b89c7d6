"""Turning pending events into changes to the learned rules."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, Literal, NamedTuple

from evolvelint.engine.declarations import fixture
from evolvelint.model import FileOperation, Skip
from evolvelint.subjects.autopilot import events
from evolvelint.subjects.autopilot.events import PATTERNS, PendingEvents, Signal, Tally, signal_behind, signal_of
from evolvelint.subjects.autopilot.faults import faults_of
from evolvelint.subjects.autopilot.learned import (
    CANDIDATE,
    IN_FORCE,
    OURS,
    VERSION,
    Learned,
    LearnedLimits,
    LearnedRule,
    as_count,
    mapping_at,
    stamp,
    utc_time,
)

__all__ = ["Distillation", "RuleChange"]

Action = Literal["promote", "confirm", "lower", "demote", "displace", "wait"]


class RuleChange(NamedTuple):
    """A rule as it will be, and the pending events for and against it."""

    rule: LearnedRule
    action: Action
    key: str | None = None
    confirmations: int = 0
    contradictions: int = 0


class Distillation:
    """`changes` is empty when nothing meets the bar. `tallies` is all the unexpired evidence, stored and pending."""

    def __init__(self, learned: Learned, pending: PendingEvents, limits: LearnedLimits) -> None:
        self._learned = learned
        self._pending = pending
        self._limits = limits
        self.tallies = dict(_stored_tallies(learned.value, limits))
        self.tallies |= {signal: tally.joined(self.tallies.get(signal)) for signal, tally in pending.tallies.items()}
        self._rules = list(learned.rules)
        self._changes: dict[int, RuleChange] = {}
        known = {}
        for rule in sorted(learned.rules, key=lambda rule: rule.in_force):
            if signal := signal_behind(rule):
                known[signal] = rule
        self._standing = {it for it, rule in known.items() if rule.in_force and not limits.expired(rule.confirmed)}
        for signal, rule in known.items():
            self._weigh(signal, rule)
        for signal in sorted(pending.tallies.keys() - known.keys()):
            self._propose(signal)
        self._make_room()
        self.changes = [change for _, change in sorted(self._changes.items())]

    @cached_property
    def operations(self) -> tuple[FileOperation, ...]:
        """Saving the rules and rotating the events. They go together, so that an event is counted exactly once."""
        value = self._learned.value
        entries = list(value.get("rules", []))
        for change in self.changes:
            entries[change.rule.position : change.rule.position + 1] = [change.rule.fields]
        tallies = [
            {"type": kind, "key": key, "count": it.events, "first": stamp(it.first), "last": stamp(it.last)}
            for (kind, key), it in sorted(self.tallies.items())
        ]
        ours = {**mapping_at(value, OURS), "version": VERSION, "tallies": tallies}
        changes = {"updated": stamp(self._limits.now), "rules": entries, OURS: ours}
        return self._learned.saved(changes, source=events.PATH), *self._pending.rotation()

    def _weigh(self, signal: Signal, rule: LearnedRule) -> None:
        support, against = self._pending.tallies.get(signal), _against(signal, self._pending.tallies)
        if not support and not against:
            return
        confirmations = support.events if support else 0
        evidence = max(rule.evidence + confirmations - against, 0)
        ours = {**mapping_at(rule.fields, OURS), "type": signal[0], "key": signal[1]}
        fields = {**rule.fields, "evidence": evidence, OURS: ours}
        if against:
            ours["contradictions"] = rule.contradictions + against
        if support:
            fields["last"] = stamp(max(support.last, rule.confirmed or support.last))
        action: Action = "lower" if against else "confirm"
        if rule.in_force and not evidence:
            action, fields["status"] = "demote", CANDIDATE
        elif fields.get("status") == CANDIDATE and evidence >= self._limits.min_evidence and self._meets_bar(signal):
            action, fields["status"] = "promote", IN_FORCE
        self._record(RuleChange(rule._replace(fields=fields), action, signal[1], confirmations, against))

    def _propose(self, signal: Signal) -> None:
        if self._meets_bar(signal):
            (kind, key), tally = signal, self.tallies[signal]
            fields = {
                "text": PATTERNS[kind].wording.format(key),
                "evidence": tally.events,
                "first": stamp(tally.first),
                "last": stamp(tally.last),
                "status": IN_FORCE,
                OURS: {"type": kind, "key": key},
            }
            rule = LearnedRule(len(self._rules), fields, self._learned.span)
            self._record(RuleChange(rule, "promote", key, self._pending.tallies[signal].events))

    def _meets_bar(self, signal: Signal) -> bool:
        (kind, key), tally = signal, self.tallies.get(signal)
        # The events behind a rule in force may have no tally, and a prompt must never get a rule and its opposite.
        is_opposed = any((other, key) in self._standing for other in PATTERNS[kind].contradicted_by)
        is_consistent = not is_opposed and not _against(signal, self.tallies)
        return bool(tally and tally.events >= self._limits.min_evidence and is_consistent)

    def _make_room(self) -> None:
        """A new rule waits unless it is within every limit; if it is, the weakest rule gives way to it."""
        unfit = {
            fault.rule.position
            for fault in faults_of(self._rules, self._limits, self._pending.tallies)
            if fault.code != "undated"
        }
        promoted = {position for position, change in self._changes.items() if change.action == "promote"}
        for position in promoted & unfit:
            self._set_aside(self._rules[position], "wait")
        if promoted - unfit:
            in_force = [rule for rule in self._rules if rule.in_force]
            in_force.sort(key=lambda rule: (rule.position in unfit, -rule.evidence))
            for rule in in_force[self._limits.max_in_force :]:
                self._set_aside(rule, "displace")

    def _set_aside(self, rule: LearnedRule, action: Action) -> None:
        change = self._changes.get(rule.position) or RuleChange(rule, action)
        self._record(change._replace(rule=rule._replace(fields={**rule.fields, "status": CANDIDATE}), action=action))

    def _record(self, change: RuleChange) -> None:
        position = change.rule.position
        self._rules[position : position + 1] = [change.rule]
        self._changes[position] = change


def _against(signal: Signal, tallies: Mapping[Signal, Tally]) -> int:
    kind, key = signal
    return sum(tallies[other, key].events for other in PATTERNS[kind].contradicted_by if (other, key) in tallies)


def _stored_tallies(value: Mapping[str, Any], limits: LearnedLimits) -> Iterator[tuple[Signal, Tally]]:
    stored = mapping_at(value, OURS).get("tallies")
    for entry in stored if isinstance(stored, list) else ():
        if isinstance(entry, dict) and (signal := signal_of(entry.get("type"), entry.get("key"))):
            count = as_count(entry.get("count"))
            first, last = utc_time(entry.get("first")), utc_time(entry.get("last"))
            if count and count > 0 and first and last and not limits.expired(last):
                yield signal, Tally(count, first, last)


@fixture
def distillation(learned: Learned, pending_events: PendingEvents, learned_limits: LearnedLimits) -> Distillation:
    """What the pending events change in the learned rules."""
    if not learned.well_formed:
        raise Skip("learned.json must be repaired first")
    if mapping_at(learned.value, OURS).get("version", VERSION) != VERSION:
        raise Skip("learned.json was written by a newer evolvelint")
    return Distillation(learned, pending_events, learned_limits)
