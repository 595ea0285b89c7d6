"""What a plugin offers, listed by name so that none of it is imported before a run needs it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from evolvelint.engine.kinds import Kind
    from evolvelint.engine.workspace import Workspace


class Family(NamedTuple):
    """A module and the ids of its rules. It is imported only for a workspace where `applies` is true."""

    module: str
    rules: Sequence[str]
    applies: Callable[[Workspace], bool] | None = None


class Command(NamedTuple):
    """`evolvelint NAME`. Its module has `configure(parser)` and `execute(arguments)`, which returns the exit status.

    With `accepts`, NAME is this command only if that is true of the words after it. Otherwise it is a path to check.
    """

    module: str
    summary: str
    accepts: Callable[[Sequence[str]], bool] | None = None


class Catalogue(NamedTuple):
    """A plugin's contents. A host or a format is the object itself, or "module:name" to import it on first use."""

    rules: Sequence[Family] = ()
    fixers: Mapping[str, Sequence[str]] = {}  # each module, with the ids of the rules that it repairs
    fixtures: Mapping[str, Sequence[str]] = {}  # each module, with the names of its fixtures
    hosts: Mapping[str, object] = {}
    kinds: Sequence[Kind] = ()
    formats: Mapping[str, object] = {}
    commands: Mapping[str, Command] = {}
    write_hooks: Sequence[str] = ()  # modules that implement evolvelint_commit or evolvelint_undo
    include: Sequence[str] = ()  # modules whose own catalogues belong to this one
    # Modules of sources, each with the rules that it has evidence for. A rule runs wherever one of its sources applies.
    sources: Sequence[Family] = ()
