"""The files whose loss matters, and the part of an earlier text that may come back."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable
from functools import cached_property

from evolvelint.engine.workspace import Workspace
from evolvelint.formats import garbling, secrets
from evolvelint.hosts import template_lines
from evolvelint.subjects.agent_files import kinds_in_play, paths_of
from evolvelint.subjects.applies import has_memory
from evolvelint.subjects.core import kept_credentials
from evolvelint.subjects.memory import details, forgotten
from evolvelint.subjects.memory.files import Memory
from evolvelint.subjects.memory.upkeep import damage

_LEARNINGS = ".learnings/"
_PROMOTION = r"(?:<!-- openclaw-memory-lineage:.*\n)?(<!-- openclaw-memory-promotion:.*-->)\s*\n- .*"


class Watched:
    """Memory, `.learnings/` and instruction files, whether or not they still exist."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.workspace = workspace = memory.workspace
        self._instructions = paths_of(kinds_in_play(workspace), "instructions")
        self._folders = tuple(it for it in self._instructions if it.endswith("/"))

    @property
    def places(self) -> list[str]:
        """The files and folders to ask git about."""
        folders = [self.memory.folder or "."] * has_memory(self.workspace)
        return ["MEMORY.md", *folders, _LEARNINGS, *self._instructions, *sorted(self._loaded), *self._detail_folders]

    def kind(self, path: str) -> str | None:
        """The kind of a memory file, or "learnings" or "instructions". None for any other file."""
        if not path.endswith(".md"):
            return None
        if file := self.memory.file(path):
            return file.kind
        if path == "MEMORY.md":
            return "main"
        if path.startswith(_LEARNINGS):
            return "learnings"
        origin = details.origin_of(path)
        named = origin in self._instructions or path.startswith(self._folders) or origin in self._loaded
        return "instructions" if named else None

    def existing(self) -> list[str]:
        folders = (
            path
            for folder in (_LEARNINGS, *self._folders, *self._detail_folders)
            for path in self.workspace.walk(folder[:-1])
        )
        paths = (*(it.path for it in self.memory.files), *folders, *self._instructions, *sorted(self._loaded))
        return [path for path in dict.fromkeys(paths) if self.kind(path) and self.workspace.exists(path)]

    @cached_property
    def _detail_folders(self) -> list[str]:
        paths = dict.fromkeys([*self._instructions, *sorted(self._loaded)])
        return [f"{details.folder_of(path)}/" for path in paths if path.endswith(".md")]

    @cached_property
    def _loaded(self) -> set[str]:
        """Nested and imported instruction files, which only the hosts know."""
        others = paths_of(kinds_in_play(self.workspace), "setup", "memory")
        return set(damage.instruction_files(self.workspace)).difference(others)


def restorable(workspace: Workspace, text: str, among: Container[str] | None = None) -> str:
    """The text without credentials and what the owner had forgotten. Their lines stay, empty, so numbers hold.

    With `among`, only those stripped lines are searched for credentials, which is quicker.
    """
    whole = text = forgotten.without_forgotten(workspace, text)
    if among is not None:
        text = "\n".join(line if line.strip() in among else "" for line in whole.split("\n"))
    # Wider than what secret-exposed reports, since a line left in git costs less than a password brought back.
    spans = secrets.password_labels(text)
    spans += ((it.start, it.end) for it in secrets.find_secrets(text))
    spans += (it.span() for it in kept_credentials.places_of(kept_credentials.kept_in(workspace), text))
    numbers, line, position = set[int](), 0, 0
    for start, end in sorted(spans):
        line, position = line + text.count("\n", position, start), start
        numbers.update(range(line, line + text.count("\n", start, end) + 1))
    return _emptied(whole, numbers)


def worth_keeping(old: str, new: str, kind: str) -> str:
    """`old` without the lines that nobody misses: a template's, garbled ones, and promotions that dreaming evicted.

    Dreaming drops its own older promotions each night, and the notes that they quote stay.
    """
    if "openclaw-memory-promotion" in old:
        kept = set(re.findall(_PROMOTION, new))
        old = re.sub(_PROMOTION, lambda found: found[0] if found[1] in kept else "\n" * found[0].count("\n"), old)
    old = _emptied(old, (it.row for it in garbling.garbled_lines(old)))
    return without_template(old) if kind == "instructions" else old


def without_template(text: str) -> str:
    """Headings stay, because the owner's own lines may stand under them."""
    lines = enumerate(text.split("\n"))
    return _emptied(text, (n for n, it in lines if not it.startswith("#") and not any(template_lines.own_lines(it))))


def _emptied(text: str, indexes: Iterable[int]) -> str:
    gone = set(indexes)
    return "\n".join("" if index in gone else it for index, it in enumerate(text.split("\n"))) if gone else text
