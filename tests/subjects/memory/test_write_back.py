"""An agent that saves a stale copy of MEMORY.md over a fix or an undo."""

from collections import Counter
from datetime import timedelta

import pytest
from memory_support import NOW, backups, compact, lines_of, reachable, read, topics, workspace
from support import snapshot, write

import evolvelint

RULES = ("memory-size", "memory-index", "memory-backups")


def log(days, month=1):
    return "".join(
        f"## 2026-{month:02}-{day:02}\n- Fired load {month}.{day}, see [it](docs/kiln.md).\n\n" for day in days
    )


def numbered(line, count):
    return "".join(line.format(n) for n in range(count))


SHAPES = {
    "sections": ("openclaw", f"# Memory\n\n{topics(30)}{log(range(1, 9))}"),
    "many sections": ("openclaw", f"# Memory\n\n{topics(500, 300)}"),
    "one list": ("openclaw", "# Memory\n" + numbered("- Batch {} was sieved twice and fired slowly.\n", 600)),
    "dated bullets": ("openclaw", "# Memory\n## Log\n" + numbered("- 2026-02-03: mended net number {}.\n", 700)),
    "table": (
        "openclaw",
        "# Memory\n## Stock\n| a | b |\n|--|--|\n" + numbered("| jar {} | on the top shelf |\n", 900),
    ),
    "nested": ("openclaw", "# Memory\n## Garden\n" + topics(30).replace("## Bed", "### Bed")),
    "repeats": ("openclaw", f"# Memory\n\n{topics(15)}{topics(15)}"),
    "crlf": ("openclaw", f"# Memory\n\n{topics(30)}{log(range(1, 9))}".replace("\n", "\r\n")),
    "index": ("claude-code", "# Index\n" + numbered("- [Note {0}](n{0}.md) - about {0}\n", 230)),
}


def start(root, shape):
    host, text = SHAPES[shape]
    files = {f"n{n}.md": "A note.\n" for n in range(230)} if shape == "index" else {"docs/kiln.md": "Kiln\n"}
    return workspace(root, text, host, files), text


def doubled(root):
    """The facts that a search would find more than once."""
    texts = (read(root, path) for path in snapshot(root) if path.endswith(".md"))
    facts = Counter(line for text in texts for line in text.splitlines() if line.startswith(("- ", "| jar")))
    return [line for line, count in facts.items() if count > 1]


@pytest.mark.parametrize("shape", SHAPES)
def test_old_text_saved_again_is_not_moved_twice(tmp_path, shape):
    root, text = start(tmp_path, shape)
    compact(root, select=RULES)
    once = snapshot(root)
    write(root, {"MEMORY.md": text})
    result = compact(root, NOW + timedelta(days=1), select=RULES)

    assert {**snapshot(root), "MEMORY.md": ""} == {**once, "MEMORY.md": ""}
    assert not doubled(root)
    assert lines_of(text) <= reachable(root)
    assert not [it for it in result.findings if it.severity == "error"]


def test_lines_added_to_the_old_text_are_kept_once(tmp_path):
    root, text = start(tmp_path, "sections")
    compact(root)
    edited = text.replace("seedling 3 on the north bench.\n", "seedling 3 on the north bench.\n- NEW\n")
    edited = edited.replace("## 2026-01-04\n", "## 2026-01-04\n- Cracked a shelf.\n") + log([20])
    edited = "".join(f"{piece}- Watered bed {n}.\n" for n, piece in enumerate(edited.split("- NEW\n")))
    write(root, {"MEMORY.md": edited})
    compact(root)
    assert not doubled(root)
    assert lines_of(edited) <= reachable(root)


def test_the_same_words_on_another_day_are_archived_too(tmp_path):
    root = workspace(tmp_path, f"# Memory\n\n## 2026-01-01\n- Swept.\n\n{topics(30)}")
    compact(root)
    write(root, {"MEMORY.md": f"{read(root)}\n## 2026-01-02\n- Swept.\n\n{topics(9, first=50)}"})
    compact(root)
    assert read(root, "memory/archive/2026-01.md").count("- Swept.") == 2


@pytest.mark.parametrize("shape", [shape for shape in SHAPES if shape != "repeats"])
def test_compacted_text_saved_after_an_undo_gets_its_archives_back(tmp_path, shape):
    root, text = start(tmp_path, shape)
    compact(root, select=RULES)
    compacted = read(root)
    evolvelint.undo(root)
    write(root, {"MEMORY.md": compacted + "- Written since.\n"})

    (finding,) = [it for it in evolvelint.check(root, select=["memory-index"]).findings if it.path == "MEMORY.md"][:1]
    assert shape == "index" or (finding.severity, finding.data["kind"]) == ("error", "stranded")
    result = compact(root, select=RULES)
    assert lines_of(text) | {"- Written since."} <= reachable(root)
    assert not doubled(root)
    assert not [it for it in result.findings if it.rule == "memory-index"]


def test_text_that_an_undo_took_from_an_existing_archive_comes_back(tmp_path):
    root, _ = start(tmp_path, "sections")
    compact(root)
    grown = read(root) + "\n" + "".join(f"- 2026-01-20: sold bowl number {n}.\n" for n in range(200))
    write(root, {"MEMORY.md": grown})
    compact(root)
    compacted = read(root)
    evolvelint.undo(root)
    write(root, {"MEMORY.md": compacted})
    compact(root, select=RULES)
    assert lines_of(grown) <= reachable(root)
    assert not doubled(root)


@pytest.mark.parametrize("restored", [False, True])
def test_an_archive_that_the_owner_deleted_stays_deleted(tmp_path, restored):
    root, _ = start(tmp_path, "dated bullets")
    # An empty memory/ could be a submodule that was not cloned, and links into one are not judged.
    write(root, {"memory/2026-12-24.md": "- Swept.\n"})
    compact(root)
    if restored:
        compacted = read(root)
        evolvelint.undo(root)
        write(root, {"MEMORY.md": compacted})
        compact(root, select=RULES)
    (root / "memory/archive/2026-02.md").unlink()
    (root / "memory/archive").rmdir()
    result = compact(root, select=RULES)
    assert not (root / "memory/archive/2026-02.md").exists()
    assert [it.data["kind"] for it in result.findings] == ["dead"]


def test_a_note_saved_again_after_archiving_is_found_once(tmp_path):
    note = {"memory/2026-01-05.md": "- Fired the big kiln.\n"}
    root = workspace(tmp_path, "# Memory\n")
    for _ in range(2):
        write(root, note)
        evolvelint.fix(root, level=1, now=NOW, options={"memory-daily-archive.keep_days": 30})
        assert not (root / "memory/2026-01-05.md").exists()
    assert not doubled(root)
    assert not backups(root)
