"""A released import path. The code is in OpenClaw's package."""

from __future__ import annotations

from evolvelint.hosts.base import Budget
from evolvelint.hosts.openclaw import dreaming
from evolvelint.hosts.openclaw.dreaming import RECALL_STORE
from evolvelint.subjects.memory.files import Memory
from evolvelint.subjects.memory.size import Gauge, MemorySize

__all__ = ["RECALL_STORE", "promotion_room", "recall_store"]


def promotion_room(size: MemorySize) -> Gauge | None:
    """The text that dreaming cannot evict, against its budget; None where nothing shows that dreaming runs."""
    if not size.host or "promotion_max_chars" not in size.host.limits:
        return None
    return _as_gauge(dreaming.promotion_room(size.host, size.file.document.text))


def recall_store(memory: Memory) -> Gauge | None:
    return _as_gauge(dreaming.recall_store(memory.workspace))


def _as_gauge(budget: Budget | None) -> Gauge | None:
    return Gauge(budget.size, budget.limit, budget.unit) if budget else None
