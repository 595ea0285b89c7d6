"""The fixes for skills that are hidden, doubled, retired or too many, and for core files that do not arrive."""

import pytest
from support import run, snapshot, write

import evolvelint

HOME = {"SOUL.md": "# Soul\nBe plain.\n", "AGENTS.md": "# Agents\nAsk first.\n", "MEMORY.md": "# Memory\n- Hi.\n"}


def skill(name, description="Counts the stock.", body="Do it.\n", more=""):
    return f"---\nname: {name}\ndescription: {description}\n{more}---\n{body}"


@pytest.fixture
def fixed(tmp_path):
    """The files after a fix that leaves no fault, that a second run leaves alone, and that undo takes back."""

    def fix(files):
        root = write(tmp_path, {**HOME, **files})
        before = snapshot(root)
        evolvelint.fix(root, level=2, approve=lambda fix: True)
        after = snapshot(root)
        result = evolvelint.fix(root, level=2, approve=lambda fix: True)
        assert not result.errors and not [it for it in result.findings if it.severity != "info"]
        assert snapshot(root) == after
        texts = {str(it.relative_to(root)): it.read_text() for it in root.rglob("*.md*") if "runs" not in it.parts}
        run("undo", root)
        assert snapshot(root) == before
        return {path: text for path, text in texts.items() if HOME.get(path) != text}

    return fix


def test_a_skill_in_the_root_gets_a_folder_and_uncovers_only_the_live_ones(fixed):
    files = {"SKILL.md": skill("till", body="See notes/a.md\n"), "notes/a.md": "A\n", "list.md": "B\n"}
    files |= {"oven/SKILL.md": skill("oven"), "archived/loom/SKILL.md": skill("loom")}
    assert set(fixed({f"skills/{path}": text for path, text in files.items()})) == {
        *("skills/till/SKILL.md", "skills/till/notes/a.md", "skills/list.md", "skills/oven/SKILL.md"),
        "skills/archived/loom/SKILL.md.disabled",
    }


def test_a_nested_skill_moves_up_with_its_files(fixed):
    files = {"shop/SKILL.md": skill("shop"), "shop/sub/SKILL.md": skill("till"), "shop/sub/keys.md": "A\n"}
    after = fixed({f"skills/{path}": text for path, text in files.items()})
    assert set(after) == {"skills/shop/SKILL.md", "skills/till/SKILL.md", "skills/till/keys.md"}


@pytest.mark.parametrize(("outer", "inner"), [("Run sub/go.sh\n", "Go.\n"), ("Go.\n", "Run ../go.sh\n")])
def test_a_nested_skill_that_is_tied_to_its_place_stays_and_is_led_to(fixed, outer, inner):
    files = {"skills/shop/SKILL.md": skill("shop", body=outer), "skills/shop/sub/SKILL.md": skill("till", body=inner)}
    after = fixed(files)
    assert "`../shop/sub/SKILL.md`" in after.pop("skills/till/SKILL.md")
    assert after == files


@pytest.mark.parametrize(("folders", "renamed"), [(("a-till", "till"), "a-till"), (("till", "till-two"), "till-two")])
def test_two_skills_of_one_name_are_told_apart_by_folder(fixed, folders, renamed):
    after = fixed({f"skills/{it}/SKILL.md": skill("till", f"Works the {it}.") for it in folders})
    assert after[f"skills/{renamed}/SKILL.md"] == skill(renamed, f"Works the {renamed}.")


@pytest.mark.parametrize(("versions", "spare"), [(("1.9.0", "1.10.0"), "a"), (("2.0.0", "1.0.0"), "b")])
def test_of_two_versions_the_newer_stays(fixed, versions, spare):
    pairs = zip("ab", versions, strict=True)
    after = fixed({f"skills/{it}/SKILL.md": skill("till", more=f"version: {version}\n") for it, version in pairs})
    assert [path for path in after if path.endswith(".disabled")] == [f"skills/{spare}/SKILL.md.disabled"]


@pytest.mark.parametrize("folder", ["old/till", "till.bak", "till-old", "disabled-2025/till"])
def test_a_retired_copy_gives_way_to_the_live_skill(fixed, folder):
    after = fixed({"skills/cash/SKILL.md": skill("till"), f"skills/{folder}/SKILL.md": skill("till", "Old one.")})
    assert after["skills/cash/SKILL.md"] == skill("till")
    assert all(path.endswith(".disabled") for path in after if "cash" not in path)


@pytest.mark.parametrize("name", ["photo-backup", "archive", "old-maps", "find-deprecated"])
def test_a_skill_about_old_things_is_not_retired(tmp_path, name):
    assert not evolvelint.check(write(tmp_path, {**HOME, f"skills/{name}/SKILL.md": skill(name)})).findings


