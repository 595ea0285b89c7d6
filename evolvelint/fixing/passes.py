"""Where the previous unattended pass stood in git, so that the next one looks at every commit since."""

from __future__ import annotations

import hashlib
import json
import os
import re
import tempfile
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from evolvelint.engine.git import Git
from evolvelint.engine.workspace import Workspace

_VERSION = 1


def previous_pass(workspace: Workspace, git: Git, logs: str, *, home: bool) -> str | None:
    """As `--since` takes it: the commit or, if history was rewritten, the time. None if nothing is new since.

    Without a record, or leave to read the `home`, the last write to the log in the folder `logs` gives the time.
    """
    if not git.available or not (head := _head(git)):
        return None
    with suppress(OSError, ValueError, LookupError, TypeError):
        record = json.loads(_place(workspace.root).read_bytes()) if home else {}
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
        place = _place(git.root)
        place.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=place.parent, delete=False) as file:
            json.dump({"version": _VERSION, "commit": head, "time": now.isoformat(timespec="seconds")}, file)
        os.replace(file.name, place)


def _head(git: Git) -> str:
    """Git keeps its first answer, so a commit made during the pass is left to the next."""
    return (git.run("rev-parse", "--verify", "--quiet", "HEAD^0") or b"").decode().strip()


def _place(root: Path) -> Path:
    home = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    name = hashlib.sha256(os.fsencode(os.path.realpath(root))).hexdigest()[:32]
    return Path(home, "evolvelint", "passes", f"{name}.json")
