"""Passing a tool call that does not concern the guard, before anything else is imported."""

import io
import sys
from _json import make_scanner
from types import SimpleNamespace

from evolvelint.lazy import resolved
from evolvelint.write_guard import glance

# `evolvelint hook` was released for one host, whose settings therefore do not name it.
DEFAULT_CALLER = "claude-code"
_SWITCHES = ("--no-reflect", "--no-plugins", "--no-home")
_FLAGS_WITH_VALUES = ("--from", "--config", "--host", "-p", "--plugin", "-o", "--option")


def passes(words: list[str]) -> bool:
    """Whether `evolvelint hook WORDS` has no answer. If it may have one, standard input can be read again."""
    rest = [word for word in words if word not in _SWITCHES]
    flags = dict(zip(rest[::2], rest[1::2], strict=False))
    try:
        if len(rest) % 2 or not all(flag in _FLAGS_WITH_VALUES for flag in flags) or sys.stdin.isatty():
            return False
        data = sys.stdin.buffer.read()
        sys.stdin = io.TextIOWrapper(io.BytesIO(data))
        package = flags.get("--from", DEFAULT_CALLER).replace("-", "_")
        tools = resolved(f"evolvelint.hosts.{package}.tools")
        return not glance.may_concern(_parsed(data), tools, flags.get("--config"))
    except Exception:
        # A malformed call, or a plugin's host: the whole command deals with it.
        return False


def _parsed(data: bytes) -> object:
    """`json.loads` by its own C scanner, since importing `json` takes as long as all the rest of the shortcut."""
    numbers = dict.fromkeys(("parse_float", "parse_int", "parse_constant"), float)
    hooks = dict.fromkeys(("object_hook", "object_pairs_hook", "array_hook"))
    settings = SimpleNamespace(strict=True, **hooks, **numbers)
    return make_scanner(settings)(data.decode(), 0)[0]  # type: ignore[arg-type]
