"""A memory file as single statements, each with the headings and list items that it stands under."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from evolvelint.formats import phrases
from evolvelint.formats.document import Document
from evolvelint.formats.markdown import parse_markdown
from evolvelint.formats.vocabulary import GRAMMAR
from evolvelint.model import Span
from evolvelint.subjects.memory.files import Memory, is_regular

_BULLET = re.compile(r"([ \t]*)(?:[-*+•]|\d{1,9}[.)])\s+")
_TABLE_RULE = re.compile(r"[ \t]*+\|?[ \t:]*+--[-|: \t]*+\s*+$")
_LONGEST = 2000
_FILLER_WORDS = """
again could does just once one said says should still than today too us
"""
_FILLER = GRAMMAR.union(_FILLER_WORDS.split())


class Statement(NamedTuple):
    """A line of prose, a list item or a table row, without its markup. `parents` are the items around it.

    `notes` holds the comments directly above it and in it.
    """

    path: str
    line: int
    text: str
    headings: tuple[str, ...]
    parents: tuple[str, ...]
    notes: str

    @property
    def span(self) -> Span:
        return Span(self.path, self.line)

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"


def statements_of(document: Document) -> list[Statement]:
    """Nothing in frontmatter, code or comments is a statement. Keep the result with `document.parsed`."""
    found: list[Statement] = []
    parents: list[tuple[int, str]] = []
    notes, last_line = "", 0
    for number, line, headings in _prose_lines(document):
        comments = " ".join(re.findall(r"<!--.*?-->", line)) if "<!--" in line else ""
        bullet = _BULLET.match(line)
        if not (text := _plain(line[bullet.end() if bullet else 0 :])):
            notes = f"{notes} {comments}"[-_LONGEST:] if comments else ""
            continue
        if found and number == last_line + 1 and not bullet and _goes_on(found[-1].text, line):
            found[-1], last_line = found[-1]._replace(text=f"{found[-1].text} {text}"), number
            continue
        # A line such as "Servers:" introduces the list below it.
        depth = len(bullet[1].expandtabs(4)) if bullet else -1
        is_new_section = bool(found) and found[-1].headings is not headings
        parents = [it for it in parents if it[0] < depth and not is_new_section]
        trail = tuple(parent for _, parent in parents)
        found.append(Statement(document.path, number, text, headings, trail, f"{notes} {comments}".strip()))
        if bullet or text.endswith((":", "：")) or re.fullmatch(r"\*\*[^*]+\*\*\s*", line):
            parents.append((depth, text))
        notes, last_line = "", number
    return found


def profile_paths(memory: Memory) -> list[str]:
    """USER.md, and that of each person where several share the agent."""
    workspace = memory.workspace
    paths = ["USER.md", *(f"users/{name}/USER.md" for name in workspace.entries("users"))]
    return [path for path in paths if is_regular(workspace, path)]


def terms(text: str) -> list[str]:
    """The words that carry meaning, without their endings. Pairs of characters stand in for Chinese words."""
    found = []
    for word in re.findall(rf"[{phrases.UNSPACED}]+|[^\W_{phrases.UNSPACED}]+", phrases.folded(text)):
        if word.isascii():
            found += [word if len(word) < 5 else re.sub(r"(?:ing|e?d|e?s|e)$", "", word)] * (word not in _FILLER)
        elif is_unspaced(word):
            found += [word[at : at + 2] for at in range(max(len(word) - 1, 1))]
        else:
            found.append(word[:6])
    return [word.removesuffix("s") or word for word in found]


def is_unspaced(text: str) -> bool:
    """Whether it has any Chinese, Japanese or Korean in it."""
    return not text.isascii() and bool(re.search(f"[{phrases.UNSPACED}]", text))


def _prose_lines(document: Document) -> Iterator[tuple[int, str, tuple[str, ...]]]:
    markdown, text = document.parsed(parse_markdown), document.text
    sections = iter(markdown.sections)
    coming, around, body = next(sections, None), list[tuple[int, str]](), 0
    headings: tuple[str, ...] = ()
    lines, start = re.split(r"\n|\r(?!\n)", text), 0
    for number, line in enumerate(lines, 1):
        at, start = start + len(line) - len(line.lstrip()), start + len(line) + 1
        while coming and coming.start <= at:
            around = [*(it for it in around if it[0] < coming.level), (coming.level, coming.title)]
            headings, body, coming = tuple(title for _, title in around), coming.body_start, next(sections, None)
        is_code = markdown.in_code(at) and not (line.lstrip().startswith("`") and not markdown.in_code(start - 1))
        is_table_head = "|" in line and any(map(_TABLE_RULE.match, lines[number - 1 : number + 1]))
        is_hidden = markdown.in_comment(at) and not re.fullmatch(r"\s*<!--.*-->.*\s*", line[:_LONGEST])
        if at >= max(markdown.start, body) and not (is_code or is_table_head or is_hidden):
            yield number, line[:_LONGEST].rstrip(), headings


def _plain(line: str) -> str:
    line = re.sub(r"<!--.*?(?:-->|$)|\*+|`|^[\s>]+|^[-_=\s]{3,}$", "", line)
    if line.startswith("|"):
        first, *cells = (cell.strip() for cell in line.strip().strip("|").split("|"))
        line = f"{first}: {', '.join(cells)}" if cells else first
    return " ".join(line.split())


def _goes_on(above: str, line: str) -> bool:
    """Whether a line is the rest of a wrapped sentence."""
    is_open = above[-1] not in ".!?:。！？：" and len(above) < _LONGEST
    return is_open and line.lstrip()[:1].islower() and not re.match(r"\s*[\w -]{1,30}: ", line)
