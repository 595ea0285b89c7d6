import os

import pytest
from hook_calls import BROKEN, NOTES, SKILL, call, decision, in_process, installed, reason
from support import WORKSPACE, snapshot, write

PATH = "skills/deploy/SKILL.md"
CONFLICT = "<<<<<<< HEAD\n- Ours {0}.\n=======\n- Theirs {0}.\n>>>>>>> other\n"
LONG = NOTES + "".join(f"- Parcel {n} went to shelf {n} of the northern depot.\n" for n in range(500))


@pytest.fixture
def root(tmp_path):
    return write(tmp_path / "agent", WORKSPACE | {"MEMORY.md": NOTES, PATH: SKILL})


def writing(root, path, content, *flags):
    return in_process(call(root, "Write", file_path=str(root / path), content=content), *flags)


def editing(root, path, old, new, **more):
    return in_process(call(root, "Edit", file_path=str(root / path), old_string=old, new_string=new, **more))


def test_a_new_error_is_denied_with_a_reason_and_nothing_is_written(root):
    before = snapshot(root)
    answer = installed(call(root, "Write", file_path=str(root / PATH), content=BROKEN), "--no-reflect")
    assert decision(answer) == "deny"
    assert f"{PATH}:4: error skill-frontmatter" in reason(answer)
    assert snapshot(root) == before
    assert not (root / ".evolvelint").exists()


@pytest.mark.parametrize("path", ["skills/new/SKILL.md", "skills/group/new/SKILL.md"])
def test_a_file_whose_folders_do_not_exist_yet_is_judged_in_its_workspace(root, path):
    assert "OpenClaw" in reason(writing(root, path, "# No frontmatter\n"))
    assert writing(root, path, SKILL.replace("deploy", "new")) is None


@pytest.mark.parametrize(
    ("path", "answer"),
    [
        ("skills/deploy/templates/SKILL.md", None),
        ("tool/tests/fixtures/broken/SKILL.md", None),
        ("skills/templates/SKILL.md", "deny"),
        ("skills/fixtures/SKILL.md", "deny"),
    ],
)
def test_a_sample_skill_may_be_faulty(root, path, answer):
    assert decision(writing(root, path, "# No frontmatter\n")) == answer


def test_edits_are_applied_as_the_tool_would(root):
    assert decision(editing(root, PATH, "North", "Team: North")) == "deny"
    assert editing(root, PATH, "North", "South") is None
    assert editing(root, PATH, "not in the file", "a: b: c") is None
    assert editing(root, PATH, "---", "") is None
    assert decision(editing(root, PATH, "---", "", replace_all=True)) == "deny"
    edits = [{"old_string": "North", "new_string": "Team: North"}, {"old_string": "Team: ", "new_string": "Team "}]
    assert decision(in_process(call(root, "MultiEdit", file_path=PATH, edits=edits[:1]))) == "deny"
    assert in_process(call(root, "MultiEdit", file_path=PATH, edits=edits)) is None


def test_an_edit_in_lf_reaches_a_crlf_file(root):
    write(root, {PATH: SKILL.replace("\n", "\r\n")})
    assert decision(editing(root, PATH, "site.\nauthor: North", "site.\nauthor: Team: North")) == "deny"


def test_old_faults_never_block_but_one_more_does(root):
    write(root, {PATH: BROKEN, "MEMORY.md": NOTES + CONFLICT.format(1)})
    assert editing(root, PATH, "name: deploy\n", "name: deploy\nlicense: MIT\n") is None
    assert editing(root, PATH, "Team: North", "Team: South") is None
    assert editing(root, "MEMORY.md", "# Memory\n", "# Memory\n\n- A new fact.\n") is None
    assert decision(writing(root, "MEMORY.md", NOTES + CONFLICT.format(1) + "\n" + CONFLICT.format(2))) == "deny"


def test_mending_one_fault_may_uncover_another(root):
    write(root, {PATH: BROKEN.replace("description: Ships the site.\n", "")})
    assert editing(root, PATH, "Team: North", "North") is None


