"""`--format html`: one page that needs no network and runs no script."""

from __future__ import annotations

import base64
import hashlib
import re
import shlex
from collections.abc import Iterator
from importlib.resources import files
from typing import TYPE_CHECKING, Any, NamedTuple

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from evolvelint import __version__
from evolvelint.formats.english import counted
from evolvelint.formats.secrets import mask
from evolvelint.model import PROPOSAL_LEVEL, SEVERITIES, Finding
from evolvelint.reports.arguments import as_argument
from evolvelint.reports.ci import mishaps
from evolvelint.reports.html_hosts import HostsView
from evolvelint.reports.json_report import plain
from evolvelint.reports.unchecked import could_not_run
from evolvelint.reports.wording import command, fixable, inert, recognised, setting, tally, undo_commands

if TYPE_CHECKING:
    from evolvelint.reports.result import Result

_DIFF_LINES_SHOWN = 80
_DIFF_STYLES = {"+": "added", "-": "removed", "@": "meta", "#": "meta", "\\": "meta"}
_EVIDENCE_SHOWN = 8
_PRIVATE_FILE = r"(?m)^--- (a/.*|/dev/null)\n\+\+\+ b/(.*)\n# changes to private text.*\n(?!@@)"


class Entry(NamedTuple):
    """A finding on the page. `number` is its anchor."""

    number: int
    finding: Finding
    place: str
    diff: list[tuple[str, str]]


class Group(NamedTuple):
    """The findings of one rule at one severity."""

    rule: str
    severity: str
    headline: str
    entries: list[Entry]


def render(result: Result) -> str:
    folder = files("evolvelint") / "data" / "html"
    style = (folder / "report.css").read_text(encoding="utf-8")
    environment = Environment(
        autoescape=True, finalize=_shown, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"count": counted, "diff": lambda fix: _diff_lines(fix.diff()), "evidence": _evidence}
    entries = list(_entries(result))
    workspaces = [HostsView(lint) for lint in result._passes]
    calm = "good" if recognised(result) and not mishaps(result) and not result.unchecked else "warning"
    page = environment.from_string((folder / "report.html").read_text(encoding="utf-8")).render(
        result=result,
        version=__version__,
        style=Markup(style),
        style_digest=Markup(base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()),
        tally=tally(result.findings) if recognised(result) else "Nothing here looks like an agent workspace",
        worst=next((it for it in SEVERITIES if any(one.severity == it for one in result.findings)), calm),
        setting=setting(result),
        commands=list(_commands(result)),
        mishaps=mishaps(result) + could_not_run(result) + [failure for view in workspaces for failure in view.failures],
        workspaces=workspaces,
        groups=_groups(result, entries),
        verdicts=sorted((entry for entry in entries if "verdict" in entry.finding.data), key=_verdict_order),
        proposal_level=PROPOSAL_LEVEL,
    )
    # ASCII, so that the page is whole in whatever encoding it is printed.
    return page.encode("ascii", "xmlcharrefreplace").decode() + "\n"


def _shown(value: Any) -> Any:
    """Every value that the template prints passes through here, before it is escaped."""
    return value if isinstance(value, Markup) else inert(str(value))


def _entries(result: Result) -> Iterator[Entry]:
    several = len(result.workspaces) > 1
    for number, finding in enumerate(result.findings, 1):
        path = f"{finding.workspace}/{finding.path}" if several else finding.path
        fix = result._offered.get(finding)
        yield Entry(number, finding, f"{path}:{finding.line}", _diff_lines(fix.diff() if fix else ""))


def _diff_lines(diff: str) -> list[tuple[str, str]]:
    """Each line's style and text. A file with nothing to show takes one line."""
    diff = re.sub(_PRIVATE_FILE, lambda it: f"# {'creates' if it[1] == '/dev/null' else 'changes'} {it[2]}\n", diff)
    lines = [line.removesuffix("\r").expandtabs(4) for line in mask(diff).split("\n")[:-1]]
    shown = [
        ("meta" if line.startswith(("--- a/", "--- /dev/null", "+++ b/")) else _DIFF_STYLES.get(line[:1], ""), line)
        for line in lines[:_DIFF_LINES_SHOWN]
    ]
    left = len(lines) - len(shown)
    return [*shown, ("meta", f"# and {counted(left, 'more line')}; --diff shows them")] if left else shown


def _groups(result: Result, entries: list[Entry]) -> list[Group]:
    registry = result._passes[0].session.registry
    groups: dict[tuple[int, str], Group] = {}
    for entry in entries:
        rule, severity = entry.finding.rule, entry.finding.severity or "info"
        if (key := (SEVERITIES.index(severity), rule)) not in groups:
            groups[key] = Group(rule, severity, registry.rule(rule).headline if rule in registry.rule_ids else "", [])
        groups[key].entries.append(entry)
    return [groups[key] for key in sorted(groups)]


def _verdict_order(entry: Entry) -> tuple[int, str, str]:
    finding = entry.finding
    return SEVERITIES.index(finding.severity or "info"), finding.rule, str(finding.data["verdict"])


def _evidence(finding: Finding) -> list[tuple[str, str]]:
    """The figures behind a verdict."""
    figures = [(key, value) for key, value in plain(finding.data).items() if type(value) in (int, float)]
    return [(key.replace("_", " "), f"{round(value, 3):,}") for key, value in figures[:_EVIDENCE_SHOWN]]


def _commands(result: Result) -> Iterator[tuple[str, str]]:
    levels = [finding.fix.level for finding in fixable(result) if finding.fix]
    request = result._passes[0].session.request
    chosen = {"host": request.hosts, "select": request.select, "ignore": request.ignore}
    flags = [f"--{flag} {shlex.quote(','.join(values))}" for flag, values in chosen.items() if values]
    flags += [f"--config {shlex.quote(as_argument(str(request.config)))}"] if request.config else []
    for level in sorted(set(levels)):
        words = ["--fix", *(["--level", str(level)] if level else []), *flags]
        yield f"Fix {counted(sum(one <= level for one in levels), 'finding')}", command(result, *words)
    yield from (("Undo", line) for line in undo_commands(result))
