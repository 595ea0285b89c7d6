"""Text that moves stays as private as it was."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from evolvelint.engine.session import Session
from evolvelint.fixing.fix import Fix
from evolvelint.model import Append, Edit, Move

_READABLE_BY_OTHERS = 0o044


def keep_private(fixes: Sequence[Fix], session: Session) -> list[tuple[Fix, str]]:
    """Git-ignore each new file whose source is ignored. Returns the fixes that would expose text, and how."""
    workspace, exposing = session.workspace, []
    flows = [(fix, source, target) for fix in fixes for source, target in _flows(fix)]
    ignored = session.git.ignored({path for _, *paths in flows for path in paths})
    private = set(ignored)
    for fix, source, target in flows:
        loses_ignore = source in private and target not in ignored and not target.startswith("../")
        origin, existing = workspace.stat(source), workspace.stat(target)
        if existing and loses_ignore:
            exposing.append((fix, f"git ignores {source} but not {target}, where its text would go"))
        elif existing and origin and existing.st_mode & ~origin.st_mode & _READABLE_BY_OTHERS:
            exposing.append((fix, f"more users can read {target} than {source}; give it the same permissions"))
        elif loses_ignore:
            private.add(target)
            folder, _, name = target.rpartition("/")
            pattern = re.sub(r"([][*?\\ ])", r"\\\1", name).replace("\n", "?").replace("\r", "?")
            fix._added.append(Append(f"{folder}/.gitignore".lstrip("/"), f"/{pattern}\n"))
    return exposing


def _flows(fix: Fix) -> Iterator[tuple[str, str]]:
    for operation in (*fix.operations, *fix._added):
        if isinstance(operation, Move):
            yield operation.path, operation.destination
        elif not isinstance(operation, Edit) and operation.source:
            yield operation.source, operation.path
