"""How well each skill has been graded."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

from evolvelint.engine.declarations import fixture
from evolvelint.model import Skip
from evolvelint.subjects.growth.forge import REGISTRY, by_name
from evolvelint.subjects.ledgers.goals import Goals, is_open
from evolvelint.subjects.ledgers.shapes import DIMENSIONS
from evolvelint.subjects.ledgers.stores import Record
from evolvelint.subjects.ledgers.tree import Ledgers

__all__ = ["QUALITY", "QUALITY_STRATEGY", "Score", "SkillScores"]

QUALITY = "meta/skill-quality.yaml"
QUALITY_STRATEGY = "skill-quality-strategy.yaml"


class Score(NamedTuple):
    """A skill's stored aggregate. A dimension that is absent is left out, never read as 0."""

    record: Record
    overall: float
    dimensions: dict[str, float]
    total_evaluations: int


class SkillScores:
    """`scores` is by the skill's name; `unscored` names the skills that have no aggregate."""

    def __init__(self, ledgers: Ledgers, goals: Goals, at: str | None, registry_at: str | None) -> None:
        self._goals = goals
        self.store = ledgers.tree(QUALITY, at)
        if not self.store.exists:
            raise Skip(f"there is no {self.store.path}")
        self.registry = ledgers.optional_tree(REGISTRY, registry_at)
        self.forged = by_name(self.registry)
        entries = by_name(self.store)
        self.scores = {name: score for name, entry in entries.items() if (score := _score(entry))}
        self.unscored = [name for name in entries if name not in self.scores]

    def users(self, name: str) -> list[str]:
        """The open goals that would invoke this skill."""
        return self._users.get(name.removeprefix("/"), [])

    @cached_property
    def _users(self) -> dict[str, list[str]]:
        users: dict[str, list[str]] = {}
        for goal in self._goals.live:
            if (words := goal.text("skill").split()) and (is_open(goal) or goal.get("recurring")):
                users.setdefault(words[0].removeprefix("/"), []).append(goal.text("id"))
        return users


def _score(entry: Record) -> Score | None:
    overall, kept = entry.number("aggregate", "overall"), len(entry.children("evaluations"))
    total = max(int(entry.number("total_evaluations") or 0), kept)
    if overall is None or not total:
        return None
    dimensions = {name: value for name in DIMENSIONS if (value := entry.number("aggregate", name)) is not None}
    return Score(entry, overall, dimensions, total)


@fixture
def skill_scores(
    ledgers: Ledgers, goals: Goals, *, path: str | None = None, registry_path: str | None = None
) -> SkillScores:
    return SkillScores(ledgers, goals, path, registry_path)
