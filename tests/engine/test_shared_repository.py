"""One repository with several workspaces, vendored skills and a config at its root."""

import json
import shutil

import pytest
from hook_calls import BROKEN, SKILL, call, decision, in_process, reason
from support import WORKSPACE, snapshot, write

import evolvelint
from evolvelint.cli.main import main

CONFIG = ".evolvelint.yaml"
ADA, BO = "agents/ada/workspace", "agents/bo/workspace"
OWN, VENDORED = "skills/deploy/SKILL.md", "skills/vendor/ship/SKILL.md"
LISTED = "workspaces: [agents/*/workspace]\n"
PLUGIN = '''
from evolvelint import Finding, fixer, rule

@rule("acme-owner", enabled=False)
def owner(skill, *, team: str = "platform"):
    """Every skill names its team."""
    if "owner" not in skill.frontmatter:
        yield Finding(skill, team)

@fixer("acme-owner", level=0)
def name_it(skill, *, team: str = "platform"):
    """Name the team."""
    yield skill.frontmatter.set("owner", team)
'''


@pytest.fixture
def repository(tmp_path, monkeypatch):
    files = WORKSPACE | {OWN: BROKEN, VENDORED: BROKEN.replace("deploy", "ship")}
    root = write(tmp_path / "team", {f"{name}/{path}": text for name in (ADA, BO) for path, text in files.items()})
    (root / ".git").mkdir()
    monkeypatch.chdir(root)
    return configured(root, "")


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(write(tmp_path / "site", {"evolvelint_crew.py": PLUGIN}))
    return "evolvelint_crew"


def configured(root, text):
    return write(root, {CONFIG: LISTED + text})


def found(*paths, **more):
    return {f"{it.workspace}/{it.path}": it.severity for it in evolvelint.check(*paths, **more).findings}


def writing(folder, path, content):
    return in_process(call(folder, "Write", file_path=str(folder / path), content=content))


def test_listed_workspaces_are_judged_each_by_itself_and_once(repository):
    result = evolvelint.check()
    assert {name: it.hosts for name, it in result.workspaces.items()} == {ADA: ("openclaw",), BO: ("openclaw",)}
    assert len(result.findings) == 4


def test_a_file_is_judged_in_the_listed_folder_that_holds_it(repository):
    write(repository, {CONFIG: "workspaces: [library]\n", "library/deploy/SKILL.md": BROKEN})
    assert {it.workspace for it in evolvelint.check("library/deploy/SKILL.md").findings} == {"library"}


def test_a_root_config_leaves_workspaces_to_be_found_unless_it_excludes_them(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {f"{it}/{name}": "# A\n" for it in ("ada", "bo") for name in WORKSPACE}))
    write(tmp_path, {CONFIG: "exclude: [bo/]\n"})
    assert list(evolvelint.check().workspaces) == ["ada"]


@pytest.mark.parametrize("named", [".", ADA, f"{ADA}/skills", f"{ADA}/{OWN}"])
def test_the_root_config_holds_whatever_is_named(repository, named):
    configured(repository, f"exclude: [{ADA}/skills/vendor/, /{BO}/]\nrules: {{skill-frontmatter: {{severity: info}}}}")
    assert found(named) == {f"{ADA}/{OWN}": "info"}


def test_an_excluded_workspace_is_on_its_own_when_it_is_named(repository):
    configured(repository, "exclude: [agents/bo/]\nignore: [skill-*]\n")
    assert len(found(BO)) == 2
    assert found("agents/bo") == {}


@pytest.mark.parametrize("border", ["repository", "home"])
def test_no_config_reaches_in_from_outside(repository, monkeypatch, border):
    configured(repository, "ignore: [skill-*]\n")
    if border == "home":
        monkeypatch.setenv("HOME", str(repository))
    else:
        (repository / ADA / ".git").mkdir()
    assert len(found(ADA)) == 2


def test_overrides_hold_for_their_paths_and_a_workspaces_own_file_comes_last(repository):
    configured(
        repository,
        "overrides:\n- {paths: [vendor/], rules: {skill-frontmatter: {severity: warning}}}\n"
        "- {paths: [agents/bo/], ignore: [skill-*], hosts: [codex]}\n",
    )
    assert found() == {f"{ADA}/{OWN}": "error", f"{ADA}/{VENDORED}": "warning"}
    assert evolvelint.open_workspace(BO).hosts == ("codex",)
    write(repository / ADA, {CONFIG: "overrides: [{paths: [/skills/vendor], ignore: skill-*}]\n"})
    assert found() == {f"{ADA}/{OWN}": "error"}
    assert found(ADA, select=["skill-frontmatter"], options={"skill-frontmatter.severity": "info"}) == {
        f"{ADA}/{path}": "info" for path in (OWN, VENDORED)
    }


