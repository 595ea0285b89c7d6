"""The shapes that a host requires of a config's values, and where a value does not fit.

A shape is `str`, `bool`, `int` or `float`; a set of the allowed words; a list of the items' shape; a tuple of
alternatives; a `Checked`; or a dict of keys, in which `*` stands for any other key and a final `!` marks a required
one. `object` fits all, and keys that a dict does not name are free.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Set
from typing import Any, NamedTuple

from evolvelint.formats.data_file import KeyPath
from evolvelint.formats.english import either
from evolvelint.formats.near_miss import meant_key

_NAMES: dict[object, str] = {
    str: "text",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    list: "a list",
    dict: "keys with values",
    type(None): "null",
}


class Checked(NamedTuple):
    """A value of `shape` that also passes `test`. `meant` may say what a failing one was meant to be."""

    shape: Any
    test: Callable[[Any], object]
    wanted: str
    meant: Callable[[Any], Any] = lambda value: None


class Misfit(NamedTuple):
    """`cause` is "type", "missing", "value", or "unknown" for a word that a newer host may know."""

    keys: KeyPath
    cause: str
    reason: str
    meant: Any = None  # the value that was certainly meant


NULL = type(None)
LITERAL = Checked(str, lambda value: True, "text")  # such as a variable's value, where 80 certainly means "80"
POSITIVE = Checked(float, lambda value: value > 0, "a number above 0")
COUNT = Checked(int, lambda value: value >= 0, "0 or more")
URL = Checked(str, lambda value: re.match(r"\s*[A-Za-z][\w+.-]*:.", value), "a URL")


def each(names: str, shape: Any) -> dict[str, Any]:
    """One shape for all of these keys."""
    return dict.fromkeys(names.split(), shape)


def misfits(value: Any, shape: Any, keys: KeyPath = ()) -> Iterator[Misfit]:
    if not _has_type(value, shape):
        found = "a number" if type(value) is int else _NAMES.get(type(value), "a date")
        meant = _converted(value, shape)
        meant = None if meant is None or any(misfits(meant, shape)) else meant
        yield Misfit(keys, "type", f"{named(keys)} must be {_wanted(shape)}, not {found}", meant)
    elif isinstance(shape, Checked):
        if not shape.test(value):
            yield Misfit(keys, "value", f"{named(keys)} must be {shape.wanted}", shape.meant(value))
    elif isinstance(shape, tuple):
        yield from min((list(misfits(value, it, keys)) for it in shape if _has_type(value, it)), key=len)
    elif isinstance(shape, Set) and value not in shape:
        meant = meant_key(value, tuple(sorted(shape)))
        yield Misfit(keys, "value" if meant else "unknown", f"{named(keys)} must be {_wanted(shape)}", meant)
    elif isinstance(shape, list):
        for at, item in enumerate(value):
            yield from misfits(item, shape[0], (*keys, at))
    elif isinstance(shape, dict):
        yield from _of_members(value, shape, keys)


def _of_members(value: dict[str, Any], shape: dict[str, Any], keys: KeyPath) -> Iterator[Misfit]:
    of_type = list(misfits(value["type"], shape.get("type!", object), (*keys, "type"))) if "type" in value else []
    if of_type and of_type[0].cause == "unknown":
        # A newer version's type has keys of its own.
        yield of_type[0]
        return
    for key, item in value.items():
        yield from misfits(item, shape.get(key, shape.get(f"{key}!", shape.get("*", object))), (*keys, key))
    for key, wanted in shape.items():
        if key.endswith("!") and key[:-1] not in value:
            only = min(wanted) if isinstance(wanted, Set) and len(wanted) == 1 else None
            yield Misfit((*keys, key[:-1]), "missing", f"{named((*keys, key[:-1]))} is missing", only)


def named(keys: KeyPath) -> str:
    """As in `hooks.Stop[0].matcher`. A key that is no plain word may be private, and is not shown."""
    parts = (f"[{it}]" if isinstance(it, int) else f".{shown(it)}" for it in keys)
    return f"`{''.join(parts).removeprefix('.')}`" if keys else "its content"


def shown(key: object) -> str:
    return str(key) if re.fullmatch(r"[\w$@ .:-]{1,60}", str(key)) else "…"


def value_at(value: Any, *keys: str | int) -> Any:
    for key in keys:
        if isinstance(value, list) and isinstance(key, int):
            value = value[key] if key < len(value) else None
        else:
            value = value.get(key) if isinstance(value, dict) else None
    return value


def members(value: object) -> list[tuple[str, Any]]:
    return list(value.items()) if isinstance(value, dict) else []


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _has_type(value: Any, shape: Any) -> bool:
    if isinstance(shape, Checked):
        return _has_type(value, shape.shape)
    if isinstance(shape, tuple):
        return any(_has_type(value, it) for it in shape)
    wanted = _type_of(shape)
    return wanted in (object, type(value)) or (wanted is float and type(value) is int)


def _type_of(shape: Any) -> type:
    return shape if isinstance(shape, type) else str if isinstance(shape, Set) else type(shape)


def _wanted(shape: Any) -> str:
    if isinstance(shape, Checked):
        return shape.wanted
    if isinstance(shape, tuple):
        return either(dict.fromkeys(_wanted(it) for it in shape if it is not NULL))
    return either(f'"{word}"' for word in sorted(shape)) if isinstance(shape, Set) else _NAMES[_type_of(shape)]


def _converted(value: Any, shape: Any) -> Any:
    """The same value in the type of `shape`, where only quotes or brackets tell them apart."""
    if isinstance(value, str):
        if value.lower() in ("true", "false") and _has_type(True, shape):
            return value.lower() == "true"
        if re.fullmatch(r"[0-9]{1,15}", value) and _has_type(1, shape):
            return int(value)
        # Words with spaces between them may be meant as several items.
        return [value] if _has_type([], shape) and re.fullmatch(r"[^\s,]+|\w+\([^()]*\)", value) else None
    return str(value).lower() if type(value) in (int, bool) and shape is LITERAL else None
