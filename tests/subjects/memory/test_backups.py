"""Backups, other places for moved text, and what a fix or a finding must not show."""

from datetime import timedelta

import pytest
from memory_support import NOW, backups, compact, findings, lines_of, reachable, read, topics, workspace
from support import snapshot, write

import evolvelint
from evolvelint.formats.markdown import Markdown

RULES = ("memory-size", "memory-backups")
TOKEN = "ghp_" + "Qm7vK2pXw" * 4
OLD = "memory/backups/MEMORY_2026-03-01_0900.md"


def weekly_passes(root, weeks, between=lambda week: None):
    for week in range(weeks):
        lines = "".join(f"- 2026-01-05: sold bowl {week}.{n} at the market.\n" for n in range(30))
        write(root, {"MEMORY.md": f"{read(root)}\n{lines}"})
        before = read(root)
        compact(root, NOW + timedelta(weeks=week), select=RULES)
        assert read(root, backups(root)[-1]) == before
        between(week)


def test_a_year_of_weekly_passes_leaves_twelve_backups(tmp_path):
    root = workspace(tmp_path, "# Memory\n", bootstrap_max_chars=1000)
    weekly_passes(root, 52)
    assert len(backups(root)) == 12
    before = snapshot(root)
    write(root, {"MEMORY.md": read(root) + topics(2)})
    compact(root, NOW + timedelta(weeks=60))
    evolvelint.undo(root)
    assert {**snapshot(root), "MEMORY.md": ""} == {**before, "MEMORY.md": ""}


def test_a_backup_with_the_last_copy_of_a_moved_line_stays(tmp_path):
    root, line = (
        workspace(tmp_path, "# Memory\n", bootstrap_max_chars=1000),
        "- 2026-01-05: sold bowl 0.7 at the market.\n",
    )
    archive = "memory/archive/2026-01.md"
    weekly_passes(root, 15, lambda week: write(root, {archive: read(root, archive).replace(line, "")}))
    assert [path.startswith("memory/") for path in backups(root) if line in read(root, path)] == [True]


def test_old_backups_are_renamed_at_level_0_and_links_follow(tmp_path):
    theirs = "memory/backups/mine.md"
    files = {OLD: "- Old fact.\n", f"{OLD}.bak": "- Other.\n", theirs: "- Mine.\n"}
    root = workspace(tmp_path, f"# Memory\nSee [before]({OLD}) or `{OLD}`.\n", files=files)
    before = snapshot(root)
    assert not evolvelint.fix(root, level=0, select=RULES).findings
    renamed = OLD.replace(".md", "_2.md.bak")
    assert backups(root) == [f"{OLD}.bak", renamed, theirs]
    assert read(root, renamed) == "- Old fact.\n"
    assert read(root) == f"# Memory\nSee [before]({renamed}) or `{renamed}`.\n"
    evolvelint.undo(root)
    assert snapshot(root) == before


def test_a_pile_of_old_backups_goes_to_the_trash(tmp_path):
    files = {OLD.replace("03-01", f"03-{day:02}"): f"- Fact {day}.\n" for day in range(1, 16)}
    root = workspace(tmp_path, "# Memory\n", files=files)
    assert not compact(root, select=RULES).findings
    names = [f"{path}.bak" for path in files]
    assert backups(root) == [*(f".trash/{path}" for path in names[:3]), *names[3:]]


@pytest.mark.parametrize("path", [OLD, f"{OLD}.bak", f".trash/{OLD}.bak", "memory/archive/repeats-2026-03.md.bak"])
def test_a_credential_in_a_copy_is_reported(tmp_path, path):
    root = workspace(tmp_path, "# Memory\n", files={path: f"- Use {TOKEN}\n"})
    assert [it.path for it in evolvelint.check(root, select=["secret-exposed"]).findings] == [path]


