"""What we say of a Codex installation is what the real program sends."""

import re

from host_views import fates_of, host_of, numbered

CONFIG = "~/.codex/config.toml"


def skill(extra=""):
    return f"---\ndescription: Grades wool\n{extra}---\nWeigh it.\n"


def listed(turn):
    return set(re.findall(r"(?m)^- (wool[\w-]*):", turn.prompt))


def test_a_fallback_file_is_cut_at_the_roots_budget_from_a_subfolder(codex):
    codex.write({CONFIG: 'project_doc_fallback_filenames = ["TEAM.md"]\n' + codex.read(CONFIG)})
    codex.write({".codex/config.toml": "project_doc_max_bytes = 1000\n", "api/TEAM.md": numbered(20)})
    prompt = codex.turn(cwd="api").prompt
    assert "Line 10 " in prompt and "Line 11 " not in prompt
    assert fates_of(codex.workspace / "api", "codex", codex.environ)["TEAM.md"].lost_lines == ((11, 20),)


def test_an_untrusted_project_and_a_budget_of_zero_send_nothing(codex):
    trusted = codex.read(CONFIG)
    for config in (trusted.replace('"trusted"', '"untrusted"'), "project_doc_max_bytes = 0\n" + trusted):
        codex.write({CONFIG: config, "AGENTS.md": numbered(2)})
        assert "Line 1 " not in codex.turn().prompt
        assert fates_of(codex.workspace, "codex", codex.environ)["AGENTS.md"].status == "omitted"


def test_hidden_skills_take_no_room_and_the_homes_do(codex):
    codex.write(
        {f".agents/skills/wool-{name}/SKILL.md": skill() for name in ("asked", "off")}
        | {".agents/skills/wool-asked/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n"}
        | {".agents/skills/wool-manual/SKILL.md": skill("disable-model-invocation: true\n")}
        | {f".agents/skills/wool-{number}/SKILL.md": skill() for number in range(100, 600)}
        | {"~/.agents/skills/wool-home/SKILL.md": skill()}
        | {CONFIG: codex.read(CONFIG) + '[[skills.config]]\nname = "wool-off"\nenabled = false\n'}
    )
    catalog = host_of(codex.workspace, "codex", codex.environ).catalog()
    names = [path.split("/")[-2] for path, _ in catalog.entries]
    assert names[-2:] == ["wool-manual", "wool-home"] and len(names) == 502
    sent = listed(codex.turn())
    assert sent == set(names[: len(sent)])
    assert abs(len(names) - len(sent) - len(catalog.omitted)) <= 1
