"""The folder in which Claude Code keeps a project's session logs."""

from __future__ import annotations

import os
import re

from evolvelint import portable
from evolvelint.hosts.base import Host
from evolvelint.hosts.claude_code.settings import config_folder

_LONGEST_NAME = 200  # a longer one is cut, and gets a hash at its end


def dashed(path: str) -> str:
    """The host replaces UTF-16 units, so a character that takes two gives two dashes."""
    return re.sub(r"[^A-Za-z0-9]", lambda found: "--" if found[0] > "\uffff" else "-", path)


def log_folders(host: Host) -> list[str]:
    if not (config := config_folder(host)):
        return []
    projects, name = host.workspace.root / config / "projects", dashed(portable.realpath(host.workspace.root))
    folders = projects.glob(f"{name[:_LONGEST_NAME]}-*") if len(name) > _LONGEST_NAME else [projects / name]
    return [str(it) for it in folders if os.path.isdir(it)]
