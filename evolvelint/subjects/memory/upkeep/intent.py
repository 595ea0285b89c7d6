"""Telling a loss by accident from text that was meant to go."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from evolvelint.engine.git import Git
from evolvelint.formats import dates
from evolvelint.hosts import template_lines
from evolvelint.model import Severity
from evolvelint.subjects.memory.files import TYPES
from evolvelint.subjects.memory.upkeep import versions
from evolvelint.subjects.memory.upkeep.comparing import Incident, Limits
from evolvelint.subjects.memory.upkeep.loss import Words, added_lines, text_loss, words_of

# Words in the path of a file that says how things stand now, and is meant to be replaced.
_ROLLING = (
    "today|tomorrow|now|latest|recent|last run|current|this week|weekly|news|digest|status|state"
    "|progress|dashboard|heartbeat"
    "|active (context|tasks?)|working (memory|buffer|context)|handoff|scratch(pad)?|queue|inbox|todos?|tasks?|drafts?"
)
_ROLLING_NAME = rf"(?<![a-z])({_ROLLING})(?![a-z])|今日|最新|当前|當前|草稿|待办|待辦"
_ROLLING_FOLDERS = {"drafts", "news", "scratch", "tmp", "temp"}
_ROLLING_DAYS = 7  # a file that held entries for more days than this was a log, whatever its name
_SAYS_CLEARED = r"(?i)\b(last (reset|cleared)|(reset|cleared) on)\b|已清[除空]"
REWRITTEN = "it was rewritten on the same subject, so this may be meant"
# A file is a report, not a record, if its last changes all overwrote it, or half of its recent ones did.
_LAST, _RECENT = 2, 6
_SAME_SUBJECT = 0.25  # the share of the lost terms that a rewrite uses again
_DERIVED = 0.4  # the share of a summary's terms that come from what it sums up
_SUMMARY_LINES = 10
_EARLIER_CLEARINGS = 2


class Verdict(NamedTuple):
    """How grave a loss is, and why, where that is not plain."""

    severity: Severity
    reason: str | None = None


def of_change(git: Git, incident: Incident, limits: Limits) -> Verdict:
    kind, overwritten = incident.kind, incident.loss.is_overwrite(limits.share)
    added = [line for line in added_lines(incident.old, incident.new) if line]
    if _is_rolling(incident):
        return Verdict("info", "its name says that it holds only the present state")
    if kind == "note" and any(re.search(_SAYS_CLEARED, line) for line in added[:3]):
        return Verdict("info", "it says that it was cleared")
    if kind in ("daily", "learnings", "archive") or (kind == "note" and overwritten and _has_a_date(incident)):
        return Verdict("error")
    if kind == "instructions" and not any(template_lines.own_lines(incident.new)):
        return Verdict("error", "none of the owner's own text is left")
    if _is_rewrite(incident, added):
        return Verdict("warning" if kind == "main" else "info", REWRITTEN)
    if kind == "instructions":
        return _of_instructions(incident, len(added), overwritten)
    if kind == "note" and is_regenerated(git, incident.source, incident.step.parent):
        return Verdict("info", "its last commits rewrote it too, so it may be a generated report")
    has_grown = not overwritten and len(added) >= len(incident.loss.lines)
    return Verdict("warning" if has_grown and kind != "main" else "error")


def _of_instructions(incident: Incident, added: int, overwritten: bool) -> Verdict:
    """Owners prune and reword their instructions, so it takes more to call that a loss."""
    gone = len(incident.loss.lines)
    if overwritten and 4 * added < gone:
        return Verdict("error")
    if (overwritten and (gone >= _SUMMARY_LINES or added < gone)) or (incident.loss.share >= 0.25 and 4 * added < gone):
        return Verdict("warning")
    return Verdict("info", "it looks edited on purpose")


def of_deletion(git: Git, incident: Incident, limits: Limits, *, lives_here: bool) -> Verdict:
    """For one file; several together are graver. `lives_here` is false in a code project."""
    if _is_rolling(incident):
        return Verdict("info", "its name says that it held only the state of its time")
    if incident.kind == "note" and _is_cleared_regularly(git, incident):
        return Verdict("info", "earlier commits cleared files from this folder too, so this may be routine")
    if incident.kind == "instructions":
        return Verdict("error" if lives_here else "warning")
    is_much = incident.kind in ("main", "daily") or 2 * len(incident.loss.lines) >= limits.min_lines
    return Verdict("error" if is_much else "warning")


def is_regenerated(git: Git, path: str, commit: str) -> bool:
    """Whether the file's last committed changes overwrote it too, as a job does with its latest report."""
    texts = [text for _, text in versions.versions_of(git, path, commit, _RECENT + 1)]
    overwrote = [text_loss(old, new) is not None for new, old in pairwise(texts)]
    return len(texts) > _LAST and (all(overwrote[:_LAST]) or 2 * sum(overwrote) >= _RECENT)


