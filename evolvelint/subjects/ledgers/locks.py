"""The framework's lock files: a sibling of the data file, created exclusively, that holds a process id."""

from __future__ import annotations

import os
import posixpath
import time
from contextlib import suppress

from evolvelint.model import Skip

STALE_SECONDS = 30
# The framework waits ten seconds, but its writers hold a lock for milliseconds, and a skipped fix loses nothing.
PATIENCE_SECONDS = 1.0
_POLL_SECONDS = 0.1


def locks_of(path: str) -> list[str]:
    """The name with its last suffix replaced. Later releases guard the quality store under a second name."""
    names = [f"{posixpath.splitext(path)[0]}.lock"]
    return [*names, f"{path}.lock"] if posixpath.basename(path) == "skill-quality.yaml" else names


class Locks:
    """The locks of one run, which waits `PATIENCE_SECONDS` in all. Leaving the `with` block releases them."""

    def __init__(self) -> None:
        self._held: dict[str, os.stat_result] = {}
        self._deadline = time.monotonic() + PATIENCE_SECONDS

    def __enter__(self) -> Locks:
        return self

    def __exit__(self, *exception: object) -> None:
        for place, ours in self._held.items():
            with suppress(OSError):
                # Another writer may have taken our lock for stale, and replaced it with its own.
                if _is_same(os.lstat(place), ours):
                    os.unlink(place)

    def guard(self, place: str, path: str) -> None:
        """Hold the locks of the file at the absolute `place`, or raise `Skip`, naming them after its `path`."""
        for lock, name in zip(locks_of(place), locks_of(path), strict=True):
            self._take(lock, name)

    def _take(self, place: str, name: str) -> None:
        while place not in self._held:
            try:
                self._create(place)
            except FileNotFoundError:
                return  # nobody can be writing in a folder that does not exist yet
            except FileExistsError:
                if _break_if_stale(place):
                    continue
                if time.monotonic() >= self._deadline:
                    raise Skip(f"another writer holds the lock {name}") from None
                time.sleep(_POLL_SECONDS)
            except OSError as error:
                raise Skip(f"the lock {name} cannot be made: {error.strerror}") from None

    def _create(self, place: str) -> None:
        # O_EXCL also refuses to follow a link.
        descriptor = os.open(place, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o666)
        try:
            os.write(descriptor, str(os.getpid()).encode())
        finally:
            self._held[place] = os.fstat(descriptor)
            os.close(descriptor)


def _is_same(one: os.stat_result, other: os.stat_result) -> bool:
    return os.path.samestat(one, other) and one.st_mtime_ns == other.st_mtime_ns


def _break_if_stale(place: str) -> bool:
    # By the real clock, whatever --now says: the other writer is running now.
    with suppress(OSError):
        status = os.lstat(place)
        # A lock holds a process id at most; anything larger is somebody's file, and nothing is ever deleted.
        if time.time() - status.st_mtime > STALE_SECONDS and status.st_size <= 256:
            os.unlink(place)
            return True
    return False