@pytest.mark.parametrize("named", ["", "skills/_archive_v1/SKILL.md"])
def test_no_fix_revives_a_skill(tmp_path, named):
    files = {
        "skills/_archive_v1/SKILL.md": "# Old\n\n## Purpose\nLoops the video.\n",
        "skills/old/a/skill.md": skill("a"),
    }
    before = snapshot(root := write(tmp_path, {**HOME, **files}))
    run("--fix", "--level", "2", "--yes", root / named)
    assert snapshot(root) == before


def test_long_descriptions_keep_what_and_when_and_the_rest_moves_to_the_body(fixed):
    text = "Counts the stock. " + " ".join(f"It also knows shelf {n} well." for n in range(25)) + " Use when asked."
    after = fixed({f"skills/s{n}/SKILL.md": skill(f"s{n}", text) for n in range(24)})
    _, head, body = after["skills/s3/SKILL.md"].split("---\n")
    assert "Counts the stock. It also" in head and head.endswith("Use when asked.\n") and "shelf 24" not in head
    assert body == f"\n{text}\n\nDo it.\n" and len(after) == 24


def test_too_many_skills_are_listed_by_one_and_those_in_use_stay(fixed):
    files = {f"skills/s{n:03}/SKILL.md": skill(f"s{n:03}", f"Counts shelf {n} " + "with care " * 9) for n in range(120)}
    after = fixed({**files, "memory/2026-12-01.md": "- Used s000 today.\n"})
    unlisted = [path for path in files if "disable-model-invocation: true" in after[path]]
    assert 50 < len(unlisted) < 100 and "skills/s000/SKILL.md" not in unlisted
    assert all(f"`../{path[7:]}`): Counts shelf" in after["skills/more-skills/SKILL.md"] for path in unlisted)


def test_skills_in_use_stay_on_a_list_that_still_describes_them(tmp_path):
    files = {f"skills/s{n:03}/SKILL.md": skill(f"s{n:03}", f"Counts shelf {n} " + "with care " * 19) for n in range(60)}
    used = "- Used " + ", ".join(f"s{n:03}" for n in range(55)) + ".\n"
    before = snapshot(root := write(tmp_path, {**HOME, **files, "memory/2026-12-01.md": used}))
    (finding,) = evolvelint.fix(root, level=2, approve=lambda fix: True, select=["skill-catalog-budget"]).findings
    assert finding.data["shortened"] and snapshot(root) == before


@pytest.mark.parametrize(
    ("body", "description"),
    [
        ("# 🛒 Shop API Skill\n## Keys\n## 1. Prices\n## Stock (live)\n", "Shop API: Prices; Stock"),
        ("# x\n### SKILL.md\n```markdown\n# X\n\n**Purpose**: Ships the site\n```\n", "Ships the site"),
        ("# Shop API\n## GET /a — Prices\n\nOne of small, large or huge.\n## PUT /b — Stock\n", "API: Prices; Stock"),
        ("# Shop price analysis expert\n\n> Source: a blog that we once read about shops\n", "price analysis expert"),
        ("# Shop API\n## Usage\n## Setup\n## Steps\n", None),
        ("# till\n## Prices\n## Stock\n", None),
    ],
)
def test_a_description_from_the_outline_says_what_the_skill_does_or_is_not_offered(tmp_path, body, description):
    root = write(tmp_path, {**HOME, "skills/x/SKILL.md": body})
    evolvelint.fix(root, level=2, approve=lambda fix: True)
    text = (root / "skills/x/SKILL.md").read_text()
    assert text == body if description is None else description in text.split("---")[1]


def test_a_quoted_description_takes_in_the_lines_below_it(fixed):
    after = fixed({"skills/till/SKILL.md": skill("till", '"Counts: the stock."\n  And the cash.')})
    assert after["skills/till/SKILL.md"] == skill("till", '"Counts: the stock. And the cash."')


def test_a_core_file_in_utf16_is_saved_as_utf8(fixed):
    assert fixed({"USER.md": "# User\nAda\n".encode("utf-16")}) == {"USER.md": "# User\nAda\n"}


def test_a_starved_memory_stays_whole_and_the_files_before_it_shrink(fixed):
    def long(word, count):
        return f"# {word}\n" + "".join(f"\n## {word} {n}\n\n{f'The {word} {n} is old. ' * 30}\n" for n in range(count))

    files = {f"{name}.md": long(name, 26) for name in ("AGENTS", "SOUL", "IDENTITY")} | {"MEMORY.md": long("oven", 22)}
    after = fixed(files)
    assert after["MEMORY.md"] == files["MEMORY.md"]
    assert set("".join(files.values()).splitlines()) <= set("".join(after.values()).splitlines())


@pytest.mark.parametrize(("others", "is_shown"), [(HOME, False), ({}, True)])
def test_a_fault_that_no_host_in_use_minds_is_shown_only_in_a_collection(tmp_path, others, is_shown):
    root = write(tmp_path, {**others, "skills/a/SKILL.md": skill("a", "Counts. Use when: asked")})
    shown = run(root).stdout
    assert ("would refuse" in shown, "1 minor proposal" in shown) == (is_shown, not is_shown)
