"""Rewording a PowerShell script as a POSIX one, as far as its common commands on files go."""

from __future__ import annotations

import re

_PROGRAMS = {
    "rm": ("remove-item", "ri", "del", "erase", "rd", "rmdir", "rm"),
    "mv": ("move-item", "mi", "move", "mv", "rename-item", "ren"),
    "cp": ("copy-item", "cpi", "copy", "cp"),
    "cd": ("set-location", "sl", "chdir", "push-location", "cd"),
    "cat": ("get-content", "gc", "type", "cat"),
    "echo": ("write-output", "echo"),
    "truncate -s 0": ("clear-content", "clc"),
    "tee": ("set-content", "out-file", "tee-object"),
    "tee -a": ("add-content", "ac"),
}
_FLAGS = {"-recurse": "-r", "-append": "-a"}
_FLAGS_WITH_VALUES = ("-encoding", "-erroraction", "-ea", "-exclude", "-include", "-filter", "-value")
_TOKEN = r"""(?:'[^']*+'|"[^"]*+"|[^\s;|&(){},>])++|[;|&(){}>\n]++"""


def as_posix(script: str) -> str:
    script = re.sub(r"`\r?\n", " ", script).replace("\\", "/").replace("`", "\\")
    script = re.sub(r"(?i)\$env:", "$", script).replace("$null", "/dev/null")
    done: list[str] = []
    words: list[str] = []
    for token in [*re.findall(_TOKEN, script), "\n"]:
        if token[0] in ";|&(){}>\n":
            done += [*_reworded(words), token]
            words = []
        else:
            words.append(token)
    return " ".join(done)


def _reworded(words: list[str]) -> list[str]:
    program = next((posix for posix, names in _PROGRAMS.items() if words and words[0].lower() in names), None)
    if not program:
        return words
    if "-whatif" in map(str.lower, words):
        return [":"]
    flags, operands = [], []
    for before, word in zip(map(str.lower, words), words[1:], strict=False):
        if word.startswith("-"):
            flags.append(_FLAGS.get(word.lower(), word if word in ("-r", "-rf") else ""))
        elif before not in _FLAGS_WITH_VALUES:
            operands.append(word)
    # What follows the file's name is the text to write.
    return [program, *flags, *(operands[:1] if program.startswith("tee") else operands)]
