from textwrap import indent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from skill_samples import BODY, HOSTS, findings, fixed, read_as, skill_text

from evolvelint.formats.document import Document
from evolvelint.formats.frontmatter_repair import find_faults, repair, spliced
from evolvelint.formats.yaml_edit import render

PLAIN = skill_text()
KEYS = PLAIN.removesuffix(BODY)


def described(text):
    return skill_text(description=text)


# Each fault with its level and the whole file after the repair.
REPAIRS = {
    "colon": (0, described("Use when: asked"), described('"Use when: asked"')),
    "colon and quotes": (0, described('Say "hi": now'), described("'Say \"hi\": now'")),
    "both quotes": (0, described('It\'s "a": b'), described('"It\'s \\"a\\": b"')),
    "backtick": (0, described("`tool` plans"), described('"`tool` plans"')),
    "inner quotes": (0, described('"Say "hi" now"'), described("'Say \"hi\" now'")),
    "apostrophe": (0, described("'It's hot'"), described('"It\'s hot"')),
    "two lines": (0, described("Plans\n  Use when: asked"), described('"Plans\n  Use when: asked"')),
    "read as a mapping": (0, described("\n  Use when: asked"), described('\n  "Use when: asked"')),
    "read as a tag": (0, described("!important plans"), described('"!important plans"')),
    "dashes": (0, described("a --- b"), described('"a --\\u002d b"')),
    "escapes": (0, described(r'"Hot \ud83d\uDD25 \\ud83d\u00e9"'), described(r'"Hot 🔥 \\ud83d\u00e9"')),
    "comment kept": (0, skill_text("by: a: b  # who"), skill_text('by: "a: b"  # who')),
    "hint": (0, skill_text("argument-hint: [a] [b]"), skill_text('argument-hint: "[a] [b]"')),
    "nested": (0, skill_text("needs:", "  - @a", "  - py: >=3"), skill_text("needs:", '  - "@a"', '  - py: ">=3"')),
    "unindented": (0, skill_text("with care", "a: 1"), skill_text("  with care", "a: 1")),
    "quote at the margin": (0, described('"a\nb"'), described('"a\n  b"')),
    "nested repeat": (0, skill_text("m:", "  a: 1", "  a: 1"), skill_text("m:", "  a: 1")),
    "repeat with a comment": (0, skill_text("a: 1", "a: 1 # again"), skill_text("a: 1", "# again")),
    "no space": (0, PLAIN.replace("description: ", "description:"), PLAIN),
    "wide colon": (0, PLAIN.replace("description: ", "description："), PLAIN),
    "no-break space": (0, PLAIN.replace("description: ", "description:\xa0"), PLAIN),
    "bom": (0, "\ufeff" + PLAIN, PLAIN),
    "blank first": (0, "\n" + PLAIN, PLAIN),
    "title first": (0, "# Kiln\n" + PLAIN, KEYS + "# Kiln\n" + BODY),
    "no opener": (0, PLAIN[4:], PLAIN),
    "no closer": (0, KEYS[:-4] + "\n# T\n\nText.\n", KEYS + "\n# T\n\nText.\n"),
    "no closer above a label": (0, KEYS[:-4] + "\n# T\n\nUsage: fire\n", KEYS + "\n# T\n\nUsage: fire\n"),
    "no closer above prose": (2, KEYS[:-4] + "Fire it.\nCool it.\n", KEYS + "Fire it.\nCool it.\n"),
    "no fences above prose": (2, KEYS[4:-4] + "Fire it.\n", KEYS + "Fire it.\n"),
    "long dashes": (0, KEYS.replace("---", "—") + "Fire it.\n", KEYS + "Fire it.\n"),
    "key on the opener": (0, PLAIN.replace("---\n", "--- ", 1), PLAIN),
    "indented": (0, "\n" + indent(skill_text("m:", "  a: 1", body=""), "    "), skill_text("m:", "  a: 1", body="")),
    "backslash": (0, described(r'"Finds \d+"'), described(r"'Finds \d+'")),
    "quotations": (0, skill_text("when:", '  - "a" or "b"'), skill_text("when:", """  - '"a" or "b"'""")),
    "opener twice": (0, "---\n" + PLAIN, PLAIN),
    "empty block first": (0, "---\n---\n\n" + PLAIN, PLAIN),
    "no closer, keys under a heading": (2, KEYS[:-4] + "\n# T\nrun: it\n", KEYS[:-4] + "\n# T\nrun: it\n---\n"),
    "dots": (0, KEYS[:-4] + "...\n", KEYS),
    "fenced": (0, f"```markdown\n{PLAIN}```sh\nls\n```\n```\n", f"{PLAIN}```sh\nls\n```\n"),
    "no fences": (1, KEYS[4:-4] + "\n# T\n", KEYS + "\n# T\n"),
    "empty name": (1, skill_text("name:", name=None), skill_text("name: kiln", name=None)),
    "comma": (2, skill_text('a: "b",'), skill_text('a: "b"')),
    "last brace": (2, skill_text('metadata: {"openclaw": {}'), skill_text('metadata: {"openclaw": {}}')),
}
TWO_READINGS = [
    skill_text("version: 2", "version: 3"),
    skill_text("version: 1.1", "version: 1.10"),
    skill_text("version: 1", "  author: north"),
    skill_text("  license: MIT"),
    skill_text('version: "1" author: north'),
    skill_text("license: MIT", "and more"),
    skill_text("metadata: openclaw: {os: [linux]}"),
    skill_text('metadata: {"openclaw": {"requires": {"bins": ["jq"], "os": ["linux"]}}'),
    skill_text("name: &n", "alias: *n", name=None),
    skill_text("a\x00b: it's \x01"),
    described('"Plans firings'),
    described("Plans firings # by hand"),
    PLAIN.encode() + b"\xff",
]


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize("name", REPAIRS)
def test_a_repair_changes_only_what_it_must(name, newline):
    level, *texts = REPAIRS[name]
    before, after = (text.replace("\n", newline).encode() for text in texts)
    assert fixed(before, level) == after
    assert not findings(after)
    assert not level or fixed(before, level - 1) == before


