"""Skill Autopilot's `learned.json`, as its router reads it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

from evolvelint.engine.declarations import fixture
from evolvelint.engine.workspace import Workspace
from evolvelint.formats.dates import as_date
from evolvelint.formats.document import Document
from evolvelint.formats.json_rewrite import dumps, item_starts, replace_text, replace_value, without_trailing_commas
from evolvelint.formats.jsonl import parse_json
from evolvelint.model import Append, Create, Edit, Span
from evolvelint.subjects.ledgers.values import moment

__all__ = ["CANDIDATE", "Learned", "LearnedLimits", "LearnedRule"]

PATH = "learned.json"
ARCHIVE = "learned-archive.jsonl"
IN_FORCE = "in_force"
CANDIDATE = "candidate"
# Everything that we add stands under this key: one at the top, and one in each rule that we wrote.
OURS = "evolvelint"
VERSION = 1


def utc_time(value: object) -> datetime | None:
    """An ISO 8601 time, in UTC unless it says otherwise, or the start of a day written in another way."""
    if (time := moment(value, UTC)) or not isinstance(value, str):
        return time
    day = as_date(value)
    return datetime(day.year, day.month, day.day, tzinfo=UTC) if day else None


def stamp(time: datetime) -> str:
    return time.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def as_count(value: Any) -> int | None:
    """A count, however it is typed; None for anything else."""
    try:
        number = float(value or 0)
    except (TypeError, ValueError, OverflowError):
        return None
    return int(number) if math.isfinite(number) else None


def mapping_at(fields: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    value = fields.get(key)
    return value if isinstance(value, dict) else {}


class LearnedLimits(NamedTuple):
    min_evidence: int
    max_in_force: int
    max_tokens: int
    max_age_days: int
    now: datetime

    def expired(self, time: datetime | None) -> bool:
        return time is not None and (self.now - time).days > self.max_age_days


class LearnedRule(NamedTuple):
    """One entry of `rules`. `fields` is empty for an entry that is not an object."""

    position: int
    fields: Mapping[str, Any]
    span: Span

    @property
    def text(self) -> str:
        text = self.fields.get("text")
        return text if isinstance(text, str) else dumps(text) if text else ""

    @property
    def subject(self) -> str:
        return self.text or f"rule {self.position + 1}"

    @property
    def in_force(self) -> bool:
        return self.fields.get("status") == IN_FORCE and bool(self.text)

    @property
    def evidence(self) -> int:
        return as_count(self.fields.get("evidence")) or 0

    @property
    def contradictions(self) -> int:
        """How far contradicting events have lowered the evidence."""
        return as_count(mapping_at(self.fields, OURS).get("contradictions")) or 0

    @property
    def confirmed(self) -> datetime | None:
        return utc_time(self.fields.get("last") or self.fields.get("first"))


class Learned:
    """The file's rules. Unless `well_formed`, there are none; `problem` says why the JSON does not parse."""

    def __init__(self, document: Document) -> None:
        self.document = document
        parsed = parse_json(document.text) if document.exists else parse_json("{}")
        self.value = parsed.value
        self.problem = (document.exists and document.problem and f"it {document.problem}") or parsed.problem
        self.span = Span(document.path, min(parsed.line, document.text.count("\n") + 1))
        entries = self.value.get("rules", []) if isinstance(self.value, dict) else None
        self.well_formed = not self.problem and isinstance(entries, list)
        self.rules: list[LearnedRule] = []
        if self.well_formed and entries:
            starts = item_starts(document.text, "rules")
            self.rules = [
                LearnedRule(position, entry if isinstance(entry, dict) else {}, document.span_at(start))
                for position, (entry, start) in enumerate(zip(entries, starts, strict=True))
            ]

    def saved(self, changes: Mapping[str, Any], *, source: str | None = None) -> Edit | Create:
        """The operation that sets these top-level keys and keeps the others."""
        if not self.document.exists:
            return Create(PATH, dumps(changes, 2) + "\n", source)
        return replace_value(self.document, self.value, {**self.value, **changes})

    def changed(self, rule: LearnedRule, **fields: Any) -> Edit | Create:
        """The operation that sets these keys of one rule."""
        entries = list(self.value["rules"])
        entries[rule.position] = {**rule.fields, **fields}
        return self.saved({"rules": entries})

    def archived(self, rule: LearnedRule, now: datetime) -> tuple[Append, Edit | Create]:
        """The operations that move one rule, with all its keys, to the archive."""
        entries = list(self.value["rules"])
        record = {"version": VERSION, "archived": stamp(now), "rule": entries.pop(rule.position)}
        return Append(ARCHIVE, dumps(record) + "\n", PATH), self.saved({"rules": entries})

    def reshaped(self) -> Edit | Create | None:
        """The operation that makes the file well formed, where only one reading exists."""
        document, value = self.document, self.value
        if self.problem:
            text = without_trailing_commas(document.text)
            return None if document.problem or parse_json(text).problem else replace_text(document, text)
        if isinstance(value, list):
            return replace_value(document, value, {"rules": value})
        if isinstance(value, dict) and value.get("rules") in (None, {}, ""):
            return self.saved({"rules": []})
        if isinstance(value, dict) and "text" in mapping_at(value, "rules"):
            return self.saved({"rules": [value["rules"]]})
        return None


@fixture
def learned(workspace: Workspace) -> Learned:
    """Skill Autopilot's learned rules."""
    return workspace.read(PATH).parsed(Learned)


@fixture
def learned_limits(
    now: datetime, *, min_evidence: int = 3, max_in_force: int = 5, max_tokens: int = 25, max_age_days: int = 60
) -> LearnedLimits:
    """The limits that learned rules are held to."""
    return LearnedLimits(min_evidence, max_in_force, max_tokens, max_age_days, now)
