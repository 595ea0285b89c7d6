"""Invented config files with the real host's verdict on each. tests/turns/test_config_turns.py holds the hosts to them.

`sign` is what the file is meant to bring about. With no `cause` the host shows that sign, and there is no finding. With
one it does not, and does after the repair of `level`, if there is one.
"""

import json
from typing import NamedTuple


class Case(NamedTuple):
    id: str
    sign: str  # deny, path (is denied), hook, server, plugin, install, start or hidden
    files: dict
    cause: str | None = None
    level: int | None = None
    severity: str = "error"


def text(value):
    return value if isinstance(value, str | bytes) else json.dumps(value, indent=1) + "\n"


def hook(**more):
    return {"type": "command", "command": "touch $HOME/ran", **more}


def hooks(event, *listed, **group):
    return {"hooks": {event: [{**group, "hooks": list(listed) or [hook()]}]}}


DENY = {"permissions": {"deny": ["Write"]}}
DENIES = json.dumps(DENY)
SERVER = {"command": "true"}
SERVERS = {"mcpServers": {"oven": SERVER}}


def one_file(path, sign, beside=None):
    return lambda id, value, *verdict: Case(f"{sign}-{id}", sign, {**(beside or {}), path: text(value)}, *verdict)


def listing(**entry):
    return {"name": "shop", "owner": {"name": "Bakery"}, "plugins": [{"name": "oven", "source": "./oven", **entry}]}


SETTINGS, MANIFEST = ".claude/settings.json", ".claude-plugin/plugin.json"
COMMAND = {"commands/bake.md": "---\ndescription: Bakes the bread.\n---\nBake.\n"}
deny, path, runs = (one_file(SETTINGS, sign) for sign in ("deny", "path", "hook"))
server, plugin = one_file(".mcp.json", "server", {"CLAUDE.md": "# Bakery\n"}), one_file(MANIFEST, "plugin", COMMAND)
plugin_hook = one_file("hooks/hooks.json", "hook", {MANIFEST: '{"name": "oven"}'})
install = one_file(".claude-plugin/marketplace.json", "install", {f"oven/{it}": COMMAND[it] for it in COMMAND})

