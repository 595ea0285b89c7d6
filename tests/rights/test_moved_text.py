"""The owner's commands on text that a fix has moved: the detail of an instruction file, and a credential."""

import json
import os

import pytest
from memory_support import compact, read, topics, workspace
from rights_support import NOTE, SECRET, memory, traces
from support import commit_all, run, snapshot, write

import evolvelint
from evolvelint.subjects.core.kept_credentials import places_of

PASSWORD = "Zk8#mq2Lp9"


@pytest.fixture(autouse=True)
def _quick_disk(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


def fixed(root):
    assert evolvelint.fix(root, level=2, approve=lambda fix: True).run_id
    return root


def fitted(root):
    walks = "- A long walk.\n" * 400
    files = {
        "USER.md": f"# User\n\n- Name: Ada\n\n## Visits\n\n{walks}- Sees {SECRET} on Mondays.\n{walks}",
        "AGENTS.md": f"# Agents\n\n{topics(20)}## {SECRET}\n\n- {SECRET} has keys.\n" + "- A long tale.\n" * 1500,
    }
    commit_all(workspace(root, "# Memory\n\n- Keeps bees.\n", files=files))
    return fixed(root)


def with_password(root):
    text = f"# Memory\n\n- Keeps bees.\n- Router password: {PASSWORD}\n- GitHub token github_pat_{'11AbQ7xZ0r' * 8}kq\n"
    return fixed(workspace(root, text))


def test_forget_reaches_what_was_moved_out_of_instruction_files(tmp_path):
    root = fitted(tmp_path)
    assert {"AGENTS.d", "USER.d"} <= {it.partition("/")[0] for it in traces(SECRET, root)}
    assert memory("forget", SECRET, root, "--permanent", "--yes") == 0
    assert traces(SECRET, root) == []
    assert "(AGENTS.d/forgotten.md)" in read(root, "AGENTS.md") and "A long tale" in read(root, "AGENTS.d/forgotten.md")


def test_the_moved_part_of_the_profile_is_still_memory(tmp_path, capsys):
    root = fitted(tmp_path)
    assert [hit.path for hit in evolvelint.recall(SECRET, root, scope="user")] == ["USER.d/visits.md"]
    memory("profile", root)
    assert SECRET in capsys.readouterr().out
    assert memory("purge", root, "--yes") == 0
    assert (any(root.glob("USER.d/*")), any(root.glob("AGENTS.d/*"))) == (False, True)


def test_a_move_is_nothing_that_the_agent_learned(tmp_path, capsys):
    root = fitted(tmp_path)
    write(root, {"memory/palace/timeline.md": "- [A day](../2026-12-20.md)\n", NOTE: "- Swept up.\n"})
    memory("changes", root, "--since", "HEAD", "--format", "json")
    assert [it["text"] for it in json.loads(capsys.readouterr().out)["learned"]] == ["- Swept up."]


def test_forgetting_a_kept_credential_takes_its_file(tmp_path):
    root = with_password(tmp_path)
    before = snapshot(root)
    assert memory("forget", PASSWORD, root, "--yes") == 0
    assert not (root / ".secrets/password").exists()
    evolvelint.undo(root)
    assert (snapshot(root), (root / ".secrets/password").stat().st_mode & 0o777) == (before, 0o600)
    assert memory("forget", PASSWORD, root, "--permanent", "--yes") == 0
    assert not evolvelint.undo(root).kept
    assert traces(PASSWORD, root) == [] and "github_pat_" in read(root)


@pytest.mark.parametrize("words", [["forget", "github"], ["purge"]], ids=str)
def test_a_credential_whose_note_goes_stays_and_is_named(tmp_path, capsys, words):
    root = with_password(tmp_path)
    assert memory(*words, root, "--permanent", "--yes") == 0
    assert "nothing else needs: .secrets/github-token" in capsys.readouterr().out
    assert read(root, ".secrets/github-token").startswith("github_pat_")


def test_recall_masks_a_kept_credential_that_has_no_label(tmp_path):
    root = write(with_password(tmp_path), {NOTE: f"- Got into the attic box with {PASSWORD} today.\n"})
    (hit,) = evolvelint.recall("attic box", root)
    assert "attic" in hit.text and PASSWORD not in hit.text


@pytest.mark.parametrize("value", ["x7Kq2p", "k#9pLm2", "hunter22", "sha256", "Tulip7", "1.2.30", "20260101", "x7Kq2"])
def test_a_short_credential_is_known_without_a_label_unless_it_reads_as_a_word_or_number(value):
    assert any(places_of([value], f"Got in with {value} today.")) == (value in ("x7Kq2p", "k#9pLm2", "hunter22"))


def test_no_word_of_the_text_stays_in_a_pointers_hints_or_a_shortened_file_name(tmp_path):
    filler = "- A long tale of the bed.\n" * 60
    own = f"## Illness\n\n- {SECRET} has gout.\n- {SECRET} treats gout.\n{filler}\n"
    own += f"## The long quarrel with {SECRET} about damp\n\n{filler}\n"
    root = workspace(tmp_path, f"# Memory\n\n{topics(20, 740)}{own}{filler * 3}")
    assert compact(root).run_id
    assert "on quillon; vexmoor; gout" in read(root) and "with-quillon.md" in read(root)
    assert memory("forget", SECRET, root, "--permanent", "--yes") == 0
    assert [traces(word, root) for word in ("quillon", "vexmoor", "gout")] == [[], [], []]
    assert filler in read(root, "memory/topics/the-long-quarrel-with-forgotten.md")
    assert not evolvelint.undo(root).kept


@pytest.mark.parametrize("path", ["MEMORY.md", "USER.d/visits.md"])
@pytest.mark.parametrize("is_one_commit", [False, True])
def test_a_wipe_after_a_move_is_a_loss_and_comes_back(tmp_path, path, is_one_commit):
    root = write(fitted(tmp_path), {"MEMORY.md": f"# Memory\n\n{topics(30, first=100)}".replace("seedling", "cutting")})
    commit_all(root)
    assert compact(root).run_id and not evolvelint.check(root, select=["memory-loss"]).findings
    whole = read(root, path)
    if not is_one_commit:
        commit_all(root)
    commit_all(write(root, {path: ""}))
    assert run(root, "--select", "memory-loss", "--since", "HEAD~1", "--fix", "--level", "2", "--yes").returncode == 0
    assert {it for it in whole.split("\n") if "Moved" not in it} <= set(read(root, path).split("\n"))


def test_a_file_in_utf16_that_is_also_too_long_is_saved_anew_and_made_to_fit(tmp_path):
    root = workspace(tmp_path, "# Memory\n", files={"AGENTS.md": f"# Agents\n\n{topics(30)}".encode("utf-16")})
    assert not [it for it in evolvelint.check(fixed(root)).findings if it.severity == "error"]
