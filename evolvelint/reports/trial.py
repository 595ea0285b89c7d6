"""The report of a trial."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from evolvelint.formats.english import counted
from evolvelint.formats.secrets import mask
from evolvelint.reports.json_report import SCHEMA_VERSION, dumps, plain
from evolvelint.reports.wording import inert
from evolvelint.trial.run import Trial
from evolvelint.trial.throwaway import Change

_OUTPUT_LINES, _CHANGES_SHOWN = 15, 30


def as_json(trial: Trial, stopped: str | None) -> str:
    checks = [
        {"name": name, "passed": not it.failure, "reason": it.failure, "output": mask(it.output)}
        for name, it in trial.outcomes
    ]
    report: dict[str, Any] = {"schema_version": SCHEMA_VERSION, "passed": trial.passed, "checks": checks}
    return dumps(plain(report | {"changes": [it._asdict() for it in trial.changes], "breaker": stopped}))


def as_text(trial: Trial, stopped: str | None) -> str:
    return "".join(f"{inert(line)}\n" for line in _lines(trial, stopped))


def _lines(trial: Trial, stopped: str | None) -> Iterator[str]:
    for name, outcome in trial.outcomes:
        yield f"failed  {name}: {outcome.failure}" if outcome.failure else f"passed  {name}"
        if outcome.failure:
            yield from (f"    {line}" for line in mask(outcome.output).splitlines()[-_OUTPUT_LINES:])
    if trial.changes:
        yield from ("", "It would:", *map(_change, trial.changes[:_CHANGES_SHOWN]))
    if more := trial.changes[_CHANGES_SHOWN:]:
        yield f"  and touch {len(more):,} more, which --format json lists"
    passed = sum(not outcome.failure for _, outcome in trial.outcomes)
    changed = counted(len(trial.changes), "file") if trial.changes else "no file"
    yield ""
    yield (
        f"The trial {'passed' if trial.passed else 'failed'}: {passed} of {counted(len(trial.outcomes), 'check')}"
        f" passed, and the skill would change {changed}. The workspace itself is untouched."
    )
    if stopped:
        yield stopped


def _change(change: Change) -> str:
    lines = "" if change.lines_added is None else f" (lines: +{change.lines_added:,} -{change.lines_removed:,})"
    return f"  {change.action} {change.path}{lines}"
