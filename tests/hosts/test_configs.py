"""Verdicts on the coding agents' config files, and their repairs. The recorded ones are the real hosts'."""

import json
import random

import pytest
from config_cases import CLAUDE_CODE, CODEX, CODEX_POLICIES, DENIES, DENY, GEMINI_CLI, OVEN, SETTINGS, hook, hooks, text
from support import commit_all, run, write

import evolvelint
from evolvelint import Document
from evolvelint.formats.data_repair import mended
from evolvelint.formats.document import replaced
from evolvelint.formats.json_file import JsonFile
from evolvelint.formats.toml_file import Toml11File

RECORDED = {
    f"{host}-{case.id}": case
    for host, listed in {"claude": CLAUDE_CODE, "codex": CODEX + CODEX_POLICIES, "gemini": GEMINI_CLI}.items()
    for case in listed
}


def found(root):
    result = evolvelint.check(root)
    assert not result.errors
    return [it for it in result.findings if it.rule.startswith(("agent-", "secret-"))]


def causes(root):
    return [it.data["cause"] for it in found(root)]


@pytest.mark.parametrize("case", RECORDED.values(), ids=RECORDED)
def test_the_verdict_is_the_hosts(home, case):
    root = write(home / "work", case.files)
    verdicts = [
        (it.data["cause"], it.severity, it.fix.level if it.fix and it.fix.level < 3 else None) for it in found(root)
    ]
    assert verdicts == ([(case.cause, case.severity, case.level)] if case.cause else [])
    if case.level is not None:
        evolvelint.fix(root, level=case.level, approve=lambda fix: True)
        assert causes(root) == []


@pytest.mark.parametrize("case", RECORDED.values(), ids=RECORDED)
def test_line_ends_and_trailing_spaces_change_no_verdict(home, case):
    files = {path: it.replace("\n", " \r\n") if isinstance(it, str) else it for path, it in case.files.items()}
    files |= {path: it for path, it in case.files.items() if path.endswith(".sh")}  # a script's line ends matter
    assert causes(write(home / "work", files)) == ([case.cause] if case.cause else [])


def test_a_voided_file_says_where_and_what_is_lost(home):
    rules = '{"permissions": {\n  "deny": ["Write", "Edit", "WebFetch"],\n}, "model": "small"}'
    (finding,) = found(write(home / "work", {SETTINGS: rules}))
    assert finding.message == "Claude Code ignores this file: a comma stands before the closing bracket"
    assert (finding.span[1:3], finding.details) == ((2, 40), ["lost: 3 deny rules, 1 other setting"])


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        (
            ".gemini/settings.json",
            '{ // ours\r\n\t"contextFileName" : "A.md", /* x, */ "excludeTools": ["a",],\r\n"coreTools": ["b"] }',
            '{ // ours\r\n\t"context": {"fileName" : "A.md"}, /* x, */ "tools": {"core": ["b"], "exclude": ["a"]} }',
        ),
        (".codex/config.toml", "# ours\nmodel  = small # cheap", '# ours\nmodel  = "small" # cheap'),
        (
            ".mcp.json",
            '{"mcpServers": {"a": {"command": "C:\\oven\\a"}}}',
            '{"mcpServers": {"a": {"command": "C:\\\\oven\\\\a"}}}',
        ),
    ],
)
def test_a_repair_keeps_every_other_byte(home, path, before, after):
    root = write(home / "work", {path: before.encode()})
    evolvelint.fix(root, level=2, approve=lambda fix: True)
    assert (root / path).read_bytes() == after.encode()


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("python3 tools/gone.py --fast", "script-missing"),
        ('cd "$CLAUDE_PROJECT_DIR" && uv run tools/gone.py', "script-missing"),
        ('"${CLAUDE_PROJECT_DIR:-.}/tools/gone.sh"', "script-missing"),
        ("${CLAUDE_PLUGIN_ROOT}/tools/ok.sh", "variable"),
        ("tools/crlf.sh", "script-crlf"),
        ("/Users/baker/shop/tools/ok.sh", "script-missing"),
        ("/Users/baker/own/gone.sh", None),
        ("tools/ok.sh", None),
        ("sh tools/plain.sh", None),
        ("tools/gone.sh || true", None),
        ("[ -f tools/gone.sh ] && tools/gone.sh", None),
        ("cd web && ./gone.sh", None),
        ("node_modules/.bin/gone", None),
        ("local/gone.sh", None),
        ("~/gone.sh", None),
        ("$TOOLS/gone.sh", None),
        ("python3 -m gone.py", None),
        ("", None),
    ],
)
def test_a_hooks_script(home, command, cause):
    scripts = {"tools/ok.sh": "#!/bin/sh\n", "tools/crlf.sh": b"#!/bin/sh\r\n", "tools/plain.sh": "true\n"}
    root = write(
        home / "work", {SETTINGS: text(hooks("Stop", hook(command=command))), ".gitignore": "local/\n", **scripts}
    )
    for name in ("ok.sh", "crlf.sh"):
        (root / "tools" / name).chmod(0o755)
    commit_all(root)
    assert causes(root) == ([cause] if cause else [])


