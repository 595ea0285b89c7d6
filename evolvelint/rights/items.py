"""Taking the items that hold a phrase out of Markdown, and leaving every other line as it is."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

from evolvelint.formats.dreaming_marks import MARKER_NAMESPACE
from evolvelint.formats.markdown import Markdown
from evolvelint.formats.phrases import Search, lines_of
from evolvelint.subjects.memory.outline import DIGEST_LEAD, POINTER_LEAD

MARK = "(forgotten)"
_BULLET = re.compile(r"[ \t>]*(?:[-*+•]|\d{1,9}[.)])[ \t\u00a0]")
_OPENS_BLOCK = re.compile(r"[ \t>]*(?:[#|<]|```|~~~|[-=_*]{3}|\*\*|[^\s:：]{1,30}(?: [^\s:：]{1,30})?(?:: |：))")
_ENDS_BLOCK = re.compile(r"[ \t>]*(?:[#|<]|```|~~~|[-=_*]{3})")
_SENTENCE_END = re.compile(r"[.!?:。！？：|][\"'”)*_]{0,3}\s*$")
_INDEX_ENTRY = re.compile(r"[-*+] \[[^\]\n]{1,300}\]\((?P<target>[^\s():]{1,999}\.md)\)(?P<description>[^\r\n]*)")
_FULL_LINE = 60  # columns from which a line may have been wrapped
_TABLE_RULE = re.compile(r"[ \t>]*+\|?[ \t:]*+-{2,}+[ \t:]*+\|[-|: \t]*+\s*+$")
# These lines lead to other text, or give it its shape, so they lose only the phrase.
_FRAMES = (DIGEST_LEAD, POINTER_LEAD, "> Moved from ", "```", "~~~", f"<!-- {MARKER_NAMESPACE}")
_NOTES_ON_NEXT_LINE = (f"<!-- {MARKER_NAMESPACE}-memory-", "<!-- observed:")

Changes = dict[int, str]  # what each line that changes becomes; "" takes it out


class Items:
    """A Markdown text by lines."""

    def __init__(self, text: str) -> None:
        self.lines = lines_of(text)
        closing = (at for at, line in enumerate(self.lines) if at and line.rstrip() == "---")
        self._body = next(closing, -1) + 1 if text.startswith("---") else 0
        starts = list(accumulate(map(len, self.lines), initial=0))
        markdown = Markdown(text, starts[self._body])

        def numbers(start: int, end: int) -> range:
            return range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1))

        self._code = {at for start, end in markdown.code for at in numbers(start, end)}
        self._levels = {at: it.level for it in markdown.sections for at in numbers(it.start, it.body_start)}

    @property
    def is_bare(self) -> bool:
        """Whether it has nothing left but frontmatter and headings."""
        body = (line for at, line in enumerate(self.lines) if at >= self._body and at not in self._levels)
        return all(line.startswith("> Moved from ") or not line.strip("-\r\n \t") for line in body)

    def without(self, search: Search, holding: Iterable[int], whole: Iterable[int] = ()) -> Changes:
        """The changes that clear the lines `holding` the phrase, and take out the items at `whole`."""
        changes: Changes = {}
        framing = []
        for at in sorted(holding):
            if self._is_frame(search, at):
                framing.append(at)
            elif at not in changes:
                changes |= dict.fromkeys(self._item(at), "")
        changes |= {line: "" for at in whole for line in self._item(at)}
        for at in framing:
            changes.setdefault(at, self._blanked(search, at))
        changes |= {at: "" for at in framing if self._heads_nothing(at, changes)}
        return changes | dict.fromkeys(self._spare_blank_lines(changes), "")

    def _is_frame(self, search: Search, at: int) -> bool:
        line = self.lines[at]
        if (entry := _INDEX_ENTRY.match(line)) and not search.holds(entry["target"]):
            return True
        heads_table = bool(_TABLE_RULE.match("".join(self.lines[at + 1 : at + 2])))
        splits_comment = line.count("<!--") != line.count("-->") and not _BULLET.match(line)
        is_marked = line.lstrip().startswith(_FRAMES)
        return at < self._body or at in self._levels or is_marked or heads_table or splits_comment

    def _blanked(self, search: Search, at: int) -> str:
        line = self.lines[at]
        # The rest of a description would still tell what was forgotten.
        if (entry := _INDEX_ENTRY.match(line)) and search.holds(entry["description"]):
            line = line[: entry.start("description")] + line[entry.end() :]
        if at < self._body and (found := re.fullmatch(r"(description:)[^\r\n]+(\s*)", line)):
            is_whole_value = not "".join(self.lines[at + 1 : at + 2]).startswith((" ", "\t"))
            line = f"{found[1]} {MARK}{found[2]}" if is_whole_value else line
        return search.blanked(line, MARK)

    def _item(self, at: int) -> range:
        """A list item with its children, a sentence over several lines, or else the one line."""
        if at in self._code:
            return range(at, at + 1)
        first = at
        while first > self._body and self._continues(first):
            first -= 1
        end = at + 1
        is_item = bool(_BULLET.match(self.lines[first]))
        for below in range(end, len(self.lines)):
            if not self.lines[below].strip():
                continue
            is_child = is_item and _indent(self.lines[below]) > _indent(self.lines[first])
            if not (is_child or (below == end and self._continues(below))):
                break
            end = below + 1
        while first and self.lines[first - 1].startswith(_NOTES_ON_NEXT_LINE):
            first -= 1
        return range(first, end)

    def _continues(self, at: int) -> bool:
        """Whether a line goes on with the one above it."""
        above, line = self.lines[at - 1], self.lines[at]
        if not above.strip("> \t\r\n") or _BULLET.match(line) or _ENDS_BLOCK.match(above) or at in self._code:
            return False
        if _indent(line) > _indent(above) and _BULLET.match(above):
            return True
        if _OPENS_BLOCK.match(line) or _SENTENCE_END.search(above[-20:]) or not line.strip("> \t\r\n"):
            return False
        return line.lstrip("> \t")[:1].islower() or len(above.encode(errors="replace")) >= _FULL_LINE

    def _heads_nothing(self, at: int, changes: Changes) -> bool:
        if at not in self._levels:
            return False
        left = (below for below in range(at + 1, len(self.lines)) if changes.get(below, self.lines[below]).strip())
        following = next(left, None)
        is_underline = following is not None and not self.lines[following].lstrip().startswith("#")
        return following is None or (not is_underline and self._levels.get(following, 7) <= self._levels[at])

    def _spare_blank_lines(self, changes: Changes) -> Iterator[int]:
        """A paragraph that goes takes one of the two blank lines around it along."""
        is_after_gap = False
        for at, line in enumerate(self.lines):
            if changes.get(at) == "":
                continue
            if is_after_gap and not line.strip() and changes.get(at - 1) == "":
                yield at
            is_after_gap = not line.strip()


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip("> \t"))].expandtabs(4))
