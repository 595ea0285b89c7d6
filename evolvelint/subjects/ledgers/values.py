"""Reading values that agents and scripts wrote in many spellings."""

from __future__ import annotations

import math
import re
from datetime import datetime, tzinfo
from typing import Any

from evolvelint.formats.english import counted

__all__ = ["counted", "mentions", "number", "timestamp"]

_LARGEST = 1e18  # no counter gets here, and sums of anything smaller stay finite


def number(value: Any) -> float | None:
    """A finite number, or one written as text. None for anything else, booleans included."""
    if isinstance(value, str):
        try:
            value = int(value) if value.strip().lstrip("+-").isdigit() else float(value)
        except ValueError:
            return None
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return value if abs(value) < _LARGEST and math.isfinite(value) else None


def moment(value: Any, zone: tzinfo | None) -> datetime | None:
    """An ISO date or time, in `zone`. A time without an offset is already there, and a bare date is midnight."""
    if not isinstance(value, str):
        return None
    text = value.strip().upper().replace("/", "-")
    for spelling in (text, text[:10]):
        try:
            found = datetime.fromisoformat(spelling)
            return found.astimezone(zone) if found.tzinfo else found.replace(tzinfo=zone)
        except (ValueError, OverflowError):
            continue
    return None


def timestamp(when: datetime) -> str:
    """The framework's spelling of a time: the writer's clock, to the second, with no offset."""
    return when.replace(tzinfo=None).isoformat(timespec="seconds")


def texts(value: Any) -> list[str]:
    """The strings in a list. One string stands for a list of one."""
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str) and item]


def mentions(text: str, name: str) -> bool:
    """Whether the name stands in the text, and not merely inside a longer one."""
    return name in text and bool(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text))
