import os
import types

import pytest
from skill_samples import HOSTS, RULES, check, fates_in, host_in, skill_text
from support import WORKSPACE, write

import evolvelint
from evolvelint.testing import lint

ROOTS = {"openclaw": "skills", "claude-code": ".claude/skills", "codex": ".agents/skills"}
MARKS = {"openclaw": WORKSPACE, "claude-code": {"CLAUDE.md": "# Notes\n"}, "codex": {"AGENTS.md": "# Notes\n"}}
GOOD, BROKEN = skill_text(), skill_text("author: Team: North")


def many(count, root="skills", **more):
    return {f"{root}/s{n:03}/SKILL.md": skill_text(name=f"s{n:03}", **more) for n in range(count)}


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("a/skill.md", ["file-name", "file-name", "file-name"]),
        ("a/b/SKILL.md", ["loaded", "too-deep", "loaded"]),
        ("a/b/c/d/e/f/SKILL.md", ["loaded", "too-deep", "loaded"]),
        ("a/b/c/d/e/f/g/SKILL.md", ["too-deep", "too-deep", "too-deep"]),
        ("outer/inner/SKILL.md", ["nested", "too-deep", "loaded"]),
        (".a/SKILL.md", ["hidden", "loaded", "hidden"]),
        ("node_modules/a/SKILL.md", [None, None, "loaded"]),
    ],
)
def test_position(tmp_path, path, expected):
    for host, outcome in zip(HOSTS, expected, strict=True):
        files = {f"{ROOTS[host]}/{path}": GOOD, f"{ROOTS[host]}/outer/SKILL.md": skill_text(name="outer")}
        root = write(tmp_path / host, {**MARKS[host], **files})
        assert fates_in(root, host).get(f"{ROOTS[host]}/{path}") == outcome, host


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("folder", ["link", "loaded", "loaded"]),
        ("file", ["link", "loaded", "link"]),
        ("hard", ["link", "loaded", "loaded"]),
    ],
)
def test_links_are_reported_and_never_replaced(tmp_path, kind, expected):
    for host, outcome in zip(HOSTS, expected, strict=True):
        stored = write(tmp_path / f"store-{host}", {"SKILL.md": GOOD}) / "SKILL.md"
        root = write(tmp_path / host, MARKS[host])
        file = root / ROOTS[host] / "kiln/SKILL.md"
        (file.parent.parent if kind == "folder" else file.parent).mkdir(parents=True)
        if kind == "folder":
            file.parent.symlink_to(stored.parent)
        else:
            (os.link if kind == "hard" else os.symlink)(stored, file)
        path = f"{ROOTS[host]}/kiln/SKILL.md"
        assert fates_in(root, host) == {path: outcome}
        assert check(root) == [(path, "skill-undiscovered", "error")] * (outcome == "link")
        assert not evolvelint.fix(root, level=1, select=RULES).fixes


@pytest.mark.parametrize(("store", "reported"), [(".agents/skills", False), ("store", True)])
def test_a_refused_link_loses_nothing_if_its_target_is_in_another_root(tmp_path, store, reported):
    root = write(tmp_path, {**WORKSPACE, f"{store}/kiln/SKILL.md": GOOD, **many(1)})
    (root / "skills/kiln").symlink_to(f"../{store}/kiln")
    assert fates_in(root, "openclaw")["skills/kiln/SKILL.md"] == "link"
    assert check(root) == [("skills/kiln/SKILL.md", "skill-undiscovered", "error")] * reported


def test_openclaw_json_allows_targets_adds_roots_and_disables_skills(tmp_path):
    store = write(tmp_path / "store", {"kiln/SKILL.md": GOOD})
    load = f'{{allowSymlinkTargets: ["{store}"], extraDirs: ["more"]}}'
    config = f"{{skills: {{load: {load}, entries: {{s001: {{enabled: false}}}}}}}}"
    root = write(tmp_path / "w", {**WORKSPACE, "openclaw.json": config, **many(2), **many(1, "more")})
    (root / "skills/kiln").symlink_to(store / "kiln")
    assert fates_in(root, "openclaw") == {
        "more/s000/SKILL.md": "duplicate",
        "skills/kiln/SKILL.md": "loaded",
        "skills/s000/SKILL.md": "loaded",
        "skills/s001/SKILL.md": "disabled",
    }


