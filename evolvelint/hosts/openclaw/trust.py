"""OpenClaw's records of the memory files that its agent wrote. We read its database; only OpenClaw writes it."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from evolvelint import portable
from evolvelint.hosts.openclaw import database, write_tool
from evolvelint.hosts.openclaw.config import setting, texts
from evolvelint.hosts.openclaw.installation import database_file
from evolvelint.hosts.trust import Trust
from evolvelint.model import Skip

_RECORDED_PATH = r"MEMORY\.md|memory\.md|(users/[\w-]+/)?USER\.md|memory/(?!dreaming/|\.dreams/)(?s:.*)\.md"
_RECORD_VERSION = 1
_OF_WORKSPACE = "plugin_id = 'core:memory-artifact-provenance' AND entry_key LIKE ?"


class OpenClawRecords:
    """The `TrustRecords` of OpenClaw."""

    def __init__(self, root: Path, state: str, environ: Mapping[str, str], enforced: bool) -> None:
        self.enforced = enforced
        self._root, self._state, self._environ = portable.realpath(root), state, environ
        self._database = database_file(state)
        self._key = _sha256(os.fsencode(self._root))
        self._rows: dict[str, Any] | None = None
        self._problem: str | None = None

    def trust(self, path: str, content: bytes | None = None) -> Trust:
        if not re.fullmatch(_RECORDED_PATH, path):
            return "unrecorded"
        record = self._record(path)
        if record is None:
            return "unknown" if self._problem else "unrecorded"
        if record.get("version") != _RECORD_VERSION or record.get("originClass") not in ("agent", "untrusted"):
            return "unknown"
        if record["originClass"] == "untrusted":
            return "untrusted"
        if not re.fullmatch(r"[0-9a-f]{64}", str(record.get("fileHash"))):
            return "unknown"
        try:
            content = Path(self._root, path).read_bytes() if content is None and self._is_file(path) else content
        except OSError:
            return "changed"
        return "trusted" if record["fileHash"] == _sha256(_as_text(content or b"").encode()) else "changed"

    def refresh(self) -> None:
        self._rows = self._problem = None

    def obstacle(self, path: str) -> str | None:
        if self.trust(path) != "unknown":
            return self._tool.obstacle
        if self._problem:
            advice = "run `openclaw doctor`" if os.access(self._database, os.R_OK) else "run this as OpenClaw's user"
            return f"OpenClaw's records in {self._database} cannot be read ({self._problem}); {advice}"
        return "OpenClaw's record of it has a format that is not known here; upgrade evolvelint"

    def start(self) -> None:
        self._tool.start()

    @contextmanager
    def recording(self, path: str, before: bytes, after: bytes) -> Iterator[None]:
        # The session stays on the record, because `openclaw memory forget` finds a session's files by it.
        session = {key: (self._record(path) or {}).get(key) for key in ("sessionId", "sessionKey")}
        try:
            if _as_text(before) == _as_text(after):
                yield
                return
            with self._tool.writing({"path": path, "before": _as_text(before), "after": _as_text(after), **session}):
                self.refresh()
                if self.trust(path, after) != "trusted":
                    raise Skip("OpenClaw did not record the change as trusted; if the agent was writing, run again")
                yield
        finally:
            self.refresh()

    def close(self) -> None:
        if "_tool" in vars(self):
            self._tool.close()

    @cached_property
    def _tool(self) -> write_tool.WriteTool:
        return write_tool.WriteTool(self._root, self._state, self._database, self._environ)

    def _is_file(self, path: str) -> bool:
        return os.path.isfile(portable.join(self._root, path))

    def _record(self, path: str) -> dict[str, Any] | None:
        """None if there is none, and empty if it does not parse."""
        row = self._read_rows().get(f"{self._key}:{_sha256(os.fsencode(path))}")
        try:
            record = None if row is None else json.loads(row)
        except (TypeError, ValueError):
            return {}
        return record if row is None or isinstance(record, dict) else {}

    def _read_rows(self) -> dict[str, Any]:
        if self._rows is None:
            rows, self._problem = database.select(
                self._database, "plugin_state_entries", "entry_key, value_json", _OF_WORKSPACE, f"{self._key}:%"
            )
            self._rows = dict(rows)
        return self._rows


def find_records(
    root: Path, states: Sequence[str], settings: Mapping[str, Any], environ: Mapping[str, str]
) -> OpenClawRecords:
    """The first database that knows this workspace. Records outlive the config entry that named it."""
    found = [OpenClawRecords(root, it, environ, _has_memory_plugin(settings)) for it in states]
    return next((it for it in found if found[1:] and it._read_rows()), found[0])


def _has_memory_plugin(settings: Mapping[str, Any]) -> bool:
    """Without one, OpenClaw still keeps its records, but loads every file."""
    plugins = setting(settings, "plugins")
    name = str(setting(plugins, "slots", "memory") or "memory-core")
    is_off = setting(plugins, "enabled") is False or setting(plugins, "entries", name, "enabled") is False
    return not is_off and name != "none" and name not in texts(setting(plugins, "deny"))


def _as_text(content: bytes) -> str:
    """OpenClaw hashes a file as it reads it: as UTF-8, with a BOM kept and bad bytes replaced."""
    return content.decode(errors="replace")


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
