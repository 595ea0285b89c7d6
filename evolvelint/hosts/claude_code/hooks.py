"""The hooks that Claude Code's settings configure, and the calls that each one is run for."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from evolvelint.hosts.base import Host
from evolvelint.hosts.claude_code.hook_dialect import TOOLS
from evolvelint.hosts.claude_code.settings import settings_files
from evolvelint.hosts.configs.matchers import listed_names
from evolvelint.hosts.hook_groups import listed_hooks
from evolvelint.hosts.skill_files import once


class Hook(NamedTuple):
    """`keys` lead to the hook's own object in the file at `path`, and `fields` are that object."""

    event: str
    matcher: str
    command: str  # empty for a hook that runs none, such as a prompt
    path: str
    keys: tuple[str | int, ...]
    fields: Mapping[str, Any]

    def matches(self, tool: str) -> bool:
        """Plain names, with `|` or commas between them, must be equal. Any other matcher is a regular expression."""
        if self.matcher in ("", "*"):
            return True
        if names := listed_names(self.matcher, TOOLS):
            return tool in names
        try:
            return bool(re.search(self.matcher, tool))
        except (re.error, RecursionError, OverflowError):
            return False


@once
def configured_hooks(host: Host) -> list[Hook]:
    """Those of every settings file that Claude Code accepts, the user's first."""
    return [hook for file in settings_files(host) if not file.refused for hook in hooks_in(file.path, file.value)]


def hooks_in(path: str, values: Mapping[str, Any]) -> Iterator[Hook]:
    for event, keys, group, fields in listed_hooks(values):
        matcher, command = group.get("matcher", ""), fields.get("command", "")
        if isinstance(matcher, str) and isinstance(command, str):
            yield Hook(event, matcher, command, path, keys, fields)
