"""JSON5, the syntax of `openclaw.json` and of skill metadata."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple

MAX_DEPTH = 100
_TOO_DEEP = f"is nested deeper than the limit of {MAX_DEPTH}"
_TOKEN = r"""(?s)//[^\n]*+|/\*.*?\*/|"(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'|[\w$]++|[][{}:,]"""

KeyPath = tuple[str | int, ...]


class Json5(NamedTuple):
    """A value, or why there is none. `problem` never quotes the text; `offset` is where reading stopped."""

    value: Any = None
    problem: str | None = None
    offset: int = 0


def parse_json5(text: str) -> Json5:
    """Never raises."""
    try:
        # Most of it is plain JSON, which spares importing the other parser.
        value = json.loads(text)
    except (ValueError, RecursionError):
        return _parse_extended(text)
    if text.count("{") + text.count("[") > MAX_DEPTH and _is_too_deep(value):
        return Json5(problem=_TOO_DEEP)
    return Json5(value)


def key_offsets(text: str) -> dict[KeyPath, int]:
    """Where each key is written in a text that parses, by the keys and list positions that lead to it."""
    offsets: dict[KeyPath, int] = {}
    path: list[str | int] = []
    word, start = "", 0
    for token in re.finditer(_TOKEN, text):
        sign = token[0]
        if sign in ("{", "["):
            path.append("" if sign == "{" else 0)
        elif sign in ("}", "]"):
            del path[-1:]
        elif sign == ":" and path:
            path[-1] = word
            offsets[tuple(path)] = start
        elif sign == "," and path and isinstance(path[-1], int):
            path[-1] += 1
        elif sign[0] != "/":
            word, start = sign.strip("\"'"), token.start()
    return offsets


def _parse_extended(text: str) -> Json5:
    import pyjson5

    try:
        return Json5(pyjson5.decode(text, MAX_DEPTH))
    except (pyjson5.Json5Exception, ValueError, OverflowError, RecursionError) as error:
        said = str(error.args[0]) if error.args else ""
        near = re.search(r"near (\d+)", said)
        offset = min(max(int(near[1]) - 1, 0), len(text)) if near else 0
        if isinstance(error, pyjson5.Json5NestingTooDeep):
            return Json5(None, _TOO_DEEP, offset)
        if isinstance(error, pyjson5.Json5EOF):
            cause = "a bracket, string or comment is never closed" if "Unclosed" in said else "it holds no value"
        elif isinstance(error, pyjson5.Json5ExtraData):
            cause = "text follows the end of the value"
        else:
            cause = "unexpected character"
        return Json5(None, f"is not valid JSON5: {cause}", offset)


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
        ]
    return any(isinstance(item, dict | list) for item in level)
