"""Using a second processor: a forked copy finds out which of many subjects have nothing to report.

Only its yes or no comes back, so every finding is still made in this process, and losing the copy costs only time.
"""

from __future__ import annotations

import mmap
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TypeVar

T = TypeVar("T")


def has_second_processor() -> bool:
    # Forking is unsafe beside other threads, and beside macOS's system libraries.
    threading = sys.modules.get("threading")
    alone = threading is None or threading.active_count() == 1
    return sys.platform == "linux" and alone and len(os.sched_getaffinity(0)) > 1


@contextmanager
def screened(subjects: Sequence[T], is_quiet: Callable[[T], bool]) -> Iterator[Iterable[T]]:
    """The subjects in order, without those that the copy, working from the other end, has found quiet by then."""
    with mmap.mmap(-1, len(subjects)) as quiet:
        try:
            copy = os.fork()
        except OSError:
            copy = -1
        if copy == 0:
            try:
                for index in reversed(range(len(subjects))):
                    quiet[index] = is_quiet(subjects[index])
            finally:
                os._exit(0)
        try:
            yield (subject for index, subject in enumerate(subjects) if not quiet[index])
        finally:
            if copy > 0:
                os.kill(copy, signal.SIGKILL)
                with suppress(ChildProcessError):  # our parent may have set children to be reaped unasked
                    os.waitpid(copy, 0)
