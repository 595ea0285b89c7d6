"""The goal store: the queues of aspirations, their progress, and filing a follow-up goal."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from evolvelint.engine.declarations import fixture
from evolvelint.model import CannotRun, FileOperation, Skip
from evolvelint.subjects.ledgers.stores import Record, Rows, append_row
from evolvelint.subjects.ledgers.tree import Ledgers
from evolvelint.subjects.ledgers.values import number, texts, timestamp

__all__ = ["Goals", "Queue", "is_open", "progress_edits", "progress_of"]

TERMINAL = ("completed", "skipped", "expired", "decomposed", "superseded")
WORLD = "world"
UPKEEP = "asp-001"  # an agent's own aspiration for recurring and follow-up goals
EVOLUTION_LOG = "meta/evolution-log.jsonl"
# An evicted goal leaves only its id behind, so a run's log row keeps the signals that it filed, by queue.
FILED_SIGNALS = "filed_signals"


class Queue(NamedTuple):
    """One `aspirations.jsonl` and its archive. `name` is "world" or an agent's; two queues may reuse an id."""

    name: str
    live: Rows
    archive_path: str


class _Seen(NamedTuple):
    """What one queue's goals have taken, evicted and archived ones included."""

    ids: set[str]
    titles: set[str]
    signals: set[str]


def is_open(goal: Record) -> bool:
    return goal.get("status") not in TERMINAL


def evicted_ids(aspiration: Record) -> dict[str, set[str]]:
    """By status, the goals that were taken out of `goals` and tallied in the census."""
    evicted = aspiration.get("archived_census", "evicted_ids")
    return {status: set(texts(ids)) for status, ids in evicted.items()} if isinstance(evicted, dict) else {}


def census_of(aspiration: Record) -> dict[str, int]:
    """By status, how many goals were evicted, with or without their ids."""
    census = {status: len(ids) for status, ids in evicted_ids(aspiration).items()}
    tallies = aspiration.get("archived_census", "by_status")
    for status, count in tallies.items() if isinstance(tallies, dict) else ():
        census[status] = census.get(status, 0) + max(int(number(count) or 0), 0)
    return census


def progress_of(aspiration: Record, added: Iterable[Mapping[str, Any]] = ()) -> dict[str, int]:
    """What `progress` should hold, the census included, once the `added` goals are in."""
    census = census_of(aspiration)
    goals = [*(goal.value for goal in aspiration.children("goals")), *added]
    finite = [goal for goal in goals if not goal.get("recurring")]
    return {
        "completed_goals": sum(goal.get("status") == "completed" for goal in finite) + census.get("completed", 0),
        "total_goals": len(finite) + sum(census.values()),
        "recurring_goals": len(goals) - len(finite),
    }


def progress_edits(aspiration: Record, progress: Mapping[str, int]) -> list[FileOperation]:
    """The edits that bring `progress` to these numbers. A count of zero that is absent stays absent."""
    stored = aspiration.at("progress")
    if not isinstance(stored.value, dict) or not stored.value:
        return [aspiration.set("progress", dict(progress))]
    return [stored.set(key, count) for key, count in progress.items() if stored.value.get(key, 0) != count]


