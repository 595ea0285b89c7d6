"""Skill Autopilot's learned rules."""

from collections.abc import Iterator

from evolvelint import Finding, rule
from evolvelint.subjects.autopilot.distill import Distillation, RuleChange
from evolvelint.subjects.autopilot.events import PendingEvents
from evolvelint.subjects.autopilot.faults import RuleFault, estimate_tokens, overridden
from evolvelint.subjects.autopilot.learned import Learned, LearnedLimits
from evolvelint.subjects.ledgers.values import counted

_EVENTS = "events.jsonl"
_FALLBACK = "Every prompt gets Autopilot's fallback text, with no rules"
_NO_RULES = "Autopilot injects no learned rule"
_NEVER_INJECTED = "is never injected"
_LONGEST_QUOTE = 80


@rule("learned-rules", severity="warning")
def learned_rules(
    learned: Learned, learned_faults: list[RuleFault], learned_limits: LearnedLimits
) -> Iterator[Finding]:
    """Skill Autopilot can inject its learned rules, and they keep to their limits.

    Autopilot puts the rules of `learned.json` into every prompt. A byte order mark or invalid JSON silences them
    all. A list at the top, null `rules` or an `evidence` in quotes makes its router fail, and every prompt then gets
    a fallback text.

    Its limits are only advice to the model that writes the file, so they are held here. A rule in force is demoted
    to a candidate when it goes against `/rewind` or the one-suggestion contract, is longer than `max_tokens`, has
    fewer than `min_evidence` observations, repeats another, or is not among the `max_in_force` strongest. A rule
    unconfirmed for over `max_age_days` moves to `learned-archive.jsonl`.
    """
    if finding := _unusable_file(learned):
        yield finding
    for fault in learned_faults:
        yield _about_rule(fault, learned_limits)


@rule("learned-distill", severity="info")
def learned_distill(
    distillation: Distillation, pending_events: PendingEvents, learned_limits: LearnedLimits
) -> Iterator[Finding]:
    """Skill Autopilot's new events promote, confirm or contradict a learned rule.

    `min_evidence` consistent events with no contradiction put a rule in force: stop offering what is dismissed,
    offer what is accepted, prefer a skill that is used again and again, stop teaching a mastered habit. Each
    contradiction lowers a rule's evidence by one, and at 0 it is demoted. Nothing is learned about `/rewind`.

    The fix saves the rules and moves the counted lines of `events.jsonl` to `events-archive-<timestamp>.jsonl`.
    Evidence below the bar is carried forward, and events appended meanwhile stay for the next run.
    """
    unreadable = pending_events.unreadable
    details = [f"not counted: {counted(unreadable, 'line')} without an event and its ISO time"] if unreadable else []
    for change in distillation.changes:
        learned_rule = change.rule
        data = {
            "action": change.action,
            "text": learned_rule.text,
            "evidence": learned_rule.evidence,
            "status": learned_rule.fields.get("status"),
            "key": change.key,
            "confirmations": change.confirmations,
            "contradictions": change.contradictions,
        }
        yield Finding(_EVENTS, _about_change(change), subject=learned_rule.subject, data=data, details=details)
    if pending_events.total and not distillation.changes:
        yield Finding(
            _EVENTS,
            f"Nothing meets the bar: no pattern in {counted(pending_events.total, 'new event')} has "
            f"{learned_limits.min_evidence} consistent observations and no contradiction",
            data={"action": "none", "events": pending_events.total},
            details=details,
        )


def _unusable_file(learned: Learned) -> Finding | None:
    if learned.document.encoding != "utf-8":
        saved_as = "with a byte order mark" if learned.document.encoding == "utf-8-sig" else "as UTF-16"
        code, message = "encoding", f"{_NO_RULES}: the file is saved {saved_as}"
    elif learned.problem:
        code, message = "syntax", f"{_NO_RULES}: {learned.problem}"
    elif not isinstance(learned.value, dict):
        code, message = "shape", f"{_FALLBACK}: the file does not hold an object"
    elif not learned.well_formed:
        # The router can loop over text or an object, and finds no rule there.
        consequence = _NO_RULES if isinstance(learned.value["rules"], str | dict) else _FALLBACK
        code, message = "shape", f"{consequence}: `rules` is not a list"
    else:
        return None
    proposal = 'make it a JSON object with a list of rules, as in {"rules": []}'
    return Finding(learned.span, message, severity="error", data={"fault": code}, proposal=proposal)


def _about_rule(fault: RuleFault, limits: LearnedLimits) -> Finding:
    entry, name = fault.rule, _quoted(fault.rule.subject)
    age = (limits.now - entry.confirmed).days if entry.confirmed else 0
    messages = {
        "no_text": f"An entry {_NEVER_INJECTED}: it is not an object with a `text`",
        "evidence_type": f"{_FALLBACK if entry.in_force else 'Autopilot would fail on this rule once in force'}: "
        f"the `evidence` of {name} is not a number",
        "status": f"{name} {_NEVER_INJECTED}: its `status` is neither `in_force` nor `candidate`",
        "decayed": f"{name} {'is still in force' if entry.in_force else 'is still a candidate'} "
        f"after {age:,} days unconfirmed; the limit is {limits.max_age_days}",
        "override": f"{name} goes against {overridden(entry.text)} in every prompt",
        "too_long": f"{name} costs about {estimate_tokens(entry.text):,} tokens in every prompt; "
        f"the limit is {limits.max_tokens}",
        "weak": f"{name} is in force on {counted(entry.evidence, 'observation')}; the bar is {limits.min_evidence}",
        "repeated": f"{name} is in force twice, and takes a second place in every prompt",
        "over_cap": f"{name} is over the cap: only the {limits.max_in_force} strongest rules in force are injected",
        "undated": f"{name} can never decay: its `last` is not an ISO 8601 date",
    }
    proposals = {
        "no_text": "give it a `text`, an `evidence` and a `status`, or take it out",
        "status": "set `status` to `in_force` or `candidate`",
        "undated": "set `last` to the day that it was last confirmed",
    }
    meant_in_force = entry.in_force or fault.retyped == {"status": "in_force"}
    harms_now = meant_in_force and fault.code in ("evidence_type", "status", "override")
    harmless = fault.code == "undated" or (fault.code == "decayed" and not entry.in_force)
    return Finding(
        entry,
        messages[fault.code],
        severity="error" if harms_now else "info" if harmless else "warning",
        data={"fault": fault.code, "evidence": entry.evidence},
        proposal=proposals.get(fault.code),
    )


def _about_change(change: RuleChange) -> str:
    name, evidence = _quoted(change.rule.subject), change.rule.evidence
    against = f"{name} is contradicted by {counted(change.contradictions, 'event')}"
    return {
        "promote": f"{name} meets the bar: evidence {evidence:,}, and no contradiction",
        "wait": f"{name} meets the bar with evidence {evidence:,}, but does not fit within the limits",
        "confirm": f"{name} is confirmed by {counted(change.confirmations, 'event')}: evidence {evidence:,}",
        "lower": f"{against}: evidence {evidence:,}",
        "demote": f"{against}, and has no evidence left",
        "displace": f"{name} gives way to a stronger rule: evidence {evidence:,}",
    }[change.action]


def _quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= _LONGEST_QUOTE else f'"{text[: _LONGEST_QUOTE - 1]}…"'
