"""The `learnings` fixture: every entry of the folder, live or archived, with its times and its links."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime, time
from functools import cached_property

from evolvelint.engine.declarations import fixture
from evolvelint.engine.workspace import Workspace
from evolvelint.evidence import Entry
from evolvelint.formats.dates import date_in_name, find_dates
from evolvelint.subjects.learnings.entries import ID, Learning, LearningsFile

FOLDER = ".learnings"
_LIVE = ("learnings.md", "errors.md", "feature_requests.md")
_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?")
_FILE = re.compile(r"[\w~./\\-]{0,200}[A-Za-z0-9_]\.md\b|(?<![\w./-])[\w~./-]{0,200}skills/[\w.-]+", re.ASCII)
_NOWHERE = re.compile(r"(?i)[\W_]*(no|none|not|n/a|pending|tbd|false|否|无|未|待|$)(?![a-z])|\W*<")


class Learnings:
    def __init__(self, workspace: Workspace, now: datetime) -> None:
        self._now = now
        names = workspace.entries(FOLDER)
        live = [f"{FOLDER}/{name}" for name in names if name.lower() in _LIVE]
        archives = [it for it in workspace.walk(FOLDER) if "archive" in it.lower() and it.endswith(".md")]
        self.live = [workspace.read(path).parsed(LearningsFile) for path in live]
        self.archives = [workspace.read(path).parsed(LearningsFile) for path in archives]

    @cached_property
    def entries(self) -> list[Learning]:
        """An entry that someone copied into an archive and also left in place is listed once."""
        live = [entry for file in self.live for entry in file.entries]
        known = {(entry.id, entry.title) for entry in live}
        return [*(it for file in self.archives for it in file.entries if (it.id, it.title) not in known), *live]

    @cached_property
    def id_counts(self) -> Counter[str]:
        return Counter(entry.subject for entry in self.entries)

    @cached_property
    def modelled(self) -> dict[Learning, Entry]:
        return {it: self._modelled(it) for it in self.entries}

    def is_movable(self, entry: Learning) -> bool:
        """Whether an archive can take the entry whole, and its id would then lead to it alone."""
        return not entry.has_open_fence and self.id_counts[entry.subject] == 1

    def _modelled(self, it: Learning) -> Entry:
        day = date_in_name(it.id or it.title)
        logged = self._moment(it.field("logged")) or (self._on(day, time.min) if day else None)
        state = "promoted" if it.state != "dismissed" and targets_of(it) else it.state
        notes = [it.status, it.field("resolved"), it.text("resolution")]
        if state == "promoted":
            notes.insert(0, it.text("promoted"))
        # A day alone may mean any time of it, so nothing that was logged on that day counts as later.
        closed = next(filter(None, (self._moment(note, time.max) for note in notes)), None)
        count = re.match(r"[\W_]*(\d{1,6})(?![\d-])", it.field("recurrence-count"))
        first, last = (self._moment(it.field(name)) for name in ("first-seen", "last-seen"))
        start = min(filter(None, (logged, first)), default=None)
        return Entry(it, it.subject, start, state, None if state == "open" else closed, count and int(count[1]), last)

    def _moment(self, text: str, hour: time = time.min) -> datetime | None:
        """The first time in the text, or else its first date at `hour`."""
        if not (dated := next(find_dates(text[:400]), None)):
            return None
        if exact := _TIME.match(text, dated.start):
            try:
                found = datetime.fromisoformat(exact[0])
            except ValueError:
                return self._on(dated.first, hour)
            return found if found.tzinfo else found.replace(tzinfo=self._now.tzinfo)
        return self._on(dated.first, hour)

    def _on(self, day: date, hour: time) -> datetime:
        return datetime.combine(day, hour, self._now.tzinfo)


def links_of(entry: Learning) -> list[str]:
    return ID.findall(entry.text("see-also"))


def targets_of(entry: Learning) -> list[str]:
    """The files that the entry says it was promoted to. A skill's folder stands for its SKILL.md."""
    named = (name.replace("\\", "/") for note in promotion_notes(entry) for name in _FILE.findall(note))
    return list(dict.fromkeys(it if it.endswith(".md") else f"{it.rstrip('.')}/SKILL.md" for it in named))


def promotion_notes(entry: Learning) -> Iterator[str]:
    if entry.state == "promoted":
        yield entry.status
    # Beside an open status, the field names where the entry is meant to go.
    if entry.state != "open" and not _NOWHERE.match(note := entry.text("promoted")):
        yield from note.splitlines()


@fixture
def learnings(workspace: Workspace, now: datetime) -> Learnings:
    return Learnings(workspace, now)
