"""The CommonMark structure of a document, as character offsets into its text."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from evolvelint.formats.document import Document

BlockKind = Literal["heading", "paragraph", "item", "code", "html", "quote", "table", "rule"]
Range = tuple[int, int]

_KINDS: dict[str, BlockKind] = {
    "Heading": "heading",
    "Paragraph": "paragraph",
    "CodeBlock": "code",
    "HtmlBlock": "html",
    "BlockQuote": "quote",
    "Table": "table",
    "Rule": "rule",
}
_OPENING_CHARS = 1 << 20
_DESTINATION = r"\s*(?:<([^<>\n]*)>|((?:[^\s()\\]|\\.|\([^\s()]*+\))++))"
_DEFINITION = r"(?m)^ {0,3}\[(?!\^)([^\[\]\n]{1,999})\]:" + _DESTINATION
_WIKILINK = r"\[\[([^\[\]|\n]{1,300})(?:\|([^\[\]\n]{0,300}))?\]\]"


class Block(NamedTuple):
    """A top-level block, or a list item at any depth: whole lines, without the blank ones after them.

    `level` is a heading's level or an item's depth, from 1. `title` is a heading's plain text or a fence's language.
    """

    kind: BlockKind
    start: int
    end: int
    level: int = 0
    title: str = ""


class Section(NamedTuple):
    """A heading and all that lies under it, up to the next heading of the same or a higher rank."""

    title: str
    level: int
    start: int
    body_start: int
    end: int


class Link(NamedTuple):
    """`target` is unescaped but not percent-decoded; `text[target_start:target_end]` is how it is written.

    A reference-style link is listed once, where it is defined. Autolinks are left out.
    """

    kind: Literal["link", "image", "definition", "wikilink"]
    target: str
    label: str
    start: int
    end: int
    target_start: int
    target_end: int


class Snippet(NamedTuple):
    """A code span or an HTML comment: its content, and its place with the delimiters."""

    text: str
    start: int
    end: int


class Markdown:
    """What `text` holds from `start` on, each list in order of position. Nothing inside code is listed."""

    __slots__ = ("blocks", "code", "code_spans", "comments", "items", "links", "sections", "start", "text", "wikilinks")

    def __init__(self, text: str, start: int = 0) -> None:
        self.text, self.start = text, start
        self.blocks: list[Block] = []
        """The top-level blocks, with each list given as its items."""
        self.items: list[Block] = []
        self.code: list[Range] = []
        """Code blocks at any depth, fences included."""
        self.code_spans: list[Snippet] = []
        self.comments: list[Snippet] = []
        self.links: list[Link] = []
        _Reader(self, start).read()
        # The parser closes an inner part before the one around it.
        self.items.sort(key=lambda item: (item.start, item.level))
        self.links = sorted([*self.links, *self._definitions(start)], key=lambda link: link.start)
        self.wikilinks = list(self._wikilinks(start))
        self.sections = _sections(self.blocks, len(text))

    def in_code(self, offset: int) -> bool:
        """Whether this character is in a code block or a code span."""
        block = bisect_right(self.code, offset, key=lambda found: found[0])
        span = bisect_right(self.code_spans, offset, key=lambda found: found.start)
        return bool((block and offset < self.code[block - 1][1]) or (span and offset < self.code_spans[span - 1].end))

    def in_comment(self, offset: int) -> bool:
        after = bisect_right(self.comments, offset, key=lambda found: found.start)
        return bool(after and offset < self.comments[after - 1].end)

    def is_prose(self, offset: int) -> bool:
        """Whether this character is outside frontmatter, code and comments."""
        return offset >= self.start and not (self.in_code(offset) or self.in_comment(offset))

    def _definitions(self, start: int) -> Iterator[Link]:
        # The parser reports no definition, so they are what lies between its blocks.
        if "]:" not in self.text:
            return
        pattern = re.compile(_DEFINITION)
        ends = [start, *(block.end for block in self.blocks)]
        for first, last in zip(ends, [*(block.start for block in self.blocks), len(self.text)], strict=True):
            for found in pattern.finditer(self.text, first, last):
                group = 3 if found[2] is None else 2
                yield Link("definition", found[group], found[1], *found.span(), *found.span(group))

    def _wikilinks(self, start: int) -> Iterator[Link]:
        if "[[" not in self.text:
            return
        for found in re.compile(_WIKILINK).finditer(self.text, start):
            if self.is_prose(found.start()):
                target = found[1].strip().removesuffix("\\")
                first = found.start(1) + found[1].find(target)
                yield Link("wikilink", target, found[2] or target, *found.span(), first, first + len(target))


def parse_markdown(document: Document) -> Markdown:
    """The document's body, without its frontmatter. `document.parsed(parse_markdown)` keeps the result."""
    return Markdown(document.text, body_start(document))


def parse_opening(document: Document) -> Markdown:
    """The whole of any ordinary file, and the first lines of a huge one, whose events could fill the memory."""
    text = document.text
    if len(text) <= _OPENING_CHARS:
        return document.parsed(parse_markdown)
    return Markdown(text[: text.rfind("\n", 0, _OPENING_CHARS) + 1], body_start(document))


