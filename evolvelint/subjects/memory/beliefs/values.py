"""Whether two values of one thing really differ, or are only spelt differently."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from evolvelint.subjects.memory.beliefs.statements import is_unspaced, terms

Offsets = frozenset[float]  # hours from UTC that a place keeps in the course of a year

_REGIONS = ("Europe", "Asia", "America", "Australia", "Africa", "Pacific")
_ZONES = {
    "America/New_York": "est|edt|et|eastern|nyc|美东|美東|纽约|紐約",
    "America/Chicago": "cst|cdt|ct|central time",
    "America/Denver": "mst|mdt|mountain",
    "America/Los_Angeles": "pst|pdt|pt|pacific time|美西|洛杉矶|旧金山",
    "America/Sao_Paulo": "brt",
    "Europe/London": "bst|wet|伦敦|倫敦|英国",
    "Europe/Berlin": "cet|cest|柏林|巴黎|德国",
    "Europe/Athens": "eet|eest",
    "Europe/Moscow": "msk|莫斯科",
    "Asia/Kolkata": "ist|india",
    "Asia/Shanghai": "cst|sgt|hkt|beijing|china|北京|上海|中国|中國|东八|東八|台北|台灣|香港|新加坡",
    "Asia/Tokyo": "jst|kst|japan|东京|東京|日本|东九",
    "Australia/Sydney": "aest|aedt|悉尼",
}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_LANGUAGES = (
    "english|英[文语語]|^en\\b",
    "chinese|mandarin|中文|[汉漢国國][语語]|普通话|^zh\\b",
    "japanese|日[文语語本]",
    "korean|[韩韓][文语語]",
    "russian|русск|俄[文语語]",
    "german|deutsch|德[文语語]",
    "french|français|法[文语語]",
    "spanish|español|西班牙",
    "portugu|葡萄牙",
)


def differ(thing: str, one: str, other: str) -> bool:
    """Both values are folded. Where that cannot be told, as across two languages, they do not."""
    if thing == "time zone":
        return _zones_differ(one, other)
    if thing == "language":
        first, second = ({it for it in _LANGUAGES if re.search(it, value)} for value in (one, other))
        return bool(first and second) and first.isdisjoint(second)
    if thing == "birthday" and re.search("农历|農曆|lunar", one + other):
        return False
    first, second = _numbers(one, thing), _numbers(other, thing)
    if first and second:
        return not (first <= second or second <= first) and (thing == "birthday" or _unit(one) == _unit(other))
    if first or second or is_unspaced(one) != is_unspaced(other) or one.isascii() != other.isascii():
        return False
    if "@" in one and "@" in other:
        return one not in other and other not in one
    is_short_for = one[:3] == other[:3] or _initials(one) == other or _initials(other) == one
    return not is_short_for and set(terms(one)).isdisjoint(terms(other)) and one not in other and other not in one


def _numbers(value: str, thing: str) -> set[str]:
    if thing == "birthday":
        months = {str(number) for number, month in enumerate(_MONTHS, 1) if month in value}
        return months | {it.lstrip("0") for it in re.findall(r"\d+", value)}
    return {it.replace(",", "").removesuffix(":00").lstrip("0") for it in re.findall(r"\d+(?:[.,:]\d+)*", value)}


def _unit(value: str) -> list[str]:
    """What follows the first number, so that "1 hour" and "60 minutes" are not compared."""
    return terms("".join(re.findall(r"^\D*[\d.,:]+ ?([^\W\d]*)", value)))[:1]


def _initials(value: str) -> str:
    return "".join(word[0] for word in value.split())


def _zones_differ(one: str, other: str) -> bool:
    first, second = list(_readings(one)), list(_readings(other))
    return bool(first and second) and not any(a <= b or b <= a for a in first for b in second)


def _readings(value: str) -> Iterator[Offsets]:
    """Each way to read a time zone. CST, for one, is both Chicago and China."""
    for sign, hours, minutes in re.findall(r"(?:utc|gmt) ?(?:([+−-]) ?(\d\d?)(?::?(\d\d))?)?", value):
        yield frozenset([(int(hours or 0) + int(minutes or 0) / 60) * (1 if sign == "+" else -1)])
    names = [zone for zone, words in _ZONES.items() if re.search(rf"(?<![a-z])(?:{words})(?![a-z])", value)]
    places = re.findall(r"(?<![a-z_])[a-z_]++(?:/[a-z_]+){1,2}", value)
    cities = [] if places else re.findall(r"(?:(?:new|los|sao|hong) )?[a-z]{4,}", value)[:4]
    places += (f"{region}/{city.replace(' ', '_')}" for city in cities for region in _REGIONS)
    for name in (*names, *(place.title().replace("Us/", "US/") for place in places)):
        with suppress(ZoneInfoNotFoundError, ValueError, OSError):
            seasons = (datetime(2026, month, 15, tzinfo=ZoneInfo(name)).utcoffset() for month in (1, 7))
            yield frozenset(it.total_seconds() / 3600 for it in seasons if it is not None)
