"""What a run on one file may import. Imports are most of its time, and each new one slows every such run."""

import subprocess
import sys

import pytest
from support import WORKSPACE, commit_all, write

PROGRAM = "import sys; from evolvelint.cli.main import main; main(sys.argv[1:]); print('IMPORTED', *sys.modules)"
SKILL = '---\nname: a\ndescription: Grades raw wool\nmetadata: {"openclaw": {"os": ["linux"]}}\n---\n# A\n'
MEMORY = "# Memory\n\n## Kiln\n\n- It is fired on Fridays.\n"
PROJECT = {"CLAUDE.md": "# Mill\n", ".claude/skills/a/SKILL.md": SKILL}
NEVER = (
    *("ruamel", "frontmatter", "rich", "jinja2", "pathspec", "pyromark", "pyjson5", "yaml", "pluggy", "tomllib"),
    *("inspect", "dataclasses", "importlib.metadata", "sqlite3", "shutil", "tempfile", "difflib"),
    *(f"evolvelint.{it}" for it in ("fixers", "search", "rights", "trial", "write_guard", "kit", "fixing.journal")),
    *(f"evolvelint.subjects.{it}" for it in ("growth", "learnings", "ledgers.tree", "memory.palace", "memory.digest")),
    *("evolvelint.hosts.configs.files", "evolvelint.hosts.claude_code.subagents", "evolvelint.hosts.openclaw.trust"),
)
NOT_FOR_A_SKILL = ("subprocess", "hashlib", "evolvelint.subjects.memory.upkeep", "evolvelint.formats.markdown")
NOT_FOR_MEMORY = ("json", "evolvelint.subjects.skills", "evolvelint.formats.yaml_tree", "evolvelint.hosts.lookalikes")


def is_below(module, packages):
    return any(f"{module}.".startswith(f"{it}.") for it in packages)


@pytest.mark.parametrize(
    ("files", "path", "rules", "unneeded", "most"),
    [
        (WORKSPACE | {"skills/a/SKILL.md": SKILL}, "skills/a/SKILL.md", "skill_frontmatter", NOT_FOR_A_SKILL, 130),
        (PROJECT, ".claude/skills/a/SKILL.md", "skill_frontmatter", NOT_FOR_A_SKILL, 130),
        (
            WORKSPACE | {"MEMORY.md": MEMORY, "skills/a/SKILL.md": SKILL},
            "MEMORY.md",
            "memory_loss",
            NOT_FOR_MEMORY,
            120,
        ),
        (PROJECT, ".", "agent_loads", (), 160),
    ],
    ids=["a skill of OpenClaw", "a skill of Claude Code", "MEMORY.md", "a project without settings"],
)
def test_a_small_check_imports_only_what_it_needs(tmp_path, files, path, rules, unneeded, most):
    commit_all(write(tmp_path, files))
    command = [sys.executable, "-c", PROGRAM, path]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    report, _, imported = output.partition("IMPORTED")
    ours = sorted(it for it in imported.split() if it.startswith("evolvelint."))
    assert "No problems" in report
    assert f"evolvelint.rules.{rules}" in ours
    assert [it for it in imported.split() if is_below(it, (*NEVER, *unneeded))] == []
    # Defer what the run does not need before you raise this: docs/architecture.md says how.
    assert len(ours) <= most, " ".join(ours)
