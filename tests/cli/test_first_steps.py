"""What someone sees who has not read the manual."""

import pytest
from support import WORKSPACE, run, write


def test_the_help_lists_commands_before_flags_and_ends_with_first_steps(tmp_path):
    text = run("--help", cwd=tmp_path).stdout
    assert text.startswith("usage: evolvelint [COMMAND] [options] [PATH ...]\n")
    assert text.index("memory recall") < text.index("--select") < text.index("first steps")


@pytest.mark.parametrize("word", ["help", "fix"])
def test_a_flag_typed_as_a_command_is_pointed_out(tmp_path, word):
    done = run(word, cwd=tmp_path)
    assert (done.returncode, done.stderr.endswith(f"did you mean '--{word}'?\n")) == (2, True)


@pytest.mark.parametrize(("marker", "is_told"), [("AGENTS.md", True), ("CLAUDE.md", False)])
def test_codex_is_told_to_name_the_skill(tmp_path, marker, is_told):
    root = write(tmp_path / "project", {marker: "Use tabs.\n"})
    assert ('"$evolvelint"' in run("init", "--skill", cwd=root).stdout) == is_told


def test_a_pass_says_why_it_left_a_skill_unrepaired(tmp_path):
    root = write(tmp_path / "w", WORKSPACE | {"skills/dye/SKILL.md": "---\nname: dye\ndescription: Form #12\n---\n"})
    assert "a pass leaves the repair of skills to you" in run("evolve", cwd=root).stdout


@pytest.mark.parametrize(("state", "is_listed"), [("{}", False), ('{"mcpServers": {"a": {"command": "b"}}}', True)])
def test_claude_codes_state_file_is_listed_only_for_its_servers(tmp_path, home, state, is_listed):
    write(home, {".claude.json": state})
    root = write(tmp_path / "project", {"CLAUDE.md": "Use tabs.\n"})
    assert ("~/.claude.json" in run("context", cwd=root).stdout) == is_listed
