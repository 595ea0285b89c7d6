import re
from pathlib import Path

import pytest
from memory_support import NOW, backups, compact, findings, lines_of, reachable, read, topics, workspace
from support import snapshot

_, *PARTS = re.split(r"(?m)^=== ([\w-]+): .*\n", Path(__file__).with_name("ageing.txt").read_text(encoding="utf-8"))
CASES = dict(zip(PARTS[::2], PARTS[1::2], strict=True))
PADDINGS = {
    "sections after": lambda text: f"{text}\n{topics(3)}",
    "a title after": lambda text: f"{text}\n# Padding\n\n{topics(3)}",
    "sections inside": lambda text: re.sub(r"\n(?=## )|\Z", f"\n{topics(3)}", text, count=1),
    "repeats after": lambda text: f"{text}\n## Padding\n" + "- The same line, over and over again.\n" * 60,
    "crlf": lambda text: f"{text}\n{topics(3)}".replace("\n", "\r\n"),
}


@pytest.mark.parametrize("padding", PADDINGS)
@pytest.mark.parametrize("name", CASES)
def test_only_old_events_are_archived(tmp_path, name, padding):
    text = PADDINGS[padding](CASES[name])
    root = workspace(tmp_path, text, bootstrap_max_chars=2000)
    compact(root, move_topics=False)
    assert re.findall(r"(?:KEEP|MOVE)-[\w-]+", read(root)) == re.findall(r"KEEP-[\w-]+", text)
    assert lines_of(text) <= reachable(root)
    assert len(backups(root)) == ("MOVE" in text or padding == "repeats after")


def log(days, month="2026-03"):
    entry = "## {}-{:02} - Firing\n- Loaded {} shelves of stoneware, and let the kiln cool overnight. #kiln\n\n"
    return "".join(entry.format(month, day, day) for day in days)


def test_every_old_entry_goes_though_fewer_would_meet_the_limit(tmp_path):
    recent = log([20], "2026-12")
    root = workspace(tmp_path, "# Memory\n\n" + recent + log(range(28, 0, -1)), bootstrap_max_chars=2400)
    compact(root)
    assert re.findall(r"## (\S+)", read(root)) == ["2026-12-20"]
    digest = "28 entries, 2026-03-01 to 2026-03-28. Topics: Firing. Tags: #kiln. Full text: [2026-03]("
    assert digest in read(root)


def test_a_later_run_extends_the_digest_and_only_appends_to_the_archive(tmp_path):
    root = workspace(tmp_path, f"# Memory\n\n{topics(2)}{log(range(1, 6))}", bootstrap_max_chars=2100)
    compact(root, move_topics=False)
    archive = read(root, "memory/archive/2026-03.md")
    (root / "MEMORY.md").write_text(read(root) + log([20]) + log([1, 2], "2026-04"))
    compact(root, move_topics=False)
    (digest,) = re.findall(r"\*\*Archived.*", read(root))
    assert "8 entries, 2026-03-01 to 2026-04-02." in digest
    assert re.findall(r"archive/(.*?)\.md", digest) == ["2026-03", "2026-04"]
    assert read(root, "memory/archive/2026-03.md").startswith(archive)
    assert backups(root) == [f"memory/backups/MEMORY_{NOW:%Y-%m-%d_%H%M}{suffix}.md.bak" for suffix in ("", "_2")]


def test_a_digest_that_someone_edited_is_left_alone(tmp_path):
    edited = "**Archived:** 2 entries, mostly about glazes. Full text: [2026-01](memory/archive/2026-01.md).\n"
    root = workspace(tmp_path, f"# Memory\n\n{edited}\n{topics(2)}{log(range(1, 6))}", bootstrap_max_chars=2100)
    compact(root, move_topics=False)
    assert edited in read(root)
    assert "5 entries" in read(root)


def test_keep_days_decides_what_is_old(tmp_path):
    root = workspace(tmp_path, f"# Memory\n\n{topics(3)}{log([1], '2026-10')}{log([1])}", bootstrap_max_chars=2000)
    compact(root, move_topics=False, keep_days=100)
    assert re.findall(r"## (\S+) - Firing", read(root)) == ["2026-10-01"]


