"""Whether dreaming is in use in a workspace, and what stops it from promoting notes into MEMORY.md."""

from __future__ import annotations

import re
from collections.abc import Iterator

from evolvelint.engine.workspace import Workspace
from evolvelint.formats.document import utf16_units
from evolvelint.formats.dreaming_marks import PROMOTED_HEADING, PROMOTION_MARKER
from evolvelint.hosts.base import Budget, Host
from evolvelint.hosts.openclaw.config import setting
from evolvelint.model import Finding

RECALL_STORE = "memory/.dreams/short-term-recall.json"
# Releases that kept the store in this file stopped reading it at this size; later ones migrate it to SQLite.
_RECALL_STORE_BYTES = 16 << 20
_STORE_WARNING_SHARE = 0.75
_TRACES = ("DREAMS.md", "dreams.md", "memory/.dreams")
_MAKE_ROOM = "move sections that are seldom needed to files of their own, and leave a link to each"
_SWITCH = ("plugins", "entries", "memory-core", "config", "dreaming", "enabled")


def warnings(host: Host) -> Iterator[Finding]:
    workspace = host.workspace
    if workspace.in_scope("MEMORY.md") and (memory := host.memory_limit()):
        room = promotion_room(host, workspace.read(memory.path).text)
        if room and room.size > room.limit:
            message = (
                f"Dreaming can promote nothing into this file: {room.size:,} characters that it cannot evict, "
                f"and its budget is {room.limit:,}"
            )
            yield _warning(host, memory.path, room, message, _MAKE_ROOM)
    if (store := recall_store(workspace)) and store.size >= store.limit * _STORE_WARNING_SHARE:
        message = (
            f"Dreaming's recall store is {store.size:,} bytes, and promotion fails past {store.limit:,} "
            f"in {host.title} releases that still use this file"
        )
        advice = f"update {host.title} and run `openclaw doctor --fix`, which moves the store into its database"
        yield _warning(host, RECALL_STORE, store, message, advice)


def promotion_room(host: Host, text: str) -> Budget | None:
    """The text that dreaming cannot evict, against its budget; None where nothing shows that dreaming runs."""
    enabled = setting(getattr(host, "settings", None), *_SWITCH)
    # It is on by default, but many workspaces were last used by a release without it.
    traces = (
        PROMOTION_MARKER in text
        or (" Memory (" in text and re.search(PROMOTED_HEADING, text))
        or any(map(host.workspace.exists, _TRACES))
        or host.workspace.entries("memory/dreaming").keys() - {"verify"}  # that folder is ours
    )
    if enabled is False or not (enabled or traces):
        return None
    kept = "".join(section for section in re.split(r"(?m)^(?=##? )", text) if not _is_evictable(section))
    return Budget("dreaming", utf16_units(kept.rstrip()), host.limit("promotion_max_chars"))


def recall_store(workspace: Workspace) -> Budget | None:
    status = workspace.stat(RECALL_STORE)
    return Budget("recall-store", status.st_size, _RECALL_STORE_BYTES, "bytes") if status else None


def _warning(host: Host, path: str, budget: Budget, message: str, proposal: str) -> Finding:
    data = {"cause": budget.name, "size": budget.size, "limit": budget.limit, "unit": budget.unit}
    return Finding(path, message, severity="warning", hosts=[host.name], data=data, proposal=proposal)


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
