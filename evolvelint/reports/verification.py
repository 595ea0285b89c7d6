"""The report of a deep pass on what memory contradicts, or cannot back up. It gives places, and quotes nothing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from evolvelint.engine.lint import run_pass
from evolvelint.engine.session import Session
from evolvelint.model import Crash, Finding
from evolvelint.reports.markdown import code, escaped
from evolvelint.reports.wording import inert
from evolvelint.subjects.memory.files import Memory

_FOLDER = "dreaming/verify"
_RULES = ("memory-conflict", "memory-unsupported")
_HEADINGS = {
    "en": ("Memory verification", "Conflicts", "Facts that their sources do not bear out", "Proposed for promotion"),
    "zh": ("记忆验证报告", "相互矛盾", "来源不支持的事实", "建议写入长期记忆"),
}
_KINDS = (("value", "rule"), ("unsupported",), ("promotion",))
_MOST_LINES, _MOST_PLACES = 50, 5


class Verification:
    """What the two rules find, though they are off by default. Only proposals wait for their rule to be on."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._folder = Memory(session.workspace).path(_FOLDER)
        self.findings: list[Finding] = []
        self.crashes: list[Crash] = []
        if wanted := tuple(filter(session.selects, _RULES)):
            is_on = any(rule.id == "memory-unsupported" for rule in session.rules_for(session.workspace))
            options = {**session.request.options, **({} if is_on else {"memory-unsupported.min_days": 0})}
            request = session.request._replace(select=wanted, options=options)
            lint = run_pass(Session(session.workspace, request, session.registry))
            self.findings, self.crashes = lint.findings, lint.crashes

    @property
    def files(self) -> set[str]:
        """Those that the report tells about."""
        places = (place["path"] for it in self.findings for place in it.data.get("places", ()))
        return {*places, *(it.path for it in self.findings)}

    def report(self, lang: str) -> tuple[str, str]:
        """The path of the report, and what to add to it: nothing, if the latest report has just said the same."""
        workspace, now = self._session.workspace, self._session.now
        title, *headings = _HEADINGS[lang]
        body = ""
        for heading, kinds in zip(headings, _KINDS, strict=True):
            if lines := list(_lines([it for it in self.findings if it.data.get("kind") in kinds])):
                body += "\n".join([f"\n## {heading}\n", *lines, ""])
        latest = f"{self._folder}/{max(workspace.entries(self._folder), default='')}"
        said = f"\n{workspace.read(latest).text}".rpartition("\n# ")[2].partition("\n")[2]
        if said.split() == body.split():
            return latest, ""
        return f"{self._folder}/{now:%Y-%m-%d}.md", f"# {title}, {now.isoformat(timespec='seconds')}\n{body}\n"


def _lines(findings: Sequence[Finding]) -> Iterator[str]:
    for finding in findings[:_MOST_LINES]:
        places = [f"{it['path']}:{it['line']}" for it in finding.data.get("places", ())]
        shown = ", ".join(map(code, places[-_MOST_PLACES:] or [f"{finding.path}:{finding.line}"]))
        yield f"- {shown}: {escaped(inert(finding.message))}."
    if len(findings) > _MOST_LINES:
        yield f"- And {len(findings) - _MOST_LINES:,} more: {code(f'evolvelint --select {findings[0].rule}')}"