def test_with_nothing_old_it_says_so_and_writes_nothing(tmp_path):
    root = workspace(tmp_path, f"# Memory\n\n{topics(3)}", bootstrap_max_chars=2000)
    before = snapshot(root)
    (fix,) = compact(root, move_topics=False).fixes
    assert fix.status == "skipped"
    assert "no entry older than 30 days" in fix.reason
    assert snapshot(root) == before


def test_an_unreachable_limit_leaves_the_finding_and_one_backup(tmp_path):
    root = workspace(tmp_path, f"# Memory\n\n{topics(3)}{log(range(1, 9))}", bootstrap_max_chars=2000)
    assert "still over the limit" in compact(root, move_topics=False).fixes[0].summary
    (left,) = findings(root, move_topics=False)
    assert (left.severity, left.fix.level, left.data["size"]) == ("error", 3, len(read(root).rstrip()))
    once = snapshot(root)
    compact(root, move_topics=False)
    assert snapshot(root) == once
    assert len(backups(root)) == 1


def promotion(day, *texts):
    pair = "<!-- openclaw-memory-promotion:{0}-{1} -->\n- {2} [score=0.8 recalls=0 avg=0.6 source=memory/a.md:1-2]\n"
    pairs = "".join(pair.format(day, index, text) for index, text in enumerate(texts))
    return f"## Promoted From Short-Term Memory (2026-07-{day:02})\n\n{pairs}\n"


@pytest.mark.parametrize("place", [0, 10, 20])
def test_the_oldest_promotions_go_at_any_age_and_written_text_stays(tmp_path, place):
    written, sections = topics(1), [promotion(day, f"Saw heron {day}.") for day in range(1, 21)]
    text = "".join(["# Memory\n\n", *sections[:place], written, *sections[place:]])
    root = workspace(tmp_path, text, bootstrap_max_chars=3000)
    compact(root, now=NOW.replace(month=7, day=21))
    assert not findings(root)
    assert written in read(root)
    assert promotion(20, "Saw heron 20.") in read(root)
    assert promotion(1, "Saw heron 1.") in read(root, "memory/archive/2026-07.md")


def test_a_recent_promotion_stays_when_written_text_is_what_overfills(tmp_path):
    root = workspace(tmp_path, f"# Memory\n\n{topics(6)}{promotion(20, 'Saw a heron.')}", bootstrap_max_chars=3000)
    compact(root, now=NOW.replace(month=7, day=21))
    assert promotion(20, "Saw a heron.") in read(root)


def test_a_promoted_rule_stays_in_a_section_that_dreaming_can_still_evict(tmp_path):
    text = f"# Memory\n\n{topics(3)}" + promotion(4, "Never leave the gate open.", "Saw a heron.")
    root = workspace(tmp_path, text, bootstrap_max_chars=2000)
    compact(root, move_topics=False)
    assert read(root).endswith(promotion(4, "Never leave the gate open."))


def test_only_exact_repeats_under_the_same_headings_are_archived(tmp_path):
    twice = "## Kiln\n- Vent the shed before each firing starts.\n\n"
    similar = "## Tokens\n- Do not cache tokens between two sessions.\n- Do cache tokens between two sessions.\n\n"
    root = workspace(tmp_path, f"# Memory\n\n{twice}{similar}{topics(3)}{twice}", bootstrap_max_chars=2000)
    compact(root, move_topics=False)
    assert read(root).count("## Kiln") == 1
    assert similar in read(root)
    assert twice.strip() in read(root, "memory/archive/repeats-2026-12.md.bak")


def test_years_of_archives_do_not_lengthen_the_digest(tmp_path):
    months = [f"{year}-{month:02}" for year in range(2016, 2026) for month in range(1, 13)]
    text = "# Memory\n\n" + "".join(log([1], month) for month in months)
    root = workspace(tmp_path, text, bootstrap_max_chars=3000)
    compact(root, move_topics=False)
    assert not findings(root)
    assert lines_of(text) <= reachable(root)
