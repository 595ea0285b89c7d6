"""Typed memories: which files are held to the convention, and what their frontmatter says."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date, timedelta
from typing import TYPE_CHECKING

from evolvelint.formats import dates, frontmatter_repair
from evolvelint.model import Skip
from evolvelint.subjects.memory.files import TYPES, Memory, MemoryFile
from evolvelint.subjects.memory.upkeep.text import utf8

if TYPE_CHECKING:
    from evolvelint.formats.frontmatter_entries import Fault

__all__ = ["expiry", "missing_fields", "syntax_fault", "topics_among"]

_USED = ("last_accessed", "last_used", "accessed", "updated", "modified", "created")
_VAULT_NOTES = 50


def field_date(file: MemoryFile, key: str) -> date | None:
    value = file.field(key)
    return None if value is None else dates.as_date(value)


def syntax_fault(file: MemoryFile) -> Fault | None:
    """The first thing that keeps its frontmatter from being read. Having none at all is not one."""
    if file.frontmatter.state == "ok":
        return None
    return next(
        (fault for fault in file.document.parsed(frontmatter_repair.find_faults) if fault.kind != "absent"), None
    )


def missing_fields(file: MemoryFile) -> list[str]:
    required = ["name", "description", "type", *(["created"] if file.folder_type else [])]
    return [key for key in required if file.field(key) is None]


def type_in_path(file: MemoryFile) -> str | None:
    """The type that its folder gives it, or a name such as `feedback_tone.md`."""
    prefix = file.name.replace("-", "_").partition("_")[0]
    return file.folder_type or (prefix if prefix in TYPES else None)


def type_of(file: MemoryFile) -> str | None:
    return str(file.field("type") or "") or type_in_path(file)


def is_permanent(file: MemoryFile) -> bool:
    return "user" in (file.folder_type, type_of(file))


def topics_among(memory: Memory, files: Sequence[MemoryFile]) -> list[MemoryFile]:
    """The typed memories. In a folder that is mostly a person's own notes, only those that claim a known type."""
    typed = [file for file in files if file.kind == "typed" and not _is_merely_filed(file)]
    claiming = [file for file in typed if type_in_path(file) or type_of(file) in TYPES]
    if len(claiming) == len(typed):
        return typed
    kinds = [file.kind for file in memory.files]
    return claiming if kinds.count("note") > max(kinds.count("typed"), _VAULT_NOTES) else typed


def _is_merely_filed(file: MemoryFile) -> bool:
    """Whether it lies in, say, a `reference/` that is just a folder."""
    depth = file.memory.inside(file.path).count("/")
    return (depth > 1 or bool(file.folder_type and file.frontmatter.state == "absent")) and not file.memory.typed_layout


def expiry(file: MemoryFile) -> tuple[str, date] | None:
    """The key that ends the memory's life, and its last day. Raises `Skip` where that cannot be read."""
    data = utf8(file.document) if file.kind in ("typed", "note") else b""
    if not data.startswith(b"---") or not (b"expires" in data or b"ttl_days" in data) or is_permanent(file):
        return None
    if str(file.field("expires")).lower() not in ("none", "never", "false", "permanent"):
        if day := field_date(file, "expires"):
            return "expires", day
        raise Skip("`expires` is not a full date such as 2026-03-05")
    days = str(file.field("ttl_days"))
    if days.lower() in ("none", "never", "false", "permanent", "0", "-1"):
        return None
    if not re.fullmatch(r"[0-9]+(\.0*)?", days):
        raise Skip("`ttl_days` is not a number of days")
    starts = [day for key in ("created", "updated", "modified") if (day := field_date(file, key))]
    if not starts:
        raise Skip("`ttl_days` has no `created` date to count from")
    return "ttl_days", max(starts) + timedelta(min(float(days), (date.max - max(starts)).days))


def last_used(file: MemoryFile) -> float:
    """The latest day in its frontmatter, or else when the file was written, in days from year 1."""
    if days := [day for key in _USED if (day := field_date(file, key))]:
        return max(days).toordinal()
    status = file.memory.workspace.stat(file.path)
    return date(1970, 1, 1).toordinal() + (status.st_mtime / 86_400 if status else 0)
