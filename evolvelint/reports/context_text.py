"""`evolvelint context` for a person."""

from __future__ import annotations

import textwrap
import unicodedata
from collections.abc import Iterator, Sequence

from evolvelint.hosts.base import Budget
from evolvelint.reports.context import NEARLY_FULL, Context
from evolvelint.reports.context_wording import Row, sections, summary, usage
from evolvelint.reports.text import painted
from evolvelint.reports.wording import inert

_STATUS_STYLES = {"whole": "good", "loaded": "good", "empty": "dim", "not read": "dim", "missing": "warning"}
_STATUS_WIDTH = len("unreadable")
_NAME_WIDTH = 32
_NOTE_WIDTH = 84
_BAR_WIDTH = 24


def render(contexts: Sequence[Context], *, colour: bool = False, bars: bool = False) -> str:
    pages = ["\n".join(_page(context, colour, bars)) for context in contexts]
    return "\n\n".join(pages) + "\n"


def _page(context: Context, colour: bool, bars: bool) -> Iterator[str]:
    place = "" if context.workspace == "." else f" in {context.workspace}"
    yield painted(inert(context.title + place), "bold", colour)
    parts = {
        inert(title): [line for row in rows for line in _row(row, colour)]
        for title, (_, rows) in sections(context).items()
    }
    for title, lines in (*parts.items(), ("Budgets", list(_budgets(context.budgets, colour, bars)))):
        if lines:
            yield from ("", painted(title, "bold", colour), *lines)
    yield from ("", inert(summary(context)))


def _row(row: Row, colour: bool) -> Iterator[str]:
    status = painted(inert(row.status).ljust(_STATUS_WIDTH), _STATUS_STYLES.get(row.status, "error"), colour)
    first, *others = row.notes or [""]
    yield f"  {status}  {inert(row.path)}{f': {inert(first)}' if first else ''}"
    for note in others:
        # Made inert again, since a wrap can bring anything to the start of a line.
        for index, line in enumerate(textwrap.wrap(inert(note), _NOTE_WIDTH, break_on_hyphens=False)):
            yield f"  {'':{_STATUS_WIDTH}}    {'  ' if index else ''}{inert(line)}"


def _budgets(budgets: Sequence[Budget], colour: bool, bars: bool) -> Iterator[str]:
    names = [inert(budget.name) for budget in budgets]
    width = min(max(map(_cells, names), default=0), _NAME_WIDTH)
    for name, budget in zip(names, budgets, strict=True):
        is_tight = budget.size >= NEARLY_FULL * budget.limit
        style = "error" if budget.size > budget.limit else "warning" if is_tight else "good"
        bar = f"[{painted(_bar(budget), style, colour)}]  " if bars else ""
        yield f"  {name}{' ' * (width - _cells(name))}  {bar}{inert(usage(budget))}"


def _bar(budget: Budget) -> str:
    from rich.bar import Bar
    from rich.console import Console

    filled = min(budget.size / budget.limit, 1) if budget.limit else 1
    console = Console(width=_BAR_WIDTH, height=1)
    if console.options.ascii_only:
        return ("#" * round(filled * _BAR_WIDTH)).ljust(_BAR_WIDTH)
    return "".join(segment.text for segment in console.render(Bar(1, 0, filled, width=_BAR_WIDTH))).rstrip("\n")


def _cells(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)
