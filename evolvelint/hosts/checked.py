"""Holding a host's answers to the types that `Host` declares, so that a slip is told once and stops nothing else."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence, Set, ValuesView
from contextlib import suppress
from functools import cache
from itertools import repeat
from types import FunctionType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from evolvelint.model import Skip, UsageError


def guard(host: Any, base: Any, blame: Callable[[BaseException], None]) -> None:
    """Make each method of `base` that the host overrides give the default answer if it fails, and blame the host."""
    for name, default in vars(base).items():
        if isinstance(default, FunctionType) and not name.startswith("_") and name != "limit" and host._overrides(name):
            setattr(host, name, _guarded(host, name, default, blame))


def _guarded(host: Any, name: str, default: Any, blame: Callable[[BaseException], None]) -> Callable[..., Any]:
    method, wanted = getattr(host, name), _hints(default).get("return", Any)
    failed = False

    def ask(*arguments: Any, **named: Any) -> Any:
        nonlocal failed
        if not failed:
            try:
                answer = method(*arguments, **named)
                answer = list(answer) if isinstance(answer, Iterator | Set | ValuesView) else answer
                if slip := mismatch(answer, wanted):
                    raise UsageError(f"{name}() of the host '{host.name}' returned {slip}")
                return answer
            except Skip:
                raise
            except (Exception, SystemExit) as error:
                failed, host._fault = True, host._fault or error
                blame(error)
        return _fallback(wanted, default, host, arguments, named)

    return ask


def _fallback(wanted: Any, default: Any, host: Any, arguments: Sequence[Any], named: Mapping[str, Any]) -> Any:
    """What a host that overrides nothing says, apart from a yes or no, where yes is what holds a fix back."""
    if wanted is bool:
        return True
    base = next(it for it in type(host).__mro__ if vars(it).get(default.__name__) is default)
    return default(base(host.workspace, {}, host.environ), *arguments, **named)


def mismatch(value: Any, wanted: Any) -> str | None:
    """How `value` differs from the type, as in "str where FileFate belongs"; None if it does not."""
    origin, parts = get_origin(wanted) or wanted, get_args(wanted)
    if origin in (Union, UnionType):
        slips = [mismatch(value, part) for part in parts]
        return slips[0] if all(slips) else None
    if origin is Literal:
        return None if value in parts else f"{value!r}, which is none of {', '.join(parts)}"
    if origin is Any or not isinstance(origin, type) or getattr(origin, "_is_protocol", False):
        return None
    if origin in (Sequence, tuple):
        if not isinstance(value, Sequence) or isinstance(value, str) or hasattr(value, "_fields"):
            return f"{type(value).__name__} where a list belongs"
        is_record = origin is tuple and parts[-1] is not Ellipsis
        return _first(map(mismatch, value, parts if is_record else repeat(parts[0])))
    if not isinstance(value, origin) and not (origin is int and isinstance(value, float)):
        return f"{type(value).__name__} where {origin.__name__} belongs"
    if origin is Mapping and isinstance(value, Mapping) and parts[1] is not Any:
        return _first(mismatch(key, parts[0]) or mismatch(item, parts[1]) for key, item in value.items())
    if hasattr(origin, "_fields"):
        fields = ((name, mismatch(getattr(value, name), hint)) for name, hint in _hints(origin).items())
        return _first(slip and f"a {origin.__name__} whose {name} is {slip}" for name, slip in fields)
    return None


def _first(slips: Iterator[str | None]) -> str | None:
    return next(filter(None, slips), None)


@cache
def _hints(declared: Any) -> dict[str, Any]:
    # A type that is imported only for type checkers goes unchecked.
    with suppress(NameError):
        return get_type_hints(declared)
    return {}
