"""On each host, a skill that we call dropped is not sent to the model, and after the fix it is."""

from stub_model import call
from support import WORKSPACE

DESCRIPTION = "Grades raw wool by its crimp"
BROKEN = f"---\nname: wool-grader\ndescription: {DESCRIPTION}\n# Wool\n\nWeigh it first.\n"


def test_openclaw(openclaw):
    openclaw.write(WORKSPACE | {"skills/wool-grader/SKILL.md": BROKEN})
    turn = openclaw.turn(call("write", path="note.txt", content="Oiled the loom."), call("read", path="note.txt"))
    assert DESCRIPTION not in turn.prompt
    assert "Oiled the loom." in turn.results[1]
    openclaw.evolvelint("--fix")
    assert DESCRIPTION in openclaw.turn().prompt


def test_claude_code(claude_code):
    claude_code.write({".claude/skills/wool-grader/SKILL.md": BROKEN})
    turn = claude_code.turn(call("Bash", command="echo Oiled the loom. | tee note.txt"))
    assert DESCRIPTION not in turn.prompt
    assert turn.results == [claude_code.read("note.txt").strip()]
    claude_code.evolvelint("--fix")
    assert DESCRIPTION in claude_code.turn().prompt


def test_codex(codex):
    codex.write({".agents/skills/wool-grader/SKILL.md": BROKEN})
    turn = codex.turn(call("exec_command", cmd="echo Oiled the loom. | tee note.txt"))
    assert "wool-grader" not in turn.prompt
    assert codex.read("note.txt") in turn.results[0]
    codex.evolvelint("--fix")
    assert "wool-grader" in codex.turn().prompt
