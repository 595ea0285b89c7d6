"""A memory file as the lines that can be found, each with the headings above it and its date."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from evolvelint.formats import secrets
from evolvelint.formats.dates import date_in_name, find_dates, leading_date
from evolvelint.formats.document import Document, replaced

LONGEST_LINE = 600  # a longer one is found in pieces
_LONGEST_TITLE = 120
_HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t]|(?=[^\x00-\x7f]))")
_FENCE = re.compile(r"\s*+(`{3,}+|~{3,}+)([^`]*+)$")
_FRONTMATTER = re.compile(r"---[ \t]*\r?\n(?=[\w-]+:)(?:.*\n){1,60}?---[ \t]*\r?$", re.MULTILINE)
_TELLING_KEY = re.compile(r"(?:name|title|description|summary|tags):")
# Our links to text that has moved. They share its words, and would take its place among the hits.
_SIGNPOSTS = ("**Archived:** ", "- Moved: [", "> Moved from ")


class Line(NamedTuple):
    """`document.text[start:end]`, without credentials and comments. `section` counts the headings up to here."""

    number: int
    start: int
    end: int
    text: str
    headings: str
    section: int
    day: date | None


class _Heading(NamedTuple):
    level: int
    title: str
    day: date | None


def lines_of(document: Document) -> Iterator[Line]:
    name = document.path.rpartition("/")[2].removesuffix(".md")
    day = date_in_name(name)
    trail = [_Heading(0, re.sub(r"[\W\d_]+", " ", name), day)]
    headings, section, fence = trail[0].title, 0, ""
    for number, start, text in _visible_lines(document.text):
        if marker := _FENCE.match(text):
            closes = fence and marker[1].startswith(fence) and not marker[2].strip()
            fence = "" if closes else fence or marker[1]
            if len(marker[2].split()) < 2:
                continue
        if heading := None if fence else _HEADING.match(text):
            level, title = len(heading[1]), text[heading.end() :][:_LONGEST_TITLE]
            trail = [it for it in trail if it.level < level]
            dated = None if day else next(find_dates(title), None)
            trail.append(_Heading(level, title, dated.first if dated else trail[-1].day))
            headings, section = " ".join(it.title for it in trail), section + 1
        if re.search(r"[^\W_]", text) and not text.startswith(_SIGNPOSTS):
            dated = leading_date(text) if not day and "20" in text[:40] else None
            when = dated.first if dated else trail[-1].day
            for first, last in _pieces(text):
                yield Line(number, start + first, start + last, text[first:last], headings, section, when)


def without_comments(text: str) -> str:
    """Comments are blanked, so that every other character keeps its place. They end at a blank line at the latest."""
    return re.sub(r"<!--(?:(?!<!--|\n\s*\n).)*?-->", lambda found: _blank(found[0]), text, flags=re.DOTALL)


def _visible_lines(text: str) -> Iterator[tuple[int, int, str]]:
    hidden = [(it.start, it.end, _blank(text[it.start : it.end])) for it in secrets.find_secrets(text)]
    frontmatter = _FRONTMATTER.match(text)
    body, start = frontmatter.end() if frontmatter else 0, 0
    for number, line in enumerate(without_comments(replaced(text, hidden)).split("\n"), 1):
        if start >= body or _TELLING_KEY.match(line):
            yield number, start, line.rstrip()
        start += len(line) + 1


def _blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def _pieces(line: str) -> Iterator[tuple[int, int]]:
    """Cut after a sentence if one ends near, or else after a word."""
    start = 0
    while len(line) - start > LONGEST_LINE:
        earliest, latest = start + LONGEST_LINE // 2, start + LONGEST_LINE
        sentence = max(line.rfind(mark, earliest, latest) for mark in (". ", "。", "! ", "? ", "；"))
        end = (sentence + 1) or (line.rfind(" ", earliest, latest) + 1) or latest
        yield start, end
        start = end
    yield start, len(line)
