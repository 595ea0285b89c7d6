"""Adding to and taking from a JSON settings file, laid out as the file is. Each function returns the new text."""

from __future__ import annotations

import json
import re

from evolvelint.formats.data_file import KeyPath
from evolvelint.formats.json_edit import Member, members_of
from evolvelint.formats.json_file import JsonFile


def with_value(file: JsonFile, keys: KeyPath, value: object) -> str:
    start, end = _range(file, keys)
    return file._document.text[:start] + json.dumps(value) + file._document.text[end:]


def with_member(file: JsonFile, keys: KeyPath, key: str | None, value: object) -> str:
    """Add a last member to the object at `keys`, or without a `key` to the list there."""
    text = file._document.text
    start, stop = _range(file, keys)
    members = members_of(file._text, start)
    end, comma = (members[-1].end, ",") if members else (start + 1, "")
    label = "" if key is None else f"{json.dumps(key)}: "
    if members and "\n" not in text[start:stop]:
        return f"{text[:end]}, {label}{json.dumps(value)}{text[end:]}"
    indented = re.search(r'\n([ \t]+)"', text)
    step = indented[1] if indented else "  "
    line = text[text.rfind("\n", 0, start) + 1 : start]
    outer = ("\r\n" if "\r\n" in text else "\n") + line[: len(line) - len(line.lstrip())]
    member = f"\n{label}{json.dumps(value, indent=step)}".replace("\n", outer + step)
    return text[:end] + comma + member + ("" if "\n" in text[end:stop] else outer) + text[end:]


def without_member(file: JsonFile, keys: KeyPath) -> str:
    """Comments around the member stay."""
    text = file._document.text
    start, stop = _range(file, keys[:-1])
    members = members_of(file._text, start)
    at = max(index for index, it in enumerate(members) if it.key == keys[-1])
    gone = members[at]
    if at + 1 < len(members):
        between = _without_comma(file, gone, members[at + 1])
        return text[: gone.start] + between.lstrip() + text[members[at + 1].start :]
    if at:
        between = _without_comma(file, members[at - 1], gone)
        return text[: members[at - 1].end] + (between if between.strip() else "") + text[gone.end :]
    inside = text[start + 1 : gone.start].rstrip(" \t").removesuffix("\n").removesuffix("\r")
    after = text[gone.end : stop - 1].removeprefix(",")
    # A line comment before the member must still end before the closing bracket.
    inside += after if "\n" in after or not inside.strip() else f"\n{after}"
    return text[: start + 1] + (inside if inside.strip() else "") + text[stop - 1 :]


def _without_comma(file: JsonFile, first: Member, second: Member) -> str:
    comma, text = file._text.index(",", first.end), file._document.text
    return text[first.end : comma] + text[comma + 1 : second.start]


def _range(file: JsonFile, keys: KeyPath) -> tuple[int, int]:
    if (found := file.offsets(*keys)) is None:
        raise KeyError(keys)
    return found
