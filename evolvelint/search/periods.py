"""The days that a question asks about."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from evolvelint.formats.dates import find_dates
from evolvelint.formats.document import replaced

_MONTHS = "January February March April May June July August September October November December"
_MONTH = f"({'|'.join(_MONTHS.split())})"
_MONTH_AND_YEAR = rf"(?ai)\b{_MONTH},? (?:of )?((?:19|20)\d\d)\b"
_YEAR_AND_MONTH = r"(?a)(?<!\d)((?:19|20)\d\d)(?: ?年 ?|-(?=\d\d\b))(0?[1-9]|1[0-2])(?!\d)"
_DAY = r"(\d\d?)(?:st|nd|rd|th)?\b"
_MONTH_ALONE = rf"(?ai)\b(?:in|during|of|on|last|since|early|late|mid)[ -](?:{_DAY} )?{_MONTH}\b(?: {_DAY})?"
_CHINESE_MONTH = r"(?a)(?<!\d)(0?[1-9]|1[0-2]) ?月(?: ?(\d\d?) ?[日号號])?"
# Each with the most and the fewest days ago that it can mean.
_RELATIVE = {
    r"\btoday\b|\bthis morning\b|今天|今早": (0, 0),
    r"\byesterday\b|\blast night\b|昨天|昨晚": (1, 1),
    "前天": (2, 2),
    r"\bthis week\b|[这這本][周週]": (6, 0),
    r"\blast week\b|上[周週]|上[个個]?星期": (13, 1),
    r"\blast month\b|上[个個]月": (61, 1),
}


class Period(NamedTuple):
    """It `is_exact` if it is counted from today: notes from outside it are then no answer."""

    first: date
    last: date
    is_exact: bool = False


def periods_of(question: str, today: date) -> list[Period]:
    if named := [(it.first, it.last or today) for it in find_dates(question)] or list(_months(question, today)):
        return [Period(*it) for it in named]
    spans = (span for pattern, span in _RELATIVE.items() if re.search(pattern, question.lower()))
    return [Period(today - timedelta(most), today - timedelta(fewest), True) for most, fewest in spans]


def split_dates(question: str) -> tuple[str, list[str]]:
    """The question without its dates, and those dates. Their numbers would each match any note's heading."""
    dates = [question[it.start : it.end] for it in find_dates(question)]
    rest = replaced(question, [(it.start, it.end, " ") for it in find_dates(question)])
    for pattern in (_MONTH_AND_YEAR, _YEAR_AND_MONTH, _CHINESE_MONTH):
        dates += [found[0] for found in re.finditer(pattern, rest)]
        rest = re.sub(pattern, " ", rest)
    return rest, dates


def _months(question: str, today: date) -> Iterator[tuple[date, date]]:
    """A month or day with no year may be that of any recent year."""
    dated = [(int(year), _number(month), 0) for month, year in re.findall(_MONTH_AND_YEAR, question)]
    dated += [(int(year), int(month), 0) for year, month in re.findall(_YEAR_AND_MONTH, question)]
    days = [(_number(month), int(one or other or 0)) for one, month, other in re.findall(_MONTH_ALONE, question)]
    days += [(int(month), int(day or 0)) for month, day in re.findall(_CHINESE_MONTH, question)]
    for year, month, day in dated or [(today.year - back, *it) for it in days for back in range(10)]:
        first = date(year, month, 1) + timedelta(days=max(day - 1, 0))
        yield first, first if day else (first + timedelta(days=31)).replace(day=1) - timedelta(days=1)


def _number(month: str) -> int:
    return _MONTHS.lower().split().index(month.lower()) + 1
