"""The settings of a run, and which file they come from."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from evolvelint import portable

CONFIG_NAME = ".evolvelint.yaml"
CONFIG_VERSION = 1
_NOTHING: Mapping[str, Any] = MappingProxyType({})


class Config(NamedTuple):
    """`.evolvelint.yaml` or the file named by `--config`, with the command line's choices laid over it.

    `trusted` is true for a file named by `--config`. The agent can write the workspace's own file, so that one
    may only ask for more care. `baseline` and `folder`, where the file lies, are absolute paths.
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
    baseline: str = ""
    plugins: tuple[str, ...] = ()
    workspaces: tuple[str, ...] = ()
    overrides: tuple[tuple[tuple[str, ...], Any], ...] = ()  # path patterns, and the `Config` for them
    folder: str = ""

    def least_level(self, rule: str) -> int:
        """The safety matrix: the least level that this rule's fixes need."""
        return max((level for pattern, level in self.levels.items() if fnmatchcase(rule, pattern)), default=0)


def configs_above(folder: Path) -> Iterator[Path]:
    """The config files above a folder, the nearest first, up to its repository's root and short of the home."""
    home = Path(portable.expanduser("~"))
    for below, above in zip((folder, *folder.parents), folder.parents, strict=False):
        if home in (below, above) or os.path.lexists(portable.join(below, ".git")):
            return
        # Any user can put a file in a folder such as /tmp.
        if os.path.lexists(portable.join(above, CONFIG_NAME)) and not above.stat().st_mode & stat.S_ISVTX:
            yield above / CONFIG_NAME


def matches(rule: str, patterns: tuple[str, ...]) -> bool:
    return rule in patterns or any(fnmatchcase(rule, pattern) for pattern in patterns if is_glob(pattern))


def is_glob(pattern: str) -> bool:
    return "*" in pattern or "?" in pattern or "[" in pattern
