"""What Gemini CLI makes of one settings.json. It keeps a value of the wrong type, so types are not judged."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from evolvelint.formats.json_file import CommentedJsonFile
from evolvelint.hosts.configs.files import ConfigFile
from evolvelint.hosts.configs.hooks import Dialect, count_hooks, judge_hooks
from evolvelint.hosts.configs.matchers import Matching
from evolvelint.hosts.configs.scripts import Folders
from evolvelint.hosts.configs.shapes import each, items, members, shown, value_at

_EVENTS = (
    *("BeforeTool", "AfterTool", "BeforeAgent", "AfterAgent", "Notification", "SessionStart", "SessionEnd"),
    *("PreCompress", "BeforeModel", "AfterModel", "BeforeToolSelection"),
)
_OTHER_NAMES = {"Bash": "run_shell_command", "Edit": "replace", "Write": "write_file", "Read": "read_file"}
_TOOLS = Matching((*_OTHER_NAMES.values(), "glob", "grep_search", "web_fetch"), "pattern", _OTHER_NAMES)
_STARTS = Matching((), "word", advice="give each word a group of its own, or leave the matcher out")
_DIALECT = Dialect(
    _EVENTS,
    {"command": {"command!": str}, **each("plugin runtime", {})},
    {"BeforeTool": _TOOLS, "AfterTool": _TOOLS, "SessionStart": _STARTS, "SessionEnd": _STARTS},
)
# Keys of the earlier, flat layout, which is no longer read.
_HOMES = {
    "contextFileName": "context.fileName",
    "excludeTools": "tools.exclude",
    "coreTools": "tools.core",
    "allowedTools": "tools.allowed",
    "sandbox": "tools.sandbox",
    "allowMCPServers": "mcp.allowed",
    "excludeMCPServers": "mcp.excluded",
    **{event: f"hooks.{event}" for event in _EVENTS},
}


class SettingsFile(ConfigFile):
    refusal = "refuse to start"
    reader = CommentedJsonFile
    encodings = ("utf-8",)

    def holdings(self, value: Mapping[str, Any]) -> Iterable[tuple[int, str]]:
        yield len(items(value_at(value, "tools", "exclude"))), "excluded tool"
        yield count_hooks(value.get("hooks")), "hook"
        yield len(members(value.get("mcpServers"))), "server"

    def acts(self, value: Mapping[str, Any]) -> bool:
        grants = (key for key, _ in members(value.get("tools")) if key != "exclude")
        has_mode = value_at(value, "general", "defaultApprovalMode")
        return bool(any(grants) or has_mode or any(map(value.get, ("hooks", "mcpServers", "mcp", "security"))))

    def judge(self, *, is_users: bool) -> SettingsFile:
        if not self.parses():
            return self
        self.note_duplicates()
        self.note_near_misses(
            (), ("mcpServers", "hooks"), {key: it for key, it in _HOMES.items() if self.value.get(key)}
        )
        self.note_near_misses(("context",), ("fileName",))
        project = {} if is_users else dict.fromkeys(("GEMINI_PROJECT_DIR", "CLAUDE_PROJECT_DIR"), "")
        judge_hooks(self, ("hooks",), _DIALECT, Folders(None if is_users else "", project, is_personal=is_users))
        for name, server in members(self.value.get("mcpServers")):
            if isinstance(server, dict):
                can_start = any(map(server.get, ("command", "url", "httpUrl", "tcp")))
                reason = None if can_start else "it has no `command`, `url` or `httpUrl`"
                self.part("server", shown(name), reason)
                if reason:
                    more = {"kind": "server", "name": shown(name), "severity": "warning"}
                    self.add(("mcpServers", name), "fail to start this server", reason, "transport", **more)
        return self