def test_loops_dangling_links_and_fifos(tmp_path):
    root = write(tmp_path, {**WORKSPACE, "skills/group/kiln/SKILL.md": GOOD, "skills/pipe/notes.txt": ""})
    (root / "skills/group/loop").symlink_to("..")
    (root / "skills/gone").symlink_to("nowhere")
    os.mkfifo(root / "skills/pipe/SKILL.md")
    assert check(root) == [
        ("skills/gone", "skill-undiscovered", "warning"),
        ("skills/pipe/SKILL.md", "skill-frontmatter", "error"),
    ]


def test_a_file_behind_links_is_reported_once_where_it_can_be_fixed(tmp_path):
    root = write(tmp_path, {"CLAUDE.md": "", "AGENTS.md": "", ".agents/skills/kiln/SKILL.md": "\n" + GOOD})
    (root / ".claude/skills").mkdir(parents=True)
    (root / ".claude/skills/kiln").symlink_to("../../.agents/skills/kiln")
    (finding,) = evolvelint.check(root, select=RULES).findings
    assert (finding.path, sorted(finding.hosts)) == (".agents/skills/kiln/SKILL.md", ["claude-code", "codex"])
    evolvelint.fix(root, select=RULES)
    assert (root / ".claude/skills/kiln/SKILL.md").read_text() == GOOD


def test_the_last_name_in_openclaws_order_wins_and_skills_beats_agents(tmp_path):
    folders = ("skills/Kiln-b", "skills/kiln_z", "skills/kiln-a", ".agents/skills/zzz")
    root = write(tmp_path, {**WORKSPACE, **{f"{folder}/SKILL.md": GOOD for folder in folders}})
    assert [path for path, fate in fates_in(root, "openclaw").items() if fate == "loaded"] == ["skills/Kiln-b/SKILL.md"]


@pytest.mark.parametrize(
    ("folder", "text", "severity"),
    [("skills/a", GOOD, "warning"), (".agents/skills/a", GOOD, "info"), (".agents/skills/a", GOOD + "More.", "error")],
)
def test_an_installers_copy_in_another_root_is_only_noted(tmp_path, folder, text, severity):
    root = write(tmp_path, {**WORKSPACE, "skills/kiln/SKILL.md": GOOD, f"{folder}/SKILL.md": text})
    assert check(root) == [(f"{folder}/SKILL.md", "skill-duplicate", severity)]


def test_a_bare_requires_is_a_fault_only_where_openclaw_reads_it(tmp_path):
    text = skill_text("metadata:", "  requires:", "    bins: [jq]")
    root = write(tmp_path, {**WORKSPACE, "skills/kiln/SKILL.md": text, ".claude/skills/kiln/SKILL.md": text})
    assert check(root) == [("skills/kiln/SKILL.md", "skill-metadata", "warning")]


def test_skills_past_the_count_are_lost_and_a_dropped_one_takes_no_place(tmp_path):
    root = write(tmp_path, {**WORKSPACE, **many(203), "skills/s000/SKILL.md": BROKEN})
    lost = [path for path, rule, _ in check(root) if rule == "skill-undiscovered"]
    assert lost == ["skills/s201/SKILL.md", "skills/s202/SKILL.md"]
    catalog = host_in(root, "openclaw").catalog()
    assert len(catalog.omitted) >= 50
    assert len(catalog.omitted) + len(catalog.undescribed) == 200


def test_a_flood_of_skills_past_the_count_shares_one_finding():
    found = lint({**WORKSPACE, **many(1205)}, select=["skill-undiscovered"])
    assert len(found) == 1001
    assert sum("this skill and 4 more" in finding.message for finding in found) == 1


