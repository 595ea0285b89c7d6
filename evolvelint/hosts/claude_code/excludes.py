"""The patterns of `claudeMdExcludes`, which are matched against a file's absolute path."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from evolvelint import portable
from evolvelint.hosts.base import Host
from evolvelint.hosts.claude_code.settings import settings

_MOST_EXPANSIONS = 1000


def is_excluded(host: Host, path: str) -> bool:
    if not (patterns := settings(host).values.get("claudeMdExcludes")):
        return False
    names = portable.normpath(host.workspace.root / path).split("/")
    return any(_matches(plain.split("/"), names) for pattern in patterns for plain in _without_braces(pattern))


def _without_braces(pattern: str) -> list[str]:
    patterns = [pattern]
    for one in patterns:
        if len(patterns) < _MOST_EXPANSIONS and (group := re.search(r"\{([^{},]*+,[^{}]*+)\}", one)):
            patterns += [one[: group.start()] + choice + one[group.end() :] for choice in group[1].split(",")]
    return patterns


def _matches(parts: Sequence[str], names: Sequence[str]) -> bool:
    reached = {0}  # how many names the parts so far can stand for
    for part in parts:
        if part == "**" and reached:
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], part)}
    return len(names) in reached
