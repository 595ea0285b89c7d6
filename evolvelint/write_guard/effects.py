"""What a tool call would do to files, and the look at the disk that it takes to know."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from evolvelint import portable
from evolvelint.engine import disk

# `rm -r /` must not make the agent wait. The nearest files come first, and core files lie near the top.
MAX_ENTRIES_LISTED = 20_000
_NOT_ENTERED = frozenset({".git", "node_modules", ".venv", "__pycache__"})

# Text that is worked out only if it matters. None: it cannot be known without running something.
Text = Callable[[], str | None]


def known(text: str | None) -> Text:
    return lambda: text


def unknown() -> None:
    return None


class Effect(NamedTuple):
    """A change to one absolute path.

    "replace" leaves `content` there, "edit" changes an unknown part in place, and "delete" with a `destination` moves.
    """

    kind: Literal["delete", "replace", "edit", "append"]
    path: str
    content: Text = unknown
    destination: str | None = None
    is_copy: bool = False  # `content` is that of another file


def text_of(path: str) -> str | None:
    """A file's text; None if it is missing, unreadable or not a regular file."""
    if not os.path.isfile(path):
        return None
    document = disk.read_file(path)
    return document.text if document.readable else None


def below(folder: str) -> Iterator[os.DirEntry[str]]:
    """Everything in a folder, the nearest first. Links are not followed."""
    pending, left = deque([folder]), MAX_ENTRIES_LISTED
    while pending and left > 0:
        try:
            with os.scandir(pending.popleft()) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except (OSError, ValueError):
            continue
        left -= len(entries)
        yield from entries
        pending += [it.path for it in entries if it.name not in _NOT_ENTERED and it.is_dir(follow_symlinks=False)]


def files_at(path: str) -> list[str]:
    """A path, and the files that go with it if it is a folder."""
    if portable.islink(path) or not os.path.isdir(path):
        return [path]
    return [path, *(entry.path for entry in below(path) if not entry.is_dir(follow_symlinks=False))]
