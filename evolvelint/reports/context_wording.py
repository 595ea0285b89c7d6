"""Phrases that the text and Markdown forms of `evolvelint context` share."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from evolvelint import portable
from evolvelint.formats.english import counted, either, listed
from evolvelint.hosts.base import Budget, Load
from evolvelint.hosts.losses import describe_headings, describe_lines
from evolvelint.reports.configs import basis
from evolvelint.reports.context import Context

_RANGES_SHOWN = _HEADINGS_SHOWN = 200


class Row(NamedTuple):
    status: str
    path: str
    notes: list[str]


def nothing_recognised(host_names: Sequence[str]) -> str:
    return f"Nothing here is loaded by a known host. Name one with --host {either(host_names)}."


def sections(context: Context) -> dict[str, tuple[str, list[Row]]]:
    """Each kind of thing under its title, with the word for one of them."""
    found = {
        "Files, in load order": ("File", file_rows(context)),
        skills_title(context): ("Skill", skill_rows(context)),
    }
    return found | {_plural(kind): (_capital(kind), load_rows(loads)) for kind, loads in context.other_kinds.items()}


def load_rows(loads: Sequence[Load]) -> list[Row]:
    rows = []
    for load in loads:
        notes = [load.reason] if load.reason else []
        notes += [f"lost: {describe_lines(load.lost_lines, _RANGES_SHOWN).lower()}"] if load.lost_lines else []
        rows.append(Row(load.fate, f"{load.path} ({load.name})" if load.name else load.path, notes))
    return rows


def file_rows(context: Context) -> list[Row]:
    rows = []
    for fate in context.files:
        notes = [fate.reason] if fate.reason else []
        if fate.lost_lines:
            notes.append(f"lost: {describe_lines(fate.lost_lines, _RANGES_SHOWN).lower()}")
        if headings := context.headings.get(fate.path):
            notes.append(f"under: {describe_headings(headings, _HEADINGS_SHOWN)}")
        rows.append(Row(fate.status, fate.path, notes))
    return rows + [Row("not read", path, [reason]) for path, reason in context.unread.items()]


def skill_rows(context: Context) -> list[Row]:
    """The lost skills come last, where a terminal leaves them in view."""
    listing: dict[str, str] = {}
    if catalog := context.catalog:
        listing |= dict.fromkeys(catalog.shortened, "the skill list has room for only part of its description")
        listing |= dict.fromkeys(catalog.undescribed, "the skill list has no room for its description")
        listing |= dict.fromkeys(catalog.omitted, "the skill list has no room for it")
    return [
        Row(fate.status, fate.path, [note for note in (fate.reason, listing.get(fate.path)) if note])
        for fate in sorted(context.skills, key=lambda fate: fate.status != "loaded")
    ]


def skills_title(context: Context) -> str:
    return "Skills, each as if installed alone" if context.by_content else "Skills"


def usage(budget: Budget) -> str:
    """As in "31,540 of 20,000 characters (158%)"."""
    if not budget.limit:
        return f"{budget.size:,} {budget.unit}, and no room"
    # Never rounded to 100% from above, which would read as fitting.
    percent = max(round(100 * budget.size / budget.limit), 101 if budget.size > budget.limit else 0)
    return f"{budget.size:,} of {budget.limit:,} {budget.unit} ({percent:,}%)"


def summary(context: Context) -> str:
    """As in "Files: 4 whole and 1 truncated. Skills: 39 loaded and 2 dropped."."""
    groups: dict[str, list[str]] = {
        "Files": [it.status for it in context.files],
        "Skills": [it.status for it in context.skills],
        **{_plural(kind): [it.fate for it in loads] for kind, loads in context.other_kinds.items()},
    }
    parts = [
        f"{name}: {listed(f'{number:,} {status}' for status, number in Counter(statuses).most_common())}."
        for name, statuses in groups.items()
        if statuses
    ]
    if context.catalog and context.catalog.omitted:
        parts.append(f"The skill list leaves out {counted(len(context.catalog.omitted), 'skill')}.")
    if (
        outside := [path for path, _ in context.catalog.entries if path.startswith(portable.ROOTS)]
        if context.catalog
        else ()
    ):
        parts.append(f"The skill list also holds {counted(len(outside), 'skill')} from outside this folder.")
    parts = parts or ["It loads nothing from here."]
    if context.configs is not None:
        parts.append(f"Judged {basis([(context.host, context.configs)])}.")
    return " ".join(parts)


def _capital(kind: str) -> str:
    return kind[:1].upper() + kind[1:]


def _plural(kind: str) -> str:
    return _capital(kind if kind.endswith("s") else re.sub(r"(?<![aeou])y$", "ie", kind) + "s")
