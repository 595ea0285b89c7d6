"""What a typed memory's path, its index entry and git settle about it."""

from __future__ import annotations

import os
from functools import cached_property

from evolvelint.engine.declarations import fixture
from evolvelint.engine.git import Git
from evolvelint.formats.yaml_edit import render
from evolvelint.model import Edit
from evolvelint.subjects.memory.files import Memory, MemoryFile
from evolvelint.subjects.memory.upkeep.index import Index, entry_hook
from evolvelint.subjects.memory.upkeep.typed import type_in_path

__all__ = ["Facts", "with_fields"]


class Facts:
    def __init__(self, memory: Memory, git: Git) -> None:
        self.memory = memory
        self.git = git

    def value(self, file: MemoryFile, key: str) -> str | None:
        """What `key` must be; None where only the author knows."""
        if key == "type":
            return type_in_path(file)
        if key == "created":
            return self._first_committed.get(file.path)
        label, hook = self._entries.get(file.path, ("", ""))
        if key == "description":
            return hook or None
        return label if label and not label.endswith(".md") else file.name.removesuffix(".md")

    @cached_property
    def _entries(self) -> dict[str, tuple[str, str]]:
        """Each listed file's label in the index, and what the entry says of it."""
        entries: dict[str, tuple[str, str]] = {}
        for source in (*self.memory.mains, *Index(self.memory).files):
            for reference in source.references:
                if reference.kind == "link" and (found := source.resolve(reference)).status == "found":
                    entries.setdefault(str(found.path), (reference.label.strip(), entry_hook(source, reference)))
        return entries

    @cached_property
    def _first_committed(self) -> dict[str, str]:
        # The oldest commit of a shallow clone seems to add every file.
        if self.git.run("rev-parse", "--is-shallow-repository") != b"false\n":
            return {}
        options = ("--reverse", "--relative", "-M", "--diff-filter=AR", "--name-status", "-z", "--format=%as")
        log = self.git.run("log", *options, "--no-ext-diff", "--no-textconv", "--", self.memory.folder or ".")
        days: dict[str, str] = {}
        day, fields = "", iter(os.fsdecode(log or b"").split("\0"))
        for word in map(str.strip, fields):
            if word == "A":
                days.setdefault(next(fields), day)
            elif word.startswith("R"):
                old, new = next(fields), next(fields)
                days[new] = days.get(old, day)
            else:
                day = word
        return days


def with_fields(file: MemoryFile, values: dict[str, str]) -> list[Edit]:
    """The edits that add these keys, in a new block if the file has none."""
    if file.frontmatter.state != "absent":
        return [file.frontmatter.set(key, value) for key, value in values.items()]
    lines = "".join(f"{key}: {render(value)}\n" for key, value in values.items())
    return [Edit(file.path, 0, 0, f"---\n{lines}---\n")]


@fixture
def memory_facts(memory: Memory, git: Git) -> Facts:
    """What paths, the index and git say about typed memories."""
    return Facts(memory, git)