@pytest.mark.parametrize("text", TWO_READINGS)
def test_two_readings_are_reported_and_left(text):
    assert findings(text)
    assert fixed(text, 2) == (text.encode() if isinstance(text, str) else text)


def test_utf16_with_another_fault_is_repaired_whole():
    assert fixed(skill_text("a: b: c").encode("utf-16")) == skill_text('a: "b: c"').encode()


def test_an_opening_fence_is_restored_but_no_description_is_invented():
    after = fixed("name: kiln\n---\n# Kiln\n", 2)
    assert after == b"---\nname: kiln\n---\n# Kiln\n"
    assert [(finding.rule, finding.severity) for finding in findings(after)] == [("skill-description", "error")]


@pytest.mark.parametrize(
    ("level", "body", "description"),
    [
        (1, "**Name:** kiln  \n**Description:** Plans firings: all  \n**Version:** 1", "Plans firings: all"),
        (1, "Other words come first.\n\n## 1. Overview\n\nPlans **kiln** [firings](a.md).", "Plans kiln firings."),
        (1, "- **功能**：安排窑炉烧制\n- **作者**：北", "安排窑炉烧制"),
        (2, "![badge](https://example.com/a.svg)\n\n> Plans the\n> kiln firings.", "Plans the kiln firings."),
        (2, "Plans the kiln firings. It can do:\n\n- bisque", "Plans the kiln firings."),
        (1, "## Purpose\n\nWhen it is asked:\n1. **Plans** kilns.\n2. Logs", "When it is asked: Plans kilns; Logs"),
        (2, "Plans the kiln firings.\n\n## Purpose\n\nMain features:\n- bisque", "Plans the kiln firings."),
        (2, "安排窑炉烧制，包括：\n- 素烧\n- 釉烧", "安排窑炉烧制，包括：素烧；釉烧"),
        (2, "A kiln planner for:\n- bisque\n- " + "long " * 60, "A kiln planner for: bisque"),
        (2, "## Purpose\n\nWhen asked, run:\n\n    plan\n\nPlans the kiln firings.", "Plans the kiln firings."),
        (1, "**Description**\n\nPlans firings.\n\n- description: text", "Plans firings."),
        (1, "**一句话描述**: 安排窑炉烧制。", "安排窑炉烧制。"),
        (2, "Plans kiln firings, e.g. bisque. " + "And so on " * 40 + "end.", "Plans kiln firings, e.g. bisque."),
        (2, "安排窑炉的烧制顺序。" + "等" * 400 + "。", "安排窑炉的烧制顺序。"),
        (1, "Description: Plans firings 👩\u200d💻\r\r## Use\r\rText.", "Plans firings 👩\u200d💻"),
        (1, "**Description:**\n\nPlans firings.", "Plans firings."),
        (1, "## Description: Plans firings\n\nOther words come next.", "Plans firings"),
        (1, "## Description\n\n- Plans firings.\n- Logs them", "Plans firings; Logs them"),
        (1, "## 描述\n\n- 安排烧制\n- 记录温度", "安排烧制；记录温度"),
        (1, "| Key | Value |\n|---|---|\n| **Description** | Plans firings |", "Plans firings"),
        (1, "<skill>\n  <description>Plans\n  firings</description>\n</skill>", "Plans firings"),
        (2, "> **First time?** Read SETUP.md first.\n\nPlans the kiln firings.", "Plans the kiln firings."),
        (2, "Copyright 2026 North Kiln Ltd.\n\nPlans the kiln firings.", "Plans the kiln firings."),
        (2, "| Description | Price |\n|---|---|\n| Clay | 4 |", None),
        (2, "## Description\n\nTODO: say what it does", None),
        (2, "## Installation\n\nCopy this folder to your machine.", None),
        (2, "## Commands\n\n### fire\n\n- Description: Starts it", None),
        (2, "```\nDescription: in code only\n```", None),
        (2, f"Call it with sk-{'aB3' * 16} as the key.", None),
    ],
)
def test_a_description_is_taken_from_the_authors_words(level, body, description):
    text = f"# Kiln\n\n{body}\n".encode()
    after = fixed(text, level)
    assert read_as("openclaw", after).description == description
    assert after.endswith(text)
    assert fixed(text, level - 1) == text


