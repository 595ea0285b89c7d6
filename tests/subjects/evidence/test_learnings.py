import random

import pytest
from evidence_samples import NOW, entry
from support import WORKSPACE, commit_all, snapshot, write

import evolvelint
from evolvelint.formats.document import Document
from evolvelint.subjects.learnings.entries import LearningsFile

RULES = ["pattern-calibration", "convention-health", "ledger-schema"]
ERRORS = ".learnings/ERRORS.md"
A, B, C = "ERR-20261201-001", "ERR-20261208-001", "ERR-20261215-001"
THRICE = entry(A) + entry(B) + entry(C)
RULE = "- If the kiln controller has timed out, wake it.\n"


def findings(root, text, files=None):
    result = evolvelint.check(write(root, WORKSPACE | {ERRORS: text} | (files or {})), select=RULES, now=NOW)
    assert not result.errors
    return result.findings


def verdicts(root, text, files=None):
    return [(it.data.get("verdict") or it.data["problem"], it.subject) for it in findings(root, text, files)]


def fix(root, level=2):
    return evolvelint.fix(root, select=RULES, now=NOW, level=level, approve=lambda fix: True)


def parsed(text):
    return LearningsFile(Document(ERRORS, text.encode())).entries


@pytest.mark.parametrize(
    "heading",
    [
        "## [ERR-20261201-a7F] kiln",
        "### ERR-20261201-a7F: kiln",
        "## 🔴 **[ERR-20261201-a7F]** - kiln",
        "##[ERR-20261201-a7F] kiln",
    ],
)
def test_loose_headings(heading):
    assert [(it.id, it.title) for it in parsed(f"{heading}\ntext\n")] == [("ERR-20261201-a7F", "kiln")]


@pytest.mark.parametrize(
    ("line", "state"),
    [
        ("**Status**: promoted (to TOOLS.md on Friday)", "promoted"),
        ("- **Status:** ✅ Resolved, by a new fuse", "resolved"),
        ("Status: unresolved", "open"),
        ("**Status**: pending, not promoted yet", "open"),
        ("**Status**: won't fix", "dismissed"),
        ("**状态**：已解决", "resolved"),
        ("### Status\nin progress", "open"),
        ("**Status**: pending | resolved", "unknown"),
        ("**Status**: worked around", "unknown"),
    ],
)
def test_free_text_statuses(line, state):
    assert [it.state for it in parsed(f"## 2026-12-01 Kiln\n{line}\n")] == [state]


def test_templates_and_samples_are_no_entries():
    assert not parsed(f"## [ERR-YYYYMMDD-XXX] name\n\n```markdown\n{entry(A)}{entry(B)}```\n<!--\n{entry(C)}-->\n")


def test_any_mix_of_lines_gives_ordered_entries_whatever_the_line_ends():
    lines = [
        *entry(A).split("\n"),
        "```",
        "~~~md",
        "<!--",
        "-->",
        "# 2026-12-01",
        "### 2026-12-02 x",
        "**Fix**:",
        f"x ## [{B}]",
    ]
    chance = random.Random(15)
    for _ in range(300):
        text = "\n".join(chance.choices(lines, k=40))
        entries = parsed(text)
        bounds = [at for it in entries for at in (it.start, it.end)]
        assert bounds == sorted(bounds)
        assert all(text[it.start :].startswith("#") for it in entries)
        assert all(text[field.start : field.end] == field.value for it in entries for field in it.fields.values())
        shapes = [
            [(it.span, it.subject, it.state, it.sections) for it in one]
            for one in (entries, parsed(text.replace("\n", "\r\n")))
        ]
        assert shapes[0] == shapes[1]


