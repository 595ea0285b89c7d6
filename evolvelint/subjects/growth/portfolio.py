"""The aspirations that an agent works from, and what can be said of each."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from evolvelint.engine.declarations import fixture
from evolvelint.model import Finding, Skip
from evolvelint.subjects.ledgers.goals import TERMINAL, UPKEEP, WORLD, Goals, Queue, census_of, is_open, progress_of
from evolvelint.subjects.ledgers.stores import Record
from evolvelint.subjects.ledgers.tree import Ledgers
from evolvelint.subjects.ledgers.values import number

__all__ = ["Aspiration", "Portfolio"]

_GOAL_ID = r"(?<![A-Za-z0-9])g-(?:xw-[0-9]{8}T)?[0-9]+-[0-9]+(?:-[a-z])?(?![A-Za-z0-9])"
_GOAL_DATES = ("completed_at", "completed_date", "started", "lastAchievedAt", "last_modified", "created_at")
_ABANDONED = tuple(status for status in TERMINAL if status != "completed")


def goal_ids_in(text: str) -> set[str]:
    """Whole ids only, so that g-021-107 is no mention of g-021-10."""
    return set(re.findall(_GOAL_ID, text)) if "g-" in text else set()


def strings_in(value: Any) -> Iterator[str]:
    """Every key and string in a parsed value."""
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            yield item
        elif isinstance(item, dict):
            pending += [*item, *item.values()]
        elif isinstance(item, list):
            pending += item


def commonest_category(goals: Iterable[Record]) -> str:
    """A tie goes to the earliest."""
    counts = Counter(category for goal in goals if (category := goal.text("category")))
    return counts.most_common(1)[0][0] if counts else ""


class Aspiration:
    """One row of a queue. `progress` is counted from its goals and its census, never read from the stored numbers."""

    def __init__(self, queue: Queue, record: Record) -> None:
        self.queue = queue
        self.record = record
        self.span = record.span
        self.subject = record.subject or ""
        self.title = record.text("title") or self.subject
        self.goals = record.children("goals")
        self.recurring = [goal for goal in self.goals if goal.get("recurring")]
        self.open = [goal for goal in self.goals if is_open(goal) and not goal.get("recurring")]
        self.progress = progress_of(record)
        self.is_high = record.get("priority") == "HIGH"
        # An entry that is not a goal may stand for one that is still open.
        is_whole = [goal.value for goal in self.goals] == record.get("goals")
        self.is_done = is_whole and self.progress["total_goals"] > 0 and not self.open

    @property
    def category(self) -> str:
        return self.record.text("category") or commonest_category(self.goals)

    @property
    def completion(self) -> float | None:
        """Completed goals over all that do not recur; None when there are none."""
        total = self.progress["total_goals"]
        return self.progress["completed_goals"] / total if total else None

    @property
    def pace(self) -> float | None:
        """`completion`, with the goals that were given up left out."""
        given_up = sum(goal.get("status") in _ABANDONED and not goal.get("recurring") for goal in self.goals)
        given_up += sum(count for status, count in census_of(self.record).items() if status in _ABANDONED)
        total = self.progress["total_goals"] - given_up
        return self.progress["completed_goals"] / total if total > 0 else None

    @property
    def was_started(self) -> bool:
        completed = self.progress["completed_goals"] or any(goal.get("status") == "completed" for goal in self.goals)
        return bool(completed or self.record.get("last_selected"))

    def evidence(self, verdict: str, **more: Any) -> dict[str, Any]:
        return {"verdict": verdict, "queue": self.queue.name, **self.progress, **more}


class Portfolio:
    """`active` holds the active aspirations of every queue. `views` holds what each agent sees: WORLD's and its own."""

    def __init__(self, ledgers: Ledgers, goals: Goals) -> None:
        self._ledgers = ledgers
        self.goals = goals
        self.active = [
            Aspiration(queue, record)
            for queue in goals.queues
            for record in queue.live.unique()
            if record.get("status") == "active" and record.get("archived") is not True
        ]
        self._by_id = {(it.span.path, it.subject): it for it in self.active}
        owners = [queue.name for queue in goals.queues if queue.name != WORLD] or [WORLD]
        self.views = [[it for it in self.active if it.queue.name in (WORLD, owner)] for owner in owners]

    def named_by(self, finding: Finding) -> Aspiration | None:
        """The aspiration that a finding is about, if it is still active."""
        found = self._by_id.get((finding.path, finding.subject or ""))
        if found and sum(row.get("id") == found.record.get("id") for row in found.queue.live.records) > 1:
            raise Skip(f'several aspirations in {finding.path} have the id "{finding.subject}"')
        return found

    def upkeep_for(self, aspiration: Aspiration) -> Aspiration | None:
        """Where its recurring goals belong: the agent's own first aspiration."""
        owner = self._ledgers.agent if aspiration.queue.name == WORLD else aspiration.queue.name
        home = next((it for it in self.active if (it.queue.name, it.subject) == (owner, UPKEEP)), None)
        return None if home is aspiration else home

    def pinned(self, aspiration: Aspiration) -> list[str]:
        """Its recurring goals that must keep their ids: those being worked on, and those that another goal names."""
        ids = {goal.text("id") for goal in aspiration.recurring}
        held = {goal.text("id") for goal in aspiration.recurring if goal.get("status") == "in-progress"}
        for goal in self.goals.live:
            if is_open(goal) or goal.get("recurring"):
                held |= goal_ids_in("\n".join(strings_in(goal.value))) & ids - {goal.text("id")}
        return sorted(held)

    def last_worked(self, aspiration: Aspiration) -> datetime | None:
        """When it was last selected, or else the latest date on one of its goals. Nothing writes `last_worked`."""
        moment = self._ledgers.moment
        dates = (moment(goal.get(key)) for goal in aspiration.goals for key in _GOAL_DATES)
        return moment(aspiration.record.get("last_selected")) or max(filter(None, dates), default=None)

    def lately_archived(self, count: int) -> list[Record]:
        """The last `count` rows of each archive."""
        return [row for queue in self.goals.queues if count > 0 for row in self.goals.archive(queue).records[-count:]]

    def blockers(self) -> Iterator[tuple[Record, list[Record], int]]:
        """Each unresolved blocker in a working memory, the pending goals that it holds, and how many are pending."""
        for agent, path in self._ledgers.of_agents("session/working-memory.yaml").items():
            own = [it for it in self.active if it.queue.name in (WORLD, agent)]
            pending = [goal for it in own for goal in it.goals if goal.get("status") == "pending"]
            for blocker in self._ledgers.tree("", path).root.children("slots", "known_blockers"):
                affected = set(blocker.texts("affected_goals"))
                if pending and not blocker.get("resolution"):
                    yield blocker, [goal for goal in pending if goal.text("id") in affected], len(pending)

    def annecs_history(self) -> list[tuple[Record, float]]:
        """Each logged ratio of novel aspirations solved to created, oldest first."""
        history = []
        for row in self._ledgers.records("meta/evolution-log.jsonl"):
            if row.get("event") == "annecs_update":
                found = dict(re.findall(r"\b(created|solved|ratio)=([0-9.]{1,20})", row.text("details")))
                created, solved, ratio = (number(found.get(key)) for key in ("created", "solved", "ratio"))
                if created is not None and solved is not None:
                    ratio = solved / created if created else None
                if ratio is not None:
                    history.append((row, ratio))
        return history


@fixture
def portfolio(ledgers: Ledgers, goals: Goals) -> Portfolio:
    if not goals.queues:
        raise Skip(f"there is no {ledgers.path('world/aspirations.jsonl')}")
    return Portfolio(ledgers, goals)
