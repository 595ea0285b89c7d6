"""Following up a gate's verdict. The registry, the gate's code and its firings are never changed."""

from collections.abc import Iterator

from evolvelint import Finding, Operation, Summary, fixer
from evolvelint.subjects.evidence.origin import is_of_ledger
from evolvelint.subjects.ledgers.gates import Gates
from evolvelint.subjects.ledgers.goals import Goals, is_open
from evolvelint.subjects.ledgers.stores import Record, append_row
from evolvelint.subjects.ledgers.tree import Ledgers
from evolvelint.subjects.ledgers.values import mentions, timestamp

_TITLES = {
    "recent_fail_open": "Investigate: gate {id} is failing open",
    "quiet_but_costly": "Idea: review the scope of gate {id}, which never triggers",
    "all_noop": "Investigate: gate-retirement-eval recommends retiring {id}",
    "override_rate": "Idea: tighten gate {id} (override rate {override_rate})",
    "noop_rate": "Idea: widen gate {id} (noop rate {noop_rate})",
    "inert": "Investigate: gate {id} appears inert — stale {inert_prior_recommendation} recommendation",
}


@fixer("gate-retirement", level=1, serial=True, when=is_of_ledger)
def follow_up(finding: Finding, gates: Gates, goals: Goals, ledgers: Ledgers) -> Iterator[Operation]:
    """Journal the recommendation and file one goal."""
    if "verdict" not in finding.data or not isinstance(gate := finding.where, Record):
        return
    id, branch = finding.subject or "", finding.data["branch"]
    title, topic = _TITLES[branch].format(id=id, **finding.data), f"gate-retirement:{id}"
    if any(goals.was_filed(f"{kind}:{topic}") for kind in ("investigate", "idea")):
        return

    def is_about_gate(goal: Record) -> bool:
        return is_open(goal) and any(mentions(goal.text(key), id) for key in ("title", "description", "origin_signal"))

    miss = f" It guards against: {gate.text('fn_description')}" if gate.text("fn_description") else ""
    filed = goals.file(
        title,
        f"{finding.message}. Proposed: {finding.proposal}.{miss}",
        signal=f"{title.partition(':')[0].lower()}:{topic}",
        priority="HIGH" if branch == "recent_fail_open" else "MEDIUM",
        same=is_about_gate,
    )
    if filed:
        journalled = _journal_row(finding, gates, ledgers)
        yield from (*journalled, *filed)
        yield Summary(f'{"journal the recommendation and " if journalled else ""}file a goal for "{id}"')


@fixer("gate-retirement", level=1, when=is_of_ledger)
def journal(finding: Finding, gates: Gates, ledgers: Ledgers) -> Iterator[Operation]:
    """Journal the recommendation, where no goal can be or need be filed."""
    if "verdict" in finding.data:
        yield from _journal_row(finding, gates, ledgers)
        yield Summary(f'journal the recommendation for "{finding.subject}"')


def _journal_row(finding: Finding, gates: Gates, ledgers: Ledgers) -> list[Operation]:
    """Nothing if the gate's latest row already says the same."""
    evidence = dict(finding.data)
    verdict, store = evidence.pop("verdict"), ledgers.rows("", gates.recommendations_path)
    latest = next((row for row in reversed(store.records) if row.get("gate_id") == finding.subject), None)
    if latest and latest.get("recommendation") == verdict:
        return []
    row = {"recommendation": verdict, "reason": finding.message, "evidence": evidence, "gate_id": finding.subject}
    return [append_row(store.path, {**row, "evaluated_at": timestamp(ledgers.now)})]
