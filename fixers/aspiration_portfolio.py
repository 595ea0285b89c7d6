"""Archiving, demoting, relocating and scoping aspirations."""

from collections.abc import Iterator

from evolvelint import Finding, Operation, Skip, Summary, fixer
from evolvelint.subjects.growth.portfolio import Aspiration, Portfolio
from evolvelint.subjects.ledgers.goals import progress_edits, progress_of
from evolvelint.subjects.ledgers.stores import Record, append_row
from evolvelint.subjects.ledgers.tree import Ledgers
from evolvelint.subjects.ledgers.values import counted

_SCOPES = ("sprint", "project", "initiative")


def _judged(finding: Finding, portfolio: Portfolio, *verdicts: str) -> Aspiration | None:
    return portfolio.named_by(finding) if finding.data.get("verdict") in verdicts else None


@fixer("aspiration-portfolio", level=2, serial=True)
def archive(finding: Finding, portfolio: Portfolio, ledgers: Ledgers) -> Iterator[Operation]:
    """Archive a finished aspiration."""
    it = _judged(finding, portfolio, "finished")
    if not it or not it.is_done or it.recurring:
        return
    portfolio.goals.require_readable()
    if portfolio.goals.archive(it.queue).find(it.subject):
        raise Skip(f'the archive already holds "{it.subject}"')
    closed = {"status": "completed", "archived": True, "completed_at": ledgers.now.date().isoformat()}
    yield Summary(f'archive "{it.subject}" as completed')
    yield append_row(it.queue.archive_path, it.record.value | closed)
    yield it.queue.live.remove(it.record)
    leaving = {goal.text("id") for goal in it.goals} - {""}
    for other in it.queue.live.records:
        if other is not it.record:
            for goal in other.children("goals"):
                yield from _unblock(goal, leaving)


def _unblock(goal: Record, leaving: set[str]) -> Iterator[Operation]:
    """A goal that waited for one in the archive would wait for ever."""
    if leaving.isdisjoint(goal.texts("blocked_by")):
        return
    blockers = goal.get("blocked_by") if isinstance(goal.get("blocked_by"), list) else []
    yield goal.set("blocked_by", [id for id in blockers if not (isinstance(id, str) and id in leaving)])
    gone = [need.value for need in goal.children("depends_on") if need.text("goal_id") in leaving]
    if gone and isinstance(goal.get("depends_on"), list):
        yield goal.set("depends_on", [need for need in goal.get("depends_on") if need not in gone])


@fixer("aspiration-portfolio", level=2, serial=True)
def demote(finding: Finding, portfolio: Portfolio) -> Iterator[Operation]:
    """Lower an aspiration to MEDIUM."""
    it = _judged(finding, portfolio, "recurring_only", "inflated")
    if it and it.is_high and (it.is_done or finding.data["verdict"] == "inflated"):
        yield Summary(f'lower "{it.subject}" to MEDIUM')
        yield it.record.set("priority", "MEDIUM")


@fixer("aspiration-portfolio", level=2, serial=True)
def demote_blocked(finding: Finding, portfolio: Portfolio) -> Iterator[Operation]:
    """Lower the HIGH goals that a blocker holds to MEDIUM."""
    if finding.data.get("verdict") != "blocker":
        return
    for blocker, held, _ in portfolio.blockers():
        if blocker.span == finding.span and (high := [goal for goal in held if goal.get("priority") == "HIGH"]):
            yield Summary(f"lower {counted(len(high), 'blocked goal')} to MEDIUM")
            yield from (goal.set("priority", "MEDIUM") for goal in high)


@fixer("aspiration-portfolio", level=2, serial=True)
def relocate(finding: Finding, portfolio: Portfolio) -> Iterator[Operation]:
    """Move a finished aspiration's recurring goals to the agent's upkeep aspiration, so that it can be archived."""
    it = _judged(finding, portfolio, "relocate")
    if not it or not it.is_done or not (home := portfolio.upkeep_for(it)):
        return
    portfolio.goals.require_readable()
    pinned = portfolio.pinned(it)
    moving = [goal for goal in it.recurring if goal.text("id") not in pinned]
    if not moving:
        return
    copies = [
        goal.value | {"id": portfolio.goals.next_id(home.queue, home.record, offset), "relocated_from": goal.get("id")}
        for offset, goal in enumerate(moving)
    ]
    yield Summary(f'move {counted(len(moving), "recurring goal")} to "{home.subject}" of "{home.queue.name}"')
    if home.record.get("goals"):
        yield from map(home.record.at("goals").append, copies)
    else:
        yield home.record.set("goals", copies)
    yield from progress_edits(home.record, progress_of(home.record, copies))
    for goal, copy in zip(moving, copies, strict=True):
        yield from (goal.set("recurring", False), goal.set("status", "skipped"), goal.set("relocated_to", copy["id"]))
    closed = {
        "total_goals": it.progress["total_goals"] + len(moving),
        "recurring_goals": len(it.recurring) - len(moving),
    }
    yield from progress_edits(it.record, it.progress | closed)


@fixer("aspiration-portfolio", level=2, serial=True)
def set_scope(finding: Finding, portfolio: Portfolio, ledgers: Ledgers) -> Iterator[Operation]:
    """Write down the default scope."""
    if it := _judged(finding, portfolio, "no_scope"):
        default = ledgers.configured("aspirations", "default_scope")
        scope = default if default in _SCOPES else "project"
        yield Summary(f"set the scope to {scope}")
        yield it.record.set("scope", scope)
