"""Plain values that every layer may import."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Final, Literal, NamedTuple, Protocol, Self

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")
PROPOSAL_LEVEL = 3
DRY_RUN = "this is a dry run"


class UsageError(Exception):
    """A bad argument, config or plugin declaration. The message is one line for the user."""


class Skip(Exception):
    """Raised by a rule that cannot judge, or a fixer that cannot repair, with the reason.

    Findings that the rule has already yielded are kept; a fixer's operations are discarded.
    """


class CannotRun(Skip):
    """Raised by a rule that applies here but could not check, with the reason. Every report names it."""


class _SpanFields(NamedTuple):
    path: str
    line: int = 1
    column: int = 1
    end_line: int | None = None


class Span(_SpanFields):
    """A place in a file. The path is relative to the workspace root; lines and columns count from 1.

    `end_column` is the column after the last character. It is no item of the tuple, so a span unpacks into four.
    """

    end_column: int | None = None

    def __new__(
        cls, path: str, line: int = 1, column: int = 1, end_line: int | None = None, end_column: int | None = None
    ) -> Self:
        span = tuple.__new__(cls, (path, line, column, end_line))
        if end_column is not None:
            span.end_column = end_column
        return span

    def __repr__(self) -> str:
        fields = super().__repr__()
        return fields if self.end_column is None else f"{fields[:-1]}, end_column={self.end_column})"

    def _replace(self, **changes: Any) -> Self:
        return type(self)(**{**self._asdict(), "end_column": self.end_column, **changes})


class Located(Protocol):
    """Anything a finding can be about. A `subject` attribute, if it has one, names it."""

    @property
    def span(self) -> Span: ...


class Offer(NamedTuple):
    """The fix available for a finding. At level 3 it is a proposal, and never applied."""

    level: int
    summary: str


class Finding:
    """A fact with a consequence.

    `details` are extra lines for a person, `data` is the evidence for a program, and `proposal` is the L3
    advice shown when no fixer offers a repair. The engine fills in `rule`, `workspace`, `fix` and a missing severity.
    """

    # Not a dataclass, because importing that module costs a sixth of the time of checking one file.
    __slots__ = (
        "data",
        "details",
        "fix",
        "hosts",
        "message",
        "proposal",
        "rule",
        "severity",
        "subject",
        "where",
        "workspace",
    )

    def __init__(
        self,
        where: Located | Span | str,
        message: str,
        *,
        severity: Severity | None = None,
        subject: str | None = None,
        hosts: Sequence[str] = (),
        data: Mapping[str, Any] | None = None,
        details: Sequence[str] = (),
        proposal: str | None = None,
        rule: str = "",
        workspace: str = "",
        fix: Offer | None = None,
    ) -> None:
        self.where: Final = where
        self.message: Final = message
        self.severity: Final = severity
        self.subject: Final = subject
        self.hosts: Final = hosts
        self.data: Final = {} if data is None else data
        self.details: Final = details
        self.proposal: Final = proposal
        self.rule: Final = rule
        self.workspace: Final = workspace
        self.fix: Final = fix

    def __repr__(self) -> str:
        return f"<Finding {self.path}:{self.line} {self.severity} {self.rule}: {self.message}>"

    def replace(self, **changes: Any) -> Finding:
        """A copy with these fields changed."""
        return Finding(**{name: getattr(self, name) for name in self.__slots__} | changes)

    @property
    def span(self) -> Span:
        if isinstance(self.where, str):
            return Span(self.where)
        return self.where if isinstance(self.where, Span) else self.where.span

    @property
    def path(self) -> str:
        return self.span.path

    @property
    def line(self) -> int:
        return self.span.line


class Edit(NamedTuple):
    """Replace `document.text[start:end]`. With `encoding`, the file is also saved in that encoding."""

    path: str
    start: int
    end: int
    text: str
    encoding: str | None = None


class Create(NamedTuple):
    """Write a new file; never overwrites. It gets the permissions and git-ignore status of `source`."""

    path: str
    content: str | bytes
    source: str | None = None


class Append(NamedTuple):
    """Add text on a new line at the end of a file. A missing file is created, as by `Create`."""

    path: str
    text: str
    source: str | None = None


class Move(NamedTuple):
    """Rename one file; never overwrites."""

    path: str
    destination: str


class Summary(NamedTuple):
    """Say what this particular fix does, in place of the first line of the fixer's docstring."""

    text: str


FileOperation = Edit | Create | Append | Move
Operation = FileOperation | Summary


class Crash(NamedTuple):
    """An exception from a rule, a fixer or a plugin. The rest of the run goes on."""

    rule: str
    plugin: str
    path: str
    message: str
    traceback: str = ""


class Skipped(NamedTuple):
    """A check that was not made, and why."""

    rule: str
    path: str
    reason: str
