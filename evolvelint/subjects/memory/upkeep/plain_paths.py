"""Pointers that memory writes as plain text, as in "details in memory/kiln.md"."""

from __future__ import annotations

import re
from collections.abc import Iterator

from evolvelint.subjects.memory import references
from evolvelint.subjects.memory.files import TYPES, MemoryFile
from evolvelint.subjects.memory.upkeep.text import lines_with

_END = r"\.md(?![A-Za-z0-9_/-]|\.[A-Za-z0-9])"
# With no markup around it, only a path into the agent's own folders is surely meant as one.
_IN_OUR_FOLDERS = (
    rf"(?<![A-Za-z0-9_./\\~:@=-])(?:\./)?(?:memory|knowledge|notes)/(?:[\w.-]{{1,99}}/){{0,9}}[\w.-]{{1,200}}?{_END}"
)
# A memory folder speaks of a project that lies elsewhere, so there it takes an entry of the index or a typed name.
_BESIDE_THE_INDEX = (
    rf"(?:^ {{0,8}}[-*+] [*`]{{0,3}}|(?<![\w./\\-])(?=(?:{'|'.join(TYPES)})_))([a-z][\w-]{{0,200}}{_END})"
)


def plain_paths(file: MemoryFile) -> Iterator[references.Reference]:
    """The paths of notes outside links and code. In a memory folder's index, backticked names count too."""
    text, has_folder = file.document.text, bool(file.memory.folder)
    if ".md" not in text or not (has_folder or file.kind == "main"):
        return
    for offset, line in lines_with(text, [".md"]):
        bare = re.sub(r"\[[^\[\]]{0,300}\]\([^()]{0,300}\)|\[\[[^\[\]]{0,300}\]\]|^\[[^\]]*\]:.*", _blank, line)
        for found in re.finditer(f"({_IN_OUR_FOLDERS})" if has_folder else _BESIDE_THE_INDEX, bare):
            start, end = offset + found.start(1), offset + found.end(1)
            if file.markdown.is_prose(start if has_folder else max(offset, start - 2)):
                yield references.Reference("path", found[1], found[1], start, end, start, end)


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])
