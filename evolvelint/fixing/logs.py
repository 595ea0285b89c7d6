"""Adding to a log in the workspace that no undo takes back."""

from __future__ import annotations

import os
from itertools import takewhile
from pathlib import Path

from evolvelint.fixing import system
from evolvelint.fixing.guard import Guard


def append_to_log(guard: Guard, path: str, text: str) -> None:
    """Append in one write, so that no other writer's line is split. Raises `Refused` or `OSError`."""
    target = guard.writable(path)
    missing = list(takewhile(lambda place: not place.exists(), (Path(target), *Path(target).parents)))
    os.makedirs(os.path.dirname(target), exist_ok=True)
    with system.opened(target, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o666) as log:
        size = os.fstat(log).st_size
        gap = b"\n" if size and os.pread(log, 1, size - 1) != b"\n" else b""
        system.write_all(log, gap + text.encode(errors="replace"))
    for place in missing:
        system.give_away(str(place), str(missing[-1].parent))
