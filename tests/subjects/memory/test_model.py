from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import WORKSPACE, write

from evolvelint.engine.discovery import Discovery
from evolvelint.engine.registry import Registry
from evolvelint.engine.workspace import Workspace, with_contents
from evolvelint.formats.markdown import Markdown
from evolvelint.subjects.memory.files import Memory
from evolvelint.subjects.memory.references import relinked
from evolvelint.subjects.memory.repeats import find_repeats


def memory_of(root, files):
    workspace = Workspace(write(root, files))
    Discovery(Registry(autoload=False), {}).classify(workspace)
    return Memory(workspace)


def kinds(root, expected, others):
    memory = memory_of(root, dict.fromkeys([*expected, *others], "Text.\n"))
    return {file.path: file.kind for file in memory.files}


def test_what_is_memory_in_openclaw(tmp_path):
    expected = {
        "MEMORY.md": "main",
        "memory/MEMORY.md": "main",
        "memory/2026-03-05.md": "daily",
        "memory/kiln-2026-03-05.md": "daily",
        "memory/glazes.md": "note",
        "memory/research/2026-03-05.md": "note",
        "memory/feedback/tone.md": "typed",
        "memory/archive/2026-03.md": "archive",
        "memory/state.json": "data",
    }
    others = [
        "SOUL.md",
        "docs/a.md",
        *(f"memory/{name}/a.md" for name in ("backups", "evolution", "dreaming", ".dreams")),
    ]
    assert kinds(tmp_path, expected, others) == expected


def test_what_is_memory_in_a_claude_code_folder(tmp_path):
    expected = {"MEMORY.md": "main", "oven_2026-04-11.md": "typed", "areas/a.md": "note", "archive/a.md": "archive"}
    assert kinds(tmp_path, expected, ["README.md", "backups/MEMORY_1.md"]) == expected


@pytest.mark.parametrize("line", ["type: project", "metadata:\n  type: project"])
def test_the_type_is_read_in_both_shapes(tmp_path, line):
    assert memory_of(tmp_path, {"MEMORY.md": "", "a.md": f"---\n{line}\n---\n"}).file("a.md").type == "project"


@pytest.mark.parametrize(
    ("written", "status", "path"),
    [
        ("[a](memory/my%20plan.md#top)", "found", "memory/my plan.md"),
        ("[a](memory/my plan.md)", "found", "memory/my plan.md"),
        ("`kiln_log.md`", "found", "memory/kiln_log.md"),
        ("`~/.openclaw/workspace/memory/kiln_log.md`", "found", "memory/kiln_log.md"),
        ("[[kiln-log|the log]]", "found", "memory/kiln_log.md"),
        ("[a](notes/Kiln_Log.md)", "elsewhere", "notes/Kiln_Log.md"),
        ("`memory/gone.md`", "missing", "memory/gone.md"),
        ("`memory/YYYY-MM-DD.md`", "unknown", None),
        ("`/etc/notes.md`", "unknown", None),
        ("[a](../other/notes.md)", "unknown", None),
        ("[a](submodule/notes.md)", "unknown", None),
    ],
)
def test_where_a_reference_leads(tmp_path, written, status, path):
    (tmp_path / "submodule").mkdir()
    text = f"{written} [web](https://example.org/a.md) `git add a/b.md`\n```\n[code](c.md)\n```\n"
    files = {**WORKSPACE, "MEMORY.md": text, "memory/my plan.md": "", "memory/kiln_log.md": ""}
    main = memory_of(tmp_path, files).file("MEMORY.md")
    assert [main.resolve(reference)[:2] for reference in main.references] == [(status, path)]


@pytest.mark.parametrize(
    ("text", "is_index"),
    [
        ("# Index\n- [A](a.md) — one\n- [[b]]\n- A remark\n", True),
        ("# Memory\n- Likes tea.\n- Keeps bees.\n- See [the plan](plan.md).\n", False),
        ("- [A](https://example.org/a.md)\n", False),
    ],
)
def test_index_or_prose(tmp_path, text, is_index):
    assert memory_of(tmp_path, {"MEMORY.md": text}).file("MEMORY.md").is_index == is_index


def test_entries_know_their_dates_and_markers(tmp_path):
    text = "## Labels (2026-03-02)\n- **2026-03-09**: Repotted\n  - ferns\n<!-- openclaw:dreaming:rem:end -->\n"
    main = memory_of(tmp_path, {"MEMORY.md": text}).file("MEMORY.md")
    around = [(it.kind, it.dated and it.dated.first, it.leads) for it in main.entries_at(text.index("ferns"))]
    assert around == [("item", None, False), ("item", date(2026, 3, 9), True), ("section", date(2026, 3, 2), False)]
    assert [marker[:2] for marker in main.markers] == [("end", "rem")]


def test_links_follow_text_that_moves():
    text = "[a](a.md) [b](../docs/) [c](<x y.md> 'T') [d](/abs.md) [e](../../out.md) `[f](f.md)` [[g]]"
    assert relinked(Markdown(text), "memory/n.md", "memory/archive/n.md") == (
        "[a](../a.md) [b](../../docs/) [c](<../x y.md> 'T') [d](/abs.md) [e](../../../out.md) `[f](f.md)` [[g]]"
    )


PARTS = [
    *"\n\n\n []()`#/.\\%~a界\0",
    "- ",
    "## ",
    "](",
    "[[",
    "]]",
    "a.md",
    "..",
    "2026-03-05",
    "- " + "same " * 8 + "\n",
]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(text=st.lists(st.sampled_from(PARTS), max_size=40).map("".join))
def test_any_text_gives_spans_in_range(tmp_path_factory, text):
    workspace = with_contents(Workspace(tmp_path_factory.getbasetemp() / "absent"), {"MEMORY.md": text.encode()})
    Discovery(Registry(autoload=False), {}).classify(workspace)
    main = Memory(workspace).file("MEMORY.md")
    for found in (*main.entries, *main.references, *find_repeats(main.markdown)):
        assert 0 <= found.start < found.end <= len(text)
    assert all(main.resolve(reference).status for reference in main.references)
    assert relinked(main.markdown, "MEMORY.md", "memory/a.md").count("\n") == text.count("\n")
