"""Changing valid JSON by splicing text, so that every other key keeps its place and its spelling."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from evolvelint.model import Edit, Skip

if TYPE_CHECKING:
    from evolvelint.formats.document import Document

Keys = Sequence[str | int]

_decode = json.JSONDecoder().raw_decode


class Member(NamedTuple):
    """One entry of an object or an array. In an array, `start` and `value_start` are the same."""

    key: str | int
    start: int
    value_start: int
    end: int


def value_start(text: str, start: int, keys: Keys) -> int:
    """Where the value at `keys` begins, inside the value at `start`; for a missing one, its nearest ancestor."""
    return _descend(text, start, keys)[0]


def set_value(document: Document, start: int, keys: Keys, value: Any) -> Edit:
    """Replace the value at `keys`, or add it, with any object on the way that is missing or null."""
    text = document.text
    place, missing = _descend(text, start, keys)
    if not missing or text.startswith("null", place):
        return Edit(document.path, place, _decode(text, place)[1], json.dumps(nested(missing, value)))
    if text[place] != "{" or not isinstance(missing[0], str):
        raise Skip(f"the place for `{missing[0]}` is not an object")
    return _extend(document, place, f"{json.dumps(missing[0])}: {json.dumps(nested(missing[1:], value))}")


def append_value(document: Document, start: int, keys: Keys, value: Any) -> Edit:
    """Add an item to the array at `keys`, which is made if it is missing or null."""
    place, missing = _descend(document.text, start, keys)
    if missing or document.text.startswith("null", place):
        return set_value(document, start, keys, [value])
    if document.text[place] != "[":
        raise Skip("the place for a new item is not a list")
    return _extend(document, place, json.dumps(value))


def nested(keys: Keys, value: Any) -> Any:
    """`value` inside one mapping for each key."""
    for key in reversed(keys):
        value = {key: value}
    return value


def _descend(text: str, start: int, keys: Keys) -> tuple[int, Keys]:
    """The deepest value on the way to `keys`, and the keys that are left."""
    place = _past(text, start)
    for depth, key in enumerate(keys):
        # Of two equal keys, readers take the last.
        member = next((one for one in reversed(members_of(text, place)) if one.key == key), None)
        if member is None:
            return place, keys[depth:]
        place = member.value_start
    return place, ()


def members_of(text: str, start: int) -> list[Member]:
    members: list[Member] = []
    if text[start] not in "[{":
        return members
    place = _past(text, start + 1)
    while text[place] not in "]}":
        key: str | int = len(members)
        inner = place
        if text[start] == "{":
            key, after_key = _decode(text, place)
            inner = _past(text, after_key, ":")
        end = _decode(text, inner)[1]
        members.append(Member(key, place, inner, end))
        place = _past(text, end, ",")
    return members


def _extend(document: Document, start: int, entry: str) -> Edit:
    members = members_of(document.text, start)
    if not members:
        return Edit(document.path, start + 1, start + 1, entry)
    # An indented file gets an indented entry.
    indent = document.text[start + 1 : members[0].start]
    gap = indent if "\n" in indent else " "
    return Edit(document.path, members[-1].end, members[-1].end, f",{gap}{entry}")


def _past(text: str, place: int, separator: str = "") -> int:
    blank = re.compile(rf"[\s{separator}]*").match(text, place)
    return blank.end() if blank else place