CLAUDE_CODE = [
    deny("unknown-keys", DENY | {"ovenMode": 3, "env": {"HEAT": 220}, "effortLevel": "toasty", "theme": 1}),
    deny("bom", b"\xef\xbb\xbf" + DENIES.encode()),
    deny("utf-16", DENIES.encode("utf-16")),
    deny("latin-1", DENIES[:-1].encode() + b', "note": "cr\xe8me"}'),
    deny("commas", '{"permissions": {"deny": ["Write",],},}', "trailing-comma", 0),
    deny("comma-and-hook", json.dumps(DENY | hooks("Stop"))[:-1] + ",}", "trailing-comma", 2),
    deny("quoting", "{permissions: {'deny': [\u201cWrite\u201d]}\n\"verbose\": True}", "syntax", 0),
    deny("comment", f"// Ours\n{DENIES}", "comment"),
    deny("quoted-flag", DENY | {"includeCoAuthoredBy": "false"}, "type", 0),
    deny("number", DENY | {"model": 3}, "type"),
    deny("zero-days", DENY | {"cleanupPeriodDays": 0}, "value"),
    deny("one-rule", {"permissions": {"deny": "Write"}}, "type", 0),
    deny("mode-slip", {"permissions": {"deny": ["Write"], "defaultMode": "accept-edits"}}, "value", 2),
    deny("newer-mode", {"permissions": {"deny": ["Write"], "defaultMode": "supervise"}}, "unknown", None, "warning"),
    deny("status-line", DENY | {"statusLine": {"command": "true"}}, "missing", 2),
    deny("twice", DENIES[:-1] + ', "permissions": {}}', "duplicate-key", None, "warning"),
    deny("at-the-top", {"deny": ["Write"], "permissions": {"ask": []}}, "near-miss", 2, "warning"),
    deny("singular", {"permission": {"deny": ["Write"]}}, "near-miss", 2, "warning"),
    deny("lower-case", {"permissions": {"deny": ["write"]}}, "rule", 2),
    deny("guard-matcher", DENY | hooks("PreToolUse", matcher={"tool": "Bash"}), "type"),
    deny("guard-flat", DENY | {"hooks": {"PreToolUse": [hook()]}}, "layout", 2),
    deny("guard-timeout", DENY | hooks("PreToolUse", hook(timeout="5")), "type", 2),
    deny("guard-outside", DENY | hooks("PreToolUse")["hooks"], "layout", 2),
    deny("guard-in-a-note", DENY | {"_notes": {"PreToolUse": "Ours"}}, "layout"),
    deny("guard-as-an-option", DENY | {"pluginConfigs": {"oven": {"options": {"PreToolUse": "on"}}}}),
    deny("hooks-as-list", DENY | {"hooks": [hook()]}, "layout"),
    Case("deny-misnamed", "deny", {".claude/setting.json": DENIES}, "misplaced", 1, "warning"),
    path("edit", {"permissions": {"deny": ["Edit(till.txt)", "Write(till.txt)"]}}),
    path("read", {"permissions": {"deny": ["Read(till.txt)", "Write(till.txt)"]}}),
    path("write", {"permissions": {"deny": ["Write(till.txt)"]}}, "write-rule", 2, "warning"),
    runs("commas", hooks("PreToolUse", hook(note=1), matcher="MultiEdit, Bash")),
    runs("pattern", hooks("PreToolUse", matcher="Bash(.*)|bash")),
    runs("idle-matcher", hooks("Stop", matcher="bash(")),
    runs("event", hooks("UserPromptSubmitted"), "unknown-event", 2),
    runs("newer-event", hooks("OvenPreheated"), "unknown-event", None, "warning"),
    runs("made-up-event", {"hooks": {"afterEdit": "touch $HOME/ran"}}, "unknown-event", None, "warning"),
    runs("nested", {"hooks": hooks("Stop")}, "layout"),
    runs("flat", {"hooks": {"PostToolUse": [hook()]}}, "layout", 2),
    runs("no-type", hooks("PostToolUse", {"command": "touch $HOME/ran"}), "missing", 2),
    runs("lower-case", hooks("PreToolUse", matcher="bash"), "matcher", 2),
    runs("rule-as-matcher", hooks("PreToolUse", matcher="Bash(echo:*)"), "matcher"),
    runs("condition", hooks("PreToolUse", matcher='tool == "Bash"'), "matcher"),
    runs("glob", hooks("PreToolUse", matcher="*sh"), "matcher"),
    runs("if", hooks("Stop", hook(**{"if": "Bash(echo *)"})), "condition", None, "warning"),
    runs("gone", hooks("Stop", hook(command='sh "$CLAUDE_PROJECT_DIR"/gone.sh')), "script-missing", None, "warning"),
    Case(
        "hook-not-executable",
        "hook",
        {SETTINGS: text(hooks("Stop", hook(command="./mark.sh"))), "mark.sh": "#!/bin/sh\ntouch $HOME/ran\n"},
        "script-mode",
        2,
        "warning",
    ),
    Case("hook-own-file", "hook", {".claude/hooks.json": text(hooks("Stop"))}, "misplaced", 2, "warning"),
    server("extra-keys", {"mcpServers": {"oven": SERVER | {"note": 1}}, "note": 1}),
    server("comma", json.dumps(SERVERS)[:-1] + ",}", "trailing-comma", 2),
    server("utf-16", json.dumps(SERVERS).encode("utf-16"), "encoding", 2),
    server("bare", SERVERS["mcpServers"], "layout", 2),
    server("other-key", {"servers": SERVERS["mcpServers"]}, "layout", 2, "warning"),
    server("no-type", {"mcpServers": {"oven": {"url": "http://127.0.0.1:9/mcp"}}}, "missing", 2),
    server("number", {"mcpServers": {"oven": SERVER | {"env": {"HEAT": 220}}}}, "type", 2),
    Case("server-in-settings", "server", {SETTINGS: text(SERVERS)}, "misplaced", None, "warning"),
    Case("server-in-folder", "server", {".claude/mcp.json": text(SERVERS)}, "misplaced", 2, "warning"),
    plugin("loose-metadata", {"name": "oven", "author": "Bakery", "repository": {"url": "here"}}),
    plugin("comma", '{"name": "oven",}', "trailing-comma", 0),
    plugin("nested-guard", {"name": "oven", "hooks": hooks("PreToolUse")}, "layout"),
    plugin("no-name", {}, "missing"),
    plugin("bare-path", {"name": "oven", "commands": "commands"}, "value", 0),
    plugin("folder-of-agents", {"name": "oven", "agents": "./commands"}, "value"),
    plugin("gone", {"name": "oven", "commands": "./gone"}, "path", None, "warning"),
    plugin("bad-server", {"name": "oven", "mcpServers": {"oven": {"url": "http://127.0.0.1:9"}}}, "missing", 2),
    plugin_hook("healthy", hooks("SessionStart")),
    plugin_hook("stray-guard", hooks("SessionStart") | hooks("PreToolUse")["hooks"], "layout", 2),
    plugin_hook("bare", hooks("SessionStart")["hooks"], "layout", 2),
    plugin_hook("bad-guard", {"hooks": hooks("SessionStart")["hooks"] | {"PreToolUse": [hook()]}}, "layout", 2),
    install("healthy", listing()),
    install("no-owner", {"name": "shop", "plugins": listing()["plugins"]}, "missing"),
    install("bare-source", listing(source="oven"), "value", 2),
    install("gone", listing(source="./gone"), "path"),
]

