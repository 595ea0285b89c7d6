"""Memory and instruction files that a merge, a rewrite or a crash has damaged."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from evolvelint import Document, Finding, Host, Span, Workspace, rule
from evolvelint.formats.garbling import garbled_in
from evolvelint.subjects.memory.files import Memory
from evolvelint.subjects.memory.upkeep.damage import instruction_files, marks_in, memory_logs, torn_rows
from evolvelint.subjects.memory.upkeep.doubles import LOGS, repeated_blocks
from evolvelint.subjects.memory.wording import counted


@rule("memory-damage", severity="warning")
def memory_damage(
    workspace: Workspace, memory: Memory, hosts: Sequence[Host], *, note_repeats: bool = False
) -> Iterator[Finding]:
    """A memory or instruction file holds a merge conflict, a stub in place of text, garbled text or a repeated block.

    The agent reads both sides of a conflict as true. A line such as "... rest unchanged ..." means that a rewrite
    left text out: get it back from git. NUL bytes, bytes that are not UTF-8 and torn JSONL rows are left by
    interrupted or mis-encoded writes. A dreaming marker without its partner or its bullet stops OpenClaw from
    managing that text. Nothing inside code is reported. Markdown that a host imports counts as an instruction file.

    Garbled text is UTF-8 that a program read as GBK or Latin-1 and saved again, or runs of replacement characters or
    question marks. The fix puts back each line that decodes without loss or whose original is in git, and no other.

    A section, paragraph or run of list items that stands twice under the same headings, word for word, costs
    context. A note is only searched, so there it is a proposal, made only with `note_repeats`: for a section, or for
    text that a daily note holds twice in a row. The fix moves the later copies to the archive. It never merges text
    that is only similar, and leaves SOUL.md, today's note and the archive alone.
    """
    notes = {file.path: file.kind for file in memory.asked_about}
    for path, kind in (dict.fromkeys(instruction_files(workspace), "instructions") | notes).items():
        document = workspace.read(path)
        yield from _undecodable(document, hosts)
        yield from _marks(document)
        yield from _garbled(document, kind)
        if kind != "archive":
            yield from _split_markers(document)
        if kind != "archive" and (note_repeats or kind not in LOGS):
            yield from _repeats(memory, document, kind, hosts)
    for path in memory_logs(memory):
        yield from _torn_rows(workspace, path)


def _undecodable(document: Document, hosts: Sequence[Host]) -> Iterator[Finding]:
    is_faulty = document.exists and not (document.readable and document.data.isascii()) and document.problem
    # A file that a host loads has core-file-unreadable for this.
    if is_faulty and all(fate.path != document.path for host in hosts for fate in host.files()):
        yield Finding(
            document,
            f"The agent may misread this file: it {document.problem}",
            data={"kind": "unreadable"},
            proposal="convert it to UTF-8 from the encoding that it was saved in" if document.readable else None,
        )


def _marks(document: Document) -> Iterator[Finding]:
    for start in document.parsed(marks_in).conflicts:
        yield Finding(
            document.span_at(start),
            "A merge conflict is unresolved, so the agent reads both versions as true",
            severity="error",
            data={"kind": "conflict"},
            proposal="keep what is right of each side, and remove the markers",
        )
    for start in document.parsed(marks_in).stubs:
        yield Finding(
            document.span_at(start),
            "A placeholder stands where a rewrite left text out",
            severity="error",
            data={"kind": "stub"},
            proposal="put the missing text back from git or a backup, in place of this line",
        )
    if b"\0" in document.data and (count := document.text.count("\0")):
        yield Finding(
            document.span_at(document.text.index("\0")),
            f"Search tools take this file for binary: it holds {counted(count, 'NUL byte')}",
            data={"kind": "nul", "count": count},
            proposal="look for a write that was cut short or made in UTF-16, and restore that part",
        )


def _garbled(document: Document, kind: str) -> Iterator[Finding]:
    if garbled := document.parsed(garbled_in):
        cause = next((it.cause for it in garbled if it.cause != "replaced"), "replaced")
        how = (
            "replacement characters stand for its text"
            if cause == "replaced"
            else f"UTF-8 was read as {cause} and saved"
        )
        # Under Latin-1, the English around a garbled dash still reads.
        is_ruined = cause != "Latin-1" and len(garbled) > max(1, document.text.count("\n") // 4)
        yield Finding(
            Span(document.path, garbled[0].row + 1),
            f"The agent reads garbled text on {counted(len(garbled), 'line')}: {how}",
            severity="error" if is_ruined and kind in ("main", "instructions") else "warning",
            data={"kind": "garbled", "cause": cause, "lines": [it.row + 1 for it in garbled[:100]]},
            proposal="restore these lines or write them again, and have the program that saved them use UTF-8",
        )


def _split_markers(document: Document) -> Iterator[Finding]:
    if markers := document.parsed(marks_in).split_markers:
        lacks = {"start": "its end marker", "end": "its start marker"}.get(markers[0].kind, "its bullet directly below")
        yield Finding(
            document.span_at(markers[0].start),
            f"A dreaming marker lacks {lacks}, so OpenClaw no longer manages that text",
            data={"kind": "marker", "lines": [document.line_at(marker.start) for marker in markers]},
            details=[f"and {counted(len(markers) - 1, 'more marker')} in this file"] if markers[1:] else [],
            proposal="put the two back together, or remove the marker",
        )


def _repeats(memory: Memory, document: Document, kind: str, hosts: Sequence[Host]) -> Iterator[Finding]:
    repeats = repeated_blocks(memory, document.path, kind)
    # In a file that the host no longer reads, a repeat costs nothing.
    if repeats and not any(document.path in host.lost_instructions() for host in hosts):
        first = repeats[0]
        what = f'The section "{first.title}"' if first.title else "This block"
        yield Finding(
            document.span_at(first.start, first.end),
            f"{what} repeats an earlier one word for word",
            severity="info" if kind in LOGS else "warning",
            subject="repeat",
            data={"kind": "repeat", "lines": [document.line_at(repeat.start) for repeat in repeats]},
            details=[f"first at line {document.line_at(first.original)}; {counted(len(repeats), 'repeat')} in all"],
            proposal="remove the later copy",
        )


def _torn_rows(workspace: Workspace, path: str) -> Iterator[Finding]:
    try:
        rows = torn_rows(workspace, path)
    except OSError as error:
        yield Finding(path, f"This log cannot be read: {error.strerror}", data={"kind": "unreadable"})
        return
    if rows:
        yield Finding(
            Span(path, rows[0].line),
            f"A reader of this log stops at, or skips, {counted(len(rows), 'torn row')}: {rows[0].problem}",
            data={"kind": "jsonl", "lines": [row.line for row in rows[:100]], "count": len(rows)},
            proposal="complete each row, or move it out of the log",
        )
