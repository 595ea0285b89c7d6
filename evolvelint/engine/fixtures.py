"""Injecting fixtures by name, lazily, once per pass."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from types import GeneratorType
from typing import Any

from evolvelint.engine import sources
from evolvelint.engine.declarations import Declaration, Fixture, Rule
from evolvelint.engine.registry import EVIDENCE, Plugin
from evolvelint.engine.session import Session
from evolvelint.engine.workspace import Workspace

Options = Mapping[str, Any]
Subjects = Mapping[Fixture | str, Any]  # the current subject of each `each` fixture, and a fixer's "finding"
NONE: Mapping[Any, Any] = {}


class Fixtures:
    """The fixtures of one view of a workspace."""

    def __init__(self, session: Session, workspace: Workspace) -> None:
        self.workspace = workspace
        self._session = session
        self._registry = session.registry
        self._given: dict[str, Any] = {
            "workspace": workspace,
            "config": session.config,
            "now": session.now,
            "environ": session.environ,
            "git": session.git,
        }
        self._values: dict[object, tuple[Any, Exception | None]] = {}
        self._needs: dict[Declaration, list[Fixture]] = {}
        self._iterated: dict[Declaration, tuple[Fixture, ...]] = {}

    def get(self, name: str, options: Options = NONE, asker: Plugin | None = None) -> Any:
        """A fixture's value by its name. An `each` fixture gives the list of all its subjects."""
        return self._value(self._registry.fixture(name, asker), options, NONE)

    def call(self, declaration: Declaration, options: Options, subjects: Subjects) -> Any:
        if EVIDENCE in declaration.fixtures and isinstance(declaration, Rule):
            subjects = {**subjects, EVIDENCE: self._evidence(declaration.id, options)}
        arguments = []
        for fixture in self._registry.arguments(declaration):
            arguments.append(subjects[fixture] if fixture in subjects else self._value(fixture, options, subjects))
        if not options:
            return declaration.function(*arguments)
        return declaration.function(*arguments, **{key: options[key] for key in declaration.options if key in options})

    def iterated(self, declaration: Declaration) -> tuple[Fixture, ...]:
        """The `each` fixtures that a declaration runs over, outermost first."""
        if declaration not in self._iterated:
            self._iterated[declaration] = tuple(it for it in self._needed_by(declaration) if it.each)
        return self._iterated[declaration]

    def subjects(self, over: tuple[Fixture, ...], options: Options, outer: Subjects = NONE) -> Iterator[Subjects]:
        """Every combination of subjects."""
        if not over:
            yield outer
            return
        for subject in self._value(over[0], options, outer):
            yield from self.subjects(over[1:], options, {**outer, over[0]: subject})

    def key(self, fixture: Fixture, options: Options, subjects: Subjects = NONE) -> object:
        """Rules share a value unless they differ in an option or a subject that it depends on."""
        behind = [*self._needed_by(fixture), fixture]
        chosen = [(name, repr(options[name])) for one in behind for name in one.options if name in options]
        current = [id(subjects[one]) for one in behind if one in subjects]
        return (fixture, *chosen, *current) if chosen or current else fixture

    def _evidence(self, rule: str, options: Options) -> sources.Evidence:
        applying = partial(self._session.sources_for, rule, self.workspace)
        return sources.Evidence(self._registry, applying, lambda source: self.call(source, options, NONE))

    def _value(self, fixture: Fixture | str, options: Options, subjects: Subjects) -> Any:
        if fixture in subjects:
            return subjects[fixture]
        if isinstance(fixture, str):
            return self.workspace._targeted_hosts() if fixture == "hosts" else self._given[fixture]
        key = self.key(fixture, options, subjects) if options or self.iterated(fixture) else fixture
        if key not in self._values:
            try:
                value = self.call(fixture, options, subjects)
                # An iterator would be used up by the first rule that reads it.
                listed = fixture.each or isinstance(value, GeneratorType)
                self._values[key] = (list(value or ()) if listed else value, None)
            except Exception as error:
                self._values[key] = (None, error)
        value, failure = self._values[key]
        if failure:
            raise failure
        return value

    def _needed_by(self, declaration: Declaration) -> list[Fixture]:
        if declaration not in self._needs:
            self._needs[declaration] = self._registry.needed_by(declaration)
        return self._needs[declaration]
