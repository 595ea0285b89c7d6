"""A pass: from one view of a workspace to the findings of the selected rules."""

from __future__ import annotations

import os
from collections.abc import Container, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from evolvelint.engine import crashes, suppressions
from evolvelint.engine.declarations import Rule
from evolvelint.engine.fixtures import Fixtures, Subjects
from evolvelint.engine.session import Session
from evolvelint.engine.workspace import Workspace
from evolvelint.model import SEVERITIES, CannotRun, Crash, Finding, Skip, Skipped, Span

Options = Mapping[str, Any]


class Pass:
    """What the rules found in one view, and what they could not judge."""

    def __init__(self, session: Session, workspace: Workspace, rules: list[Rule]) -> None:
        self.session = session
        self.workspace = workspace
        self.rules = rules
        self.fixtures = Fixtures(session, workspace)
        self.findings: list[Finding] = []
        self.subjects: dict[Finding, Subjects] = {}  # what each finding's rule was looking at
        self.accepted = 0  # how many more the baseline holds
        self.crashes: list[Crash] = []
        self.skipped: list[Skipped] = []
        self.unchecked: list[Skipped] = []  # those of `skipped` that apply here, but could not run
        self.counts: dict[str, int] = {}  # how many subjects each `each` fixture gave
        self.option_sets: dict[str, list[Options]] = {}  # by rule; the general one first


class Job(NamedTuple):
    """Rules that run over the same subjects, and the places in `subjects` to run them on."""

    rules: list[tuple[Rule, Options]]
    subjects: list[Subjects]
    places: range


def run_pass(session: Session, view: Workspace | None = None, only: Container[str] | None = None) -> Pass:
    """Run the selected rules, or those of them in `only`, over a view; by default the workspace as it is on disk."""
    view = view or session.workspace
    lint = Pass(session, view, [rule for rule in session.rules_for(view) if only is None or rule.id in only])
    for job in jobs_of(lint):
        run_job(lint, job)
    finish(lint)
    return lint


def jobs_of(lint: Pass) -> Iterator[Job]:
    for group in _rules_grouped_by_subjects(lint):
        combinations = _subjects_for(lint, [rule for rule, _ in group], group[0][1])
        yield Job(group, combinations, range(len(combinations)))


def run_job(lint: Pass, job: Job) -> None:
    progress = lint.session.progress
    for place in job.places:
        for rule, options in job.rules:
            if progress:
                progress(rule.id, place, len(job.subjects))
            _run_rule(lint, rule, options, job.subjects[place])


def finish(lint: Pass) -> None:
    """Leave the findings that are to be reported, in order."""
    lint.findings = sorted(_filtered(lint), key=lambda it: (it.span[:3], it.rule, it.message))


def path_of(subjects: Subjects) -> str:
    """The file that the innermost subject lies in, if it says."""
    for subject in reversed(list(subjects.values())):
        if isinstance(span := getattr(subject, "span", None), Span):
            return span.path
    return ""


def _rules_grouped_by_subjects(lint: Pass) -> Iterable[list[tuple[Rule, Options]]]:
    """Rules over the same subjects run together, so that each file is in memory once.

    A rule whose options differ by path runs once with each set, and each run reports on its own paths.
    """
    groups: dict[tuple[object, ...], list[tuple[Rule, Options]]] = {}
    for rule in lint.rules:
        lint.option_sets[rule.id] = lint.session.option_sets(rule.id, lint.workspace)
        for options in lint.option_sets[rule.id]:
            key = tuple(lint.fixtures.key(fixture, options) for fixture in lint.fixtures.iterated(rule))
            groups.setdefault(key, []).append((rule, options))
    return groups.values()


def _subjects_for(lint: Pass, rules: list[Rule], options: Options) -> list[Subjects]:
    over, workspace = lint.fixtures.iterated(rules[0]), lint.workspace
    try:
        combinations = list(lint.fixtures.subjects(over, options))
    except Skip as skip:
        for rule in rules:
            _note_skip(lint, rule, "", skip)
        return []
    except (Exception, SystemExit) as error:
        lint.crashes += [crashes.crash_of(error, rule.id, rule.plugin, "") for rule in rules]
        return []
    if workspace.scope is not None or lint.session.config.exclude:
        combinations = [one for one in combinations if workspace.in_scope(path_of(one)) or not path_of(one)]
    if len(over) == 1:
        lint.counts.setdefault(over[0].name, len(combinations))
    return combinations


