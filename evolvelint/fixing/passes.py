"""Where the previous unattended pass stood in git, so that the next one looks at every commit since."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from datetime import UTC, datetime

from evolvelint.engine.git import Git
from evolvelint.engine.own_files import replace_whole, state_file
from evolvelint.engine.workspace import Workspace

_FOLDER = "passes"
_VERSION = 1


def previous_pass(workspace: Workspace, git: Git, logs: str, *, home: bool) -> str | None:
    """As `--since` takes it: the commit or, if history was rewritten, the time. None if nothing is new since.

    Without a record, or leave to read the `home`, the last write to the log in the folder `logs` gives the time.
    """
    if not git.available or not (head := _head(git)):
        return None
    with suppress(OSError, ValueError, LookupError, TypeError):
        record = json.loads(state_file(_FOLDER, workspace.root).read_bytes()) if home else {}
        if record["version"] == _VERSION and re.fullmatch("[0-9a-f]{40,64}", commit := record["commit"]):
            if commit == head:
                return None
            is_behind = Git(git.root).run("merge-base", "--is-ancestor", commit, head) is not None
            return commit[:12] if is_behind else datetime.fromisoformat(record["time"]).isoformat()
    written = [it.st_mtime for name in workspace.entries(logs) if (it := workspace.stat(f"{logs}/{name}"))]
    return datetime.fromtimestamp(max(written), UTC).isoformat(timespec="seconds") if written else None


def record_pass(git: Git, now: datetime) -> None:
    """Raises `OSError`. The record lies outside the workspace, where no checkout changes it."""
    if git.available and (head := _head(git)):
        record = {"version": _VERSION, "commit": head, "time": now.isoformat(timespec="seconds")}
        replace_whole(state_file(_FOLDER, git.root), json.dumps(record).encode())


def _head(git: Git) -> str:
    """Git keeps its first answer, so a commit made during the pass is left to the next."""
    return (git.run("rev-parse", "--verify", "--quiet", "HEAD^0") or b"").decode().strip()
