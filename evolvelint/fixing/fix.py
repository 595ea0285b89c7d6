"""One planned repair, and what became of it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from evolvelint.engine.workspace import Workspace
from evolvelint.fixing import diff
from evolvelint.fixing import draft as fixing_draft
from evolvelint.model import FileOperation, Finding, Move

Status = Literal["planned", "applied", "skipped", "failed"]


class Fix:
    """The operations that one fixer gave for one finding. They succeed or fail together.

    `status` is "skipped" for a fix that was refused, vetoed or busy, and "failed" after an error; `reason` says more.
    """

    def __init__(
        self, finding: Finding, level: int, summary: str, operations: Sequence[FileOperation], workspace: Workspace
    ) -> None:
        self.finding = finding
        self.rule = finding.rule
        self.level = level
        self.summary = summary
        self.operations = tuple(operations)
        self.status: Status = "planned"
        self.reason: str | None = None
        self._workspace = workspace  # the view that the offsets refer to
        self._batch = 0  # fixes of one batch were planned on the same view
        self._added: list[FileOperation] = []  # by commit hooks

    def __repr__(self) -> str:
        return f"<Fix {self.rule} L{self.level} {self.status}: {self.summary}>"

    @property
    def paths(self) -> tuple[str, ...]:
        """Every file that the fix writes, creates or moves."""
        return paths_of([*self.operations, *self._added])

    def diff(self, *, private: bool = False) -> str:
        """A unified diff. Lines of any file but a skill's frontmatter are left out unless `private` is set."""
        draft = fixing_draft.Draft(self._workspace)
        try:
            draft.apply(self.operations)
        except (fixing_draft.Refused, ValueError):
            return ""
        return diff.diff_of(draft, private=private)

    def _settle(self, status: Status, reason: str | None = None) -> Fix:
        self.status, self.reason = status, reason
        return self


def paths_of(operations: Sequence[FileOperation]) -> tuple[str, ...]:
    paths = []
    for operation in operations:
        paths.append(operation.path)
        if isinstance(operation, Move):
            paths.append(operation.destination)
    return tuple(dict.fromkeys(paths))


def merged(groups: Sequence[Sequence[FileOperation]]) -> list[FileOperation]:
    """The operations of several fixes in order, without those that an earlier fix already makes."""
    seen: set[tuple[type, FileOperation]] = set()
    operations = []
    for group in groups:
        operations += [operation for operation in group if (type(operation), operation) not in seen]
        seen.update((type(operation), operation) for operation in group)
    return operations
