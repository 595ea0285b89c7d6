"""Finding and merging openclaw.json."""

import json

import pytest
from host_views import host_of
from support import WORKSPACE, write

import evolvelint


def config(size, **agents):
    return json.dumps({"agents": {"defaults": {"bootstrapMaxChars": size}, **agents}})


def max_chars(root, environ=None):
    return host_of(root, "openclaw", environ).limit("bootstrap_max_chars")


@pytest.fixture
def workspace(tmp_path):
    return write(tmp_path / "workspace", WORKSPACE)


def test_each_source_of_a_limit_beats_the_one_before(tmp_path, workspace):
    assert max_chars(workspace) == 20_000
    write(tmp_path, {"openclaw.json": config(1000), "elsewhere/named.json": config(3000)})
    assert max_chars(workspace) == 1000
    write(workspace, {"openclaw.json": "\ufeff" + config(2000)})
    assert max_chars(workspace) == 2000
    environ = {"OPENCLAW_CONFIG_PATH": "~/elsewhere/named.json", "HOME": str(tmp_path)}
    assert max_chars(workspace, environ) == 3000
    write(workspace, {".evolvelint.yaml": "limits: {openclaw: {bootstrap_max_chars: 4000}}\n"})
    assert max_chars(workspace, environ) == 4000


@pytest.mark.parametrize(
    ("value", "limit"),
    [("0", 20_000), ("-5", 20_000), ("'9'", 20_000), ("true", 20_000), ("Infinity", 20_000), ("9e1", 90)],
)
def test_only_a_positive_number_replaces_a_default(workspace, value, limit):
    write(workspace, {"openclaw.json": f"{{agents: {{defaults: {{bootstrapMaxChars: {value}}}}}}}"})
    assert max_chars(workspace) == limit
    causes = [it.data["cause"] for it in evolvelint.check(workspace, select=["host-config"]).findings]
    assert causes == (["limit"] if limit == 20_000 else [])


@pytest.mark.parametrize(
    ("entries", "limit"),
    [
        ({"main": {"bootstrapMaxChars": 1}, "shop": {"bootstrapMaxChars": 2}}, 1),
        ({"main": {"workspace": "~/other"}, "shop": {"workspace": "${STATE}/workspace", "bootstrapMaxChars": 2}}, 2),
        ({"shop": {"workspace": "/another/machine/workspace", "bootstrapMaxChars": 2}}, 2),
        ({"shop": {"workspace": "~/other", "bootstrapMaxChars": 2}}, 1000),
        ({"main": {"model": "any"}}, 1000),
    ],
)
def test_the_entry_whose_workspace_this_is_wins(tmp_path, workspace, entries, limit):
    environ = {"HOME": str(tmp_path), "STATE": str(tmp_path)}
    write(tmp_path, {"openclaw.json": config(1000, entries=entries)})
    assert max_chars(workspace, environ) == limit
    write(tmp_path, {"openclaw.json": config(1000, list=[{"id": id, **entry} for id, entry in entries.items()])})
    assert max_chars(workspace, environ) == limit


def test_includes_merge_in_order_and_keys_beside_them_win(workspace):
    files = {
        "openclaw.json": "{$include: ['parts/a.json5', 'parts/b.json5'], skills: {limits: {maxSkillsInPrompt: 3}}}",
        "parts/a.json5": "{list: [1], word: 'a', skills: {limits: {maxSkillsInPrompt: 1, maxSkillFileBytes: 7}}}",
        "parts/b.json5": "{list: [2], word: {$include: 'c.json5'}}",
        "parts/c.json5": "'c'",
    }
    host = host_of(write(workspace, files), "openclaw")
    assert (host.settings["list"], host.settings["word"], host.config.problems) == ([1, 2], "c", ())
    assert (host.limit("skill_catalog_count"), host.limit("skill_file_bytes")) == (3, 7)


def chain(length, copies=1):
    files = {f"{n}.json": json.dumps({"$include": [f"{n + 1}.json"] * copies}) for n in range(1, length)}
    return files | {"openclaw.json": "{$include: '1.json'}", f"{length}.json": "{}"}


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (chain(10), None),
        (chain(11), "deeper than 10 levels"),
        (chain(10, copies=9), "1,000 files"),
        ({"openclaw.json": "{$include: 5}"}, "neither a path nor a list"),
        ({"openclaw.json": "{$include: 'a.json', b: 1}", "a.json": "[]"}, "does not hold an object"),
        ({"openclaw.json": "{$include: 'a.json'}", "a.json": " " * (2 << 20) + "{}"}, "over 2,097,152 bytes"),
        ({"openclaw.json": "[]"}, "does not hold an object"),
        ({"openclaw.json": ""}, "holds no value"),
        ({"openclaw.json": "{}".encode("utf-16")}, "UTF-16"),
        ({"openclaw.json": "[" * 100_000}, "limit of 100"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_keeps_the_config_from_loading(workspace, files, words):
    result = evolvelint.check(write(workspace, files), select=["host-config"])
    assert not result.errors
    assert {words in it.message for it in result.findings} == ({True} if words else set())


def test_a_finding_shows_no_value_from_the_config(tmp_path, workspace):
    text = "{hooks: {$include: 'walnut.json'}, security: {audit: {suppressions: ['walnut']}}, agents: {list: [%s]}}"
    write(
        tmp_path,
        {"openclaw.json": text % "{id: 'walnut', sandbox: {docker: {dangerouslyAllowExternalBindSources: true}}}"},
    )
    result = evolvelint.check(workspace, select=["host-config"])
    assert [(it.path, it.severity) for it in result.findings] == [
        ("../openclaw.json", severity) for severity in ("error", "warning", "warning")
    ]
    assert "walnut" not in json.dumps(result.to_dict())
