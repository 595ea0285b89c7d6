"""Gemini CLI's model, against what the real program did."""

import json
import random
import re

import pytest
from gemini_cases import LISTED, PROJECT, SENT, modelled, skill
from host_views import fates_of, host_of
from support import write

import evolvelint
from evolvelint.cli.main import main
from evolvelint.engine.catalogue import Catalogue
from evolvelint.hosts.gemini_cli.host import GeminiCli
from evolvelint.hosts.gemini_cli.imports import code_edges
from evolvelint.testing import check_host


@pytest.fixture
def root(tmp_path):
    return write(tmp_path / "owner/work", PROJECT | {".git/HEAD": ""})


def findings(root, **options):
    result = evolvelint.check(root, **options)
    assert not result.errors
    return {(it.rule, it.path): it for it in result.findings}


def test_the_recorded_files_and_skills_arrive(root):
    assert modelled(root, {}) == (SENT, LISTED)


def test_each_loss_is_reported_with_its_cause(root):
    found = findings(root, hosts=["gemini-cli"])
    said = {
        ("core-file-truncated", "docs/hop6.md"): "imports are followed for 5 hops",
        ("core-file-unread", "docs/stop.md"): 'takes the "." for part of the name',
        ("core-file-unread", ".gemini/GEMINI.md"): "belongs beside .gemini",
        ("skill-name", ".gemini/skills/no-name/SKILL.md"): "Gemini CLI drops this skill: it has no `name`",
        ("skill-undiscovered", ".gemini/skills/deep/down/SKILL.md"): "the search ends at 1",
        ("skill-duplicate", ".gemini/skills/loser/SKILL.md"): ".agents/skills/winner/SKILL.md",
    }
    for key, words in said.items():
        assert words in found[key].message
    assert not [path for _, path in found if re.search("/(plain|long|off|tag|capitals|.hidden)/", path)]


def test_failed_imports_and_the_users_file_are_listed(root):
    loads = host_of(root, "gemini-cli", {"HOME": str(root.parent)}).loads()
    assert {(it.kind, it.name or it.path, it.fate) for it in loads if it.kind not in ("file", "skill", "settings")} == {
        ("outside file", "~/.gemini/GEMINI.md", "loaded"),
        ("import", "gone.md", "missing"),
        ("import", "../beyond.md", "dropped"),
    }


@pytest.mark.parametrize(
    ("path", "is_project"),
    [("GEMINI.md", True), (".gemini/settings.json", True), (".gemini/styleguide.md", False), ("a/SKILL.md", False)],
)
def test_detection(tmp_path, path, is_project):
    write(tmp_path, {path: "{}", ".agents/skills/x/SKILL.md": skill("description: Has no name")})
    assert ("gemini-cli" in findings(tmp_path)["skill-name", ".agents/skills/x/SKILL.md"].hosts) == is_project


def test_a_finding_that_other_hosts_share_keeps_its_message(tmp_path):
    write(tmp_path, {".agents/skills/x/SKILL.md": "# Bare\n"})
    key = ("skill-frontmatter", ".agents/skills/x/SKILL.md")
    before = findings(tmp_path)[key]
    after = findings(write(tmp_path, {"GEMINI.md": "Card first.\n"}))[key]
    assert (after.message, list(after.hosts)) == (before.message, ["codex", "gemini-cli"])
    assert "Gemini CLI drops this skill too" in after.details


@pytest.mark.parametrize(
    ("levels", "variables", "is_trusted"),
    [
        ({"": "DO_NOT_TRUST"}, {}, False),
        ({"": "DO_NOT_TRUST", "/work": "TRUST_FOLDER"}, {}, True),
        ({"": "DO_NOT_TRUST", "/other": "TRUST_PARENT"}, {}, True),
        ({"/wo": "DO_NOT_TRUST"}, {}, True),
        ({"": "DO_NOT_TRUST"}, {"GEMINI_CLI_TRUST_WORKSPACE": "true"}, True),
        ({}, {"GEMINI_CLI_TRUST_WORKSPACE": "false"}, False),
    ],
)
def test_folder_trust(root, levels, variables, is_trusted):
    folders = {f"{root.parent}{end}": level for end, level in levels.items()}
    write(root.parent, {".gemini/trustedFolders.json": json.dumps(folders)})
    assert modelled(root, {"HOME": str(root.parent), **variables}) == ((SENT, LISTED) if is_trusted else (set(), []))


def test_the_users_settings_count_only_with_a_home(tmp_path):
    settings = {"context": {"fileName": ["AGENTS.md"]}}
    write(tmp_path, {"moved/.gemini/settings.json": json.dumps(settings), "work/AGENTS.md": "Card first.\n"})
    environ = {"HOME": str(tmp_path), "GEMINI_CLI_HOME": str(tmp_path / "moved")}
    host = host_of(tmp_path / "work", "gemini-cli", environ)
    assert host.configs() == (str(tmp_path / "moved/.gemini/settings.json"),)
    assert [fate.path for fate in host.files()] == ["AGENTS.md"]
    assert not fates_of(tmp_path / "work", "gemini-cli")


@pytest.mark.parametrize("text", ['{"a": 1,}', "\ufeff{}", "[]", "", "[" * 100_000], ids=range(5))
def test_settings_that_stop_the_host_are_named(tmp_path, text):
    host = host_of(write(tmp_path, {".gemini/settings.json": text}), "gemini-cli")
    assert [(it.kind, it.fate) for it in host.loads()] == [("settings", "dropped")]


def test_code_is_found_as_by_the_plain_pattern():
    chance = random.Random(5)
    for _ in range(3000):
        text = "".join(chance.choices("``a\n", k=chance.randrange(30)))
        assert code_edges(text) == [at for it in re.finditer(r"(?s)(`+).*?\1", text) for at in it.span()], text


def test_init_installs_the_agent_skill_where_it_loads(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"GEMINI.md": "Card first.\n"}))
    assert main(["init", "--skill"]) == 0
    assert [it.status for it in host_of(tmp_path, "gemini-cli").skills()] == ["loaded"]


def test_it_conforms_to_the_host_contract():
    check_host(GeminiCli, {path: content for path, content in PROJECT.items() if not path.startswith("../")})


def test_under_another_name_it_gives_the_same_findings(root):
    twin = type("Twin", (GeminiCli,), {"name": "twin"})
    original = findings(root, hosts=["gemini-cli"])
    copied = findings(root, hosts=["twin"], plugins=[Catalogue(hosts={"twin": twin})])
    assert {key: it.message for key, it in copied.items()} == {key: it.message for key, it in original.items()}
