"""Reading a project's session logs, with a private cache that spares reading any row of them twice."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from evolvelint.engine.caches import open_cache
from evolvelint.engine.own_files import replace_whole
from evolvelint.formats.jsonl import MAX_LINE_BYTES
from evolvelint.hosts.base import Host
from evolvelint.hosts.claude_code.log_rows import LogCounts, digest
from evolvelint.model import CannotRun

CACHE_NAME = "claude-code-logs.json"
CACHE_VERSION = 1
_MARK_BYTES = 1024
_BUFFER_BYTES = 1 << 20


def read_logs(host: Host, folders: Sequence[str]) -> list[LogCounts]:
    """The counts of each log. One that has grown is read from where the last run stopped."""
    cache = open_cache(host.workspace.root, host.environ)
    known = _load(cache / CACHE_NAME) if cache else {}
    found = {}
    for path in sorted(it for folder in folders for it in Path(folder).rglob("*.jsonl") if it.is_file()):
        name = digest(str(path))
        try:
            found[name] = _refreshed(path, known.get(name))
        except FileNotFoundError:
            continue  # Claude Code has just cleared it away
        except OSError as error:
            raise CannotRun(f"a session log of Claude Code cannot be read ({error.strerror})") from None
    if cache and (found.keys() != known.keys() or any(it is not known[name] for name, it in found.items())):
        _save(cache / CACHE_NAME, found)
    logs = [(LogCounts(it["log"]), it["size"] > it["offset"]) for it in found.values()]
    for log, is_torn in logs:
        log.skipped += is_torn
    return [log for log, _ in logs]


def _refreshed(path: Path, known: dict[str, Any] | None) -> dict[str, Any]:
    status = path.stat()
    if known and (known["size"], known["modified"]) == (status.st_size, status.st_mtime_ns):
        return known
    with path.open("rb", buffering=_BUFFER_BYTES) as file:
        has_grown = known and known["size"] < status.st_size and _mark(file, known["offset"]) == known["mark"]
        log = LogCounts(known["log"] if known and has_grown else None)
        file.seek(known["offset"] if known and has_grown else 0)
        log.read(_whole_lines(file))
        offset = file.tell()
        place = {"offset": offset, "mark": _mark(file, offset)}
    return {"size": status.st_size, "modified": status.st_mtime_ns, **place, "log": log.kept()}


def _whole_lines(file: BinaryIO) -> Iterator[bytes]:
    """Stops before a last line that is still being written. An overlong one is given as a row that is not valid."""
    while line := file.readline(MAX_LINE_BYTES):
        if line.endswith(b"\n"):
            yield line
        elif len(line) == MAX_LINE_BYTES:
            while line and not line.endswith(b"\n"):
                line = file.readline(_BUFFER_BYTES)
            yield b"?"
        elif _is_json(line):
            yield line
        else:
            file.seek(-len(line), os.SEEK_CUR)
            return


def _is_json(line: bytes) -> bool:
    with suppress(ValueError, RecursionError):
        return isinstance(json.loads(line), dict)
    return False


def _mark(file: BinaryIO, offset: int) -> str:
    """A digest of the bytes before `offset`, by which a log that was rewritten is told from one that has grown."""
    file.seek(max(offset - _MARK_BYTES, 0))
    return hashlib.sha256(file.read(min(offset, _MARK_BYTES))).hexdigest()[:16]


def _load(path: Path) -> dict[str, Any]:
    """The first line holds the version and a digest of the rest. With any other, the logs are read again."""
    try:
        header, _, body = path.read_bytes().partition(b"\n")
    except OSError:
        return {}
    logs: dict[str, Any] = json.loads(body) if header == _header(body) else {}
    return logs


def _save(path: Path, logs: dict[str, Any]) -> None:
    body = json.dumps(logs, separators=(",", ":")).encode()
    with suppress(OSError):
        replace_whole(path, _header(body) + b"\n" + body)


def _header(body: bytes) -> bytes:
    return json.dumps({"version": CACHE_VERSION, "sha256": hashlib.sha256(body).hexdigest()}).encode()
