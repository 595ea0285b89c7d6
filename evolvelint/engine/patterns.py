"""Paths written as in .gitignore."""

from __future__ import annotations

from collections.abc import Iterable

from pathspec import GitIgnoreSpec


def compiled(lines: Iterable[str]) -> GitIgnoreSpec:
    """Raises `ValueError` at a malformed pattern."""
    return GitIgnoreSpec.from_lines(lines)