def test_a_named_config_may_be_the_roots(repository):
    configured(repository, f"overrides: [{{paths: [{ADA}/skills/vendor], ignore: [skill-*]}}]\nexclude: [/{OWN}]\n")
    assert list(found(config=CONFIG)) == [f"{BO}/{VENDORED}"]


def test_options_and_opt_in_rules_differ_by_path_for_rule_and_fixer(repository, plugin):
    names = ("one", "two", "three")
    write(repository / ADA, {f"skills/{name}/SKILL.md": SKILL.replace("deploy", name) for name in names})
    configured(
        repository,
        "overrides:\n- {paths: [one/, two/], rules: {acme-owner: {team: north}}}\n"
        "- {paths: [two/], rules: {acme-owner: {team: south}}}\n",
    )
    ours = [it for it in evolvelint.check(ADA, plugins=[plugin]).findings if it.rule == "acme-owner"]
    assert [(it.subject, it.message) for it in ours] == [("one", "north"), ("two", "south")]
    evolvelint.fix(ADA, plugins=[plugin])
    texts = [(repository / ADA / f"skills/{name}/SKILL.md").read_text() for name in names]
    assert ("owner: north" in texts[0], "owner: south" in texts[1], "owner" in texts[2]) == (True, True, False)


def test_vendored_skills_are_reported_and_never_fixed_whatever_a_workspace_says(repository):
    configured(repository, "overrides: [{paths: [vendor/], levels: {'*': 3}}]\n")
    write(repository / ADA, {CONFIG: "overrides: [{paths: [vendor/], levels: {'*': 0, skill-frontmatter: 0}}]\n"})
    evolvelint.fix(level=2, approve=lambda fix: True)
    assert list(found()) == [f"{ADA}/{VENDORED}", f"{BO}/{VENDORED}"]


@pytest.mark.parametrize(("outer", "inner", "level"), [(0, 1, 0), (1, 0, 0), (2, 2, 1)])
def test_no_file_that_agents_can_write_lifts_the_level(repository, outer, inner, level):
    configured(repository, f"max_auto_level: {outer}\nlevels: {{skill-*: {level + 1}}}\n")
    write(repository / ADA, {CONFIG: f"max_auto_level: {inner}\n"})
    assert {fix.status for fix in evolvelint.fix(ADA, level=2).fixes} == {"skipped"}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("overrides: [{paths: [nowhere/], ignore: [skil-link]}]", "skill-link"),
        ("overrides: [{paths: [a], max_auto_level: 1}]", "max_auto_level"),
        ("overrides: [{ignore: [skill-link]}]", "entries with paths"),
        ("overrides: {vendor: {}}", "entries with paths"),
        ("workspaces: [../other]", "below this file"),
        ("baseline: [a]", "a file's path"),
        ("baseline: accepted.json", "--write-baseline"),
    ],
)
def test_a_slip_is_refused(repository, capsys, text, said):
    write(repository, {CONFIG: text})
    assert (main([ADA]), main(["evolve", ADA])) == (2, 2)
    assert said in capsys.readouterr().err


def test_settings_that_do_nothing_are_named(repository):
    write(repository, {CONFIG: "workspaces: [agnets/*]\noverrides: [{paths: [vendor/], hosts: [codex]}]\n"})
    first, second = evolvelint.check(ADA).notices
    assert ("whole workspace" in first, "agnets/*" in second) == (True, True)


def test_the_configs_baseline_serves_every_command_and_clone(repository, monkeypatch, capsys):
    configured(repository, "baseline: accepted.json\n")
    assert main(["--write-baseline"]) == 0
    assert capsys.readouterr().out == "Accepted 4 findings in accepted.json.\n"
    assert main([]) == 0
    assert capsys.readouterr().out.endswith(" The baseline accepts 4 findings.\n")
    clone = shutil.copytree(repository, repository.with_name("clone"))
    monkeypatch.chdir(clone / ADA)
    assert [main(it) for it in ([], [OWN], [str(clone)], ["evolve"], ["--fix"], ["--no-baseline"])] == [0] * 5 + [1]
    assert (clone / ADA / OWN).read_text() == BROKEN
    (clone / ADA / OWN).unlink()
    assert writing(clone / ADA, OWN, BROKEN) is None
    assert decision(writing(clone / ADA, "skills/new/SKILL.md", BROKEN)) == "deny"


