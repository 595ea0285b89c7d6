"""JSON and JSON Lines, read without raising."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

MAX_DEPTH = 100
MAX_LINE_BYTES = 16 << 20
_WORTH_SHARING = range(4 << 10, 1 << 20)  # bytes in a line


class Row(NamedTuple):
    """One JSON value and its line. With a `problem`, which never quotes the input, `value` is None."""

    line: int
    value: Any
    problem: str | None = None


def too_deep(text: str) -> bool:
    if text.count("[") + text.count("{") <= MAX_DEPTH:
        return False
    brackets = re.findall(r"[][{}]", re.sub(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?', "", text))
    return any(depth > MAX_DEPTH for depth in accumulate(1 if bracket in "[{" else -1 for bracket in brackets))


def parse_json(text: str, line: int = 1) -> Row:
    """Parse one value that starts on `line`; a problem is placed on the line where it lies."""
    if too_deep(text):
        return Row(line, None, f"nesting is deeper than the limit of {MAX_DEPTH}")
    try:
        return Row(line, json.loads(text))
    except json.JSONDecodeError as error:
        return Row(line + error.lineno - 1, None, f"not valid JSON ({error.msg.removesuffix(' at').lower()})")
    except ValueError:
        return Row(line, None, "not valid JSON (a number is too long)")


def parse_rows(lines: Iterable[bytes], *, shared: bool = False) -> Iterator[Row]:
    """Parse the lines that `Workspace.lines` streams, passing over blank ones.

    With `shared`, a long line gives the very value that it gave before, so that each planned version of a store costs
    only the rows that differ.
    """
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE_BYTES:
            yield Row(number, None, "the line is longer than the limit of 16 MiB")
        elif stripped := line.strip():
            parse = _parse_shared if shared and len(stripped) in _WORTH_SHARING else _parse_line
            yield parse(stripped, number)


def _parse_line(line: bytes, number: int) -> Row:
    try:
        return parse_json(line.decode(), number)
    except UnicodeDecodeError:
        return Row(number, None, "not valid UTF-8")


_parse_shared = lru_cache(maxsize=512)(_parse_line)


def plain_json(text: str) -> Any:
    """The value of a text that is JSON with no key given twice and no number but short whole ones; or else None."""
    try:
        return _PLAIN.decode(text)
    except ValueError:
        return None


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError
    return found


def _short_integer(text: str) -> int:
    if len(text) > 20:
        raise ValueError
    return int(text)


_PLAIN = json.JSONDecoder(
    object_pairs_hook=_without_duplicates,
    parse_int=_short_integer,
    parse_float=_short_integer,
    parse_constant=_short_integer,
)
