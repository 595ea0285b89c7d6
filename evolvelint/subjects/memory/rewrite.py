"""A compaction under way: the text that is left, and what has been written elsewhere."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cached_property
from typing import NamedTuple

from evolvelint.formats.document import replaced
from evolvelint.formats.markdown import Markdown
from evolvelint.subjects.memory.cue_words import Cues
from evolvelint.subjects.memory.outline import Outline
from evolvelint.subjects.memory.references import relinked
from evolvelint.subjects.memory.size import MemorySize, Weight
from evolvelint.subjects.memory.subject_words import word_counts

Range = tuple[int, int]

_WORD_SAMPLE_CHARS = 200_000
_BLANK_END = re.compile(r"\n[ \t\r]*\n\Z")
_UNDERLINE = re.compile(r" {0,3}(?:-+|=+)[ \t\r]*(?:\n|\Z)")
_ITEM = re.compile(r"[ \t]*[-*+] ")


class Splice(NamedTuple):
    """Put `text` in place of `start:end`."""

    start: int
    end: int
    text: str = ""


class Rewrite:
    def __init__(self, size: MemorySize, today: date, pins: Sequence[str] = ()) -> None:
        self.size, self.today, self.pins = size, today, pins
        self.is_memory = size._is_memory
        self.file, self.memory = size.file, size.file.memory
        document = self.file.document
        self.text, self.newline = document.text, document.newline
        self.capacity = size.capacity()
        self.unseen = self._range_cut_by_host()
        self.additions: dict[str, list[str]] = {}
        self.counts: Counter[str] = Counter()
        self._body_start = self.file.markdown.start
        self._markdown: Markdown | None = self.file.markdown
        self._outline: Outline | None = None
        self._cues: Cues | None = None
        self._definitions: dict[str, Range] | None = None

    @property
    def markdown(self) -> Markdown:
        self._markdown = self._markdown or Markdown(self.text, self._body_start)
        return self._markdown

    @property
    def outline(self) -> Outline:
        self._outline = self._outline or Outline(self.markdown, self._body_start, self.pins)
        return self._outline

    @property
    def cues(self) -> Cues:
        self._cues = self._cues or Cues(self.markdown)
        return self._cues

    @cached_property
    def word_counts(self) -> Counter[str]:
        return word_counts(self.file.document.text[:_WORD_SAMPLE_CHARS])

    def share(self, weight: Weight | Sequence[float]) -> float:
        """How much of the tightest limit this weight takes."""
        size, lines, data = self.capacity
        return max(weight[0] / size, weight[1] / lines, weight[2] / data)

    def fullness(self, text: str | None = None) -> float:
        return self.share(self.size.weigh(self.text if text is None else text))

    def holds(self, path: str, text: str) -> bool:
        """Whether another file had these whole lines before the compaction."""
        held = self.memory.workspace.read(path).text.replace("\r\n", "\n")
        lines = text.replace("\r\n", "\n").strip("\n")
        return f"\n{lines}\n" in f"\n{held}\n"

    def lacks(self, path: str, start: int, end: int) -> bool:
        """Whether `copy` would bring that file anything new."""
        return not self.holds(path, relinked(self.markdown, self.file.path, path, start, end))

    def add(self, path: str, *paragraphs: str) -> None:
        """Write our own lines at the end of another file."""
        self.additions.setdefault(path, []).extend(f"{one}\n\n".replace("\n", self.newline) for one in paragraphs)

    def copy(self, path: str, ranges: Iterable[Range]) -> None:
        """Write these parts of the text at the end of another file, with their links mended."""
        pieces: list[str] = []
        for start, end in _joined(ranges):
            if pieces and not pieces[-1].endswith("\n"):
                pieces.append(self.newline)
            pieces.append(relinked(self.markdown, self.file.path, path, start, end))
        moved = self._with_blank_line("".join(pieces))
        used = (
            {label.casefold() for label in re.findall(r"\[([^\[\]]+)\](?![(:])", moved)}
            if self._link_definitions()
            else ()
        )
        needed = sorted(place for label, place in self._link_definitions().items() if label in used)
        definitions = [relinked(self.markdown, self.file.path, path, *place) + self.newline for place in needed]
        self.additions.setdefault(path, []).append(moved + self._with_blank_line("".join(definitions)))

    def spliced(self, splices: Iterable[Splice]) -> str:
        """The text after these changes, with a blank line wherever two blocks would otherwise run together."""
        text, position = self.text, 0
        out: list[str] = []
        for start, end, new in _merged(splices):
            out += [text[position:start]] if start > position else []
            before = "".join(out[-2:])[-2000:]
            if new:
                tight = _ITEM.match(new) and _ITEM.match(before.removesuffix("\n").rpartition("\n")[2])
                out.append(self._gap(before, blank=not tight) + new.replace("\n", self.newline))
                follows = text[end : end + 200]
                tight = _ITEM.match(new) and _ITEM.match(follows)
                out += [self.newline] if follows and not tight and follows.partition("\n")[0].strip() else []
            elif end < len(text) and text[end] not in "\r\n":
                blank = _BLANK_END.search(text, max(start, end - 200), end) or _UNDERLINE.match(text, end)
                out.append(self._gap(before, blank=bool(blank)))
            elif _BLANK_END.search(before) and text.startswith(self.newline, end):
                end += len(self.newline)
            position = end
        return "".join([*out, text[position:]])

    def apply(self, splices: Sequence[Splice]) -> None:
        self._set_text(self.spliced(splices), splices)

    def retarget(self, splices: Sequence[Splice]) -> None:
        """Change links, inside their lines."""
        self._set_text(replaced(self.text, splices), splices)

    def _set_text(self, text: str, splices: Sequence[Splice]) -> None:
        def shifted(offset: int) -> int:
            return offset + sum(len(new) - (min(end, offset) - start) for start, end, new in splices if start < offset)

        self.text = text
        self.unseen = shifted(self.unseen[0]), shifted(self.unseen[1])
        self._markdown = self._outline = self._cues = self._definitions = None

    def _gap(self, before: str, *, blank: bool) -> str:
        if not before or _BLANK_END.search(before):
            return ""
        return self.newline * (blank + (not before.endswith("\n")))

    def _with_blank_line(self, text: str) -> str:
        return text + self._gap(text[-200:], blank=True)

    def _link_definitions(self) -> dict[str, Range]:
        """Where reference-style links are defined. The definitions stay, and moved text gets a copy."""
        if self._definitions is None:
            links = reversed(self.markdown.links)
            self._definitions = {it.label.casefold(): (it.start, it.end) for it in links if it.kind == "definition"}
        return self._definitions

    def _range_cut_by_host(self) -> Range:
        """The text that the agent does not get today or, where that is all or none of it, the middle."""
        fate, document = self.size.fate, self.file.document
        if fate and fate.status == "truncated" and fate.lost_lines:
            return document.offset_of(fate.lost_lines[0][0]), document.offset_of(fate.lost_lines[-1][1] + 1)
        kept = int(len(self.text) / max(self.fullness(), 1))
        return kept * 3 // 4, len(self.text) - kept // 4


def _joined(ranges: Iterable[Range]) -> list[Range]:
    joined: list[Range] = []
    for start, end in ranges:
        joined.append((joined.pop()[0] if joined and joined[-1][1] == start else start, end))
    return joined


def _merged(splices: Iterable[Splice]) -> list[Splice]:
    """In order, with those that touch made one."""
    merged: list[Splice] = []
    for splice in sorted(splices, key=lambda splice: splice[:2]):
        if merged and splice.start <= merged[-1].end:
            last = merged.pop()
            splice = Splice(last.start, max(last.end, splice.end), last.text + splice.text)
        merged.append(splice)
    return merged
