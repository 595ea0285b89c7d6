import os
from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import WORKSPACE, commit_all, git, snapshot, write

import evolvelint
from evolvelint.testing import lint

NOW = datetime(2026, 12, 25, 12, tzinfo=UTC)
OLD_NOTE = {"memory/2026-01-01.md": "Fired.\n"}


def found(files, rule, **arguments):
    return [(it.path, it.line) for it in lint(files, **arguments) if it.rule == rule]


@pytest.mark.parametrize(
    "line",
    [
        "... (rest unchanged)",
        "[Rest of the file remains unchanged]",
        "<!-- existing content unchanged -->",
        "// ... existing content ...",
        "[existing content here]",
        "*(Previous entries omitted for brevity)*",
        "- ... everything else stays the same",
        "(rest of MEMORY.md unchanged)",
        "- (other sections unchanged)",
        "（其余内容保持不变）",
        "[REST OF FILE OMITTED]",
        "[existing sections preserved]",
        "<!-- rest of file remains as is -->",
        "[...truncated, read MEMORY.md for full content...]",
    ],
)
def test_stubs(line):
    assert found({"MEMORY.md": f"# Memory\n\n{line}\n"}, "memory-damage") == [("MEMORY.md", 3)]


@pytest.mark.parametrize("line", ['Never write "rest unchanged"', "Prices unchanged", "Unchanged", "- 其他不变"])
def test_not_stubs(line):
    assert not found({"MEMORY.md": f"# Memory\n\n{line}\n"}, "memory-damage")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_encodings_give_the_same_findings(encoding):
    text = "---\nexpires: 2026-01-01\n---\n<<<<<<< HEAD\n\nSee `scripts/gone.sh`, as of yesterday\n"
    findings = lint(WORKSPACE | {"memory/feedback/a.md": text.encode(encoding)}, select=["memory-*"])
    assert [(it.rule, it.line) for it in findings] == [
        ("memory-frontmatter", 1),
        ("memory-expired", 2),
        ("memory-damage", 4),
        ("memory-drift", 6),
        ("memory-drift", 6),
    ]


def test_daily_notes_are_archived_by_default_only_in_the_typed_layout():
    rule, expected = "memory-daily-archive", [("memory/2026-01-01.md", 1)]
    assert not found(WORKSPACE | OLD_NOTE, rule)
    assert not found(WORKSPACE | OLD_NOTE, rule, select=["memory-*"])
    assert found(WORKSPACE | OLD_NOTE, rule, options={f"{rule}.keep_days": 90}) == expected
    assert found(WORKSPACE | OLD_NOTE | {"memory/user/role.md": "Potter\n"}, rule) == expected


def test_a_long_chain_of_linked_notes_moves_in_one_run(tmp_path):
    days = [date(2026, 1, 1) + timedelta(number) for number in range(41)]
    notes = {f"{day}.md": f"[Before]({max(day - timedelta(1), days[0])}.md)\n".encode() for day in days}
    write(tmp_path, WORKSPACE | {f"memory/{name}": text for name, text in notes.items()})
    assert not evolvelint.fix(tmp_path, level=1, select=["memory-daily-archive"], now=NOW).findings
    assert snapshot(tmp_path / "memory") == {f"archive/{name}": text for name, text in notes.items()}


def test_an_ambiguous_expiry_is_skipped_aloud(tmp_path):
    write(tmp_path, WORKSPACE | {"memory/project/a.md": "---\nexpires: 01/02/2026\n---\n"})
    result = evolvelint.check(tmp_path, select=["memory-expired"], now=NOW)
    assert not result.findings
    assert [(it.path, "not a full date" in it.reason) for it in result.skipped] == [("memory/project/a.md", True)]


def test_created_follows_a_rename(tmp_path):
    text = "---\nname: Role\ndescription: Potter\ntype: user\n---\n"
    commit_all(write(tmp_path, WORKSPACE | {"memory/user/a.md": text}), date="2026-03-05T12:00:00Z")
    git(tmp_path, "mv", "memory/user/a.md", "memory/user/role.md")
    commit_all(tmp_path, date="2026-06-01T12:00:00Z")
    assert not evolvelint.fix(tmp_path, level=1, select=["memory-frontmatter"]).findings
    assert 'created: "2026-03-05"\n' in (tmp_path / "memory/user/role.md").read_text()


def test_a_path_that_git_ignores_is_not_gone(tmp_path):
    memory = "Use `scripts/private/a.sh` and `scripts/b.sh`\n"
    commit_all(write(tmp_path, WORKSPACE | {"MEMORY.md": memory, ".gitignore": "private/\n"}))
    assert [it.subject for it in evolvelint.check(tmp_path, select=["memory-drift"]).findings] == ["scripts/b.sh"]


