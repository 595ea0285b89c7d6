"""What OpenClaw injects. The figures are those that OpenClaw 2026.9.6's own reader and truncator give."""

import json
import os

import pytest
from host_views import fates_of, host_of, numbered
from hypothesis import given, settings
from hypothesis import strategies as st
from support import WORKSPACE, commit_all, write

import evolvelint
from evolvelint.hosts.openclaw.truncation import truncate

FULL = WORKSPACE | {"IDENTITY.md": "Grog\n"}


def limited(**limits):
    return {"openclaw.json": json.dumps({"agents": {"defaults": limits}})}


@pytest.mark.parametrize(
    ("text", "status", "size"),
    [
        ("a" * 20_000 + " \r\n\u3000\ufeff", "whole", 20_000),
        ("a" * 20_001, "truncated", 20_001),
        ("记" * 20_000, "whole", 20_000),
        ("😀" * 10_001, "truncated", 20_002),
        ("\ufeff" + "a" * 20_000, "truncated", 20_001),
        ("a\r\n" * 6668, "truncated", 20_002),
        ("a\x1c", "whole", 2),
        (" \n", "empty", 0),
    ],
    ids=["trailing space", "one over", "CJK", "emoji", "BOM", "CRLF", "not space to JavaScript", "blank"],
)
def test_size_is_in_utf16_units_without_trailing_space(tmp_path, text, status, size):
    fate = fates_of(write(tmp_path, {"SOUL.md": text}), "openclaw")["SOUL.md"]
    assert (fate.status, fate.size, fate.limit) == (status, size, 20_000)


@pytest.mark.parametrize(
    ("name", "size", "head", "tail"), [("MEMORY.md", 20_002, 14_917, 4972), ("USER.md", 4001, 2922, 974)]
)
def test_the_cut_falls_on_the_exact_character(tmp_path, name, size, head, tail):
    text = "h" * head + "\n" + "m" * (size - head - tail - 2) + "\n" + "t" * tail
    assert fates_of(write(tmp_path / "a", FULL | {name: text}), "openclaw")[name].lost_lines == ((2, 2),)
    longer_ends = "h" * (head + 1) + "\n" + "m" * (size - head - tail - 4) + "\n" + "t" * (tail + 1)
    assert fates_of(write(tmp_path / "b", FULL | {name: longer_ends}), "openclaw")[name].lost_lines == ((1, 3),)


def test_the_digest_saves_policy_lines_and_their_lead_from_the_middle_of_agents_md(tmp_path):
    lines = numbered(300).splitlines()
    lines[149], lines[199], lines[219] = "You must ask first.", "## Kilns", "Never " + "x" * 300
    fate = fates_of(write(tmp_path, FULL | {"AGENTS.md": "\n".join(lines)}), "openclaw")["AGENTS.md"]
    assert fate.lost_lines == ((91, 148), (151, 198), (201, 218), (220, 270))


