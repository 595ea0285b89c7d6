import os
import re
from datetime import timedelta

import pytest
from memory_support import NOW, backups, compact, findings, lines_of, reachable, read, topics, workspace
from support import commit_all, snapshot

import evolvelint

SHAPES = {
    "sections": "# Memory\n\n" + topics(40),
    "one section": "# Memory\n\n## Short\n- Hello.\n\n" + topics(1, 50_000),
    "no heading": "".join(f"- Seed packet {n} lies in the second drawer.\n" for n in range(900)),
    "one paragraph": "".join(f"Seed packet {n} lies in the second drawer.\n" for n in range(900)),
    "one table": "# Memory\n\n| Packet | Drawer |\n|---|---|\n" + "".join(f"| p{n} | second |\n" for n in range(2000)),
    "one item": "# Memory\n\n- Packets\n" + "".join(f"  - Packet {n} lies in the drawer.\n" for n in range(900)),
    "nested item": "- Shed\n  - Packets\n" + "".join(f"    - Packet {n} lies in the drawer.\n" for n in range(900)),
    "comments": "".join(f"<!-- Packet {n} lies in the drawer. -->\n" for n in range(900)),
    "tiny sections": "# Memory\n\n" + "".join(f"## Packet {n}\nSecond drawer.\n\n" for n in range(1500)),
    "many titles": "".join(f"# Year {n}\n\n{topics(4, first=n * 4)}" for n in range(10)),
    "chinese": "# 记忆\n\n" + "".join(f"## 苗床 {n}\n{'薄荷长得很好🌱。' * 60}\n\n" for n in range(70)),
}


def units(text):
    return len(text.rstrip().encode("utf-16-le")) // 2


@pytest.mark.parametrize("shape", SHAPES)
def test_any_shape_ends_just_under_the_aim(tmp_path, shape):
    root = workspace(tmp_path, SHAPES[shape])
    compact(root)
    assert 14_000 < units(read(root)) <= 18_000
    assert lines_of(SHAPES[shape]) <= reachable(root)
    assert read(root, *backups(root)) == SHAPES[shape]


def test_a_split_table_keeps_its_header_in_both_files(tmp_path):
    root = workspace(tmp_path, SHAPES["one table"])
    compact(root)
    for path in ("MEMORY.md", "memory/topics/notes.md"):
        assert re.search(r"\| Packet \| Drawer \|\n\|---\|---\|\n(\| p\d+ \| second \|\n)+(\n|\Z)", read(root, path))


def test_what_is_cut_goes_first_and_rules_and_tasks_last(tmp_path):
    kept = "## House rules\n- Shoes off.\n\n## Shed\n- Never prop the door.\n\n## Spring\n- [ ] Order twine.\n\n"
    root = workspace(tmp_path, f"# Memory\n\nRead this first.\n\n{topics(25)}{kept}{topics(15, first=25)}")
    compact(root)
    text = read(root)
    assert kept in text
    assert text.startswith("# Memory\n\nRead this first.\n\n- Moved: [Bed ")
    assert [f"## Bed {n}\n" in text for n in (0, 8, 20, 30, 39)] == [True, True, False, False, True]
    assert "- Moved: [Bed 20](memory/topics/bed-20.md)\n" in text
    assert read(root, "memory/topics/bed-20.md").endswith(topics(1, first=20).rstrip() + "\n")


@pytest.mark.parametrize(
    ("title", "stays"),
    [
        *((title, True) for title in ("👤 User Profile", "About Mira (me)", "Who I am", "用户档案", "О пользователе")),
        ("User import script", False),
    ],
)
def test_who_the_owner_is_outlasts_a_surfeit_of_rules(tmp_path, title, stays):
    person = f"## {title}\n" + "".join(f"- Mira has thrown pots in Ghent since {1980 + n}.\n" for n in range(30))
    root = workspace(tmp_path, f"# Memory\n\n{person}{topics(40).replace('## Bed', '## Rules for bed')}")
    compact(root)
    assert (person in read(root)) == stays