@pytest.mark.parametrize(("value", "text"), [({"b": [1]}, '{"b": [1]}'), ([{"a": None}], '[{"a": null}]')])
def test_a_mapping_of_one_key_is_rendered_with_its_braces(value, text):
    assert render(value) == text


PIECES = [
    "word",
    "Use when",
    "茶园",
    "😀",
    ": ",
    " #",
    "- ",
    "---",
    "null",
    "1.10",
    "\x1b",
    *" :#\"'[]{},*&!@`%|>\\?\t：",
]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join).map(str.strip)
STARTS = ["", "  ", "\t", "- ", "  - ", "author: ", "description: ", "description:", "metadata: ", "  a: ", "# ", "```"]
LINES = st.lists(st.tuples(st.sampled_from(STARTS), TEXTS).map("".join), max_size=4)
NEWLINES = st.sampled_from(["\n", "\r\n"])
SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=250)


@SEEDED
@given((TEXTS | st.text(st.characters(exclude_categories=["Cs", "Cc"]))).map(str.strip), NEWLINES)
def test_a_plain_description_is_read_back_or_reported_and_left_alone(written, newline):
    before = described(written).replace("\n", newline).encode()
    after = fixed(before)
    assert after.endswith(BODY.replace("\n", newline).encode())
    # Quotes around the whole of it, or a block scalar's header, are not plain text.
    if written[:1] not in ("|", ">") and not (written[:1] in "\"'" and written[:1] in written[1:]):
        exact = all((read_as(host, after).description or "").split() == written.split() for host in HOSTS)
        assert exact or (after == before and findings(before))


@SEEDED
@given(LINES, NEWLINES, st.sampled_from([0, 2]))
def test_a_repair_run_twice_equals_one_run_and_drops_no_skill(lines, newline, level):
    before = skill_text(*lines).replace("\n", newline).encode()
    once = fixed(before, level)
    assert fixed(once, level) == once
    assert all(read_as(host, once).status == "loaded" for host in HOSTS if read_as(host, before).status == "loaded")


@SEEDED
@given(
    st.binary()
    | st.tuples(st.sampled_from(["", "---\n", "```\n---\n"]), LINES).map(lambda it: it[0] + "\n".join(it[1]))
)
def test_any_input_gives_faults_in_range_and_only_valid_repairs(content):
    document = Document("SKILL.md", content if isinstance(content, bytes) else content.encode())
    assert all(0 <= fault.offset <= len(document.text) for fault in find_faults(document))
    if edits := repair(document, 2):
        assert spliced(document, [edit[1:4] for edit in edits]).frontmatter.state == "ok"
    assert all(read_as(host, content).status in ("loaded", "dropped") for host in (*HOSTS, "agentskills"))


def test_a_description_added_before_a_comment_leaves_no_finding():
    result = fixed(described("# todo"), level=2)
    assert result.decode() == described('"Work through the steps in order." # todo')
    assert not findings(result)


def test_a_byte_that_is_not_utf8_is_reported_where_it_stands():
    assert [it.line for it in findings(described("Café").encode("latin-1"))] == [3]


def test_a_short_labelled_description_may_hold_a_colon():
    result = fixed("# Kiln\n\n## Description\nPlans firings: bisque and glaze.\n", level=1)
    assert read_as("openclaw", result).description == "Plans firings: bisque and glaze."


def test_quoted_metadata_that_does_not_parse_is_one_finding():
    found = findings(skill_text("""metadata: '{"openclaw": {"os": ["linux"]}'"""), "openclaw")
    assert [(it.rule, it.severity, it.data["cause"]) for it in found] == [("skill-metadata", "error", "syntax")]


@pytest.mark.parametrize("key", ["summary", "desc", "描述"])
def test_a_description_under_another_key_is_preferred_to_the_body(key):
    before = skill_text(f"{key}: Plans firings", description=None)
    assert (
        fixed(before, 1) == skill_text(f"{key}: Plans firings", "description: Plans firings", description=None).encode()
    )


@pytest.mark.parametrize(
    ("lines", "lost"),
    [
        (["requires:", "  bins: [jq]"], True),
        (["openclaw: {os: [linux]}", "metadata: {by: north}"], True),
        (["requires: [glaze]"], False),
        (["requires: {bins: [jq]}", 'metadata: {"openclaw": {"requires": {"bins": ["jq"]}}}'], False),
    ],
)
def test_gating_outside_metadata_is_lost(lines, lost):
    assert [(it.rule, it.severity) for it in findings(skill_text(*lines))] == [("skill-metadata", "warning")] * lost
    assert not findings(skill_text(*lines), "claude-code")
