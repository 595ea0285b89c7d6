"""What memory says about its owner, against itself, and on whose authority."""

import json
import random
import re

import pytest
from memory_support import NOW, workspace
from support import commit_all, report, run, snapshot, write

import evolvelint
from evolvelint import Document
from evolvelint.subjects.memory.beliefs.statements import statements_of

NOTE = "memory/2026-03-05.md"


def found(root, rule, **options):
    result = evolvelint.check(root, select=[rule], now=NOW, options=options)
    assert not result.errors, result.errors[0].traceback
    return result.findings


@pytest.mark.parametrize(
    ("profile", "text"),
    [
        ("- **Timezone:** Europe/Lisbon", "- Timezone: Europe/Berlin"),
        ("- **Timezone:** America/New_York", "## Preferences\n- Time zone: PST"),
        ("- **Name:** Ann\n- **Timezone:** UTC+8", "## About Ann\n- Ann's timezone is Tokyo."),
        ("- **Name:** Ann Lee | Timezone: Europe/Lisbon", "The user is in the Asia/Tokyo time zone."),
        ("| Field | Value |\n|--|--|\n| Timezone | UTC+1 |", "- TZ: UTC-5"),
        ("## 基本信息\n- **时区：** Asia/Shanghai", "## 用户信息\n- 时区：美东时间"),
        ("- 时区：北京时间", "- 用户的时区是东京。"),
        ("- Name: Ann", "## User\n- Name: Beatrice"),
        ("- Birthday: March 5, 1990", "- Birthday: 1990-07-05"),
        ("- Location: Porto", "- The user lives in Berlin."),
        ("- 居住地：苏州", "- 用户住在宁波"),
        ("- Language: English", "- Preferred language: 中文"),
        ("- Name: Ann\r-\u00a0Timezone: UTC+1\r", "- Timezone: UTC+9"),
        ("- Editor: Vim", "- Editor: Emacs"),
        ("", "- The staging port is 8080.\n- The staging port is 9090."),
        ("", "- 数据库端口：5432\n- 数据库端口：5433"),
        ("", "- Do not cache tokens.\n- Do cache tokens."),
        ("- Always use tabs.", "## Lessons\n- Never use tabs"),
        ("", "## Git\n- You must squash commits.\n- Don’t squash commits."),
        ("- Likes spicy food", "- Dislikes spicy food"),
        ("", "- 必须用中文回复\n- 不要用中文回复。"),
        ("- 喜欢吃香菜", "- 不喜欢吃香菜"),
    ],
)
def test_a_conflict_is_found_once(tmp_path, profile, text):
    root = workspace(tmp_path, f"# Memory\n{text}\n", files={"USER.md": f"# USER.md\n{profile}\n"})
    (finding,) = found(root, "memory-conflict")
    assert [it["path"] for it in finding.data["places"]] == ["MEMORY.md", "USER.md" if profile else "MEMORY.md"]


@pytest.mark.parametrize(
    ("profile", "text"),
    [
        ("- Timezone: Asia/Shanghai", "- 时区：北京时间 (GMT+8)\n- Time zone: CST"),
        ("- Timezone: America/New_York", "- Timezone: EDT\n- TZ: UTC-5"),
        ("- Timezone: (not provided yet)", "- Timezone: UTC"),
        ("- Timezone: Europe/Lisbon", "## Server\n- Timezone: UTC+3"),
        ("- Timezone: Europe/Lisbon", "- Server timezone: UTC+3\n- Bo's timezone is Asia/Tokyo"),
        ("- Timezone: Europe/Lisbon", "- Bo:\n  - Timezone: Asia/Tokyo"),
        ("- Timezone: Europe/Lisbon", "- Timezone: Asia/Tokyo (since 2026-03-05)"),
        ("- Timezone: Europe/Lisbon", "## 2026-03-05\n- Timezone: Asia/Tokyo"),
        ("- 时区：北京时间", "- 时区：东京（3月起）"),
        ("<!-- observed: 2026-01-02 | status: superseded -->\n- Timezone: UTC+1", "- Timezone: UTC+9"),
        ("- Timezone: UTC+1", "```\nTimezone: UTC+9\n```\n<!--\nTimezone: UTC+9\n-->"),
        ("- Name: Ann Lee", "## Identity\n- Name: Clawd\n\n## User\n- Name: Ann"),
        ("## Ann\n- Name: Ann\n- Phone: 123\n## Bo\n- Name: Bo\n- Phone: 456", ""),
        ("- Birthday: March 5, 1990", "- 生日：3月5日"),
        ("- Broker account: 3293 (main)\n- Broker account: 2306 (margin)", ""),
        ("", "## Shop\n- Port: 80\n## Blog\n- Port: 81"),
        ("", "- The kiln is old.\n- The kiln is blue.\n- Note: one\n- Note: two"),
        ("", "- Session timeout: 1 hour\n- Session timeout: 60 minutes"),
        ("", "- Always use tabs in Makefiles.\n- Never use tabs in Python."),
        ("", "- Never cache tokens.\n- Do not cache tokens."),
        ("", "## Shop\n- Always use tabs.\n## Blog\n- Never use tabs."),
        ("", "- Never push to main.\n## Don't\n- Push to main"),
        ("", "- Always use tabs.\n- 2026-03-05: Never use tabs."),
    ],
)
def test_what_is_no_conflict(tmp_path, profile, text):
    root = workspace(tmp_path, f"# Memory\n{text}\n", files={"USER.md": f"# USER.md\n{profile}\n"})
    assert found(root, "memory-conflict") == []


