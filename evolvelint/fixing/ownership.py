"""Whoever runs a fix, the agent can still read and change what it leaves."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable
from contextlib import suppress

from evolvelint.fixing import system


def copy_attributes(like: str, descriptor: int) -> None:
    """Give an open file the owner, group, mode and extended attributes of `like`, as far as we may."""
    status = os.stat(like)
    _take_owner(descriptor, status)
    with suppress(PermissionError):  # a file system without modes
        os.fchmod(descriptor, stat.S_IMODE(status.st_mode) & 0o777)
    with suppress(OSError):
        system.copy_extended_attributes(like, descriptor)


def follow_folder(path: str, folder: str) -> None:
    """Give a new file or folder the owner of `folder`, and open it to a group that may write there."""
    with suppress(OSError), system.opened(path) as descriptor:
        parent, mode = os.stat(folder), os.fstat(descriptor).st_mode
        _take_owner(descriptor, parent)
        if parent.st_mode & stat.S_IWGRP and os.fstat(descriptor).st_gid == parent.st_gid:
            os.fchmod(descriptor, stat.S_IMODE(mode) | (0o070 if stat.S_ISDIR(mode) else 0o060))


def close_to_others(path: str) -> None:
    with suppress(PermissionError), system.opened(path) as descriptor:  # a file system without modes
        os.fchmod(descriptor, 0o600)


def make_folder(folder: str, like: str) -> None:
    """Create a folder with the owner, group and mode of the folder `like`, whatever our umask."""
    status = os.stat(like)
    mode = stat.S_IMODE(status.st_mode) | 0o700
    os.makedirs(folder, mode, exist_ok=True)
    with suppress(OSError), system.opened(folder) as descriptor:
        _take_owner(descriptor, status)
        os.fchmod(descriptor, mode | os.fstat(descriptor).st_mode & stat.S_ISGID)


def mode_as_private_as(status: os.stat_result, sources: Iterable[os.stat_result]) -> int:
    """A file's mode, without the rights of anyone who may not read each of `sources`."""
    mode = stat.S_IMODE(status.st_mode)
    for source in sources:
        if not source.st_mode & stat.S_IROTH:
            same_group = source.st_mode & stat.S_IRGRP and source.st_gid == status.st_gid
            mode &= ~stat.S_IRWXO if same_group else ~(stat.S_IRWXG | stat.S_IRWXO)
    return mode


def _take_owner(descriptor: int, like: os.stat_result) -> None:
    # Two calls, since a member of the group may set the group but only root may set the owner.
    for owner, group in ((-1, like.st_gid), (like.st_uid, -1)):
        with suppress(OSError):
            os.fchown(descriptor, owner, group)
