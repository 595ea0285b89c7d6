"""Repairs to skills as their owner would have made them."""

import pytest
from support import WORKSPACE, write

import evolvelint


def skill(name, description="Plans a firing", body=""):
    return f"---\nname: {name}\ndescription: {description}\n---\n{body}"


def fixed(root, files):
    result = evolvelint.fix(write(root, WORKSPACE | files), level=2, approve=lambda fix: True)
    assert not result.findings
    return root


@pytest.mark.parametrize(
    ("body", "description"),
    [
        ("# Kiln\n## Firing helper\n\n**Purpose:** Plans each firing.\n", "Plans each firing."),
        ("# Kiln\n\n## Metadata\n\n```yaml\nname: Kiln\ndescription: Plans each firing\n```\n", "Plans each firing"),
        ("# Kiln\n\n## Features\n- Plans a firing\n- Logs the cones\n", "Plans a firing; Logs the cones"),
        (
            "# Kiln\n\nPlans each glaze firing.\n\n## Limits\n- None\n\n## Overview\n\nIt works in three passes.\n",
            "Plans each glaze firing. It works in three passes.",
        ),
        (
            "# Kiln\n\n> Use when: planning a firing.\n\n## Purpose\n\nNo pot should crack.\n",
            '"Use when: planning a firing. No pot should crack."',
        ),
        ("# kiln\n\nALWAYS SHUT THE DOOR.\n\n## Purpose\n- Plans each firing\n", "Plans each firing"),
        ("# KILN.md: Kiln safety\n\n**You MUST run `cool` first.**\n", '"Kiln safety: You MUST run `cool` first."'),
        (
            "# Kiln\n## Identity\n- **Trigger:** When a firing is planned\n## Overview\nKilns are hot.\n",
            '"Trigger: When a firing is planned. Kilns are hot."',
        ),
        ("# Kiln\n\nA helper for potters.\n\n## Overview\n\nPlans each firing.\n", "Plans each firing."),
    ],
)
def test_a_supplied_description_says_what_the_skill_does(tmp_path, body, description):
    text = (fixed(tmp_path, {"skills/kiln/SKILL.md": body}) / "skills/kiln/SKILL.md").read_text()
    assert text == f"{skill('kiln', description)}\n{body}"


def test_a_description_in_a_sample_is_not_the_skills(tmp_path):
    body = "# Kiln\n\n```yaml\ndescription: Put your own words here\n```\n\nPlans each glaze firing.\n"
    text = (fixed(tmp_path, {"skills/kiln/SKILL.md": body}) / "skills/kiln/SKILL.md").read_text()
    assert text.startswith(skill("kiln", "Plans each glaze firing."))


def test_a_link_with_a_folder_too_many_loses_it(tmp_path):
    files = {"skills/kiln/SKILL.md": skill("kiln", body="[Cones](oven/references/cones.md#hot)\n")}
    write(tmp_path, WORKSPACE | files | {"skills/kiln/references/cones.md": "Six.\n"})
    assert 'but "references/cones.md#hot" does' in evolvelint.check(tmp_path).findings[0].message
    assert (fixed(tmp_path, {}) / "skills/kiln/SKILL.md").read_text().endswith("(references/cones.md#hot)\n")


@pytest.mark.parametrize(("path", "count"), [("{baseDir}/firings.json", 0), ("references/cones.json", 1)])
def test_data_that_a_skill_writes_is_not_missing(tmp_path, path, count):
    write(tmp_path, WORKSPACE | {"skills/kiln/SKILL.md": skill("kiln", body=f"File: `{path}`\n")})
    assert len(evolvelint.check(tmp_path).findings) == count


@pytest.mark.parametrize("group", ["custom", "yours"])
def test_of_two_folders_with_one_name_the_one_in_a_group_is_renamed(tmp_path, group):
    files = {"skills/kiln/SKILL.md": skill("kiln"), f"skills/{group}/kiln/SKILL.md": skill("kiln", "Logs the cones")}
    assert f"name: {group}-kiln\n" in (fixed(tmp_path, files) / f"skills/{group}/kiln/SKILL.md").read_text()


def test_a_skill_is_not_moved_out_of_its_package(tmp_path):
    files = {"skills/shop/SKILL.md": skill("shop"), "skills/shop/package.json": "{}"}
    fixed(tmp_path, files | {"skills/shop/kiln/SKILL.md": skill("kiln")})
    assert (tmp_path / "skills/shop/kiln/SKILL.md").read_text() == skill("kiln")
    assert "../shop/kiln/SKILL.md" in (tmp_path / "skills/kiln/SKILL.md").read_text()


