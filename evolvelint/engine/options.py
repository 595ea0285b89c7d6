"""Rule options: checking a user's values against the annotations of keyword-only parameters."""

from __future__ import annotations

import math
import sys
import types
import typing
from collections.abc import Collection, Mapping, Sequence
from pathlib import PurePath
from typing import Any, Literal

from evolvelint.engine.declarations import Declaration
from evolvelint.formats.yaml_tree import parse_yaml
from evolvelint.model import UsageError

_WORDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text", type(None): "null"}
_JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", type(None): "null"}


class Typed(str):
    """A value from `-o`, whose meaning depends on the option's type: `007` is text to one and 7 to another."""

    __slots__ = ()


class _Mismatch(Exception):
    pass


def annotation_of(declaration: Declaration, name: str) -> Any:
    """Evaluated alone, since a fixture's annotation may name a type imported only for type checkers."""
    function = declaration.function
    if name not in function.__annotations__:
        default = declaration.options[name]
        return Any if default is None else type(default)
    holder = types.SimpleNamespace(__annotations__={name: function.__annotations__[name]})
    module = sys.modules.get(function.__module__)
    try:
        return typing.get_type_hints(holder, vars(module) if module else {})[name]
    except NameError:
        return Any


def checked(value: Any, owner: Declaration, name: str, rule: str) -> Any:
    annotation, default = annotation_of(owner, name), owner.options[name]
    try:
        converted = _convert(value, annotation)
    except _Mismatch:
        raise UsageError(f"{rule}.{name} must be {describe(annotation)}") from None
    # Ours are ages, sizes and counts; a negative age would make everything stale at once.
    is_ours = owner.function.__module__.startswith("evolvelint.")
    if is_ours and isinstance(converted, int | float) and converted < 0 <= (default or 0):
        raise UsageError(f"{rule}.{name} must not be negative")
    return converted


def describe(annotation: Any) -> str:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Literal:
        return "one of " + ", ".join(map(str, arguments))
    if origin in (typing.Union, types.UnionType):
        return " or ".join(map(describe, arguments))
    if _is_a(origin or annotation, Mapping):
        return "a mapping"
    if annotation in _WORDS:
        return _WORDS[annotation]
    if _is_a(origin or annotation, Collection):
        return f"a list, each item {describe(arguments[0])}" if arguments else "a list"
    return "a path" if _is_a(annotation, PurePath) else "any value"


def json_schema(annotation: Any) -> dict[str, Any]:
    """What a config file may give for an option of this type."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Literal:
        return {"enum": [it for it in arguments if type(it) in _JSON_TYPES]}
    if origin in (typing.Union, types.UnionType):
        return {"anyOf": list(map(json_schema, arguments))}
    if _is_a(origin or annotation, Mapping):
        return {"type": "object", "additionalProperties": json_schema(arguments[1] if arguments else Any)}
    if annotation is bool:
        return {"enum": [True, False, "yes", "no", "on", "off"]}
    if annotation in _JSON_TYPES:
        return {"type": _JSON_TYPES[annotation]}
    if _is_a(origin or annotation, Collection):
        return {"type": "array", "items": json_schema(arguments[0] if arguments else Any)}
    return {"type": "string"} if _is_a(annotation, PurePath) else {}


def _is_a(annotation: Any, base: type) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, base)


def _convert(value: Any, annotation: Any) -> Any:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in (typing.Union, types.UnionType):
        # Text accepts anything typed on the command line, so it is tried last.
        for choice in sorted(arguments, key=lambda argument: argument is str):
            try:
                return _convert(value, choice)
            except _Mismatch:
                continue
        raise _Mismatch
    if origin is Literal:
        for choice in arguments:
            if value == choice or (isinstance(value, Typed) and value == str(choice)):
                return choice
        raise _Mismatch
    if annotation is str or _is_a(annotation, PurePath):
        if not isinstance(value, str | PurePath):
            raise _Mismatch
        return annotation(value)
    if _is_a(origin or annotation, Collection):
        return _convert_collection(value, origin or annotation, arguments)
    return _convert_scalar(_parsed(value), annotation)


def _parsed(value: Any) -> Any:
    if not isinstance(value, Typed):
        return value
    tree = parse_yaml(str(value), yaml_1_1=True)
    return str(value) if tree.error else tree.value


def _convert_collection(value: Any, container: Any, arguments: tuple[Any, ...]) -> Any:
    if _is_a(container, Mapping):
        if not isinstance(value := _parsed(value), Mapping):
            raise _Mismatch
        return {key: _convert(item, arguments[1] if arguments else Any) for key, item in value.items()}
    if isinstance(value, Typed):
        value = _parsed(value) if value.startswith("[") else [Typed(it.strip()) for it in value.split(",") if it]
    if isinstance(value, str) or not isinstance(value, Sequence):
        raise _Mismatch
    build = container if container in (list, set, frozenset) else tuple
    return build(_convert(item, arguments[0] if arguments else Any) for item in value)


def _convert_scalar(value: Any, annotation: Any) -> Any:
    if annotation is bool and str(value).lower() in ("yes", "on", "no", "off"):
        return str(value).lower() in ("yes", "on")
    if annotation is float and type(value) in (int, float) and math.isfinite(value):
        return value
    if annotation in _WORDS and (type(value) is not annotation or annotation is float):
        raise _Mismatch
    return value
