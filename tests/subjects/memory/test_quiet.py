"""What an owner would ignore is not shown, and what an owner would refuse is not offered."""

import pytest
from memory_support import NOW, read
from support import WORKSPACE, commit_all, git, run, snapshot, write

import evolvelint
from evolvelint.hosts import template_lines
from evolvelint.testing import lint


def memory(name, body="Keep it dry.\n", keys=""):
    return f"---\nname: {name}\ndescription: About {name}\ntype: feedback\n{keys}---\n{body}"


def indexed(files):
    return files | {"MEMORY.md": "".join(f"- [{name}]({name})\n" for name in files)}


def found(root, rule, **arguments):
    return [it for it in evolvelint.check(root, now=NOW, **arguments).findings if it.rule == rule]


def fix(root, **arguments):
    return evolvelint.fix(root, level=2, approve=lambda fix: True, now=NOW, **arguments)


@pytest.mark.parametrize("others", [{}, {"CLAUDE.md": "Be plain.\n"}])
def test_a_draft_skill_leaves_a_memory_folder_what_it_is(tmp_path, others):
    files = {f"feedback_{it}.md": memory(it, "1. Load it.\n2. Shut it.\n", "tags: [kiln]\n") for it in "abc"}
    fix(root := write(tmp_path, indexed(files) | others))
    assert "status: draft" in read(root, "knowledge/kiln/SKILL.md")
    once = snapshot(root)
    fix(root)
    assert snapshot(root) == once
    assert "skill collection" not in run(root).stdout


def test_shared_words_relate_short_memories_and_only_on_request(tmp_path):
    root = write(tmp_path, indexed({f"feedback_kiln_{it}.md": memory(it) for it in "abc"}))
    assert not found(root, "memory-sublimate")
    assert found(root, "memory-sublimate", select=["memory-sublimate"])
    write(root, {"feedback_kiln_a.md": memory("a", "Fired again.\n" * 300)})
    assert not found(root, "memory-sublimate", select=["memory-sublimate"])


def test_a_colon_that_the_host_forgives_is_minor_and_still_repaired(tmp_path):
    root = write(tmp_path, indexed({"feedback_a.md": memory("a: b")}))
    assert [it.severity for it in found(root, "memory-frontmatter")] == ["info"]
    shown = run(root).stdout
    assert "1 minor proposal" in shown and "feedback_a.md" not in shown
    assert "feedback_a.md" in run("--verbose", root).stdout
    evolvelint.fix(root, now=NOW)
    assert 'name: "a: b"' in read(root, "feedback_a.md")


@pytest.mark.parametrize(("folders", "is_typed"), [(["archive", "topics", "plans"], True), (list("abc"), False)])
def test_a_feedback_folder_among_many_is_just_a_folder(folders, is_typed):
    files = {f"memory/{it}/note.md": "Fired.\n" for it in ("feedback", *folders)} | {"memory/2020-01-01.md": "Lit.\n"}
    rules = {it.rule for it in lint(WORKSPACE | files)}
    assert rules == ({"memory-daily-archive", "memory-frontmatter"} if is_typed else set())


def test_archiving_leaves_the_paths_in_another_agents_notes(tmp_path):
    old, mention = "memory/2026-01-01.md", "See `memory/2026-01-01.md`.\n"
    others = {f"helper/{old}": "Swept.\n", "helper/memory/guide.md": mention}
    root = write(tmp_path, WORKSPACE | others | {old: "Fired.\n", "plans/q1.md": mention})
    fix(root, select=["memory-daily-archive"])
    assert read(root, "plans/q1.md") == "See `memory/archive/2026-01-01.md`.\n"
    assert read(root, "helper/memory/guide.md") == mention


def test_a_path_from_the_top_of_the_repository_or_to_a_state_file_is_not_gone(tmp_path):
    text = "- `docs/plan.md`\n- `scripts/kiln-state.json`\n- `docs/gone.md`\n"
    write(tmp_path, {"docs/plan.md": "Plan.\n"})
    write(tmp_path / "agent", WORKSPACE | {"MEMORY.md": text})
    commit_all(tmp_path)
    assert [it.subject for it in found(tmp_path / "agent", "memory-drift")] == ["docs/gone.md"]


def test_relative_dates_in_logs_are_history(tmp_path):
    line = "Fire it tomorrow.\n"
    files = {"feedback_a.md": line, "feedback_20260305.md": line, "feedback_b.md": line + "Fired again.\n" * 300}
    root = write(tmp_path, indexed({name: memory("a", text) for name, text in files.items()}))
    assert [it.path for it in found(root, "memory-drift")] == ["feedback_a.md"]


