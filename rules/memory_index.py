"""An index that has fallen out of step with its topic files."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence

from evolvelint import Finding, Span, rule
from evolvelint.subjects.memory import restoring
from evolvelint.subjects.memory.files import Memory, MemoryFile, is_searched
from evolvelint.subjects.memory.upkeep.index import Index, dead_pointers, long_entries
from evolvelint.subjects.memory.wording import counted

_ONE_BY_ONE = 25  # more unlisted files than this are one fault
_CROWDED = 17_500  # characters; in a smaller index, long entries take no room that others need


@rule("memory-index", severity="warning")
def memory_index(memory: Memory, *, max_entry_length: int = 150) -> Iterator[Finding]:
    """MEMORY.md points to a topic file that is not there, or, as an index, leaves one out or has overlong entries.

    Claude Code loads only the index, so a topic file that it does not name is never read again, and entries over
    `max_entry_length` characters use up the room for others. MEMORY.md counts as an index when most of its lines
    are pointers; one written as prose is checked for dead pointers alone. A file listed in a sub-index is listed.
    Placeholders, dangling `[[wikilinks]]` and links out of the workspace are not reported.

    The fix repoints a link when exactly one memory file has that name, and adds a missing entry from the file's
    `name` and `description`. It never removes or shortens an entry.

    It is an error when a compaction was undone and the agent then saved the compacted text that it still held. The
    fix writes the archives and topic files again, from the journal.
    """
    index, has_journal = Index(memory), memory.workspace.exists(".evolvelint")
    for source in {file.path: file for file in (*memory.mains, *index.files)}.values():
        if memory.workspace.in_scope(source.path):
            stranded = restoring.stranded_text(source) if source.kind == "main" and has_journal else None
            if stranded:
                yield _stranded(source, stranded)
            yield from _dead_pointers(source, stranded.texts if stranded else ())
    for root in index.roots:
        yield from _long_entries(root, max_entry_length)
    yield from _unlisted(index, index.unlisted())


def _stranded(main: MemoryFile, stranded: restoring.Stranded) -> Finding:
    first = next((it.start for it in main.references if main.resolve(it).path in stranded.texts), 0)
    return Finding(
        main.document.span_at(first),
        f"The agent has lost {counted(stranded.lines, 'line')}: a compaction was undone, "
        "and the compacted text was then saved again without its archives",
        severity="error",
        data={"kind": "stranded", "run": stranded.run, "paths": list(stranded.texts)},
        proposal=f"copy the files back from .evolvelint/runs/{stranded.run}/bytes",
    )


def _dead_pointers(source: MemoryFile, reported: Container[str]) -> Iterator[Finding]:
    for _, reference, resolution in dead_pointers(source):
        if resolution.path in reported:
            continue
        yield Finding(
            source.document.span_at(reference.start),
            f'This pointer leads nowhere: "{reference.target}" does not exist',
            subject=reference.target,
            data={"kind": "dead", "target": reference.target, "candidates": list(resolution.candidates)},
            proposal="restore the file, or remove the entry",
        )


def _long_entries(index: MemoryFile, longest: int) -> Iterator[Finding]:
    if lines := long_entries(index, longest):
        yield Finding(
            Span(index.path, lines[0]),
            f"The index has {counted(len(lines), 'entry')} over {longest} characters",
            severity="info",
            data={"kind": "long", "lines": lines} | ({"minor": True} if len(index.document.text) < _CROWDED else {}),
            proposal="keep one short line for each memory, and move the detail into its file",
        )


def _unlisted(index: Index, topics: Sequence[MemoryFile]) -> Iterator[Finding]:
    if not topics:
        return
    root, workspace = index.roots[-1], index.memory.workspace
    searched = is_searched(workspace)
    consequence = "only a search finds" if searched else "the agent never reads"
    together = len(topics) > _ONE_BY_ONE and workspace.in_scope(root.path)
    for group in [topics] if together else [[topic] for topic in topics]:
        what = f"{len(group):,} topic files" if together else f'"{group[0].path}"'
        yield Finding(
            root if together else group[0],
            f"The index does not list {what}, so {consequence} {'them' if together else 'it'}",
            severity="info" if searched else "warning",
            data={"kind": "unindexed", "index": root.path, "paths": [topic.path for topic in group]},
        )
