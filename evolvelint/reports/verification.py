"""The report of a deep pass on what memory contradicts, or cannot back up. It gives places, and quotes nothing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from evolvelint.engine.lint import run_pass
from evolvelint.engine.session import Session
from evolvelint.engine.workspace import Workspace
from evolvelint.model import Finding
from evolvelint.reports.markdown import code, escaped
from evolvelint.reports.wording import inert

FOLDER = "memory/dreaming/verify"
_RULES = ("memory-conflict", "memory-unsupported")
_HEADINGS = {
    "en": ("Memory verification", "Conflicts", "Facts that their sources do not bear out", "Proposed for promotion"),
    "zh": ("记忆验证报告", "相互矛盾", "来源不支持的事实", "建议写入长期记忆"),
}
_KINDS = (("value", "rule"), ("unsupported",), ("promotion",))
_MOST_LINES, _MOST_PLACES = 50, 5


def verified(session: Session) -> list[Finding]:
    """What the two rules find, whether or not they are on by default. Proposals need their rule to be on."""
    wanted = tuple(filter(session.selects, _RULES))
    if not wanted:
        return []
    enabled = {rule.id for rule in session.rules_for(session.workspace)}
    asking = Session(session.workspace, session.request._replace(select=wanted), session.registry)
    return [it for it in run_pass(asking).findings if it.rule in enabled or it.data.get("kind") != "promotion"]


def addition(workspace: Workspace, findings: Sequence[Finding], time: str, lang: str) -> str | None:
    """The text for today's report; None if there is nothing to say, or the latest report has just said it."""
    title, *headings = _HEADINGS[lang]
    body = ""
    for heading, kinds in zip(headings, _KINDS, strict=True):
        if lines := list(_lines([it for it in findings if it.data.get("kind") in kinds])):
            body += "\n".join([f"\n## {heading}\n", *lines, ""])
    latest = max((name for name in workspace.entries(FOLDER) if name.endswith(".md")), default="")
    said = workspace.read(f"{FOLDER}/{latest}").text.rpartition("\n# ")[2].removeprefix("# ").partition("\n")[2]
    return f"# {title}, {time}\n{body}\n" if body and said.strip() != body.strip() else None


def files_of(findings: Sequence[Finding]) -> set[str]:
    return {path for it in findings for path in (it.path, *(place["path"] for place in it.data.get("places", ())))}


def _lines(findings: Sequence[Finding]) -> Iterator[str]:
    for finding in findings[:_MOST_LINES]:
        places = [f"{it['path']}:{it['line']}" for it in finding.data.get("places", ())]
        shown = ", ".join(map(code, places[-_MOST_PLACES:] or [f"{finding.path}:{finding.line}"]))
        yield f"- {shown}: {escaped(inert(finding.message))}."
    if len(findings) > _MOST_LINES:
        yield f"- And {len(findings) - _MOST_LINES:,} more: {code(f'evolvelint --select {findings[0].rule}')}"
