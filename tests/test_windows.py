"""Windows, as far as Linux can stand in for it: without what only Unix has, and with Windows' rules for paths."""

import json
import ntpath
import os
import runpy
import subprocess
import sys
from types import SimpleNamespace

import pytest
from hook_calls import call
from support import REPOSITORY, WORKSPACE, commit_all, run, snapshot, write

WITHOUT_UNIX = """
import os, signal, sys
import pathlib, shutil, subprocess, tempfile  # these choose their own ways when they are imported
sys.modules.update(dict.fromkeys(["fcntl", "pwd", "grp", "resource", "termios", "tty", "pty"]))
for name in (
    "O_NOFOLLOW O_NONBLOCK O_DIRECTORY O_CLOEXEC getuid geteuid getgid getegid getgroups fchmod fchown chown pread "
    "listxattr getxattr setxattr sysconf uname fork killpg setsid mkfifo statvfs"
).split():
    vars(os).pop(name, None)
del signal.SIGURG, signal.SIGHUP, signal.SIGALRM
from evolvelint.cli.main import run
run()
"""
NOW = ("--now", "2026-12-01T12:00:00+00:00")


def without_unix(*arguments, cwd, stdin=""):
    command = [sys.executable, "-c", WITHOUT_UNIX, *arguments]
    return subprocess.run(command, cwd=cwd, input=stdin, capture_output=True, text=True)


@pytest.fixture
def root(tmp_path):
    skill = {"skills/a/SKILL.md": "---\nname: a\ndescription: Grades wool: raw\n---\n# A\n", "skills/a/check.sh": ":\n"}
    memory = "# Memory\n" + "".join(f"\n## Flock {n}\n\n- The kiln {n} is hot. {'Wool. ' * 200}\n" for n in range(25))
    commit_all(write(tmp_path, WORKSPACE | skill | {"MEMORY.md": memory, "memory/2026-01-05.md": "- Sheared.\n"}))
    return tmp_path


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("check", "fix (L1)"),
        ("--diff --level 2", '+description: "Grades wool: raw"'),
        ("--format html", "</html>"),
        ("context", "MEMORY.md"),
        ("rules", "memory-size"),
        ("explain memory-size", "memory-size"),
        ("memory recall sheared", "memory/2026-01-05.md"),
    ],
)
def test_reading_commands_say_the_same(root, command, expected):
    done, usual = without_unix(*command.split(), *NOW, cwd=root), run(*command.split(), *NOW, cwd=root)
    assert (done.stdout, done.stderr, done.returncode) == (usual.stdout, usual.stderr, usual.returncode)
    assert expected in done.stdout


def test_the_guard_answers_the_same(root):
    stdin = call(root, "Bash", command="rm MEMORY.md")
    stdin = stdin if isinstance(stdin, str) else json.dumps(stdin)
    answer = without_unix("hook", cwd=root, stdin=stdin).stdout
    assert "MEMORY.md" in answer
    assert answer == run("hook", cwd=root, stdin=stdin).stdout


@pytest.mark.parametrize(
    "command",
    ["--fix", "undo", "init --hook", "evolve", "memory forget Sheared --yes", "memory purge --yes", "trial skills/a"],
)
def test_writing_commands_refuse_in_one_line(root, command):
    before = snapshot(root)
    done = without_unix(*command.split(), cwd=root)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert "WSL" in done.stderr
    assert snapshot(root) == before
    assert not (root / ".evolvelint").exists()


@pytest.fixture
def windows(monkeypatch):
    """The module `portable` as it is where `os.path` is `ntpath`."""
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "os", SimpleNamespace(**vars(os) | {"path": ntpath}))
        names = {"__name__": "portable"}
        exec((REPOSITORY / "evolvelint/portable.py").read_text(), names)
    return SimpleNamespace(**names)


def test_windows_paths_are_spelt_with_slashes(windows):
    assert windows.normpath(windows.join(r"C:\agent\memory", r"..\skills\a")) == "C:/agent/skills/a"
    assert windows.relpath(r"c:\Agent\skills\a", "C:/agent") == "skills/a"
    assert windows.relpath(r"D:\notes", r"C:\agent") == "D:/notes"
    assert [it.startswith(windows.ROOTS) for it in ("C:/a", "d:/a", "//server/a", "a/b")] == [True, True, True, False]
    assert [windows.from_shell(it) for it in ("/c/agent", "/d", "/cd/a")] == ["C:/agent", "D:/", "/cd/a"]


def test_the_home_is_the_users_profile(windows):
    assert windows.home_in({"USERPROFILE": r"C:\Users\ana", "HOME": "/home/ana"}) == "C:/Users/ana"
    assert windows.home_in({}) == ""


def test_a_junction_is_a_link(windows):
    windows.os.lstat = lambda path: SimpleNamespace(st_reparse_tag=0xA0000003 * (path == "junction"))
    assert (windows.islink("junction"), windows.islink("folder")) == (True, False)


def test_elsewhere_a_backslash_is_part_of_a_name():
    unix = SimpleNamespace(**runpy.run_path(str(REPOSITORY / "evolvelint/portable.py")))
    assert (unix.normpath(r"a\b/./c"), unix.from_shell("/c/a"), unix.ROOTS) == (r"a\b/c", "/c/a", ("/",))
    assert unix.home_in({"USERPROFILE": r"C:\Users\ana"}) == ""
