"""What the report says when a check could not run, and whether the commands that it advises work."""

import html
import re
import shlex
import shutil
from types import SimpleNamespace

import pytest
from support import WORKSPACE, commit_all, git, report, run, snapshot, write

import evolvelint
from evolvelint.engine import git as git_module

FACTS = "# Memory\n\n" + "".join(f"- The supplier number {n} delivers on weekday {n}.\n" for n in range(30))
REFUSED = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
OVERSIZED = {"MEMORY.md": "".join(f"## 2024-01-01 Note {n}\n- {'word ' * 20}{n}\n\n" for n in range(200))}


@pytest.fixture
def root(tmp_path):
    commit_all(root := write(tmp_path / "workspace", WORKSPACE | {"MEMORY.md": FACTS}))
    return write(root, {"MEMORY.md": "# Memory\n"})


def fake_git(tmp_path, script):
    write(tmp_path / "bin", {"git": f"#!/bin/sh\n{script}\n"}).joinpath("git").chmod(0o755)
    return str(tmp_path / "bin")


@pytest.mark.parametrize("style", ["text", "json", "markdown", "github", "sarif", "junit", "html"])
def test_every_format_names_a_check_that_git_refused(root, style):
    said = run("--format", style, cwd=root, env=REFUSED).stdout
    assert "git refuses a repository that another user owns" in said
    assert style == "junit" or "memory-loss could not run" in said
    assert style != "text" or len(said.splitlines()) == 1


def test_json_and_evolve_name_it_too(root):
    (unchecked,) = report(cwd=root, env=REFUSED)["summary"]["unchecked"]
    assert (unchecked["rule"], unchecked["workspace"]) == ("memory-loss", ".")
    assert "git refuses" in run("--since", "HEAD", cwd=root, env=REFUSED).stderr


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        (None, "git is not installed"),
        ("exit 1", "git cannot read the repository"),
        ("kill -9 $$", "git was killed"),
        (f"exec {shutil.which('sleep')} 5", "git gave no answer in 0.2 seconds"),
    ],
)
def test_a_git_that_fails_gives_no_all_clear(root, tmp_path, monkeypatch, script, reason):
    monkeypatch.setenv("PATH", fake_git(tmp_path, script) if script else str(tmp_path))
    monkeypatch.setattr(git_module, "_TIMEOUT_SECONDS", 0.2 if "answer" in reason else 60)
    assert [(it.rule, it.reason) for it in evolvelint.check(root).unchecked] == [("memory-loss", reason)]


@pytest.mark.parametrize("name", ["HEAD", "HEAD^{tree}", "HEAD:MEMORY.md"])
def test_a_missing_object_gives_no_all_clear(root, name):
    id = git(root, "rev-parse", name).strip()
    (root / ".git/objects" / id[:2] / id[2:]).unlink()
    assert [it.rule for it in evolvelint.check(root).unchecked] == ["memory-loss"]


@pytest.mark.parametrize("prepare", [lambda root: None, lambda root: git(root, "init"), lambda r: (r / ".git").mkdir()])
def test_a_check_that_does_not_apply_stays_quiet(tmp_path, prepare):
    prepare(write(tmp_path, WORKSPACE))
    result = evolvelint.check(tmp_path)
    assert "memory-loss" in {it.rule for it in result.skipped}
    assert result.unchecked == []


def test_a_rule_can_say_that_it_could_not_run(tmp_path):
    @evolvelint.rule("acme-scan")
    def scan(workspace):
        """Scan."""
        raise evolvelint.CannotRun("the scanner is missing")

    summary = evolvelint.check(write(tmp_path, WORKSPACE), plugins=[SimpleNamespace(scan=scan)]).to_dict()["summary"]
    assert summary["notices"] == ["acme-scan could not run: the scanner is missing"]


def test_git_may_use_no_transport(root, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "ext")
    monkeypatch.setenv("PATH", fake_git(tmp_path, 'echo "$GIT_ALLOW_PROTOCOL"'))
    assert evolvelint.Git(root).run("log") == b"none\n"


@pytest.mark.parametrize(
    "words",
    [*(("--fix", "--level=1", f"--format={it}") for it in ("text", "markdown", "html")), ("evolve", "--deep")],
    ids=" ".join,
)
def test_the_advised_undo_works_for_a_folder_that_starts_with_a_dash(tmp_path, words):
    root = write(tmp_path / "-home-ada", WORKSPACE | OVERSIZED)
    said = html.unescape(run(*words, "--", root.name, cwd=tmp_path).stdout)
    assert snapshot(root)["MEMORY.md"] != OVERSIZED["MEMORY.md"].encode()
    assert run(*shlex.split(re.search(r"evolvelint (undo [^`<\n]*)", said)[1]), cwd=tmp_path).returncode == 0
    assert snapshot(root)["MEMORY.md"] == OVERSIZED["MEMORY.md"].encode()


@pytest.mark.parametrize("style", ["text", "html"])
def test_the_advised_fix_works_there_too(tmp_path, style):
    root = write(tmp_path / "-home-ada", WORKSPACE | OVERSIZED | {"rules.yaml": "keep_runs: 3\n"})
    said = run("--config=-home-ada/rules.yaml", "--format", style, "--", root.name, cwd=tmp_path).stdout
    advised = re.search(r"evolvelint (--fix [^`<\n]*)", html.unescape(said))[1]
    assert "Applied" in run(*shlex.split(advised), cwd=tmp_path).stdout
