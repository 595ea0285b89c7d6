"""The findings that one write brings to one file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from evolvelint.engine.discovery import Discovery
from evolvelint.engine.lint import Pass, run_pass
from evolvelint.engine.registry import Registry
from evolvelint.engine.session import Request, Session
from evolvelint.engine.workspace import with_contents, with_unsaved
from evolvelint.model import Finding
from evolvelint.reports import text as reports_text
from evolvelint.write_guard.roles import is_sample_skill, is_scratch

# This rule compares a file with git, while the guard must compare it with what is on disk.
_NOT_FOR_ONE_WRITE = "memory-loss"
_CUT_FOR_SIZE = ("memory-size", "core-file-truncated")
_ABOUT_SIZE = (*_CUT_FOR_SIZE, "memory-capacity", "skill-catalog-budget")


class Review:
    def __init__(self, path: str, request: Request, registry: Registry) -> None:
        self._workspace = Discovery(registry, request.environ if request.home else {}).locate_file(Path(path))
        self._path = self._workspace.relative(path)
        self._request = request._replace(ignore=[_NOT_FOR_ONE_WRITE] if _NOT_FOR_ONE_WRITE in registry.families else [])
        self._registry = registry
        self._is_unread = is_scratch(self._path) or is_sample_skill(self._workspace, self._path)

    def new_errors(self, text: str, keep_encoding: bool) -> list[Finding]:
        """What writing `text` would break. Size is left out: a fact that does not fit must still be written."""
        if self._is_unread:
            return []
        on_disk = self._workspace.read(self._path)
        planned = with_unsaved(self._workspace, {self._path: text}, keep_encoding=keep_encoding)
        session = Session(planned, self._request, self._registry)
        after = run_pass(session)
        errors = [it for it in after.findings if it.severity == "error" and not _is_about_size(it)]
        if not errors or not on_disk.exists:
            return errors
        before = run_pass(session, with_contents(planned, {self._path: on_disk.data}))
        return _without_uncovered(_added(errors, before, after), before, after)

    def new_findings(self, old_text: str | None) -> list[Finding]:
        """What the file has now that `old_text` had not; everything, if there is none.

        A file that was over its limit already loses more with each addition, so that error is new each time.
        """
        if self._is_unread:
            return []
        session = Session(self._workspace, self._request, self._registry)
        after = run_pass(session)
        findings = [it for it in after.findings if not _awaits_its_index_line(it)]
        if not findings or old_text is None:
            return findings
        earlier = with_unsaved(self._workspace, {self._path: old_text})
        added = set(_added(after.findings, run_pass(session, earlier), after))
        if len(self._workspace.read(self._path).data) > len(earlier.read(self._path).data):
            added.update(it for it in after.findings if it.severity == "error" and it.rule in _CUT_FOR_SIZE)
        return [finding for finding in findings if finding in added]


def _awaits_its_index_line(finding: Finding) -> bool:
    """An agent writes a topic file first, and its line in the index next."""
    return finding.rule == "memory-index" and finding.data.get("kind") == "unindexed"


def _is_about_size(finding: Finding) -> bool:
    return finding.rule in _ABOUT_SIZE or finding.data.get("cause") == "size"


def _added(findings: Sequence[Finding], before: Pass, after: Pass) -> list[Finding]:
    """Pair each old finding with a new one, the surest pairs first, as an edit moves lines and changes numbers."""
    keys: list[Callable[[Finding, Pass], object]] = [
        lambda it, lint: (reports_text.fault_of(it), it.message, _line_of(it, lint)),
        lambda it, lint: (reports_text.fault_of(it), _line_of(it, lint)),
        lambda it, lint: reports_text.fault_of(it),
    ]
    old, new = before.findings, list(findings)
    for key in keys:
        shared = Counter(key(it, before) for it in old) & Counter(key(it, after) for it in new)
        old, new = _unpaired(old, before, key, shared), _unpaired(new, after, key, shared)
    return new


def _unpaired(
    findings: Sequence[Finding], lint: Pass, key: Callable[[Finding, Pass], object], shared: Counter[object]
) -> list[Finding]:
    seen: Counter[object] = Counter()
    left = []
    for finding in findings:
        seen[one := key(finding, lint)] += 1
        if seen[one] > shared[one]:
            left.append(finding)
    return left


def _without_uncovered(errors: list[Finding], before: Pass, after: Pass) -> list[Finding]:
    """Mending one fault can bring to light another on a line that was there all along, which is no reason to refuse."""
    was, now = (Counter(it.rule for it in lint.findings if it.severity == "error") for lint in (before, after))
    unjudged = {it.rule for it in before.skipped} | {it.rule for it in before.crashes}
    mended = bool(was - now)
    kept = []
    for error in errors:
        hidden = error.rule in unjudged or mended or now[error.rule] <= was[error.rule]
        if not hidden or _line_of(error, after) not in map(
            str.strip, before.workspace.read(error.path).text.split("\n")
        ):
            kept.append(error)
    return kept


def _line_of(finding: Finding, lint: Pass) -> str:
    document = lint.workspace.read(finding.path)
    return document.text[document.offset_of(finding.line) : document.offset_of(finding.line + 1)].strip()
