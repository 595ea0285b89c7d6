"""The config and the skills that we take an OpenClaw installation to use are those that its turn shows."""

import json
import re

from support import WORKSPACE

NOTES = "# Memory\n" + "".join(f"- Skein {n} was dyed twice in madder and dried in the shade.\n" for n in range(400))


def skill(name, description="Grades raw wool.", metadata="{}"):
    return f"---\nname: {name}\ndescription: {description}\nmetadata: {metadata}\n---\n# Steps\n"


def listed(turn):
    """Each skill in the prompt, with its description."""
    return dict(re.findall(r"<name>(.*?)</name>\s*(?:<description>(.*?)</description>)?", turn.prompt, re.S))


def findings(openclaw, rule):
    return json.loads(openclaw.evolvelint("--select", rule, "--format", "json").stdout)["findings"]


def test_every_source_of_skills_shares_the_budget_and_the_live_config_wins(openclaw):
    long = "Grades raw wool by its crimp and its staple. " * 7 + "End."
    openclaw.write(WORKSPACE | {f"skills/own-{n}/SKILL.md": skill(f"own-{n}", long) for n in range(24)})
    openclaw.write(
        {
            "skills/gated/SKILL.md": skill("gated", long, '{"openclaw": {"requires": {"bins": ["no-loom"]}}}'),
            "skills/met/SKILL.md": skill("met", long, '{"openclaw": {"requires": {"bins": ["own-loom"]}}}'),
            "~/.local/bin/own-loom": "",  # which is not on the PATH
            "~/.openclaw/skills/managed/SKILL.md": skill("managed", long),
            "~/.agents/skills/personal/SKILL.md": skill("personal", long),
            "~/more/extra/SKILL.md": skill("extra", long),
            "MEMORY.md": NOTES,
            "openclaw.json": "{agents: {defaults: {bootstrapMaxChars: 50000}}}",
        }
    )
    (openclaw.home / ".local/bin/own-loom").chmod(0o755)
    openclaw.configure({"skills": {"load": {"extraDirs": ["~/more"]}}})
    turn = openclaw.turn()
    shown = listed(turn)
    cut = {name for name, description in shown.items() if description.endswith("...")}
    assert {"managed", "personal", "extra", "met"} <= cut
    assert "gated" not in shown
    (finding,) = findings(openclaw, "skill-catalog-budget")
    assert f"{len(shown)} skills need" in finding["message"]
    assert {path.split("/")[-2] for path in finding["data"]["shortened"]} == cut
    assert "Skein 300 " not in turn.prompt
    assert [it["severity"] for it in findings(openclaw, "memory-size")] == ["error"]


def test_an_allowlist_and_a_raised_limit_leave_nothing_to_report(openclaw):
    openclaw.write(WORKSPACE | {f"skills/own-{n}/SKILL.md": skill(f"own-{n}", "Wool. " * 90) for n in range(40)})
    openclaw.write({"MEMORY.md": NOTES})
    openclaw.configure({"agents": {"defaults": {"skills": ["own-1", "healthcheck"], "bootstrapMaxChars": 50000}}})
    turn = openclaw.turn()
    assert listed(turn).keys() == {"own-1", "healthcheck"}
    assert NOTES.strip() in turn.prompt
    assert findings(openclaw, "skill-catalog-budget") == findings(openclaw, "memory-size") == []
    sent = re.search(r"The following skills provide.*?</available_skills>", turn.prompt, re.S)[0]
    # The list is measured with two line breaks before it, which the prompt trims.
    assert re.search(f"skill list +{len(sent) + 2:,} of", openclaw.evolvelint("context").stdout)


def test_no_file_is_injected_when_the_config_says_never(openclaw):
    openclaw.write(WORKSPACE | {"MEMORY.md": NOTES})
    openclaw.configure({"agents": {"defaults": {"contextInjection": "never"}}})
    assert "Skein" not in openclaw.turn().prompt
    assert findings(openclaw, "memory-size") == []
