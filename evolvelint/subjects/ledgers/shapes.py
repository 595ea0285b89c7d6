"""What each ledger's records must hold, and the findings about those that do not."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC
from typing import Any, NamedTuple

from evolvelint.model import Finding
from evolvelint.subjects.ledgers.conventions import TARGETS
from evolvelint.subjects.ledgers.goals import TERMINAL
from evolvelint.subjects.ledgers.stores import Record
from evolvelint.subjects.ledgers.values import moment, number


class Expect(NamedTuple):
    wording: str
    holds: Callable[[Any], object]


class Shape(NamedTuple):
    """Keys are dotted paths. A `typed` field is checked only where it is present and not null."""

    noun: str
    required: tuple[str, ...] = ()
    typed: Mapping[str, Expect] = {}


def _one_of(*words: str) -> Expect:
    return Expect(f"one of {', '.join(words)}", words.__contains__)


def _like(pattern: str, example: str) -> Expect:
    return Expect(f"written like {example}", lambda value: isinstance(value, str) and re.fullmatch(pattern, value))


_LIST = Expect("a list", lambda value: isinstance(value, list))
_MAPPING = Expect("a mapping", lambda value: isinstance(value, dict))
_BOOLEAN = Expect("true or false", lambda value: isinstance(value, bool))
_NUMBER = Expect("a number", lambda value: number(value) is not None)
_COUNT = Expect("a number from 0 up", lambda value: (found := number(value)) is not None and found >= 0)
_DATE = Expect("a date", lambda value: moment(value, UTC))

DIMENSIONS = ("safety", "completeness", "executability", "maintainability", "cost_awareness")

SIGNATURE = Shape(
    "signature",
    ("id", "name", "description", "conditions", "expected_outcome", "created"),
    {
        "conditions": _LIST,
        "created": _DATE,
        "status": _one_of("active", "retired", "contradicted"),
        "validation_status": _one_of("unvalidated", "calibrating", "validated"),
        "outcome_stats": _MAPPING,
        "outcome_stats.total": _COUNT,
        "outcome_stats.confirmed": _COUNT,
    },
)
GUARDRAIL = Shape(
    "guardrail",
    ("id", "rule", "category", "trigger_condition", "source", "created"),
    {"status": _one_of("active", "retired"), "utilization.times_active": _COUNT},
)
PROPOSAL = Shape(
    "proposal",
    ("target", "status", "proposed_step.title"),
    {
        "target": Expect(" or ".join(TARGETS), lambda value: str(value).removesuffix(".md") in TARGETS),
        "status": _one_of("pending", "pending_capacity", "rejected", "applied"),
        "confidence": _NUMBER,
        "reinforcement_count": _COUNT,
    },
)
ASPIRATION = Shape(
    "aspiration",
    ("id", "title", "status", "goals", "priority", "archived"),
    {
        "status": _one_of("active", "paused", "completed", "retired"),
        "priority": _one_of("HIGH", "MEDIUM", "LOW"),
        "scope": _one_of("sprint", "project", "initiative"),
        "coordination_mode": _one_of("parallel", "serial", "mixed"),
        "archived": _BOOLEAN,
        "goals": Expect("a list of objects", lambda it: isinstance(it, list) and all(type(g) is dict for g in it)),
    },
)
GOAL = Shape(
    "goal",
    ("id", "status"),
    {
        "id": _like(r"g-(\d+|xw-\d{8}T\d{6})-\d+(-[a-z])?", "g-001-01"),
        "status": _one_of("pending", "in-progress", "blocked", *TERMINAL),
        "recurring": _BOOLEAN,
        "reallocatable": _BOOLEAN,
        "interval_hours": Expect("a number above 0", lambda value: (number(value) or 0) > 0),
        "deferred_until": _DATE,
        "verification": _MAPPING,
        **{f"verification.{key}": _LIST for key in ("outcomes", "checks", "preconditions")},
    },
)
GATE = Shape("gate", ("id",), {"instrumented": _BOOLEAN, "retirement_eligible": _BOOLEAN})
GAP = Shape("gap", ("id",), {"times_encountered": _COUNT})
EVALUATION = Shape("evaluation", DIMENSIONS, dict.fromkeys(DIMENSIONS, _NUMBER))
VELOCITY_ENTRY = Shape("entry", ("learning_value",), {"learning_value": _NUMBER})
QUESTION = Shape("question", ("id",))
IDENTIFIED = Shape("record", ("id",))
JOURNAL_ROW = Shape("row", ("session", "date", "journal_file"), {"date": _DATE, "convention_steps": _LIST})
EVOLUTION_ROW = Shape("row", ("date", "event", "details"), {"date": _like(r"\d{4}-\d\d-\d\d", "2026-07-01")})
ANY_ROW = Shape("row")


def check(records: Iterable[Record], shape: Shape) -> Iterator[Finding]:
    """Records that lack a field, hold a value of the wrong kind, or repeat an id."""
    first: dict[str, Record] = {}
    for record in records:
        id = record.subject if "id" in shape.required and "id" in record else None
        name = f'{shape.noun.capitalize()} "{id}"' if id else f"This {shape.noun}"
        if missing := [key for key in shape.required if record.get(*key.split(".")) is None]:
            message = f"{name} lacks {', '.join(f'`{key}`' for key in missing)}"
            yield Finding(record, message, data={"problem": "missing", "fields": missing})
        for key, expect in shape.typed.items():
            if (value := record.get(*key.split("."))) is not None and not expect.holds(value):
                message = f"{name} has a bad value: `{key}` must be {expect.wording}"
                yield Finding(record, message, data={"problem": "invalid", "fields": [key]})
        if id and (earlier := first.setdefault(id, record)) is not record:
            yield Finding(
                record,
                f"{name} cannot be reached: an earlier {shape.noun} has the same id",
                severity="error",
                data={"problem": "duplicate", "first_line": earlier.span.line},
                details=[f"the first is on line {earlier.span.line}"],
                proposal="merge the two, or give this one the next free id",
            )
