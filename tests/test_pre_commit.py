"""Both hooks, installed and run by the real pre-commit."""

import os
import shutil
import subprocess
import sys

from support import REPOSITORY, WORKSPACE, commit_all, git, snapshot, write

BROKEN = "---\nname: deploy\ndescription: Deploys the site\nauthor: Team: North\n---\n"
NOTE = "# 2026-03-02\n\n" + "".join(f"- Fired kiln number {n} to cone {n + 3} and logged it.\n" for n in range(20))


def test_both_hooks(tmp_path):
    # A repository of the files as they are now, committed or not.
    source = tmp_path / "source"
    for folder in ("evolvelint", "rules", "fixers"):
        shutil.copytree(REPOSITORY / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in (".pre-commit-hooks.yaml", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(REPOSITORY / file, source)
    commit_all(source)
    hooks = "[{id: evolvelint}, {id: evolvelint-fix}]"
    config = f"repos: [{{repo: {source}, rev: {git(source, 'rev-parse', 'HEAD').strip()}, hooks: {hooks}}}]\n"
    files = {".pre-commit-config.yaml": config, "temp/old.txt": "x", "memory/2026-03-02.md": NOTE}
    root = write(tmp_path / "workspace", WORKSPACE | files)
    commit_all(root)
    os.utime(root / "temp/old.txt", (0, 0))

    def hook(id):
        git(root, "add", "-A")
        command = [sys.executable, "-m", "pre_commit", "run", id]
        environment = {**os.environ, "PRE_COMMIT_HOME": str(tmp_path / "cache")}
        return subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)

    before = snapshot(write(root, {"skills/deploy/SKILL.md": BROKEN}))
    checked = hook("evolvelint")
    assert (checked.returncode, "error skill-frontmatter" in checked.stdout) == (1, True), checked.stdout
    assert snapshot(root) == before

    assert hook("evolvelint-fix").returncode == 1
    assert snapshot(root) == before | {
        "skills/deploy/SKILL.md": BROKEN.replace("Team: North", '"Team: North"').encode()
    }
    assert (hook("evolvelint-fix").returncode, hook("evolvelint").returncode) == (0, 0)

    subagent = "---\nname: grader\ndescription: Grades wool\n---\n"
    write(root, {".claude/agents/grader.md": "\n" + subagent})
    assert "error agent-entry" in hook("evolvelint").stdout
    assert (hook("evolvelint-fix").returncode, (root / ".claude/agents/grader.md").read_text()) == (1, subagent)

    (root / "memory/2026-03-02.md").unlink()
    assert "memory-loss" in hook("evolvelint").stdout
