"""Moving whole memory files to the archive, with every link to them and from them kept true."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date, datetime
from functools import cached_property
from itertools import accumulate

from evolvelint.engine.declarations import fixture
from evolvelint.model import Edit, Finding, Move, Skip
from evolvelint.subjects.memory.backups import backups_of, unused_name
from evolvelint.subjects.memory.files import (
    NOT_MEMORY,
    Memory,
    MemoryFile,
    is_regular,
    is_searched,
    numbered,
    writable_file,
    writable_folder,
)
from evolvelint.subjects.memory.references import ABSOLUTE, Reference, link_target, retargeted
from evolvelint.subjects.memory.upkeep.text import may_link, utf8

__all__ = ["Archiver", "why_untouchable"]


def why_untouchable(memory: Memory, path: str, today: date) -> str | None:
    """Why no upkeep fix may edit this file, as the end of a sentence about it."""
    file = memory.file(path)
    if path == "SOUL.md":
        return "is never changed automatically"
    if file and file.kind == "archive":
        return "is archived, and no fix rewrites the archive"
    if file and file.kind == "daily" and (file.day or today) >= today:
        return "is today's note, which the agent is still writing"
    return None


def repeats_file(memory: Memory, today: date, folder: str | None = None) -> str:
    """Where this month's repeated blocks go. OpenClaw would find each twice in a file whose name ends in `.md`."""
    suffix = ".bak" * is_searched(memory.workspace)
    names = numbered(f"{folder or memory.archive}/repeats-{today:%Y-%m}")
    return writable_file(memory.workspace, (name + suffix for name in names))


