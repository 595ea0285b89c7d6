import subprocess

import pytest
from support import WORKSPACE, commit_all, git, report, run, snapshot, write

import evolvelint

OLD = "## Kiln\nCone 6 firing took nine hours.\n\n## Glaze\nThe celadon crazed on porcelain.\n"
NEW = "## Market\nStall booked for Saturday.\n"
NOTE = "memory/2026-03-05.md"


def losses(*paths):
    result = evolvelint.check(*paths, select=["memory-loss"])
    assert not result.errors
    return result.findings


def committed(root, files):
    commit_all(write(root, WORKSPACE | files))
    return root


def recover(root, finding):
    assert finding.proposal.endswith(finding.data["command"])
    subprocess.run(finding.data["command"], shell=True, cwd=root, check=True, capture_output=True)


@pytest.mark.parametrize("path", [NOTE, "memory/it's $(a) [note] 日記.md"])
def test_the_command_brings_the_text_back_and_keeps_the_new(tmp_path, path):
    root = write(tmp_path / "workspace", WORKSPACE | {path: OLD})
    commit_all(tmp_path)
    write(root, {path: NEW.rstrip()})
    [finding] = losses(root)
    assert (finding.path, finding.severity) == (path, "error")
    recover(root, finding)
    assert (root / path).read_text() == NEW + OLD
    assert not losses(root)


def test_only_the_lost_lines_are_added_back(tmp_path):
    lines = [f"- Supplier {number} delivers on Mondays\n" for number in range(100)]
    write(committed(tmp_path, {NOTE: "".join(lines)}), {NOTE: "".join(lines[:40] + lines[70:])})
    [finding] = losses(tmp_path)
    assert finding.data["lost_lines"] == [(41, 70)]
    recover(tmp_path, finding)
    assert (tmp_path / NOTE).read_text() == "".join(lines[:40] + lines[70:] + lines[40:70])


@pytest.mark.parametrize("count", [23, 60])
def test_mass_deletion_is_one_finding_with_its_dead_pointers(tmp_path, count):
    topics = {f"topic {number}.md": f"Supplier {number} delivers\n" for number in range(count + 7)}
    commit_all(write(tmp_path, {"MEMORY.md": "".join(f"- [Topic](<{name}>)\n" for name in topics), **topics}))
    git(tmp_path, "rm", "-q", *list(topics)[: count + 1])
    write(tmp_path, {"topic 0.md": topics["topic 0.md"] + "Written since\n"})
    [finding] = losses(tmp_path)
    assert f"{count} memory files were deleted" in finding.message
    assert len(evolvelint.check(tmp_path, select=["memory-index"]).findings) == count
    recover(tmp_path, finding)
    assert {name: (tmp_path / name).read_text() for name in topics} == topics | {
        "topic 0.md": "Supplier 0 delivers\nWritten since\n"
    }


def test_a_deleted_name_is_not_taken_for_a_pattern(tmp_path):
    committed(tmp_path, {"memory/*.md": "Stoneware comes from Alder\n", NOTE: OLD})
    (tmp_path / "memory/*.md").unlink()
    write(tmp_path, {NOTE: OLD + NEW})
    [finding] = losses(tmp_path)
    assert finding.severity == "warning"
    recover(tmp_path, finding)
    assert (tmp_path / NOTE).read_text() == OLD + NEW
    assert not losses(tmp_path)


@pytest.mark.parametrize("place", ["memory/archive/2026-03.md", ".trash/a/note.md", "docs/pots.txt", "MEMORY.md"])
def test_text_found_elsewhere_is_not_lost(tmp_path, place):
    (committed(tmp_path, {NOTE: OLD}) / NOTE).unlink()
    assert [finding.severity for finding in losses(tmp_path)] == ["error"]
    write(tmp_path, {place: "# Memory\n" + OLD.replace("## ", "### ").replace(" took", "\ntook")})
    assert not losses(tmp_path)


