"""Repointing and adding index entries."""

from __future__ import annotations

from collections.abc import Iterator

from evolvelint import Append, Create, Edit, Finding, Operation, Summary, fixer
from evolvelint.subjects.memory.files import Memory
from evolvelint.subjects.memory.references import retargeted
from evolvelint.subjects.memory.restoring import stranded_text
from evolvelint.subjects.memory.upkeep.index import entry_line, place_for
from evolvelint.subjects.memory.wording import counted


@fixer("memory-index", level=1)
def repoint(finding: Finding, memory: Memory) -> Iterator[Operation]:
    """Point the entry at the one memory file of that name."""
    source = memory.file(finding.path)
    candidates = [path for path in finding.data.get("candidates", ()) if memory.file(path) and path != finding.path]
    if source and len(candidates) == 1:
        start = source.document.offset_of(finding.line) + finding.span.column - 1
        reference = next(it for it in source.references if it.start == start)
        target = retargeted(source.document.text, reference, source.path, candidates[0])
        yield Edit(source.path, reference.target_start, reference.target_end, target)
        yield Summary(f"point it at {candidates[0]}")


@fixer("memory-index", level=1)
def restore(finding: Finding, memory: Memory) -> Iterator[Operation]:
    """Write the moved text again, from the journal."""
    main = memory.file(finding.path)
    if finding.data.get("kind") == "stranded" and main and (stranded := stranded_text(main)):
        for path, text in stranded.texts.items():
            yield (Append if memory.workspace.exists(path) else Create)(path, text, main.path)
        yield Summary(f"restore {counted(len(stranded.texts), 'file')} from the journal of run {stranded.run}")


# Serial, because several entries may belong at the same place.
@fixer("memory-index", level=1, serial=True)
def add_entries(finding: Finding, memory: Memory, *, max_entry_length: int = 150) -> Iterator[Operation]:
    """Add the line to the index."""
    if finding.data.get("kind") != "unindexed" or not (index := memory.file(finding.data["index"])):
        return
    topics = [topic for path in finding.data["paths"] if (topic := memory.file(path)) and topic.document.exists]
    # A compaction earlier in this pass may have linked some of them.
    linked = {index.resolve(reference).path for reference in index.references}
    if not (topics := [topic for topic in topics if topic.path not in linked]):
        return
    text = index.document.text
    for offset, group in place_for(index, topics).items():
        gap = "\n" if text[:offset] and text[offset - 1] != "\n" else ""
        lines = "".join(entry_line(index, topic, max_entry_length) + "\n" for topic in group)
        yield Edit(index.path, offset, offset, gap + lines)
    yield Summary(f"add {counted(len(topics), 'line')} to {index.path}")
