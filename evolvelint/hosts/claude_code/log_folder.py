"""The folder in which Claude Code keeps a project's session logs and memory."""

from __future__ import annotations

import os
import re
from pathlib import Path

from evolvelint import portable
from evolvelint.hosts.base import Host
from evolvelint.hosts.claude_code.settings import config_folder

_LONGEST_NAME = 200  # a longer one is cut, and gets a hash at its end


def dashed(path: str) -> str:
    """The host replaces UTF-16 units, so a character that takes two gives two dashes."""
    return re.sub(r"[^A-Za-z0-9]", lambda found: "--" if found[0] > "\uffff" else "-", path)


def kept_for(host: Host, project: str) -> list[Path]:
    """The folders in `projects/` that may be those of the project at this absolute path."""
    if not (config := config_folder(host)):
        return []
    projects, name = host.workspace.root / config / "projects", dashed(project)
    return list(projects.glob(f"{name[:_LONGEST_NAME]}-*")) if len(name) > _LONGEST_NAME else [projects / name]


def log_folders(host: Host) -> list[str]:
    return [str(it) for it in kept_for(host, portable.realpath(host.workspace.root)) if os.path.isdir(it)]
