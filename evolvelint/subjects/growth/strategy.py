"""The strategy files in META, and the guards that a change to one must pass."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from evolvelint.engine.declarations import fixture
from evolvelint.model import FileOperation, Finding, Skip
from evolvelint.subjects.growth.curriculum import forbids
from evolvelint.subjects.ledgers.stores import Record, Tree, append_row
from evolvelint.subjects.ledgers.tree import Ledgers
from evolvelint.subjects.ledgers.values import number, timestamp

__all__ = ["Strategies", "target_of"]

Target = tuple[str, str]  # a strategy file's name, and a dotted field in it
_BINDING = ("active", "reviewed")  # a reviewed dead end was confirmed, not lifted
_STRATEGIES = ("goal-selection", "reflection", "evolution", "aspiration-generation", "encoding", "skill-quality")
_FILES = (
    *(f"{name}-strategy.yaml" for name in _STRATEGIES),
    "improvement-velocity.yaml",
    "experiments/active-experiments.yaml",
    "backpressure.yaml",
    "dead-ends.jsonl",
    "strategy-archive.yaml",
)


def target_of(record: Record) -> Target:
    """What an experiment, a monitor, a rollback or a dead end is about."""
    return record.text("strategy_file").removeprefix("meta/"), record.text("field")


class Strategies:
    """Every method takes a file's name inside META. A file that is not there is empty."""

    def __init__(self, ledgers: Ledgers, cooldown_goals: int) -> None:
        self._ledgers = ledgers
        self.cooldown_goals = cooldown_goals

    def faults(self) -> Iterator[Finding]:
        """What cannot be read where `ledger-schema` does not look. Raises `Skip` if there is nowhere to look."""
        ledgers = self._ledgers
        names = [name for file in _FILES if ledgers.locate(name := f"meta/{file}")]
        if not names:
            raise Skip(ledgers.layout.unresolved["meta"])
        for name in names:
            yield from ledgers.unaudited(ledgers.rows(name) if name.endswith(".jsonl") else ledgers.tree(name), name)

    def file(self, name: str) -> Tree | None:
        known = "\0" not in name and self._ledgers.locate(f"meta/{name}")
        return self._ledgers.tree(f"meta/{name}") if known else None

    def records(self, name: str, key: str | None = None) -> list[Record]:
        """The rows of a JSON Lines file, or the entries under `key` in a YAML one."""
        if key is None:
            return self._ledgers.records(f"meta/{name}")
        return store.root.children(key) if (store := self.file(name)) else []

    def live(self, target: Target) -> Record | None:
        """A field as it is set now, if it holds a single value."""
        name, field = target
        store = self.file(name) if name.endswith(".yaml") and name == posixpath.basename(name) and field else None
        found = store.root.at(*field.split(".")) if store else None
        return found if found and isinstance(found.value, str | int | float) else None

    @cached_property
    def dead_ends(self) -> list[Record]:
        return [row for row in self.records("dead-ends.jsonl") if row.get("status") in _BINDING]

    def dead_end_for(self, target: Target, value: Any) -> Record | None:
        return next((row for row in self.dead_ends if target_of(row) == target and _covers(row, value)), None)

    def cooldowns(self) -> Iterator[tuple[Record, int]]:
        """The latest rollback of each field that must still be left alone, and how many goals have passed since."""
        velocity = self.file("improvement-velocity.yaml")
        entries = velocity.root.get("entries") if velocity else None
        latest = {}
        for rollback in self.records("backpressure.yaml", "rollback_history"):
            if (then := rollback.number("total_goals_at_rollback")) is not None:
                since = max((len(entries) if isinstance(entries, list) else 0) - int(then), 0)
                if since < self.cooldown_goals:
                    latest[target_of(rollback)] = rollback, since
        return iter(latest.values())

    def change(self, name: str, keys: Sequence[str], value: Any, reason: str) -> list[FileOperation]:
        """The operations that set a field and log it, for a `serial` fixer. Raises `Skip` if a guard forbids it."""
        target = name, ".".join(keys)
        if refusal := forbids(self._ledgers, "allow_meta_edits") or self._guard(target, value):
            raise Skip(refusal)
        root = self._ledgers.tree(f"meta/{name}").root
        ids = (re.fullmatch(r"mc-([0-9]{1,18})", row.text("meta_change_id")) for row in self.records("meta-log.jsonl"))
        entry = {
            "date": timestamp(self._ledgers.now),
            "meta_change_id": f"mc-{max((int(id[1]) for id in ids if id), default=0) + 1:03d}",
            "strategy_file": name,
            "field": target[1],
            "old_value": root.get(*keys),
            "new_value": value,
            "reason": reason,
        }
        return [root.at(*keys[:-1]).set(keys[-1], value), append_row(self._ledgers.path("meta/meta-log.jsonl"), entry)]

    def _guard(self, target: Target, value: Any) -> str | None:
        for store in (self._ledgers.tree("meta/backpressure.yaml"), self._ledgers.rows("meta/dead-ends.jsonl")):
            if store.faults:
                return f"{store.path} cannot be read whole, and it may forbid the change"
        if any(target_of(rollback) == target for rollback, _ in self.cooldowns()):
            return f"`{target[1]}` is in cooldown after a rollback"
        dead_end = self.dead_end_for(target, value)
        return f'{value} is the dead end "{dead_end.subject}"' if dead_end else None


def _covers(dead_end: Record, value: Any) -> bool:
    low, high, amount = dead_end.number("value_range", 0), dead_end.number("value_range", 1), number(value)
    if low is not None and high is not None and amount is not None and low <= amount <= high:
        return True
    pattern = dead_end.text("value_pattern").lower()
    return bool(pattern) and value is not None and pattern in str(value).lower()


@fixture
def strategies(ledgers: Ledgers, *, cooldown_goals: int = 20) -> Strategies:
    return Strategies(ledgers, cooldown_goals)
