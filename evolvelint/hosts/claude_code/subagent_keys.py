"""The keys of a subagent that Claude Code ignores or misreads: its tools, its hooks and near misses."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from evolvelint.formats.document import Document
from evolvelint.formats.english import either, listed
from evolvelint.hosts import entries
from evolvelint.hosts.answers import Fault, Repair
from evolvelint.model import Edit

_KIND = "subagent"
# The keys whose loss matters, each with what follows from it.
_CONSEQUENCES = {
    "tools": "the subagent gets every tool",
    "disallowedTools": "the subagent keeps those tools",
    "permissionMode": "the session's mode applies",
    "mcpServers": "the subagent lacks those servers",
    "maxTurns": "the subagent has no limit on its turns",
    "model": "the subagent runs on the session's model",
    "memory": "the subagent remembers nothing",
    "isolation": "the subagent works in the session's own files",
    "skills": "the subagent starts without those skills",
}
KEYS = ("name", "description", "color", "hooks", "effort", "background", "initialPrompt", *_CONSEQUENCES)
_ALIASES = {"allowed-tools": "tools", "tool": "tools", "denied-tools": "disallowedTools"}
_NOT_IN_PLUGINS = ("permissionMode", "mcpServers")
_CHOICES = {
    "memory": ("user", "project", "local"),
    "isolation": ("worktree", "remote"),
    "permissionMode": ("acceptEdits", "auto", "bypassPermissions", "default", "dontAsk", "plan", "manual"),
}
_TOOLS = ("Read", "Write", "Edit", "Bash", "Glob", "Grep", "WebFetch", "WebSearch", "NotebookEdit", "Agent", "Skill")
_SPELLINGS = {tool.lower(): tool for tool in _TOOLS}
_GUARDING_EVENTS = ("PreToolUse", "PermissionRequest")


def faults(document: Document, fields: Mapping[str, Any], *, in_plugin: bool) -> Iterator[Fault]:
    keys = [key for key in _CONSEQUENCES if not (in_plugin and key in _NOT_IN_PLUGINS)]
    for key, meant in entries.misspelt(fields, keys, _ALIASES):
        reason = f"the key is `{meant}`, so {_CONSEQUENCES[meant]}"
        repair = entries.renaming(document, key, meant, 2)
        span = entries.key_span(document, key)
        yield Fault(_KIND, span, f"ignore `{key}`", reason, "near-miss", "warning", repair=repair)
    for key, choices in _CHOICES.items():
        if key in keys and fields.get(key) and fields[key] not in (*choices, "none"):
            reason = f"it is not {either(choices)}, so {_CONSEQUENCES[key]}"
            yield Fault(_KIND, entries.key_span(document, key), f"ignore `{key}`", reason, "value", "warning")
    for key in ("tools", "disallowedTools"):
        if key in fields:
            yield from _tool_faults(document, key, fields[key])


def _tool_faults(document: Document, key: str, value: object) -> Iterator[Fault]:
    span = entries.key_span(document, key)
    if not isinstance(value, str | list):
        if key == "tools":
            reason = "`tools` is empty" if value is None else "`tools` is neither a list nor names with commas"
            advice = "list its tools, or remove the key to give it all"
            yield Fault(_KIND, span, "give this subagent no tools", reason, "no-tools", "warning", proposal=advice)
        return
    written = ",".join(it for it in value if isinstance(it, str)) if isinstance(value, list) else value
    names = re.findall(r"[^\s,]+", re.sub(r"\([^()]*+\)", "", written))
    wrong = {it: right for it in names if (right := _SPELLINGS.get(re.sub(r"[\W_]", "", it).lower())) and right != it}
    wrong = {it: right for it, right in wrong.items() if right not in names}
    repair = _respelling(document, key, wrong)
    # A name in the style of a tool may be one that a newer version has.
    usable = [it for it in names if re.fullmatch(r"[A-Z][a-z]\w*|LS|LSP|mcp__.+|\*", it) and it not in ("All", "None")]
    if key == "tools" and names and not set(usable) - wrong.keys():
        if re.fullmatch(r"(?i)all( tools)?|inherit", written.strip()):
            edit = Edit(document.path, *entries.value_at(document, key), ' "*"')
            repair = Repair(2, 'write "*" for every tool', (edit,))
        reason, advice = "`tools` names no tool that it knows", "use its own names, such as Read, Grep and Bash"
        yield Fault(_KIND, span, "refuse to start this subagent", reason, "no-tools", repair=repair, proposal=advice)
    elif wrong:
        effect = f"{'give this subagent no' if key == 'tools' else 'let this subagent keep'} {listed(wrong.values())}"
        reason = f"a tool's name must be exact, and `{key}` has {listed(f'`{it}`' for it in wrong)}"
        yield Fault(_KIND, span, effect, reason, "tool-name", "warning", repair=repair)


def _respelling(document: Document, key: str, wrong: Mapping[str, str]) -> Repair | None:
    words = re.compile(r"""\([^()]*+\)|[^\s,"'\[\]()]++""").finditer(document.text, *entries.value_at(document, key))
    edits = tuple(Edit(document.path, *word.span(), wrong[word[0]]) for word in words if word[0] in wrong)
    return Repair(2, f"write {listed(wrong.values())}", edits) if edits and not document.problem else None


def refused_hooks(document: Document, fields: Mapping[str, Any]) -> entries.Slip | None:
    """A subagent is not loaded without a hook that was meant to guard it."""
    hooks, span = fields.get("hooks"), entries.key_span(document, "hooks")
    if stray := next((event for event in _GUARDING_EVENTS if fields.get(event)), None):
        return entries.Slip(entries.key_span(document, stray), "hooks", f"`{stray}` stands outside `hooks`", None)
    others = (key for key in fields if key not in ("hooks", "metadata", "mcpServers"))
    if stray := next((key for key in others if _holds_hooks(fields[key])), None):
        reason = f"it takes the `hooks` under `{stray}` for misplaced ones; under `metadata` they would be left alone"
        return entries.Slip(entries.key_span(document, stray), "hooks", reason, None)
    if not isinstance(hooks, dict):
        is_refused = hooks or hooks == []
        return entries.Slip(span, "hooks", "`hooks` is not a mapping of events", None) if is_refused else None
    for event in _GUARDING_EVENTS:
        groups = hooks.get(event)
        if groups is not None and not (isinstance(groups, list) and all(map(_is_sound_group, groups))):
            reason = f"`{event}` must be a list of entries, each with a list of `hooks` that have a `type`"
            return entries.Slip(span, "hooks", reason, None)
    return None


def _holds_hooks(value: object) -> bool:
    if not isinstance(value, dict):
        return isinstance(value, list) and any(map(_holds_hooks, value))
    lists = (value.get(key) for key in ("hooks", *_GUARDING_EVENTS))
    return any(it and isinstance(it, list) for it in lists) or any(map(_holds_hooks, value.values()))


def _is_sound_group(group: object) -> bool:
    if not isinstance(group, dict) or not isinstance(group.get("matcher", ""), str):
        return False
    return isinstance(hooks := group.get("hooks"), list) and all(
        isinstance(it, dict) and it.get("type") and (it["type"] != "command" or isinstance(it.get("command"), str))
        for it in hooks
    )
