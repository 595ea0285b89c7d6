"""Asking fixers what they would do about a finding."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from os import PathLike
from typing import Any

from evolvelint.engine import crashes
from evolvelint.engine.config import matches
from evolvelint.engine.declarations import Fixer
from evolvelint.engine.fixtures import Fixtures, Subjects
from evolvelint.engine.lint import Pass, path_of
from evolvelint.engine.workspace import Workspace
from evolvelint.fixing.fix import Fix
from evolvelint.model import PROPOSAL_LEVEL, Append, Create, Edit, FileOperation, Finding, Move, Offer, Skip, Summary

_FIELD_TYPES: dict[str, Any] = {
    **dict.fromkeys(("path", "destination"), str | PathLike),
    **dict.fromkeys(("start", "end"), int),
    "text": str,
    "content": str | bytes,
    "encoding": str | None,
    "source": str | PathLike | None,
}


class Offers:
    """Runs the fixers for the findings of one pass, each at most once."""

    def __init__(self, lint: Pass, unfixable: tuple[str, ...] = ()) -> None:
        self.lint = lint
        self.answered: set[Finding] = set()  # by another process, which put its offer in the finding
        self._unfixable = unfixable
        self._answers: dict[tuple[Finding, Fixer], Fix | None] = {}
        self._by_path: dict[object, dict[str, list[Subjects]]] = {}

    def fixers(self, finding: Finding, highest: int = PROPOSAL_LEVEL) -> Iterator[Fixer]:
        if not matches(finding.rule, self._unfixable):
            fixers = self.lint.session.registry.fixers(finding.rule)
            yield from (fixer for fixer in fixers if self._level(fixer, finding.path) <= highest)

    def ask(self, finding: Finding, fixer: Fixer, fixtures: Fixtures | None = None) -> Fix | None:
        """The fixer's answer: None if it declines in silence, a skipped fix if it says why, a failed one if it crashes.

        With `fixtures`, it is asked afresh on that later view of the workspace.
        """
        if fixtures:
            return self._run(finding, fixer, fixtures)
        if (finding, fixer) not in self._answers:
            self._answers[finding, fixer] = self._run(finding, fixer, self.lint.fixtures)
        return self._answers[finding, fixer]

    def findings(self) -> list[Finding]:
        """The pass's findings, each with the safest fix on offer, or else its proposal."""
        return [it.replace(fix=offer) if (offer := self.offer(it)) else it for it in self.lint.findings]

    def safest(self, finding: Finding) -> Fix | None:
        answers = (self.ask(finding, fixer) for fixer in self.fixers(finding))
        return next((fix for fix in answers if fix and fix.status == "planned"), None)

    def offer(self, finding: Finding) -> Offer | None:
        if finding in self.answered:
            return finding.fix
        if fix := self.safest(finding):
            return Offer(fix.level, fix.summary)
        # A proposal beside a fixer is written for when that fixer declines, not for when it was never asked.
        unasked = matches(finding.rule, self._unfixable) and self.lint.session.registry.fixers(finding.rule)
        return Offer(PROPOSAL_LEVEL, finding.proposal) if finding.proposal and not unasked else None

    def _level(self, fixer: Fixer, path: str) -> int:
        return max(fixer.level, self.lint.session.settings_at(path).config.least_level(fixer.rule))

    def _run(self, finding: Finding, fixer: Fixer, fixtures: Fixtures) -> Fix | None:
        headline = fixer.headline.rstrip(".")
        summary = headline[0].lower() + headline[1:] if headline[1:2].islower() else headline
        fix = Fix(finding, self._level(fixer, finding.path), summary, (), fixtures.workspace)
        try:
            if fixer.when and not fixer.when(finding):
                return None
            subjects = {**self._subjects(finding, fixer, fixtures), "finding": finding}
            yielded = list(fixtures.call(fixer, self.lint.session.options(finding.rule, finding.path), subjects) or ())
            fix.summary = next((str(it.text) for it in reversed(yielded) if isinstance(it, Summary)), summary)
            fix.operations = normalised((it for it in yielded if not isinstance(it, Summary)), fixtures.workspace)
        except Skip as skip:
            return fix._settle("skipped", str(skip))
        except (Exception, SystemExit) as error:
            crash = crashes.crash_of(error, finding.rule, fixer.plugin, finding.path)
            self.lint.crashes.append(crash)
            return fix._settle("failed", f"the fixer crashed: {crash.message}")
        for path in fix.paths if self.lint.session.varies_by_path else ():
            if (needed := self._level(fixer, path)) > fix.level:
                return fix._settle("skipped", f"it would change {path}, for which the config asks L{needed}")
        return fix if fix.operations else None

    def _subjects(self, finding: Finding, fixer: Fixer, fixtures: Fixtures) -> Subjects:
        """The subjects that the rule ran on or, where the fixer names others, those at the finding's place."""
        over = fixtures.iterated(fixer)
        known = self.lint.subjects.get(finding, {}) if fixtures is self.lint.fixtures else {}
        if all(fixture in known for fixture in over):
            return known
        key = (fixtures, over, finding.rule)
        if key not in self._by_path:
            self._by_path[key] = {}
            for subjects in fixtures.subjects(over, self.lint.session.options(finding.rule, finding.path)):
                self._by_path[key].setdefault(path_of(subjects), []).append(subjects)
        candidates = self._by_path[key].get(finding.path) or self._by_path[key].get("", [])
        innermost = over[-1]
        for subjects in candidates:
            subject = subjects[innermost]
            if subject is finding.where or (finding.subject and getattr(subject, "subject", None) == finding.subject):
                return subjects
        if len(candidates) == 1 and path_of(candidates[0]):
            return candidates[0]
        raise Skip(f"the finding is not about one {innermost.name}")


def normalised(operations: Iterable[Any], workspace: Workspace) -> tuple[FileOperation, ...]:
    """Checked operations with each path in its one spelling, so that two fixes to one file always meet."""
    checked: list[FileOperation] = []
    for operation in operations:
        if not isinstance(operation, Edit | Create | Append | Move):
            raise TypeError(f"a fixer yields Edit, Create, Append, Move or Summary, not {type(operation).__name__}")
        for name, value in operation._asdict().items():
            if not isinstance(value, _FIELD_TYPES[name]):
                raise TypeError(f"`{name}` of {type(operation).__name__} cannot be {type(value).__name__}")
        changes: dict[str, Any] = {"path": workspace.relative(operation.path)}
        if isinstance(operation, Move):
            changes["destination"] = workspace.relative(operation.destination)
        elif not isinstance(operation, Edit) and operation.source:
            changes["source"] = workspace.relative(operation.source)
        checked.append(operation._replace(**changes))
    return tuple(checked)
