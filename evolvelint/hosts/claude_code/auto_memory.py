"""Where Claude Code keeps the memory of a project: in the user's home, under the path of its repository."""

from __future__ import annotations

import os
import re
from pathlib import Path

from evolvelint import portable
from evolvelint.hosts.base import Host
from evolvelint.hosts.claude_code.log_folder import kept_for
from evolvelint.hosts.claude_code.settings import config_folder, json_object, settings
from evolvelint.hosts.surroundings import project_above


def folders(host: Host) -> list[str]:
    if not (user := config_folder(host)):
        return []
    # A project's settings could name any folder at all, so only the user's own are followed.
    chosen = (json_object(host, f"{user}/settings.json") or {}).get("autoMemoryDirectory")
    if isinstance(chosen, str) and portable.text(chosen).startswith((*portable.ROOTS, "~/")):
        found = [Path(portable.home_in(host.environ) or "/", portable.text(chosen).removeprefix("~/"))]
    else:
        found = [it / "memory" for it in kept_for(host, _repository(host)) if os.path.exists(it / "memory")]
    return [portable.text(it) for it in found if len(found) == 1 and it.is_dir()]


def is_on(host: Host) -> bool:
    values = settings(host).values
    switch = {**host.environ, **values.get("env", {})}.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY")
    return values.get("autoMemoryEnabled") is not False and str(switch).lower() not in ("1", "true", "yes", "on")


def _repository(host: Host) -> str:
    """The worktrees of one repository share its memory."""
    workspace = host.workspace
    top = (project_above(workspace) or ["."])[-1]
    pointer = workspace.read(f"{top}/.git").text.strip() if workspace.is_file(f"{top}/.git") else ""
    main = re.fullmatch(r"gitdir: (.+)/\.git/worktrees/[^/]+", pointer)
    return portable.realpath(Path(workspace.root, top, main[1] if main else ""))
