import pytest
from openclaw_state import State, install
from support import WORKSPACE, commit_all, write

import evolvelint

NOTE = "memory/2026-01-05.md"
RULES = "".join(f"- Rule {number}: weigh the flour for oven {number}.\n" for number in range(60))


@pytest.fixture
def state(home, monkeypatch):
    monkeypatch.setenv("PATH", f"{install(home / 'installed')}:/usr/bin:/bin")
    return State(home / ".openclaw", write(home / "work", WORKSPACE))


def restored(state):
    result = evolvelint.fix(state.workspace, level=2, approve=lambda fix: True, select=["memory-loss"])
    return [fix.status for fix in result.fixes]


@pytest.mark.parametrize(("tainted", "trust"), [(False, "agent"), (True, "untrusted")])
def test_a_restored_note_keeps_its_class(state, tainted, trust):
    state.agent_adds(NOTE, RULES, tainted)
    commit_all(state.workspace)
    state.note(NOTE, RULES, "- Stall booked.\n")
    write(state.workspace, {NOTE: "- Stall booked.\n"})
    assert restored(state) == ["applied"]
    assert state.text(NOTE) == RULES + "- Stall booked.\n"
    assert state.agent_adds(NOTE, "- later\n") == trust


def test_distrusted_text_does_not_follow_a_rename(state):
    state.agent_adds(NOTE, RULES, tainted=True)
    commit_all(state.workspace)
    (state.workspace / NOTE).unlink()
    kept = "".join(RULES.splitlines(keepends=True)[:38])
    write(state.workspace, {"memory/2026-01-05-ovens.md": kept})
    assert restored(state) == ["skipped"]
    assert state.text("memory/2026-01-05-ovens.md") == kept
