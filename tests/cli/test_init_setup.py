import json
import os
import subprocess
from pathlib import Path

import pytest
from hook_calls import call, decision
from support import COMMAND, WORKSPACE, run, snapshot, write

import evolvelint
from evolvelint.cli.main import main

SETTINGS = ".claude/settings.json"
ON_PATH = {"PATH": f"{Path(COMMAND).parent}{os.pathsep}{os.defpath}"}
PHRASES = ["execute evolution", "执行进化", "deep evolution", "深度进化", '"evolve"']
PHRASES += ["update your instincts", "distill autopilot", "学习一下我的习惯"]


@pytest.mark.parametrize(
    ("files", "flags", "folders"),
    [
        (WORKSPACE, [], ["skills"]),
        ({"CLAUDE.md": "# Project\n"}, [], [".claude/skills"]),
        ({"AGENTS.md": "# Project\n"}, [], [".agents/skills"]),
        (WORKSPACE | {"CLAUDE.md": "# Project\n"}, [], [".claude/skills", "skills"]),
        ({"notes.txt": ""}, ["--host", "claude-code"], [".claude/skills"]),
    ],
)
def test_the_skill_goes_where_the_host_looks(tmp_path, files, flags, folders):
    write(tmp_path, files)
    assert main(["init", "--skill", *flags, str(tmp_path)]) == 0
    assert sorted(snapshot(tmp_path).keys() - files) == [f"{folder}/evolvelint/SKILL.md" for folder in folders]


def test_the_skill_names_every_phrase_and_passes_for_every_host(tmp_path):
    write(tmp_path, WORKSPACE)
    assert run("init", "--skill", cwd=tmp_path).returncode == 0
    skill = tmp_path / "skills/evolvelint/SKILL.md"
    result = evolvelint.check(skill, hosts=["openclaw", "claude-code", "codex", "agentskills"])
    assert (result.findings, result.errors) == ([], [])
    description = result.workspaces[str(tmp_path)].read("skills/evolvelint/SKILL.md").frontmatter.get("description")
    assert [phrase for phrase in PHRASES if phrase not in description] == []
    # OpenClaw cuts descriptions to this length when its catalogue is full.
    assert len(description) <= 220


def test_a_changed_skill_is_left_and_an_unknown_folder_is_refused(tmp_path, capsys):
    assert main(["init", "--skill", str(tmp_path)]) == 2
    assert "--host" in capsys.readouterr().err
    before = snapshot(write(tmp_path, WORKSPACE | {"skills/evolvelint/SKILL.md": "mine\n"}))
    assert main(["init", "--skill", str(tmp_path)]) == 0
    assert "differs" in capsys.readouterr().out
    assert snapshot(tmp_path) == before


def test_both_are_one_run_that_repeats_as_nothing_and_can_be_undone(tmp_path):
    old = '{\n    "model": "é",\n    "hooks": {\n        "PreToolUse": [{"matcher": "Bash", "hooks": []}]\n    }\n}'
    before = snapshot(write(tmp_path, {"CLAUDE.md": "# Project\n", SETTINGS: old}))
    assert run("init", "--skill", "--hook", cwd=tmp_path, env=ON_PATH).returncode == 0
    after = snapshot(tmp_path)
    ours = [{"type": "command", "command": "evolvelint hook"}]
    assert json.loads(after[SETTINGS]) == {
        "model": "é",
        "hooks": {
            "PreToolUse": [{"matcher": "Bash", "hooks": []}, {"matcher": ".*", "hooks": ours}],
            "PostToolUse": [{"matcher": "Write|Edit|MultiEdit", "hooks": ours}],
        },
    }
    assert "already" in run("init", "--hook", "--skill", cwd=tmp_path).stdout
    assert snapshot(tmp_path) == after
    assert run("undo", cwd=tmp_path).returncode == 0
    assert snapshot(tmp_path) == before


def test_the_hook_runs_even_where_evolvelint_is_not_on_the_path(tmp_path):
    write(tmp_path, {"CLAUDE.md": "# Project\n"})
    assert run("init", "--hook", cwd=tmp_path, env={"PATH": "/nowhere"}).returncode == 0
    command = json.loads((tmp_path / SETTINGS).read_text())["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    stdin = call(tmp_path, "Bash", command="rm CLAUDE.md")
    done = subprocess.run(command, shell=True, input=stdin, text=True, capture_output=True, env={"PATH": "/nowhere"})
    assert decision(json.loads(done.stdout)) == "ask"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{\n"a": 1,\n}', "not valid JSON"),
        ("[]", "the top level is not an object"),
        ('{"hooks": []}', '"hooks" is not an object'),
        ('{"hooks": {"PostToolUse": {}}}', '"PostToolUse" is not a list'),
        (b'{"a": "\xff"}', "not valid UTF-8"),
    ],
)
def test_unusable_settings_are_refused_in_one_line(tmp_path, capsys, content, cause):
    before = snapshot(write(tmp_path, {SETTINGS: content}))
    assert main(["init", "--hook", "--skill", str(tmp_path)]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert SETTINGS in line
    assert cause in line
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_settings_keep_their_encoding_indent_and_line_ends(tmp_path, encoding):
    write(tmp_path, {SETTINGS: '{\r\n\t"model": "x"\r\n}\r\n'.encode(encoding)})
    assert main(["init", "--hook", str(tmp_path)]) == 0
    data = (tmp_path / SETTINGS).read_bytes()
    assert data == (json.dumps(json.loads(data), indent="\t") + "\n").replace("\n", "\r\n").encode(encoding)


def test_init_lints_nothing(tmp_path):
    write(tmp_path, {"CLAUDE.md": "# Home\n", "code/skills/wool/SKILL.md": "no frontmatter\n"})
    run("init", "--hook", cwd=tmp_path)
    (saved,) = tmp_path.glob(".evolvelint/runs/*/report.md")
    assert saved.read_text() == "# evolvelint init\n\nThis run set up the write guard:\n\n- `.claude/settings.json`\n"