def test_a_credential_in_memory_does_not_stop_compaction(tmp_path):
    root = workspace(tmp_path, f"# Memory\n- Use {TOKEN}\n\n{topics(30)}")
    assert [fix.status for fix in compact(root, select=["memory-size", "secret-exposed"]).fixes] == ["applied"]


@pytest.mark.parametrize("obstacle", ["link", "file", "read-only"])
@pytest.mark.parametrize("place", ["", "/archive", "/topics", "/backups", "/archive/2026-01.md"])
def test_compaction_finds_another_place(tmp_path, place, obstacle):
    text = f"# Memory\n\n{topics(30)}{topics(1)}## 2026-01-05\n- Fired the big kiln.\n"
    root, elsewhere = workspace(tmp_path / "w", text), tmp_path / "volume"
    elsewhere.mkdir()
    blocked = root / f"memory{place}"
    blocked.parent.mkdir(parents=True, exist_ok=True)
    if obstacle == "link":
        blocked.symlink_to(elsewhere)
    elif obstacle == "file":
        blocked.touch(0o444)
    else:
        blocked.mkdir(0o555)
    assert not [it for it in compact(root).findings if it.severity == "error"]
    assert lines_of(text) <= reachable(root)
    assert not list(elsewhere.iterdir())


def test_the_other_fixes_find_another_archive(tmp_path):
    root = workspace(tmp_path / "w", f"# Memory\n\n{topics(1) * 2}", files={"memory/2026-01-05.md": "- Fired.\n"})
    (root / "memory/archive").symlink_to(tmp_path)
    rules, options = ["memory-damage", "memory-daily-archive"], {"memory-daily-archive.keep_days": 30}
    assert not evolvelint.fix(root, level=1, now=NOW, select=rules, options=options).findings
    assert sorted(it.name for it in (root / "memory/archive-2").iterdir()) == [
        "2026-01-05.md",
        "repeats-2026-12.md.bak",
    ]


@pytest.mark.parametrize(
    "lines",
    [
        f"## 2026-01-05 Key {TOKEN}\n- Set up.\n",
        f"## 2026-01-05\n- Set **{TOKEN}** up. #{TOKEN}\n",
        f"## 2026-01-05\n- {'word ' * 91}\n### {TOKEN}\n- Set up.\n",
        f"## {'2026-01-05 ' * 25}{TOKEN}\n{'- A filler line that is moved.' * 800}\n",
        topics(40).replace("## Bed", f"### {TOKEN}"),
    ],
    ids=["heading", "bold and tag", "at the sample's end", "at the title's end", "pointer"],
)
def test_no_part_of_a_token_is_shown_in_a_diff(tmp_path, lines):
    root = workspace(tmp_path, f"# Memory\n\n{topics(30)}{lines}")
    (fix,) = evolvelint.fix(root, level=1, select=["memory-size"], now=NOW, dry_run=True).fixes
    assert TOKEN[:9].lower()[4:] not in fix.diff(private=True).replace(TOKEN, "").lower()


@pytest.mark.parametrize("last", ["", "\n"])
def test_lone_carriage_returns_end_a_heading(tmp_path, last):
    text = f"# Memory\n\n{topics(30)}"
    (found,) = findings(workspace(tmp_path / "cr", text.replace("\n", "\r") + last))
    assert "seedling" not in repr((found.message, found.details, found.data))
    assert "lone CR" in found.details[0]
    assert [it.title for it in Markdown("# One\rbody\r## Two\r" + last).sections] == ["One", "Two"]


@pytest.mark.parametrize(
    ("heading", "stalled"), [("Promoted From Short-Term Memory", False), ("Consolidated Memory", True)]
)
def test_dreaming_evicts_only_its_promoted_sections(tmp_path, heading, stalled):
    entries = "".join(f"<!-- openclaw-memory-promotion:k{n} -->\n- Promoted fact {n}.\n" for n in range(200))
    root = workspace(tmp_path, f"# Memory\n\n## {heading} (2026-12-20)\n\n{entries}")
    assert [it.data["cause"] for it in findings(root)] == ["dreaming"] * stalled
