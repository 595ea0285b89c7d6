"""The plugins that installed distributions announce."""

from __future__ import annotations

from collections.abc import Callable
from importlib.metadata import entry_points


def entry_points_in(group: str) -> list[tuple[str, Callable[[], object]]]:
    """Each one's distribution, and a function that imports it."""
    found = sorted(entry_points(group=group), key=lambda entry: entry.name)
    return [(entry.dist.name if entry.dist else entry.name, entry.load) for entry in found]
