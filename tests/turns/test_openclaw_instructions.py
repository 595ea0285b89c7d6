"""Tool notes reach OpenClaw's model again after the fix, and nothing of ours costs a new agent its first run."""

from stub_model import call
from support import WORKSPACE

SMALL, LARGE = "The kiln answers on port 7001.", "Glaze 599 needs cone six and a slow cooling."
GLAZES = "".join(f"- Glaze {n} needs cone six and a slow cooling.\n" for n in range(600))


def test_tool_notes_come_back_and_the_doctor_does_not_double_them(openclaw):
    openclaw.write(WORKSPACE | {"TOOLS.md": f"# Tools\n\n## Kiln\n\n{SMALL}\n\n## Glazes\n\n{GLAZES}"})
    assert SMALL not in openclaw.turn().prompt
    openclaw.evolvelint("--fix", "--level", "1")
    agents = openclaw.read("AGENTS.md")
    openclaw.run("doctor", "--fix", "--non-interactive")
    assert not (openclaw.workspace / "TOOLS.md").exists()
    assert openclaw.read("AGENTS.md") == agents
    turn = openclaw.turn(call("read", path="TOOL-NOTES.md"))
    assert agents.strip() in turn.prompt
    assert turn.prompt.count(SMALL) == 1
    assert "Read `TOOL-NOTES.md`" in turn.prompt
    assert LARGE in turn.results[0]


def test_the_first_run_survives_our_commands(openclaw):
    openclaw.turn()
    ritual = max(openclaw.read("BOOTSTRAP.md").splitlines(), key=len)
    assert "first run" in openclaw.evolvelint("init", "--skill").stdout
    for command in (["evolve", "--deep"], ["--fix", "--level", "1"]):
        assert openclaw.evolvelint(*command).returncode == 0
    assert "BOOTSTRAP.md" in openclaw.evolvelint("context").stdout.partition("MEMORY.md")[0]
    assert ritual in openclaw.turn().prompt
