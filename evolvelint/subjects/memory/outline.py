"""A memory file as a tree of parts that can be moved without breaking what stays."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

from evolvelint.formats.markdown import Block, Markdown
from evolvelint.subjects.memory.entries import heading_date, markers_of

DIGEST_LEAD = "**Archived:** "
POINTER_LEAD = "- Moved: ["

_STAMP = re.compile(
    r"(?i)[\W_]*(?:last (?:updated|modified|reviewed)|updated:|next review|最[后後终終]更新|更新[时時][间間])"
)
_ITALIC = re.compile(r"([*_])[^*_\s].*\1\s*")
_PIN = re.compile(r"<!--[^\S\r\n]*+evolvelint:[^\S\r\n]*+pin(?:ned)?[^\S\r\n]*+-->[^\S\r\n]*+(?:(?:\r\n?|\n)(?=#))?")
_FOOTER_CHARS, _INTRODUCTION_CHARS = 500, 1000
_DEEPEST_SPLIT = 8
_UNDERLINED_TITLE_CHARS = 60


class Part:
    """`text[start:end]`, with the blank lines and any divider after it, which start at `tail`.

    `text[start:body]` introduces the children: a heading, a table's header, a list item's own lines. It stays when
    only some of them move. A `pinned` part never moves whole, and of a `kept` one nothing moves.
    """

    __slots__ = ("body", "children", "end", "kept", "kind", "level", "parent", "pinned", "start", "tail", "title")

    def __init__(self, kind: str, start: int, end: int, parent: Part | None = None) -> None:
        self.kind = kind
        self.start = self.body = start
        self.end = self.tail = end
        self.parent = parent
        self.title, self.level, self.pinned, self.kept = "", 0, False, False
        self.children: list[Part] = []

    def ancestors(self) -> Iterator[Part]:
        part = self.parent
        while part:
            yield part
            part = part.parent

    def trail(self) -> str:
        """The headings that lead to this part, the file's title aside."""
        return " > ".join(part.title for part in reversed([self, *self.ancestors()]) if part.kind == "section")


