"""Helpers for tests that drive the installed command on real folders."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

REPOSITORY = Path(__file__).parent.parent
COMMAND = str(Path(sys.executable).with_name("evolvelint"))
FOREIGN_PREFIXES = (
    "OPENCLAW_",
    "CLAUDE_",
    "CODEX_",
    "GEMINI_",
    "XDG_",
    "MIND_",
    "AYOAI_",
    "GIT_",
    "RT_",
    "STORAGE_BACKEND",
    "ENVIRONMENT_ID",
    "FORCE_COLOR",
    "NO_COLOR",
)
WORKSPACE = {"AGENTS.md": "# Agents\n", "SOUL.md": "# Soul\n", "MEMORY.md": "# Memory\n"}


def write(root, files):
    for path, content in files.items():
        file = Path(root, path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(root)


def snapshot(root):
    """Every file's bytes, the journal and git aside."""
    paths = (path for path in Path(root).rglob("*") if path.is_file() and not path.is_symlink())
    found = {path.relative_to(root).as_posix(): path for path in paths}
    return {name: path.read_bytes() for name, path in found.items() if not name.startswith((".evolvelint/", ".git/"))}


def run(*arguments, cwd=None, stdin="", env=None):
    """Run the installed command."""
    command = [COMMAND, *map(str, arguments)]
    return subprocess.run(
        command, cwd=cwd, input=stdin, env={**os.environ, **(env or {})}, capture_output=True, text=True
    )


def report(*arguments, **options):
    done = run(*arguments, "--format", "json", **options)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def git(root, *arguments, env=None):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    environment = {**os.environ, **(env or {})}
    done = subprocess.run(["git", *identity, *arguments], cwd=root, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def commit_all(root, message="snapshot", date=None):
    if not Path(root, ".git").exists():
        git(root, "init", "-q")
    git(root, "add", "-A")
    git(
        root, "commit", "-q", "-m", message, env={"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date} if date else None
    )


def source_copy(target):
    """What an install needs of this project, as it is now, committed or not."""
    for folder in ("evolvelint", "rules", "fixers"):
        shutil.copytree(REPOSITORY / folder, target / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in (".pre-commit-hooks.yaml", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(REPOSITORY / file, target)
    return target