def test_a_collection_has_no_rule_of_position_count_or_budget(tmp_path):
    deep = "a/b/c/d/e/f/g/h/SKILL.md"
    root = write(tmp_path, {**many(205), "skills/s000/inner/SKILL.md": GOOD, deep: BROKEN})
    assert check(root) == [(deep, "skill-frontmatter", "error")]


@pytest.mark.parametrize(("host", "fate"), [("openclaw", "shortened"), ("claude-code", "undescribed")])
def test_a_list_over_budget_is_one_finding(tmp_path, host, fate):
    root = write(tmp_path, {**MARKS[host], **many(60, ROOTS[host], description="x" * 600)})
    (finding,) = evolvelint.check(root, select=RULES).findings
    assert (finding.rule, finding.path) == ("skill-catalog-budget", ROOTS[host])
    assert finding.data["size"] > 36_000
    assert finding.data[fate]
    assert "bundled skills count too" in finding.message
    assert finding.details[0].startswith("largest: s000")


def test_a_skill_outside_the_roots_is_judged_only_when_named(tmp_path):
    root = write(tmp_path, {**WORKSPACE, "drafts/kiln/SKILL.md": BROKEN})
    assert check(root) == []
    for named in ("drafts/kiln", "drafts/kiln/SKILL.md"):
        assert check(root / named) == [("drafts/kiln/SKILL.md", "skill-frontmatter", "error")]


@pytest.mark.parametrize("owner", HOSTS)
def test_a_named_host_judges_the_skills_of_every_root(tmp_path, owner):
    path = f"{ROOTS[owner]}/kiln/SKILL.md"
    root = write(tmp_path, {**MARKS[owner], path: "\n" + GOOD})
    for host in (*HOSTS, "agentskills"):
        assert check(root, hosts=[host]) == [(path, "skill-frontmatter", "error")], host


def test_a_one_file_run_reads_no_other_skill(tmp_path, monkeypatch):
    root = write(tmp_path, {**WORKSPACE, **many(3), "skills/kiln/SKILL.md": BROKEN})
    opened, original = [], os.open
    monkeypatch.setattr(
        os, "open", lambda path, *more, **named: opened.append(str(path)) or original(path, *more, **named)
    )
    assert check(root / "skills/kiln/SKILL.md") == [("skills/kiln/SKILL.md", "skill-frontmatter", "error")]
    assert [path for path in opened if path.endswith("SKILL.md")] == [f"{root}/skills/kiln/SKILL.md"]


def test_skill_md_is_left_when_both_spellings_exist(tmp_path):
    root = write(tmp_path, {**WORKSPACE, "skills/kiln/SKILL.md": GOOD, "skills/kiln/skill.md": GOOD})
    assert check(root) == [("skills/kiln/skill.md", "skill-undiscovered", "warning")]
    assert [fix.status for fix in evolvelint.fix(root, level=1, select=RULES).fixes] == ["skipped"]


def test_a_page_named_skill_md_inside_a_skill_is_only_noted(tmp_path):
    root = write(tmp_path, {**WORKSPACE, "skills/kiln/SKILL.md": GOOD, "skills/kiln/notes/skill.md": "# On skill\n"})
    assert check(root) == [("skills/kiln/notes/skill.md", "skill-undiscovered", "info")]


def test_the_advice_for_a_linked_file_is_its_repair(tmp_path):
    root = write(tmp_path, {"a/one.md": BROKEN, "b/two.md": skill_text("user_invocable: true", body="[x](Two.md)\n")})
    (root / "a/SKILL.md").symlink_to("one.md")
    (root / "b/SKILL.md").symlink_to("two.md")
    assert [it.fix.summary for it in evolvelint.check(root, select=RULES).findings] == [
        "put the whole value in one pair of quotes",
        "rename it to `user-invocable`",
        "spell the link as the file is spelt",
    ]


