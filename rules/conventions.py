"""Whether the steps around every goal are the right ones."""

from collections.abc import Iterator
from typing import Any

from evolvelint import Finding, Skip, rule
from evolvelint.subjects.ledgers.conventions import Convention, Conventions, Step, Use, title_of
from evolvelint.subjects.ledgers.stores import Record
from evolvelint.subjects.ledgers.tree import Ledgers


@rule("convention-health", severity="info")
def convention_health(
    conventions: Conventions,
    ledgers: Ledgers,
    *,
    max_steps: int | None = None,
    auto_apply_confidence: float | None = None,
    min_reinforcements: int = 2,
    candidate_times_active: int = 5,
    journal_rows: int = 20,
    unused_goals: int = 10,
    skipped_relevant: int = 5,
    skipped_rate: float = 0.5,
    low_value_goals: int = 20,
    low_value_rate: float = 0.1,
) -> Iterator[Finding]:
    """Proposed convention steps are decided once they are mature, and the steps in force are used.

    A pending proposal is mature at `auto_apply_confidence` (the tree's, or 0.8) or `min_reinforcements`. Its verdict is
    `at_capacity` if its file already has `max_steps` (the tree's, or 8), `overlap` if a step has the same title, and
    otherwise `mature`. L1 marks the first two, and for the last appends the step, marks the proposal and retires its
    guardrails, all or nothing. A proposal that had no room is looked at again once there is some.

    `candidate` is a guardrail that was active `candidate_times_active` times and is in no proposal; L2 proposes it.

    Where journal rows have `convention_steps`, a step is `unused` if it was never relevant in `unused_goals` goals,
    `skipped` if it was relevant `skipped_relevant` times and ran less than `skipped_rate` of them, and `low_value` if
    over `low_value_goals` goals it helped in less than `low_value_rate` of its runs.
    """
    yield from conventions.unaudited()
    most = ledgers.threshold(max_steps, "aspirations", "convention_learning.max_steps_per_convention", 8)
    sure = ledgers.threshold(auto_apply_confidence, "aspirations", "convention_learning.auto_apply_confidence", 0.8)
    for proposal in conventions.proposals.records:
        status, target = proposal.get("status"), conventions.target_of(proposal)
        if (
            target
            and title_of(proposal)
            and (status == "pending" or (status == "pending_capacity" and target.count < most))
        ):
            # Confidence grows by sums such as 0.5 + 0.15 + 0.15, which must count as 0.8.
            confidence = round(proposal.number("confidence") or 0, 6)
            if confidence >= sure or (proposal.number("reinforcement_count") or 0) >= min_reinforcements:
                yield _mature(proposal, target, most)
    proposed = {id for proposal in conventions.proposals.records for id in proposal.texts("source_guardrails")}
    for guardrail in conventions.guardrails.unique():
        times = guardrail.number("utilization", "times_active")
        is_open = guardrail.get("status") in (None, "active") and guardrail.subject not in proposed
        if is_open and times is not None and times >= candidate_times_active:
            yield _candidate(guardrail, times)
    if not (uses := conventions.uses(journal_rows)):
        raise Skip("`unused`, `skipped` and `low_value` need journal rows with `convention_steps`, and there are none")
    for step, use in uses.items():
        goals, relevant, executed, helpful = use
        if relevant == 0 and goals >= unused_goals:
            yield _use(
                "unused", step, use, f"was never relevant in {goals} goals", "remove it, keeping the other numbers"
            )
        elif relevant and executed is not None and relevant >= skipped_relevant and executed / relevant < skipped_rate:
            fact = f"ran in only {executed} of the {relevant} goals where it applied"
            yield _use("skipped", step, use, fact, "make its condition and its action clearer")
        elif executed and helpful is not None and goals >= low_value_goals and helpful / executed < low_value_rate:
            fact = f"helped in only {helpful} of its {executed} runs"
            yield _use("low_value", step, use, fact, "ask the user whether it is worth keeping")


def _mature(proposal: Record, target: Convention, max_steps: int) -> Finding:
    title, file = title_of(proposal), target.document.path.rpartition("/")[2]
    more: dict[str, Any] = {}
    if target.count >= max_steps:
        verdict, fact = "at_capacity", f'is mature, but "{file}" already has {target.count} of {max_steps} steps'
        advice = "remove or merge a step to make room"
    elif twin := target.titled(title):
        verdict, fact = "overlap", f'repeats the step on line {twin.span.line} of "{file}"'
        advice, more = "reject it, after moving anything new into that step", {"existing_step": twin.number}
    else:
        verdict, fact = "mature", f'is mature and is not yet a step of "{file}"'
        advice = "append the step, mark the proposal applied and retire its guardrails"
    data = {
        "verdict": verdict,
        "target": file.removesuffix(".md"),
        "confidence": proposal.number("confidence"),
        "reinforcement_count": proposal.number("reinforcement_count"),
        "source_guardrails": proposal.texts("source_guardrails"),
        "steps": target.count,
        "max_steps": max_steps,
    }
    subject = proposal.subject or title
    return Finding(proposal, f'Proposal "{title}" {fact}', subject=subject, data=data | more, proposal=advice)


def _candidate(guardrail: Record, times: float) -> Finding:
    rule_text = guardrail.text("rule")
    return Finding(
        guardrail,
        f'Guardrail "{guardrail.subject}" was active {times} times and could be a convention step',
        data={"verdict": "candidate", "times_active": times, "rule": rule_text},
        details=[f"rule: {rule_text}"] if rule_text else (),
        proposal="propose it as a step if it is a procedure that applies to most goals",
    )


def _use(verdict: str, step: Step, use: Use, fact: str, advice: str) -> Finding:
    name = step.title or step.number
    data = {"verdict": verdict, "step": step.number, **use._asdict()}
    return Finding(step.span, f'Step "{name}" {fact}', subject=name, data=data, proposal=advice)
