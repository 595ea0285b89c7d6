"""Recognising a folder that holds a backup copy of a workspace."""

from __future__ import annotations

import re
from collections.abc import Container

_CORE_FILES = ("SOUL.md", "MEMORY.md", "AGENTS.md", "IDENTITY.md", "USER.md")
_BACKUP_NAME = r"(?i)backup|备份|snapshot|(?<![a-z])(bak|old|copy)(?![a-z])"


def is_backup_copy(folder: str, names: Container[str]) -> bool:
    if "SOUL.md" not in names and "MEMORY.md" not in names:
        return False
    return sum(name in names for name in _CORE_FILES) > 1 and bool(re.search(_BACKUP_NAME, folder))
