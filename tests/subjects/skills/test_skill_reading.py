"""One SKILL.md, four readers. The expected outcomes were recorded from the hosts themselves."""

import pytest
from skill_samples import HOSTS, findings, read_as, skill_text

D = "Plans kiln firings"
GONE = None
PLAIN = skill_text()


def described(text):
    return skill_text(description=text)


# The input, then the description that OpenClaw, Claude Code and Codex take, and whether the spec's validator passes it.
RECORDED = {
    "plain": (PLAIN, D, D, D, True),
    "spaces after the fences": (PLAIN.replace("---\n", "--- \n"), D, D, D, True),
    "folded": (described(">-\n  Plans\n  kiln firings"), D, D, D, True),
    "on the next lines": (described("\n  Plans\n  kiln firings"), D, D, D, True),
    "bom": ("\ufeff" + PLAIN, D, D, GONE, False),
    "blank line first": ("\n" + PLAIN, GONE, "---", GONE, False),
    "comment first": ("<!-- made -->\n" + PLAIN, GONE, "<!-- made -->", GONE, False),
    "no opener": (PLAIN[4:], GONE, "name: kiln", GONE, False),
    "no frontmatter": ("# Title\n", GONE, "Title", GONE, False),
    "unclosed": ("---\nname: kiln\ndescription: x\n...\n", GONE, "---", GONE, False),
    "no name": (skill_text(name=None), D, D, D, False),
    "another name": (skill_text(name="Shown Name"), D, D, D, False),
    "long name": (skill_text(name="k" * 65), D, D, GONE, False),
    "no description": (described(None), GONE, "Notes", GONE, False),
    "empty description": (described('""'), GONE, "Notes", GONE, False),
    "null": (described("null"), "null", "Notes", GONE, True),
    "only a comment": (described("# todo"), "# todo", "Notes", GONE, False),
    "list": (described("[a, b]"), '["a","b"]', "Notes", GONE, False),
    "hash": (described("Fix issue #12 fast"), "Fix issue", "Fix issue", "Fix issue", True),
    "dashes": (described("before --- after"), "before --- after", "before", "before --- after", True),
    "colon": (described("Use when: asked"), *["Use when: asked"] * 3, False),
    "colon over two lines": (described("Plans\n  Use when: asked"), GONE, "Notes", GONE, False),
    "ends in a colon": (described("Use when:"), "Use when:", "Notes", GONE, False),
    "colon in another key": (skill_text("author: Team: North"), GONE, D, D, False),
    "hint": (skill_text("argument-hint: [a] [b]"), GONE, D, D, False),
    "at": (described("@helper plans"), *["@helper plans"] * 3, False),
    "star": (described("*New* plans"), "*New* plans", "*New* plans", GONE, False),
    "percent": (described("% of kilns"), "% of kilns", "% of kilns", GONE, False),
    "quoted word": (described('"Quoted" then more'), '"Quoted" then more', "Notes", GONE, False),
    "unclosed quote": (described('"Plans'), '"Plans', "Notes", GONE, False),
    "unindented": (skill_text("and more"), GONE, "Notes", GONE, False),
    "no space": (PLAIN.replace("description: ", "description:"), GONE, "Notes", GONE, False),
    "wide colon": (PLAIN.replace("description: ", "description："), GONE, "Notes", GONE, False),
    "version twice": (skill_text("version: 1", "version: 2"), GONE, D, D, False),
    "description twice": (skill_text("description: Last"), GONE, "Last", GONE, False),
    "tab": (skill_text("metadata:", "\tauthor: north"), GONE, D, GONE, False),
    "unknown keys": (skill_text("created: 2026-02-30", "on: push"), D, D, D, False),
    "flow style": (skill_text("allowed-tools: [Read, Grep]"), D, D, D, False),
    "unbalanced metadata": (skill_text('metadata: {"openclaw": {"os": []}'), GONE, D, GONE, False),
    "metadata as text": (skill_text("metadata: plain text"), D, D, GONE, True),
    "null metadata": (skill_text("metadata: null"), D, D, GONE, True),
    "empty metadata": (skill_text("metadata:"), D, D, D, True),
    "mapping": (described("{a: b}"), "{a: b}", "Notes", "{a: b}", False),
    "escaped emoji": (skill_text(r'metadata: {"openclaw": {"emoji": "\ud83d\udd25"}}'), D, D, GONE, False),
    "escape as text": (skill_text(r"author: '\ud83d\udd25'", r'tags: "\\ud83d\\udd25"'), D, D, D, False),
    "hint below a block": (
        skill_text("argument-hint: [a] [b]", description="|\n  Plans"),
        GONE,
        "Notes",
        "Plans",
        False,
    ),
    "conflict": (skill_text("<<<<<<< HEAD", "a: 1", "=======", "a: 2", ">>>>>>> b"), GONE, "Notes", GONE, False),
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize("name", RECORDED)
def test_each_host_takes_what_was_recorded(name, newline):
    text, *expected, valid = RECORDED[name]
    text = text.replace("\n", newline)
    assert [read_as(host, text).description for host in HOSTS] == expected
    assert (read_as("agentskills", text).status == "loaded") == valid


@pytest.mark.parametrize("name", RECORDED)
def test_a_dropped_skill_is_an_error_that_names_the_host(name):
    text, *expected, _ = RECORDED[name]
    blamed = {host for finding in findings(text) if finding.severity == "error" for host in finding.hosts}
    assert {host for host, taken in zip(HOSTS, expected, strict=True) if taken is GONE} <= blamed
    assert expected != [D, D, D] or not blamed


def test_claude_code_repairs_a_leading_bracket_only_with_lf():
    text = described("[Beta] plans")
    assert read_as("claude-code", text).description == "[Beta] plans"
    assert read_as("claude-code", text.replace("\n", "\r\n")).description == "Notes"


@pytest.mark.parametrize(("written", "taken"), [("Fix #12", "Fix #12"), ('"Fix" # note', "Fix"), ("[a, b]", "Notes")])
def test_claude_codes_retry_quotes_sound_values_too(written, taken):
    assert read_as("claude-code", skill_text("author: Team: North", description=written)).description == taken


def test_claude_code_goes_by_the_folder_and_the_others_by_the_name():
    assert [read_as(host, skill_text(name="Shown")).name for host in HOSTS] == ["Shown", "kiln", "Shown"]


def test_encodings():
    assert [read_as(host, PLAIN.encode("utf-16")).status for host in HOSTS] == ["dropped", "loaded", "dropped"]
    assert [read_as(host, PLAIN.encode() + b"\xff").status for host in HOSTS] == ["loaded", "loaded", "dropped"]


@pytest.mark.parametrize(("size", "status"), [(256_000, "loaded"), (256_001, "dropped")])
def test_openclaw_has_a_size_limit(size, status):
    text = PLAIN.ljust(size, "x")
    assert read_as("openclaw", text).status == status
    assert [finding.data["cause"] for finding in findings(text)] == ["size"] * (status == "dropped")


def test_openclaw_refuses_a_quote_that_goes_on_at_the_margin_and_codex_does_not():
    text = described('"Plans\nfirings"')
    assert (read_as("openclaw", text).status, read_as("codex", text).description) == ("dropped", "Plans firings")


@pytest.mark.parametrize("later", ['parent: ""', 'version: "2"', "version: 2"])
def test_openclaw_repairs_an_open_quote_only_in_the_last_line(later):
    assert read_as("openclaw", skill_text(later, description='"Plans')).status == "dropped"
    assert read_as("openclaw", f'---\n{later}\ndescription: "Plans\n---\n').description == '"Plans'


def test_a_fault_is_an_error_only_for_a_host_that_suffers():
    text = skill_text("author: Team: North")
    (suffering,), (spared,) = findings(text, "openclaw"), findings(text, "codex")
    assert (suffering.severity, suffering.hosts) == ("error", ["openclaw"])
    assert (spared.severity, spared.fix.level) == ("info", 0)
    assert spared.message.startswith("OpenClaw would drop this skill")


def test_the_keys_that_claude_code_loses_are_named():
    (finding,) = findings(skill_text("Use with care.", "disable-model-invocation: true"), "claude-code")
    assert finding.details == ["Claude Code loses: name, description, disable-model-invocation"]


def test_inline_metadata_troubles_only_the_spec():
    text = skill_text('metadata: {"openclaw": {"requires": {"bins": ["jq"]}}}')
    assert not findings(text, "openclaw")
    assert [finding.data["cause"] for finding in findings(text, "agentskills")] == ["flow-style"]


def test_a_model_that_is_not_claudes_is_no_fault_in_a_codex_skill():
    assert not findings(skill_text("model: other-5"), "codex")


def test_hostile_nesting_names_the_limit():
    (finding,) = findings(skill_text("x: " + "[" * 5000), "openclaw")
    assert "limit of 100" in finding.message


def test_only_the_opening_of_a_huge_skill_is_searched_for_links():
    body = "[a](near.md)\n\n" + ("word " * 200 + "\n") * 1100 + "\n[b](far.md)\n"
    assert [it.data["target"] for it in findings(skill_text(body=body), "codex")] == ["near.md"]
