"""Whether OpenClaw's dreaming is in use in a workspace, and what stops it."""

from __future__ import annotations

import re

from evolvelint.formats.document import utf16_units
from evolvelint.hosts.openclaw.config import setting
from evolvelint.subjects.memory.files import Memory
from evolvelint.subjects.memory.size import Gauge, MemorySize

__all__ = ["RECALL_STORE", "promotion_room", "recall_store"]

RECALL_STORE = "memory/.dreams/short-term-recall.json"
# Releases that kept the store in this file stopped reading it at this size; later ones migrate it to SQLite.
_RECALL_STORE_BYTES = 16 << 20
_TRACES = ("DREAMS.md", "dreams.md", "memory/.dreams", "memory/dreaming")
PROMOTED = r"## (?:Promoted From Short-Term Memory|Consolidated Memory) \(\d{4}-\d\d-\d\d\)"
PROMOTION_MARKER = "<!-- openclaw-memory-promotion:"


def promotion_room(size: MemorySize) -> Gauge | None:
    """The text that dreaming cannot evict, against its budget; None where nothing shows that dreaming runs."""
    host, text = size.host, size.file.document.text
    if not host or "promotion_max_chars" not in host.limits:
        return None
    switch = ("plugins", "entries", "memory-core", "config", "dreaming", "enabled")
    enabled = setting(getattr(host, "settings", None), *switch)
    # It is on by default, but many workspaces were last used by a release without it.
    traces = (
        PROMOTION_MARKER in text
        or (" Memory (" in text and re.search(PROMOTED, text))
        or any(map(host.workspace.exists, _TRACES))
    )
    if enabled is False or not (enabled or traces):
        return None
    kept = "".join(section for section in re.split(r"(?m)^(?=##? )", text) if not _is_evictable(section))
    return Gauge(utf16_units(kept.rstrip()), host.limit("promotion_max_chars"), "characters")


def recall_store(memory: Memory) -> Gauge | None:
    status = memory.workspace.stat(RECALL_STORE)
    return Gauge(status.st_size, _RECALL_STORE_BYTES, "bytes") if status else None


def _is_evictable(section: str) -> bool:
    """Whether it is a promotion made of nothing but markers, each with its one-line bullet."""
    # OpenClaw never evicts a "Consolidated Memory" section, though dreaming wrote that too.
    if not re.match(r"## Promoted From Short-Term Memory \([^)\n]+\)\s*?(?:\n|\Z)", section):
        return False
    lines = [line for line in map(str.rstrip, section.split("\n")[1:]) if line]
    return all(
        line.startswith(("<!-- openclaw-memory-", "### Global", "### Project: "))
        or (line.startswith("- ") and above.startswith(PROMOTION_MARKER))
        for above, line in zip(["", *lines], lines, strict=False)
    )