def body_start(document: Document) -> int:
    """Where the text after any frontmatter begins. A file with none does not pay for importing YAML."""
    return document.frontmatter.body_start if document.text.startswith("---") else 0


def _sections(blocks: Sequence[Block], end: int) -> list[Section]:
    sections: list[Section] = []
    unclosed: list[int] = []
    for block in blocks:
        if block.kind == "heading":
            while unclosed and sections[unclosed[-1]].level >= block.level:
                closed = unclosed.pop()
                sections[closed] = sections[closed]._replace(end=block.start)
            unclosed.append(len(sections))
            sections.append(Section(block.title, block.level, block.start, block.end, end))
    return sections


class _Reader:
    """Fills a `Markdown` from the parser's events."""

    def __init__(self, into: Markdown, start: int) -> None:
        self.into, self.text, self.start = into, into.text, start
        body = self.text[start:]
        body = body if body.isascii() else body.encode("utf-8", "replace").decode()
        # A lone CR ends a line too; otherwise a heading's title would run on into the text below it.
        self.body = re.sub(r"\r(?!\n)", "\n", body) if "\r" in body else body
        self.text = self.text[:start] + self.body if self.body != body else self.text
        self.at = _character_offsets(self.body, start)
        self.words: list[str] = []
        self.open: list[tuple[str, Any, int]] = []
        self.depth = 0
        self.last_end = 0

    def read(self) -> None:
        import pyromark

        events: Iterable[Any] = pyromark.events_with_range(self.body, options=pyromark.Options.ENABLE_TABLES)
        for event, place in events:
            if isinstance(event, str):
                self._leaf(event, " ", place)
            elif "Start" in event:
                tag = event["Start"]
                name, value = (tag, None) if isinstance(tag, str) else next(iter(tag.items()))
                self.open.append((name, value, len(self.words)))
                self.depth += name == "Item"
                self.last_end = place["start"] + 1
                continue
            elif "End" in event:
                self._close(place)
            else:
                name, value = next(iter(event.items()))
                self._leaf(name, value, place)
            self.last_end = place["end"]

    def _leaf(self, name: str, value: str, place: dict[str, int]) -> None:
        if name == "InlineHtml":
            self._comments(self.at(place["start"]), self.at(place["end"]))
        elif name == "Rule" and not self.open:
            self.into.blocks.append(Block("rule", *self._lines(place)))
        else:
            self.words.append(value)
            if name == "Code":
                self.into.code_spans.append(Snippet(value, self.at(place["start"]), self.at(place["end"])))

    def _close(self, place: dict[str, int]) -> None:
        name, value, first_word = self.open.pop()
        title, level = "", 0
        if name == "Item":
            item = Block("item", *self._lines(place), self.depth)
            self.depth -= 1
            self.into.items.append(item)
            if len(self.open) == 1:
                self.into.blocks.append(item)
        elif name in ("Link", "Image") and value["link_type"] == "Inline":
            self._link(name, value["dest_url"], "".join(self.words[first_word:]), place)
        elif name == "CodeBlock":
            self.into.code.append((self.at(place["start"]), self.at(place["end"])))
            title = "" if isinstance(value, str) else value["Fenced"]
        elif name == "HtmlBlock":
            self._comments(self.at(place["start"]), self.at(place["end"]))
        elif name == "Heading":
            title, level = "".join(self.words[first_word:]).strip(), int(value["level"][1])
        if not self.open and name in _KINDS:
            self.into.blocks.append(Block(_KINDS[name], *self._lines(place), level, title))
            self.words.clear()

    def _link(self, name: str, target: str, label: str, place: dict[str, int]) -> None:
        start, end = self.at(place["start"]), self.at(place["end"])
        opening = self.text.find("](", self.at(self.last_end), end) + 2
        if opening < 2:
            return
        found = re.compile(_DESTINATION).match(self.text, opening, end)
        written = found.span(2 if found[1] is None else 1) if found else (opening, opening)
        self.into.links.append(Link("link" if name == "Link" else "image", target, label, start, end, *written))

    def _comments(self, start: int, end: int) -> None:
        while (start := self.text.find("<!--", start, end)) >= 0 and (close := self.text.find("-->", start, end)) >= 0:
            self.into.comments.append(Snippet(self.text[start + 4 : close].strip(), start, close + 3))
            start = close + 3

    def _lines(self, place: dict[str, int]) -> Range:
        start, end = self.at(place["start"]), self.at(place["end"])
        text = self.text
        while start < end - 1 and text[start] in " \t\r\n":
            start += 1
        while end > start + 1 and text[end - 1] in " \t\r\n":
            end -= 1
        return text.rfind("\n", self.start, start) + 1 or self.start, text.find("\n", end - 1) + 1 or len(text)


def _character_offsets(body: str, start: int) -> Callable[[int], int]:
    """Converts the parser's offsets, which count UTF-8 bytes. It walks from the last one asked for, which is near."""
    if body.isascii():
        return start.__add__
    data = body.encode()
    last_byte, last = 0, start

    def convert(byte: int) -> int:
        nonlocal last_byte, last
        if byte >= last_byte:
            last += len(data[last_byte:byte].decode("utf-8", "ignore"))
        else:
            last -= len(data[byte:last_byte].decode("utf-8", "ignore"))
        last_byte = byte
        return last

    return convert