def test_a_persons_own_notes_beside_the_index_are_left_alone():
    notes = {f"Contacts/{number}.md": "---\ntype: contact\n---\n- [ ] Call tomorrow\n" for number in range(60)}
    files = {"MEMORY.md": "- [One](Contacts/1.md)\n", "Home.md": "# Home\n", "project_kiln.md": "Cone 6\n", **notes}
    assert {it.path for it in lint(files)} == {"project_kiln.md"}


def test_many_unlisted_files_are_one_finding(tmp_path):
    write(tmp_path, {"MEMORY.md": "# Index\n", **{f"topic{number}.md": "Fact\n" for number in range(30)}})
    [finding] = evolvelint.check(tmp_path, select=["memory-index"]).findings
    assert "30 topic files" in finding.message
    assert not evolvelint.fix(tmp_path, level=1, select=["memory-index"]).findings
    assert (tmp_path / "MEMORY.md").read_text().count("\n- [topic") == 30


def test_one_file_is_judged_against_the_whole_index(tmp_path):
    write(tmp_path, {"MEMORY.md": "- [A](a.md)\n- [Gone](gone.md)\n", "a.md": "A\n", "b.md": "B\n", "c.md": "C\n"})
    assert [it.path for it in evolvelint.check(tmp_path / "b.md", select=["memory-index"]).findings] == ["b.md"]