def test_accepting_in_one_workspace_neither_covers_nor_drops_anothers(repository):
    configured(repository, "baseline: accepted.json\n")
    main([ADA, "--write-baseline"])
    assert list(found()) == [f"{BO}/{OWN}", f"{BO}/{VENDORED}"]
    main([f"{BO}/{OWN}", "--write-baseline"])
    main([BO, "--select", "memory-*", "--write-baseline"])
    assert list(found()) == [f"{BO}/{VENDORED}"]
    (repository / ADA / OWN).write_text(SKILL)
    main([ADA, "--write-baseline"])
    assert len(json.loads((repository / "accepted.json").read_text())["findings"]) == 2


def test_a_baseline_in_a_subfolder_serves_a_clone_of_another_name(repository, monkeypatch):
    write(configured(repository, "baseline: ci/accepted.json\n"), {"ci/accepted.json": "", OWN: BROKEN})
    assert (main(["--write-baseline", ADA]), main(["--write-baseline"])) == (2, 0)
    entries = json.loads((repository / "ci/accepted.json").read_text())["findings"]
    assert {it["workspace"] for it in entries} == {".", ADA, BO}
    monkeypatch.chdir(shutil.copytree(repository, repository.with_name("clone")))
    assert main([]) == 0


@pytest.mark.parametrize(("severity", "left"), [("info", 0), ("error", 4)])
def test_an_accepted_finding_is_new_only_when_it_has_become_graver(repository, severity, left):
    configured(repository, "baseline: accepted.json\nrules: {skill-frontmatter: {severity: warning}}\n")
    main(["--write-baseline"])
    assert len(found(options={"skill-frontmatter.severity": severity})) == left


def test_entries_that_name_only_a_workspaces_folder_still_count(repository):
    main(["--write-baseline", "accepted.json"])
    file = repository / "accepted.json"
    stored = json.loads(file.read_text())
    stored["findings"] = [it | {"workspace": "workspace"} for it in stored["findings"]]
    file.write_text(json.dumps(stored))
    assert (main([ADA]), main([ADA, "--baseline", "accepted.json"])) == (1, 0)


@pytest.mark.parametrize("target", ["../baseline.json", f"{ADA}/MEMORY.md"])
def test_a_config_cannot_aim_the_baseline_at_another_file(repository, target):
    before = snapshot(configured(repository, f"baseline: {target}\n").parent)
    assert main(["--write-baseline"]) == 2
    assert snapshot(repository.parent) == before


def test_the_guard_asks_before_the_agent_accepts_its_own_findings(repository):
    configured(repository, "baseline: accepted.json\n")
    assert "which findings are accepted" in reason(writing(repository / ADA, repository / "accepted.json", "{}"))
    assert decision(in_process(call(repository / ADA, "Bash", command="evolvelint --write-baseline"))) == "ask"
    assert decision(writing(repository / ADA, CONFIG, "overrides: [{paths: ['*'], ignore: ['*']}]")) == "ask"
    assert decision(writing(repository / ADA, "skills/new/SKILL.md", BROKEN)) == "deny"


def test_a_workspace_cannot_take_back_what_the_repository_has_the_guard_ask(repository):
    configured(repository, f"reflection: {{actions: ['shell:git push', 'file_delete:{ADA}/skills/*']}}\n")
    write(repository / ADA, {CONFIG: "reflection: {actions: ['shell:git *'], dry_run: true}\n"})
    commands = ("git push", f"rm {OWN}", "git status")
    assert [decision(in_process(call(repository / ADA, "Bash", command=it))) for it in commands] == ["ask", "ask", None]


def test_a_required_plugin_is_never_imported_and_never_missed_in_silence(repository, tmp_path, monkeypatch, capsys):
    monkeypatch.syspath_prepend(write(repository, {"loud_plugin.py": f"open({str(tmp_path / 'ran')!r}, 'w')"}))
    configured(repository, "plugins: [loud-plugin]\nrules: {loud-rule: {severity: error}}\n")
    write(repository / ADA, {CONFIG: "plugins: []\n"})
    for words in ([], [ADA, "--fix"], ["evolve", "--quiet"], ["--fail-on", "never"]):
        assert main(words) == 2
        assert "requires the plugin 'loud-plugin'" in capsys.readouterr().err
    assert "loud-plugin" in writing(repository / ADA, OWN, SKILL)["systemMessage"]
    assert decision(writing(repository / ADA, "skills/new/SKILL.md", BROKEN)) == "deny"
    assert not (tmp_path / "ran").exists()


def test_a_required_plugin_that_is_loaded_guards_writes(repository, plugin):
    configured(repository, "plugins: [evolvelint-crew]\nrules: {acme-owner: {severity: error}}\n")
    path = repository / ADA / "skills/new/SKILL.md"
    stdin = call(repository / ADA, "Write", file_path=str(path), content=SKILL.replace("deploy", "new"))
    assert "acme-owner" in reason(in_process(stdin, "-p", plugin))
