"""The verification report of a deep pass."""

import pytest
from memory_support import read, topics, workspace
from support import report, run, write

REPORT = "memory/dreaming/verify/2026-12-25.md"
FILES = {
    "USER.md": "- Timezone: Europe/Lisbon\n",
    **{f"memory/2026-12-0{n}.md": "- Ann prefers green tea.\n" for n in (1, 2, 3)},
}
TEXT = "- Timezone: Asia/Tokyo\n- Owns a racing yacht. Source: memory/2026-12-01.md#L1-L1\n"


def evolve(root, *flags, day=25):
    return report("evolve", "--now", f"2026-12-{day}T03:00+00:00", *flags, cwd=root)["evolution"][0]["verification"]


def test_it_gives_places_quotes_nothing_and_is_not_repeated(tmp_path):
    root = workspace(tmp_path, TEXT, files=FILES)
    (root / "USER.md").chmod(0o600)
    assert (evolve(root), evolve(root, "--deep"), evolve(root, "--deep", day=26)) == (None, REPORT, REPORT)
    assert read(root, REPORT).splitlines() == [
        "# Memory verification, 2026-12-25T03:00:00+00:00",
        "",
        "## Conflicts",
        "",
        "- `MEMORY.md:1`, `USER.md:1`: The owner's time zone has another value in USER.md.",
        "",
        "## Facts that their sources do not bear out",
        "",
        "- `MEMORY.md:2`: A consolidated fact is not in the note that it cites, memory/2026-12-01.md.",
        "",
    ]
    assert (root / REPORT).stat().st_mode & 0o077 == 0
    assert REPORT in run("evolve", "--deep", cwd=root).stdout


def test_proposals_are_in_it_once_their_rule_is_on(tmp_path):
    root = workspace(tmp_path, "", files=FILES | {".evolvelint.yaml": "rules: {memory-unsupported: {min_days: 3}}"})
    assert "## 建议写入长期记忆" in read(root, evolve(root, "--deep", "--lang", "zh"))


@pytest.mark.parametrize(("text", "config"), [("- Keeps bees.\n", ""), (TEXT, "ignore: [memory-*]")])
def test_with_nothing_to_say_there_is_none(tmp_path, text, config):
    root = workspace(tmp_path, text, files=FILES | {".evolvelint.yaml": config})
    assert (evolve(root, "--deep"), (root / "memory/dreaming").exists()) == (None, False)


def test_its_folder_is_no_sign_that_dreaming_runs(tmp_path):
    root = workspace(tmp_path, topics(13), files={REPORT: "# Memory verification\n"})
    assert report("--select", "memory-size", cwd=root)["findings"] == []
    write(root, {"memory/dreaming/deep/2026-12-25.md": ""})
    assert len(report("--select", "memory-size", cwd=root)["findings"]) == 1
