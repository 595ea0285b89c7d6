"""After each kind of fix to a skill's place, name or listing, and to a credential, the host loads what we say."""

from stub_model import call
from support import WORKSPACE

TOKEN = "ghp_" + "Qm7vK2pXw" * 4
FIX = ("--fix", "--level", "2", "--yes")


def skill(name, description, body="Do it.\n"):
    return f"---\nname: {name}\ndescription: {description}\n---\n{body}"


def test_openclaw(openclaw):
    skills = {
        "SKILL.md": skill("stray", "Lay in the root"),
        "shop/SKILL.md": skill("shop", "Holds two others", "Run tied/go.sh\n"),
        "shop/free/SKILL.md": skill("free", "Was moved up"),
        "shop/tied/SKILL.md": skill("tied", "Is led to", "Wind the bobbin.\n"),
        "a-till/SKILL.md": skill("till", "Lost its name"),
        "till/SKILL.md": skill("till", "Won its name"),
        "archived/loom/SKILL.md": skill("loom", "Was put away"),
        **{f"s{n:02}/SKILL.md": skill(f"s{n:02}", f"Counts shelf {n} " + "with care " * 60) for n in range(30)},
    }
    memory = "# Memory\n- We use stray, shop, free, tied and a-till.\n"
    openclaw.write(WORKSPACE | {f"skills/{path}": text for path, text in skills.items()})
    openclaw.write({"MEMORY.md": f"{memory}- The zebrawood till takes {TOKEN}\n"})
    assert openclaw.evolvelint(*FIX).returncode == 0
    turn = openclaw.turn(
        call("read", path="skills/tied/../shop/tied/SKILL.md"),
        call("read", path="skills/more-skills/SKILL.md"),
        call("memory_search", query=TOKEN),
    )
    for description in ("Lay in the root", "Was moved up", "Is led to", "Lost its name", "Won its name"):
        assert f"<description>{description}</description>" in turn.prompt
    assert "Was put away" not in turn.prompt
    assert "Wind the bobbin." in turn.results[0]
    whole = [f"Counts shelf {n} " + ("with care " * 60).strip() for n in range(30)]
    assert all((it in turn.prompt) != (it in turn.results[1]) for it in whole)
    assert "<name>more-skills</name>" in turn.prompt
    assert "(kept in .secrets/github-token)" in turn.prompt
    assert TOKEN not in turn.prompt and ".secrets" not in turn.results[2]


def test_claude_code(claude_code):
    skills = {"tools/deep/SKILL.md": skill("deep", "Lay too deep"), "_old_v1/SKILL.md": skill("loom", "Was put away")}
    claude_code.write({f".claude/skills/{path}": text for path, text in skills.items()})
    before = claude_code.turn().prompt
    claude_code.evolvelint(*FIX)
    after = claude_code.turn().prompt
    assert ["Lay too deep" in it for it in (before, after)] == [False, True]
    assert ["Was put away" in it for it in (before, after)] == [True, False]
