"""OpenClaw's hooks, as our plugin passes them on. data/openclaw-plugin/index.mjs is the other end."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar
from urllib.parse import unquote, urlsplit

from evolvelint import portable
from evolvelint.formats.json5 import parse_json5
from evolvelint.formats.replacements import replaced, replacement
from evolvelint.hosts.hooks import (
    Call,
    Fields,
    Hook,
    HookCommand,
    HookProtocol,
    Moment,
    Step,
    Verdict,
    Write,
    absolute,
    object_at,
    patch_writes,
    text_at,
    whole_write,
)
from evolvelint.hosts.openclaw import installation, plugin, tools

if TYPE_CHECKING:
    from evolvelint.hosts.base import Host

_TO_OTHER_AGENTS = ("sessions_send",)
_WORKSHOP_WRITES = ("create", "patch", "update", "apply", "restore_collection")
_NOT_PRIVATE = ("group", "channel", "subagent", "cron")
_TEMPLATES = "docs/reference/templates"


class OpenClawHooks(HookProtocol):
    events: ClassVar[Mapping[Moment, str]] = {"before": "before_tool_call", "prompt": "before_prompt_build"}
    _program = ""  # the script that the running OpenClaw was started from

    def read(self, fields: Fields) -> Call | None:
        call = super().read(fields)
        return call and call._replace(is_private=_is_private(object_at(fields, "conversation")))

    def project(self, fields: Fields) -> str:
        return text_at(fields, "cwd")

    def with_tool(self, call: Call, given: Fields, fields: Fields) -> Call:
        self._program = text_at(fields, "program")
        call = call._replace(can_ask=fields.get("can_ask") is True, stays_inside=call.tool in _TO_OTHER_AGENTS)
        if call.tool in tools.RUNNING:
            folder = absolute(text_at(given, "workdir"), call.cwd)
            return call._replace(script=text_at(given, tools.RUNNING[call.tool]), cwd=folder)
        if call.tool in tools.PATCHING:
            patch = text_at(given, tools.PATCHING[call.tool])
            return call._replace(writes=patch_writes(patch, lambda path: _located(path, call.cwd)))
        if call.tool in tools.WRITING and (named := text_at(given, tools.WRITING[call.tool])):
            path = _located(named, call.cwd)
            writes = whole_write(path, given.get("content")) if call.tool == "write" else _edits(path, given)
            return call._replace(writes=writes)
        return call._replace(changes_skills=call.tool == "skill_workshop" and given.get("action") in _WORKSHOP_WRITES)

    def reply(self, call: Call, verdict: Verdict) -> object:
        return {verdict.kind: verdict.text}

    def set_up(self, host: Host, commands: Sequence[HookCommand]) -> Step:
        return plugin.Plugin(host).set_up(commands)

    def take_off(self, host: Host, hooks: Sequence[Hook]) -> Step:
        return plugin.Plugin(host).take_off(hooks)

    def is_settings_file(self, path: str) -> bool:
        if not path.endswith((".json", ".mjs")) or not (state := installation.state_folder(self.environ)):
            return False
        config = installation.named_path(self.environ, "OPENCLAW_CONFIG_PATH") or portable.join(state, "openclaw.json")
        return path == config or os.path.dirname(path) == plugin.folder_in(state)

    def weakens_hooks(self, path: str, before: str, after: str) -> bool:
        if os.path.basename(os.path.dirname(path)) == plugin.ID:
            return before != after
        return _plugin_settings(before) != _plugin_settings(after)

    def removes_hooks(self, words: Sequence[str]) -> bool:
        if os.path.basename(words[0]) != "openclaw":
            return False
        if "plugins" in words and plugin.ID in words:
            return not {"disable", "uninstall"}.isdisjoint(words)
        keys = ("plugins", "plugins.enabled", "plugins.entries", "plugins.deny")
        is_ours = any(word in keys or word.startswith(f"plugins.entries.{plugin.ID}") for word in words)
        return "config" in words and is_ours and not {"set", "unset"}.isdisjoint(words)

    def template(self, call: Call, path: str) -> str:
        folder, name = os.path.split(path)
        for package in Path(portable.realpath(self._program)).parents[:3] if folder == call.project else ():
            with suppress(OSError, ValueError):
                return (package / _TEMPLATES / name).read_text(encoding="utf-8")
        return ""


def _is_private(conversation: Fields) -> bool:
    """OpenClaw keeps MEMORY.md from groups, channels, subagents and scheduled runs. In doubt, it is not private."""
    key = text_at(conversation, "key").lower()
    parts = key.split(":")[2:] if key.startswith("agent:") else key.split(":")
    is_shared = any(it in _NOT_PRIVATE or it.startswith("guild-") or it.endswith("@g.us") for it in parts)
    # Where groups are routed to the main session, its key no longer says who reads the answer.
    is_unclear = conversation.get("groups_in_main") and text_at(conversation, "channel") not in ("", "webchat")
    if not parts or not key or is_shared or is_unclear or text_at(conversation, "chat_type") in _NOT_PRIVATE:
        return False
    return text_at(conversation, "trigger") in ("", "user") and text_at(conversation, "origin") in ("", "external_user")


def _located(path: str, cwd: str) -> str:
    """The file tools also take a file URL, and `@notes.md` for notes.md."""
    if path.startswith("@") and not os.path.lexists(portable.join(cwd, path)):
        path = path[1:]
    return absolute(unquote(urlsplit(path).path) if path.startswith("file://") else path, cwd)


def _edits(path: str, given: Fields) -> list[Write]:
    listed: Any = given.get("edits")
    # The tool also takes the list as JSON text, and one edit in place of a list.
    with suppress(TypeError, ValueError):
        listed = json.loads(listed)
    pairs = [it for it in (*(listed if isinstance(listed, list) else ()), given) if isinstance(it, dict)]
    edits = list(dict.fromkeys(filter(None, (replacement(it.get("oldText"), it.get("newText")) for it in pairs))))
    return [Write(path, lambda text: replaced(text, edits))] if edits else []


def _plugin_settings(config: str) -> object:
    value = parse_json5(config).value
    plugins = object_at(value, "plugins") if isinstance(value, dict) else {}
    is_listed = [plugin.ID in names for key in ("allow", "deny") if isinstance(names := plugins.get(key), list)]
    return plugins.get("enabled", True), is_listed, object_at(plugins, "entries").get(plugin.ID)