PIECES = [
    *("\n", "\r\n", "\n\n", "\r", " ", "- ", "- [ ] ", "## ", "```\n", "`", "---\n", "\0", "字", "a" * 90, "[", "]("),
    *("<<<<<<< a", ">>>>>>> b", "... rest unchanged", "<!-- openclaw-memory-promotion:k -->", "User: ", "AI: "),
    *("<!-- openclaw:dreaming:rem:end -->", "2026-03-05", "yesterday", "昨天", "999 weeks ago", "`memory/x.md`"),
    *("[a](a.md)", "[b](memory/2026-01-01.md)", "expires: ", "ttl_days: 3\n", "created: 2026-01-01\n", "type: ", "{}"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@settings(derandomize=True, max_examples=120, deadline=None)
@given(texts, texts)
def test_no_text_crashes_a_rule_or_a_fixer(one, other):
    files = {"MEMORY.md": one + one, "memory/project/a.md": f"---\n{other}\n---\n{one}", "memory/2026-01-01.md": other}
    files |= {"memory/feedback/b.md": other, "memory/log.jsonl": other}
    for finding in lint(WORKSPACE | files, select=["memory-*"]):
        assert 1 <= finding.line <= files[finding.path].count("\n") + 1


@pytest.mark.parametrize(
    ("path", "gone"),
    [
        ("skills/glaze/SKILL.md", True),
        ("projects/shed/README.md", True),
        ("docs/plan.md", True),
        ("projects/kiln/README.md", False),
        ("notes/firing.md", False),
        ("potters.org/guide.md", False),
    ],
)
def test_a_path_is_gone_unless_the_same_file_stands_elsewhere(path, gone):
    others = dict.fromkeys(["skills/wheel/SKILL.md", "README.md", "done/kiln/README.md", "done/firing.md"], "Text.\n")
    files = {**WORKSPACE, **others, "MEMORY.md": f"# Memory\n\nSee `{path}`.\n"}
    assert found(files, "memory-drift") == [("MEMORY.md", 3)] * gone


@pytest.mark.parametrize(
    ("text", "pasted"),
    [
        ("User: Is it dry?\nAssistant: Not yet.\n", True),
        ("**User:** Is it dry?\n\n**Assistant:** Not yet.\n", True),
        ("- User: Ada\n- Assistant: Claw\n", False),
        ("User: Ada\n", False),
    ],
)
def test_one_exchange_is_a_conversation(text, pasted):
    files = {**WORKSPACE, "memory/feedback/a.md": text}
    assert found(files, "memory-misplaced") == [("memory/feedback/a.md", 1)] * pasted


@pytest.mark.parametrize(
    ("line", "fixed"),
    [
        ("Yesterday's firing failed.", "2026-03-04's firing failed."),
        ("他说昨天下雨了", "他说2026-03-04下雨了"),
        ("明天一起去", "2026-03-06一起去"),
        ("目前天气很好，上周一下雨", "目前天气很好，上周一下雨"),
    ],
)
def test_relative_dates_among_other_words(tmp_path, line, fixed):
    routine = "# Memory\n\nRead yesterday's log first.\n\n## 2026-03-05\n"
    write(tmp_path, {**WORKSPACE, "MEMORY.md": routine + line})
    assert not evolvelint.fix(tmp_path, level=2, approve=lambda fix: True, select=["memory-drift"]).findings
    assert (tmp_path / "MEMORY.md").read_text() == routine + fixed


def test_an_index_of_one_entry_may_have_an_introduction(tmp_path):
    topic = "---\nname: a\ndescription: A\ntype: user\n---\n"
    write(tmp_path, {"MEMORY.md": "# Index\n\nWhat I know.\n\n- [A](a.md)\n", "a.md": topic, "b.md": topic})
    assert [(it.rule, it.path) for it in evolvelint.check(tmp_path).findings] == [("memory-index", "b.md")]


def test_typed_folders_are_judged_without_an_index(tmp_path):
    write(tmp_path, {"memory/feedback/a.md": "Be brief.\n"})
    assert [it.rule for it in evolvelint.check(tmp_path).findings] == ["memory-frontmatter"]


def test_capacity_archives_plain_notes_too(tmp_path):
    notes = {f"memory/{name}.md": f"---\nupdated: 2026-0{n}-01\n---\n" for n, name in enumerate(["todos", "a", "b"], 1)}
    write(tmp_path, WORKSPACE | notes)
    evolvelint.fix(tmp_path, level=2, approve=lambda fix: True, options={"memory-capacity.max_entries": 2})
    assert [path.name for path in (tmp_path / "memory/archive").iterdir()] == ["a.md"]


def test_a_run_on_one_file_lists_no_folder_beyond_memory(tmp_path, monkeypatch):
    text = "# Memory\n\nSee `memory/moved.md` and `memory/gone.md`.\n"
    write(tmp_path, {**WORKSPACE, "MEMORY.md": text, "memory/old/moved.md": "Here.\n", "vendor/a/b.md": "Far.\n"})
    listed, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: listed.append(str(path)) or scandir(path))
    assert [it.subject for it in evolvelint.check(tmp_path / "MEMORY.md").findings] == ["memory/gone.md"]
    assert {name for path in listed for name in ("old", "vendor") if f"/{name}" in path} == {"old"}


def test_what_a_saved_chat_holds_twice_is_not_damage():
    twice = "## Briefing\n- The kiln is due for a service this week.\n\n## Reply\nNoted.\n\n" * 2
    head = "# Session: 2026-03-05 09:00:00 UTC\n\n- **Session Key**: agent:main:main\n\n"
    files = WORKSPACE | {"memory/2026-03-05-kiln.md": head + twice, "memory/2026-03-06.md": twice}
    assert found(files, "memory-damage", options={"memory-damage.note_repeats": True}) == [("memory/2026-03-06.md", 7)]
    assert found(files, "memory-damage") == []


@pytest.mark.parametrize("path", ["memory/feedback/tone.json", "memory/reference/drafts/post.md"])
def test_a_folder_that_only_has_a_type_for_its_name_is_not_the_typed_layout(path):
    files = WORKSPACE | OLD_NOTE | {path: "{}\n"}
    assert not found(files, "memory-daily-archive", now=NOW) + found(files, "memory-frontmatter")


def test_a_map_of_folders_is_not_pasted_code():
    tree = "```\nmemory/\n" + "".join(f"├── shelf{number}.md\n" for number in range(8)) + "```\n"
    assert not found(WORKSPACE | {"memory/user/map.md": tree}, "memory-misplaced")
    assert found(WORKSPACE | {"memory/user/map.md": tree.replace("├──", "cat")}, "memory-misplaced")


def test_a_template_in_a_typed_folder_is_no_memory():
    files = {**WORKSPACE, "memory/feedback/TEMPLATE.md": "# Title\n", "memory/feedback/tone.md": "# Tone\n"}
    assert [it.path for it in lint(files, select=["memory-frontmatter"])] == ["memory/feedback/tone.md"]


@pytest.mark.parametrize(
    ("line", "count"),
    [
        ("- Plans are in `plans/q1.md`.", 1),
        ("- Plans are in `plans/q1.md`. [score=0.8 recalls=3 source=memory/2026-01-01.md:1-2]", 0),
        ("- Wasps nest here. [score=0.8 recalls=3]\n- Plans are in `plans/q1.md`.\n- The shed was removed.", 1),
        ("- The app has `scripts/` and `notes/`.", 0),
    ],
)
def test_a_quoted_snippet_or_a_bare_folder_is_no_lost_path(line, count):
    assert len(lint({**WORKSPACE, "MEMORY.md": f"{line}\n"}, select=["memory-drift"])) == count
