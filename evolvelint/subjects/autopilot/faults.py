"""The one thing most wrong with each learned rule."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from evolvelint.engine.declarations import fixture
from evolvelint.engine.workspace import Workspace
from evolvelint.model import Skip
from evolvelint.subjects.autopilot.events import PendingEvents, Signal, signal_behind
from evolvelint.subjects.autopilot.learned import CANDIDATE, IN_FORCE, Learned, LearnedLimits, LearnedRule, as_count
from evolvelint.subjects.autopilot.rule_text import estimate_tokens, overridden

__all__ = ["RuleFault", "estimate_tokens", "overridden"]

Code = Literal[
    "no_text",
    "evidence_type",
    "status",
    "decayed",
    "override",
    "too_long",
    "weak",
    "repeated",
    "over_cap",
    "undated",
]


class RuleFault(NamedTuple):
    """`retyped` holds the keys to set where the fault is only one of type or spelling."""

    rule: LearnedRule
    code: Code
    retyped: dict[str, object] | None = None


def faults_of(rules: Sequence[LearnedRule], limits: LearnedLimits, confirmed: Collection[Signal]) -> list[RuleFault]:
    """`confirmed` holds the signals of pending events, which keep a rule from decaying."""
    faults, texts = [], set[str]()
    # In the router's order, so that the rules over the cap are those that it leaves out.
    for rule in sorted(rules, key=lambda rule: -rule.evidence):
        if fault := _malformed(rule):
            faults.append(fault)
        elif limits.expired(rule.confirmed) and signal_behind(rule) not in confirmed:
            faults.append(RuleFault(rule, "decayed"))
        elif rule.in_force and (code := _unfit(rule, limits, texts)):
            faults.append(RuleFault(rule, code))
        elif rule.in_force:
            texts.add(rule.text)
            faults += [RuleFault(rule, "undated")] if rule.confirmed is None else []
    return sorted(faults, key=lambda fault: fault.rule.position)


def _malformed(rule: LearnedRule) -> RuleFault | None:
    evidence, status = rule.fields.get("evidence"), rule.fields.get("status")
    if not rule.text:
        return RuleFault(rule, "no_text")
    if evidence and not (isinstance(evidence, int) or (isinstance(evidence, float) and math.isfinite(evidence))):
        count = as_count(evidence)
        if count is not None or rule.in_force:
            return RuleFault(rule, "evidence_type", None if count is None else {"evidence": count})
    if status not in (IN_FORCE, CANDIDATE):
        meant = {"inforce": IN_FORCE, CANDIDATE: CANDIDATE}.get(re.sub("[^a-z]", "", str(status).lower()))
        return RuleFault(rule, "status", {"status": meant} if meant else None)
    return None


def _unfit(rule: LearnedRule, limits: LearnedLimits, stronger: Collection[str]) -> Code | None:
    if overridden(rule.text):
        return "override"
    if estimate_tokens(rule.text) > limits.max_tokens:
        return "too_long"
    # A rule that met the bar and was contradicted since stays in force until its evidence is 0.
    if rule.evidence <= 0 or rule.evidence + rule.contradictions < limits.min_evidence:
        return "weak"
    if rule.text in stronger:
        return "repeated"
    return "over_cap" if len(stronger) >= limits.max_in_force else None


@fixture
def learned_faults(workspace: Workspace, learned: Learned, learned_limits: LearnedLimits) -> list[RuleFault]:
    """The faults of the learned rules. The events are read only if one of them might save a rule."""
    confirmed: Collection[Signal] = ()
    if any(learned_limits.expired(rule.confirmed) and signal_behind(rule) for rule in learned.rules):
        try:
            confirmed = PendingEvents(workspace, learned_limits).tallies
        except Skip:
            confirmed = ()
    return faults_of(learned.rules, learned_limits, confirmed)