def test_a_heading_that_says_tomorrow_gives_no_day_of_writing(tmp_path):
    text = "## Tomorrow's plan (2026-05-08)\n- Ask tomorrow.\n"
    root = write(tmp_path, WORKSPACE | {"MEMORY.md": text})
    assert {it.data["minor"] for it in found(root, "memory-drift")} == {True}
    fix(root)
    assert read(root, "MEMORY.md") == text


def test_the_samples_of_the_template_stay_out_of_agents_md(tmp_path, monkeypatch):
    known = {template_lines.checksum(it) for it in ("Samples", "- north-kiln")}
    monkeypatch.setattr(template_lines, "_template_lines", lambda: known)
    sample, own = (
        "## Samples\n```markdown\n### Kilns\n- north-kiln\n```\n",
        "## Samples\n<!-- mine -->\n## Wheel\n- It turns left.\n",
    )
    fix(root := write(tmp_path, WORKSPACE | {"TOOLS.md": sample + own}))
    assert own in read(root, "AGENTS.md") and "north-kiln" not in read(root, "AGENTS.md")
    assert read(root, ".trash/TOOLS-template.md") == sample


def test_a_login_without_a_label_stays_out_of_agents_md(tmp_path):
    fix(root := write(tmp_path, WORKSPACE | {"TOOLS.md": "## Shop\n- Clerk: clerk@example.org / Glaze-on-42\n"}))
    assert "Glaze-on-42" in read(root, "TOOL-NOTES.md") and "Glaze-on-42" not in read(root, "AGENTS.md")


@pytest.mark.parametrize(("line", "count"), [('`{"password":"TempPass1!"}`', 0), ("password: TempPass1!", 1)])
def test_a_password_that_calls_itself_one_is_a_sample_in_code(line, count):
    assert sum(it.rule == "secret-exposed" for it in lint(WORKSPACE | {"MEMORY.md": f"- {line}\n"})) == count


def test_a_memory_folder_with_skills_beside_it_is_no_agents_home(tmp_path):
    root = write(tmp_path, indexed({"feedback_a.md": memory("a")}) | {"skills/wedge.md": memory("wedge")})
    assert "Claude Code memory folder" in run(root).stdout
    assert not found(root, "core-file-missing")


@pytest.mark.parametrize(("words", "count"), [("the free API key", 0), ("my API key", 1)])
def test_a_key_that_a_skill_gives_to_everyone_stays(words, count):
    key = "qT7mZ2vL9xK4" + "pB8nR3wD6hJ5"
    text = f"---\nname: a\ndescription: Draws.\n---\nIt uses {words}: `{key}`\n\nX-API-Key: {key}\n"
    assert sum(it.rule == "secret-exposed" for it in lint(WORKSPACE | {"skills/a/SKILL.md": text})) == count


@pytest.mark.parametrize(("entries", "is_minor"), [(3, True), (110, False)])
def test_long_entries_matter_in_a_crowded_index(tmp_path, entries, is_minor):
    root = write(
        tmp_path, {"feedback_a.md": memory("a"), "MEMORY.md": f"- [a](feedback_a.md) {'dry ' * 40}\n" * entries}
    )
    assert ["minor" in it.data for it in found(root, "memory-index")] == [is_minor]


def test_heartbeat_tasks_come_with_the_command_that_moves_them(tmp_path):
    assert "(L3): run `openclaw doctor --fix`" in run(write(tmp_path, WORKSPACE | {"HEARTBEAT.md": "- Fire.\n"})).stdout


def test_template_lines_among_the_owners_notes_stay_out_of_agents_md(tmp_path, monkeypatch):
    known = {template_lines.checksum(it) for it in ("Such as:", "- north-kiln", "Write anything here.")}
    monkeypatch.setattr(template_lines, "_template_lines", lambda: known)
    tools = "## More ideas\nSuch as:\n- north-kiln\n\n## Wheel\nOld.\n```\n# turns left\n```\n\nWrite anything here.\n"
    fix(root := write(tmp_path, WORKSPACE | {"TOOLS.md": tools}))
    assert read(root, "AGENTS.md").endswith("is not loaded.\n\n## Wheel\nOld.\n```\n# turns left\n```\n")
    assert read(root, ".trash/TOOLS-template.md") == "## More ideas\nSuch as:\n- north-kiln\n\nWrite anything here.\n"


