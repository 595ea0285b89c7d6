"""An OpenClaw workspace as part of its installation: the live config, the agents and the shared skill list."""

import json

import pytest
from host_views import host_of
from support import WORKSPACE, report, run, snapshot, write

import evolvelint
from evolvelint.hosts.openclaw.installation import package_folder, state_folder

LIVE = ".openclaw/openclaw.json"
PACKAGE = "lib/node_modules/openclaw"


def config(workspace="~/work", **more):
    defaults = {"workspace": workspace, "bootstrapMaxChars": 777, **more.pop("defaults", {})}
    return json.dumps({"agents": {"defaults": defaults, **more.pop("agents", {})}, **more})


def skill(folder, manifest=None):
    metadata = f"metadata: {json.dumps({'openclaw': manifest})}\n" if manifest else ""
    return {f"{folder}/SKILL.md": f"---\nname: {folder.rpartition('/')[2]}\ndescription: Cards wool.\n{metadata}---\n"}


def model(home, folder="work", **variables):
    return host_of(home / folder, "openclaw", {"HOME": str(home), "PATH": f"{home}/bin", **variables})


def listed(home, **variables):
    return {path.split("/")[-2] for path, _ in model(home, **variables).catalog().entries}


@pytest.fixture(autouse=True)
def work(home):
    return write(home / "work", WORKSPACE)


@pytest.fixture
def package(home):
    folder = write(home / PACKAGE, {"package.json": "{}", "openclaw.mjs": ""})
    (folder / "openclaw.mjs").chmod(0o755)
    (home / "bin").mkdir()
    (home / "bin/openclaw").symlink_to(f"../{PACKAGE}/openclaw.mjs")
    return folder


def test_the_state_folder_follows_the_variables():
    assert state_folder({}) is None
    assert state_folder({"HOME": "/h", "OPENCLAW_PROFILE": "shop"}) == "/h/.openclaw"
    assert state_folder({"HOME": "/h", "OPENCLAW_HOME": "~/o"}) == "/h/o/.openclaw"
    assert state_folder({"HOME": "/h", "OPENCLAW_HOME": "/o", "OPENCLAW_STATE_DIR": " ~/s "}) == "/o/s"


def test_the_package_is_found_behind_a_link_or_a_shim_but_never_in_the_workspace(home, work, package, monkeypatch):
    write(home, {"shims/openclaw": f'#!/bin/sh\nexec node  "$basedir/../{PACKAGE}/openclaw.mjs" "$@"\n'})
    (home / "shims/openclaw").chmod(0o755)
    monkeypatch.chdir(home)
    for folder in ("bin", "shims"):
        assert package_folder(work, {"PATH": f"{home}/{folder}"}) == str(package)
        assert package_folder(home / "lib", {"PATH": f"{home}/{folder}"}) is None
        assert package_folder(work, {"PATH": folder}) is None


@pytest.mark.parametrize(
    ("path", "variables"),
    [
        (LIVE, {}),
        (".clawdbot/clawdbot.json", {}),
        (".openclaw-shop/openclaw.json", {}),
        ("state/openclaw.json", {"OPENCLAW_STATE_DIR": "~/state"}),
        ("etc/claw.json5", {"OPENCLAW_CONFIG_PATH": "~/etc/claw.json5"}),
    ],
)
def test_a_live_config_governs_only_the_workspaces_that_it_names(home, work, path, variables):
    write(home, {path: config(), "work/openclaw.json": config(defaults={"bootstrapMaxChars": 5})})
    write(home / "other", WORKSPACE)
    (home / "linked").symlink_to("work")
    limits = [model(home, it, **variables).limit("bootstrap_max_chars") for it in ("work", "linked", "other")]
    assert limits == [777, 777, 20_000]


def test_a_live_config_that_does_not_parse_is_reported_in_the_workspace_that_it_mentions(home, work):
    write(home, {LIVE: config()[:-1]})
    assert [it.data["cause"] for it in evolvelint.check(work).findings] == ["syntax"]
    assert not evolvelint.check(write(home / "other", WORKSPACE)).findings


def test_a_folder_in_the_state_folder_is_not_governed_unless_it_is_named(home):
    write(home, {LIVE: config()})
    write(home / ".openclaw/workspace", WORKSPACE)
    assert model(home, ".openclaw/workspace").configs() == ()


def test_no_home_sees_a_copy_but_not_the_state_folder_around_the_workspace(home):
    write(home, {LIVE: config("~/.openclaw/workspace")})
    inner = write(home / ".openclaw/workspace", WORKSPACE)

    def used(path, *flags):
        return report(path, *flags)["summary"]["workspaces"][0]["configs"]["openclaw"]

    assert (used(inner), used(inner, "--no-home")) == ([f"~/{LIVE}"], [])
    assert used(inner.parent, "--no-home") == ["../openclaw.json"]
    write(inner, {"openclaw.json": config()})
    assert (used(inner), used(inner, "--no-home")) == ([f"~/{LIVE}"], ["openclaw.json"])


@pytest.mark.parametrize("words", [(), ("--format", "html"), ("--format", "markdown"), ("context",)])
def test_each_report_says_which_config_was_used(home, work, words):
    assert "assuming default settings" in run(*words, cwd=work).stdout
    write(home, {LIVE: config()})
    assert LIVE in run(*words, cwd=work).stdout


def test_a_config_that_several_workspaces_share_is_named_once(home):
    write(home, {LIVE: config()} | skill(".openclaw/skills/managed"))
    last = run(home / ".openclaw", "--host", "openclaw").stdout.splitlines()[-1]
    assert last == f"No problems in 2 workspaces, with ~/{LIVE}."


