import json
import random

import pytest
from support import WORKSPACE, commit_all, git, run, snapshot, write

import evolvelint
from evolvelint.subjects.memory.upkeep.reinsertion import insertions

OLD = "## Kiln\nCone 6 firing took nine hours.\n\n## Glaze\nThe celadon crazed on porcelain.\n"
NEW = "## Market\nStall booked for Saturday.\n"
NOTE = "memory/2026-12-05.md"
RULES = "".join(f"- Rule {number}: weigh the flour for oven {number}.\n" for number in range(30))
NOW = ("--now", "2026-12-25T12:00Z")


def history(root, *versions):
    """One commit a day from 1 December. None deletes a file."""
    for day, files in enumerate((WORKSPACE, *versions), 1):
        for path in [path for path, text in files.items() if text is None]:
            (root / path).unlink()
        write(root, {path: text for path, text in files.items() if text is not None})
        commit_all(root, date=f"2026-12-{day:02}T10:00:00Z")
    return root


def lint(root, *words):
    return json.loads(run(root, "--select", "memory-loss", "--format", "json", *NOW, *words).stdout)


def losses(root, since="2026-11-01"):
    return [(it["path"], it["severity"]) for it in lint(root, "--since", since)["findings"]]


def restore(root, since="2026-11-01"):
    return run(root, "--select", "memory-loss", "--since", since, "--fix", "--level", "2", "--yes", *NOW)


def uncommitted(root, before, after):
    write(history(root, before), after)
    return [it.severity for it in evolvelint.check(root, select=["memory-loss"]).findings]


@pytest.mark.parametrize("since", ["HEAD~2", "2026-12-02", "Dec 2, 2026", "2026-12-03T09:00", "4 weeks ago"])
def test_a_note_written_and_overwritten_in_between_is_found(tmp_path, since):
    assert losses(history(tmp_path, {NOTE: OLD}, {NOTE: NEW}), since) == [(NOTE, "error")]


def test_a_loss_before_the_period_is_left_out(tmp_path):
    assert losses(history(tmp_path, {NOTE: OLD}, {NOTE: NEW}), "3 weeks ago") == []


@pytest.mark.parametrize(("since", "said"), [("mian", "knows no commit"), ("2027-01-01", "in the future")])
def test_a_period_that_makes_no_sense_is_refused(tmp_path, since, said):
    done = run(history(tmp_path), "--since", since, *NOW)
    assert (done.returncode, said in done.stderr) == (2, True)


def test_every_overwritten_version_comes_back_in_order_and_can_be_undone(tmp_path):
    last = "## Post\nTwo parcels went out.\n"
    before = snapshot(history(tmp_path, *({NOTE: "# Day\n\n" + text} for text in (OLD, NEW, last))))
    assert restore(tmp_path).returncode == 0
    assert (tmp_path / NOTE).read_text() == f"# Day\n\n{OLD}\n{NEW}\n{last}"
    assert run("undo", tmp_path).returncode == 0
    assert snapshot(tmp_path) == before


def test_lines_come_back_under_their_heading_beside_later_ones(tmp_path):
    cut = "# Memory\n\n## Ovens\n- Ask first.\n\n## Shop\n- Opens at nine.\n"
    whole = cut.replace("first.\n", "first.\n" + RULES)
    history(tmp_path, {"MEMORY.md": whole}, {"MEMORY.md": cut}, {"MEMORY.md": cut + "- Shut on Mondays.\n"})
    restore(tmp_path)
    assert (tmp_path / "MEMORY.md").read_text() == whole + "- Shut on Mondays.\n"


def test_text_comes_back_to_a_note_that_was_renamed_since(tmp_path):
    history(tmp_path, {NOTE: OLD}, {NOTE: NEW}, {NOTE: None, "memory/2026-12-05-market.md": NEW})
    restore(tmp_path)
    assert (tmp_path / "memory/2026-12-05-market.md").read_text() == f"{OLD}\n{NEW}"
    assert not (tmp_path / NOTE).exists()


def test_text_that_moved_and_was_then_edited_there_is_not_lost(tmp_path):
    other = "".join(f"Shelf {number} holds mugs.\n" for number in range(40))
    history(tmp_path, {NOTE: OLD}, {NOTE: NEW, "docs/pots.md": other + OLD}, {"docs/pots.md": other})
    assert losses(tmp_path) == []


def test_a_side_that_a_merge_threw_away_is_lost(tmp_path):
    history(tmp_path)
    git(tmp_path, "checkout", "-qb", "side")
    commit_all(write(tmp_path, {NOTE: OLD}))
    git(tmp_path, "checkout", "-q", "-")
    git(tmp_path, "merge", "-q", "--no-ff", "-s", "ours", "-m", "merge", "side")
    assert losses(tmp_path, "HEAD^") == [(NOTE, "error")]


