"""Outlasting an edit tool that read a file just before we changed it, and is about to write that version back."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator

from evolvelint.fixing import system

_PAUSE_SECONDS = 0.1  # an edit tool writes a file back far sooner than this after reading it
_MOST_LOOKS = 20


def looks() -> Iterator[None]:
    """Pause before each look at the file, for long enough that a pending write has been made."""
    for _ in range(_MOST_LOOKS):
        time.sleep(_PAUSE_SECONDS)
        yield


def keep_appended(target: str, before: bytes, lines: bytes, is_busy: Callable[[int], bool | None]) -> None:
    """Append `lines` again if the file comes back as it was `before` them."""
    for _ in looks():
        try:
            with system.opened(target) as file:
                if is_busy(file) or os.fstat(file).st_nlink > 1:
                    return
                held = system.read_from(file)
            if not held.startswith(before) or not held.endswith(b"\n") or lines in held[len(before) :]:
                return
            with system.opened(target, os.O_WRONLY | os.O_APPEND) as file:
                system.write_all(file, lines)
                os.fsync(file)
        except FileNotFoundError:
            return
