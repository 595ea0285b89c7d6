"""Gemini CLI's hooks. A call does not tell whether anyone is there to be asked, so the guard never asks."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

from evolvelint.formats.replacements import replaced, replacement
from evolvelint.hosts.gemini_cli import tools
from evolvelint.hosts.hook_settings import SettingsProtocol
from evolvelint.hosts.hooks import Call, Fields, Moment, Verdict, Write, absolute, object_at, text_at, whole_write


class GeminiCliHooks(SettingsProtocol):
    events: ClassVar[Mapping[Moment, str]] = {"before": "BeforeTool", "after": "AfterTool", "prompt": "BeforeAgent"}
    path = ".gemini/settings.json"
    allows_comments = True
    matchers: ClassVar[Mapping[Moment, str]] = {"before": ".*", "after": f"^({'|'.join(tools.WRITING)})$"}
    command_fields: ClassVar[Mapping[str, object]] = {"timeout": 30_000}  # milliseconds

    def project(self, fields: Fields) -> str:
        return self.environ.get(tools.PROJECT_VARIABLE, "")

    def with_tool(self, call: Call, given: Fields, fields: Fields) -> Call:
        if call.tool in tools.RUNNING:
            folder = absolute(text_at(given, "dir_path"), call.cwd)
            return call._replace(script=text_at(given, tools.RUNNING[call.tool]), cwd=folder)
        response = object_at(fields, "tool_response")
        if call.tool not in tools.WRITING or response.get("error"):
            return call
        path = absolute(text_at(given, tools.WRITING[call.tool]), call.cwd)
        before = text_at(object_at(response, "returnDisplay"), "originalContent") or None
        if call.tool == "write_file":
            return call._replace(writes=whole_write(path, given.get("content"), before))
        edit = replacement(*map(given.get, ("old_string", "new_string", "allow_multiple")))
        return call._replace(
            writes=[Write(path, lambda text: replaced(text, [edit]), lambda _: before)] if edit else ()
        )

    def reply(self, call: Call, verdict: Verdict) -> object:
        return {"decision": "deny", "reason": verdict.text} if verdict.kind == "deny" else super().reply(call, verdict)

    def off_switch(self, settings: Mapping[str, Any]) -> str | None:
        switches = object_at(settings, "hooksConfig")
        if switches.get("enabled") is False:
            return "hooksConfig.enabled"
        return "hooksConfig.disabled" if "evolvelint" in str(switches.get("disabled")) else None