def _is_rolling(incident: Incident) -> bool:
    """By its name or its folder's. A dated file is the record of its day, and a typed memory is meant to last."""
    *folders, name = incident.source.lower().split("/")
    if incident.kind == "instructions":
        return name == "heartbeat.md"
    if incident.kind not in ("note", "typed") or name.startswith(TYPES) or not set(TYPES).isdisjoint(folders):
        return False
    is_named = re.search(_ROLLING_NAME, re.sub(r"[-_ ]+", " ", name)) and not _has_a_date(incident)
    return not _ROLLING_FOLDERS.isdisjoint(folders) or (bool(is_named) and _days_lost(incident) <= _ROLLING_DAYS)


def _is_rewrite(incident: Incident, added: Sequence[str]) -> bool:
    """Whether the new text says the old one again: at a like length, or as a summary in the old one's terms."""
    loss = incident.loss
    if incident.kind != "main" and _days_lost(incident) > 1:
        return False  # a log, whose entries are added and never revised
    before, after = _terms(it.words for it in loss.lines), _terms(map(words_of, added))
    shared = len(before & after)
    needed = _SAME_SUBJECT * len(before) * min(1, 2 * loss.share)  # a part needs less to show it than the whole
    if 3 * sum(map(len, added)) >= sum(len(it.text) for it in loss.lines) and shared >= needed > 0:
        return not loss.replaced or _title(incident.old) == _title(incident.new) != ()
    title = set(_title(incident.old))
    keeps_title = 2 * len(title.intersection(_title(incident.new))) >= len(title) > 0
    if keeps_title and len(added) >= len(loss.lines) and 2 * shared >= needed > 0:
        return True
    is_summary = len(added) >= _SUMMARY_LINES and 10 * len(added) >= len(loss.lines)
    return is_summary and shared >= _DERIVED * len(after) > 0 and not loss.replaced


def _is_cleared_regularly(git: Git, incident: Incident) -> bool:
    """Whether it is one of a job's numbered files, in a subfolder that earlier commits cleared too."""
    *folders, name = incident.source.split("/")
    if len(folders) < 2 or not re.search(r"\d{4}", name):
        return False
    asked = ("log", "--format=%H", "--no-patch", "--diff-filter=D", f"-{_EARLIER_CLEARINGS}", incident.step.parent)
    commits = git.run("--literal-pathspecs", *asked, "--", "/".join([*folders[:2], ""])) or b""
    return len(commits.split()) == _EARLIER_CLEARINGS


def _terms(lines: Iterable[Words]) -> set[str]:
    """The words that tell a subject: the long ones, and pairs of characters in a script without spaces."""
    terms: set[str] = set()
    for words in lines:
        terms.update(word for word in words if len(word) > 3 and not word.isdigit())
        terms.update(a + b for a, b in pairwise(words) if len(a) == len(b) == 1 and not (a.isascii() or b.isascii()))
    return terms


def _title(text: str) -> Words:
    return words_of(found[1]) if (found := re.search(r"(?m)^# (.*)", text)) else ()


def _has_a_date(incident: Incident) -> bool:
    return bool(dates.date_in_name(posixpath.basename(incident.source)))


def _days_lost(incident: Incident) -> int:
    """How many different days the lost headings name."""
    return len({day.first for it in incident.loss.lines if not it.letters for day in dates.find_dates(it.text)})