def test_hooks_that_are_switched_off_are_not_judged(home):
    assert causes(write(home / "work", {SETTINGS: text(hooks("stop") | {"disableAllHooks": True})})) == []


def test_a_file_past_the_limits_is_said_to_be_unchecked(home):
    (finding,) = found(write(home / "work", {SETTINGS: "[" * 100_000}))
    assert (finding.severity, finding.data["cause"]) == ("warning", "limit")


def test_servers_with_no_sign_of_their_host_are_named_as_unjudged(home):
    root = write(home / "work", {".mcp.json": '{"mcpServers": {},}'})
    assert causes(root) == ["trailing-comma"]
    assert "Not judged: the servers in .mcp.json" in run(cwd=write(root, {"AGENTS.md": "# Bakery\n"})).stdout


def test_the_users_settings_are_repaired_only_when_named(home):
    broken = DENIES[:-1] + ",}"
    write(home, {SETTINGS: broken, "work/CLAUDE.md": "# Bakery\n"})
    assert [(it.path, it.severity) for it in found(home / "work")] == [(f"../{SETTINGS}", "warning")]
    evolvelint.fix(home / "work", level=2, approve=lambda fix: True)
    assert (home / SETTINGS).read_text() == broken
    assert "settings.json" not in run("--no-home", cwd=home / "work").stdout
    assert [it.severity for it in found(home / ".claude")] == ["error"]
    evolvelint.fix(home / SETTINGS)
    assert (home / SETTINGS).read_text() == DENIES


def test_codex_merges_a_server_over_its_files_and_skips_an_untrusted_one(home):
    root = write(home / "work", {".codex/config.toml": "[mcp_servers.oven]\nenabled = false\n"})
    write(home, {".codex/config.toml": OVEN})
    assert causes(root) == []
    write(
        home,
        {".codex/config.toml": f'[projects."{root}"]\ntrust_level = "untrusted"\n', "work/.codex/config.toml": "="},
    )
    assert causes(root) == []


@pytest.mark.parametrize("in_git", [True, False])
def test_a_credential_counts_where_git_would_commit_it_and_is_never_printed(home, in_git):
    token = "ghp_" + "Qm7vK2pXw" * 4
    servers = json.dumps({"mcpServers": {"oven": {"command": "true", "env": {"KEY": token}}}})
    shared = {
        ".mcp.json": servers[:-1] + ",}",
        ".gemini/settings.json": servers,
        ".codex/config.toml": f'{OVEN}args = ["{token}"]',
    }
    own = json.dumps({"permissions": {"allow": [f"bash(login {token})"]}})
    write(home, {SETTINGS: own})
    root = write(home / "work", shared | {".claude/settings.local.json": own, ".gitignore": "*.local.json\n"})
    if in_git:
        commit_all(root)
    assert {it.path for it in found(root) if it.rule == "secret-exposed"} == set(shared)
    assert "secret-exposed" not in {it.rule for it in found(home / ".claude")}
    for arguments in (
        ["--format", "json"],
        ["--diff", "--level", "2"],
        ["context"],
        ["--fix", "--level", "2", "--yes"],
    ):
        assert token[4:] not in run(*arguments, cwd=root).stdout
    assert (root / ".mcp.json").read_text() == servers


