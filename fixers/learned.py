"""Repairs and updates to Skill Autopilot's learned rules."""

from collections.abc import Iterator
from datetime import datetime

from evolvelint import Finding, Operation, Summary, fixer
from evolvelint.subjects.autopilot.distill import Distillation
from evolvelint.subjects.autopilot.faults import RuleFault
from evolvelint.subjects.autopilot.learned import CANDIDATE, Learned

_DEMOTED_FOR = ("override", "too_long", "weak", "repeated", "over_cap")
_ACTIONS = {
    "promote": 'put "{text}" in force',
    "wait": 'keep "{text}" as a candidate',
    "confirm": 'confirm "{text}"',
    "lower": 'lower the evidence of "{text}"',
    "demote": 'demote "{text}" to a candidate',
    "displace": 'demote "{text}" to make room',
}


@fixer("learned-rules", level=0, serial=True)
def repair_types(finding: Finding, learned: Learned, learned_faults: list[RuleFault]) -> Iterator[Operation]:
    """Give the file the encoding, shape and types that Autopilot reads."""
    code = finding.data["fault"]
    if code == "encoding":
        yield learned.document.save_as_utf8()
        yield Summary("save it as UTF-8 without a byte order mark")
    elif code in ("syntax", "shape") and not learned.well_formed and (operation := learned.reshaped()):
        yield operation
        yield Summary("drop the trailing commas" if code == "syntax" else "make `rules` a list in an object")
    elif (fault := _current(finding, learned_faults)) and fault.retyped:
        yield learned.changed(fault.rule, **fault.retyped)
        yield Summary(", ".join(f"write `{key}` as {value}" for key, value in fault.retyped.items()))


@fixer("learned-rules", level=1, serial=True)
def hold_to_limits(
    finding: Finding, learned: Learned, learned_faults: list[RuleFault], now: datetime
) -> Iterator[Operation]:
    """Demote the rule to a candidate, or archive it once it has decayed."""
    if not (fault := _current(finding, learned_faults)):
        return
    rule = fault.rule
    if fault.code == "decayed":
        yield from learned.archived(rule, now)
        yield Summary(f'archive "{rule.text}" (evidence {rule.evidence:,})')
    elif fault.code in _DEMOTED_FOR or (fault.code == "evidence_type" and not fault.retyped):
        yield learned.changed(rule, status=CANDIDATE)
        yield Summary(f'demote "{rule.text}" to a candidate (evidence {rule.evidence:,})')


@fixer("learned-distill", level=1)
def distill(finding: Finding, distillation: Distillation) -> Iterator[Operation]:
    """Update the rules and rotate the events."""
    if wording := _ACTIONS.get(finding.data["action"]):
        # Every finding yields the same operations, which merge: the events can only be consumed all at once.
        yield from distillation.operations
        yield Summary(f"{wording.format(text=finding.subject)} (evidence {finding.data['evidence']:,})")


def _current(finding: Finding, faults: list[RuleFault]) -> RuleFault | None:
    """The finding's fault as it stands after the fixes before this one."""
    wanted = (finding.data["fault"], finding.subject)
    return next((fault for fault in faults if (fault.code, fault.rule.subject) == wanted), None)