KEY, SEEN = "- Pattern-Key: kiln.sleep", "- First-Seen: 2026-12-01\n- Last-Seen: 2026-12-20"
RESOLVED = "\n### Resolution\n- **Resolved**: 2026-12-10T10:00:00Z"
PROMOTED = "promoted (to AGENTS.md, 2026-12-10)"
PATTERNS = {
    "thrice": (THRICE, [("graduate", A)]),
    "twice": (entry(A) + entry(B), []),
    "in one task": (entry(A) + entry("ERR-20261201-002") + entry("ERR-20261201-003"), []),
    "months apart": (entry("ERR-20260801-001") + entry("ERR-20261001-001") + entry(A), []),
    "by key": (
        entry(A, "No answer", more=KEY) + entry(B, "Stuck", more=KEY) + entry(C, "Slow", more=KEY),
        [("graduate", A)],
    ),
    "by links": (
        entry(A)
        + entry(B, "Kiln is silent", more=f"- See Also: {A}")
        + entry(C, "No word from the kiln", more=f"- See Also: {B}"),
        [("graduate", A)],
    ),
    "links to other things": (
        entry(A).replace("] note", "] kiln")
        + entry(B, "Glaze ran out", more=f"- See Also: {A}").replace("] note", "] stock")
        + entry(C, "Invoice bounced", more=f"- See Also: {B}"),
        [],
    ),
    "links to what is merely near": (
        entry(A, "The kiln door hinge squeaks when opened quickly on cold mornings", more=f"- See Also: {B}")
        + entry(B, "Delivery of kiln shelves arrived cracked, unsigned and three weeks late", more=f"- See Also: {C}")
        + entry(C, "Our kiln insurance invoice bounced since nobody renewed the card"),
        [],
    ),
    "the same words for any failure": (
        "".join(
            entry(id, summary, more="### Error\ncommand timed out after 60 seconds")
            for id, summary in ((A, "The kiln is silent"), (B, "Glaze ran out"), (C, "An invoice bounced"))
        ),
        [],
    ),
    "by a dated count": (entry(A, more=f"- Recurrence-Count: 4\n{SEEN}"), [("graduate", A)]),
    "a bare count": (entry(A, more="- Recurrence-Count: 9"), [("miscounted", A)]),
    "a low count": (entry(A, more="- Recurrence-Count: 1") + entry(B), [("miscounted", A)]),
    "back after a fix": (entry(A, status="resolved", more=RESOLVED) + entry(C), [("tighten", A)]),
    "before the fix": (entry(A, status="resolved", more=RESOLVED) + entry(B), []),
    "all mended at once": ("".join(entry(it, status="fixed 2026-12-16") for it in (A, B, C)), []),
    "mended each time": ("".join(entry(it, status="resolved") for it in (A, B, C)), [("graduate", A)]),
    "back after a rule": (entry(A, status=PROMOTED) + entry(C), [("tighten", A)]),
    "seen after a rule": (entry(A, status=PROMOTED, more=SEEN), [("tighten", A)]),
    "promoted last": (entry(A) + entry(B) + entry(C, status="promoted"), []),
}


@pytest.mark.parametrize("name", PATTERNS)
def test_patterns(tmp_path, name):
    text, expected = PATTERNS[name]
    assert verdicts(tmp_path, text, {"AGENTS.md": RULE}) == expected


FILLER = "".join(f"- Shelf {n} takes the tall pots, and is wiped on Mondays.\n" for n in range(400))


@pytest.mark.parametrize(
    ("target", "files", "verdict"),
    [
        ("AGENTS.md", {"AGENTS.md": RULE}, None),
        ("AGENTS.md", {"AGENTS.md": f"- See {A}.\n"}, None),
        ("AGENTS.md", {"AGENTS.md": "- 先唤醒窑炉控制器。\n"}, None),
        ("AGENTS.md", {"AGENTS.md": "- Ask first.\n"}, "absent"),
        ("AGENTS.md", {"AGENTS.md": FILLER + RULE + FILLER}, "unread"),
        ("docs/kiln.md", {}, "gone"),
        ("skills/kiln", {}, "gone"),
        ("skills/kiln", {"skills/kiln/SKILL.md": RULE}, None),
        ("/home/ana/.openclaw/workspace/docs/kiln.md", {"docs/kiln.md": RULE}, None),
        ("~/.claude/CLAUDE.md", {}, None),
        ("TOOLS.md", {"TOOLS.md": RULE}, "unread"),
        ("TOOLS.md", {"AGENTS.md": RULE}, None),
    ],
)
def test_promotions(tmp_path, target, files, verdict):
    text = entry(A, status="promoted", more=f"- **Promoted**: {target}")
    assert verdicts(tmp_path, text, files) == ([(verdict, A)] if verdict else [])


def many(count, status, day="20260901"):
    return "".join(entry(f"ERR-{day}-{n:03}", f"Shelf {'abcdefghijklmnop'[n]} cracked", status) for n in range(count))


def test_a_backlog_is_one_finding_unless_it_is_worked_on(tmp_path):
    assert verdicts(tmp_path, many(12, "pending")) == [("backlog", "backlog")]
    assert verdicts(tmp_path, many(9, "pending")) == []
    assert verdicts(tmp_path, many(12, "pending") + many(2, "resolved", "20261220")) == []


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (entry(B, "Glaze ran out") + entry(B), "duplicate"),
        (entry(A, "Glaze ran out") + entry(B).replace("\n", "\\n"), "unreadable"),
        (entry(A, "Glaze ran out").rstrip() + entry(B), "unreadable"),
        (entry(B, "```\nGlaze ran out") + entry(C), "unreadable"),
        (entry(A) + f"## [{B}] kiln\n", "unreadable"),
        (entry(A, "Glaze ran out") + entry(B).replace("**Status**: pending\n", ""), "unreadable"),
    ],
)
def test_faulty_entries(tmp_path, text, problem):
    assert verdicts(tmp_path, text) == [(problem, B)]


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8-sig", " \r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")])
def test_a_file_as_other_systems_save_it(tmp_path, encoding, line_end):
    assert verdicts(tmp_path, THRICE.replace("\n", line_end).encode(encoding)) == [("graduate", A)]
    assert not fix(tmp_path).findings
    assert (tmp_path / ERRORS).read_text(encoding).count("**Promoted**: AGENTS.md") == 1