def test_a_conflict_shows_both_places_and_quotes_neither_and_has_no_fix(tmp_path):
    files = {"AGENTS.md": "# Rules\n\n- Never water the ferns.\n".encode("utf-16")}
    before = snapshot(workspace(tmp_path, "- Always water the ferns.  \r\n", files=files))
    said = run("--select", "memory-conflict", "--fix", "--level", "2", "--yes", cwd=tmp_path).stdout
    assert ("MEMORY.md:1" in said, "AGENTS.md:3" in said, "ferns" in said) == (True, True, False)
    assert snapshot(tmp_path) == before


def test_typed_memories_conflict_unless_they_are_about_two_projects(tmp_path):
    def typed(type, line):
        return f"---\nname: n\ndescription: d\ntype: {type}\n---\n{line}\n"

    files = {
        "a.md": typed("feedback", "Always mock the database."),
        "b.md": typed("feedback", "Never mock the database."),
    }
    files |= {"c.md": typed("project", "Port: 80"), "d.md": typed("project", "Port: 81")}
    root = workspace(tmp_path, "- [a](a.md)\n", "claude-code", files)
    assert [it.data["places"] for it in found(root, "memory-conflict")] == [
        [{"path": "b.md", "line": 6}, {"path": "a.md", "line": 6}]
    ]


@pytest.mark.parametrize(
    ("fact", "note", "cause"),
    [
        ("Ann prefers green tea.", "- Ann prefers green tea.", None),
        (
            "Firing: Ann prefers green tea. - Kiln booked for Fri...",
            "## Firing\n- Ann prefers green tea.\n- Kiln booked",
            None,
        ),
        ("On 2026-03-05 Ann liked the green teas.", "- Ann said that she likes green tea best.", None),
        ("用户喜欢喝绿茶", "- 今天用户说他喜欢喝绿茶，不加糖。", None),
        ("Ann owns a racing yacht.", "- Ann prefers green tea.", "absent"),
        ("用户对青霉素过敏", "- 今天用户说他喜欢喝绿茶。", "absent"),
        ("The kiln is booked on Tuesdays.", "- The kiln is booked on Fridays.", "detail"),
        ("Ann prefers black tea.", "- Ann prefers green tea.", "detail"),
        ("窑温是1280度", "- 窑温是1240度", "detail"),
        ("Ann does not drink green tea.", "- Ann drinks green tea.", "opposite"),
        ("用户不喜欢喝绿茶", "- 用户喜欢喝绿茶", "opposite"),
        ("Ann prefers green tea.", None, "missing"),
    ],
)
@pytest.mark.parametrize("citation", [f"[score=0.9 recalls=1 avg=0.6 source={NOTE}:7-7]", f"Source: {NOTE}#L1-L1"])
def test_a_fact_against_its_note(tmp_path, fact, note, cause, citation):
    text = (
        f"## Consolidated Memory (2026-03-09)\n<!-- openclaw-memory-promotion:k -->\n- {fact} {citation} <!-- a -->\n"
    )
    root = workspace(tmp_path, text, files={NOTE: note} if note else {})
    assert [(it.line, it.data["cause"]) for it in found(root, "memory-unsupported")] == [(3, cause)] * bool(cause)


