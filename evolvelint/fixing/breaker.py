"""The circuit breaker, which stops an agent's self-made changes when they keep failing."""

from __future__ import annotations

import json
import os
import shlex
from pathlib import Path
from typing import Any

from evolvelint.engine.own_files import replace_whole, state_file

MOST_FAILURES = 3
_VERSION = 1
_ATTEMPTS = {"trial": "trials", "evolve": "evolve passes"}


class Breaker:
    """Its state lies outside the workspace, where neither the agent's file tools nor a checkout resets it."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._path = state_file("breakers", root)

    @property
    def cause(self) -> str | None:
        """Why self-made changes are stopped, if they are."""
        state = self._load()
        if state is None:
            return "the record of failures is damaged, or from a later release"
        stopped = ((noun, state.get(attempt, 0)) for attempt, noun in _ATTEMPTS.items())
        return next((f"{count} {noun} in a row failed" for noun, count in stopped if count > MOST_FAILURES), None)

    @property
    def notice(self) -> str | None:
        reset = shlex.join(["evolvelint", "trial", "--reset", str(self._root)])
        cause = self.cause
        return cause and f"Self-made changes are stopped, because {cause}. Only the owner can resume them: {reset}"

    def record(self, attempt: str, succeeded: bool) -> None:
        """A success ends a run of failures, but does not close an open breaker."""
        state = self._load() or {}
        count = 0 if succeeded else state.get(attempt, 0) + 1
        if count != state.get(attempt, 0) and not self.cause:
            self._save(state | {attempt: count})

    def must_tell_owner(self) -> bool:
        """True once for each time that the breaker opens, and each time for a record that cannot be updated."""
        state = self._load()
        if not self.cause or (state and state.get("told")):
            return False
        if state is not None:
            self._save(state | {"told": 1})
        return True

    def reset(self) -> None:
        self._path.unlink(missing_ok=True)

    def _load(self) -> dict[str, Any] | None:
        try:
            state = json.loads(self._path.read_bytes())
        except OSError:
            return None if os.path.exists(self._path) else {}
        except ValueError:
            return None
        is_known = isinstance(state, dict) and state.get("version") == _VERSION
        return state if is_known and all(type(it) is int for it in state.values()) else None

    def _save(self, state: dict[str, Any]) -> None:
        replace_whole(self._path, json.dumps(state | {"version": _VERSION}).encode())
