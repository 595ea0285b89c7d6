import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from support import WORKSPACE, report, run, snapshot, write

import evolvelint
from evolvelint.subjects.autopilot.scripts import named_scripts
from evolvelint.testing import lint

RULE = "skill-governance"
ACTIVE = {"auto_generated": True, "status": "active"}
DRAFT = {"status": "draft", "disable-model-invocation": True}


def skill(name, keys, **more):
    frontmatter = yaml.safe_dump({"name": name, "description": f"Does {name}", **keys, **more}, sort_keys=False)
    return {f"skills/{name}/SKILL.md": f"---\n{frontmatter}---\n# {name}\n"}


def many(names, keys, **more):
    return {path: text for name in names for path, text in skill(name, keys, **more).items()}


def problems(files, base=WORKSPACE):
    return [(it.data["problem"], it.severity, it.subject) for it in lint({**base, **files}, select=[RULE])]


def keys_of(root, name):
    return yaml.safe_load((root / f"skills/{name}/SKILL.md").read_text().split("---\n")[1])


def approve_all(root, **options):
    return evolvelint.fix(root, level=2, approve=lambda fix: True, select=[RULE], **options)


@pytest.mark.parametrize("keys", [DRAFT, {"status": "draft"}, {**DRAFT, "auto_generated": True}])
def test_a_draft_that_the_agent_wrote_is_promoted_at_once(tmp_path, keys):
    approve_all(write(tmp_path, {**WORKSPACE, **skill("kiln", keys)}))
    assert keys_of(tmp_path, "kiln")["status"] == "active"
    assert "disable-model-invocation" not in keys_of(tmp_path, "kiln")


def test_a_live_draft_is_hidden_until_its_script_exists_and_no_longer(tmp_path):
    files = {path: f"{text}Run `scripts/fire.sh`.\n" for path, text in skill("kiln", {"status": "draft"}).items()}
    (finding,) = lint({**WORKSPACE, **files}, select=[RULE])
    assert '"scripts/fire.sh"' in finding.message
    approve_all(write(tmp_path, {**WORKSPACE, **files}))
    assert keys_of(tmp_path, "kiln").items() >= DRAFT.items()
    approve_all(write(tmp_path, {"skills/kiln/scripts/fire.sh": "true\n"}))
    assert keys_of(tmp_path, "kiln")["status"] == "active"


def test_from_live_to_draft_to_active_through_the_command(tmp_path):
    write(tmp_path, {**WORKSPACE, **skill("kiln", {"auto_generated": True})})
    before = snapshot(tmp_path)

    def fix(now, *flags):
        found = report(tmp_path, "--fix", "--level", "2", "--now", now, *flags)
        return [it["status"] for it in found["fixes"]], [it["data"]["problem"] for it in found["findings"]]

    assert fix("2026-12-25T12:00Z") == (["skipped"], ["unreviewed"])
    assert fix("2026-12-25T12:00Z", "--yes") == (["applied"], ["in_review"])
    assert keys_of(tmp_path, "kiln").items() >= DRAFT.items()
    assert fix("2026-12-25T12:05Z", "--yes") == ([], ["in_review"])
    assert fix("2026-12-26T12:05Z", "--yes") == (["applied"], [])
    assert list(keys_of(tmp_path, "kiln").items())[2:] == [*ACTIVE.items(), ("promoted_at", "2026-12-26T12:05:00Z")]
    assert [run("undo", tmp_path).returncode for _ in range(2)] == [0, 0]
    assert snapshot(tmp_path) == before


def test_even_with_no_review_time_the_staging_run_does_not_promote(tmp_path):
    write(tmp_path, {**WORKSPACE, **skill("kiln", {"auto_generated": "yes"})})
    for second, status in ((0, "draft"), (1, "active")):
        now = datetime(2026, 12, 25, 12, 0, second, 900_000, tzinfo=UTC)
        approve_all(tmp_path, now=now, options={f"{RULE}.review_hours": 0})
        assert keys_of(tmp_path, "kiln")["status"] == status


def test_a_visible_draft_is_promoted_if_it_passes_and_hidden_if_not(tmp_path):
    files = skill("kiln", {"status": "draft"}) | skill("wool", {"status": "draft"}, description="")
    approve_all(write(tmp_path, {**WORKSPACE, **files}))
    assert keys_of(tmp_path, "kiln")["status"] == "active"
    assert keys_of(tmp_path, "wool").items() >= DRAFT.items()


