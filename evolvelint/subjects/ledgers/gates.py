"""Gates: the registry, each gate's firings, and what git knows of its age and its code."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import PurePosixPath

from evolvelint.engine.declarations import fixture
from evolvelint.engine.git import Git
from evolvelint.model import CannotRun, Finding, Skip
from evolvelint.subjects.ledgers.faults import firing_findings
from evolvelint.subjects.ledgers.firings import FIRINGS, Tally, Window, segments, tallies
from evolvelint.subjects.ledgers.layout import inside
from evolvelint.subjects.ledgers.stores import Record, first_of_each
from evolvelint.subjects.ledgers.tree import Ledgers

__all__ = ["Gates"]

REGISTRY = "core/config/gates.yaml"
RECOMMENDATIONS = "meta/gate-eval-recommendations.jsonl"
_COMMIT = "--format=%x00%ct %P"


class Gates:
    """Where META does not resolve, an adopted registry has its log, and its recommendations, beside it."""

    def __init__(self, ledgers: Ledgers, git: Git, at: str | None, firings: str | None, journal: str | None) -> None:
        self._ledgers = ledgers
        self._git = git
        self.registry = ledgers.tree(REGISTRY, at)
        if not self.registry.exists:
            raise Skip(f"there is no gate registry at {self.registry.path}")
        if at and not ledgers.locate(FIRINGS, firings):
            firings = _beside(self.registry.path, FIRINGS)
        self._firings = ledgers.path(FIRINGS, firings)
        self.recommendations_path = ledgers.locate(RECOMMENDATIONS, journal) or _beside(self._firings, RECOMMENDATIONS)

    @property
    def registered(self) -> list[Record]:
        """The first entry for each id."""
        return first_of_each(self.registry.root.children("gates"))

    def tallies(self, days: float, recent_days: float) -> dict[str, Tally]:
        """The firings of the last `days`, by gate id; a gate that never fired has an empty tally."""
        if self.registry.faults:
            raise CannotRun(f"{self.registry.path} cannot be parsed")
        workspace = self._ledgers.workspace
        if not (paths := segments(workspace, self._firings)):
            raise Skip(f"there is no firing log at {self._firings}")
        try:
            return tallies(workspace, paths, Window(self._ago(days), self._ago(recent_days)))
        except OSError as error:
            raise CannotRun(f"a firing log cannot be read ({error.strerror}), which would skew every verdict") from None

    def unaudited(self) -> Iterator[Finding]:
        """The faults of a registry or a log that lies where `ledger-schema` does not look."""
        yield from self._ledgers.unaudited(self.registry, REGISTRY)
        if not self._ledgers.is_audited(self._firings, FIRINGS):
            yield from firing_findings(self._ledgers.workspace, self._firings)

    def registered_at(self, gate: Record) -> datetime | None:
        """When a commit first put the gate into the registry."""
        return self._introductions.get(gate.subject or "")

    def modified_at(self, gate: Record) -> datetime | None:
        """When a commit last changed the gate's script or its engine module."""
        script = gate.text("script")
        module = PurePosixPath(script).stem.removesuffix("-gate").replace("-", "_")
        candidates = map(self._ledgers.locate, (script, f"core/scripts/gates/{module}.py") if script else ())
        paths = [path for path in candidates if path and self._ledgers.workspace.is_file(path)]
        return next((when for when, _ in self._commits("-1", "--", *paths)), None) if paths else None

    @cached_property
    def _introductions(self) -> dict[str, datetime]:
        patches = self._commits("-p", "-U0", "--text", "--no-ext-diff", "--no-textconv", "--", self.registry.path)
        added_id = re.compile(r"""(?m)^\+[^#\n]*?(?<![\w-])["']?id["']?:[ \t]*["']?([^\s"',}#]+)""")
        # Commits come newest first, so the oldest one overwrites the others.
        found = {id: when for when, patch in patches for id in added_id.findall(patch)}
        return {id: when for id, when in found.items() if when}

    def _commits(self, *arguments: str) -> Iterator[tuple[datetime | None, str]]:
        """Each commit's date and output. A shallow clone's oldest commit seems to add everything, so it has no date."""
        log = self._git.run("--literal-pathspecs", "log", "--no-color", _COMMIT, *arguments) or b""
        for date, parents, rest in re.findall(r"(?s)\0(\d{1,11}) ([0-9a-f ]*)\n([^\0]*)", log.decode(errors="replace")):
            is_cut = not parents and (self._git.run("rev-parse", "--is-shallow-repository") or b"").strip() == b"true"
            yield None if is_cut else datetime.fromtimestamp(int(date), self._ledgers.now.tzinfo), rest

    def _ago(self, days: float) -> str:
        try:
            return (self._ledgers.now.replace(tzinfo=None) - timedelta(days=days)).isoformat()
        except OverflowError:
            return ""


def _beside(path: str, name: str) -> str:
    return inside(path.rpartition("/")[0], name.rpartition("/")[2])


@fixture
def gates(
    ledgers: Ledgers,
    git: Git,
    *,
    path: str | None = None,
    firings_path: str | None = None,
    recommendations_path: str | None = None,
) -> Gates:
    return Gates(ledgers, git, path, firings_path, recommendations_path)
