"""The index pages in memory/palace/."""

from memory_support import NOW, compact, read, workspace
from openclaw_state import State
from support import WORKSPACE, commit_all, git, snapshot, write

import evolvelint

TIMELINE = "memory/palace/timeline.md"
NOTES = {
    "memory/2026-12-05.md": "## Docker trouble\n- The image would not build.\n",
    "memory/2026-12-20.md": "## 花园\n- 堆肥翻过了。\n\n## Shop project\n- Priced the jugs.\n",
}


def build(root, **options):
    named = {f"memory-palace.{name}": value for name, value in options.items()}
    result = evolvelint.fix(root, level=1, select=["memory-palace"], now=NOW, options=named)
    assert (result.errors, result.findings) == ([], [])
    return result


def links(root, name):
    return [line for line in read(root, f"memory/palace/{name}.md").splitlines() if line.startswith("- ")]


def test_pages_hold_links_and_labels_and_a_second_run_changes_nothing(tmp_path):
    root = workspace(tmp_path, "## 2026-12-10 Kiln [new]\n- Arrived.\n", files=NOTES)
    before = snapshot(root)
    assert not [it for it in evolvelint.check(root).findings if it.rule == "memory-palace"]
    build(root, topics={"Garden work": ["堆肥"]})
    assert links(root, "timeline") == [
        "- [2026-12-05: Docker trouble](../2026-12-05.md)",
        "- [2026-12-10: Kiln new](../../MEMORY.md#2026-12-10-kiln-new)",
        "- [2026-12-20: 花园; Shop project](../2026-12-20.md)",
    ]
    assert links(root, "technology") == ["- [2026-12-05: Docker trouble](../2026-12-05.md#docker-trouble)"]
    assert links(root, "projects") == ["- [2026-12-20: Shop project](../2026-12-20.md#shop-project)"]
    assert links(root, "garden-work") == ["- [2026-12-20: 花园](../2026-12-20.md#花园)"]
    assert build(root, topics={"Garden work": ["堆肥"]}).run_id is None
    assert not evolvelint.check(root, select=["memory-index", "memory-damage"]).findings
    evolvelint.undo(root)
    assert snapshot(root) == before


def test_what_the_owner_added_stays(tmp_path):
    build(root := workspace(tmp_path, "", files=NOTES))
    page = read(root, TIMELINE).replace("Docker trouble](../2026-12-05.md)", "Bad day](../2026-12-05.md) again\nMine.")
    own = "---\nkeywords: [jugs]\n---\nMy own words."
    write(root, {TIMELINE: f"{page}- [Gone](../gone.md)\n".replace("\n", "\r\n"), "memory/palace/pottery.md": own})
    write(root, {"memory/2026-12-07.md": "- Glazed jugs.\n"})
    for name in NOTES:
        (root / name).unlink()
    build(root)
    assert read(root, TIMELINE).splitlines()[3:] == [
        "- [2026-12-05: Bad day](../2026-12-05.md) again",
        "Mine.",
        "- [2026-12-07](../2026-12-07.md)",
        "<!-- palace: end -->",
        "- [Gone](../gone.md)",
    ]
    assert read(root, "memory/palace/pottery.md").startswith(own)
    assert links(root, "pottery") == ["- [2026-12-07](../2026-12-07.md)"]


def test_links_follow_a_note_into_the_archive(tmp_path):
    root = workspace(tmp_path, "", files={"memory/2026-01-05.md": "## Docker trouble\n- Again.\n"})
    compact(root, select=("memory-palace", "memory-daily-archive"))
    assert links(root, "timeline") == ["- [2026-01-05: Docker trouble](../archive/2026-01-05.md)"]
    assert build(root).run_id is None


def test_a_page_shows_no_heading_that_is_distrusted_or_more_private_than_itself(home):
    state = State(home / ".openclaw", root := write(home / "work", WORKSPACE | NOTES))
    state.agent_adds("memory/2026-12-21.md", "## Planted order\n", tainted=True)
    commit_all(write(root, {".gitignore": "memory/2026-12-20.md\n"}))
    build(root)
    assert len(links(root, "timeline")) == 2
    assert git(root, "check-ignore", TIMELINE, "memory/palace/technology.md").split() == [TIMELINE]
    write(root, {"memory/2026-12-22.md": "## Docker secrets\n- Kept close.\n"})
    (root / "memory/2026-12-22.md").chmod(0o600)
    assert build(root).run_id is None
