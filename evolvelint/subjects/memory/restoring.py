"""Moved text that an undo took away, after which the agent saved the compacted file again."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from evolvelint.subjects.memory import forgotten
from evolvelint.subjects.memory.files import Memory, MemoryFile, own_folders
from evolvelint.subjects.memory.outline import DIGEST_LEAD, POINTER_LEAD
from evolvelint.subjects.memory.recorded_moves import (
    Recorded,
    Write,
    line_keys,
    lines_in_memory,
    moved_lines,
    recorded_moves,
)


class Stranded(NamedTuple):
    """`lines` of a MEMORY.md are only in the journal of `run`. `texts` is what each file must gain again."""

    run: str
    lines: int
    texts: dict[str, str]


def stranded_text(main: MemoryFile) -> Stranded | None:
    memory, text = main.memory, main.document.text
    if DIGEST_LEAD not in text and POINTER_LEAD not in text:
        return None
    workspace, groups = memory.workspace, recorded_moves(memory.workspace)
    for index, group in reversed(list(enumerate(groups))):
        if not group.undone or not (moved := moved_lines(workspace, group, main.path)):
            continue
        # The usual case: the undo brought the lines back, and they are still there.
        if not _is_most(moved - line_keys(text), moved):
            continue
        moved &= set(forgotten.without_forgotten(workspace, "\n".join(sorted(moved))).split("\n"))
        lost = moved - lines_in_memory(memory)
        # What a later fix wrote, and someone then deleted, is meant to be gone.
        for later in (it for it in groups[index + 1 :] if not it.undone):
            lost -= {key for _, added in _additions(memory, later) for key in line_keys(added)}
        additions = dict(_additions(memory, group))
        linked = any(main.resolve(it).path in additions for it in main.references)
        if linked and _is_most(lost, moved - _headings(moved)):
            texts = {path: added for path, added in additions.items() if _is_needed(memory, path, added, lost)}
            if texts:
                return Stranded(group.run, len(lost), texts)
    return None


def _is_most(some: set[str], every: set[str]) -> bool:
    """The agent's stale copy lacks all the moved lines. A few that are missing were edited or deleted on purpose."""
    return 2 * len(some) > len(every)


def _headings(keys: set[str]) -> set[str]:
    return {key for key in keys if key.startswith("#")}


def _is_needed(memory: Memory, path: str, added: str, lost: set[str]) -> bool:
    keys, document = line_keys(added), memory.workspace.read(path)
    is_list = POINTER_LEAD in added or path.endswith("/index.md")
    return not document.exists or bool(keys & lost) or (is_list and not keys <= line_keys(document.text))


def _additions(memory: Memory, group: Recorded) -> Iterator[tuple[str, str]]:
    """The text that the fixes put at the end of archives and topic files."""
    workspace = memory.workspace
    for write in group.writes:
        new, old = workspace.read(write.new), workspace.read(write.old).text if write.old else ""
        if _takes_moved_text(memory, write) and not new.problem and new.text.startswith(old):
            yield write.path, forgotten.without_forgotten(workspace, new.text[len(old) :])


def _takes_moved_text(memory: Memory, write: Write) -> bool:
    folder = write.path.rpartition("/")[0]
    if folder in (*own_folders(memory, "archive"), *own_folders(memory, "topics")):
        return write.path.endswith((".md", ".md.bak"))
    file = memory.file(write.path)
    return bool(file and file.name.startswith(("index_", "topic_")))
