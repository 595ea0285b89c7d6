"""The marks that a bad merge, a lazy rewrite or an interrupted write leaves in a file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from evolvelint.engine.workspace import Workspace
from evolvelint.formats import jsonl
from evolvelint.formats.document import Document
from evolvelint.subjects.agent_files import LATER_INSTRUCTIONS, TEXTS, files_of_kinds, kinds_in_play, paths_of
from evolvelint.subjects.applies import has_memory
from evolvelint.subjects.memory import entries
from evolvelint.subjects.memory.files import Memory, is_regular
from evolvelint.subjects.memory.upkeep.text import lines_with, markdown_of, utf8

if TYPE_CHECKING:
    from evolvelint.formats.jsonl import Row
    from evolvelint.subjects.memory.entries import Marker

__all__ = ["instruction_files", "marks_in", "memory_logs", "torn_rows"]


_STUB_HINTS = (b"unchanged", b"the same", b"as before", b"omitted", b"existing ", b"rest of ", b"truncated, read")
_CHINESE_STUB_HINTS = ("不变".encode(), "不變".encode(), "省略".encode())
_TEXT = r"(?:file|document|contents?|text|memory|memories|notes?|entries|sections?|lines|items|rules|instructions|log)"
_THE_REST = (
    rf"(?:the |all )?(?:(?:rest|remainder)(?: of(?: the| this)?(?: \w+)??(?: md)?)?(?: {_TEXT})?"
    r"|everything (?:else|above|below)"
    rf"|(?:existing|previous|earlier|remaining|other|original|prior|older)(?: \w+)?? {_TEXT})"
)
_LEFT_OUT = (
    r"(?: (?:is|are|remains?|stays?|left|kept))? (?:unchanged|omitted|the same|as before|as is)"
    r"(?: for brevity| here)?"
)
_CHINESE_STUB = r"(?:其余|其餘|其他|以下|以上|原有|后续|之前)的?(?:内容|內容|部分|记录)?(?:保持)?(?:不变|不變|省略)"
# What OpenClaw shows where it cuts a file. On disk, it means that the agent wrote back what it was shown.
_HOST_CUT = r"truncated read \w+ md for full content"
# Each pattern with the ways in which it can end, so that it is compiled only for a line that may match.
_STUBS = {
    _THE_REST + _LEFT_OUT: ("unchanged", "omitted", "the same", "as before", "as is", "brevity", "here"),
    _CHINESE_STUB: ("不变", "不變", "省略"),
    _HOST_CUT: ("content",),
}
_SET_OFF_STUB = rf"(?:keep )?{_THE_REST}(?: (?:goes )?here| preserved)?|(?:{_TEXT} )?(?:unchanged|omitted for brevity)"
_LONGEST_STUB = 100


class Marks(NamedTuple):
    """The offsets of merge conflicts and of stubs, and the dreaming markers that stand alone, each in order."""

    conflicts: list[int]
    stubs: list[int]
    split_markers: list[Marker]


def marks_in(document: Document) -> Marks:
    markers = sorted(_split_markers(document), key=lambda marker: marker.start)
    return Marks(list(_conflicts(document)), list(_stubs(document)), markers)


def instruction_files(workspace: Workspace) -> list[str]:
    """The files, other than memory, that a host reads as instructions and the user asked about."""
    memory = Memory(workspace)
    declared = paths_of(kinds_in_play(workspace), *TEXTS)
    paths = {path for it in declared for path in (workspace.files(it[:-1]) if it.endswith("/") else [it])}
    # Asking the hosts costs more than a whole run on one note.
    if workspace.scope is None or not all(path in paths or memory.file(path) for path in workspace.scope):
        paths.update(fate.path for host in workspace._targeted_hosts() for fate in host.files())
        paths.update(files_of_kinds(workspace, *LATER_INSTRUCTIONS))
    inside = (path for path in sorted(paths) if path.endswith(".md") and not path.startswith(("../", "/", "~/")))
    # A link is left out: one host's instruction file is often a link to another's.
    return [
        path for path in inside if workspace.in_scope(path) and is_regular(workspace, path) and not memory.file(path)
    ]


def memory_logs(memory: Memory) -> list[str]:
    paths = memory.workspace.files(memory.folder) if has_memory(memory.workspace) else ()
    return [path for path in paths if path.endswith(".jsonl") and memory.file(path) and memory.workspace.is_file(path)]


def torn_rows(workspace: Workspace, path: str) -> list[Row]:
    """The rows that do not parse. A `#` line is a comment that someone meant."""
    return [
        row
        for row in jsonl.parse_rows(b"" if it.startswith(b"#") else it for it in workspace.lines(path))
        if row.problem
    ]


def _conflicts(document: Document) -> Iterator[int]:
    """Where each merge conflict starts, or what is left of one."""
    data = utf8(document)
    if not ((b"<" in data and b"<<<<<<<" in data) or (b">" in data and b">>>>>>>" in data)):
        return
    inside = False
    for start, line in lines_with(document.text, ("<<<<<<<", ">>>>>>>")):
        if re.match(r"(<{7}|>{7})( [^<>]|\s*$)", line) and not markdown_of(document).in_code(start):
            if line[0] == "<" or not inside:
                yield start
            inside = line[0] == "<"


def _stubs(document: Document) -> Iterator[int]:
    """Each line that stands in for text which a rewrite left out, such as "... rest unchanged ..."."""
    data = utf8(document).lower()
    found = set()
    for hint in _STUB_HINTS if data.isascii() else _STUB_HINTS + _CHINESE_STUB_HINTS:
        end = 0
        while (at := data.find(hint, end)) >= 0:
            start, end = data.rfind(b"\n", 0, at) + 1, data.find(b"\n", at) + 1 or len(data)
            if end - start <= _LONGEST_STUB and _is_stub(line := data[start:end].decode(errors="replace")):
                found.add((data.count(b"\n", 0, start) + 1, len(line) - len(re.sub(r"^[\W_]+", "", line))))
    for number, first_word in sorted(found):
        if not markdown_of(document).in_code(document.offset_of(number) + first_word):
            yield document.offset_of(number)


def _split_markers(document: Document) -> Iterator[Marker]:
    """The dreaming markers that have lost their other half, or their bullet."""
    if b"<!-- openclaw" not in utf8(document):
        return
    unclosed: dict[str, Marker] = {}
    below = re.compile(r"[ \t\r]*\n[ \t]*(?:[-*+] |(<!-- openclaw-memory-promotion:))")
    for marker in entries.markers_of(markdown_of(document)):
        if document.text[max(marker.start - 4, 0) : marker.start].rpartition("\n")[2].strip():
            continue  # quoted inside a promoted snippet
        if marker.kind == "start":
            if earlier := unclosed.get(marker.key):
                yield earlier
            unclosed[marker.key] = marker
        elif marker.kind == "end":
            if not unclosed.pop(marker.key, None):
                yield marker
        elif not (found := below.match(document.text, marker.end)) or (found[1] and marker.kind == "promotion"):
            yield marker
    yield from unclosed.values()


def _is_stub(line: str) -> bool:
    line = line.strip()
    trails_off = "..." in line or "…" in line or (line.startswith(("[", "<!--")) and line.endswith(("]", "-->")))
    # A plain bullet, or words in quotation marks, state something.
    if not trails_off and re.match(r"([-*+]|\d+\.) +\w|>? ?[\"“「]", line):
        return False
    words = " ".join(re.findall(r"[^\W_]+", line))
    patterns = [pattern for pattern, ends in _STUBS.items() if words.endswith(ends)] + [_SET_OFF_STUB] * trails_off
    return any(re.fullmatch(pattern, words) for pattern in patterns)
