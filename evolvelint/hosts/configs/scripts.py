"""Whether the script that a hook's command starts with is there and can run. Nothing is executed."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from evolvelint import portable
from evolvelint.engine import git
from evolvelint.formats.shell import Part, Word, parse_shell, spelling
from evolvelint.hosts.base import Host
from evolvelint.hosts.surroundings import is_outside, view_of
from evolvelint.model import Edit

_LONGEST = 4000
_INTERPRETER = r"(?:ba|z|da)?sh|python[\d.]*|node|bun|ruby|perl|php|tsx|uv"
# A first line that names an interpreter and no option, which the command can then name in its place.
_FIRST_LINE = r"#! ?(?:/usr/bin/env +|/(?:usr/)?bin/)((?:ba|z|da)?sh|python3|node|bun|ruby|perl) *\n"
_SCRIPT = r".*\.(?:sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php)"
_BUILT = r"(?:^|/)(?:node_modules|\.?venv|dist|build|target|vendor|bin)/"


class Folders(NamedTuple):
    """Where a command's paths lead. A path that starts anywhere else is not judged."""

    working: str | None  # the folder that it runs in, if that is known
    variables: Mapping[str, str] = {}
    unset: Sequence[str] = ()  # another host's variables, which are empty here
    is_personal: bool = False  # the file serves this machine alone, so the home folder is this one


class ScriptFault(NamedTuple):
    cause: str
    reason: str
    advice: str
    command: str | None = None  # one that would run the script
    edits: tuple[Edit, ...] = ()  # those that mend the script itself


def script_fault(host: Host, command: str, folders: Folders, arguments: object = None) -> ScriptFault | None:
    words = _first_command(command, folders, arguments)
    is_direct = bool(words) and not re.fullmatch(_INTERPRETER, spelling(words[0]))
    if not is_direct:
        words = [word for word in words[1:] if spelling(word) not in ("run", "-u", "--script")]
    if not words or not re.fullmatch("[^=]*/[^=]*" if is_direct else _SCRIPT, spelling(words[0])):
        return None
    if unset := next((it.text for it in words[0] if it.kind == "variable" and it.text in folders.unset), None):
        return ScriptFault("variable", f"${unset} is not set for this hook", "start the path from the project's folder")
    path = _path_of(host, words[0], folders)
    fault = None if path is None else _fault_of(host, path, is_direct)
    starts_with_it = not isinstance(arguments, list) and re.match(r"""["']?(?:[$./~]|[\w-]+/)""", command)
    if path and fault and fault.cause == "script-mode" and starts_with_it:
        first_line = re.match(_FIRST_LINE, view_of(host.workspace, path).read(path).text)
        return fault._replace(command=first_line and f"{first_line[1]} {command}")
    return fault


def _first_command(command: str, folders: Folders, arguments: object) -> list[Word]:
    """Its words. With `||` the author expects it to fail, and a later command may depend on a test."""
    if isinstance(arguments, list):
        # No shell runs it, and only the host's ${NAME} is replaced.
        split = (re.split(r"\$\{(\w+)\}", str(it)) for it in (command, *arguments))
        return [tuple(Part("variable" if at % 2 else "quoted", it) for at, it in enumerate(one)) for one in split]
    if len(command) > _LONGEST or "||" in command or "\\" in command:
        return []
    commands = [it.words for it in parse_shell(command)]
    first = list(map(spelling, commands[0])) if commands else []
    goes_home = first[:1] == ["cd"] and folders.variables.get("".join(first[1:])[1:], "?") == folders.working
    return next(iter(commands[goes_home:]), [])


def _path_of(host: Host, word: Word, folders: Folders) -> str | None:
    """Relative if it is in the workspace, else absolute."""
    workspace, home = host.workspace, portable.home_in(host.environ) or None
    first, *rest = [part for part in word if part.text or part.kind == "script"]
    if any(it.kind in ("variable", "script") for it in rest) or re.search(
        r"[*?\[{%\0\ud800-\udfff]", spelling(tuple(rest))
    ):
        return None
    start, tail = folders.working, spelling(word)
    if first.kind == "variable":
        known = {**folders.variables, "HOME": home if folders.is_personal else None}
        start, tail = known.get(first.text.partition(":-")[0]), f".{spelling(tuple(rest))}"
    elif first.kind == "script":
        asks_git = [list(map(spelling, it.words)) for it in first.commands] == [["git", "rev-parse", "--show-toplevel"]]
        start, tail = start if asks_git and workspace.exists(".git") else None, f".{spelling(tuple(rest))}"
    elif re.search(r"[*?\[{%:\0\ud800-\udfff]", first.text):
        return None
    elif tail.startswith("~"):
        start, tail = home if folders.is_personal and tail.startswith("~/") else None, f".{tail[1:]}"
    elif tail.startswith("/"):
        is_ours = not is_outside(workspace.relative(tail)) or (home and _is_another_checkouts(host, tail))
        start = "" if is_ours or (home and folders.is_personal) else None
    if start is None:
        return None
    inside = workspace.relative(path := portable.join(workspace.root, start, tail))
    return posixpath.normpath(path) if is_outside(inside) else inside


def _is_another_checkouts(host: Host, path: str) -> bool:
    """Whether an absolute path leads to a file of this project, through a folder in somebody's home."""
    names = path.split("/")
    return names[1] in ("Users", "home") and any(
        host.workspace.is_file("/".join(names[at:])) for at in range(4, len(names) - 1)
    )


def _fault_of(host: Host, path: str, is_direct: bool) -> ScriptFault | None:
    view, name = view_of(host.workspace, path), posixpath.basename(path)
    if not (status := view.stat(path)):
        # What a build or an installation makes is absent from a fresh checkout.
        if re.search(_BUILT, path) or (not is_outside(path) and git.Git(host.workspace.root).ignored([path])):
            return None
        if is_outside(path) and _is_another_checkouts(host, path):
            reason = f'the path of "{name}" is that of another checkout'
            return ScriptFault("script-missing", reason, "start the path from the project's folder")
        return ScriptFault(
            "script-missing", f'its script "{name}" is not there', "correct the path, or remove the hook"
        )
    if not is_direct or portable.IS_WINDOWS or not view.is_file(path):
        return None
    if status.st_size < 1 << 20 and re.match(rb"#![^\n]*\r\n", (script := view.read(path)).data):
        reason = f'the first line of "{name}" ends in CRLF, so its interpreter is not found'
        ends = () if script.problem or is_outside(path) else re.finditer(r"\r(?=\n)", script.text)
        edits = tuple(Edit(path, *it.span(), "") for it in ends)
        return ScriptFault("script-crlf", reason, "save the script with LF line ends", edits=edits)
    if not status.st_mode & 0o111:
        return ScriptFault("script-mode", f'its script "{name}" is not executable', "make it executable with chmod +x")
    return None