def test_words_that_turn_up_by_chance_hide_no_overwrite(tmp_path):
    files = {NOTE: "# 2026-03-05\n## Morning\n- Kiln\n## Afternoon\n- Met Alder\n", "memory/b.md": "## Morning\n"}
    write(committed(tmp_path, files), {NOTE: "# 2026-03-05\n- Stall\n", "a.md": "We met Alder by the kiln\n"})
    assert [finding.data["lost_lines"] for finding in losses(tmp_path)] == [[(3, 5)]]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_saving_in_another_encoding_is_not_loss(tmp_path, encoding):
    write(committed(tmp_path, {NOTE: OLD}), {NOTE: OLD.replace("\n", "\r\n").encode(encoding)})
    assert not losses(tmp_path)


def test_a_memory_folder_without_its_index_is_still_compared(tmp_path):
    commit_all(write(tmp_path, {"MEMORY.md": OLD}))
    (tmp_path / "MEMORY.md").unlink()
    assert [(finding.path, finding.severity) for finding in losses(tmp_path)] == [("MEMORY.md", "error")]


def test_one_file(tmp_path):
    write(committed(tmp_path, {NOTE: OLD, "memory/b.md": OLD}), {NOTE: NEW, "memory/b.md": NEW})
    assert [finding.path for finding in losses(tmp_path / NOTE)] == [NOTE]


def test_a_report_that_every_commit_rewrites_is_only_noted(tmp_path):
    severities = []
    committed(tmp_path, {"memory/signals.md": OLD})
    for text in (NEW, "Prices rose\nClay is scarce\n", "Nothing happened\nQuiet week\n"):
        write(tmp_path, {"memory/signals.md": text})
        severities += [finding.severity for finding in losses(tmp_path)]
        commit_all(tmp_path)
    assert severities == ["error", "error", "info"]


def test_skipped_without_git_or_a_commit(tmp_path):
    write(tmp_path, WORKSPACE)
    for reason in ("no git repository", "no commit"):
        result = evolvelint.check(tmp_path, select=["memory-loss"])
        assert not result.findings
        assert [reason in skipped.reason for skipped in result.skipped] == [True]
        git(tmp_path, "init", "-q")


def test_since_blocks_and_quotes_nothing(tmp_path):
    commit_all(write(committed(tmp_path, {NOTE: OLD}), {NOTE: NEW}))
    assert not report(tmp_path, "--select", "memory-loss")["findings"]
    done = run(tmp_path, "--since", "HEAD~1")
    assert done.returncode == 1
    assert 'Overwritten since "HEAD~1"' in done.stdout
    assert "celadon" not in done.stdout


def test_links_that_follow_many_moved_notes_lose_nothing(tmp_path):
    days = [f"2020-{month:02}-{day:02}.md" for month in range(1, 7) for day in range(1, 11)]
    notes = {f"memory/{day}": f"Fired on {day[:10]}\n`memory/{days[0]}`\n" for day in days}
    committed(tmp_path, notes | {"MEMORY.md": "".join(f"- `{path}`\n" for path in notes)})
    result = evolvelint.fix(tmp_path, level=1, select=["memory-daily-archive", "memory-loss"])
    assert ({fix.status for fix in result.fixes}, result.findings) == ({"applied"}, [])
    assert (tmp_path / "MEMORY.md").read_text() == "".join(f"- `memory/archive/{day}`\n" for day in days)


def test_our_own_fixes_lose_nothing(tmp_path):
    links = "[Me](user/role.md)\n[Me again](user/role.md)\n"
    committed(tmp_path, {"memory/2020-01-01.md": links, "memory/user/role.md": "Potter\n"})
    evolvelint.fix(tmp_path, level=1)
    assert snapshot(tmp_path)["memory/archive/2020-01-01.md"] == links.replace("(user", "(../user").encode()
    assert not losses(tmp_path)


