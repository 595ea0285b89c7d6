"""Which fixes can be made in the same pass."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from operator import attrgetter

from evolvelint.fixing.fix import Fix, paths_of
from evolvelint.model import Append, Edit, FileOperation


def compatible(fixes: Iterable[Fix]) -> list[Fix]:
    """Each fix that overlaps none taken before it. Identical operations do not overlap: they merge."""
    taken = []
    claims: defaultdict[str, _Claims] = defaultdict(_Claims)
    for fix in fixes:
        wanted = [(claims[path], operation) for operation in fix.operations for path in paths_of([operation])]
        if not any(_clash(operation, other) for claimed, operation in wanted for other in claimed.near(operation)):
            taken.append(fix)
            for claimed, operation in wanted:
                claimed.add(operation)
    return taken


class _Claims:
    """The operations taken on one file. Its edits are kept in order, since a ledger may get thousands."""

    def __init__(self) -> None:
        self._edits: list[Edit] = []
        self._others: dict[object, FileOperation] = {}

    def add(self, operation: FileOperation) -> None:
        if isinstance(operation, Edit) and (operation.text or operation.start < operation.end):
            at = bisect_left(self._edits, (operation.start, operation.end), key=attrgetter("start", "end"))
            if operation not in self._edits[at : at + 1]:
                self._edits.insert(at, operation)
        elif isinstance(operation, Edit | Append):
            # These clash only with an operation on the whole file, so one stands for all.
            self._others[None] = operation
        else:
            self._others[type(operation), operation] = operation

    def near(self, operation: FileOperation) -> list[FileOperation]:
        """The operations that it could clash with. For one on the whole file, a single edit is enough to tell."""
        if not isinstance(operation, Edit):
            return [*self._others.values(), *self._edits[:1]]
        first = bisect_left(self._edits, operation.start, key=attrgetter("end"))
        last = bisect_right(self._edits, operation.end, key=attrgetter("start"))
        return [*self._others.values(), *self._edits[first:last]]


def _clash(one: FileOperation, other: FileOperation) -> bool:
    if type(one) is type(other) and one == other:
        return False
    if not isinstance(one, Edit) or not isinstance(other, Edit):
        return not (isinstance(one, Edit | Append) and isinstance(other, Edit | Append))
    if any(edit.start == edit.end and not edit.text for edit in (one, other)):
        return False
    # An insertion at the edge of another edit has no certain order.
    if one.start == one.end or other.start == other.end:
        return one.start <= other.end and other.start <= one.end
    return one.start < other.end and other.start < one.end
