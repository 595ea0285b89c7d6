"""Full dates as people write them. A year, or the order of day and month, is never guessed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date
from functools import cache
from typing import NamedTuple

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_ORDINAL = r"(?:st|nd|rd|th)?"
# `\b` would miss a date that touches a CJK letter. With dots, only the padded form: 2026.3.12 is a version.
_YEAR_FIRST = (
    r"(?<!\d)((?:19|20)\d\d)(?:([-/\u2011])(\d\d?)\2(\d\d?)|(?<!v....)\.(\d\d)\.(\d\d)(?!\.\d)"
    r"| ?[年년] ?(\d\d?) ?[月월] ?(\d\d?)(?: ?[日号號일])?)(?!\d)"
)
_DAY, _NAMED, _TO = rf"(\d\d?){_ORDINAL}", rf"({_MONTH})\.?", r"(?: ?[-–—] ?| to )"
# What stands before the year: the first day of a range, if any, and then the last.
_MONTH_FIRST = rf"(?ai)(?<![a-z\d]){_NAMED} +{_DAY}(?:{_TO}(?:{_NAMED} )?{_DAY})?[, -] *\Z"
_DAY_FIRST = rf"(?ai)(?<![a-z\d])(?:(?<![:.#/-]){_DAY}(?: {_NAMED}{_TO}|[-–]| to ))?{_DAY}[ -](?:of )?{_NAMED}[, -] *\Z"
_SHORT_END = r"(?:(\d\d?)[-/月])?(\d\d?)日?(?![\d:：%]|[-/.]\d)"
_OPEN_END = r"(?i)(?:ongoing|present|now|today|current|open|tbd|至?今|[现現]在|[进進]行中)(?![ \t]*\w)"
_ONWARDS = r"(?i) ?(?:onwards?\b|起(?![草床动動])|以[后後降]|以来)"
_RANGE = r"[ \t]*(?:[~～〜→至到]|->|\.\.|[-–—]|to |through |until )[ \t]*"
_WEEKDAY = r"(?i:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?[.,]? )"


class Dated(NamedTuple):
    """A date or a range at `text[start:end]`. `last` equals `first` for one day, and is None for an open range."""

    first: date
    last: date | None
    start: int
    end: int


def find_dates(text: str, start: int = 0, end: int | None = None) -> Iterator[Dated]:
    """Each full date or range in `text[start:end]`, in order."""
    end = len(text) if end is None else end
    while found := _next_date(text, start, end):
        found = _with_range(text, found, end)
        yield found
        start = found.end


def leading_date(text: str, start: int = 0, end: int | None = None) -> Dated | None:
    """The date that the text starts with, after any emoji, bracket, emphasis or weekday."""
    end = min(len(text) if end is None else end, start + 120)
    found = next(find_dates(text, start, end), None)
    if found and _compiled(rf"[\W_]*{_WEEKDAY}?").fullmatch(text, start, found.start):
        # A file name or an id only looks like a date.
        return None if _compiled(r"\.[a-z]|[-_][\w-]*\.[a-z]|/[A-Za-z]").match(text, found.end, end) else found
    return None


def date_in_name(name: str) -> date | None:
    """The day in a file name: `2026-03-05-slug.md`, `slug_2026_03_05.md`, `20260305.md`, `2026年3月5日.md`."""
    found = _compiled(r"(?<!\d)((?:19|20)\d\d)([-_.]?)(\d\d)\2(\d\d)(?!\d)").search(name)
    if found:
        return _valid(found[1], found[3], found[4])
    return next((one.first for one in find_dates(name)), None)


def as_date(value: object) -> date | None:
    """The day that a frontmatter value starts with, if it does."""
    found = leading_date(str(value))
    return found.first if found else None


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def _valid(year: str | int, month: str | int, day: str | int) -> date | None:
    try:
        return date(int(year), int(month), int(day))
    except ValueError:
        return None


def _next_date(text: str, start: int, end: int) -> Dated | None:
    for year in _compiled(r"(?:19|20)\d\d(?!\d)").finditer(text, start, end):
        at = year.start()
        if found := _compiled(_YEAR_FIRST).match(text, at, end):
            month, day = (part for part in found.groups()[2:] if part)
            if valid := _valid(year[0], month, day):
                return Dated(valid, valid, at, found.end())
        elif at > start and (written := _written_out(text, max(start, at - 40), year)):
            return written
    return None


def _written_out(text: str, start: int, year: re.Match[str]) -> Dated | None:
    """The English date or range that ends with this year."""
    before = text[start : year.start()].replace("\xa0", " ").replace("\u202f", " ")
    if not any(map(before.lower().__contains__, _MONTHS)):
        return None
    if found := _compiled(_MONTH_FIRST).search(before):
        month, day, last_month, last_day = found.groups()
    elif found := _compiled(_DAY_FIRST).search(before):
        day, month, last_day, last_month = found.groups()
    else:
        return None
    first_number, last_number = (_MONTHS.index(it.lower()[:3]) + 1 for it in (month or last_month, last_month or month))
    first = _valid(int(year[0]) - (first_number > last_number), first_number, day or last_day)
    last = _valid(year[0], last_number, last_day or day)
    return Dated(min(first or last, last), last, start + found.start(), year.end()) if last else None


def _with_range(text: str, found: Dated, end: int) -> Dated:
    if onwards := _compiled(_ONWARDS).match(text, found.end, end):
        return found._replace(last=None, end=onwards.end())
    joint = _compiled(_RANGE).match(text, found.end, end)
    if not joint:
        return found
    first, at = found.first, joint.end()
    if (other := _next_date(text, at, min(end, at + 30))) and other.start == at:
        return found._replace(last=other.first, end=other.end) if other.first >= first else found
    if still_open := _compiled(_OPEN_END).match(text, at, end):
        return found._replace(last=None, end=still_open.end())
    dash = joint[0].strip() in "-–—"
    # After a dash a lone number is more often a title's first word, or an hour, than a day.
    if (short := _compiled(_SHORT_END).match(text, at, end)) and (short[1] or not dash or joint[0] == "–"):
        month = int(short[1] or first.month)
        last = _valid(first.year + (month < first.month), month, short[2])
        if last and last >= first:
            return found._replace(last=last, end=short.end())
    if not dash and (at == end or text[at] in "\r\n)）]*"):
        return found._replace(last=None, end=at)
    return found
