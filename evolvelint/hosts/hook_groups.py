"""The layout in which several hosts list their hooks: by event, and there in groups that share a matcher."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any


def listed_hooks(settings: object) -> Iterator[tuple[str, tuple[str | int, ...], dict[str, Any], dict[str, Any]]]:
    """Each hook's event, keys, group and own fields. Whatever has the wrong shape is passed over."""
    events = settings.get("hooks") if isinstance(settings, dict) else None
    for event, groups in events.items() if isinstance(events, dict) else ():
        for at, group in _objects(groups):
            for index, fields in _objects(group.get("hooks")):
                yield event, ("hooks", event, at, "hooks", index), group, fields


def _objects(items: object) -> list[tuple[int, dict[str, Any]]]:
    return [(at, it) for at, it in enumerate(items) if isinstance(it, dict)] if isinstance(items, list) else []
