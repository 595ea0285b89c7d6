"""Adding to a log in the workspace that no undo takes back."""

from __future__ import annotations

import os
import stat
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from evolvelint.fixing import ownership, system
from evolvelint.fixing.draft import Refused
from evolvelint.fixing.guard import Guard
from evolvelint.fixing.trust import Change


def append_to_log(guard: Guard, path: str, text: str, sources: Sequence[os.stat_result] = ()) -> None:
    """Append in one write, so that no other writer's line is split. Raises `Refused` or `OSError`.

    The log is first made no more readable than `sources`, the files that the text tells about.
    """
    target = guard.writable(path)
    try:
        guard.trust.prepare(path)
        _append(guard, path, target, text.encode(errors="replace"), sources)
    finally:
        guard.trust.close()


def _append(guard: Guard, path: str, target: str, data: bytes, sources: Sequence[os.stat_result]) -> None:
    for folder in reversed(list(takewhile(lambda place: not place.exists(), Path(target).parents))):
        ownership.make_folder(str(folder), str(folder.parent))
    is_new = not os.path.lexists(target)
    with system.opened(target, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o666) as log:
        if is_new:
            ownership.follow_folder(target, os.path.dirname(target))
        _keep_private(log, sources)
        before = system.read_from(log)
        gap = b"\n" if before and not before.endswith(b"\n") else b""
        with guard.trust.recording(Change(path, before, before + gap + data)):
            system.write_all(log, gap + data)


def _keep_private(log: int, sources: Sequence[os.stat_result]) -> None:
    status = os.fstat(log)
    if (mode := ownership.mode_as_private_as(status, sources)) != stat.S_IMODE(status.st_mode):
        try:
            os.fchmod(log, mode)
        except PermissionError:
            raise Refused(f"more users can read it than the files that it tells about; chmod it to {mode:o}") from None