def test_an_enabled_plugin_of_the_installation_is_judged(home):
    installed = {"plugins": {"oven@shop": [{"installPath": str(home / ".claude/plugins/oven")}]}}
    write(
        home, {".claude/plugins/installed_plugins.json": text(installed), ".claude/plugins/oven/hooks/hooks.json": "{"}
    )
    assert found(write(home / "work", {SETTINGS: "{}"})) == []
    (finding,) = found(write(home / "work", {SETTINGS: text({"enabledPlugins": {"oven@shop": True}})}))
    assert (finding.path, finding.severity) == ("../.claude/plugins/oven/hooks/hooks.json", "warning")


def test_context_lists_settings_hooks_and_servers(home):
    servers = {"mcpServers": {"oven": {"command": "true"}, "till": {"args": []}}}
    root = write(home / "work", {SETTINGS: text(DENY | hooks("Stop")), ".mcp.json": text(servers)})
    (host,) = json.loads(run("context", "--format", "json", cwd=root).stdout)["hosts"]
    assert {(it["kind"], it["name"], it["fate"]) for it in host["loads"] if it["kind"] != "file"} == {
        ("settings", None, "loaded"),
        ("hook", "Stop", "loaded"),
        ("server", "oven", "loaded"),
        ("server", "till", "dropped"),
    }


def test_no_value_of_any_shape_crashes_a_check(home):
    chance = random.Random(7)
    odd = [None, True, 0, -1.5, "", "\ud800\0", "./\0", "(", [], [None], [[]], [{}], {}, {"": {}}, {"hooks": 1}]

    def damaged(value):
        if not isinstance(value, dict | list) or not value or chance.random() < 0.15:
            return chance.choice(odd)
        key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = damaged(value[key])
        return value

    for number, case in enumerate(RECORDED.values()):
        values = {
            path: Document(path, it.encode()).json.value for path, it in case.files.items() if isinstance(it, str)
        }
        files = {path: json.dumps(damaged(value)) for path, value in values.items() if value}
        found(write(home / str(number), case.files | files))


def test_a_mended_file_parses_and_holds_what_was_meant():
    chance = random.Random(3)
    value = {"a": [1, "x,]", {"b": "it's"}], "c": {"d": True, "e": "“f”"}}
    slips = [("\n ]", ",\n ]"), ("\n }", ",\n }"), ('"a"', "a"), ('"b"', "'b'"), ("true", "True"), ('"c"', "“c”")]
    for _ in range(100):
        written = json.dumps(value, indent=1)
        for right, wrong in chance.sample(slips, chance.randint(1, len(slips))):
            written = written.replace(right, wrong)
        edits = mended(Document("a.json", written.encode()), JsonFile).edits
        assert json.loads(replaced(written, [edit[1:4] for edit in edits])) == value


def test_toml_1_1_keeps_positions():
    file = Toml11File(Document("a.toml", b'a = {\n  b = "{,}", # c }\n  d = [1,\n 2],\n}\ne = 1\n'))
    assert (file.value, file.span("e").line) == ({"a": {"b": "{,}", "d": [1, 2]}, "e": 1}, 6)
    assert Toml11File(Document("a.toml", b"a = {\n b = 1,\n c = ?\n}\n")).error.span[1:3] == (3, 6)
