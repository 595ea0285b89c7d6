"""What a question finds, and how it is shown."""

import random
from datetime import datetime

import pytest
from support import WORKSPACE, report, run, write

from evolvelint import UsageError, recall

NOW = datetime(2026, 12, 10)
NOTES = WORKSPACE | {
    "MEMORY.md": "# Memory\n\n## Suppliers\n\n- Clay comes from Harrowgate Minerals.\n\n## Studio\n\n- Rent is 900.\n",
    "USER.md": "# User\n\n- Ines prefers oat milk.\n",
    "memory/2026-11-02.md": "# 2026-11-02\n\n- Bought a slab roller.\n- Fired the kiln to cone 6.\n",
    "memory/2026-12-09.md": "# 2026-12-09\n\n- Swept up.\n- Fired the kiln to cone 10.\n",
    "memory/archive/MEMORY-2026-03.md": "## 2026-03-04\n\n- The spare key is under the blue planter.\n",
    "memory/topics/釉料.md": "# 釉料\n\n- 青瓷釉的配方存在NAS的glaze目录里。\n\n# 其他\n\n- 申请了新的摊位。\n",
    ".learnings/ERRORS.md": "## [ERR-20260301-001] rsync\n\nThe upload failed on a full disk.\n",
}


@pytest.fixture
def root(tmp_path):
    return write(tmp_path / "studio", NOTES)


def paths(query, root, **options):
    return [hit.path for hit in recall(query, root, now=NOW, **options)]


@pytest.mark.parametrize(
    ("query", "path", "words"),
    [
        ("Who supplies the clay?", "MEMORY.md", "Harrowgate"),
        ("suppliers", "MEMORY.md", "Harrowgate"),
        ("What milk does Inés prefer?", "USER.md", "oat milk"),
        ("What did we buy?", "memory/2026-11-02.md", "slab roller"),
        ("where are the spare keys", "memory/archive/MEMORY-2026-03.md", "blue planter"),
        ("failing uploads", ".learnings/ERRORS.md", "full disk"),
        ("Harrowgaet", "MEMORY.md", "Harrowgate"),
        ("青瓷的配方在哪里？", "memory/topics/釉料.md", "青瓷釉"),
        ("瓷", "memory/topics/釉料.md", "青瓷釉"),
        ("ｎａｓ", "memory/topics/釉料.md", "NAS"),
        ("glaze目录", "memory/topics/釉料.md", "NAS"),
        ("申请", "memory/topics/釉料.md", "摊位"),
        ("kiln on 2 November 2026", "memory/2026-11-02.md", "cone 6"),
        ("the kiln in November", "memory/2026-11-02.md", "cone 6"),
        ("11月2日 kiln", "memory/2026-11-02.md", "cone 6"),
        ("What happened yesterday?", "memory/2026-12-09.md", "Swept up"),
        ("What happened in March 2026?", "memory/archive/MEMORY-2026-03.md", "spare key"),
    ],
)
def test_the_first_hit_answers(root, query, path, words):
    hit = recall(query, root, now=NOW)[0]
    assert hit.path == path and words in hit.text
    assert hit.text.split("\n") == NOTES[path].split("\n")[hit.line - 1 : hit.end_line]
    assert hit.end_line - hit.line < 3


def test_a_word_that_is_nowhere_finds_nothing(root):
    assert recall("zeppelin", root) == recall("?!", root) == recall("", root) == []


@pytest.mark.parametrize("query", ['"{}', "{} AND", "NOT {}", "text:{}", "{}*", "^{}", "NEAR({}", "-{}", "{}\0\udcff"])
def test_a_query_is_never_syntax(root, query):
    assert paths(query.format("clay"), root) == ["MEMORY.md"]


def test_any_text_can_be_indexed_and_asked_for(tmp_path):
    chance = random.Random(16)
    parts = [*'\n\n\n \r"*#-:(釉\u0301ิकि😀', "# ", "```", "---\n", "<!--", "-->"]
    parts += ["clay ", "2026-02-30", "in May 31", "x" * 700]
    for _ in range(60):
        text = "".join(chance.choices(parts, k=40))
        write(tmp_path, WORKSPACE | {"memory/a.md": text})
        hits = recall("".join(chance.choices(parts, k=8)) + " clay 釉", tmp_path, home=False)
        lines = text.replace("\r\n", "\n").split("\n")
        assert all(hit.text in "\n".join(lines[hit.line - 1 : hit.end_line]) for hit in hits)
        assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


@pytest.mark.parametrize(
    "path",
    [
        "memory/backups/MEMORY-2026-01-01.md",
        "memory/backups-2/MEMORY.md",
        "memory/old_backup/a.md",
        "memory/MEMORY.backup.md",
        "memory/a.md.bak",
        "memory/evolution/2026-01-01.md",
        "memory/dreaming/light/2026-01-01.md",
        "memory/.dreams/a.md",
        "memory/palace/timeline.md",
        "skills/a/SKILL.md",
    ],
)
def test_copies_and_records_are_not_searched(root, path):
    write(root, {path: "- A zeppelin.\n", "memory/backup-plan.md": "- Another zeppelin.\n"})
    assert paths("zeppelin", root) == ["memory/backup-plan.md"]


