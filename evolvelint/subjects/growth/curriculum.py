"""An agent's curriculum: what its stage permits, and how its graduation gates stand."""

from __future__ import annotations

import operator
import posixpath
from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

from evolvelint.subjects.growth.knowledge import average_competence
from evolvelint.subjects.ledgers.stores import Record, Tree
from evolvelint.subjects.ledgers.tree import Ledgers
from evolvelint.subjects.ledgers.values import number

__all__ = ["CURRICULUM", "Curriculum"]

CURRICULUM = "agent/curriculum.yaml"
_OPERATORS: dict[str, Callable[[float, float], bool]] = {
    ">=": operator.ge,
    ">": operator.gt,
    "<=": operator.le,
    "==": operator.eq,
}
_COMPETENCE = "developmental-stage.current_assessment.average_competence"
_COMMAND_PREFIX = "bash core/scripts/"


class Gate(NamedTuple):
    """A graduation gate as it stands. A "broken" one can never pass, for the `reason` given."""

    record: Record
    state: Literal["passed", "failed", "unknown", "broken"]
    value: float | None = None
    reason: str = ""

    @property
    def name(self) -> str:
        return self.record.subject or self.record.text("type") or "unnamed"


class Curriculum:
    """`stage` is None when `current_stage` is unset or names no stage; everything is then permitted."""

    def __init__(self, ledgers: Ledgers, store: Tree) -> None:
        self._ledgers = ledgers
        self._folder = posixpath.dirname(store.path)
        self.current = store.root.get("current_stage")
        self.stages = store.root.children("stages")
        place = next((i for i, it in enumerate(self.stages) if self.current and it.get("id") == self.current), None)
        self.stage = None if place is None else self.stages[place]
        self.next = None if place is None else next(iter(self.stages[place + 1 :]), None)

    def gates(self) -> list[Gate]:
        """The current stage's gates. A command is never run."""
        return [self._evaluate(gate) for gate in self.stage.children("graduation_gates")] if self.stage else []

    def _evaluate(self, gate: Record) -> Gate:
        kind = gate.get("type")
        if kind == "command_check":
            if gate.text("command").startswith(_COMMAND_PREFIX):
                return Gate(gate, "unknown")
            return Gate(gate, "broken", reason=f"its command does not start with `{_COMMAND_PREFIX}`")
        if kind == "log_scan":
            return self._scan(gate)
        if kind not in ("metric_threshold", "count_check"):
            return Gate(gate, "broken", reason=f'"{kind}" is not a type of gate')
        compare = _OPERATORS.get(str(gate.value.get("operator", ">=")))
        threshold = number(gate.value.get("threshold", 0))
        if compare is None:
            return Gate(gate, "broken", reason=f'the operator "{gate.get("operator")}" is not one of >=, >, <=, ==')
        if threshold is None:
            return Gate(gate, "broken", reason="its threshold is not a number")
        value = self._metric(gate) if kind == "metric_threshold" else self._count(gate)
        return Gate(gate, "passed" if value is not None and compare(value, threshold) else "failed", value)

    def _metric(self, gate: Record) -> float | None:
        file, *keys = gate.text("metric").split(".")
        state = self._ledgers.tree("", self._path(f"{file}.yaml")).root
        # The generation that stores `components` recomputes this number before it looks at a gate.
        if gate.text("metric") == _COMPETENCE and state.get("current_assessment", "components"):
            return average_competence(self._ledgers, self._path("aspirations.jsonl"))
        return state.number(*keys) if keys else None

    def _count(self, gate: Record) -> int:
        items: Iterator[Record] = iter(self._rows(gate.text("file")))
        field, wanted = gate.text("field"), str(gate.value.get("value", "*"))
        if "[*]." in field:
            holder, _, field = field.partition("[*].")
            items = (item for row in items if isinstance(row.get(holder), list) for item in row.children(holder))
        return sum(wanted in ("*", str(item.get(*field.split(".")))) for item in items)

    def _scan(self, gate: Record) -> Gate:
        file, least = gate.text("log_file"), number(gate.value.get("min_count", 1))
        if least is None:
            return Gate(gate, "broken", reason="its `min_count` is not a number")
        if file == "evolution-log.jsonl" and least > 0 and not self._ledgers.workspace.exists(self._path(file)):
            return Gate(gate, "broken", reason=f"it looks for {file} in the agent's folder, and that log is in META")
        field, wanted = gate.text("match_field"), str(gate.value.get("match_value", ""))
        count = sum(str(row.value.get(field, "")) == wanted for row in self._rows(file))
        return Gate(gate, "passed" if count >= least else "failed", count)

    def _rows(self, file: str) -> list[Record]:
        return self._ledgers.rows("", self._path(file)).records if file else []

    def _path(self, file: str) -> str:
        return posixpath.join(self._folder, file.replace("\0", ""))


def forbids(ledgers: Ledgers, action: str) -> str | None:
    """Why the current agent may not take this action, or None if it may. No permission is inherited."""
    if not (store := ledgers.optional_tree(CURRICULUM)):
        return None
    if store.faults:
        return f"{store.path} cannot be parsed, so `{action}` is unknown"
    stage = Curriculum(ledgers, store).stage
    granted: Any = stage is None or stage.get("unlocks", action)
    return None if granted else f'curriculum stage "{store.root.get("current_stage")}" does not set `{action}`'