def test_a_bare_folder_that_the_config_names_is_a_workspace(home):
    write(home, {LIVE: config("~/bare"), "bare/skills/comb/SKILL.md": "# Comb\n"})
    for path in ("bare", "bare/skills/comb/SKILL.md"):
        (workspace,) = evolvelint.check(home / path).workspaces.values()
        assert (workspace.root, workspace.kinds) == (home / "bare", {"openclaw"})


def test_the_state_folder_covers_its_agents_and_its_config_is_reported_once(home):
    entries = {"main": {}, "shop": {"workspace": "~/far/shop"}, "gone": {"workspace": "~/gone"}}
    text = config(agents={"entries": entries}, hooks={"allowRequestSessionKey": True})
    write(home, {LIVE: text, ".openclaw/memory/index.sqlite": "", "far/shop/notes.txt": ""})
    result = evolvelint.check(home / ".openclaw", select=["host-config"])
    assert [it.root for it in result.workspaces.values()] == [home / "work", home / "far/shop"]
    assert len(result.findings) == 1


def test_a_fix_of_the_state_folder_is_undone_from_there(home, work):
    write(home, {LIVE: config(), "work/skills/comb/SKILL.md": "---\nname: comb\ndescription: Combs wool\n# Comb\n"})
    before = snapshot(work)
    run("--fix", home / ".openclaw")
    assert snapshot(work) != before
    assert len(report("history", home / ".openclaw")["runs"]) == 1
    run("undo", home / ".openclaw")
    assert snapshot(work) == before


def test_a_backup_of_the_state_folder_does_not_lead_to_the_live_workspace(home):
    write(home, {LIVE: config(), "saved/openclaw.json": config()})
    assert [it.root for it in evolvelint.check(home / "saved").workspaces.values()] == [home / "saved"]


def test_the_list_holds_the_skills_of_every_source_once(home, package):
    plugin = {"id": "loom", "skills": ["./skills"]}
    write(package, skill("skills/bundled") | skill("skills/own") | skill("dist/extensions/off/skills/off"))
    write(package, {"dist/extensions/off/openclaw.plugin.json": json.dumps(plugin | {"id": "off"})})
    write(home, {".openclaw/extensions/loom/openclaw.plugin.json": json.dumps(plugin)})
    folders = ["work/skills/own", ".openclaw/skills/managed", ".agents/skills/personal", "more/extra"]
    for folder in (*folders, ".openclaw/extensions/loom/skills/plugin"):
        write(home, skill(folder))
    load = {"load": {"extraDirs": ["~/more"]}}
    everything = {"own", "bundled", "managed", "personal", "extra", "plugin"}
    for text, expected in [
        (config(skills=load), everything),
        (
            config(skills=load | {"allowBundled": ["other"]}, plugins={"deny": ["loom"]}),
            everything - {"bundled", "plugin"},
        ),
        (config(defaults={"skills": ["managed"]}), {"managed"}),
        (config(defaults={"skills": ["managed"]}, agents={"entries": {"main": {"skills": []}}}), set()),
        (config("~/another"), {"own"}),
    ]:
        write(home, {LIVE: text})
        assert listed(home) == expected
        assert len(model(home).catalog().entries) == len(expected)


@pytest.mark.parametrize(
    ("manifest", "is_listed"),
    [
        ({"requires": {"bins": ["openclaw", "spindle"]}}, False),
        ({"requires": {"anyBins": ["openclaw", "spindle"]}}, True),
        ({"requires": {"bins": ["spindle"]}, "always": True}, True),
        ({"os": ["win32"], "always": True}, False),
        ({"requires": {"env": ["LOOM"]}}, True),
        ({"requires": {"env": ["SPINDLE"]}}, False),
        ({"requires": {"config": ["browser.enabled"]}}, True),
        ({"requires": {"config": ["channels.irc"]}}, False),
    ],
)
def test_a_gated_skill_takes_no_room(home, work, package, manifest, is_listed):
    write(home, {LIVE: config(), ".openclaw/.env": "LOOM=1\nSPINDLE=\n"} | skill("work/skills/comb", manifest))
    assert bool(listed(home)) == is_listed
    assert host_of(work, "openclaw").catalog().entries


def test_home_skills_take_room_and_are_neither_judged_nor_fixed(home, work):
    write(home, {LIVE: config(skills={"limits": {"maxSkillsInPrompt": 2}})} | skill("work/skills/comb"))
    write(home / ".openclaw/skills", skill("a") | skill("b") | {"c/SKILL.md": "---\nname: c\ndescription: Open\n"})
    before = snapshot(home / ".openclaw")
    result = evolvelint.fix(work, level=1, select=["skill-*"])
    assert [(it.rule, it.path) for it in result.findings] == [("skill-catalog-budget", "skills")]
    assert "2 skills from outside" in result.findings[0].message
    assert snapshot(home / ".openclaw") == before
    assert not evolvelint.check(work, select=["skill-*"], home=False).findings


def test_no_file_is_loaded_where_injection_is_off(home):
    write(home, {LIVE: config(defaults={"contextInjection": "never"})})
    host = model(home)
    assert (host.files(), host.memory_limit(), host.unread_files().keys()) == ((), None, WORKSPACE.keys())


def test_dangerous_settings_of_channels_and_plugins(home, work):
    channels = {
        "slack": {"dangerouslyAllowNameMatching": False, "accounts": {"a": {"dangerouslyAllowNameMatching": True}}}
    }
    plugins = {"entries": {"acpx": {"config": {"permissionMode": "approve-all"}}}}
    write(home, {LIVE: config(channels=channels, plugins=plugins)})
    assert {it.subject for it in evolvelint.check(work, select=["host-config"]).findings} == {
        "channels.slack.accounts.a.dangerouslyAllowNameMatching",
        "plugins.entries.acpx.config.permissionMode",
    }