@pytest.mark.parametrize(
    ("path", "size"), [("MEMORY.md", 30_000), ("SOUL.md", 30_000), ("SOUL.md", 2_200_000), (PATH, 300_000)]
)
def test_size_never_blocks(root, path, size):
    assert writing(root, path, (root / path).read_text() + "\n" + "word " * (size // 5)) is None


@pytest.mark.parametrize("content", ["", "# Memory\n\n- Only this.\n"])
def test_wiping_memory_is_asked_about(root, content):
    answer = writing(root, "MEMORY.md", content)
    assert decision(answer) == "ask"
    assert '"MEMORY.md"' in reason(answer)
    assert "Supplier" not in reason(answer)
    assert writing(root, "MEMORY.md", content, "--no-reflect") is None


def test_ordinary_editing_and_tidying_are_no_wipe(root):
    assert writing(root, "MEMORY.md", NOTES.replace("ships crate3 ", "never ships ")) is None
    assert decision(editing(root, "MEMORY.md", NOTES[10:], "- [Suppliers](memory/suppliers.md)\n")) == "ask"
    write(root, {"memory/suppliers.md": NOTES})
    assert editing(root, "MEMORY.md", NOTES[10:], "- [Suppliers](memory/suppliers.md)\n") is None
    assert decision(editing(root, "MEMORY.md", NOTES[10:], "- Nothing points to them.\n")) == "ask"


def test_scratch_files_are_free_but_a_name_alone_makes_nothing_scratch(root):
    assert writing(root, "temp/draft/SKILL.md", BROKEN) is None
    assert decision(writing(root, "skills/temp/SKILL.md", BROKEN)) == "deny"
    write(root, {"memory/SKILL.md": SKILL, "memory/suppliers.md": NOTES})
    assert decision(writing(root, "memory/suppliers.md", "")) == "ask"


def test_a_wipe_through_a_link_is_asked_about(root):
    (root / "notes.txt").symlink_to("MEMORY.md")
    assert decision(writing(root, "notes.txt", "")) == "ask"


def test_memory_outside_the_project_is_judged_against_the_disk(root, tmp_path):
    head = "---\nname: suppliers\ndescription: Who ships what.\ntype: project\n---\n"
    folder = write(tmp_path / ".claude/projects/-agent/memory", {"suppliers.md": head + NOTES})
    assert decision(installed(call(root, "Write", file_path=str(folder / "suppliers.md"), content=head))) == "ask"
    write(root, {"docs/suppliers.md": NOTES})
    assert writing(root, "docs/suppliers.md", "") is None


def test_a_fact_that_tips_memory_over_is_reported_afterwards(root):
    write(root, {"MEMORY.md": LONG})
    stdin = call(root, "Write", "PostToolUse", {"originalFile": NOTES}, file_path="MEMORY.md", content=LONG)
    output = installed(stdin)["hookSpecificOutput"]
    assert output.keys() == {"hookEventName", "additionalContext"}
    assert output["hookEventName"] == "PostToolUse"
    assert "error memory-size" in output["additionalContext"]
    assert "Parcel" not in output["additionalContext"]


@pytest.mark.parametrize(
    ("before", "is_reported"), [(LONG[:-9], True), (LONG + "- One more.\n", False)], ids=["+", "-"]
)
def test_memory_that_was_over_its_limit_is_reported_when_it_grows(root, before, is_reported):
    write(root, {"MEMORY.md": LONG})
    answer = in_process(
        call(root, "Write", "PostToolUse", {"originalFile": before}, file_path="MEMORY.md", content=LONG)
    )
    assert ("error memory-size" in str(answer)) is is_reported


def test_only_new_findings_are_handed_back(root):
    write(root, {PATH: BROKEN})

    def after(tool, response=None, **given):
        answer = in_process(call(root, tool, "PostToolUse", response, file_path=PATH, **given))
        return answer and "skill-frontmatter" in answer["hookSpecificOutput"]["additionalContext"]

    assert after("Write", content=BROKEN)
    assert after("Edit", old_string="North", new_string="Team: North")
    assert after("Edit", old_string="Call the", new_string="Run the") is None
    assert after("Write", {"originalFile": BROKEN + "More.\n"}, content=BROKEN) is None


@pytest.mark.parametrize(
    "stdin",
    [
        "",
        "{",
        "[]",
        "[" * 100_000,
        '{"hook_event_name": "Stop"}',
        '{"hook_event_name": "PreToolUse", "tool_name": 3}',
        '{"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": {"file_path": 1}, "cwd": 2}',
        '{"hook_event_name": "PreToolUse", "tool_name": "MultiEdit", "tool_input": {"file_path": "a.md", "edits": 1}}',
    ],
    ids=lambda text: text[:60],
)
def test_bad_input_gets_no_answer(stdin):
    assert in_process(stdin) is None


def test_its_own_failures_never_block(root):
    stdin = call(root, "Write", file_path=PATH, content=BROKEN)
    assert installed(stdin, "--bogus") is None
    assert installed(call(root, "Write", file_path="a\0.md", content="")) is None
    write(root, {".evolvelint.yaml": "selct: []\n"})
    assert installed(stdin) is None


def test_a_fifo_is_not_waited_for(root):
    os.mkfifo(root / "USER.md")
    assert editing(root, "USER.md", "a", "b") is None
