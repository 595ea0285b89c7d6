"""A workspace as 0.1.0 left it after a fix: journal, baseline, config, archive, topic files and backup."""

import json
from datetime import timedelta

import pytest
from memory_support import NOW, compact, lines_of, reachable, read, topics
from support import REPOSITORY, report, run, snapshot, write

STORED = json.loads((REPOSITORY / "tests/stored/workspace-0.1.0.json").read_text())


@pytest.fixture
def root(tmp_path):
    return write(tmp_path, STORED["after"])


def test_the_config_and_the_baseline_still_apply(root):
    assert [it["rule"] for it in report(root)["findings"]] == ["memory-backups", "skill-link"]
    assert [it["rule"] for it in report(root, "--baseline", root / "baseline.json")["findings"]] == ["memory-backups"]
    assert report("context", root)["hosts"][0]["files"][0]["limit"] == 1200


@pytest.mark.parametrize("later_runs", [0, 1])
def test_its_fix_is_undone_to_the_byte(root, later_runs):
    for _ in range(later_runs):
        assert report(root, "--fix")["fixes"][0]["rule"] == "memory-backups"
    assert [it["status"] for it in report("history", root)["runs"]] == ["applied"] * (later_runs + 1)
    assert [run("undo", root).returncode for _ in range(later_runs + 1)] == [0] * (later_runs + 1)
    (root / "baseline.json").unlink()
    assert snapshot(root) == {path: text.encode() for path, text in STORED["before"].items()}


def test_a_later_compaction_extends_its_digest_and_keeps_its_pointers(root):
    added = "\n## 2026-03-09 Firing 9\n- Load 9 cracked.\n\n" + topics(2)
    write(root, {"MEMORY.md": read(root) + added})
    compact(root, NOW + timedelta(days=9))
    assert "**Archived:** 5 entries" in read(root)
    assert lines_of(STORED["before"]["MEMORY.md"] + added) <= reachable(root)