@pytest.mark.parametrize("copy", [OLD, OLD.replace("\n", "\r\n").upper(), "> " + OLD.replace("\n", "\n> ")])
def test_a_copy_that_was_committed_earlier_is_found(tmp_path, copy):
    write(committed(tmp_path, {NOTE: OLD, "docs/firing.md": copy}), {NOTE: NEW})
    assert not losses(tmp_path)


def test_text_rewrapped_into_a_tracked_file_outside_memory_is_found(tmp_path):
    root = committed(tmp_path, {NOTE: OLD, "docs/firing.md": "# Firing\n"})
    write(root, {NOTE: NEW, "docs/firing.md": "# Firing\n" + " ".join(OLD.split())})
    assert not losses(root)


def sections(names, lines):
    return "".join(f"## {name}\n" + "".join(f"- {name} line {n} of the note\n" for n in range(lines)) for name in names)


@pytest.mark.parametrize(("old", "new", "lines"), [("AB", "C", 1), ("AB", "C", 8), ("A", "C", 15), ("AB", "CD", 8)])
def test_other_sections_of_the_same_form_are_not_a_rewording(tmp_path, old, new, lines):
    write(committed(tmp_path, {NOTE: "# Day\n" + sections(old, lines)}), {NOTE: "# Day\n" + sections(new, lines)})
    assert [(it.severity, it.data["kind"]) for it in losses(tmp_path)] == [("error", "overwritten")]


def test_promotions_that_dreaming_evicts_are_not_lost(tmp_path):
    pair = "<!-- openclaw-memory-promotion:k{0} -->\n- Saw heron {0} by the weir. [score=0.8 source=memory/a.md:1-2]\n"
    promoted = "## Promoted From Short-Term Memory (2026-07-01)\n\n" + "".join(map(pair.format, range(30)))
    write(committed(tmp_path, {"MEMORY.md": promoted + OLD}), {"MEMORY.md": OLD})
    assert not losses(tmp_path)
    write(tmp_path, {"MEMORY.md": NEW})
    assert [(it.severity, it.data["lost_lines"]) for it in losses(tmp_path)] == [("error", [(1, 1), (63, 67)])]


def test_memories_merged_without_their_titles_and_frontmatter_are_not_lost(tmp_path):
    facts = {"kiln": "Cone 6 takes nine hours.\n", "glaze": "Celadon crazes.\n", "clay": "Alder ships on Mondays.\n"}
    head = "---\nname: {0}\ndescription: All about the {0}\ntype: project\n---\n\n# Notes on {0}\n\n"
    committed(tmp_path, {f"memory/project/{name}.md": head.format(name) + fact for name, fact in facts.items()})
    git(tmp_path, "rm", "-rq", "memory/project")
    write(tmp_path, {"memory/project/studio.md": "".join(facts.values())})
    assert not losses(tmp_path)
    write(tmp_path, {"memory/project/studio.md": facts["kiln"] + facts["glaze"]})
    assert [it.path for it in losses(tmp_path)] == ["memory/project/clay.md"]


def test_a_typed_memory_that_was_revised_and_grew_does_not_stop_the_commit(tmp_path):
    kept = "".join(f"- Supplier {number} delivers on Mondays\n" for number in range(60))
    old, new = ("".join(f"- {word}{number}\n" for number in range(25)) for word in ("glaze", "stall"))
    write(committed(tmp_path, {"memory/project/a.md": kept + old}), {"memory/project/a.md": kept + new})
    assert [it.severity for it in losses(tmp_path)] == ["warning"]


@pytest.mark.parametrize(("overwrites", "severity"), [(2, "error"), (3, "info")])
def test_a_report_is_known_by_its_habit_though_its_last_change_was_small(tmp_path, overwrites, severity):
    for run_number in range(overwrites + 1):
        text = "".join(f"- signal{run_number}x{number}\n" for number in range(5))
        committed(tmp_path, {"memory/signals.md": text})
    write(committed(tmp_path, {"memory/signals.md": text + "- checked\n"}), {"memory/signals.md": NEW})
    assert [it.severity for it in losses(tmp_path)] == [severity]
