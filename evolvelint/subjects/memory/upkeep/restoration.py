"""The operations that bring lost text back from git."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from evolvelint.engine.git import Git
from evolvelint.engine.workspace import Workspace
from evolvelint.formats.document import Document
from evolvelint.model import Create, Edit, Skip
from evolvelint.subjects.memory.files import Memory
from evolvelint.subjects.memory.upkeep import incidents, recovery, reinsertion, versions
from evolvelint.subjects.memory.upkeep.watched import Watched, restorable


class Version(NamedTuple):
    """The file `source` at an earlier commit. `text` lacks what may not come back, and `lost` counts lines from 0."""

    source: str
    data: bytes
    text: str
    lost: set[int]

    @property
    def is_lost_whole(self) -> bool:
        rebuilt = reinsertion.insertions(self.text, self.lost, "").get(0, [])
        return "".join(rebuilt).split() == "".join(versions.plain_text(self.data).splitlines()).split()


def versions_by_path(workspace: Workspace, git: Git, sources: Sequence[Mapping[str, Any]]) -> dict[str, list[Version]]:
    """Read the `sources` of a finding. Each path has its newest version first."""
    names = [f"{it['commit']}:./{it['from']}" for it in sources]
    blobs, found = versions.read_blobs(git, names), dict[str, list[Version]]()
    for name, source in zip(reversed(names), reversed(sources), strict=True):
        data = blobs.get(name, b"")
        whole = versions.plain_text(data)
        pairs = list(zip(whole.split("\n"), restorable(workspace, whole).split("\n"), strict=True))
        # The place of a withheld line closes up, so that no gap is left in a list.
        staying = [number for number, (was, now) in enumerate(pairs, 1) if was == now]
        numbers = {number for first, last in source["lines"] for number in range(first, last + 1)}
        if lost := {index for index, number in enumerate(staying) if number in numbers}:
            text = "\n".join(pairs[number - 1][0] for number in staying)
            found.setdefault(source["path"], []).append(Version(source["from"], data, text, lost))
    return found


def restore(workspace: Workspace, path: str, earlier: Sequence[Version]) -> Iterator[Create | Edit]:
    """Insert the lost lines into a file, or make it again. Raises `Skip`."""
    document = workspace.read(path)
    for version in earlier:
        if version.source != path:
            refuse_distrusted(workspace, version.source)
    if not workspace.exists(path) and len(earlier) == 1 and earlier[0].is_lost_whole:
        yield Create(path, earlier[0].data)
    elif not workspace.exists(path):
        text = lost_text(earlier)
        yield Create(path, text.replace("\n", Document(path, earlier[0].data).newline))
    elif document.problem:
        raise Skip(f"{path} {document.problem}")
    else:
        yield from _edits(document, _merged(document.text, earlier))


def undelete(memory: Memory, git: Git, path: str) -> Iterator[Create | Edit]:
    """Make a missing note or core file again, if git has it and its text went nowhere else. Raises `Skip`."""
    is_ours = memory.file(path) or "/" not in path
    if git.available and is_ours and (incident := incidents.deletion_of(Watched(memory), git, path)):
        for earlier in versions_by_path(memory.workspace, git, [recovery.source_of(incident)]).values():
            yield from restore(memory.workspace, path, earlier)


def lost_text(earlier: Sequence[Version]) -> str:
    return "".join(f"{line}\n" for line, _ in _merged("", earlier))


def refuse_distrusted(workspace: Workspace, path: str) -> None:
    """A host's record outlives the file, so text must not escape it under another name. Raises `Skip`."""
    for host in workspace._targeted_hosts():
        if (records := host.trust_records()) and records.trust(path) in ("untrusted", "unknown"):
            raise Skip(f"{host.title} does not trust {path}, where this text stood")


def _merged(present: str, earlier: Sequence[Version]) -> list[tuple[str, bool]]:
    """Each line of the result, and whether it is a restored one."""
    lines = [(line, False) for line in present.removesuffix("\n").split("\n")] if present else []
    for version in earlier:
        back, old = {line.strip() for line, is_restored in lines if is_restored}, version.text.split("\n")
        lost = {index for index in version.lost if old[index].strip() not in back}
        added = reinsertion.insertions(version.text, lost, "".join(f"{line}\n" for line, _ in lines)) if lost else {}
        merged: list[tuple[str, bool]] = []
        for place in range(len(lines) + 1):
            merged += [*((line, True) for line in added.get(place, ())), *lines[place : place + 1]]
        lines = merged
    return lines


def _edits(document: Document, lines: Sequence[tuple[str, bool]]) -> Iterator[Edit]:
    offset, end = 0, len(document.text)
    for is_restored, group in groupby(lines, lambda line: line[1]):
        text = "".join(f"{line}\n" for line, _ in group)
        if is_restored:
            yield Edit(document.path, min(offset, end), min(offset, end), "\n" * (offset > end) + text)
        else:
            offset += len(text)
