"""The `evidence` fixture: all that the sources of one rule have read, whichever plugins they belong to."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from evolvelint.engine.declarations import Source
from evolvelint.engine.registry import BUILT_IN, Registry
from evolvelint.model import CannotRun, Finding, Skip, UsageError


class Evidence:
    def __init__(
        self, registry: Registry, sources: Callable[[], Sequence[Source]], read: Callable[[Source], Iterable[Any]]
    ) -> None:
        self._registry = registry
        self._sources = sources
        self._read = read

    def judged(self, models: Any, judge: Callable[[Any], Iterable[Finding]]) -> Iterator[Finding]:
        """The findings of `judge` on each value, which is one of `models`, and those that a source made itself.

        One source's skip or crash does not keep the others from being judged.
        """
        skips: list[Skip] = []
        for source in self._sources():
            try:
                for value in self._read(source) or ():
                    if not isinstance(value, models | Finding):
                        slip = f"{source.rule} does not judge a {type(value).__name__}"
                        raise UsageError(f"{source.function.__name__}: {slip}")
                    yield from [value] if isinstance(value, Finding) else judge(value)
            except Skip as skip:
                skips.append(skip)
            except (Exception, SystemExit) as error:
                if source.plugin == BUILT_IN:
                    raise
                self._registry.plugins.blame(source.plugin, error)
        if unchecked := [skip for skip in skips if isinstance(skip, CannotRun)]:
            raise CannotRun("; ".join(map(str, unchecked)))
        if skips:
            raise Skip("; ".join(map(str, skips)))