class Outline:
    """Kinds: "file", "title", "section", "digest", "pointer", "footer", "open" (never closed), and those of blocks."""

    def __init__(self, markdown: Markdown, start: int, pins: Sequence[str] = ()) -> None:
        self.markdown, self.text = markdown, markdown.text
        self.root = Part("file", 0, len(self.text))
        self.root.body = self.root.tail = start
        self.root.pinned = True
        self.top = self.root
        self.leaves: list[Part] = []
        self._build_tree(self._joined_blocks(self._with_definitions()))
        self.kept = list(self._keep_pinned(pins))
        outermost = (it for it in self.kept if not (it.parent and it.parent.kept))
        self._kept_ranges = sorted((it.start, it.end) for it in outermost)

    def home(self, part: Part) -> Part:
        """The nearest section, from `part` up, where a pointer or a digest may be added.

        A dated one may be archived, and one more line in a promotion stops OpenClaw from ever evicting it.
        """
        return next((it for it in (part, *part.ancestors()) if it.kind == "section" and not _is_dated(it)), self.top)

    def end_of_own_text(self, section: Part) -> int:
        """Where a line belongs to this section and to none of its subsections."""
        own = [child for child in section.children if child.kind not in ("section", "title", "footer", "open")]
        last = next((child for child in reversed(own) if child.kind == "pointer"), own[-1] if own else section)
        # A pin must stay on the line above its heading.
        return last.start if last.kept and last.kind == "html" else last.tail

    def looks_like_footer(self, part: Part) -> bool:
        """Whether it reads like the file's footer, wherever later text has left it."""
        return part.kind == "paragraph" and bool(_STAMP.match(self.text, part.start, part.end))

    def split(self, part: Part) -> list[Part]:
        """Its children. A list item parts at its own items, and a table, quote or paragraph at its lines."""
        if part.children or part.kind not in ("item", "table", "paragraph", "quote"):
            return part.children
        if part.kind == "item":
            items = self.markdown.items
            first, last = (bisect_left(items, at, key=lambda item: item.start) for at in (part.start + 1, part.tail))
            starts = [item.start for item in items[first:last] if item.level == max(part.level, 1) + 1]
        else:
            starts = [
                part.start,
                *(part.start + it.end() for it in re.finditer("\n", self.text[part.start : part.tail])),
            ]
            starts = [at for at in starts[2 * (part.kind == "table") :] if at < part.tail and self._can_split(at)]
        if len(starts) > (part.kind != "item") and part.level < _DEEPEST_SPLIT:
            part.body = starts[0]
            kind = "item" if part.kind == "item" else "line"
            part.children = [Part(kind, start, end, part) for start, end in pairwise([*starts, part.tail])]
            for child in part.children:
                child.level = max(part.level, 1) + 1
        return part.children

    def is_kept(self, start: int, end: int) -> bool:
        before = bisect_left(self._kept_ranges, (end,))
        return bool(before) and self._kept_ranges[before - 1][1] > start

    def _keep_pinned(self, titles: Sequence[str]) -> Iterator[Part]:
        """The sections that the owner pinned: by title, or by a comment in them or on the line above them."""
        marks = [it for it in _PIN.finditer(self.text) if not self.markdown.in_code(it.start())]
        wanted = {title.strip("# ").casefold() for title in titles}
        offsets = [mark.end() if mark[0].endswith(("\n", "\r")) else mark.start() for mark in marks]
        starts = [mark.start() for mark in marks]
        parts = [self.root] if wanted or marks else []
        for part in parts:
            parts += part.children
            if part.kind == "section":
                own_end = next((it.start for it in part.children if it.kind == "section"), part.end)
                is_pinned = part.title.casefold() in wanted or _any_between(offsets, part.start, own_end)
            else:
                is_pinned = part.kind == "html" and _any_between(starts, part.start, part.end)
            if is_pinned or (part.parent and part.parent.kept):
                part.kept = True
                for one in (part, *part.ancestors()):
                    one.pinned = True
            if is_pinned:
                yield part

    def _can_split(self, offset: int) -> bool:
        markdown = self.markdown
        before = bisect_left(markdown.links, offset, key=lambda link: link.start)
        in_link = before and markdown.links[before - 1].end > offset
        return not (in_link or markdown.in_code(offset - 1) or markdown.in_comment(offset - 1))

    def _with_definitions(self) -> list[Block]:
        text = self.text
        lines = {text.rfind("\n", 0, link.start) + 1 for link in self.markdown.links if link.kind == "definition"}
        extra = [Block("html", start, text.find("\n", start) + 1 or len(text), title="definition") for start in lines]
        return sorted([*self.markdown.blocks, *extra], key=lambda block: block.start)

    def _joined_blocks(self, blocks: list[Block]) -> list[Part]:
        """The blocks as parts, joined where one makes no sense without the next."""
        managed = self._managed_ranges()
        footer = self._footer_start(blocks)
        parts: list[Part] = []
        joined_until = 0
        for block in blocks:
            kind = "footer" if block.start >= footer else self._kind(block)
            last = parts[-1] if parts else None
            while managed and managed[-1][0] < block.start:
                joined_until = max(joined_until, managed.pop()[1])
            if last and (block.start < joined_until or last.kind == kind == "footer"):
                last.kind, last.tail = ("footer" if last.kind == "footer" else "managed"), block.end
            elif last and self._leads_into(last, kind):
                last.kind, last.tail = (kind if last.kind == "html" else "group"), block.end
            elif not (last and kind == "rule"):
                parts.append(part := Part(kind, block.start, block.end))
                part.title, part.level = block.title, block.level if kind == "section" else 0
        for part, end in zip(parts, [*(part.start for part in parts[1:]), len(self.text)], strict=False):
            part.end = end
        return parts

    def _kind(self, block: Block) -> str:
        text = self.text
        if block.kind == "heading":
            # Text that someone ruled off with `---` is a heading only by accident.
            title = block.title
            accident = len(title) > _UNDERLINED_TITLE_CHARS or title.endswith((".", "。")) or text[block.start] == "*"
            return "group" if accident and not text[block.start : block.end].lstrip().startswith("#") else "section"
        if block.kind == "html":
            if block.title or text.find("evolvelint: disable-file", block.start, block.end) >= 0:
                return "fixed"
            unclosed = text.startswith("<!--", block.start) and text.find("-->", block.start, block.end) < 0
            return "open" if unclosed else "html"
        if block.kind == "code":
            lines = text[block.start : block.end].strip().split("\n")
            fence = lines[0][:3]
            unclosed = fence in ("```", "~~~") and (len(lines) == 1 or not lines[-1].lstrip().startswith(fence))
            return "open" if unclosed else "code"
        if text.find("\n", block.start, block.end - 1) < 0:
            if text.startswith(DIGEST_LEAD, block.start):
                return "digest"
            if text.startswith(POINTER_LEAD, block.start):
                return "pointer"
        return block.kind

    def _leads_into(self, last: Part, kind: str) -> bool:
        if last.tail - last.start > _INTRODUCTION_CHARS:
            return False
        if last.kind == "html":
            return self.text.startswith("<!--", last.start) and kind in ("item", "paragraph", "html")
        return last.kind == "paragraph" and kind == "code"

    def _managed_ranges(self) -> list[tuple[int, int]]:
        """What lies between dreaming's start and end markers, last first."""
        blocks = [it for it in markers_of(self.markdown) if it.kind in ("start", "end")]
        pairs = [(a, b) for a, b in pairwise(blocks) if (a.kind, b.kind, a.key) == ("start", "end", b.key)]
        return sorted(((first.start, second.end) for first, second in pairs), reverse=True)

    def _footer_start(self, blocks: list[Block]) -> int:
        start = len(self.text)
        for index in range(len(blocks) - 1, 0, -1):
            block, source = blocks[index], self.text[blocks[index].start : blocks[index].end]
            if block.kind == "rule" and start < len(self.text):
                return block.start
            ruled_off = blocks[index - 1].kind == "rule" and _ITALIC.fullmatch(source[:_FOOTER_CHARS])
            if block.kind != "paragraph" or len(source) > _FOOTER_CHARS or not (_STAMP.match(source) or ruled_off):
                break
            start = block.start
        return start

    def _build_tree(self, parts: list[Part]) -> None:
        unclosed = [self.root]
        for part in parts:
            if part.kind in ("section", "footer"):
                while len(unclosed) > 1 and unclosed[-1].level >= part.level:
                    unclosed.pop()
            part.parent = unclosed[-1]
            part.parent.children.append(part)
            for section in unclosed[1:]:
                section.end = part.end
            if part.kind == "section":
                part.body = part.end
                unclosed.append(part)
            else:
                self.leaves.append(part)
            if part.kind in ("digest", "footer", "fixed"):
                for one in (part, *unclosed):
                    one.pinned = True
        sections = [child for child in self.root.children if child.kind == "section"]
        is_log = len(sections) > 1 and all(map(_is_dated, sections[:2]))
        if sections and sections[0].level == 1 and not is_log:
            self.top = sections[0]
            self.top.kind, self.top.pinned = "title", True


def _any_between(offsets: Sequence[int], start: int, end: int) -> bool:
    return bisect_left(offsets, start) < bisect_left(offsets, end)


def _is_dated(section: Part) -> bool:
    return heading_date(section.title)[1]
