"""What each completed goal taught the agent, and how that yield runs along an aspiration."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from evolvelint.engine.declarations import fixture
from evolvelint.engine.git import Git
from evolvelint.model import CannotRun
from evolvelint.subjects.growth.portfolio import Aspiration, commonest_category, goal_ids_in, strings_in
from evolvelint.subjects.ledgers.stores import Record
from evolvelint.subjects.ledgers.tree import Ledgers

__all__ = ["Trajectories", "Trajectory"]

_DATES = ("completed_at", "completed_date", "started")
_HEADER_LENGTH = 4000
_INFLECTION_JUMP = 2
_FRAMEWORK_FOLDERS = ("core/scripts", "core/config/conventions")
_LEARNING_STORES = ("reasoning-bank.jsonl", "pattern-signatures.jsonl", "guardrails.jsonl", "knowledge/tree")


class Trajectory(NamedTuple):
    """An aspiration's completed goals in the order of completion, and the number of artifacts that each left."""

    order: list[str]
    yields: list[int]
    primary_category: str

    def velocity(self, window: int) -> float | None:
        last = self.yields[-window:]
        return sum(last) / len(last) if last else None

    def diminishes(self, window: int) -> bool:
        last = self.yields[-window:]
        return len(last) == window and last[0] > last[-1] and all(before >= after for before, after in pairwise(last))

    @property
    def inflections(self) -> list[int]:
        """The positions at which the yield jumped."""
        steps = enumerate(pairwise(self.yields), 1)
        return [position for position, (before, after) in steps if after - before >= _INFLECTION_JUMP]

    @property
    def goals_since_inflection(self) -> int:
        return len(self.yields) - 1 - max(self.inflections, default=-1)


class Trajectories:
    def __init__(self, ledgers: Ledgers, git: Git) -> None:
        self._ledgers = ledgers
        self._workspace = ledgers.workspace
        self._git = git

    def of(self, aspiration: Aspiration) -> Trajectory:
        completed = [goal for goal in aspiration.goals if goal.get("status") == "completed"]
        # A worker's credit arrives late, through state that only the framework's daemon has.
        settled = [it for it in completed if it.get("completed_by_role") != "worker" or self._credit[it.text("id")]]
        settled.sort(key=self._completion)
        order = [goal.text("id") for goal in settled]
        return Trajectory(order, [self._credit[id] for id in order], commonest_category(settled))

    def misdated(self, aspiration: Aspiration) -> Record | None:
        """A completed goal that has dates, none of which can be read, so that its place in the order is unknown."""
        dated = (it for it in aspiration.goals if it.get("status") == "completed" and any(map(it.get, _DATES)))
        return next((goal for goal in dated if self._completion(goal)[0]), None)

    @property
    def is_recorded(self) -> bool:
        """Whether the tree has anywhere to record what a goal taught."""
        paths = filter(None, (self._ledgers.locate(f"world/{name}") for name in _LEARNING_STORES))
        return bool(self._credit) or any(map(self._workspace.exists, paths))

    def _completion(self, goal: Record) -> tuple[bool, float]:
        when = self._ledgers.first_moment(goal, *_DATES)
        return when is None, (when - self._ledgers.now).total_seconds() if when else 0.0

    @cached_property
    def _credit(self) -> Counter[str]:
        credit: Counter[str] = Counter()
        for name in ("world/reasoning-bank.jsonl", "world/pattern-signatures.jsonl"):
            credit.update(filter(None, (row.text("source_goal").strip() for row in self._lessons(name))))
        for row in self._lessons("world/guardrails.jsonl"):
            credit.update(goal_ids_in("\n".join(strings_in(row.get("source")))))
        credit.update(self._tree_sources())
        for folder, suffixes in (("world/scripts", (".sh", ".py")), ("world/conventions", (".md",))):
            credit.update(self._named_in_headers(folder, suffixes))
        authored = self._authored()
        if authored is None:
            for folder in _FRAMEWORK_FOLDERS:
                credit.update(self._named_in_headers(folder, (".sh", ".py", ".md")))
        return credit + Counter({id: len(files) for id, files in (authored or {}).items()})

    def _lessons(self, name: str) -> list[Record]:
        records = self._ledgers.records(name)
        if not records and self._ledgers.locate(name) and (store := self._ledgers.rows(name)).faults:
            raise CannotRun(f"no row of {store.path} can be read, and it may credit any goal")
        return records

    def _tree_sources(self) -> Iterator[str]:
        folder = self._ledgers.locate("world/knowledge/tree")
        for path in self._workspace.walk(folder) if folder else ():
            document = self._workspace.read(path) if path.endswith(".md") else None
            if document and "g-" in document.text and document.frontmatter.state == "ok":
                trigger = document.frontmatter.get("last_update_trigger")
                source = document.frontmatter.get("source_goal") or (
                    isinstance(trigger, dict) and trigger.get("source")
                )
                if isinstance(source, str) and (first := re.match(r"g-[\w-]+", source.strip())):
                    yield from goal_ids_in(first[0])

    def _named_in_headers(self, name: str, suffixes: tuple[str, ...]) -> Iterator[str]:
        folder = self._ledgers.locate(name)
        for file in self._workspace.entries(folder) if folder else ():
            if file.endswith(suffixes):
                yield from goal_ids_in(self._workspace.read(f"{folder}/{file}").text[:_HEADER_LENGTH])

    def _authored(self) -> dict[str, set[str]] | None:
        """The framework files changed by the commits whose subject names each goal; None without a history of them."""
        if not any(map(self._workspace.is_folder, _FRAMEWORK_FOLDERS)):
            return None
        log = self._git.run("log", "--format=%x00%s", "--name-only", "--no-renames", "--", *_FRAMEWORK_FOLDERS)
        if not log:
            return None
        files: dict[str, set[str]] = defaultdict(set)
        for commit in log.decode(errors="replace").split("\0"):
            subject, *changed = commit.split("\n")
            for id in goal_ids_in(subject):
                files[id].update(filter(None, changed))
        return files


@fixture
def trajectories(ledgers: Ledgers, git: Git) -> Trajectories:
    return Trajectories(ledgers, git)
