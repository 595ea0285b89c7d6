"""A real turn is given an archived fact that its prompt asks for."""

from real_hosts import text_of

FACT = "The spare key is under the blue planter."
QUESTION = "Where do we keep the spare key?"
OLD_ENTRIES = "".join(
    f"## 2025-01-{day:02}\n\n" + f"- Glazed {day} bowls for the market.\n" * 9 for day in range(2, 29)
)


def set_up(host, main, *path):
    """The fact starts in MEMORY.md, and is archived by the fix."""
    entries = OLD_ENTRIES.replace("market", "market, and packed each of them in straw for the van to the coast")
    host.write({main: f"# Memory\n\n## 2025-01-01\n\n- {FACT}\n\n{entries}"})
    host.evolvelint(*path, "--fix", "--level", "1", "--select", "memory-size")
    assert FACT not in host.read(main)
    done = host.evolvelint("init", "--recall")
    assert done.returncode == 0, done.stdout + done.stderr


def test_openclaw(openclaw):
    openclaw.write({"AGENTS.md": "# Agents\n", "SOUL.md": "# Soul\n"})
    set_up(openclaw, "MEMORY.md")
    messages = openclaw.turn(prompt=QUESTION).requests[0]["messages"]
    assert {message["role"] for message in messages if FACT in text_of(message)} == {"user"}

    group = openclaw.turn(prompt=QUESTION, flags=("--session-key", "agent:main:telegram:group:-100"))
    assert FACT not in group.prompt and "**Archived:**" not in group.prompt


def test_claude_code(claude_code):
    folder = (
        claude_code.home
        / ".claude/projects"
        / "".join(it if it.isalnum() else "-" for it in str(claude_code.workspace))
    )
    claude_code.write({"CLAUDE.md": "# Studio\n"})
    set_up(claude_code, f"~/.claude/projects/{folder.name}/memory/MEMORY.md", folder / "memory")
    assert FACT in claude_code.turn(prompt=QUESTION).prompt
    assert "Notes from memory" not in claude_code.turn(prompt="Write a haiku about the sea.").prompt

    claude_code.write({".claude/settings.local.json": '{"autoMemoryEnabled": false}'})
    switched_off = claude_code.turn(prompt=QUESTION).prompt
    assert FACT not in switched_off and "**Archived:**" not in switched_off

    claude_code.write({".claude/settings.local.json": "{}", ".evolvelint.yaml": "hosts: ["})
    assert QUESTION in claude_code.turn(prompt=QUESTION).prompt
