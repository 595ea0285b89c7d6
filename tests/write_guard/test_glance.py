"""The shortcut may pass only what the whole guard would pass, and must import next to nothing."""

import io
from unittest import mock

import pytest
from hook_calls import NOTES, call, in_process, patch
from hypothesis import given, settings
from hypothesis import strategies as st
from support import WORKSPACE, run, write

from evolvelint.cli import hook_shortcut
from evolvelint.engine import config
from evolvelint.write_guard import glance, names, programs


def passes(stdin, *words):
    with mock.patch("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()))):
        return hook_shortcut.passes(list(words))


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("agent"), WORKSPACE | {"MEMORY.md": NOTES})
    assert run("init", cwd=folder).returncode == 0
    return folder


@pytest.mark.parametrize(
    ("host", "tool", "given"),
    [
        ("claude-code", "Read", {"file_path": "MEMORY.md"}),
        ("claude-code", "Write", {"file_path": "src/main.py", "content": "rm MEMORY.md"}),
        ("codex", "Bash", {"command": "git status && sed -n 1,9p MEMORY.md 2>&1 | head"}),
        ("codex", "apply_patch", {"command": patch("*** Add File: main.py", "+pass")}),
        ("openclaw", "exec", {"command": "npm test"}),
    ],
)
def test_an_ordinary_call_is_passed_before_the_rest_is_imported(root, host, tool, given):
    stdin = call(root, tool, **given)
    done = run("hook", "--from", host, "-p", "acme", stdin=stdin, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, done.stdout, "evolvelint.write_guard.names" in imported) == (0, "", True)
    assert imported & {"argparse", "pluggy", "yaml", "typing", "evolvelint.engine.catalogue"} == set()


def test_every_program_that_the_guard_reads_is_known_to_the_glance():
    reading = {"cd", "pushd", "echo", "printf", ":", "true", "cat", "ls", "pwd"}
    known_by_their_arguments = {"git", "sed", "find", "xargs"}
    assert programs.PROGRAMS.keys() - glance.CHANGING_WORDS == reading | known_by_their_arguments
    assert names.CONFIG_NAME == config.CONFIG_NAME


PIECES = [
    *"'\"\\;|$>\n",
    "rm ",
    "r",
    "m ",
    "git ",
    "sed ",
    "-i ",
    "d ",
    "find . ",
    "-delete ",
    "echo ",
    "2>&1 ",
    "cat ",
]
PIECES += ["xargs ", "sh ", "X=", "$X ", "{rm,} ", "/bin/"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=5).map("".join))
def test_what_it_passes_the_whole_guard_passes(root, start):
    stdin = call(root, "Bash", command=f"{start} MEMORY.md")
    assert not passes(stdin) or in_process(stdin) is None


@pytest.mark.parametrize(
    ("settings", "passed"),
    [
        ("# reflection: x\nignore: [a]\n", {"Read", "Bash", "Write"}),
        ("reflection:\n  actions:\n  - default\n  - 'shell:ls'  # why\nignore: [a]\n", {"Read", "Write"}),
        ("\ufeffreflection:\r\n  actions: [file_overwrite]\r\n", {"Read", "Bash"}),
        ("reflection: {actions: [default, 'tool:Read']}\n", set()),
        ("reflection:\n  actions: ['*:ls']\n", set()),
        ("reflection: {actions: ['tool:Read']}\n".encode("utf-16"), set()),
    ],
)
def test_the_owners_patterns_are_never_passed_over(tmp_path, settings, passed):
    write(tmp_path, {".evolvelint.yaml": settings, "src/a.py": ""})
    calls = {tool: call(tmp_path / "src", tool, command="ls", file_path="a.py") for tool in ("Read", "Bash", "Write")}
    assert {tool for tool, stdin in calls.items() if passes(stdin)} == passed
    elsewhere = {tool: stdin.replace(str(tmp_path), "/nowhere") for tool, stdin in calls.items()}
    flags = ("--config", str(tmp_path / ".evolvelint.yaml"))
    assert {tool for tool, stdin in elsewhere.items() if passes(stdin, *flags)} == passed


def test_a_link_a_sending_tool_and_a_plugins_host_are_not_passed(tmp_path):
    (tmp_path / "notes.txt").symlink_to("MEMORY.md")
    assert not passes(call(tmp_path, "Write", file_path="notes.txt"))
    assert not passes(call(tmp_path, "mcp__mail__send"))
    assert not passes(call(tmp_path, "Read"), "--from", "loom")
