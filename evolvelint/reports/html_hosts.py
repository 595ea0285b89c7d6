"""The HTML page's budget bars and its table of skills, from the facts behind `evolvelint context`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from evolvelint.hosts.base import Budget, FileFate
from evolvelint.reports.context import NEARLY_FULL, Context, gather
from evolvelint.reports.context_wording import Row, file_rows, load_rows, skill_rows, usage

if TYPE_CHECKING:
    from evolvelint.engine.lint import Pass
    from evolvelint.model import Finding

_QUIET_TONES = {"whole": "good", "loaded": "good", "empty": "quiet", "not read": "quiet", "missing": "warning"}


class Bar(NamedTuple):
    """Positions are percentages of the track, which is as long as the larger of the size and the limit."""

    usage: str
    filled: float
    limit: float
    cuts: list[tuple[float, float]]  # the start and the width of each part that is lost


class Gauge(NamedTuple):
    name: str
    status: str
    tone: str
    notes: list[str]
    bar: Bar | None


class Cell(NamedTuple):
    status: str
    tone: str
    notes: list[str]


class SkillRow(NamedTuple):
    """One cell for each host; None where the file lies outside that host's folders."""

    name: str
    path: str
    cells: list[Cell | None]

    @property
    def troubled(self) -> bool:
        return any(cell.tone != "good" for cell in self.cells if cell)


class HostsView:
    """What each host makes of one workspace. A host model that crashes is listed in `failures`."""

    def __init__(self, lint: Pass) -> None:
        self.label = lint.session.label
        self.failures: list[str] = []
        contexts = []
        for name in lint.workspace.hosts:
            try:
                host = next(host for host in lint.fixtures.get("hosts") if host.name == name)
                context = gather(host, self.label)
                if host._fault:
                    raise host._fault
                contexts.append(context)
            except Exception as error:
                self.failures.append(f"the model of {name} crashed: {type(error).__name__}: {error}")
        self.budgets = [(context.title, gauges) for context in contexts if (gauges := list(_gauges(context)))]
        self.skill_hosts = [context for context in contexts if context.skills]
        self.skills = _skill_table(self.skill_hosts, lint.findings)


def _gauges(context: Context) -> Iterator[Gauge]:
    fates = {fate.path: fate for fate in context.files}
    own = {it.name: it for it in context.budgets if it.name in fates and it.size == fates[it.name].size}
    for row in file_rows(context):
        tone, bar = _QUIET_TONES.get(row.status, "error"), None
        if budget := own.get(row.path):
            tone = _tone(budget) if tone == "good" else tone
            bar = _bar(budget, list(_lost_shares(context, fates[row.path])))
        yield Gauge(row.path, row.status, tone, row.notes, bar)
    for kind, loads in context.other_kinds.items():
        for row in load_rows(loads):
            yield Gauge(f"{kind} {row.path}", row.status, _QUIET_TONES.get(row.status, "error"), row.notes, None)
    for budget in context.budgets:
        if own.get(budget.name) is not budget:
            over = budget.size > budget.limit
            excess = [(budget.limit / budget.size, 1.0)] if over else []
            yield Gauge(budget.name, "over" if over else "fits", _tone(budget), [], _bar(budget, excess))


def _tone(budget: Budget) -> str:
    return "error" if budget.size > budget.limit else "warning" if budget.size >= NEARLY_FULL * budget.limit else "good"


def _lost_shares(context: Context, fate: FileFate) -> Iterator[tuple[float, float]]:
    """Where each lost range starts and ends, as a share of the file: a host may cut the middle, not the end."""
    for first, last in fate.lost_lines:
        document = context.host.workspace.read(fate.path)
        length = len(document.text) or 1
        yield document.offset_of(first) / length, document.offset_of(last + 1) / length


def _bar(budget: Budget, lost: list[tuple[float, float]]) -> Bar:
    track = max(budget.size, budget.limit, 1)
    filled = 100 * budget.size / track
    cuts = [(round(filled * start, 2), round(filled * (end - start), 2)) for start, end in lost]
    return Bar(usage(budget), round(filled, 2), round(100 * budget.limit / track, 2), cuts)


def _skill_table(contexts: list[Context], findings: list[Finding]) -> list[SkillRow]:
    # A host can load a skill and still lose part of it, which only a rule tells.
    errors = {(host, it.path): it.message for it in findings if it.severity == "error" for host in it.hosts}
    columns = [
        {row.path: _cell(row, errors.get((context.host.name, row.path))) for row in skill_rows(context)}
        for context in contexts
    ]
    names = {fate.path: fate.name for context in reversed(contexts) for fate in context.skills if fate.name}
    return [
        SkillRow(names.get(path) or path.split("/")[-2:][0], path, [column.get(path) for column in columns])
        for path in sorted({path for column in columns for path in column})
    ]


def _cell(row: Row, error: str | None) -> Cell:
    if row.status != "loaded":
        return Cell(row.status, "error", row.notes)
    notes = row.notes or ([error] if error else [])
    return Cell(row.status, "warning" if notes else "good", notes)
