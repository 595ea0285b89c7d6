"""The memory that a git revision holds and the workspace no longer does, in the form that plugins use."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from evolvelint.engine.git import Git
from evolvelint.subjects.memory.files import Memory
from evolvelint.subjects.memory.upkeep import incidents, intent
from evolvelint.subjects.memory.upkeep.comparing import Incident
from evolvelint.subjects.memory.upkeep.loss import Loss, added_lines
from evolvelint.subjects.memory.upkeep.watched import Watched

__all__ = ["Lost", "is_regenerated", "lost_since"]


class Lost(NamedTuple):
    """What a memory file held at `commit` and no file holds now. `added` counts the lines written in its place."""

    path: str
    kind: str
    loss: Loss
    added: int
    deleted: bool
    commit: str


def lost_since(memory: Memory, git: Git, serious: Callable[[Loss], bool]) -> list[Lost]:
    """The deleted files with text found nowhere else, and the changed ones whose loss is `serious`."""
    found = incidents.incidents_since(Watched(memory), git, min_lines=1, share=0)
    in_memory = (it for it in found if it.kind not in ("instructions", "learnings"))
    return [as_lost(it) for it in in_memory if it.deleted or serious(it.loss)]


def is_regenerated(git: Git, lost: Lost) -> bool:
    """Whether the file's last committed changes overwrote it too, as a job does with its latest report."""
    return intent.is_regenerated(git, lost.path, lost.commit)


def as_lost(it: Incident) -> Lost:
    return Lost(it.path, it.kind, it.loss, len(added_lines(it.old, it.new)), it.deleted, it.step.parent[:12])