class Goals:
    """Every queue of a tree: WORLD's first, then each agent's. A queue whose file does not exist is left out."""

    def __init__(self, ledgers: Ledgers, at: str | None, target: str | None) -> None:
        self._ledgers = ledgers
        self._target = target
        paths = {WORLD: ledgers.locate("world/aspirations.jsonl", at), **ledgers.of_agents("aspirations.jsonl")}
        stores = {name: ledgers.rows("", path) for name, path in paths.items() if path}
        self.queues = [
            Queue(name, store, store.path.removesuffix(".jsonl") + "-archive.jsonl")
            for name, store in stores.items()
            if store.exists
        ]

    def archive(self, queue: Queue) -> Rows:
        return self._ledgers.rows("", queue.archive_path)

    def with_archived(self, queue: Queue) -> list[Record]:
        """A queue's aspirations, and then those in its archive."""
        return [*queue.live.records, *self.archive(queue).records]

    def aspirations(self) -> Iterator[tuple[Queue, Record]]:
        """The records of the live files, whatever their status."""
        return ((queue, aspiration) for queue in self.queues for aspiration in queue.live.records)

    @cached_property
    def live(self) -> list[Record]:
        """The goals in the live files, whatever their status."""
        return [goal for _, aspiration in self.aspirations() for goal in aspiration.children("goals")]

    @cached_property
    def all(self) -> list[Record]:
        """`live`, and then the goals of archived aspirations."""
        archived = (aspiration for queue in self.queues for aspiration in self.archive(queue).records)
        return [*self.live, *(goal for aspiration in archived for goal in aspiration.children("goals"))]

    def require_readable(self) -> None:
        """Raise `Skip` unless every goal can be seen; one that cannot may be the very goal about to be filed."""
        if not self.queues:
            raise Skip("there is no goal store; name one with the option `goals_path`")
        for queue in self.queues:
            for store in (queue.live, self.archive(queue)):
                if store.faults:
                    raise CannotRun(f"the goal store is unreadable at {store.path}:{store.faults[0].span.line}")

    def was_filed(self, signal: str) -> bool:
        """Whether a goal in any queue has this `origin_signal`, or had it before it was evicted."""
        return any(signal in seen.signals for seen in self._seen.values())

    def next_id(self, queue: Queue, aspiration: Record, offset: int = 0) -> str:
        """The first free goal id, plus `offset`. An evicted id is never free: the next merge would delete its goal."""
        prefix = f"g-{(aspiration.subject or '').removeprefix('asp-')}-"
        return f"{prefix}{_highest(prefix, self._seen[queue.name].ids) + 1 + offset:02d}"

    def file(
        self,
        title: str,
        description: str,
        *,
        signal: str,
        priority: str = "MEDIUM",
        category: str = "framework-meta",
        under: Record | str | None = None,
        same: Callable[[Record], bool] | None = None,
        extra: Mapping[str, Any] | None = None,
    ) -> list[FileOperation]:
        """The operations that file one goal, for a `serial` fixer; none if it was ever filed before.

        A goal of any status, live or archived, is the same if it has this `signal` or this `title`, or if `same` says
        so. It goes `under` that aspiration, or the active one with that id, or else the default one. Aspirations share
        ids across queues and may share titles, so under a record only its queue's signals and its own titles count.
        """
        self.require_readable()
        if isinstance(under, Record):
            signals = self._seen[self._queue_of(under).name].signals
            is_filed = signal in signals or any(it.get("title") == title for it in under.children("goals"))
        else:
            is_filed = self.was_filed(signal) or any(title in seen.titles for seen in self._seen.values())
        if is_filed or (same and any(map(same, self.all))):
            return []
        goal = {"title": title, "description": description, "status": "pending", "priority": priority}
        fields = {
            **goal,
            "category": category,
            "participants": ["agent"],
            "origin_signal": signal,
            "created_at": timestamp(self._ledgers.now),
            **(extra or {}),
        }
        if not (home := self._home(under)):
            return [self._new_aspiration(fields)]
        queue, aspiration = home
        fields = {"id": self.next_id(queue, aspiration), **fields}
        return [aspiration.at("goals").append(fields), *progress_edits(aspiration, progress_of(aspiration, [fields]))]

    @cached_property
    def _seen(self) -> dict[str, _Seen]:
        seen = {queue.name: _seen_in(self.with_archived(queue)) for queue in self.queues}
        for row in self._ledgers.records(EVOLUTION_LOG):
            for name in seen if FILED_SIGNALS in row else ():
                seen[name].signals.update(row.texts(FILED_SIGNALS, name))
        return seen

    def _queue_of(self, aspiration: Record) -> Queue:
        return next(queue for queue in self.queues if queue.live.path == aspiration.store.path)

    def _home(self, under: Record | str | None) -> tuple[Queue, Record] | None:
        if isinstance(under, Record):
            return self._queue_of(under), under
        agent = self._ledgers.agent
        active = [
            (queue, aspiration)
            for queue, aspiration in self.aspirations()
            if aspiration.get("status") == "active" and aspiration.get("archived") is not True
            if aspiration.text("id").startswith("asp-") and isinstance(aspiration.get("goals"), list)
        ]
        if self._target and all(aspiration.subject != self._target for _, aspiration in active):
            raise Skip(f'target_aspiration "{self._target}" is not an active aspiration')

        def rank(home: tuple[Queue, Record]) -> tuple[bool, ...]:
            queue, id = home[0].name, home[1].text("id")
            is_own_upkeep = (queue, id) == (agent, UPKEEP)
            return id != (self._target or under), queue not in (WORLD, agent), not is_own_upkeep, "-xw-" in id

        return min(active, key=rank, default=None)

    def _new_aspiration(self, goal: Mapping[str, Any]) -> FileOperation:
        queue = next((queue for queue in self.queues if queue.name == self._ledgers.agent), self.queues[0])
        used = [record.text("id") for record in self.with_archived(queue)]
        serial = f"{_highest('asp-', used) + 1:03d}"
        aspiration = {
            "id": f"asp-{serial}",
            "title": "Follow up on ledger audits",
            "status": "active",
            "priority": "MEDIUM",
            "archived": False,
            "scope": "project",
            "goals": [{"id": f"g-{serial}-01", **goal}],
            "progress": {"completed_goals": 0, "total_goals": 1, "recurring_goals": 0},
        }
        return append_row(queue.live.path, aspiration)


def _seen_in(aspirations: list[Record]) -> _Seen:
    goals = [goal.value for aspiration in aspirations for goal in aspiration.children("goals")]
    seen = _Seen(*(set(texts([goal.get(key) for goal in goals])) for key in ("id", "title", "origin_signal")))
    for aspiration in aspirations:
        seen.ids.update(*evicted_ids(aspiration).values())
    return seen


def _highest(prefix: str, ids: Iterable[str]) -> int:
    sequences = (re.match(r"[0-9]{1,99}", id[len(prefix) :]) for id in ids if id.startswith(prefix))
    return max((int(match[0]) for match in sequences if match), default=0)


@fixture
def goals(ledgers: Ledgers, *, goals_path: str | None = None, target_aspiration: str | None = None) -> Goals:
    """The goal queues. `goals_path` stands in for WORLD's; `target_aspiration` takes the goals that are filed."""
    return Goals(ledgers, goals_path, target_aspiration)