class Archiver:
    """Plans moves for one view of a workspace, looking for links only once."""

    def __init__(self, memory: Memory, today: date) -> None:
        self.memory = memory
        self.today = today
        self._groups: dict[str, dict[str, list[str]]] = {}

    def obstacle(self, path: str) -> str | None:
        """Why the file must stay: a link to it stands where no fix may follow it."""
        for source, reference in self._mentions.get(path, ()):
            if reference.kind != "path" and (reason := why_untouchable(self.memory, source.path, self.today)):
                return f"{source.path} links to {path} and {reason}"
        return None

    def linked_group(self, finding: Finding, due: Callable[[], Sequence[str]]) -> list[str]:
        """Those of the files `due` under this rule that must move in one step with this one, as links join them."""
        if finding.rule not in self._groups:
            self._groups[finding.rule] = self._grouped(set(due()))
        return self._groups[finding.rule].get(finding.path, [finding.path])

    def moves(self, paths: Sequence[str]) -> Iterator[Edit | Move]:
        """The operations that archive these files. Raises `Skip` if one must stay."""
        if reason := next(filter(None, map(self.obstacle, paths)), None):
            raise Skip(reason)
        moved = {path: self._destination(path) for path in paths}
        yield from self._links_following(moved)
        for path, destination in moved.items():
            yield from self._own_links(path, moved)
            yield Move(path, destination)

    def _links_following(self, moved: Mapping[str, str]) -> Iterator[Edit]:
        """The edits to the files that stay, where a fix may edit them."""
        for path, destination in moved.items():
            for source, reference in self._mentions.get(path, ()):
                if source.path not in moved and not why_untouchable(self.memory, source.path, self.today):
                    yield self._edit(source, reference, self._spelling(source, reference, path, destination))

    def _grouped(self, candidates: set[str]) -> dict[str, list[str]]:
        movable = {path for path in candidates if not self.obstacle(path)}
        groups = {path: [path] for path in movable}
        for path in movable:
            for source, _ in self._mentions.get(path, ()):
                if source.path in movable and groups[path] is not groups[source.path]:
                    small, large = sorted((groups[path], groups[source.path]), key=len)
                    large += small
                    groups |= dict.fromkeys(small, large)
        for group in {id(group): group for group in groups.values()}.values():
            group.sort()
        return groups

    def _destination(self, path: str) -> str:
        memory, name = self.memory, self.memory.inside(path).removesuffix(".md")
        stem = posixpath.join(writable_folder(memory, "archive", name), name)
        # A note that was saved again after it was archived must not answer a search twice.
        if memory.workspace.read(f"{stem}.md").data == memory.workspace.read(path).data != b"":
            return unused_name(memory, stem)
        return memory.unused_path(stem, ".")

    def _own_links(self, path: str, moved: Mapping[str, str]) -> Iterator[Edit]:
        file = MemoryFile(self.memory, path, "note")
        if not (may_link(file.document) or b".md`" in utf8(file.document)):
            return
        for reference in file.references:
            target = _local_path(file, reference)
            if reference.kind == "path":
                if target and target in moved:
                    yield self._edit(file, reference, self._spelling(file, reference, target, moved[target]))
            elif reference.kind != "wikilink" and (target in moved or not re.match(ABSOLUTE, reference.target)):
                text = file.document.text
                written = text[reference.target_start : reference.target_end]
                if target:
                    new = retargeted(text, reference, moved[path], moved.get(target, target))
                else:
                    new = posixpath.join(link_target(moved[path], file.folder or "."), written)
                if new != written:
                    yield self._edit(file, reference, new)

    def _spelling(self, source: MemoryFile, reference: Reference, path: str, destination: str) -> str:
        """The new target. A backticked or absolute path keeps the base that its writer chose."""
        text = source.document.text
        written, inside = text[reference.target_start : reference.target_end], self.memory.inside(path)
        if reference.kind != "path" and not re.match(ABSOLUTE, written):
            return retargeted(text, reference, source.path, destination)
        same_folder = inside in written and destination.startswith(self.memory.folder)
        return written.replace(inside, self.memory.inside(destination)) if same_folder else destination

    @staticmethod
    def _edit(source: MemoryFile, reference: Reference, target: str) -> Edit:
        return Edit(source.path, reference.target_start, reference.target_end, target)

    @cached_property
    def _mentions(self) -> dict[str, list[tuple[MemoryFile, Reference]]]:
        """Each memory file's mentions in the workspace's Markdown. A wikilink goes by name and needs no change."""
        memory, workspace = self.memory, self.memory.workspace
        names = {file.name for file in memory.files} | set(map(posixpath.basename, backups_of(memory)))
        records = tuple(memory.path(f"{name}/") for name in NOT_MEMORY)
        found: dict[str, list[tuple[MemoryFile, Reference]]] = {}
        for path in workspace.walk():
            if not path.endswith(".md") or path.startswith(records) or not is_regular(workspace, path):
                continue
            data = utf8(workspace.read(path))
            if b".md" not in data or not (path == "MEMORY.md" or path.startswith(memory.folder) or b"memory/" in data):
                continue
            source = MemoryFile(memory, path, "note")
            for reference in source.references:
                named = reference.target.rpartition("/")[2] in names and reference.kind != "wikilink"
                if named and (target := _local_path(source, reference)) and not _has_its_own(source, target):
                    found.setdefault(target, []).append((source, reference))
        return found


def _has_its_own(source: MemoryFile, target: str) -> bool:
    """Whether the mention stands in another agent's workspace, or a copy of one, that has such a note itself."""
    memory = source.memory
    if not memory.folder or source.path.startswith(f"{memory.folder}/"):
        return False
    folders = accumulate(source.path.split("/")[:-1], posixpath.join)
    names = (target, memory.inside(target), "SOUL.md")
    return any(memory.workspace.exists(f"{folder}/{name}") for folder in folders for name in names)


def _local_path(source: MemoryFile, reference: Reference) -> str | None:
    resolution = source.resolve(reference)
    return resolution.path if resolution.status == "found" else None


@fixture
def memory_archiver(memory: Memory, now: datetime) -> Archiver:
    """Plans the moves of memory files to the archive."""
    return Archiver(memory, now.date())
