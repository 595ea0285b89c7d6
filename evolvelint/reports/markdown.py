"""`--format markdown`, and the `report.md` of a run."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from evolvelint.model import PROPOSAL_LEVEL, SEVERITIES
from evolvelint.reports.wording import inert, notices, setting, tally, undo_commands

if TYPE_CHECKING:
    from evolvelint.reports.result import Result


def escaped(text: str) -> str:
    """Text that stays text: no HTML, link, image or emphasis."""
    text = inert(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"[\\`*\[\]|~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def code(text: str) -> str:
    """A code span. Markup is escaped instead, because not every chat client honours code spans."""
    text = inert(text)
    return escaped(text) if re.search("[`<>|]", text) or not text else f"`{text}`"


def render(result: Result) -> str:
    return "\n".join(_lines(result)) + "\n"


def _lines(result: Result) -> Iterator[str]:
    yield "# evolvelint report"
    yield ""
    left = " left" if result.run_id else ""
    time = result.now.isoformat(timespec="seconds")
    yield f"{tally(result.findings)}{left} in {escaped(setting(result))}, at {time}."
    yield from (f"Take it back with {code(line)}." for line in undo_commands(result))
    for status in ("applied", "skipped", "failed"):
        yield from _section(
            f"Fixes {status}",
            [
                f"- L{fix.level} `{fix.rule}` {', '.join(map(code, fix.paths or [fix.finding.path]))}: "
                + escaped(fix.summary + (f" ({fix.reason})" if fix.reason else ""))
                for fix in result.fixes
                if fix.status == status
            ],
        )
    for severity, title in zip(SEVERITIES, ("Errors", "Warnings", "Proposals"), strict=True):
        yield from _section(title, list(_findings(result, severity)))
    crashes = [f"- {escaped(' '.join(filter(None, it[:3])))}: {escaped(it.message)}" for it in result.errors]
    yield from _section("Crashes", crashes)
    yield from _section("Notes", [f"- {escaped(notice)}" for notice in notices(result)])


def _findings(result: Result, severity: str) -> Iterator[str]:
    several = len(result.workspaces) > 1
    for finding in result.findings:
        if finding.severity == severity:
            place = f"{finding.workspace}/{finding.path}" if several else finding.path
            yield f"- {code(f'{place}:{finding.line}')} `{finding.rule}`: {escaped(finding.message)}"
            yield from (f"  - {escaped(detail)}" for detail in finding.details)
            if offer := finding.fix:
                label = "proposal" if offer.level == PROPOSAL_LEVEL else "fix"
                yield f"  - {label} (L{offer.level}): {escaped(offer.summary)}"


def _section(title: str, lines: list[str]) -> list[str]:
    return ["", f"## {title}", "", *lines] if lines else []
