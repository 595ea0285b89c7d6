"""Numbers that a ledger stores although they follow from its other values, and that its readers trust."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from evolvelint.subjects.ledgers.goals import progress_of
from evolvelint.subjects.ledgers.shapes import DIMENSIONS
from evolvelint.subjects.ledgers.signatures import SIGNATURES, outcomes_of
from evolvelint.subjects.ledgers.stores import Record
from evolvelint.subjects.ledgers.tree import Ledgers

__all__ = ["drifts"]

_DEFAULT_WEIGHTS = dict(zip(DIMENSIONS, (0.30, 0.25, 0.20, 0.15, 0.10), strict=True))
_EVALUATIONS_KEPT = 20
_WINDOWS = (5, 10, 20)
# The numbers have four places, and the order of a sum can move the last one.
_ROUNDING = 0.00011


class Drift(NamedTuple):
    """The mapping at `record[field]` disagrees with its `source`; `computed` holds the keys that are wrong."""

    record: Record
    field: str
    source: str
    computed: Mapping[str, float]


def drifts(ledgers: Ledgers, aspirations: Iterable[Record]) -> Iterator[Drift]:
    """Every stored number that is wrong."""
    for find in (_accuracies, _aggregates, _rolling_averages):
        yield from (drift for drift in find(ledgers) if drift.computed)
    for aspiration in aspirations:
        if isinstance(aspiration.get("goals"), list) and (
            wrong := _wrong(aspiration, "progress", progress_of(aspiration))
        ):
            yield Drift(aspiration, "progress", "its goals and its census", wrong)


def _wrong(
    record: Record, field: str, computed: Mapping[str, float], *, absent: float | None = None
) -> dict[str, float]:
    """A key that is not stored is wrong only where readers take `absent` for it."""
    stored = record.at(field)
    seen = {
        key: stored.number(key) if key in stored else absent for key in computed if key in stored or absent is not None
    }
    return {key: computed[key] for key, it in seen.items() if it is None or abs(it - computed[key]) > _ROUNDING}


def _accuracies(ledgers: Ledgers) -> Iterator[Drift]:
    for signature in ledgers.records(SIGNATURES):
        if outcomes := outcomes_of(signature):
            wrong = _wrong(signature, "outcome_stats", {"accuracy": outcomes.accuracy})
            yield Drift(signature, "outcome_stats", "its counters", wrong)


def _aggregates(ledgers: Ledgers) -> Iterator[Drift]:
    if not (store := ledgers.optional_tree("meta/skill-quality.yaml")) or not (weights := _weights(ledgers)):
        return
    for skill in store.root.children("skills"):
        evaluations = skill.children("evaluations")[-_EVALUATIONS_KEPT:]
        means = {key: mean for key in DIMENSIONS if (mean := _mean(evaluations, key)) is not None}
        if len(means) == len(DIMENSIONS):
            overall = round(sum(means[key] * weights[key] for key in DIMENSIONS), 4)
            wrong = _wrong(skill, "aggregate", {**means, "overall": overall}, absent=0)
            yield Drift(skill, "aggregate", "its evaluations", wrong)


def _weights(ledgers: Ledgers) -> Mapping[str, float] | None:
    """None when the tree's own weights cannot be known."""
    if not (strategy := ledgers.optional_tree("meta/skill-quality-strategy.yaml")):
        return _DEFAULT_WEIGHTS
    if strategy.root.get("dimension_weights") is None:
        return None if strategy.faults else _DEFAULT_WEIGHTS
    own = {key: it for key in DIMENSIONS if (it := strategy.root.number("dimension_weights", key)) is not None}
    return own if len(own) == len(DIMENSIONS) else None


def _rolling_averages(ledgers: Ledgers) -> Iterator[Drift]:
    if store := ledgers.optional_tree("meta/improvement-velocity.yaml"):
        root = store.root
        entries = root.children("entries")
        means = {size: _mean(entries[-size:], "learning_value") if len(entries) >= size else 0.0 for size in _WINDOWS}
        computed = {f"window_{size}": mean for size, mean in means.items() if mean is not None}
        if isinstance(root.get("entries"), list):
            yield Drift(root, "rolling_averages", "the entries", _wrong(root, "rolling_averages", computed))


def _mean(records: list[Record], key: str) -> float | None:
    values = [value for record in records if (value := record.number(key)) is not None]
    return round(sum(values) / len(values), 4) if values and len(values) == len(records) else None
