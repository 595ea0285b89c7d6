"""Archiving repeated blocks, and repairing garbled text."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime

from evolvelint import Append, Edit, Finding, Git, Operation, Skip, Summary, fixer
from evolvelint.subjects.memory.files import Memory
from evolvelint.subjects.memory.references import relinked
from evolvelint.subjects.memory.upkeep import ungarbling
from evolvelint.subjects.memory.upkeep.archive import repeats_file, why_untouchable
from evolvelint.subjects.memory.upkeep.doubles import repeated_blocks
from evolvelint.subjects.memory.upkeep.text import markdown_of
from evolvelint.subjects.memory.wording import counted


@fixer("memory-damage", level=1)
def archive_repeats(finding: Finding, memory: Memory, now: datetime) -> Iterator[Operation]:
    """Archive the repeat."""
    if finding.data.get("kind") != "repeat":
        return
    path = finding.path
    if reason := why_untouchable(memory, path, now.date()):
        raise Skip(f"{path} {reason}")
    document, file = memory.workspace.read(path), memory.file(path)
    text, repeats = document.text, repeated_blocks(memory, path, file.kind if file else "instructions")
    # A project that keeps no memory should not gain a memory folder for this.
    destination = repeats_file(memory, now.date(), None if memory.mains or memory.files else ".trash")
    copies = [relinked(markdown_of(document), path, destination, it.start, it.end).rstrip() for it in repeats]
    record = "\n\n".join([f"<!-- Repeated in {path}; moved here on {now:%Y-%m-%d} -->", *copies, ""])
    record = record.replace("\r\n", "\n")
    if record.partition("\n")[2] not in memory.workspace.read(destination).text.replace("\r\n", "\n"):
        yield Append(destination, record, source=path)
    for repeat in repeats:
        yield Edit(path, _with_gap_before(text, repeat.start, repeat.end), repeat.end, "")
    yield Summary(f"move {counted(len(repeats), 'repeated block')} to {destination}")


def _is_garbled(finding: Finding) -> bool:
    return finding.data.get("kind") == "garbled"


@fixer("memory-damage", level=1, when=_is_garbled)
def ungarble(finding: Finding, memory: Memory, git: Git, now: datetime) -> Iterator[Operation]:
    """Put the original of each garbled line back."""
    if not why_untouchable(memory, finding.path, now.date()):
        yield from _originals(finding.path, memory, git)


@fixer("memory-damage", level=2, when=_is_garbled)
def ungarble_with_approval(finding: Finding, memory: Memory, git: Git, now: datetime) -> Iterator[Operation]:
    """Do the same in SOUL.md, today's note or the archive."""
    if why_untouchable(memory, finding.path, now.date()):
        yield from _originals(finding.path, memory, git)


def _originals(path: str, memory: Memory, git: Git) -> Iterator[Operation]:
    if edits := ungarbling.repairs(memory.workspace, git, path):
        yield from edits
        yield Summary(f"put back the original of {counted(len(edits), 'line')}")


def _with_gap_before(text: str, start: int, end: int) -> int:
    """The blank lines before a block go with it, unless they are needed to part its neighbours."""
    if text[end : text.find("\n", end) + 1 or len(text)].strip():
        return start
    while start and not text[(previous := text.rfind("\n", 0, start - 1) + 1) : start].strip():
        start = previous
    return start