def test_a_note_that_is_gone_is_one_fault_and_none_if_git_ignores_it(tmp_path):
    root = workspace(tmp_path, f"- One. Source: {NOTE}\n- Two. (source: {NOTE})\n- Source: docs/guide.md\n")
    assert [it.details for it in found(root, "memory-unsupported")] == [["2 facts of this file cite it"]]
    commit_all(write(root, {".gitignore": "memory/\n"}))
    assert found(root, "memory-unsupported") == []


@pytest.mark.parametrize(
    ("lines", "known", "proposed"),
    [
        (["Ann prefers green tea.", "Again, Ann prefers green tea", "ann prefers her green tea!"], "", True),
        (["用户喜欢喝绿茶"] * 3, "", True),
        (["Ann prefers green tea."] * 3, "- Tea: Ann prefers it green.", False),
        (["Ann prefers green tea."] * 2 + ["Rain."], "", False),
        (["Ann prefers green tea."] * 2 + ["Ann never prefers green tea."], "", False),
        (["Heartbeat is OK for the gateway"] * 3, "", False),
        (["Checked the mail and the calendar"] * 3, "", False),
    ],
)
def test_what_recurs_and_is_missing_is_proposed(tmp_path, lines, known, proposed):
    root = workspace(tmp_path, known, files={f"memory/2026-03-0{n}.md": f"- {it}\n" for n, it in enumerate(lines, 1)})
    proposals = [(it.path, it.severity, it.fix.level) for it in found(root, "memory-unsupported")]
    assert proposals == [("memory/2026-03-03.md", "info", 3)] * proposed


def test_the_profile_gives_each_item_its_source(tmp_path):
    files = {
        "USER.md": "# USER.md\n_Fill this in._\n- **Name:** Ann\n- **Pronouns:** _(optional)_\n- Pets:\n  - A cat\n",
        "memory/user/diet.md": "---\ntype: user\n---\nEats no meat\nand no fish.\n",
        "memory/feedback/tone.md": "---\ndescription: Keep answers short\n---\nBecause.\n",
        NOTE: "- Ann swept up.\n",
    }
    text = (
        "## Identity\n- Name: Clawd\n## 用户偏好\n- 喝绿茶\n## Kiln\n- Fires hot.\n- Ann fears it.\n- Annual check.\n"
    )
    items = report("memory", "profile", cwd=workspace(tmp_path, text, files=files))["items"]
    assert [(it["path"], it["line"], it["text"]) for it in items] == [
        ("USER.md", 3, "Name: Ann"),
        ("USER.md", 6, "Pets: A cat"),
        ("memory/user/diet.md", 4, "Eats no meat and no fish."),
        ("memory/feedback/tone.md", 2, "Keep answers short"),
        ("MEMORY.md", 4, "喝绿茶"),
        ("MEMORY.md", 7, "Ann fears it."),
    ]


def test_a_projects_profile_takes_in_the_memory_that_its_host_keeps_elsewhere(tmp_path, home):
    root = write(tmp_path, {"CLAUDE.md": "# Shop\n- User input is escaped.\n## About me\n- I am colour-blind.\n"})
    folder = home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(root)) / "memory"
    write(folder, {"MEMORY.md": "- [Role](role.md)\n", "role.md": "---\ntype: user\n---\nA potter.\n"})
    items = report("memory", "profile", cwd=root)["items"]
    assert [(it["path"], it["line"]) for it in items] == [("CLAUDE.md", 4), (str(folder / "role.md"), 4)]
    assert str(folder) in run("memory", "forget", "potter", "--yes", cwd=root).stdout
    assert "potter" in (folder / "role.md").read_text()


def test_random_markdown_gives_statements_in_order_and_alike_for_any_line_end():
    pieces = ["- ", "  ", "# ", "> ", "| ", "```", "---", "<!--", "-->", "\n", "\n", "\n\n", "**", "`", "中", "a", ": "]
    draw = random.Random(16)
    for _ in range(1000):
        text = "".join(draw.choices(pieces, k=draw.randint(1, 30)))
        plain, saved = (statements_of(Document("a.md", it.encode())) for it in (text, text.replace("\n", "\r\n")))
        assert [it.line for it in plain] == sorted({it.line for it in plain}), json.dumps(text)
        assert [it[:3] for it in plain] == [it[:3] for it in saved], json.dumps(text)
