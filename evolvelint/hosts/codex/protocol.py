"""Codex's hooks. They cannot ask: Codex takes that answer for a failed hook, and runs the tool."""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar

from evolvelint.formats.document import Document
from evolvelint.hosts.codex import tools
from evolvelint.hosts.hook_settings import SettingsProtocol
from evolvelint.hosts.hooks import Call, Fields, Moment, absolute, object_at, patch_writes, text_at

_CONFIG = "/.codex/config.toml"


class CodexHooks(SettingsProtocol):
    path = ".codex/hooks.json"
    matchers: ClassVar[Mapping[Moment, str]] = {"before": ".*", "after": "|".join(tools.PATCHING)}
    command_fields: ClassVar[Mapping[str, object]] = {"timeout": 30}  # seconds
    first_use = " Codex skips a hook until you trust it: start Codex here and approve it under /hooks."

    def with_tool(self, call: Call, given: Fields, fields: Fields) -> Call:
        call = call._replace(stays_inside=not call.tool.startswith("mcp__"))
        if call.tool in tools.RUNNING:
            return call._replace(script=text_at(given, tools.RUNNING[call.tool]))
        if call.tool in tools.PATCHING and not fields.get("tool_target_is_remote"):
            patch = text_at(given, tools.PATCHING[call.tool])
            return call._replace(writes=patch_writes(patch, lambda path: absolute(path, call.cwd)))
        return call

    def is_settings_file(self, path: str) -> bool:
        return super().is_settings_file(path) or path.endswith(_CONFIG)

    def weakens_hooks(self, path: str, before: str, after: str) -> bool:
        if path.endswith(_CONFIG):
            return _hook_switches(before) != _hook_switches(after)
        return super().weakens_hooks(path, before, after)


def _hook_switches(config: str) -> object:
    """Whether hooks run at all, and which ones are trusted or disabled."""
    settings = Document(_CONFIG, config.encode(errors="replace")).toml.value or {}
    return object_at(settings, "features").get("hooks", True), object_at(settings, "hooks").get("state")
