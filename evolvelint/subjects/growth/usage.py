"""When each forged skill was used, gathered from every source and every agent."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from evolvelint.engine.declarations import fixture
from evolvelint.model import CannotRun, Skip
from evolvelint.subjects.growth.forge import REGISTRY, by_name
from evolvelint.subjects.growth.portfolio import strings_in
from evolvelint.subjects.growth.quality import QUALITY
from evolvelint.subjects.ledgers.goals import WORLD, Goals, is_open
from evolvelint.subjects.ledgers.stores import Record
from evolvelint.subjects.ledgers.tree import Ledgers
from evolvelint.subjects.ledgers.values import mentions

__all__ = ["SkillUsage", "Uses"]

_SOURCES = ("quality", "co_invocation", "journal", "companion_script", "ledger")
_STRATEGY = "meta/skill-discovery-strategy.yaml"
_Sighting = tuple[str, str, Any]  # a skill's name, a source, and a time as it is written


class Uses(NamedTuple):
    """`times` is sorted, with identical instants merged; `sources` counts them unmerged.

    `undated` counts the uses that are in neither, because their time cannot be read.
    """

    times: list[datetime]
    sources: dict[str, int]
    undated: int


def _is_about_use(title: str) -> bool:
    return any(word in title.lower() for word in ("silent", "discovery", "cold", "declining"))


class SkillUsage:
    """`skills` holds the registry's entries by name."""

    def __init__(
        self, ledgers: Ledgers, goals: Goals, at: str | None, strategy_at: str | None, invocations_at: str | None
    ) -> None:
        self._ledgers = ledgers
        self._goals = goals
        self._invocations_at = invocations_at
        self.registry = ledgers.tree(REGISTRY, at)
        if not self.registry.exists:
            raise Skip(f"there is no {self.registry.path}")
        self.skills = by_name(self.registry)
        self._strategy = ledgers.optional_tree(_STRATEGY, strategy_at)

    def setting(self, *keys: str) -> Any:
        """A value of the discovery strategy; None if it has none."""
        if self._strategy and self._strategy.faults:
            raise CannotRun(f"{self._strategy.path} cannot be parsed")
        return self._strategy.root.get(*keys) if self._strategy else None

    @cached_property
    def uses(self) -> dict[str, Uses]:
        times: dict[str, set[datetime]] = {name: set() for name in self.skills}
        counts = {name: dict.fromkeys(_SOURCES, 0) for name in self.skills}
        undated: Counter[str] = Counter()
        for sightings in (self._invoked(), self._graded(), self._journalled(), self._scripted()):
            for name, source, written in sightings:
                if name in times and (when := self._ledgers.moment(written)):
                    times[name].add(when)
                    counts[name][source] += 1
                elif name in times and written:
                    undated[name] += 1
        return {name: Uses(sorted(times[name]), counts[name], undated[name]) for name in self.skills}

    def is_under_review(self, name: str) -> bool:
        """Whether an open goal's title already asks why this skill is not used."""
        return any(mentions(title, name) and _is_about_use(title.replace(name, "")) for title in self._review_titles)

    @cached_property
    def _review_titles(self) -> list[str]:
        return [title for goal in self._goals.live if _is_about_use(title := goal.text("title")) and is_open(goal)]

    def last_kept(self, name: str) -> datetime | None:
        """When a completed WORLD goal last reviewed this skill and said KEEP."""
        dates = (
            self._ledgers.first_moment(goal, "completed_at", "last_modified", "created_at")
            for goal in self._keep_verdicts
            if mentions(f"{goal.text('title')} {goal.text('origin_signal')}", name)
        )
        return max(filter(None, dates), default=None)

    @cached_property
    def _keep_verdicts(self) -> list[Record]:
        return [
            goal
            for queue in self._goals.queues
            if queue.name == WORLD
            for aspiration in self._goals.with_archived(queue)
            for goal in aspiration.children("goals")
            if goal.get("status") == "completed"
            and re.search(r"\bKEEP\b", goal.text("outcome_note") or goal.text("description"))
        ]

    def _logged(self, file: str, at: str | None = None) -> Iterator[dict[str, Any]]:
        for path in [at] if at else self._ledgers.of_agents(file).values():
            yield from self._ledgers.stream("", path)

    def _invoked(self) -> Iterator[_Sighting]:
        for row in self._logged("skill-invocations.jsonl", self._invocations_at):
            if isinstance(name := row.get("skill"), str):
                yield name, "ledger", row.get("ts") or row.get("timestamp")

    def _graded(self) -> Iterator[_Sighting]:
        quality, relations = (self._ledgers.optional_tree(name) for name in (QUALITY, "world/skill-relations.yaml"))
        for store in (quality, relations):
            if store and store.faults:
                raise CannotRun(f"{store.path} cannot be parsed, and it may record any skill's use")
        for name, entry in by_name(quality).items():
            yield from ((name, "quality", row.get("date")) for row in entry.children("evaluations"))
        for row in relations.root.children("co_invocation_log") if relations else ():
            yield from ((name, "co_invocation", row.get("date")) for name in set(row.texts("skills")))

    def _journalled(self) -> Iterator[_Sighting]:
        return self._named("journal.jsonl", "journal", {name: [name] for name in self.skills}, r"[\w-]", r"[\w-]")

    def _scripted(self) -> Iterator[_Sighting]:
        owners = defaultdict(list)
        for name, entry in self.skills.items():
            for script in {re.split(r"[\\/]", path)[-1] for path in entry.texts("companion_scripts")} - {""}:
                owners[script].append(name)
        # A full stop after the name ends a sentence, unless another suffix follows it.
        return self._named("session/execution-diary.jsonl", "companion_script", owners, r"[\w.-]", r"[\w-]|\.\w")

    def _named(
        self, file: str, source: str, owners: Mapping[str, Sequence[str]], not_before: str, not_after: str
    ) -> Iterator[_Sighting]:
        """The rows of a log that hold any of the words in `owners`, credited to the skills that own the word."""
        if not owners or not self._ledgers.of_agents(file):
            return
        words = "|".join(map(re.escape, sorted(owners, key=len, reverse=True)))
        pattern = re.compile(f"(?<!{not_before})(?:{words})(?!{not_after})")
        for row in self._logged(file):
            found = pattern.findall("\n".join(strings_in(list(row.values()))))
            for name in {name for word in found for name in owners[word]}:
                yield name, source, row.get("timestamp") or row.get("date")


@fixture
def skill_usage(
    ledgers: Ledgers,
    goals: Goals,
    *,
    path: str | None = None,
    strategy_path: str | None = None,
    invocations_path: str | None = None,
) -> SkillUsage:
    return SkillUsage(ledgers, goals, path, strategy_path, invocations_path)
