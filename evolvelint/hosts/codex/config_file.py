"""What Codex makes of a config.toml and a hooks.json."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from evolvelint.formats.toml_file import Toml11File
from evolvelint.hosts.configs.files import NEWER, ConfigFile, approved
from evolvelint.hosts.configs.hooks import Dialect, count_hooks, judge_hooks
from evolvelint.hosts.configs.matchers import Matching
from evolvelint.hosts.configs.scripts import Folders
from evolvelint.hosts.configs.shapes import (
    COUNT,
    LITERAL,
    NULL,
    Checked,
    each,
    members,
    misfits,
    named,
    shown,
    value_at,
)
from evolvelint.hosts.surroundings import view_of

_TOOL_EVENTS = ("PreToolUse", "PermissionRequest", "PostToolUse")
_EVENTS = (
    *(*_TOOL_EVENTS, "PreCompact", "PostCompact", "SessionStart", "SessionEnd", "SubagentStart", "SubagentStop"),
    *("Interrupt", "PreModelRequest", "UserPromptSubmit", "Stop"),
)
_TOOLS = Matching(("Bash",), other_names=dict.fromkeys(("shell", "exec_command"), "Bash"), takes_flags=True)
_DIALECT = Dialect(
    _EVENTS,
    {
        "command": {"command!": str, "timeout": (COUNT, NULL), "async": bool, "statusMessage": (str, NULL)},
        **each("mcp_tool prompt agent", {}),
    },
    dict.fromkeys(_TOOL_EVENTS, _TOOLS),
    strict_events=_EVENTS,
    matcher=(str, NULL),
    lets_hooks_be_missing=True,
    idle_types=("prompt", "agent"),
)
_SERVER = {
    **each("command url cwd bearer_token_env_var", str),
    "args": [LITERAL],
    **each("enabled_tools disabled_tools", [str]),
    **each("env http_headers env_http_headers", {"*": LITERAL}),
    **each("enabled required", bool),
    **each("startup_timeout_sec tool_timeout_sec", float),
    "env_vars": list,
}
# By the key that picks a server's transport, the keys that it may not have.
_NOT_WITH = {
    "command": ("url", "bearer_token", "bearer_token_env_var", "http_headers", "env_http_headers"),
    "url": ("args", "env", "env_vars", "cwd", "bearer_token"),
}
_CONFIG: dict[str, Any] = {
    **each("model review_model instructions developer_instructions model_instructions_file compact_prompt", str),
    **each("model_reasoning_effort", str),
    **each("model_context_window model_auto_compact_token_limit", int),
    **each("project_doc_max_bytes tool_output_token_limit", COUNT),
    **each("project_doc_fallback_filenames project_root_markers", [str]),
    **each("hide_agent_reasoning show_raw_agent_reasoning allow_login_shell", bool),
    "approval_policy": ({"on-failure", "on-request", "never", "untrusted"}, {}),
    "sandbox_mode": {"read-only", "workspace-write", "danger-full-access"},
    "model_reasoning_summary": {"auto", "concise", "detailed", "none"},
    "model_verbosity": {"low", "medium", "high"},
    "web_search": {"disabled", "cached", "indexed", "live"},
    "personality": {"none", "friendly", "pragmatic"},
    "features": {"*": (bool, {})},
    "agents": each("max_threads max_depth max_concurrent_threads_per_session", COUNT),
    "sandbox_workspace_write": {"network_access": bool, "writable_roots": [str]},
    "shell_environment_policy": {"inherit": {"core", "all", "none"}, "set": {"*": LITERAL}},
    "history": {"persistence": {"save-all", "none"}},
    "skills": {"config": [{"enabled!": bool}]},
    "permissions": {"*": {}},
    "projects": {"*": {"trust_level": {"trusted", "untrusted"}}},
    "mcp_servers": {"*": _SERVER},
    "hooks": {},
}
# In a project's file, Codex passes over these keys whatever they hold.
_USERS_ONLY = {
    "notify": [str],
    "model_provider": str,
    "profiles": {"*": {"model": str}},
    "profile": Checked(str, lambda name: False, "left out; choose a profile with --profile"),
}
_THAT_MATTER = (
    *("mcp_servers", "approval_policy", "sandbox_mode", "project_doc_max_bytes", "developer_instructions"),
    *("project_doc_fallback_filenames", "model_instructions_file", "model_reasoning_effort"),
)


def _folders(path: str, is_users: bool) -> Folders:
    working = "" if path.startswith(".codex/") and not is_users else None
    return Folders(working, unset=["CLAUDE_PROJECT_DIR", "CODEX_PROJECT_DIR"], is_personal=is_users)


class ConfigToml(ConfigFile):
    refusal = "refuse to start"
    reader = Toml11File
    takes_any_bytes = False

    def holdings(self, value: Mapping[str, Any]) -> Iterable[tuple[int, str]]:
        yield len(members(value.get("mcp_servers"))), "server"
        yield count_hooks({event: value_at(value, "hooks", event) for event in _EVENTS}), "hook"

    def acts(self, value: Mapping[str, Any]) -> bool:
        grants = ("approval", "sandbox", "permissions", "default_permissions", "projects", "profiles", "plugins")
        return any(key.startswith(("mcp_servers", "hooks", "notify", *grants)) for key in value)

    def judge(self, layers: Sequence[Mapping[str, Any]], *, is_users: bool) -> ConfigToml:
        """`layers` are all the files that Codex merges, this one among them."""
        if not self.parses():
            return self
        for misfit in misfits(self.value, _CONFIG | _USERS_ONLY if is_users else _CONFIG):
            self.misfit(misfit)
        if self.value.get("approval_policy") == "untrusted":
            self.refuse(("approval_policy",), 'it no longer takes the `approval_policy` "untrusted"', "retired")
        self._judge_instructions_file()
        self.note_near_misses((), _THAT_MATTER)
        judge_hooks(self, ("hooks",), _DIALECT, _folders(self.path, is_users))
        for name, server in members(self.value.get("mcp_servers")):
            if isinstance(server, dict):
                merged = {key for layer in layers for key, _ in members(value_at(layer, "mcp_servers", name))}
                self._judge_server(name, server, merged, is_users)
        return self

    def _judge_instructions_file(self) -> None:
        written = self.value.get("model_instructions_file")
        if isinstance(written, str) and written.isprintable() and written[:1] not in "/~" and ":" not in written:
            path = posixpath.normpath(posixpath.join(posixpath.dirname(self.path), written))
            if not view_of(self.host.workspace, path).exists(path):
                reason = "`model_instructions_file` leads to nothing; its path starts at this file's folder"
                self.refuse(("model_instructions_file",), reason, "path")

    def _judge_server(self, name: str, server: Mapping[str, Any], merged: set[str], is_users: bool) -> None:
        keys = ("mcp_servers", name)
        self.part("server", shown(name))
        if transport := next((key for key in _NOT_WITH if key in server), None):
            for key in filter(server.__contains__, _NOT_WITH[transport]):
                self.refuse((*keys, key), f"a server with a `{transport}` takes no `{key}`", "transport")
        elif merged.isdisjoint(_NOT_WITH):
            # A project's entry may adjust a server that its other users have in their own configs.
            severity = "error" if is_users else "warning"
            self.refuse(keys, f"{named(keys)} has neither `command` nor `url`", "transport", severity=severity)
        if server.get("disabled") is True and "enabled" not in server:
            advice = "write `enabled = false`"
            reason = "it ignores `disabled`; the key is `enabled`"
            self.add(
                (*keys, "disabled"),
                "start this server",
                reason,
                "near-miss",
                kind="server",
                severity="warning",
                proposal=advice,
            )
        if "url" in server:
            self.note_near_misses(
                keys, ("http_headers",), {"headers": f"mcp_servers.{name}.http_headers"} if "." not in name else {}
            )


class HookFile(ConfigFile):
    kind = "hook"
    encodings = ("utf-8",)
    takes_any_bytes = False

    def holdings(self, value: Mapping[str, Any]) -> Iterable[tuple[int, str]]:
        yield count_hooks(value.get("hooks", value)), "hook"

    def judge(self, *, is_users: bool) -> HookFile:
        if not self.parses():
            return self
        unknown = [key for key in self.value if key not in ("hooks", "description")]
        if "hooks" not in self.value and not set(unknown).isdisjoint(_EVENTS):
            repair = approved("put them in `hooks`", self.wrapping((), '{"hooks": ', "}"))
            self.refuse((), "its events must stand in `hooks`", "layout", repair)
        elif unknown and self.lost:
            reason = f"it takes only `hooks` and `description`, not {named((unknown[0],))}"
            self.refuse((unknown[0],), reason, "unknown", severity="warning", proposal=NEWER)
        for misfit in misfits(self.value, {"hooks": {}, "description": (str, NULL)}):
            self.misfit(misfit)
        for error in self.data.duplicates[:1]:
            self.refuse(error.span, error.message, error.cause, proposal="merge the two")
        judge_hooks(self, ("hooks",), _DIALECT, _folders(self.path, is_users))
        return self


class Manifest(ConfigFile):
    kind = "plugin"
    refusal = "refuse this plugin"
    encodings = ("utf-8",)
    takes_any_bytes = False


class Marketplace(Manifest):
    kind = "marketplace"
    refusal = "refuse this marketplace"

    def acts(self, value: Mapping[str, Any]) -> bool:
        return False  # a plugin that it lists must still be installed