def test_scopes_divide_the_memory(tmp_path):
    scopes = {
        "user": ["USER.md", "memory/feedback/tone.md", "memory/user/role.md", "memory/typed.md"],
        "project": ["MEMORY.md", "memory/topics/a.md", "memory/archive/MEMORY-2026-03-01.md", ".learnings/ERRORS.md"],
        "session": ["memory/2026-01-01.md", "memory/archive/2025/2025-01-01-talk.md"],
    }
    files = {path: f"- A zeppelin in {path}.\n" for group in scopes.values() for path in group}
    write(tmp_path, WORKSPACE | files | {"memory/typed.md": "---\ntype: user\n---\nA zeppelin.\n"})
    for scope, group in scopes.items():
        assert sorted(paths("zeppelin", tmp_path, scope=scope, limit=20)) == sorted(group)


def test_a_path_narrows_the_search_if_it_holds_memory(root):
    write(root, {"skills/a/notes.txt": "", ".evolvelint.yaml": "exclude: [USER.md]\n"})
    assert paths("spare key clay", root / "memory/archive") == ["memory/archive/MEMORY-2026-03.md"]
    assert paths("clay milk", root / "skills/a") == ["MEMORY.md"]


def test_notes_are_found_without_the_files_of_a_host(tmp_path):
    write(tmp_path, {"memory/2026-01-01.md": "- A zeppelin.\n"})
    assert paths("zeppelin", tmp_path) == ["memory/2026-01-01.md"]


def test_a_project_has_the_memory_that_claude_code_keeps_in_the_home(tmp_path, home):
    project = write(tmp_path / "my.app", {"CLAUDE.md": "# App\n", ".git/HEAD": ""})
    worktree = write(tmp_path / "branch", {"CLAUDE.md": "# App\n", ".git": f"gitdir: {project}/.git/worktrees/b\n"})
    name = "".join(it if it.isalnum() else "-" for it in str(project))
    folder = write(home / ".claude/projects" / name / "memory", {"MEMORY.md": "", "db.md": "Port 5544 is staging.\n"})
    assert paths("staging", project) == paths("staging", worktree) == [str(folder / "db.md")]
    assert paths("staging", folder) == ["db.md"]
    assert paths("staging", project, home=False) == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_gives_the_same_hits(root, encoding):
    before = recall("clay 青瓷", root)
    write(root, {path: text.replace("\n", "\r\n").encode(encoding) for path, text in NOTES.items()})
    assert recall("clay 青瓷", root) == before


def test_a_long_line_is_given_in_part(root):
    write(root, {"memory/long.md": "Nothing here. " * 5000 + "The zeppelin landed. " + "Nor here. " * 5000})
    (hit,) = recall("zeppelin", root)
    assert (hit.line, hit.end_line) == (1, 1) and "zeppelin landed" in hit.text and len(hit.text) <= 1200


def test_a_link_to_moved_text_does_not_take_its_place(root):
    write(root, {"MEMORY.md": "- Moved: [Spare key](memory/topics/spare-key.md)\n"})
    assert paths("spare key", root) == ["memory/archive/MEMORY-2026-03.md"]


def test_a_credential_is_neither_shown_nor_cached(root, home):
    token = "ghp_" + "k3J9xQ7mZ2pL5vB8nW4cR6tY1uH0aS3dF7gE"
    write(root, {"memory/keys.md": f"- The zeppelin token is {token}, until May.\n"})
    (hit,) = recall("zeppelin", root)
    assert token[4:] not in hit.text and hit.text.endswith(", until May.")
    cached = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file()).lower()
    assert b"zeppelin" in cached and token[4:].lower().encode() not in cached


@pytest.mark.parametrize("options", [{"limit": 0}, {"limit": "5"}, {"scope": "users"}, {"query": "a" * 20_001}])
def test_a_bad_argument_is_refused(root, options):
    with pytest.raises(UsageError):
        recall(**{"query": "clay", "path": root} | options)


def test_the_command(root):
    done = run("memory", "recall", "spare key", cwd=root)
    assert done.stdout.startswith("memory/archive/MEMORY-2026-03.md:1-3\n    ## 2026-03-04\n\n    - The spare key")
    found = report("memory", "recall", "kiln", root, "--limit", "1")
    assert found["schema_version"] == 1
    assert [list(hit) for hit in found["hits"]] == [["path", "line", "end_line", "score", "text"]]
    assert run("memory", "recall", "--", "--zeppelin", cwd=root).stdout == "Nothing found in 7 memory files.\n"
    assert "goes in quotes" in run("memory", "recall", "spare", "key", cwd=root).stderr
    assert "findings" in report("memory", cwd=root)


def test_a_note_cannot_act_on_the_terminal(root):
    write(root, {"memory/a.md": "- zeppelin \x1b[2J\n"})
    assert "zeppelin \\x1b[2J" in run("memory", "recall", "zeppelin", cwd=root).stdout


def test_a_file_that_cannot_be_read_in_full_is_named(root):
    write(root, {"memory/gbk.md": "- 青瓷\n".encode("gbk")})
    assert "memory/gbk.md is not valid UTF-8" in run("memory", "recall", "clay", cwd=root).stderr


def test_a_passage_does_not_begin_with_the_end_of_another_item(root):
    write(root, {"memory/a.md": "- One\n  item.\n- The zeppelin\n  landed.\n"})
    assert recall("zeppelin", root)[0].text == "- The zeppelin\n  landed."