@pytest.mark.parametrize(
    ("line", "home"),
    [
        ("Auth: browser cookies", "AGENTS.md"),
        ("**API key:** stored in `.env`", "AGENTS.md"),
        ("Gateway Token: 已配置", "AGENTS.md"),
        ("Bypass: `GUARD=0`", "AGENTS.md"),
        ("Token: kilnkey", "TOOL-NOTES.md"),
        ("Token: k1ln for the shop", "TOOL-NOTES.md"),
        ("Password: wet clay dries slowly", "TOOL-NOTES.md"),
    ],
)
def test_a_remark_on_where_a_key_is_kept_does_not_hide_its_section(tmp_path, line, home):
    fix(root := write(tmp_path, WORKSPACE | {"TOOLS.md": f"## Shop\n- {line}\n"}))
    assert line in read(root, home)


@pytest.mark.parametrize(("name", "count"), [("HEARTBEAT.md", 0), ("AGENTS.md", 1)])
def test_a_repeat_costs_nothing_in_a_file_that_is_not_read(name, count):
    section = "## Checks\n- Look at the kiln's gauge, and write down what it shows.\n- Look at the damper too.\n\n"
    assert sum(it.rule == "memory-damage" for it in lint(WORKSPACE | {name: section * 2})) == count


@pytest.mark.parametrize(("heading", "count"), [("Key repos", 0), ("Shop (monorepo)", 0), ("Servers", 0), ("Plans", 1)])
def test_a_path_under_a_heading_for_other_places_is_not_gone(heading, count):
    files = WORKSPACE | {"MEMORY.md": f"## {heading}\n- `scripts/fire.py`\n"}
    assert sum(it.rule == "memory-drift" for it in lint(files)) == count


@pytest.mark.parametrize(
    ("line", "minor"),
    [("- 昨日跌得最多的今日涨得快", True), ("## 下周目标", True), ("- 明天计划", True), ("- 昨天到货", None)],
)
def test_a_date_word_that_names_no_particular_day_is_minor(tmp_path, line, minor):
    root = write(tmp_path, WORKSPACE | {"MEMORY.md": f"{line}\n"})
    assert [it.data.get("minor") for it in found(root, "memory-drift")] == [minor]


@pytest.mark.parametrize(
    ("ignored", "here", "count"),
    [("MEMORY.md\nUSER.md\n", {}, 0), ("MEMORY.md\nUSER.md\n", {"USER.md": "Ada.\n"}, 1), ("MEMORY.md\n", {}, 1)],
)
def test_a_clone_is_not_asked_for_the_memory_that_git_leaves_out(tmp_path, ignored, here, count):
    commit_all(write(tmp_path, {"AGENTS.md": "Ask.\n", "SOUL.md": "Calm.\n", ".gitignore": ignored} | here))
    assert len(found(tmp_path, "core-file-missing")) == count


@pytest.mark.parametrize(
    ("is_committed", "has_store", "severity"),
    [(True, False, "info"), (True, True, "warning"), (False, False, "warning")],
)
def test_a_committed_link_to_another_machine_is_minor(tmp_path, is_committed, has_store, severity):
    root = write(tmp_path / "agent", WORKSPACE | {"skills/notes.txt": ""})
    write(tmp_path, {"store/other/SKILL.md": ""} if has_store else {})
    (root / "skills/kiln").symlink_to("../../store/kiln")
    if is_committed:
        commit_all(root)
    assert [it.severity for it in found(root, "skill-undiscovered")] == [severity]


def test_how_to_behave_stays_in_a_cut_file_longer_than_facts_do(tmp_path):
    def section(title):
        return f"## {title}\n" + "".join(f"- Point {n} on {title.lower()}, in a few plain words.\n" for n in range(20))

    titles = ["Glazes", "Suppliers", "Travel", "Communication style", "Books"]
    fix(root := write(tmp_path, WORKSPACE | {"USER.md": "# User\n" + "".join(map(section, titles))}))
    assert section("Communication style") in read(root, "USER.md")
    assert section("Travel") not in read(root, "USER.md")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("`sshpass -p 'Glaze-on-42' ssh kiln`", """`sshpass -p ''"$(cat .secrets/password)"'' ssh kiln`"""),
        ("Ada's `login --password Glaze-on-42`", "Ada's `login --password $(cat .secrets/password)`"),
        ("It is `Glaze-on-42`", "It is `(kept in .secrets/password)`"),
    ],
)
def test_a_command_in_a_line_of_prose_still_runs_without_its_credential(tmp_path, before, after):
    fix(root := write(tmp_path, WORKSPACE | {"MEMORY.md": f"- Password: Glaze-on-42\n- {before}\n"}))
    assert read(root, "MEMORY.md").splitlines()[1] == f"- {after}"


