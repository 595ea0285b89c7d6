"""The settings of a run, and which file they come from."""

from __future__ import annotations

from collections.abc import Mapping
from fnmatch import fnmatchcase
from types import MappingProxyType
from typing import Any, NamedTuple

CONFIG_NAME = ".evolvelint.yaml"
CONFIG_VERSION = 1
_NOTHING: Mapping[str, Any] = MappingProxyType({})


class Config(NamedTuple):
    """`.evolvelint.yaml` or the file named by `--config`, with the command line's choices laid over it.

    `trusted` is true for a file named by `--config`. The agent can write the workspace's own file, so that one
    may only ask for more care.
    """

    hosts: tuple[str, ...] = ()
    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    max_auto_level: int = 1
    levels: Mapping[str, int] = _NOTHING
    rules: Mapping[str, Mapping[str, Any]] = _NOTHING
    limits: Mapping[str, Mapping[str, int]] = _NOTHING
    reflection: Mapping[str, Any] = _NOTHING
    keep_runs: int = 50
    source: str = ""
    trusted: bool = False

    def least_level(self, rule: str) -> int:
        """The safety matrix: the least level that this rule's fixes need."""
        return max((level for pattern, level in self.levels.items() if fnmatchcase(rule, pattern)), default=0)


def matches(rule: str, patterns: tuple[str, ...]) -> bool:
    return rule in patterns or any(fnmatchcase(rule, pattern) for pattern in patterns if is_glob(pattern))


def is_glob(pattern: str) -> bool:
    return "*" in pattern or "?" in pattern or "[" in pattern
