"""The learning rules on logs that Claude Code itself wrote."""

import json

from evidence_samples import hook_settings
from stub_model import call

HOOKS = {
    "crashes.sh": "exit 1",
    "passes.sh": 'echo ran >> "$CLAUDE_PROJECT_DIR/runs"',
    "blocks.sh": "if grep -q forbidden; then echo no >&2; exit 2; fi",
}


def findings(host, *flags):
    report = json.loads(host.evolvelint("--format", "json", *flags).stdout)
    assert not report["errors"]
    return report["findings"]


def test_only_the_crashing_hook_is_found(claude_code):
    settings = hook_settings(*(f'sh "$CLAUDE_PROJECT_DIR"/.claude/{name}' for name in HOOKS))
    claude_code.write({f".claude/{name}": f"{script}\n" for name, script in HOOKS.items()})
    claude_code.write({"CLAUDE.md": "# Pottery\n", ".claude/settings.json": settings})
    calls = [call("Bash", command=f"echo private-{n}") for n in range(11)]
    turn = claude_code.turn(*calls, call("Bash", command="echo forbidden"), prompt="A private prompt.")
    assert "private-0" in turn.results[0]
    assert "hook error" in turn.results[-1]
    assert claude_code.read("runs") == "ran\n" * 12
    claude_code.turn(flags=["--continue", "--fork-session"])  # its log repeats every row so far

    (found,) = findings(claude_code, "--select", "gate-retirement")
    data = found["data"]
    assert (found["subject"], data["verdict"], data["fail_open"]) == (".claude/crashes.sh", "investigate", 12)
    assert (data["total_firings"], data["timed_firings"], data["skipped_rows"]) == (12, 12, 0)
    assert "private" not in json.dumps(found)
    assert not findings(claude_code, "--select", "gate-retirement", "--no-home")

    # Once the other two crash as well, their findings show how their earlier runs were counted.
    claude_code.write({".claude/passes.sh": "exit 1\n", ".claude/blocks.sh": "exit 1\n"})
    claude_code.turn(calls[0])
    counts = {
        it["subject"]: (it["data"]["pass"], it["data"]["block"])
        for it in findings(claude_code, "--select", "gate-retirement")
    }
    assert counts == {".claude/crashes.sh": (0, 0), ".claude/passes.sh": (12, 0), ".claude/blocks.sh": (11, 1)}


def test_a_skill_that_is_neither_called_nor_typed_is_found(claude_code):
    skills = {
        f".claude/skills/{it}/SKILL.md": "---\ndescription: Grades wool\n---\nDo it.\n"
        for it in ("called", "typed", "idle")
    }
    claude_code.write(
        {"CLAUDE.md": "# Pottery\n", ".claude/settings.json": '{"skillListingBudgetFraction": 0.001}', **skills}
    )
    claude_code.turn(*[call("Bash", command="true")] * 10, call("Skill", skill="called"))
    claude_code.turn(prompt="/typed now")
    at_once = ["--option", "skill-discovery.grace_period_days=0", "--option", "skill-discovery.silent_window_days=0"]
    assert [it["subject"] for it in findings(claude_code, "--select", "skill-discovery", *at_once)] == ["idle"]