def test_a_new_name_may_not_push_out_a_skill_that_loads(tmp_path):
    files = {"skills/a/SKILL.md": GOOD, "skills/kiln/SKILL.md": "# Kiln\n\nDescription: Plans firings\n"}
    root = write(tmp_path, {**WORKSPACE, **files})
    assert [fix.status for fix in evolvelint.fix(root, level=1, select=RULES).fixes] == ["skipped"]
    assert fates_in(root, "openclaw")["skills/a/SKILL.md"] == "loaded"


class Picky(evolvelint.Host):
    name, title = "picky", "Picky"

    def skills(self):
        loaded = self.read_skill(self.workspace.read("tools/a/SKILL.md"))
        return [loaded, evolvelint.SkillFate("tools/b/SKILL.md", "ignored", reason="it takes one skill")]

    def read_skill(self, document):
        return evolvelint.SkillFate(document.path, "dropped", reason="it wants an author")


def test_a_plugins_host_is_asked_like_any_other(tmp_path):
    plugin = types.ModuleType("picky")
    plugin.evolvelint_hosts = evolvelint.hookimpl(lambda: [Picky])
    root = write(tmp_path, {**WORKSPACE, "tools/a/SKILL.md": GOOD, "tools/b/SKILL.md": GOOD})
    result = evolvelint.check(root, hosts=["openclaw", "picky"], select=RULES, plugins=[plugin])
    assert [finding.message for finding in result.findings] == [
        "Picky drops this skill: it wants an author",
        "Picky skips this skill: it takes one skill",
    ]


def test_an_allowed_link_target_may_name_a_variable(tmp_path, monkeypatch):
    store = write(tmp_path / "store", {"kiln/SKILL.md": GOOD})
    config = '{skills: {load: {allowSymlinkTargets: ["${SKILL_STORE}"]}}}'
    root = write(tmp_path / "workspace", {**WORKSPACE, "openclaw.json": config})
    (root / "skills").mkdir()
    (root / "skills/kiln").symlink_to(store / "kiln")
    assert check(root) == [("skills/kiln/SKILL.md", "skill-undiscovered", "error")]
    monkeypatch.setenv("SKILL_STORE", str(store))
    assert check(root) == []


@pytest.mark.parametrize(
    ("path", "beside", "severity"),
    [
        ("skills/archived/glaze/skill.md", {}, "info"),
        ("skills/archive/skill.md", {}, "error"),
        ("skills/kiln/skills/glaze/SKILL.md", {"skills/kiln/.claude-plugin/plugin.json": "{}"}, "info"),
        ("skills/kiln/skills/glaze/SKILL.md", {}, "error"),
    ],
)
def test_a_parked_or_bundled_skill_is_only_noted(tmp_path, path, beside, severity):
    root = write(tmp_path, {**WORKSPACE, **beside, "skills/kiln/SKILL.md": GOOD, path: skill_text(name="glaze")})
    assert check(root) == [(path, "skill-undiscovered", severity)]


def test_a_loose_skill_changes_nothing_for_those_that_a_project_has_installed(tmp_path):
    installed = {
        ".claude/skills/colon/SKILL.md": skill_text("by: a: b"),
        ".claude/skills/group/deep/SKILL.md": skill_text(),
        **many(40, ".claude/skills", description="word " * 200),
    }
    alone = check(write(tmp_path, installed))
    assert alone == [
        (".claude/skills", "skill-catalog-budget", "warning"),
        (".claude/skills/colon/SKILL.md", "skill-frontmatter", "info"),
        (".claude/skills/group/deep/SKILL.md", "skill-undiscovered", "error"),
    ]
    write(tmp_path, {"share/colon/SKILL.md": skill_text("by: a: b")})
    assert check(tmp_path) == [*alone, ("share/colon/SKILL.md", "skill-frontmatter", "error")]


def test_a_collections_skills_are_not_read_for_a_catalogue_that_none_of_them_is_in(tmp_path):
    root = write(tmp_path, many(3))
    for name in ("claude-code", "codex"):
        host = host_in(root, name)
        assert host.catalog() is None
        assert not host.workspace._disk.documents