def test_links_to_a_heading_follow_it(tmp_path):
    contents = "".join(f"- [Bed {n}](#bed-{n})\n" for n in range(40))
    body = topics(40).replace("## Bed 21\n", "## Bed 21\nLike [the last](#bed-20), unlike [the first](#bed-0).\n")
    links = "[a]({0}MEMORY.md#bed-20) [b]({0}MEMORY.md#bed-0) [c](#bed-20) `[d]({0}MEMORY.md#bed-20)`\n"
    files = {"AGENTS.md": links.format(""), "SOUL.md": links.format(""), "memory/plan.md": links.format("../")}
    root = workspace(tmp_path, f"# Memory\n\n{contents}\n{body}", files=files | {"other/a.md": links.format("")})
    before = snapshot(root)
    compact(root)
    assert units(read(root)) <= 18_000
    for number, target in re.findall(r"\[Bed (\d+)\]\((\S*)#", read(root)):
        assert f"## Bed {number}\n" in read(root, target or "MEMORY.md")
    assert read(root).count("#bed-") == 40
    assert "(bed-20.md#bed-20), unlike [the first](../../MEMORY.md#bed-0)" in read(root, "memory/topics/bed-21.md")
    assert read(root, "AGENTS.md") == files["AGENTS.md"].replace("MEMORY.md", "memory/topics/bed-20.md", 1)
    assert read(root, "memory/plan.md") == files["memory/plan.md"].replace("../MEMORY.md", "topics/bed-20.md", 1)
    assert read(root, "SOUL.md") == read(root, "other/a.md") == links.format("")
    evolvelint.undo(root)
    assert snapshot(root) == before


def test_a_line_too_long_to_stay_moves_alone(tmp_path):
    loose = "".join(f"- Loose note {n}.\n" for n in range(200))
    root = workspace(tmp_path, f"# Memory\n\n{loose}\n{topics(8)}## Dump\nNever mind {'x' * 25_000}\n")
    compact(root)
    assert read(root) == f"# Memory\n\n{loose}- Moved: [Dump](memory/topics/dump.md)\n\n{topics(8)}"


def test_links_in_moved_text_still_resolve(tmp_path):
    moved = (
        "## Plans\n[a](docs/a%20b.md#top) ![b](memory/b.png) [c](#bed-0) [d][ref] [e](https://example.org/e) `f.md`\n"
    )
    text = f"# Memory\n\n{topics(20)}{moved}\n{topics(20, first=20)}[ref]: docs/ref.md\n"
    root = workspace(tmp_path, text)
    compact(root)
    topic = read(root, "memory/topics/plans.md")
    assert "[a](../../docs/a%20b.md#top) ![b](../b.png) [c](../../MEMORY.md#bed-0) [d][ref] " in topic
    assert "[e](https://example.org/e) `f.md`\n" in topic
    assert topic.endswith("\n[ref]: ../../docs/ref.md\n")


def test_no_existing_file_is_overwritten_and_new_ones_are_as_private_as_the_source(tmp_path):
    root = workspace(tmp_path, SHAPES["sections"], files={"memory/topics/Bed-20.md": "Mine.\n"})
    os.chmod(root / "MEMORY.md", 0o600)
    before = snapshot(root)
    compact(root)
    assert read(root, "memory/topics/Bed-20.md") == "Mine.\n"
    assert "(memory/topics/bed-20-2.md)" in read(root)
    assert {(root / path).stat().st_mode & 0o777 for path in snapshot(root).keys() - before.keys()} == {0o600}


def index(count, hook="short hook", first=0):
    lines = "".join(f"- [Note {n}](note_{n}.md) — {hook}\n" for n in range(first, first + count))
    note = "---\nname: note {0}\ndescription: Note {0}\ntype: reference\n---\nBody {0}.\n"
    return lines, {f"note_{n}.md": note.format(n) for n in range(first, first + count)}


@pytest.mark.parametrize(("count", "hook"), [(221, "short hook"), (100, "long hook " * 28)])
def test_a_claude_code_index_gets_a_sub_index(tmp_path, count, hook):
    text, notes = index(count, hook)
    root = workspace(tmp_path, text, "claude-code", notes)
    compact(root)
    after = read(root)
    assert 0.86 < max(after.count("\n") / 200, units(after) / 25_000) <= 0.9
    assert re.search(r"- Moved: \[More entries\]\(index_notes\.md\): Note \d+; .* more\n\Z", after)
    assert lines_of(text) <= reachable(root)


def grouped_index():
    groups = [index(30, first=n * 30) for n in range(8)]
    text = "# Index\n\n" + "".join(f"## Group {n}\n{lines}\n" for n, (lines, _) in enumerate(groups))
    return text, "claude-code", {path: note for _, notes in groups for path, note in notes.items()}