def test_small_deletions_add_up(tmp_path):
    lines = RULES.splitlines(keepends=True)
    kept = "".join(f"- Shelf {number} holds mugs.\n" for number in range(30))
    history(tmp_path, *({"MEMORY.md": kept + "".join(lines[start:])} for start in range(0, 30, 5)))
    assert (losses(tmp_path, "HEAD~2"), losses(tmp_path, "HEAD~5")) == ([], [("MEMORY.md", "error")])


@pytest.mark.parametrize("now", [NEW, None])
@pytest.mark.parametrize("secret", ["The till's token is ghp_" + "Qm7vK2pXw" * 4, "Wifi password: teapot"])
def test_a_credential_stays_out(tmp_path, secret, now):
    history(tmp_path, {NOTE: OLD.replace("hours.\n", f"hours.\n{secret}\n")}, {NOTE: now})
    [finding] = lint(tmp_path, "--since", "HEAD~1")["findings"]
    assert "sed 3,3d" in finding["data"]["command"]
    restore(tmp_path)
    assert (tmp_path / NOTE).read_text() == (f"{OLD}\n{NEW}" if now else OLD)


@pytest.mark.parametrize("place", ["memory/topics/kiln.md", "AGENTS.d/kiln.md", "TOOL-NOTES.md"])
def test_only_what_did_not_move_comes_back(tmp_path, place):
    history(tmp_path, {"AGENTS.md": OLD + "\n## Ovens\n" + RULES}, {"AGENTS.md": "# Agents\n", place: OLD})
    restore(tmp_path, "HEAD~1")
    assert (tmp_path / "AGENTS.md").read_text().split() == ("# Agents\n## Ovens\n" + RULES).split()


def test_a_memory_without_room_gets_its_lines_in_the_archive(tmp_path):
    full = "".join(f"- Shelf {number} holds mugs and bowls.\n" for number in range(590))
    history(tmp_path, {"MEMORY.md": RULES}, {"MEMORY.md": full})
    run(tmp_path, "--select", "memory-loss,memory-size", "--since", "HEAD~1", "--fix", "--level=2", "--yes", *NOW)
    assert (tmp_path / "MEMORY.md").read_text() == full
    assert (tmp_path / "memory/archive/recovered-memory-2026-12-25.md").read_text().endswith(RULES)


@pytest.mark.parametrize("path", ["AGENTS.md", "SOUL.md", "CLAUDE.md", ".learnings/LEARNINGS.md"])
def test_instructions_and_learnings_are_watched(tmp_path, path):
    assert uncommitted(tmp_path, {path: RULES}, {path: "# Start\nDescribe your work here.\n"}) == ["error"]


def test_setup_files_may_go(tmp_path):
    assert losses(history(tmp_path, {"BOOTSTRAP.md": RULES}, {"BOOTSTRAP.md": None})) == []


@pytest.mark.parametrize("path", ["memory/today.md", "memory/send-queue.md", "memory/drafts/a.md", "HEARTBEAT.md"])
def test_a_rolling_note_passes_and_is_not_restored(tmp_path, path):
    assert uncommitted(tmp_path, {path: RULES}, {path: NEW}) == ["info"]
    restore(tmp_path)
    assert (tmp_path / path).read_text() == NEW


def test_a_rename_with_edits_passes(tmp_path):
    edited = RULES.replace("Rule 3: weigh the flour for oven 3", "Sweep up")
    assert losses(history(tmp_path, {NOTE: RULES}, {NOTE: None, "memory/ovens.md": edited})) == []


def test_a_rewrite_on_the_same_subject_passes(tmp_path):
    old = "# Plan\nWe might sell mugs through some city galleries.\nPerhaps bowls could wait until after spring.\n"
    new = "# Plan\nNo galleries at all: market stalls only.\nMugs cost ten.\nA new range of bowls in spring.\n"
    assert uncommitted(tmp_path, {"memory/plan.md": old}, {"memory/plan.md": new}) == ["info"]


@pytest.mark.parametrize("since", ["2026-12-01", "3 months ago"])
def test_a_shallow_clone_is_no_all_clear(tmp_path, since):
    history(tmp_path / "full", {NOTE: OLD}, {NOTE: NEW})
    git(tmp_path, "clone", "-q", "--depth=1", (tmp_path / "full").as_uri(), "cut")
    [unchecked] = lint(tmp_path / "cut", "--since", since)["summary"]["unchecked"]
    assert "shallow" in unchecked["reason"]
    assert "shallow" in run(tmp_path / "cut", "--since", "HEAD~2").stderr
    assert "shallow" in run("memory", "changes", tmp_path / "cut", "--since", since, *NOW).stdout


