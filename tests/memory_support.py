"""Running compaction on a folder, and following links as an agent would."""

import json
import posixpath
import re
from datetime import UTC, datetime
from urllib.parse import unquote

from support import WORKSPACE, snapshot, write

import evolvelint

NOW = datetime(2026, 12, 25, 12, tzinfo=UTC)
TARGET = re.compile(r"(\]\(|^\[\w+\]: )([^)\s]*)", re.MULTILINE)


def workspace(root, text, host="openclaw", files=None, **limits):
    config = {".evolvelint.yaml": json.dumps({"limits": {host: limits}})} if limits else {}
    return write(root, {**(WORKSPACE if host == "openclaw" else {}), "MEMORY.md": text, **config, **(files or {})})


def findings(root, **options):
    result = evolvelint.check(root, select=["memory-size"], now=NOW, options=_named(options))
    assert not result.errors
    return result.findings


def compact(root, now=NOW, select=("memory-size",), **options):
    result = evolvelint.fix(root, level=1, select=select, now=now, options=_named(options))
    assert not result.errors, result.errors[0].traceback
    assert all(fix.status != "failed" for fix in result.fixes), [fix.reason for fix in result.fixes]
    return result


def read(root, path="MEMORY.md"):
    return (root / path).read_bytes().decode()


def backups(root):
    return sorted(path for path in snapshot(root) if "backups/" in path)


def lines_of(text, path="MEMORY.md"):
    """The lines that hold anything, with each link spelled from the workspace root."""
    absolute = TARGET.sub(lambda link: link[1] + _followed(path, link[2]), text)
    return {line.rstrip("\r") for line in absolute.split("\n") if line.strip()}


def reachable(root, start="MEMORY.md"):
    """The lines of MEMORY.md and of all that its links lead to."""
    lines, seen, pending = set(), set(), [start]
    while pending:
        path = pending.pop()
        if path not in seen and "backups/" not in path and (root / path).is_file():
            seen.add(path)
            lines |= lines_of(text := read(root, path), path)
            pending += [_followed(path, target) for _, target in TARGET.findall(text)]
    return lines


def topics(count, size=900, first=0):
    filler = "- Tray {} holds seedling {} on the north bench.\n"
    body = "## Bed {}\n{}\n"
    numbers = range(first, first + count)
    return "".join(body.format(n, "".join(filler.format(n, k) for k in range(size // 48))) for n in numbers)


def _followed(path, target):
    return target if ":" in target else posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(target)))


def _named(options):
    return {f"memory-size.{name}": value for name, value in options.items()}
