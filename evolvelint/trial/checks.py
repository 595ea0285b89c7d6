"""Finding the commands with which a skill checks itself."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from evolvelint.engine.workspace import Workspace
from evolvelint.formats.document import Document
from evolvelint.model import UsageError

_FOLDERS = ("", "scripts/", "test/", "tests/", "checks/")
_CHECK_NAME = r"(?i)(self-?|run[-_])?(check|test)s?([-_.].*)?|.*[-_.](check|test)\.\w+"
# Beside the scripts that do a skill's real work, `check_inbox.py` is one of them.
_CHECK_NAME_AMONG_SCRIPTS = r"(?i)(self-?|run[-_])?(check|test)s?(\.\w+)?|test[-_].*|.*[-_.]test\.\w+"
_INTERPRETERS = {"sh": ["bash"], "bash": ["bash"], "py": ["python3"], "js": ["node"], "mjs": ["node"], "cjs": ["node"]}
PYTHON_TESTS = "/run/python_tests.py"


class Check(NamedTuple):
    name: str
    command: list[str]


def shell_check(command: str) -> Check:
    if not command.strip():
        raise UsageError("an empty check cannot fail; give a command")
    return Check(command, ["sh", "-c", command])


def checks_of(skill: Workspace) -> list[Check]:
    """The commands under `checks` in the frontmatter, or else the files that are named as checks."""
    frontmatter = skill.read("SKILL.md").frontmatter
    if frontmatter.state != "ok" or (stated := (frontmatter.tree.value or {}).get("checks")) is None:
        return list(_check_files(skill))
    commands = stated if isinstance(stated, list) else [stated]
    if not all(isinstance(it, str) and it.strip() and "\0" not in it for it in commands):
        raise UsageError("`checks` in SKILL.md must be a command or a list of commands, each as text in quotes")
    return list(map(shell_check, commands))


def _check_files(skill: Workspace) -> Iterator[Check]:
    for folder in _FOLDERS:
        pattern = _CHECK_NAME_AMONG_SCRIPTS if folder in ("", "scripts/") else _CHECK_NAME
        for name in skill.entries(folder.rstrip("/")):
            path = folder + name
            is_check = folder == "checks/" or re.fullmatch(pattern, name)
            if is_check and skill.is_file(path) and (interpreter := _interpreter(skill.read(path))):
                yield Check(path, [*interpreter, f"./{path}"])


def _interpreter(document: Document) -> list[str] | None:
    text, extension = document.text, document.path.rpartition(".")[2]
    # Run as a script, a file of test functions would pass without calling one.
    if extension == "py" and re.search(r"(?m)^[ \t]*(async )?def test", text) and "__main__" not in text:
        return ["python3", PYTHON_TESTS]
    if shebang := re.match(r"#! *([\w/.][\w /.=-]*)", text):
        return shlex.split(shebang[1])
    return _INTERPRETERS.get(extension)
