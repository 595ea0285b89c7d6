"""Adding to a log in the workspace that no undo takes back."""

from __future__ import annotations

import os
from itertools import takewhile
from pathlib import Path

from evolvelint.fixing import ownership, system
from evolvelint.fixing.guard import Guard


def append_to_log(guard: Guard, path: str, text: str) -> None:
    """Append in one write, so that no other writer's line is split. Raises `Refused` or `OSError`."""
    target = guard.writable(path)
    for folder in reversed(list(takewhile(lambda place: not place.exists(), Path(target).parents))):
        ownership.make_folder(str(folder), str(folder.parent))
    is_new = not os.path.lexists(target)
    with system.opened(target, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o666) as log:
        if is_new:
            ownership.follow_folder(target, os.path.dirname(target))
        size = os.fstat(log).st_size
        gap = b"\n" if size and os.pread(log, 1, size - 1) != b"\n" else b""
        system.write_all(log, gap + text.encode(errors="replace"))
