"""Conventions: the steps that run around every goal, the proposals for new ones, and how the steps are used."""

from __future__ import annotations

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from typing import Any, NamedTuple

from evolvelint.engine.declarations import fixture
from evolvelint.formats.document import Document
from evolvelint.model import Append, Finding, Skip, Span
from evolvelint.subjects.ledgers.layout import inside
from evolvelint.subjects.ledgers.stores import Record
from evolvelint.subjects.ledgers.tree import Ledgers
from evolvelint.subjects.ledgers.values import number

__all__ = ["Convention", "Conventions", "Step", "Use", "title_of"]

TARGETS = ("pre-execution", "post-execution")
PROPOSALS = "world/conventions/convention-changes.jsonl"
GUARDRAILS = "world/guardrails.jsonl"
_COUNTERS = ("relevant", "executed", "helpful")


class Step(NamedTuple):
    span: Span
    number: str  # as written, since other files cite it; may be empty
    title: str


class Use(NamedTuple):
    """How one step fared over `goals` goals. A counter is None unless every row that names the step has it."""

    goals: float
    relevant: float | None
    executed: float | None
    helpful: float | None


class Convention:
    """`count` is the framework's count, of every line that starts "## Step"; `steps` leaves out those in code."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.count = 0
        self.steps: list[Step] = []
        self._highest = 0
        self._fence = ""
        lines = enumerate(document.text.split("\n"), 1)
        for index, line in ((index, part) for index, whole in lines for part in whole.split("\r")):
            if fence := re.match(r" {0,3}(`{3,}(?!.*`)|~{3,})", line):
                closes = self._fence and fence[1].startswith(self._fence) and not line[fence.end() :].strip()
                self._fence = "" if closes else self._fence or fence[1]
            elif re.match(r"##\sStep", line):
                self.count += 1
                heading = re.match(r"##\sStep(?![a-z])\s*((\d{1,9})(?:\.\d+)*[a-z]?\b)?[\s:.)–—-]*(.*)", line)
                if heading and not self._fence:
                    self.steps.append(Step(Span(document.path, index), heading[1] or "", heading[3].strip()))
                    self._highest = max(self._highest, int(heading[2] or 0))

    @property
    def next_number(self) -> int:
        return self._highest + 1

    def titled(self, title: str) -> Step | None:
        """The step with this title, whatever its case, spacing and punctuation."""
        return next((step for step in self.steps if _words(step.title) == _words(title)), None)

    def add(self, title: str, condition: str, action: str) -> Append:
        """The operation that adds a step after all the others."""
        document = self.document
        if self._fence:
            raise Skip(f"{document.path} ends inside a code block, which would swallow the step")
        # A heading or a fence inside the body would start a step of its own, or hide the next one.
        body = re.sub(
            r"(?m)^( {0,3})(?=#|```|~~~)", r"\1\\", "\n".join([*condition.splitlines(), *action.splitlines()])
        )
        gap = "" if not document.text or re.search(r"\n\r?\n\Z", document.text[-4:]) else "\n"
        return Append(document.path, f"{gap}## Step {self.next_number}: {title}\n\n{body.strip()}\n")


def title_of(proposal: Record) -> str:
    """The proposed step's title, on one line and without a step number of its own."""
    return re.sub(r"^#*\s*Step [\d.]+:\s*", "", " ".join(proposal.text("proposed_step", "title").split()))


def _words(title: str) -> list[str]:
    return re.findall(r"\w+", title.casefold()) or [title]


class Conventions:
    def __init__(self, ledgers: Ledgers, at: str | None, guardrails: str | None, journal: str | None) -> None:
        self._ledgers = ledgers
        folder = ledgers.path("world/conventions", at)
        read = ledgers.workspace.read
        self.files = {target: read(inside(folder, f"{target}.md")).parsed(Convention) for target in TARGETS}
        if not any(convention.document.exists for convention in self.files.values()):
            raise Skip(f"{folder or '.'} holds neither pre-execution.md nor post-execution.md")
        self.proposals = ledgers.rows(PROPOSALS, at and inside(folder, "convention-changes.jsonl"))
        self.guardrails = ledgers.rows("", ledgers.locate(GUARDRAILS, guardrails) or inside(folder, "guardrails.jsonl"))
        self._journals = [journal] if journal else list(ledgers.of_agents("journal.jsonl").values())

    def target_of(self, proposal: Record) -> Convention | None:
        """The file that a proposal is for, unless it names no convention or that one cannot be read."""
        convention = self.files.get(proposal.text("target").removesuffix(".md"))
        return (
            None if convention is None or (convention.document.exists and convention.document.problem) else convention
        )

    def unaudited(self) -> Iterator[Finding]:
        yield from self._ledgers.unaudited(self.proposals, PROPOSALS)
        yield from self._ledgers.unaudited(self.guardrails, GUARDRAILS)

    def uses(self, last_rows: int) -> dict[Step, Use]:
        """From each agent's latest journal rows that have `convention_steps`. A step that none names is left out."""
        sums: dict[Step, Counter[str]] = defaultdict(Counter)
        for path in self._journals:
            rows = (row for row in self._ledgers.stream("", path) if isinstance(row.get("convention_steps"), list))
            for row in deque(rows, max(last_rows, 0)):
                done = row.get("goals_completed")
                goals = len(done) if isinstance(done, list) else number(done) or 0
                for step, entry in {self._step_of(it): it for it in row["convention_steps"]}.items():
                    if step:
                        sums[step].update(_tallied(entry, goals))
        return {
            step: Use(it["goals"], *(None if it[f"no {key}"] else it[key] for key in _COUNTERS))
            for step, it in sums.items()
        }

    def _step_of(self, entry: Any) -> Step | None:
        convention = self.files.get(str(entry.get("convention"))) if isinstance(entry, dict) else None
        if convention is None:
            return None
        name = str(entry.get("step"))
        return next((step for step in convention.steps if step.number == name), None) or convention.titled(name)


def _tallied(entry: dict[str, Any], goals: float) -> dict[str, Any]:
    counts = {key: number(entry.get(key)) for key in _COUNTERS}
    present = {key: count for key, count in counts.items() if count is not None and count >= 0}
    return {"goals": goals, **present, **{f"no {key}": 1 for key in _COUNTERS if key not in present}}


@fixture
def conventions(
    ledgers: Ledgers, *, path: str | None = None, guardrails_path: str | None = None, journal_path: str | None = None
) -> Conventions:
    return Conventions(ledgers, path, guardrails_path, journal_path)
