"""The agent's first run. OpenClaw deletes BOOTSTRAP.md unread once a workspace looks set up."""

from __future__ import annotations

import os
import re
import unicodedata
from typing import TYPE_CHECKING, NamedTuple

from evolvelint import portable
from evolvelint.engine.workspace import Workspace
from evolvelint.formats.json5 import parse_json5
from evolvelint.hosts.openclaw import database
from evolvelint.hosts.openclaw.installation import database_file, state_folder

if TYPE_CHECKING:
    from evolvelint.hosts.openclaw.host import OpenClaw

_STATE_FILES = ("openclaw-workspace-state.json", ".openclaw/workspace-state.json")
# Set-up counts as finished when memory or a skill appears, a profile file leaves its template, or BOOTSTRAP.md goes.
_SIGNS_OF_SETUP = r"(?is)memory(/.*)?|skills/[^/]+/SKILL\.md|(MEMORY|SOUL|IDENTITY|USER|BOOTSTRAP)\.md"


class _Record(NamedTuple):
    began: bool = False
    ended: bool = False


def setup_is_pending(host: OpenClaw) -> bool:
    """Whether OpenClaw has recorded that set-up began and did not end, and nothing shows that the agent has lived."""
    return _looks_new(host.workspace) and _record(host) == _Record(began=True, ended=False)


def ends_first_run(host: OpenClaw, path: str) -> bool:
    """With no record to read, the first run is taken to be pending, since it cannot be had back."""
    return bool(re.fullmatch(_SIGNS_OF_SETUP, path)) and _looks_new(host.workspace) and not _record(host).ended


def _looks_new(workspace: Workspace) -> bool:
    entries = workspace.entries()
    if "openclaw" not in workspace.kinds or "BOOTSTRAP.md" not in entries or entries.keys() & {"MEMORY.md", "memory"}:
        return False
    folders = (name for name, kind in workspace.entries("skills").items() if kind == "folder")
    return not any(workspace.is_file(f"skills/{name}/SKILL.md") for name in folders)


def _record(host: OpenClaw) -> _Record:
    return _in_database(host) or _in_state_files(host.workspace)


def _in_database(host: OpenClaw) -> _Record | None:
    state = host.state or state_folder(host.environ)
    if not state or not os.path.isfile(path := database_file(state)):
        return None
    import hashlib  # slow to import

    key = hashlib.sha256(os.fsencode(unicodedata.normalize("NFC", portable.realpath(host.workspace.root)))).hexdigest()
    stamps = "bootstrap_seeded_at, setup_completed_at"
    rows = database.select(path, "workspace_setup_state", stamps, "workspace_key = ?", key).rows
    return _Record(*map(bool, rows[0])) if rows else None


def _in_state_files(workspace: Workspace) -> _Record:
    """Where earlier versions kept the record."""
    states = [parse_json5(workspace.read(path).text).value for path in _STATE_FILES if workspace.exists(path)]
    stamps = {key for state in states if isinstance(state, dict) for key, value in state.items() if value}
    return _Record("bootstrapSeededAt" in stamps, bool(stamps & {"setupCompletedAt", "onboardingCompletedAt"}))
