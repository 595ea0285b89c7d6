"""Phrases that several formats share, and making workspace text safe to show."""

from __future__ import annotations

import re
import shlex
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

from evolvelint import portable
from evolvelint.formats.english import counted, either, listed
from evolvelint.formats.secrets import mask
from evolvelint.model import DRY_RUN, PROPOSAL_LEVEL, SEVERITIES, Finding
from evolvelint.reports.arguments import as_argument
from evolvelint.reports.configs import basis, configs_by_host
from evolvelint.reports.unchecked import could_not_run

if TYPE_CHECKING:
    from evolvelint.engine.lint import Pass
    from evolvelint.reports.result import Result

# Controls, line separators, direction overrides, and the surrogates that stand for undecodable bytes in a name.
_UNSAFE = "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
_COUNTED = {"skill": "skill", "memory_file": "memory file"}


def inert(text: str) -> str:
    """One line with credentials masked, and every character that could act on a terminal or a parser spelt out."""
    text = mask(text)
    if not text.isprintable():
        text = re.sub(_UNSAFE, lambda match: match[0].encode("unicode_escape").decode(), text)
    # CI runners take a line with either of these for a command.
    return (
        re.sub(r"^(\s*):(?=:)", r"\1\\x3a", text).replace("##[", "##\\x5b") if "::" in text or "##[" in text else text
    )


def shown_path(workspace: str, path: str) -> str:
    """A path to open from the working folder, where that is short."""
    return path if workspace in ("", ".") or workspace.startswith(portable.ROOTS) else f"{workspace}/{path}"


def tally(findings: Iterable[Finding]) -> str:
    counts = Counter(finding.severity for finding in findings)
    nouns = {"error": "error", "warning": "warning", "info": "proposal"}
    return listed([counted(counts[it], nouns[it]) for it in SEVERITIES if counts[it]] or ["No problems"])


def setting(result: Result) -> str:
    """What was looked at and by which config, as in "an OpenClaw workspace (41 skills), with openclaw.json"."""
    places = [_described(lint) for lint in result._passes]
    place = places[0] if len(places) == 1 else f"{len(places)} workspaces"
    settings = basis(pair for lint in result._passes for pair in configs_by_host(lint, in_full=len(places) > 1).items())
    return f"{place}, {inert(settings)}" if settings else place


def recognised(result: Result) -> bool:
    """Whether there was anything to judge. An option can point a rule at files in a folder of no known kind."""
    return bool(result.fixes) or any(
        lint.workspace.kinds
        or lint.workspace.hosts
        or lint.findings
        or any(lint.session.options(it.id) for it in lint.rules)
        for lint in result._passes
    )


def not_recognised(result: Result) -> str:
    names = either(result._passes[0].session.registry.host_names) if result._passes else "NAME"
    return f"Nothing here looks like an agent workspace, a skill or a memory folder. Name its host with --host {names}."


def notices(result: Result) -> list[str]:
    """For the formats that have no summary line to say what could not run, or that nothing was recognised."""
    more = could_not_run(result) if recognised(result) else [not_recognised(result)]
    return [*result.notices, *(it for it in more if not it.endswith(tuple(result.notices)))]


def command(result: Result, *words: str) -> str:
    """A command line for the same workspaces."""
    paths = [label for label in result.workspaces if label != "."] if list(result.workspaces) != ["."] else []
    paths += ["."] if paths and "." in result.workspaces else []
    return " ".join(["evolvelint", *words, *(shlex.quote(as_argument(path)) for path in paths)])


def undo_commands(result: Result) -> list[str]:
    """One for each workspace that the run changed."""
    return [
        shlex.join(["evolvelint", "undo", "--run", run, *([as_argument(label)] if label != "." else [])])
        for label, run in result._runs.items()
    ]


def fixable(result: Result) -> list[Finding]:
    """The findings that a run with `--fix` could still repair."""
    tried = {
        (fix.rule, fix.finding.path) for fix in result.fixes if fix.status != "applied" and not _awaits(fix.reason)
    }
    offered = [finding for finding in result.findings if finding.fix and finding.fix.level < PROPOSAL_LEVEL]
    return [finding for finding in offered if (finding.rule, finding.path) not in tried]


def _awaits(reason: str | None) -> bool:
    return "approval" in (reason or "") or reason == DRY_RUN


def _described(lint: Pass) -> str:
    workspace = lint.workspace
    titles = [kind.title for name, kind in lint.session.registry.kinds.items() if name in workspace.kinds]
    facts = [counted(lint.counts[name], noun) for name, noun in _COUNTED.items() if lint.counts.get(name)]
    details = [", ".join(facts)] if facts else []
    if workspace.hosts and (workspace.hosts_named or len(workspace.hosts) > 1 or not titles):
        details.append(f"for {', '.join(workspace.hosts)}")
    place = " that is also ".join([titles[0], listed(titles[1:])]) if len(titles) > 1 else (titles or ["a folder"])[0]
    return f"{place} ({'; '.join(details)})" if details else place
