import json
import os

import pytest
from memory_support import compact, findings, read, topics, workspace
from support import snapshot, write


def verdicts(root, **options):
    return [(it.severity, it.data["cause"]) for it in findings(root, **options)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x" * 18_000, []),
        ("x" * 20_000 + "\n\n", [("warning", "near")]),
        ("x" * 20_001, [("error", "size")]),
        ("界" * 17_000, []),
        ("🌱" * 10_001, [("error", "size")]),
    ],
    ids=["at the aim", "at the limit", "over", "units, not bytes", "surrogate pairs"],
)
def test_openclaw_counts_utf16_units(tmp_path, text, expected):
    root = workspace(tmp_path, text)
    assert verdicts(root) == expected


def test_a_file_that_only_nears_the_limit_is_not_compacted(tmp_path):
    root = workspace(tmp_path, topics(22))
    before = snapshot(root)
    assert [it.data["cause"] for it in compact(root).findings] == ["near"]
    assert snapshot(root) == before


def test_a_configured_cap_gives_the_lines_and_headings_lost(tmp_path):
    config = json.dumps({"agents": {"defaults": {"bootstrapMaxChars": 12_000}}})
    (finding,) = findings(workspace(tmp_path, topics(16), files={"openclaw.json": config}))
    assert finding.message == "Lines 211-252 never reach the agent: 13,648 characters, and OpenClaw loads 12,000"
    assert finding.data["lost_headings"] == ["Bed 10", "Bed 11", "Bed 12"]


def test_claude_code_loses_the_end_after_200_lines(tmp_path):
    (finding,) = findings(workspace(tmp_path, "".join(f"- Fact {n}\n" for n in range(221)), "claude-code"))
    assert finding.message == "Lines 201-221 never reach the agent: 221 lines, and Claude Code loads 200"
    assert finding.fix.summary == "move 42 entries, leaving links: 221 to 180 lines, 19% smaller"


def test_an_index_under_memory_is_compacted_in_place(tmp_path):
    root = write(tmp_path, {"CLAUDE.md": "# Project\n", "memory/MEMORY.md": topics(15)})
    assert not compact(root).findings
    assert "- Moved: [Bed 14](topic_bed-14.md)" in read(root, "memory/MEMORY.md")
    assert read(root, "memory/topic_bed-14.md").startswith("---\nname: topic_bed-14\ndescription: Bed 14, moved")


def test_the_threshold_applies_below_the_hosts_limit(tmp_path):
    root = workspace(tmp_path, topics(16))
    assert verdicts(root, threshold_mb=0.01) == [("warning", "threshold")]
    assert not compact(root, threshold_mb=0.01).findings
    assert 7000 < len(read(root)) <= 0.9 * 10_486


PAIR = "<!-- openclaw-memory-promotion:k{0} -->\n- Promoted fact number {0}.\n"
PROMOTED = "## Promoted From Short-Term Memory (2026-12-20)\n\n" + "".join(map(PAIR.format, range(180)))


def switch(enabled):
    plugins = {"entries": {"memory-core": {"config": {"dreaming": {"enabled": enabled}}}}}
    return {"openclaw.json": json.dumps({"plugins": plugins})}


@pytest.mark.parametrize(
    ("text", "files", "stalled"),
    [
        (topics(13), {}, False),
        (topics(13), {"DREAMS.md": "# Dreams\n"}, True),
        (topics(13), switch(True), True),
        (topics(13), {"DREAMS.md": "# Dreams\n", **switch(False)}, False),
        (topics(2) + PROMOTED, {}, False),
        (topics(2) + PROMOTED + "One line of mine makes it permanent.\n", {}, True),
    ],
    ids=["no sign", "diary", "switched on", "switched off", "evictable", "edited promotion"],
)
def test_written_text_stalls_dreaming_only_where_it_runs(tmp_path, text, files, stalled):
    assert verdicts(workspace(tmp_path, text, files=files)) == [("warning", "dreaming")] * stalled


@pytest.mark.parametrize(("megabytes", "warned"), [(11, False), (13, True), (17, True)])
def test_a_large_recall_store_is_reported_and_not_touched(tmp_path, megabytes, warned):
    store = "memory/.dreams/short-term-recall.json"
    root = workspace(tmp_path, "# Memory\n", files={store: "{}"})
    os.truncate(root / store, megabytes << 20)
    result = compact(root)
    assert ([it.path for it in result.findings], result.fixes) == ([store] * warned, [])