def test_no_repository_is_no_all_clear(tmp_path):
    write(tmp_path, WORKSPACE)
    assert "memory-loss could not run" in run(tmp_path, "--since", "3 weeks ago").stdout
    done = run("memory", "changes", tmp_path)
    assert (done.returncode, "no git repository" in done.stderr) == (2, True)


def test_evolve_looks_at_every_commit_since_its_previous_pass(tmp_path):
    assert "memory-loss" not in run("evolve", history(tmp_path), *NOW).stdout
    start = git(tmp_path, "rev-parse", "HEAD")[:12]
    for text in (OLD, NEW):
        commit_all(write(tmp_path, {NOTE: text}))
    said = run("evolve", tmp_path, *NOW).stdout
    assert "Overwritten" in said
    assert f"--since {start}" in said
    assert "Overwritten" not in run("evolve", tmp_path, *NOW).stdout


def test_changes_tells_what_was_learned_changed_removed_and_lost(tmp_path):
    kept = RULES + "- The shop opens at nine on weekdays.\n"
    later = RULES + "- The shop opens at ten on weekdays.\n- Alder ships clay.\n- Door password: teapot\n"
    first = {"MEMORY.md": kept + "- Buy a broom.\n- Mugs sell best in December.\n"}
    history(
        tmp_path, first, {NOTE: OLD}, {NOTE: NEW, "MEMORY.md": later, "memory/a.md": "Mugs sell best in December.\n"}
    )
    words = ("memory", "changes", tmp_path, "--since", "HEAD~2")
    found = json.loads(run(*words, "--format", "json").stdout)
    assert {kind: [it["text"] for it in found[kind]] for kind in ("learned", "changed", "removed", "lost")} == {
        "learned": ["- Alder ships clay.", "Stall booked for Saturday."],
        "changed": ["- The shop opens at ten on weekdays."],
        "removed": ["- Buy a broom."],
        "lost": ["Cone 6 firing took nine hours.", "The celadon crazed on porcelain."],
    }
    assert 'Lines since "HEAD~2": 2 learned, 1 changed, 1 removed, 2 lost.' in run(*words).stdout


@pytest.mark.parametrize("seed", range(40))
def test_putting_deleted_lines_back_gives_the_old_order(seed):
    chance = random.Random(seed)
    old = [chance.choice(["## Part {}", "- item {}", "- item {}", "text {}"]).format(number) for number in range(40)]
    lost = set(chance.sample(range(40), chance.randrange(1, 40)))
    present = [line for number, line in enumerate(old) if number not in lost]
    added = insertions("\n".join(old), lost, "\n".join(present))
    merged = [
        line for place in range(len(present) + 1) for line in (*added.get(place, ()), *present[place : place + 1])
    ]
    assert list(filter(None, merged)) == old


def test_what_a_rewrite_of_memory_dropped_goes_to_the_archive(tmp_path):
    old = "# Memory\nWe might sell mugs through some city galleries.\nPerhaps bowls could wait until after spring.\n"
    new = "# Memory\nNo galleries at all: market stalls only.\nMugs cost ten.\nA new range of bowls in spring.\n"
    assert uncommitted(tmp_path, {"MEMORY.md": old}, {"MEMORY.md": new}) == ["warning"]
    restore(tmp_path)
    assert (tmp_path / "MEMORY.md").read_text() == new
    assert (tmp_path / "memory/archive/recovered-memory-2026-12-25.md").read_text().endswith(old)


def test_forgotten_text_is_neither_told_nor_restored(tmp_path):
    history(tmp_path, {NOTE: OLD + "Alder owes us money.\n"})
    assert run("memory", "forget", "Alder owes us", tmp_path, "--yes").returncode == 0
    commit_all(write(tmp_path, {NOTE: NEW}))
    told = run("memory", "changes", tmp_path, "--since", "HEAD~1").stdout
    assert ("celadon" in told, "Alder" in told) == (True, False)
    restore(tmp_path)
    assert (tmp_path / NOTE).read_text() == f"{OLD}\n{NEW}"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_note_keeps_the_form_that_it_was_saved_in(tmp_path, encoding):
    def saved(text):
        return text.rstrip().replace("\n", "\r\n").encode(encoding)

    restore(history(tmp_path, {NOTE: saved("# Day\n\n" + OLD)}, {NOTE: saved("# Day\n\n" + NEW)}))
    assert (tmp_path / NOTE).read_bytes() == saved(f"# Day\n\n{OLD}\n{NEW}")
