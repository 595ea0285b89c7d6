"""Telling at a glance that a tool call cannot concern the guard, as most cannot.

This runs before each of the agent's tools, so it imports next to nothing. When in doubt it says that a call may concern
the guard, which only costs time.
"""

import os

from evolvelint import portable
from evolvelint.write_guard.names import CONFIG_NAME, may_be_linted, tool_action

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

# A script with none of these words changes no file that the guard can know of, but by a redirection.
CHANGING_WORDS = frozenset(
    {"rm", "unlink", "shred", "trash", "trash-put", "rimraf", "cp", "install", "mv", "ln", "tee", "truncate", "dd"}
    | {"checkout", "restore", "-delete", "eval", "sh", "bash", "zsh", "dash", "evolvelint", "plugins"}
)
_HARMLESS_REDIRECTIONS = ("2>&1", ">&2", ">/dev/null", "> /dev/null")
_WORD_BREAKS = str.maketrans(dict.fromkeys(";&|()<>{}`$=,/.", " ") | dict.fromkeys("'\"\\"))
# Hosts keep their hooks in files with these endings too.
_SETTINGS_ENDINGS = (CONFIG_NAME, ".toml", ".mjs")
_NO_PATTERN = frozenset({"", "default", "dry_run"})
_ON_COMMANDS, _ON_FILES = frozenset({"shell", "system_command"}), frozenset({"file_delete", "file_overwrite"})


def may_concern(fields: "Any", tools: "Any", config: str | None) -> bool:
    """`tools` is the `tools` module of the host that calls. Raises if the call is malformed."""
    tool, given, cwd = fields["tool_name"], fields["tool_input"], portable.abspath(fields["cwd"])
    named, ruled_out = [], _NO_PATTERN | _ON_COMMANDS | _ON_FILES
    if tool in tools.RUNNING:
        ruled_out -= _ON_COMMANDS
        if _may_change_files(given[tools.RUNNING[tool]]):
            return True
        cwd = portable.join(cwd, given.get("workdir") or given.get("dir_path") or "")
    elif tool in tools.WRITING:
        named = [given[tools.WRITING[tool]]]
    elif tool in tools.PATCHING:
        lines = given[tools.PATCHING[tool]].split("\n")
        named = [line.partition(": ")[2].strip() for line in lines if line.lstrip().startswith("*** ")]
    elif tool in tools.OTHERS or tool_action(tool):
        return True
    paths = [portable.normpath(portable.join(cwd, portable.expanduser(it))) for it in named if it]
    if any(map(_may_be_ours, paths)) or any(it.startswith(("@", "file:")) for it in named):
        return True
    starts = [cwd, fields["cwd"], os.environ.get(tools.PROJECT_VARIABLE, ""), *map(os.path.dirname, paths)]
    kinds = {kind for file in ([config] if config else _configs_above(starts)) for kind in _pattern_kinds(file)}
    return not kinds <= (ruled_out - _ON_FILES if paths else ruled_out)


def _may_be_ours(path: str) -> bool:
    return may_be_linted(path) or path.endswith(_SETTINGS_ENDINGS) or portable.islink(path)


def _may_change_files(script: str) -> bool:
    script = script.replace("\\\n", "")
    for redirection in _HARMLESS_REDIRECTIONS:
        script = script.replace(redirection, " ")
    words = script.translate(_WORD_BREAKS).split()
    edits_in_place = "sed" in words and any(word.startswith("-") and "i" in word for word in words)
    # After `git`, a variable can stand for the verb.
    is_hidden = "$" in script and not {"git", "sed", "find", "xargs"}.isdisjoint(words)
    return ">" in script or edits_in_place or is_hidden or not CHANGING_WORDS.isdisjoint(words)


def _configs_above(starts: "Iterable[str]") -> "Iterator[str]":
    seen = set()
    for folder in map(portable.abspath, filter(None, starts)):
        while folder not in seen:
            seen.add(folder)
            if os.path.lexists(file := portable.join(folder, CONFIG_NAME)):
                yield file
            folder = os.path.dirname(folder)


def _pattern_kinds(config: str) -> "Iterator[str]":
    """The kinds of the patterns under `reflection`. What only a YAML parser could read comes out as an unknown kind."""
    if not os.path.isfile(config):
        return
    with open(config, "rb") as file:
        text = file.read().decode("utf-8-sig")
    is_inside = False
    for line in text.splitlines():
        if not line.lstrip().startswith("#"):
            is_inside = "reflection" in line or (is_inside and not line[:1].isalpha())
            items = line.replace("reflection:", ",").replace("actions:", ",").split(",") if is_inside else ()
            yield from (item.partition(":")[0].partition(" #")[0].strip(" -'\"[]{}") for item in items)
