"""The memory files that are due for the archive."""

from __future__ import annotations

from contextlib import suppress
from datetime import date

from evolvelint.model import Skip
from evolvelint.subjects.memory.files import Memory, MemoryFile
from evolvelint.subjects.memory.upkeep.typed import expiry, is_permanent, last_used

__all__ = ["expired_paths", "least_recently_used", "old_daily_notes"]


def old_daily_notes(memory: Memory, today: date, keep_days: int) -> list[tuple[MemoryFile, int]]:
    """Each with its age in days."""
    ages = ((file, (today - day).days) for file in memory.asked_about if file.kind == "daily" and (day := file.day))
    return [(file, age) for file, age in ages if age > max(keep_days, 0)]


def expired_paths(memory: Memory, today: date) -> list[str]:
    paths = []
    for file in memory.asked_about:
        with suppress(Skip):
            if (found := expiry(file)) and found[1] < today:
                paths.append(file.path)
    return paths


def least_recently_used(memory: Memory) -> list[MemoryFile]:
    """The memories that may be archived, oldest first. Never topic files split off MEMORY.md, or a README."""
    own = (file for file in memory.asked_about if file.kind in ("typed", "note") and file.folder != memory.topics)
    return sorted((file for file in own if not (is_permanent(file) or file.is_about_folder)), key=last_used)