OVEN = '[mcp_servers.oven]\ncommand = "true"\n'
start, listed = one_file(".codex/config.toml", "start"), one_file(".codex/config.toml", "server")
codex_hook = one_file(".codex/hooks.json", "hook")
CODEX_SHOP = {".agents/plugins/marketplace.json": text(listing(source={"source": "local", "path": "./oven"}))}
POLICY = "policy:\n  allow_implicit_invocation: false\n"


def policy(id, content, *verdict, file="agents/openai.yaml"):
    skill = f"---\nname: till-{id}\ndescription: Closes the till.\n---\nClose it.\n"
    files = {f".agents/skills/till-{id}/SKILL.md": skill, f".agents/skills/till-{id}/{file}": content}
    return Case(id, "hidden", files, *verdict)


CODEX = [
    start("newer", 'oven_mode = 3\nmodel_reasoning_effort = "toasty"\nnotify = 1\n[features]\nglaze = true\n'),
    listed("toml-1.1", '\ufeffnote = "\\e"\nmcp_servers = {\n  oven = {command = "true",}, # ours\n}\n'),
    start("no-value", "model = \n", "syntax"),
    start("unquoted", "// Ours\nmodel = small-1 # cheap\n", "comment", 0),
    start("utf-16", 'model = "small"\n'.encode("utf-16"), "encoding", 0),
    start("quoted-number", 'project_doc_max_bytes = "40000" # room\n', "type", 0),
    start("mode-slip", 'sandbox_mode = "read_only"\n', "value", 2),
    start("newer-mode", 'sandbox_mode = "kiln"\n', "unknown", None, "warning"),
    start("retired", 'approval_policy = "untrusted"\n', "retired"),
    start("instructions", 'model_instructions_file = "gone.md"\n', "path"),
    start("both", OVEN + 'url = "http://127.0.0.1:9"\n', "transport"),
    start("neither", "[mcp_servers.oven]\nenabled = false\n", "transport", None, "warning"),
    start("hook-matcher", "[[hooks.Stop]]\nmatcher = []\nhooks = []\n", "type"),
    listed("one-argument", OVEN + 'args = "--hot"\n', "type", 2),
    listed("camel-case", '[mcpServers.oven]\ncommand = "true"\n[mcpServers.oven.env]\n', "near-miss", 2, "warning"),
    Case("server-misplaced", "server", {".agents/config.toml": OVEN}, "misplaced", 2, "warning"),
    Case("install-healthy", "install", CODEX_SHOP | {"oven/.codex-plugin/plugin.json": '{"name": "oven"}'}),
    Case(
        "install-comma",
        "install",
        CODEX_SHOP | {"oven/.codex-plugin/plugin.json": '{"name": "oven",}'},
        "trailing-comma",
        2,
    ),
    codex_hook("bare", hooks("SessionStart")["hooks"], "layout", 2),
]
CODEX_POLICIES = [
    policy("healthy", f"interface:\n  display_name: 1\nnote: 1\n{POLICY}"),
    policy("colon", f"interface:\n  default_prompt: Do this: close\n{POLICY}", "syntax", 2),
    policy("quoted", POLICY.replace("false", '"false"'), "type", 2),
    policy("dashes", POLICY.replace("_", "-"), "near-miss", 2, "warning"),
    policy("needs", f"dependencies: []\n{POLICY}", "type"),
    policy("yml", POLICY, "misplaced", 2, "warning", file="agents/openai.yml"),
]

gemini_hook = one_file(".gemini/settings.json", "hook")
GEMINI_CLI = [
    gemini_hook("comma", f"// Ours\n{json.dumps(hooks('SessionStart'))[:-1]},}}", "trailing-comma", 2),
    gemini_hook("other-hosts-tool", hooks("BeforeTool", matcher="Bash"), "matcher", 2),
    gemini_hook("two-starts", hooks("SessionStart", matcher="startup|resume"), "matcher"),
    one_file(".gemini/settings.json", "deny")("flat", {"excludeTools": ["write_file"]}, "near-miss", 2, "warning"),
]
