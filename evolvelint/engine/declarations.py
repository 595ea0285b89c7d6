"""The decorators that plugins declare rules, fixers, fixtures and sources of evidence with."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar, overload

from evolvelint.model import PROPOSAL_LEVEL, SEVERITIES, Finding, Operation, Severity, UsageError

RuleFunction = TypeVar("RuleFunction", bound=Callable[..., Iterable[Finding] | None])
FixerFunction = TypeVar("FixerFunction", bound=Callable[..., Iterable[Operation] | None])
FixtureFunction = TypeVar("FixtureFunction", bound=Callable[..., Any])

_ATTRIBUTE = "_evolvelint_declarations"


class Declaration:
    """A decorated function: its positional parameters name fixtures, its keyword-only ones are options."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.plugin = ""
        inner: Any = function
        while hasattr(inner, "__wrapped__"):
            inner = inner.__wrapped__
        code = inner.__code__
        self.fixtures: tuple[str, ...] = code.co_varnames[: code.co_argcount]
        self.options: dict[str, Any] = inner.__kwdefaults__ or {}
        if len(self.options) != code.co_kwonlyargcount:
            raise UsageError(f"every option of {function.__name__} needs a default")
        function.__dict__[_ATTRIBUTE] = (*declarations_of(function), self)

    @property
    def headline(self) -> str:
        """The docstring's first paragraph, on one line."""
        doc = self.function.__doc__ or self.function.__name__.replace("_", " ")
        return " ".join(doc.strip().split("\n\n")[0].split())


class Rule(Declaration):
    def __init__(
        self, function: Callable[..., Any], id: str, severity: Severity, kinds: Sequence[str], enabled: bool
    ) -> None:
        super().__init__(function)
        self.id = id
        self.severity = severity
        self.kinds = frozenset([kinds] if isinstance(kinds, str) else kinds)
        self.enabled = enabled


class Fixer(Declaration):
    def __init__(
        self, function: Callable[..., Any], rule: str, level: int, serial: bool, when: Callable[[Finding], bool] | None
    ) -> None:
        super().__init__(function)
        self.rule = rule
        self.level = level
        self.serial = serial
        self.when = when


class Source(Declaration):
    def __init__(self, function: Callable[..., Any], rule: str) -> None:
        super().__init__(function)
        self.rule = rule


class Fixture(Declaration):
    def __init__(self, function: Callable[..., Any], name: str, each: bool) -> None:
        super().__init__(function)
        self.name = name
        self.each = each


def declarations_of(value: object) -> tuple[Declaration, ...]:
    found: tuple[Declaration, ...] = getattr(value, "__dict__", {}).get(_ATTRIBUTE, ()) if callable(value) else ()
    return found


def rule(
    id: str, *, severity: Severity = "warning", kinds: Sequence[str] = (), enabled: bool = True
) -> Callable[[RuleFunction], RuleFunction]:
    """Declare a generator of findings. Its docstring is its manual page.

    With `kinds`, it runs only in a workspace that has one of those kinds or traits. With `enabled=False`, only when
    the user names it.
    """
    if not isinstance(id, str) or not id.replace("-", "").replace("_", "").isalnum():
        raise UsageError('a rule needs an id of letters, digits and hyphens, as in @rule("acme-owner")')
    if severity not in SEVERITIES:
        raise UsageError(f"rule {id}: severity must be error, warning or info, not {severity!r}")

    def declare(function: RuleFunction) -> RuleFunction:
        Rule(function, id, severity, kinds, enabled)
        return function

    return declare


def fixer(
    rule: str, *, level: int, serial: bool = False, when: Callable[[Finding], bool] | None = None
) -> Callable[[FixerFunction], FixerFunction]:
    """Declare a generator of the operations that repair one finding of `rule`. Yielding nothing declines.

    A `serial` fixer's fixtures show every fix planned before it, so it can hand out the next free id; it must find
    its target by `finding.subject` or `finding.data`, because positions may have moved. With `when`, the fixer and its
    fixtures run only for a finding of which that is true.
    """
    if level not in range(PROPOSAL_LEVEL + 1):
        raise UsageError(f"fixer for {rule}: level must be 0, 1, 2 or 3, not {level!r}")

    def declare(function: FixerFunction) -> FixerFunction:
        Fixer(function, rule, level, serial, when)
        return function

    return declare


def source(rule: str) -> Callable[[FixtureFunction], FixtureFunction]:
    """Declare a generator of evidence for `rule`, in the models of `evolvelint.evidence`."""
    if not isinstance(rule, str):
        raise UsageError('a source needs the id of a rule, as in @source("gate-retirement")')

    def declare(function: FixtureFunction) -> FixtureFunction:
        Source(function, rule)
        return function

    return declare


@overload
def fixture(function: FixtureFunction, /) -> FixtureFunction: ...
@overload
def fixture(*, name: str | None = None, each: bool = False) -> Callable[[FixtureFunction], FixtureFunction]: ...
def fixture(function: Any = None, /, *, name: str | None = None, each: bool = False) -> Any:
    """Declare a value that rules, fixers and fixtures receive by naming it; computed on first use, once per pass.

    With `each`, the function yields subjects and a rule runs once for each. A fixture's options become options
    of every rule that uses it.
    """

    def declare(function: FixtureFunction) -> FixtureFunction:
        Fixture(function, name or function.__name__, each)
        return function

    return declare(function) if function else declare
