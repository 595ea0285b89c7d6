"""Which fixes can be made in the same pass."""

from __future__ import annotations

from collections.abc import Iterable

from evolvelint.fixing.fix import Fix, paths_of
from evolvelint.model import Append, Edit, FileOperation


def compatible(fixes: Iterable[Fix]) -> list[Fix]:
    """Each fix that overlaps none taken before it. Identical operations do not overlap: they merge."""
    taken = []
    claims: dict[str, list[FileOperation]] = {}
    for fix in fixes:
        wanted = [(path, operation) for operation in fix.operations for path in paths_of([operation])]
        if not any(_clash(operation, other) for path, operation in wanted for other in claims.get(path, ())):
            taken.append(fix)
            for path, operation in wanted:
                claims.setdefault(path, []).append(operation)
    return taken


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
