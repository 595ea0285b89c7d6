"""`evolvelint context --format markdown`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from evolvelint.reports.context import Context
from evolvelint.reports.context_wording import Row, sections, summary, usage
from evolvelint.reports.markdown import code, escaped


def render(contexts: Sequence[Context], if_none: str = "") -> str:
    lines = [line for context in contexts for line in _page(context)] or ["", if_none]
    return "\n".join(["# What the agent gets", *lines]) + "\n"


def _page(context: Context) -> Iterator[str]:
    place = "" if context.workspace == "." else f" in {code(context.workspace)}"
    yield from ("", f"## {escaped(context.title)}{place}", "", escaped(summary(context)))
    for title, (word, rows) in sections(context).items():
        yield from _table(escaped(title), (escaped(word), "Fate", "Why"), list(map(_cells, rows)))
    yield from _table("Budgets", ("Budget", "Used"), [(escaped(it.name), escaped(usage(it))) for it in context.budgets])


def _cells(row: Row) -> tuple[str, ...]:
    return code(row.path), escaped(row.status), escaped("; ".join(row.notes))


def _table(title: str, header: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> list[str]:
    lines = [f"| {' | '.join(cells)} |" for cells in (header, ("---",) * len(header), *rows)]
    return ["", f"### {title}", "", *lines] if rows else []