def test_of_two_versions_the_newer_stays(tmp_path):
    files = {
        "skills/kiln/SKILL.md": skill("kiln", "Plans a firing. Now with cones.\nversion: 3.1.0"),
        "skills/kiln-1-2/SKILL.md": skill("kiln", "Plans a firing. By the clock.\nversion: 1.2.0"),
    }
    assert [it.parent.name for it in fixed(tmp_path, files).glob("skills/*/SKILL.md")] == ["kiln"]


def test_a_copy_in_another_root_is_minor_and_its_links_are_not_judged(tmp_path):
    text = skill("kiln", body="[Cones](cones.md)\n")
    write(tmp_path, WORKSPACE | {"skills/kiln/SKILL.md": text, ".agents/skills/kiln/SKILL.md": text})
    assert [(it.path, it.rule, it.data.get("minor")) for it in evolvelint.check(tmp_path).findings] == [
        (".agents/skills/kiln/SKILL.md", "skill-duplicate", True),
        ("skills/kiln/SKILL.md", "skill-link", None),
    ]


def test_a_draft_that_is_an_unfilled_template_is_hidden_and_not_promoted(tmp_path):
    def draft(name, subject):
        steps = "".join(f"{n}. Do step {n} for {subject}.\n" for n in range(1, 10))
        return skill(name, f"Helps with the {name}\nstatus: draft", steps)

    files = {f"skills/{it}/SKILL.md": draft(it, "the task") for it in ("kiln", "wheel", "glaze")}
    write(tmp_path, WORKSPACE | files | {"skills/clay/SKILL.md": draft("clay", "the clay")})
    result = evolvelint.fix(tmp_path, level=2, approve=lambda fix: True)
    assert [it.data["problem"] for it in result.findings] == ["unfilled"] * 3
    assert "status: active" in (tmp_path / "skills/clay/SKILL.md").read_text()


def test_a_nested_skill_without_frontmatter_is_listed_in_the_words_of_its_body(tmp_path):
    inner = "# Kiln\n\n## Description\nPlans a firing\n"
    fixed(tmp_path, {"skills/shop/SKILL.md": skill("shop", body="See `kiln/`.\n"), "skills/shop/kiln/SKILL.md": inner})
    assert (tmp_path / "skills/shop/kiln/SKILL.md").read_text() == inner
    assert (tmp_path / "skills/kiln/SKILL.md").read_text().startswith(skill("kiln"))


@pytest.mark.parametrize(
    ("metadata", "count"),
    [
        ('{"clawd": {"os": ["darwin", "linux", "win32"]}}', 0),
        ('{"clawd": {"os": ["darwin", "linux"]}}', 1),
        ('{"openclaw": {"requires": {"env": {"A": "optional"}}}}', 0),
        ('{"openclaw": {"requires": {"env": {"A": "optional", "B": "required"}}}}', 1),
    ],
)
def test_gating_that_would_hold_nothing_back_is_no_loss(tmp_path, metadata, count):
    write(tmp_path, WORKSPACE | {"skills/kiln/SKILL.md": skill("kiln", f"Plans a firing\nmetadata: {metadata}")})
    assert len(evolvelint.check(tmp_path).findings) == count


@pytest.mark.parametrize(("beside", "count"), [({"skills/tools/README.md": ""}, 1), ({"skills/tools/main.ts": ""}, 0)])
def test_a_dead_link_among_a_programs_files_is_no_skill(tmp_path, beside, count):
    (write(tmp_path, WORKSPACE | beside) / "skills/tools").mkdir(parents=True, exist_ok=True)
    (tmp_path / "skills/tools/bin").symlink_to("../gone/bin")
    assert len(evolvelint.check(tmp_path).findings) == count


@pytest.mark.parametrize(("lead", "count"), [("For example: ", 0), ("For example:\n", 1), ("See ", 1)])
def test_an_image_that_shows_how_to_write_one_is_not_missing(tmp_path, lead, count):
    write(tmp_path, WORKSPACE | {"skills/kiln/SKILL.md": skill("kiln", body=f"{lead}![Cone](media/cone.png)\n")})
    assert len(evolvelint.check(tmp_path).findings) == count