OLD = "".join(f"## 2026-0{n}-01 - Firing\n- Loaded {n} shelves; see [the log](AGENTS.md).\n\n" for n in range(1, 9))
TYPED = {"memory/user/me.md": "---\nname: me\ndescription: Me\ntype: user\ncreated: 2026-01-01\n---\nA potter.\n"}
LAYOUTS = {
    "prose": (f"# Memory\n\n{OLD}{topics(1)}{topics(40)}", "openclaw", {}),
    "typed folders": (f"# Memory\n\n{OLD}{topics(40)}", "openclaw", TYPED),
    "index in openclaw": (
        index(900)[0].replace("](", "](memory/"),
        "openclaw",
        {f"memory/{path}": note for path, note in index(900)[1].items()},
    ),
    "flat index": (index(260)[0], "claude-code", index(260)[1]),
    "grouped index": grouped_index(),
    "index with a log": (index(260)[0] + "\n" + OLD.replace("AGENTS", "note_1"), "claude-code", index(260)[1]),
    "prose in claude code": (f"# Memory\n\n{topics(20)}", "claude-code", {}),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_result_trips_no_other_rule(tmp_path, layout):
    root = workspace(tmp_path, *LAYOUTS[layout])
    commit_all(root)
    compact(root, select=())
    assert read(root, *backups(root)) == LAYOUTS[layout][0]
    assert [(it.rule, it.path, it.message) for it in evolvelint.check(root, now=NOW).findings] == []


@pytest.mark.parametrize("host", ["openclaw", "claude-code"])
def test_a_year_of_weekly_runs_leaves_room_for_memory(tmp_path, host):
    limits = {"bootstrap_max_chars": 6000} if host == "openclaw" else {"memory_lines": 100}
    root = workspace(tmp_path, "# Memory\n\n## Preferences\n- Metric units.\n\n", host, **limits)
    written = read(root)
    for week in range(52):
        now = NOW + timedelta(weeks=week)
        added = f"\n## {now - timedelta(days=40):%Y-%m-%d} - Week {week}\n- Weeded.\n\n{topics(3, 300, week * 3)}"
        written += added
        (root / "MEMORY.md").write_text(read(root) + added)
        assert not [it for it in compact(root, now).findings if it.severity == "error"]
    text = read(root)
    ours = [line for line in text.split("\n") if line.startswith(("- Moved", "**Archived"))]
    assert len("".join(ours)) < len(text) / 3
    assert len(ours) < text.count("\n") / 4
    assert text.count("**Archived") == 1
    assert "- Metric units." in text
    assert lines_of(written) <= reachable(root)


def test_more_of_one_section_goes_to_the_same_file(tmp_path):
    root = workspace(tmp_path, "# Memory\n\n## Jars\n", bootstrap_max_chars=2000)
    for batch in range(3):
        added = "".join(f"- Jar {batch}.{n} stands on the top shelf.\n" for n in range(60))
        (root / "MEMORY.md").write_text(read(root) + added)
        compact(root)
    assert re.findall("- Moved.*", read(root)) == ["- Moved: [More of Jars](memory/topics/jars.md)"]


def test_a_file_that_openclaw_refuses_gives_one_finding_and_is_repaired(tmp_path):
    text = "# Memory\n\n" + "".join(f"## Bed {n}\n{f'Mint {n} grows well. ' * 600}\n\n" for n in range(180))
    root = workspace(tmp_path, text)
    result = compact(root, select=("memory-size", "core-*"))
    (fix,) = result.fixes
    assert (fix.finding.severity, fix.finding.data["cause"], result.findings) == ("error", "too-large", [])
    assert lines_of(text) <= reachable(root)


def test_the_aim_is_the_room_that_other_files_leave(tmp_path):
    files = dict.fromkeys(["AGENTS.md", "SOUL.md", "IDENTITY.md"], "x" * 16_000)
    root = workspace(tmp_path, SHAPES["sections"], files=files)
    assert "OpenClaw loads 12,000" in findings(root)[0].message
    compact(root)
    assert 9000 < units(read(root)) <= 10_800


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (f"---\nnote: {'x' * 21_000}\n---\n{topics(3)}".encode(), "what cannot move is over the limit"),
        (f"<<<<<<< HEAD\n{topics(20)}=======\n{topics(20)}>>>>>>> theirs\n".encode(), "merge conflict"),
        (topics(40).encode() + b"\xff", "not valid UTF-8"),
        (topics(40).replace("\n", "\r").encode(), "lone CR"),
    ],
    ids=["frontmatter", "conflict", "encoding", "line ends"],
)
def test_it_declines_with_a_reason(tmp_path, text, reason):
    root = workspace(tmp_path, text)
    (fix,) = compact(root).fixes
    assert reason in fix.reason
    assert (root / "MEMORY.md").read_bytes() == text


def test_no_record_quotes_a_body_line(tmp_path):
    text = "# Memory\n\n" + "".join(f"**Hushword** {n} {'la ' * 9}\n---\n\n{'hushword ' * 90}\n\n" for n in range(40))
    root = workspace(tmp_path, text)
    (fix,) = compact(root).fixes
    records = [path.read_text() for path in root.glob(".evolvelint/runs/*/report.md")]
    said = [*records, fix.summary, *fix.paths, fix.finding.message, *fix.finding.details, str(fix.finding.data)]
    assert records
    assert "hushword" not in " ".join(said).lower()
