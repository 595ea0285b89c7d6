"""Both hooks, installed and run by the real pre-commit."""

import os
import shutil
import subprocess
import sys

from support import REPOSITORY, WORKSPACE, commit_all, git, snapshot, source_copy, write

BROKEN = "---\nname: deploy\ndescription: Deploys the site\nauthor: Team: North\n---\n"
NOTE = "# 2026-03-02\n\n" + "".join(f"- Fired kiln number {n} to cone {n + 3} and logged it.\n" for n in range(20))


def test_both_hooks(tmp_path):
    source = source_copy(tmp_path / "source")
    commit_all(source)
    plugin = shutil.copytree(REPOSITORY / "examples/plugin", tmp_path / "plugin")
    commit_all(plugin)
    needs = f"additional_dependencies: ['git+file://{plugin}']"
    in_tree = f"{{id: evolvelint, alias: in-tree, entry: env PYTHONPATH=tools evolvelint check -p crew, {needs}}}"
    hooks = f"[{{id: evolvelint, alias: check, {needs}}}, {{id: evolvelint-fix, {needs}}}, {in_tree}]"
    config = f"repos: [{{repo: {source}, rev: {git(source, 'rev-parse', 'HEAD').strip()}, hooks: {hooks}}}]\n"
    files = {".pre-commit-config.yaml": config, "temp/old.txt": "x", "memory/2026-03-02.md": NOTE}
    files |= {".evolvelint.yaml": "plugins: [evolvelint-owners]\n", "tools/crew.py": ""}
    root = write(tmp_path / "workspace", WORKSPACE | files)
    commit_all(root)
    os.utime(root / "temp/old.txt", (0, 0))

    def hook(*words):
        git(root, "add", "-A")
        command = [sys.executable, "-m", "pre_commit", "run", *words]
        environment = {**os.environ, "PRE_COMMIT_HOME": str(tmp_path / "cache")}
        return subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)

    before = snapshot(write(root, {"skills/deploy/SKILL.md": BROKEN}))
    checked = hook("check")
    assert (checked.returncode, "error skill-frontmatter" in checked.stdout) == (1, True), checked.stdout
    assert snapshot(root) == before

    message = ("--commit-msg-filename", "AGENTS.md")
    assert hook("--hook-stage", "commit-msg", *message).stdout == hook("--hook-stage", "post-checkout").stdout == ""

    assert hook("evolvelint-fix").returncode == 1
    assert snapshot(root) == before | {
        "skills/deploy/SKILL.md": BROKEN.replace("Team: North", '"Team: North"').encode()
    }
    assert (hook("evolvelint-fix").returncode, hook("check").returncode) == (0, 0)

    subagent = "---\nname: grader\ndescription: Grades wool\n---\n"
    write(root, {".claude/agents/grader.md": "\n" + subagent})
    assert "error agent-entry" in hook("check").stdout
    assert (hook("evolvelint-fix").returncode, (root / ".claude/agents/grader.md").read_text()) == (1, subagent)

    write(root, {".evolvelint.yaml": "plugins: [evolvelint-owners, crew]\n"})
    assert "requires the plugin 'crew'" in hook("check").stdout
    assert hook("in-tree").returncode == 0
    write(root, {".evolvelint.yaml": "rules: {skill-owner: {severity: error}}\n", "TEAMS.txt": "north\n"})
    assert "error skill-owner" in hook("check").stdout

    (root / "memory/2026-03-02.md").unlink()
    assert "memory-loss" in hook("check").stdout