def test_the_shared_budget_is_spent_in_load_order(tmp_path):
    files = dict.fromkeys(["AGENTS.md", "SOUL.md", "IDENTITY.md", "MEMORY.md"], "a" * 19_000) | {"USER.md": "u" * 2652}
    host = host_of(write(tmp_path, files), "openclaw")
    assert [fate.path for fate in host.files()] == ["AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "MEMORY.md"]
    assert (host.files()[-1].status, host.files()[-1].limit, host.files()[-1].cause) == ("truncated", 348, "shared")
    assert (host.memory_limit().size, host.memory_limit().room) == (20_000, 348)
    assert host.budgets()[0][1:3] == (78_652, 60_000)
    found = evolvelint.check(tmp_path, select=["core-*", "memory-size"]).findings
    assert [(it.rule, it.path) for it in found if it.severity == "error"] == [("core-file-truncated", "MEMORY.md")]


def test_with_under_64_characters_left_even_a_file_that_would_fit_is_skipped(tmp_path):
    files = FULL | {"AGENTS.md": "a" * 937} | limited(bootstrapTotalMaxChars=1000)
    fates = fates_of(write(tmp_path, files), "openclaw")
    assert [(fates[name].status, fates[name].lost_lines) for name in ("SOUL.md", "MEMORY.md")] == [
        ("omitted", ((1, 1),))
    ] * 2


def test_the_notice_for_a_missing_file_takes_budget(tmp_path):
    write(tmp_path, {"SOUL.md": "s"} | limited(bootstrapTotalMaxChars=1000))
    notice = f"[MISSING] Expected at: {tmp_path}/AGENTS.md"
    assert fates_of(tmp_path, "openclaw")["SOUL.md"].limit == 1000 - len(notice)


def test_a_configured_cap_is_honoured_and_the_lost_headings_are_named_but_no_body_line(tmp_path):
    soul = "# Tone\n" + numbered(230) + "## Money\n" + numbered(10) + "Private words\n---\n## Mail\n" + numbered(90)
    write(tmp_path, FULL | {"SOUL.md": soul} | limited(bootstrapMaxChars=30_000))
    (finding,) = evolvelint.fix(tmp_path, level=1, select=["core-*"]).findings
    assert finding.message == "Lines 226-261 never reach the agent: 33,041 characters, and OpenClaw loads 30,000"
    assert (finding.details, finding.fix.level) == (["lost: Tone, Money, Mail"], 2)
    assert (tmp_path / "SOUL.md").read_text() == soul


def test_links_and_huge_files_are_refused_whole(tmp_path):
    write(tmp_path, {"real.md": "text\n", "other.md": "text\n", "USER.md": "u" * (2 << 20) + "u"})
    (tmp_path / "SOUL.md").symlink_to("real.md")
    (tmp_path / "MEMORY.md").symlink_to("nowhere.md")
    (tmp_path / "AGENTS.md").hardlink_to(tmp_path / "other.md")
    os.mkfifo(tmp_path / "IDENTITY.md")
    assert {fate.status for fate in host_of(tmp_path, "openclaw").files()} == {"unreadable"}
    result = evolvelint.fix(tmp_path, level=1, select=["core-*"])
    assert {(it.rule, it.severity) for it in result.findings} == {("core-file-unreadable", "error")}
    assert {it.path: it.data["cause"] for it in result.findings} == {
        "AGENTS.md": "hard-link",
        "SOUL.md": "symlink",
        "IDENTITY.md": "unreadable",
        "USER.md": "size",
        "MEMORY.md": "symlink",
    }
    assert not result.fixes


@pytest.mark.parametrize(
    ("select", "rule"), [(["core-*", "memory-size"], "memory-size"), (["core-*"], "core-file-unreadable")]
)
def test_a_huge_memory_file_gets_one_finding(tmp_path, select, rule):
    write(tmp_path, FULL | {"MEMORY.md": "m" * (2 << 20) + "m"})
    assert [it.rule for it in evolvelint.check(tmp_path, select=select).findings] == [rule]


@pytest.mark.parametrize(
    ("state", "others", "loaded"),
    [
        (None, {}, False),
        ({"bootstrapSeededAt": "2026-12-24"}, {}, True),
        ({"bootstrapSeededAt": "2026-12-24", "setupCompletedAt": "2026-12-25"}, {}, False),
        ({"bootstrapSeededAt": "2026-12-24"}, {"memory/2026-12-24.md": "Lived.\n"}, False),
    ],
)
def test_bootstrap_md_counts_only_while_setup_is_pending(tmp_path, state, others, loaded):
    files = {"SOUL.md": "s", "BOOTSTRAP.md": "b", "TOOLS.md": "t", ".openclaw/workspace-state.json": json.dumps(state)}
    host = host_of(write(tmp_path, files | others), "openclaw")
    assert ("BOOTSTRAP.md" in [fate.path for fate in host.files()]) is loaded
    assert set(host.unread_files()) == ({"TOOLS.md"} if loaded else {"TOOLS.md", "BOOTSTRAP.md"})


def test_a_deleted_file_that_git_has_is_an_error_with_the_way_back(tmp_path):
    commit_all(write(tmp_path, WORKSPACE))
    (tmp_path / "MEMORY.md").unlink()
    (finding,) = evolvelint.check(tmp_path, select=["core-file-missing"]).findings
    assert (finding.severity, finding.details) == ("error", ["git still has it: git checkout HEAD -- MEMORY.md"])


def test_the_templates_are_versioned_and_pass_every_rule(tmp_path):
    result = evolvelint.fix(write(tmp_path, {"IDENTITY.md": "Grog\n"}), level=1)
    assert (len(result.fixes), result.findings) == (3, [])
    for name in WORKSPACE:
        text = (tmp_path / name).read_text()
        assert text.startswith(f"# {name}\n") and "template, version 1" in text


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.sampled_from(["must ", "- a", "# b", "😀", "\n", "\r\n", "```", "x" * 90]), min_size=1, max_size=60),
    st.sampled_from(["AGENTS.md", "SOUL.md"]),
    st.integers(1, 900),
)
def test_a_cut_fits_its_room_and_loses_only_lines_that_exist(parts, name, room):
    text = "".join(parts) + "x" * (room + 1)
    cut = truncate(name, text, room)
    edges = [line for run in cut.lost_lines for line in run]
    assert 0 < cut.size <= room
    assert edges and edges == sorted(edges) and edges[0] >= 1 and edges[-1] <= text.count("\n") + 1
