"""Claude Code's hooks."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from evolvelint.formats.replacements import replaced_in_turn, replacement, reverted
from evolvelint.hosts.claude_code import auto_memory, tools
from evolvelint.hosts.hook_settings import SettingsProtocol
from evolvelint.hosts.hooks import Call, Fields, Moment, Write, absolute, object_at, text_at, whole_write

if TYPE_CHECKING:
    from evolvelint.hosts.base import Host


class ClaudeCodeHooks(SettingsProtocol):
    path = ".claude/settings.json"
    # Any tool can be high-stakes, so every call is shown to the guard.
    matchers: ClassVar[Mapping[Moment, str]] = {"before": ".*", "after": "|".join(tools.WRITING)}

    def project(self, fields: Fields) -> str:
        return self.environ.get(tools.PROJECT_VARIABLE, "")

    def with_tool(self, call: Call, given: Fields, fields: Fields) -> Call:
        call = call._replace(can_ask=True, stays_inside=not call.tool.startswith("mcp__"))
        if call.tool == "PowerShell":
            return call._replace(script=text_at(given, "command"), shell="powershell")
        if call.tool in tools.RUNNING:
            return call._replace(script=text_at(given, tools.RUNNING[call.tool]))
        if call.tool in tools.WRITING and (path := text_at(given, tools.WRITING[call.tool])):
            response = object_at(fields, "tool_response")
            before = response.get("originalFile", response.get("originalFileContents"))
            return call._replace(writes=_writes(call.tool, absolute(path, call.cwd), given, before))
        return call

    def loads_memory_folders(self, host: Host) -> bool:
        return auto_memory.is_on(host)

    def off_switch(self, settings: Mapping[str, Any]) -> str | None:
        return "disableAllHooks" if settings.get("disableAllHooks") else None

    def is_settings_file(self, path: str) -> bool:
        # The local file can switch off the hooks of the shared one.
        return super().is_settings_file(path) or path.endswith("/.claude/settings.local.json")


def _writes(tool: str, path: str, given: Fields, before: object) -> list[Write]:
    if tool == "Write":
        return whole_write(path, given.get("content"), before)
    listed = given.get("edits") if tool == "MultiEdit" else [given]
    if not isinstance(listed, list) or not all(isinstance(edit, dict) for edit in listed):
        return []
    edits = [it for one in listed if (it := replacement(*map(one.get, ("old_string", "new_string", "replace_all"))))]
    if not edits or len(edits) < len(listed):
        return []

    def revert(after: str) -> str | None:
        return before if isinstance(before, str) else reverted(after, edits)

    return [Write(path, lambda text: replaced_in_turn(text, edits), revert)]
