"""Skill gaps, and the registry of the skills that were forged to fill them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import Literal

from evolvelint.engine.declarations import fixture
from evolvelint.formats.document import Document
from evolvelint.subjects.growth.curriculum import forbids
from evolvelint.subjects.growth.knowledge import Knowledge, stored_stage
from evolvelint.subjects.growth.portfolio import goal_ids_in
from evolvelint.subjects.ledgers.goals import Goals, evicted_ids, is_open
from evolvelint.subjects.ledgers.stores import Record, Tree
from evolvelint.subjects.ledgers.tree import Ledgers
from evolvelint.subjects.ledgers.values import mentions

__all__ = ["GAPS", "REGISTRY", "Forge", "forge_signal", "forge_title", "forged_names", "is_bare_date"]

GAPS = "meta/skill-gaps.yaml"
REGISTRY = "world/forged-skills.yaml"
_CLOSED = ("forged", "dismissed", "satisfied-by-extension")


def by_name(store: Tree | None) -> dict[str, Record]:
    """The entries under `skills`, by their keys."""
    entries = store.root.children("skills") if store else []
    return {name: entry for entry in entries if isinstance(name := entry.keys[-1], str) and name}


def forged_names(ledgers: Ledgers) -> list[str]:
    return list(by_name(ledgers.optional_tree(REGISTRY)))


def forge_signal(gap: Record) -> str:
    return f"idea:forge-ready-{gap.subject}"


def forge_title(gap: Record) -> str:
    return f"Forge skill: {gap.text('procedure_name') or gap.subject}"


def is_bare_date(value: Record) -> bool:
    """Whether it is written so that PyYAML reads a date, where the framework expects text."""
    if not re.fullmatch(r"\d{4}-\d\d-\d\d([Tt ]\d\d:\d\d:\d\d(\.\d*)? ?(Z|[-+]\d\d?(:\d\d)?)?)?", value.text()):
        return False
    document = value.store.document
    start = document.offset_of(value.span.line) + value.span.column - 1
    return bool(re.compile(r"[\w\"']+[ \t]*:\s+\d").match(document.text, start))


def _ignore_test(document: Document) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(document.text.splitlines()).match_file
    except (ValueError, re.error):
        return lambda path: True


class Forge:
    """`gap_store` and `registry` are None where the file is absent. `skills` holds the registry's entries by name."""

    def __init__(self, ledgers: Ledgers, goals: Goals, gaps_at: str | None, registry_at: str | None) -> None:
        self._ledgers = ledgers
        self._goals = goals
        self.gap_store = ledgers.optional_tree(GAPS, gaps_at)
        self.registry = ledgers.optional_tree(REGISTRY, registry_at)
        self.gaps = [gap for gap in self.gap_store.root.children("gaps") if gap.subject] if self.gap_store else []
        self.open_gaps = [gap for gap in self.gaps if gap.get("status") not in _CLOSED]
        self.skills = by_name(self.registry)
        self._citing: dict[str, list[str]] = defaultdict(list)
        for name, entry in self.skills.items():
            for gap in entry.texts("gap_ref"):
                self._citing[gap].append(name)

    def forged_for(self, gap: Record) -> list[str]:
        """The skills whose `gap_ref` names this gap."""
        return self._citing.get(gap.subject or "", [])

    def has_goal(self, gap: Record) -> bool:
        """Whether a goal of any status was ever filed to forge it."""
        title = forge_title(gap)
        return self._goals.was_filed(forge_signal(gap)) or any(mentions(it, title) for it in self._forge_titles)

    def deferral(self, gap: Record) -> Literal["live", "lapsed", "satisfied"] | None:
        """How a deferral to a goal stands. A tracker that cannot be found may be in another queue, so it holds."""
        if gap.get("status") != "deferred-to-goal":
            return None
        named = " ".join(gap.texts("resolution_tracked_by")).strip()
        if not named:
            return "lapsed"
        states = {state for id in goal_ids_in(named) or {named} for state in self._statuses.get(id, {"open"})}
        if states - {"completed", "skipped", "expired"}:
            return "live"
        return "satisfied" if "completed" in states else "lapsed"

    def would_be_committed(self, path: str) -> bool:
        """Only the framework's first generation keeps forged skills out of git."""
        workspace = self._ledgers.workspace
        if "mind" not in workspace.kinds or workspace.is_folder("agents") or not workspace.is_file(".gitignore"):
            return False
        return not workspace.read(".gitignore").parsed(_ignore_test)(path)

    @cached_property
    def obstacle(self) -> str | None:
        """Why the agent may not forge yet. A tree that records no stage at all sets no such bar."""
        ledgers = self._ledgers
        if reason := forbids(ledgers, "allow_forge_skill"):
            return reason
        state = ledgers.optional_tree("agent/developmental-stage.yaml")
        if state and state.faults:
            return f"{state.path} cannot be parsed, so the stage is unknown"
        if state and (stored := stored_stage(state.root)):
            stage = str(stored.value).strip().lower()
        else:
            knowledge = Knowledge(ledgers)
            stage = knowledge.assess().stage if knowledge.nodes else "developing"
        return None if stage in ("developing", "applying", "mastering") else f'the agent is at stage "{stage}"'

    @cached_property
    def _forge_titles(self) -> list[str]:
        return [title for goal in self._goals.all if "Forge skill: " in (title := goal.text("title"))]

    @cached_property
    def _statuses(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for goal in self._goals.all:
            found[goal.text("id")].add("open" if is_open(goal) else goal.text("status"))
        for queue in self._goals.queues:
            for aspiration in self._goals.with_archived(queue):
                for status, ids in evicted_ids(aspiration).items():
                    for id in ids:
                        found[id].add(status)
        return found


@fixture
def forge(ledgers: Ledgers, goals: Goals, *, path: str | None = None, registry_path: str | None = None) -> Forge:
    return Forge(ledgers, goals, path, registry_path)
