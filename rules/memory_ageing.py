"""Memory that has outlived its place."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime

from evolvelint import Config, Finding, rule
from evolvelint.subjects.memory.files import Memory, MemoryFile
from evolvelint.subjects.memory.upkeep import ageing
from evolvelint.subjects.memory.upkeep.typed import expiry
from evolvelint.subjects.memory.wording import counted


@rule("memory-daily-archive", severity="info")
def old_daily_note(memory: Memory, config: Config, now: datetime, *, keep_days: int = 30) -> Iterator[Finding]:
    """A daily note is older than `keep_days`.

    The typed layout keeps recent notes in `memory/` and the rest in `memory/archive/`, so the rule is on only
    there. Elsewhere, turn it on by selecting it by name or setting an option. A note's age comes from the date in
    its name. The fix moves the note, and links to it and from it follow. A note stays while a file that no fix
    may edit links to it: SOUL.md, today's note, or one already archived.
    """
    if "memory-daily-archive" in (*config.select, *config.rules) or memory.typed_layout:
        for file, age in ageing.old_daily_notes(memory, now.date(), keep_days):
            yield Finding(file, f"This daily note is older than {counted(keep_days, 'day')}", data={"age_days": age})


@rule("memory-expired", severity="warning")
def expired_memory(memory_file: MemoryFile, now: datetime) -> Iterator[Finding]:
    """A memory is past the date in its `expires`, or older than its `ttl_days`.

    No host reads these keys, so the agent goes on trusting the memory. It holds through its last day. `ttl_days`
    counts from the latest of `created`, `updated` and `modified`. A memory of `type: user` is permanent. The fix
    moves the file to `memory/archive/`, and links follow; to keep it, change the date.
    """
    if found := expiry(memory_file):
        key, last_day = found
        if last_day < now.date():
            yield Finding(
                memory_file.field_span(key),
                f"This memory expired on {last_day} by its `{key}`, and the agent still trusts it",
                data={"key": key, "expired": last_day.isoformat()},
            )


@rule("memory-capacity", severity="warning")
def over_capacity(memory: Memory, *, max_entries: int = 10_000) -> Iterator[Finding]:
    """Long-term memory holds more than `max_entries` files.

    The more there is, the less a search finds the right one. Daily notes and the archive do not count. The fix
    archives the memories that were used least recently, going by `last_accessed`, `last_used`, `accessed`,
    `updated`, `modified` and `created`, or else the file's time. A memory of `type: user` is permanent.
    """
    if not memory.is_asked_whole:
        return
    entries = [file for file in memory.files if file.kind in ("typed", "note")]
    if entries and len(entries) > max_entries:
        mains = [main for main in memory.mains if memory.workspace.in_scope(main.path)]
        yield Finding(
            (mains or entries)[0],
            f"Memory holds {counted(len(entries), 'entry')}, over the limit of {max_entries:,}",
            data={"entries": len(entries), "limit": max_entries},
            proposal="merge or archive what is no longer needed",
        )
