"""One pass of the selected rules over one view of a workspace."""

from __future__ import annotations

import os
from collections.abc import Container, Iterable
from contextlib import ExitStack
from typing import TYPE_CHECKING

from evolvelint.engine.declarations import Rule
from evolvelint.engine.fixtures import Fixtures, Subjects
from evolvelint.engine.plugins import crash_of
from evolvelint.engine.registry import BUILT_IN
from evolvelint.engine.workspace import Workspace
from evolvelint.model import SEVERITIES, CannotRun, Crash, Finding, Skip, Skipped, Span

if TYPE_CHECKING:
    from evolvelint.engine.session import Session

_WORTH_SCREENING = 300  # subjects


class Pass:
    """What the rules found. `counts` holds how many subjects each `each` fixture gave."""

    def __init__(self, session: Session, workspace: Workspace, only: Container[str] | None = None) -> None:
        self.session = session
        self.workspace = workspace
        self.fixtures = Fixtures(session, workspace)
        self.findings: list[Finding] = []
        self.crashes: list[Crash] = []
        self.skipped: list[Skipped] = []
        self.unchecked: list[Skipped] = []  # those of `skipped` that apply here, but could not run
        self.counts: dict[str, int] = {}
        self.subjects: dict[Finding, Subjects] = {}
        self.rules = [rule for rule in session.rules_for(workspace) if only is None or rule.id in only]
        # Rules over the same subjects run together, so that each file is in memory once.
        groups: dict[tuple[object, ...], list[Rule]] = {}
        for rule in self.rules:
            over = self.fixtures.iterated(rule)
            groups.setdefault(tuple(self.fixtures.key(one, session.options(rule.id)) for one in over), []).append(rule)
        with ExitStack() as stack:
            work = [(rules, self._subjects_for(rules)) for rules in groups.values()]
            # Long lists go last, so that a second processor can screen them meanwhile.
            work.sort(key=lambda group: len(group[1]) >= _WORTH_SCREENING)
            queues = [self._screened(rules, combinations, stack) for rules, combinations in work]
            for (rules, combinations), queue in zip(work, queues, strict=True):
                self._run_group(rules, queue, len(combinations))
        self.findings = sorted(session.filtered(self), key=lambda it: (it.span[:3], it.rule, it.message))

    def _subjects_for(self, rules: list[Rule]) -> list[Subjects]:
        over = self.fixtures.iterated(rules[0])
        try:
            combinations = list(self.fixtures.subjects(over, self.session.options(rules[0].id)))
        except Skip as skip:
            for rule in rules:
                self._skip(rule, "", skip)
            return []
        except (Exception, SystemExit) as error:
            self.crashes += [crash_of(error, rule.id, rule.plugin, "") for rule in rules]
            return []
        if self.workspace.scope is not None or self.session.config.exclude:
            combinations = [one for one in combinations if self.workspace.in_scope(path_of(one)) or not path_of(one)]
        if len(over) == 1:
            self.counts[over[0].name] = len(combinations)
        return combinations

    def _screened(self, rules: list[Rule], combinations: list[Subjects], stack: ExitStack) -> Iterable[Subjects]:
        if len(combinations) < _WORTH_SCREENING or not self.session.request.may_fork:
            return combinations
        from evolvelint.engine.screening import has_second_processor, screened

        # A plugin's rule may keep state of its own, which a copy of the process would lose.
        if any(rule.plugin != BUILT_IN for rule in rules) or not has_second_processor():
            return combinations

        def is_quiet(subjects: Subjects) -> bool:
            said = len(self.findings) + len(self.skipped) + len(self.crashes)
            for rule in rules:
                self._run_rule(rule, subjects)
            has_directive = path_of(subjects) in self.workspace._disk.with_directives
            return said == len(self.findings) + len(self.skipped) + len(self.crashes) and not has_directive

        return stack.enter_context(screened(combinations, is_quiet))

    def _run_group(self, rules: list[Rule], queue: Iterable[Subjects], total: int) -> None:
        progress = self.session.progress
        for done, subjects in enumerate(queue):
            for rule in rules:
                if progress:
                    progress(rule.id, done, total)
                self._run_rule(rule, subjects)

    def _run_rule(self, rule: Rule, subjects: Subjects) -> None:
        git_failures = self.session.git._failures
        earlier = len(git_failures)
        skip: Skip | None = None
        try:
            found = self.fixtures.call(rule, self.session.options(rule.id), subjects) or ()
            if isinstance(found, Finding):
                raise TypeError("a rule yields its findings; write `yield` for `return`")
            for finding in found:
                stamped = self._stamp(rule, finding)
                if self.workspace.in_scope(stamped.path):
                    self.findings.append(stamped)
                    self.subjects[stamped] = subjects
        except Skip as raised:
            skip = raised
        except (Exception, SystemExit) as error:
            self.crashes.append(crash_of(error, rule.id, rule.plugin, path_of(subjects)))
        # Whatever a rule made of git's silence, it has not checked what it asked about.
        if len(git_failures) > earlier:
            skip = CannotRun(git_failures[-1])
        if skip:
            self._skip(rule, path_of(subjects), skip)

    def _skip(self, rule: Rule, path: str, skip: Skip) -> None:
        self.skipped.append(Skipped(rule.id, path, str(skip)))
        if isinstance(skip, CannotRun):
            self.unchecked.append(self.skipped[-1])

    def _stamp(self, rule: Rule, finding: Finding) -> Finding:
        if not isinstance(finding, Finding):
            raise TypeError(f"a rule yields Finding objects, not {type(finding).__name__}")
        if isinstance(finding.where, os.PathLike):
            raise TypeError("a finding takes its path as text, relative to the workspace, not as a Path")
        span = finding.span
        if not (isinstance(span.path, str) and isinstance(span.line, int) and isinstance(span.column, int)):
            raise TypeError("a span holds a path as text, a line and a column")
        severity = self.session.severity(rule.id) or finding.severity or rule.severity
        if severity not in SEVERITIES:
            raise ValueError(f"severity must be error, warning or info, not {severity!r}")
        subject = finding.subject or getattr(finding.where, "subject", None)
        return finding.replace(
            message=str(finding.message),
            details=_texts(finding.details),
            hosts=_texts(finding.hosts),
            proposal=finding.proposal and str(finding.proposal),
            rule=rule.id,
            severity=severity,
            subject=None if subject is None else str(subject),
            workspace=self.session.label,
        )


def path_of(subjects: Subjects) -> str:
    """The file that the innermost subject lies in, if it says."""
    for subject in reversed(list(subjects.values())):
        if isinstance(span := getattr(subject, "span", None), Span):
            return span.path
    return ""


def _texts(values: Iterable[object]) -> list[str]:
    return [values] if isinstance(values, str) else [str(value) for value in values]
