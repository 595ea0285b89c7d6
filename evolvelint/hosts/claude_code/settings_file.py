"""What Claude Code makes of one settings file."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any

from evolvelint.formats.english import counted
from evolvelint.hosts.claude_code.hook_dialect import EVENTS, GUARDS, TOOL_NAMES, judge_table
from evolvelint.hosts.claude_code.settings_shape import ACTING, PERMISSIONS, SETTINGS
from evolvelint.hosts.configs.files import ConfigFile, approved
from evolvelint.hosts.configs.hooks import count_hooks
from evolvelint.hosts.configs.scripts import Folders
from evolvelint.hosts.configs.shapes import items, members, misfits, value_at

_THAT_MATTER = (
    *("permissions", "hooks", "sandbox", "statusLine", "enabledPlugins", "disableAllHooks", "skillOverrides"),
    *("claudeMdExcludes", "enabledMcpjsonServers", "disabledMcpjsonServers", "enableAllProjectMcpServers"),
)
_HOMES = {
    **{event: f"hooks.{event}" for event in EVENTS if event not in GUARDS},
    **{key: f"permissions.{key}" for key in ("allow", "deny", "ask", "defaultMode", "additionalDirectories")},
    "allowedTools": "permissions.allow",
    "disallowedTools": "permissions.deny",
    "hook": "hooks",
}
_RULE_LISTS = {"denied": "permissions.deny", "disallow": "permissions.deny", "allowed": "permissions.allow"}
_FILE_TOOLS = ("Read", "Edit", "Write", "Glob", "NotebookEdit")


class SettingsFile(ConfigFile):
    encodings = ("utf-8", "utf-8-sig", "utf-16-le")

    def holdings(self, value: Mapping[str, Any]) -> Iterable[tuple[int, str]]:
        for name in ("deny", "ask", "allow"):
            rules = value_at(value, "permissions", name)
            yield len(rules) if isinstance(rules, list) else int(bool(rules)), f"{name} rule"
        yield count_hooks(value.get("hooks")), "hook"
        others = value.keys() - {"permissions", "hooks", "$schema"}
        yield len(others), "other setting" if value.get("permissions") or value.get("hooks") else "setting"

    def acts(self, value: Mapping[str, Any]) -> bool:
        grants = (value_at(value, "permissions", key) for key in ("allow", "defaultMode", "additionalDirectories"))
        return any(grants) or any(value.get(key) for key in ACTING)

    def judge(self, *, is_users: bool) -> SettingsFile:
        if not self.parses(may_be_empty=True):
            return self
        for misfit in misfits(self.value, SETTINGS):
            self.misfit(misfit)
        self._judge_hooks(is_users)
        self.note_duplicates()
        self.note_near_misses((), _THAT_MATTER, _HOMES)
        self.note_near_misses(("permissions",), PERMISSIONS, _RULE_LISTS)
        for name in ("deny", "ask", "allow"):
            self._judge_rules(name)
        return self

    def _judge_hooks(self, is_users: bool) -> None:
        # The user's own hooks run in every project, so a path from the project's folder may be there in some.
        project = {} if is_users else {"CLAUDE_PROJECT_DIR": ""}
        is_personal = is_users or self.path.endswith(".local.json")
        judge_table(self, Folders(None if is_users else "", project, ["CLAUDE_PLUGIN_ROOT"], is_personal))
        if self.value.get("disableAllHooks") is True:
            self.faults = [fault for fault in self.faults if fault.kind != "hook"]

    def _judge_rules(self, name: str) -> None:
        """A rule may hold a credential, so none is quoted."""
        rules = items(value_at(self.value, "permissions", name))
        for at, rule in enumerate(rules):
            if reason := _why_skipped(rule, name):
                keys, meant = ("permissions", name, at), _respelt(rule)
                repair = (
                    approved("correct the rule", self.setting(keys, meant))
                    if meant and not _why_skipped(meant, name)
                    else None
                )
                # An allow rule that is skipped costs a question, and nothing that it guards.
                severity = "warning" if name == "allow" else "error"
                self.add(keys, f"skip this {name} rule", reason, "rule", severity=severity, repair=repair)
        if name == "deny":
            self._judge_write_rules(rules)

    def _judge_write_rules(self, rules: list[Any]) -> None:
        """Only Edit(path) and Read(path) are held against a file that a tool would change."""
        texts = {at: rule for at, rule in enumerate(rules) if isinstance(rule, str)}
        guarded = {_same_path(it[5:-1]) for it in texts.values() if it.startswith(("Edit(", "Read("))}
        idle = {
            at: f"Edit({found[1]})"
            for at, rule in texts.items()
            if (found := re.fullmatch(r"(?:Write|MultiEdit)\((.+)\)", rule)) and found[1] != "*"
            if _same_path(found[1]) not in guarded and not _why_skipped(rule, "deny")
        }
        if idle and {"Edit", "Write"}.isdisjoint(texts.values()):
            edits = [edit for at, rule in idle.items() for edit in self.setting(("permissions", "deny", at), rule)]
            self.add(
                ("permissions", "deny", min(idle)),
                "let the agent write where this rule denies it",
                "a path is held only against Edit(...), which covers every tool that writes",
                "write-rule",
                severity="warning",
                lost=(counted(len(idle), "deny rule"),),
                repair=approved("write Edit(...) for Write(...)", edits),
            )

    def note_servers(self, elsewhere: Iterable[str]) -> None:
        """Settings hold no servers. Those that are also configured `elsewhere` are not lost."""
        if lost := {name for name, _ in members(self.value.get("mcpServers"))}.difference(elsewhere):
            reason, advice = "servers belong in .mcp.json, or in ~/.claude.json", "add them with `claude mcp add`"
            more = {
                "kind": "server",
                "severity": "warning",
                "lost": (counted(len(lost), "server"),),
                "proposal": advice,
            }
            self.add(("mcpServers",), "ignore `mcpServers` in settings", reason, "misplaced", **more)


def _same_path(pattern: str) -> str:
    return pattern.removeprefix("./").removeprefix("**/")


def _why_skipped(rule: object, list_name: str) -> str | None:
    if not isinstance(rule, str):
        return "a rule must be text"
    tool, opened, content = rule.partition("(")
    # People use such lines as comments, since JSON has none.
    if not tool[:1].isalpha() and not (list_name == "allow" and rule == "*"):
        return None
    if opened and not content.endswith(")"):
        return "a rule is Tool or Tool(content), and ends at its closing bracket"
    content = content[:-1]
    if opened and not content:
        return "its brackets are empty; the tool's name alone covers every call"
    if tool[0].islower() and "_" not in tool:
        return "it must start with a tool's name, which has a capital letter"
    if (first := re.match(r"(\w+)[ :]", tool)) and first[1] in TOOL_NAMES:
        return f"the content belongs in brackets right after {first[1]}"
    if list_name == "allow" and "*" in tool and not re.match(r"mcp__[^*]+__", tool):
        return "an allow rule may have * in a tool's name only after mcp__SERVER__"
    if tool.startswith("mcp__") and opened and (list_name == "allow" or tool.count("__") < 2):
        return "this rule for an MCP server takes no brackets"
    if tool == "WebFetch" and content not in ("", "*") and not content.startswith("domain:"):
        return "WebFetch takes domain:NAME"
    if tool in _FILE_TOOLS and ":*" in content:
        return "`:*` is only for Bash; a path takes * or **"
    return "nothing stands before `:*`" if tool == "Bash" and content == ":*" else None


def _respelt(rule: object) -> str | None:
    found = re.fullmatch(r"(\w+) ?(\(.*\))?\s*", rule) if isinstance(rule, str) else None
    tool = found and next((name for name in TOOL_NAMES if name.lower() == found[1].lower()), None)
    return f"{tool}{found[2] or ''}" if found and tool else None
