"""The knowledge tree, and the developmental stage that its leaves add up to."""

from __future__ import annotations

from collections import Counter
from functools import cached_property
from typing import NamedTuple

from evolvelint.engine.declarations import fixture
from evolvelint.subjects.ledgers.stores import Record, Tree
from evolvelint.subjects.ledgers.tree import Ledgers

__all__ = ["TREE", "Assessment", "Knowledge", "stored_stage"]

TREE = "world/knowledge/tree/_tree.yaml"
STAGES = {"exploring": 0.0, "developing": 0.30, "applying": 0.55, "mastering": 0.80}  # each from this maturity
_LEVELS = {"EXPLORE": 0.15, "CALIBRATE": 0.45, "EXPLOIT": 0.70, "MASTER": 0.90}
_LEAST_BUDGET, _MOST_BUDGET = 0.15, 0.85
_CONFIG = "developmental-stage"


class Assessment(NamedTuple):
    stage: str
    tree_maturity: float
    exploration_budget: float
    highest_capability: str
    lowest_capability: str
    leaves_counted: int
    unmapped_skipped: int


def stored_stage(state: Record) -> Record | None:
    """Where an agent's `developmental-stage.yaml` names its stage."""
    return next((it for it in (state.at("overall_stage"), state.at("current_assessment", "stage")) if it.value), None)


def average_competence(ledgers: Ledgers, agent_queue: str) -> float:
    """The later generation's measure, which counts what the agent has built and is not the tree's mean."""

    def active(name: str) -> int:
        return sum(row.get("status") in (None, "active") for row in ledgers.records(name))

    stages = Counter(row.text("stage") for row in ledgers.records("world/pipeline.jsonl"))
    aspirations = (*ledgers.records("world/aspirations.jsonl"), *ledgers.records("", agent_queue))
    terms = (
        sum(bool(node.get("file")) for node in Knowledge(ledgers).nodes.values()) / 50,
        (stages["resolved"] + stages["active"] / 2) / 5,
        (active("world/reasoning-bank.jsonl") + active("world/guardrails.jsonl") / 2) / 20,
        sum(goal.get("status") == "completed" for it in aspirations for goal in it.children("goals")) / 25,
    )
    return round(sum(min(term, 1) for term in terms) / len(terms), 4)


class Knowledge:
    """`nodes` is by key. `store` is None when WORLD does not resolve."""

    def __init__(self, ledgers: Ledgers, at: str | None = None) -> None:
        self._ledgers = ledgers
        self.store: Tree | None = ledgers.tree(TREE, at) if ledgers.locate(TREE, at) else None
        found = self.store.root.children("nodes") if self.store else []
        self.nodes = {str(node.keys[-1]): node for node in found}

    @cached_property
    def child_counts(self) -> Counter[str]:
        """By `parent`; the `children` lists are not trusted."""
        return Counter(str(node.get("parent")) for node in self.nodes.values() if node.get("parent") is not None)

    @cached_property
    def leaves(self) -> dict[str, Record]:
        """The childless nodes below the top-level domains."""
        return {
            key: node
            for key, node in self.nodes.items()
            if key not in self.child_counts and isinstance(node.get("depth"), int | float) and node.get("depth") >= 2
        }

    def leaves_by_domain(self) -> dict[str, int]:
        counts = {key: 0 for key, node in self.nodes.items() if node.get("depth") == 1}
        for key in self.leaves:
            seen = set()
            while key in self.nodes and key not in counts and key not in seen:
                seen.add(key)
                key = str(self.nodes[key].get("parent"))
            if key in counts:
                counts[key] += 1
        return counts

    def assess(self, **starts: float | None) -> Assessment:
        """`starts` may give, by a stage's name, the maturity at which it begins."""
        threshold = self._ledgers.threshold
        values = {
            level: threshold(None, _CONFIG, f"exploration_budget.competence_mapping.{level}", default)
            for level, default in _LEVELS.items()
        }
        levels = [level for leaf in self.leaves.values() if (level := leaf.text("capability_level")) in values]
        maturity = round(sum(values[level] for level in levels) / len(levels), 4) if levels else 0.0
        reached = [
            stage
            for stage, start in STAGES.items()
            if maturity
            >= threshold(starts.get(stage), _CONFIG, f"stages.{stage}.criteria.average_competence_min", start)
        ]
        ranked = [level for level in _LEVELS if level in levels] or ["EXPLORE"]
        return Assessment(
            stage=reached[-1] if reached else "exploring",
            tree_maturity=maturity,
            exploration_budget=round(min(max(1 - maturity, _LEAST_BUDGET), _MOST_BUDGET), 4),
            highest_capability=ranked[-1],
            lowest_capability=ranked[0],
            leaves_counted=len(levels),
            unmapped_skipped=len(self.leaves) - len(levels),
        )


@fixture
def knowledge(ledgers: Ledgers, *, tree_path: str | None = None) -> Knowledge:
    return Knowledge(ledgers, tree_path)
