"""Whether the steps around every goal are the right ones."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from evolvelint import Finding, Host, Skip, Workspace, rule
from evolvelint.engine.sources import Evidence
from evolvelint.evidence import Backlog, Promotion
from evolvelint.formats.english import counted
from evolvelint.subjects.evidence.promotions import Loss, Promotions
from evolvelint.subjects.ledgers.conventions import Convention, Conventions, Step, Use, title_of
from evolvelint.subjects.ledgers.stores import Record
from evolvelint.subjects.ledgers.tree import Ledgers

_PROGRESS = 0.1  # a backlog counts as worked on while this share of it was closed lately
_LOSSES = {
    "gone": ("which does not exist", "restore the file, or promote the learning again"),
    "absent": ("which does not hold it", "put the rule back there, or set the entry to pending"),
    "unread": ("where {host} does not read it", "move the rule to an instruction file that the agent is given"),
}


class _Limits(NamedTuple):
    most: int
    sure: float
    min_reinforcements: int
    candidate_times_active: int
    journal_rows: int
    unused_goals: int
    skipped_relevant: int
    skipped_rate: float
    low_value_goals: int
    low_value_rate: float


@rule("convention-health", severity="info")
def convention_health(
    evidence: Evidence,
    ledgers: Ledgers,
    workspace: Workspace,
    hosts: Sequence[Host],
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
    backlog_entries: int = 10,
    backlog_days: float = 30,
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

    In `.learnings/`, a promoted entry is a warning if its file is `gone`, if the rule is `absent` from it, or if the
    host leaves it `unread`, unless a file that is loaded says the same. `backlog` is `backlog_entries` entries that
    have been pending for `backlog_days` while hardly any was closed. `closed` is as many that were closed that long
    ago; L1 moves them to an archive beside their file, and leaves a list of their ids.
    """
    most = ledgers.threshold(max_steps, "aspirations", "convention_learning.max_steps_per_convention", 8)
    sure = ledgers.threshold(auto_apply_confidence, "aspirations", "convention_learning.auto_apply_confidence", 0.8)
    promotions = Promotions(workspace, hosts)
    of_use = (journal_rows, unused_goals, skipped_relevant, skipped_rate, low_value_goals, low_value_rate)
    limits = _Limits(most, sure, min_reinforcements, candidate_times_active, *of_use)

    def judge(it: Conventions | Promotion | Backlog) -> Iterator[Finding]:
        if isinstance(it, Conventions):
            yield from _of_steps(it, limits)
        elif isinstance(it, Backlog):
            yield from _backlog(it, ledgers.now, backlog_days, max(backlog_entries, 1))
        elif loss := promotions.loss(it):
            yield _lost(it, loss)

    yield from evidence.judged(Conventions | Promotion | Backlog, judge)


def _of_steps(conventions: Conventions, limits: _Limits) -> Iterator[Finding]:
    for proposal in conventions.proposals.records:
        status, target = proposal.get("status"), conventions.target_of(proposal)
        if (
            target
            and title_of(proposal)
            and (status == "pending" or (status == "pending_capacity" and target.count < limits.most))
        ):
            # Confidence grows by sums such as 0.5 + 0.15 + 0.15, which must count as 0.8.
            confidence = round(proposal.number("confidence") or 0, 6)
            if confidence >= limits.sure or (proposal.number("reinforcement_count") or 0) >= limits.min_reinforcements:
                yield _mature(proposal, target, limits.most)
    proposed = {id for proposal in conventions.proposals.records for id in proposal.texts("source_guardrails")}
    for guardrail in conventions.guardrails.unique():
        times = guardrail.number("utilization", "times_active")
        is_open = guardrail.get("status") in (None, "active") and guardrail.subject not in proposed
        if is_open and times is not None and times >= limits.candidate_times_active:
            yield _candidate(guardrail, times)
    if not (uses := conventions.uses(limits.journal_rows)):
        raise Skip("`unused`, `skipped` and `low_value` need journal rows with `convention_steps`, and there are none")
    for step, use in uses.items():
        goals, relevant, executed, helpful = use
        if relevant == 0 and goals >= limits.unused_goals:
            yield _use(
                "unused", step, use, f"was never relevant in {goals} goals", "remove it, keeping the other numbers"
            )
        elif (
            relevant
            and executed is not None
            and relevant >= limits.skipped_relevant
            and executed / relevant < limits.skipped_rate
        ):
            fact = f"ran in only {executed} of the {relevant} goals where it applied"
            yield _use("skipped", step, use, fact, "make its condition and its action clearer")
        elif (
            executed
            and helpful is not None
            and goals >= limits.low_value_goals
            and helpful / executed < limits.low_value_rate
        ):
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


def _lost(promotion: Promotion, loss: Loss) -> Finding:
    fact, advice = _LOSSES[loss.cause]
    fact = fact.format(host=loss.host and loss.host.title)
    return Finding(
        promotion.where,
        f'Learning "{promotion.name}" was promoted to "{loss.target}", {fact}',
        severity="warning",
        subject=promotion.name,
        hosts=[loss.host.name] if loss.host else (),
        data={"verdict": loss.cause, "target": loss.target},
        details=[loss.reason] if loss.reason else (),
        proposal=advice,
    )


def _backlog(backlog: Backlog, now: datetime, days: float, least: int) -> Iterator[Finding]:
    def is_old(time: datetime | None) -> bool:
        return time is not None and (now - time) / timedelta(days=1) > days

    waiting = sorted(
        (it for it in backlog.entries if it.state == "open" and is_old(it.logged)), key=lambda it: it.logged or now
    )
    closed = [it for it in backlog.entries if it.state not in ("open", "unknown") and (it.closed or it.logged)]
    done = [it for it in closed if is_old(it.closed or it.logged) and is_old(it.last_seen or it.closed or it.logged)]
    if len(waiting) >= least and len(closed) - len(done) < len(waiting) * _PROGRESS:
        pending = sum(it.state == "open" for it in backlog.entries)
        yield Finding(
            waiting[0].where,
            f"Nobody works off the pending entries: {len(waiting):,} have waited for more than {counted(days, 'day')}",
            subject="backlog",
            data={
                "verdict": "backlog",
                "pending": pending,
                "overdue": len(waiting),
                "closed_lately": len(closed) - len(done),
            },
            details=[f"the oldest is from {waiting[0].logged:%Y-%m-%d}"],
            proposal="have the agent review them: resolve, promote or dismiss each",
        )
    if len(done) >= least:
        yield Finding(
            done[0].where,
            f"Each review reads through {len(done):,} entries that were closed more than {counted(days, 'day')} ago",
            subject="closed",
            data={"verdict": "closed", "entries": [it.name for it in done]},
            proposal="move them to an archive",
        )