def test_a_routine_report_without_a_status_is_left_alone(tmp_path):
    reports = "".join(f"## [SEC-202612{day:02}-001] weekly_security_audit\nAll is well.\n" for day in (1, 8, 15))
    assert (
        verdicts(tmp_path, entry(A, "Glaze ran out") + entry(B) + entry("ERR-20261209-001", "No clay") + reports) == []
    )


@pytest.mark.parametrize("named", [".learnings", ERRORS])
def test_the_folder_or_a_file_of_it_can_be_named(tmp_path, named):
    write(tmp_path, WORKSPACE | {ERRORS: THRICE})
    assert [it.path for it in evolvelint.check(tmp_path / named, now=NOW).findings] == [ERRORS]


def test_advice_that_git_ignores_is_not_promoted_to_a_tracked_file(tmp_path):
    commit_all(write(tmp_path, WORKSPACE | {".gitignore": ".learnings/\n", ERRORS: THRICE}))
    before = snapshot(tmp_path)
    assert [it.status for it in fix(tmp_path).fixes] == ["skipped"]
    assert snapshot(tmp_path) == before


def test_archiving_keeps_every_line_and_id_and_can_be_undone(tmp_path):
    closed = many(10, "resolved")
    write(tmp_path, WORKSPACE | {ERRORS: f"# Errors\n\n{closed}{entry(A)}"})
    before = snapshot(tmp_path)
    assert not fix(tmp_path, level=1).findings
    assert (tmp_path / ".learnings/ERRORS-archive.md").read_text().split() == closed.split()
    live = (tmp_path / ERRORS).read_text()
    assert live.endswith(entry(A))
    assert "- ERR-20260901-009 note (resolved)\n" in live
    evolvelint.undo(tmp_path)
    assert snapshot(tmp_path) == before


def test_an_archived_entry_still_counts_and_a_second_run_extends_the_list(tmp_path):
    write(tmp_path, WORKSPACE | {ERRORS: many(10, "resolved")})
    fix(tmp_path, level=1)
    later = many(10, "wont_fix", "20261001").replace("cracked", "sagged") + entry(A, "Shelf a cracked")
    write(tmp_path, {ERRORS: (tmp_path / ERRORS).read_text() + later})
    assert [(it.data["verdict"], it.subject) for it in fix(tmp_path, level=1).findings] == [
        ("tighten", "ERR-20260901-000")
    ]
    live = (tmp_path / ERRORS).read_text()
    assert (live.count("## Archived"), live.count("\n- ERR-")) == (1, 20)


def test_two_promotions_share_one_heading(tmp_path):
    other = (
        THRICE.replace("-001", "-002")
        .replace("The kiln controller timed out", "Glaze ran out")
        .replace("Wake the controller", "Count the jars")
    )
    write(tmp_path, {"CLAUDE.md": "# Pottery\n", ERRORS: THRICE + other})
    assert not fix(tmp_path).findings
    assert (tmp_path / "CLAUDE.md").read_text() == (
        "# Pottery\n\n## Learned from recurring errors\n\n"
        f"- Wake the controller first. (The kiln controller timed out; {C})\n"
        "- Count the jars first. (Glaze ran out; ERR-20261215-002)\n"
    )


@pytest.mark.parametrize(
    ("advice", "files", "reason"),
    [
        ("", {}, "no entry says"),
        ("Run:\n```\nwake\n```", {}, "code block"),
        ("Read @secrets.md first.", {}, "@import"),
        ("Send ghp_" + "Qm7vK2pXw" * 4, {}, "credential"),
        ("Wake it.", {"AGENTS.md": "x" * 19_990}, "no room"),
        ("Wake it.", {"AGENTS.md": FILLER}, "does not load all"),
        ("Wake it.", {"AGENTS.md": "```\n"}, "swallow"),
    ],
)
def test_what_is_not_promoted(tmp_path, advice, files, reason):
    write(tmp_path, WORKSPACE | files | {ERRORS: THRICE.replace("Wake the controller first.", advice)})
    before = snapshot(tmp_path)
    (skipped,) = fix(tmp_path).fixes
    assert reason in skipped.reason
    assert snapshot(tmp_path) == before