def _run_rule(lint: Pass, rule: Rule, options: Options, subjects: Subjects) -> None:
    git_failures = lint.session.git._failures
    earlier = len(git_failures)
    skip: Skip | None = None
    try:
        found = lint.fixtures.call(rule, options, subjects) or ()
        if isinstance(found, Finding):
            raise TypeError("a rule yields its findings; write `yield` for `return`")
        for finding in found:
            completed = _completed(lint.session, rule, finding)
            if lint.workspace.in_scope(completed.path) and _hold_at(lint, rule, options, completed.path):
                lint.findings.append(completed)
                lint.subjects[completed] = subjects
    except Skip as raised:
        skip = raised
    except (Exception, SystemExit) as error:
        lint.crashes.append(crashes.crash_of(error, rule.id, rule.plugin, path_of(subjects)))
    # If a git command failed, the rule judged without its answer, so it counts as not run.
    if len(git_failures) > earlier:
        skip = CannotRun(git_failures[-1])
    if skip and _hold_at(lint, rule, options, path_of(subjects)):
        _note_skip(lint, rule, path_of(subjects), skip)


def _hold_at(lint: Pass, rule: Rule, options: Options, path: str) -> bool:
    """Whether these are the rule's options for a path."""
    if len(sets := lint.option_sets[rule.id]) == 1:
        return True
    own = lint.session.options(rule.id, path)
    return options == (own if own in sets else sets[0])


def _note_skip(lint: Pass, rule: Rule, path: str, skip: Skip) -> None:
    lint.skipped.append(Skipped(rule.id, path, str(skip)))
    if isinstance(skip, CannotRun):
        lint.unchecked.append(lint.skipped[-1])


def _completed(session: Session, rule: Rule, finding: Finding) -> Finding:
    """The finding with its types checked, and its rule, severity, subject and workspace filled in."""
    if not isinstance(finding, Finding):
        raise TypeError(f"a rule yields Finding objects, not {type(finding).__name__}")
    if isinstance(finding.where, os.PathLike):
        raise TypeError("a finding takes its path as text, relative to the workspace, not as a Path")
    span = finding.span
    if not (isinstance(span.path, str) and isinstance(span.line, int) and isinstance(span.column, int)):
        raise TypeError("a span holds a path as text, a line and a column")
    if not all(isinstance(end, int | None) for end in (span.end_line, getattr(span, "end_column", None))):
        raise TypeError("a span's end_line and end_column are numbers or None")
    severity = session.severity(rule.id, span.path) or finding.severity or rule.severity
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
        workspace=session.label,
    )


def _filtered(lint: Pass) -> list[Finding]:
    """The findings after comments in the files, overrides, plugins and the baseline have had their say."""
    findings, session, workspace = lint.findings, lint.session, lint.workspace
    # A rule can report on a file without reading it, and the comments there count all the same.
    for path in {finding.path for finding in findings if finding.path.lower().endswith((".md", ".yaml", ".yml"))}:
        workspace.read(path)
    if workspace._directive_files():
        silent = {(it.rule, it.path) for it in lint.skipped} | {(it.rule, it.path) for it in lint.crashes}
        findings = suppressions.apply(session, workspace, findings, [rule.id for rule in lint.rules], silent)
    if session.varies_by_path:
        findings = [it for it in findings if session.settings_at(it.path).runs(session.registry.rule(it.rule))]
    plugins = session.registry.plugins
    for implementation in plugins.implementations("evolvelint_filter_findings"):
        kept = plugins.call(implementation, _only_findings, findings=tuple(findings), workspace=workspace)
        findings = findings if kept is None else kept
    new = session.beyond_baseline(findings) if lint.rules else findings
    lint.accepted = len(findings) - len(new)
    return new


def _only_findings(answer: Iterable[Any]) -> list[Finding]:
    kept = list(answer)
    if not all(isinstance(finding, Finding) and finding.rule for finding in kept):
        raise TypeError("evolvelint_filter_findings returns findings that it was given")
    return kept


def _texts(values: Iterable[object]) -> list[str]:
    return [values] if isinstance(values, str) else [str(value) for value in values]