def test_a_flow_block_or_a_comment_survives_promotion(tmp_path):
    flow = "---\n{name: kiln, description: Fires, status: draft, disable-model-invocation: true}\n---\n"
    noted = "---\nname: wool\ndescription: Grades\nstatus: draft\ndisable-model-invocation: true # why\n---\n"
    approve_all(write(tmp_path, {**WORKSPACE, "skills/kiln/SKILL.md": flow, "skills/wool/SKILL.md": noted}))
    assert [keys_of(tmp_path, name)["disable-model-invocation"] for name in ("kiln", "wool")] == [False, False]
    assert "# why" in (tmp_path / "skills/wool/SKILL.md").read_text()


@pytest.mark.parametrize(("attempts", "problem"), [(3, "ready"), (4, "attempts")])
def test_a_draft_is_promoted_up_to_its_third_attempt(attempts, problem):
    assert [it[0] for it in problems(skill("kiln", DRAFT, attempts=attempts))] == [problem]


@pytest.mark.parametrize(("hours", "problem"), [(24, "in_review"), (24.01, "ready")])
def test_a_staged_draft_waits_a_day(hours, problem):
    staged = datetime(2026, 12, 24, tzinfo=UTC)
    files = WORKSPACE | skill("kiln", DRAFT, staged_at=staged.isoformat())
    assert [it.data["problem"] for it in lint(files, select=[RULE], now=staged + timedelta(hours=hours))] == [problem]


def test_the_cap_is_twenty_and_not_for_a_collection():
    names = [f"auto-skill-{n}" for n in range(100, 121)]
    assert problems(many(names[:20], ACTIVE)) == []
    assert problems(many(names, ACTIVE)) == [("cap", "warning", "auto-skill-120")]
    assert problems(many(names, ACTIVE), base={}) == []


def test_promotion_stops_at_the_cap(tmp_path):
    write(tmp_path, {**WORKSPACE, **many(["a"], ACTIVE), **many("bc", DRAFT)})
    result = approve_all(tmp_path, options={f"{RULE}.max_skills": 2})
    assert [keys_of(tmp_path, name)["status"] for name in "abc"] == ["active", "active", "draft"]
    assert [finding.data["problem"] for finding in result.findings] == ["cap"]


@pytest.mark.parametrize(
    ("names", "keys"),
    [
        ("abcd", {"task": "fire the kiln"}),
        ("abcd", {"description": "Fires the kiln"}),
        (["kiln", "kiln-v2", "kiln-v3", "kiln-v4"], {}),
    ],
)
def test_a_fourth_attempt_at_one_task_is_one_error(names, keys):
    assert problems(many(names[:3], ACTIVE, **keys)) == []
    assert problems(many(names, ACTIVE, **keys)) == [("attempts", "error", names[3])]


def test_a_draft_that_counts_too_many_attempts_is_not_offered():
    assert problems(skill("kiln", DRAFT, attempts=4)) == [("attempts", "error", "kiln")]


def test_one_file_is_judged_against_all_the_others(tmp_path):
    write(tmp_path, {**WORKSPACE, **many("abcd", ACTIVE, task="fire")})
    findings = evolvelint.check(tmp_path / "skills/b/SKILL.md", select=[RULE]).findings
    assert [(it.subject, it.data["attempts"]) for it in findings] == [("b", 4)]


def test_ordinary_skills_import_nothing_more(tmp_path):
    write(tmp_path, {**WORKSPACE, **skill("kiln", {})})
    code = f"import sys, evolvelint; evolvelint.check(select=[{RULE!r}]); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True).stdout.split()
    ours = [name for name in loaded if "autopilot." in name or "ledgers.tree" in name]
    assert ours == ["evolvelint.subjects.autopilot.governance"]


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("Run scripts/mix.sh.", ["scripts/mix.sh"]),
        ("[it](./bin/mix.py) and **scripts/b.js**", ["bin/mix.py", "scripts/b.js"]),
        ('bash "${CLAUDE_SKILL_DIR}/mix.sh" && python3 -u plan.py', ["mix.sh", "plan.py"]),
        ("运行：`scripts/混合.py`。Then `scripts/fire`", ["scripts/混合.py", "scripts/fire"]),
        ("Edit the project's setup.py; run Node.js; scripts/tools are in `scripts/`", []),
        ("https://example.invalid/scripts/a.sh ~/bin/a.sh scripts/<name>.py scripts/*.sh $HOME/bin/a.sh", []),
    ],
)
def test_named_scripts(text, paths):
    assert [path for path, _ in named_scripts(text)] == paths


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from(["scripts/", ".py", "./", "`", " ", "run "]) | st.text(max_size=2)).map("".join))
def test_any_text_gives_scripts_that_stand_in_it(text):
    assert all(path in text[offset:] for path, offset in named_scripts(text))
