"""Reading openclaw.json with its `$include` directives."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from evolvelint import portable
from evolvelint.engine.workspace import Workspace
from evolvelint.formats.json5 import MAX_DEPTH, parse_json5
from evolvelint.hosts.openclaw.config import ConfigFile, Problem
from evolvelint.hosts.text import as_utf8
from evolvelint.model import Span

_KEY = "$include"
# Files that include each other many times over grow without bound.
_MAX_INCLUDES = 1000


class Includes:
    """One reading of a config. What cannot be included is noted and left out, so the other settings still count."""

    def __init__(
        self, workspace: Workspace, path: str, environ: Mapping[str, str], max_depth: int, max_bytes: int
    ) -> None:
        self._workspace = workspace
        self._path = path
        self._max_depth = max_depth
        self._max_bytes = max_bytes
        extra = environ.get("OPENCLAW_INCLUDE_ROOTS", "").split(os.pathsep)
        folders = [os.path.dirname(workspace.root / path), *filter(os.path.isabs, extra)]
        self._roots = [portable.join(portable.realpath(folder), "") for folder in folders]
        self._paths: list[str] = []
        self._problems: list[Problem] = []

    def load(self) -> ConfigFile:
        settings = self._load((self._path,), 0)
        if not isinstance(settings, dict):
            self._problems.append(Problem(Span(self._path), "it does not hold an object", "syntax"))
            settings = {}
        return ConfigFile(tuple(dict.fromkeys(self._paths)), settings, tuple(dict.fromkeys(self._problems)))

    def _load(self, chain: tuple[str, ...], nesting: int) -> Any:
        """The value of the last file of `chain`, each of which includes the next."""
        document = self._workspace.read(chain[-1])
        self._paths.append(document.path)
        if not document.readable or document.encoding.startswith("utf-16"):
            why = document.problem or "is UTF-16, and is read as UTF-8"
            self._problems.append(Problem(document.span, f"this file {why}", "unreadable"))
            return {}
        parsed = parse_json5(as_utf8(document).removeprefix("\ufeff"))
        if parsed.problem:
            self._problems.append(Problem(document.span_at(parsed.offset), f"this file {parsed.problem}", "syntax"))
            return {}
        return self._resolve(parsed.value, chain, nesting) if "include" in document.text else parsed.value

    def _resolve(self, value: Any, chain: tuple[str, ...], nesting: int) -> Any:
        if isinstance(value, list):
            return [self._resolve(item, chain, nesting + 1) for item in value]
        if not isinstance(value, dict):
            return value
        own = {key: self._resolve(item, chain, nesting + 1) for key, item in value.items() if key != _KEY}
        if _KEY not in value:
            return own
        included: Any = {}
        for target in value[_KEY] if isinstance(value[_KEY], list) else [value[_KEY]]:
            included = _merged(included, self._include(target, chain, nesting))
        if own and not isinstance(included, dict):
            self._refuse(chain[-1], value[_KEY], "has keys beside it, but its file does not hold an object")
            return own
        return _merged(included, own) if own else included

    def _include(self, target: Any, chain: tuple[str, ...], nesting: int) -> Any:
        if not isinstance(target, str) or "\0" in target or not target.isprintable():
            why: str | None = "is neither a path nor a list of paths"
        else:
            path = self._workspace.relative(portable.join(os.path.dirname(chain[-1]), target))
            if not (why := self._obstacle(path, chain, nesting)):
                return self._load((*chain, path), nesting)
        self._refuse(chain[-1], target, str(why))
        return {}

    def _obstacle(self, path: str, chain: tuple[str, ...], nesting: int) -> str | None:
        if not portable.realpath(self._workspace.root / path).startswith(tuple(self._roots)):
            return "leads out of the config's folder"
        if path in chain:
            return "leads back to a file that includes it"
        if len(chain) > self._max_depth:
            return f"goes deeper than {self._max_depth} levels"
        if nesting > MAX_DEPTH or len(self._paths) > _MAX_INCLUDES:
            return f"goes past the limit of {MAX_DEPTH} levels of nesting or {_MAX_INCLUDES:,} files"
        if not (status := self._workspace.stat(path)) or not self._workspace.is_file(path):
            return "names a file that does not exist"
        if status.st_size > self._max_bytes:
            return f"names a file of over {self._max_bytes:,} bytes"
        return "names a file that has a second hard link" if status.st_nlink > 1 else None

    def _refuse(self, path: str, target: Any, why: str) -> None:
        document = self._workspace.read(path)
        directive = max(document.text.find(_KEY), 0)
        written = document.text.find(target, directive) if isinstance(target, str) else -1
        self._problems.append(Problem(document.span_at(max(written, directive)), f"this {_KEY} {why}", "include"))


def _merged(base: Any, over: Any) -> Any:
    """Objects merge, lists join, and otherwise the later value wins."""
    if isinstance(base, list) and isinstance(over, list):
        return base + over
    if isinstance(base, dict) and isinstance(over, dict):
        return {**base, **{key: _merged(base.get(key), value) for key, value in over.items()}}
    return over
