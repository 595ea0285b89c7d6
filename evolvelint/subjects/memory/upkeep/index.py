"""MEMORY.md as an index: its pointers, and the topic files that it leads to."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from evolvelint.subjects.memory import references
from evolvelint.subjects.memory.files import TYPES, Memory, MemoryFile, is_searched
from evolvelint.subjects.memory.upkeep.text import line_around, utf8
from evolvelint.subjects.memory.upkeep.typed import topics_among, type_of
from evolvelint.subjects.memory.wording import shortened

if TYPE_CHECKING:
    from evolvelint.subjects.memory.references import Reference, Resolution

__all__ = ["Index", "dead_pointers", "entry_line", "long_entries", "place_for"]

_ENTRY = r"[-*+] |\d+[.)] |[|\[]"  # a paragraph that happens to hold a link is not one


class Pointer(NamedTuple):
    """A link from an index to a topic file, and where it leads."""

    source: MemoryFile
    reference: Reference
    resolution: Resolution


class Index:
    """The MEMORY.md files that are indexes, the sub-indexes that they link to, and the paths that all these name."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.roots = [main for main in memory.mains if main.is_index or _is_blank(main)]
        self.files = list(self.roots)
        self.reached = {main.path for main in memory.mains}
        # Asked about MEMORY.md alone, there is no need to open every topic file.
        alone = self.reached.issuperset(memory.workspace.scope or [""])
        pending = list(memory.mains) if self.roots and not alone else []
        while pending:
            source = pending.pop()
            for reference in source.references:
                if reference.kind == "wikilink" and source.kind != "main" and source not in self.files:
                    continue
                found = source.resolve(reference)
                if found.status == "found" and found.path and found.path not in self.reached:
                    self.reached.add(found.path)
                    target = memory.file(found.path)
                    # Compaction may have moved a pointer to the archive, or into a topic file.
                    if target and target.kind != "data" and _may_point(target):
                        pending.append(target)
                        self.files += [target] if target.kind != "archive" and target.is_index else []
                elif len(found.candidates) == 1:
                    self.reached.update(found.candidates)  # its dead pointer is the one fault

    def unlisted(self) -> list[MemoryFile]:
        """The topic files, of those that the user asked about, that no index leads to or names."""
        memory = self.memory
        if not self.roots:
            return []
        left = [file for file in memory.asked_about if file.path not in self.reached]
        named = {name for main in memory.mains for name in re.findall(r"(?<![\w.-])[\w.-]+", main.document.text)}
        named = {name.rstrip(".") for name in named}
        notes = [file for file in left if self._is_loose_note(file)]
        topics = [*topics_among(memory, left), *(notes if notes and self._lists_loose_notes() else [])]
        return [file for file in topics if file.name not in named]

    def _is_loose_note(self, file: MemoryFile) -> bool:
        return file.kind == "note" and file.folder == self.memory.folder == "memory" and not file.is_about_folder

    def _lists_loose_notes(self) -> bool:
        """A host that searches finds unlisted notes, so they count only if the index usually lists them."""
        listed = [file.path in self.reached for file in self.memory.files if self._is_loose_note(file)]
        return 2 * sum(listed) >= len(listed) or any(root.folder for root in self.roots)


def is_pointer(source: MemoryFile, reference: Reference, resolution: Resolution) -> bool:
    """Whether this is a link from MEMORY.md or an index to a memory file, which is memory-index's to judge."""
    if reference.kind not in ("link", "definition") or not resolution.path or not resolution.path.endswith(".md"):
        return False
    return source.is_index or (source.kind == "main" and source.memory.file(resolution.path) is not None)


def dead_pointers(source: MemoryFile) -> Iterator[Pointer]:
    if b".md" in utf8(source.document):
        for reference in source.references:
            resolution = source.resolve(reference) if reference.kind in ("link", "definition") else None
            if (
                resolution
                and resolution.status in ("missing", "elsewhere")
                and is_pointer(source, reference, resolution)
            ):
                yield Pointer(source, reference, resolution)


def long_entries(index: MemoryFile, longest: int) -> list[int]:
    """The numbers of the lines whose entry has more than `longest` characters."""
    document = index.document
    lines = {document.line_at(it.start) for it in index.references if it.kind in ("link", "wikilink")}
    entries = {it: document.text[document.offset_of(it) : document.offset_of(it + 1)].strip() for it in sorted(lines)}
    return [line for line, entry in entries.items() if len(entry) > longest and re.match(_ENTRY, entry)]


def entry_line(index: MemoryFile, topic: MemoryFile, longest: int) -> str:
    """`- [Title](file.md) — description`, from the file's own words, and no longer than `longest` if it can be."""
    heading = next((section.title for section in topic.markdown.sections), "")
    title = _one_line(topic.field("name") or heading or topic.name.removesuffix(".md"))
    target = references.link_target(index.path, topic.path)
    title = shortened(re.sub(r"[][\\`<]", "", title), max(longest - len(f"- []({target})"), 20))
    line = f"- [{title}]({target})"
    room = longest - len(line) - len(" — ")
    description = _one_line(topic.field("description") or "")
    return f"{line} — {shortened(description, room)}" if description and room >= 10 else line


def place_for(index: MemoryFile, topics: Sequence[MemoryFile]) -> dict[int, list[MemoryFile]]:
    """The offset where each new entry belongs: under the heading that names its type, or else after the last."""
    items = [block for block in index.markdown.blocks if block.kind == "item"]
    by_type: dict[str | None, int] = {}
    for section in index.markdown.sections:
        if section.level > 1 and (named := re.match(rf"\W*({'|'.join(TYPES)})s?\b", section.title.lower())):
            ends = [item.end for item in items if section.start <= item.start < section.end]
            by_type.setdefault(named[1], max(ends, default=section.body_start))
    last = items[-1].end if items else len(index.document.text)
    places: dict[int, list[MemoryFile]] = {}
    for topic in topics:
        places.setdefault(by_type.get(type_of(topic), last), []).append(topic)
    return places


def entry_hook(source: MemoryFile, reference: Reference) -> str:
    """What an entry says after its link."""
    text = source.document.text
    rest = text[reference.end : line_around(text, reference.end)[1]]
    found = re.fullmatch(r"[*_]*\s*[-—–:：]+\s*(.+)", rest)
    return found[1].strip() if found else ""


def _is_blank(main: MemoryFile) -> bool:
    """Whether it has no entry yet, where the agent finds memories only through the index."""
    if is_searched(main.memory.workspace) or main.document.problem:
        return False
    return not any(line.strip() and line[0] != "#" for line in main.document.text.split("\n"))


def _may_point(file: MemoryFile) -> bool:
    data = utf8(file.document)
    return b".md)" in data or b".md>" in data or b".md#" in data or (b"[[" in data and file.is_index)


def _one_line(value: object) -> str:
    return " ".join(str(value).split())