@pytest.mark.parametrize(("earlier", "count"), [({}, 0), ({"MEMORY.md": "- Ada fires on Mondays.\n"}, 1)])
def test_an_agent_that_only_ever_kept_notes_has_lost_no_memory_file(tmp_path, earlier, count):
    commit_all(write(tmp_path, {"AGENTS.md": "Ask.\n", "SOUL.md": "Calm.\n", "memory/kiln.md": "Hot.\n"} | earlier))
    (tmp_path / "MEMORY.md").unlink(missing_ok=True)
    commit_all(write(tmp_path, {"memory/wheel.md": "Round.\n"}))
    assert len(found(tmp_path, "core-file-missing")) == count


def test_the_owners_basic_facts_stay_in_a_cut_file(tmp_path):
    rules = "".join(f"## Preferences {n}\n" + "- Tea at four, with a little milk.\n" * 25 for n in range(5))
    fix(root := write(tmp_path, WORKSPACE | {"USER.md": f"# User\n## 👤 Basic Info\n- Name: Ada\n{rules}"}))
    assert "- Name: Ada" in read(root, "USER.md") and "USER.d/" in read(root, "USER.md")


@pytest.mark.parametrize(("name", "count"), [("today.md", 0), ("当日.md", 0), ("monday.md", 1)])
def test_a_word_for_the_days_note_is_no_path(name, count):
    files = WORKSPACE | {"MEMORY.md": f"- Write it to `memory/{name}` at once.\n", "memory/kiln.md": "Hot.\n"}
    assert sum(it.rule == "memory-drift" for it in lint(files)) == count


def test_a_command_in_a_block_without_a_language_still_runs(tmp_path):
    text = "- Password: Glaze-on-42\n```\nlogin -p Glaze-on-42\nit was Glaze-on-42\n```\n"
    fix(root := write(tmp_path, WORKSPACE | {"MEMORY.md": text}))
    assert "login -p $(cat .secrets/password)\nit was (kept in .secrets/password)\n" in read(root, "MEMORY.md")


def test_history_leaves_a_cut_file_first(tmp_path):
    titles = ["History", *"abcd"]
    sections = [
        f"## {it}\n" + "".join(f"- Line {n} on {it}, in a few plain words.\n" for n in range(24)) for it in titles
    ]
    fix(root := write(tmp_path, WORKSPACE | {"USER.md": "# User\n" + "".join(sections)}))
    assert sections[0] in read(root, "USER.d/history.md") and sections[1] in read(root, "USER.md")


@pytest.mark.parametrize(
    "line", ["`é` → `Ã©`, `è` → `Ã¨`, `à` → `Ã¡`, `ü` → `Ã¼`", "`memory/inbox/` is emptied nightly"]
)
def test_quoted_garbling_and_a_folder_that_may_be_empty_are_no_faults(line):
    assert not lint(WORKSPACE | {"MEMORY.md": f"- {line}\n", "memory/kiln.md": "Hot.\n"})


@pytest.mark.parametrize("name", ["MEMORY.md", "AGENTS.md"])
def test_a_file_that_an_earlier_commit_removed_comes_back_and_gets_no_template(tmp_path, name):
    text = "# Kiln\n\n" + "".join(
        f"- Shelf {n} holds the {it} pots.\n" for n, it in enumerate(["red", "tall", "wet"] * 3)
    )
    commit_all(write(tmp_path, WORKSPACE | {name: text}))
    (tmp_path / name).unlink()
    commit_all(tmp_path)
    [finding] = evolvelint.fix(tmp_path, level=1, now=NOW).findings
    assert git(tmp_path, "show", f"{finding.data['last_commit']}:{name}") == text
    assert not fix(tmp_path).findings
    assert read(tmp_path, name) == text


def test_a_removed_file_that_held_nothing_gets_the_template_when_asked(tmp_path):
    commit_all(write(tmp_path, WORKSPACE | {"AGENTS.md": ""}))
    (tmp_path / "AGENTS.md").unlink()
    commit_all(tmp_path)
    assert not fix(tmp_path).findings
    assert "evolvelint template" in read(tmp_path, "AGENTS.md")
