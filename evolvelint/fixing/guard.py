"""Where writing is allowed. Asked while planning, and again just before each write."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable
from pathlib import Path

from evolvelint import portable
from evolvelint.fixing.draft import Refused
from evolvelint.fixing.trust import TrustKeeper

JOURNAL_FOLDER = ".evolvelint"


class Guard:
    def __init__(self, root: Path, allowed: Iterable[str | os.PathLike[str]] = ()) -> None:
        self.root = str(root)
        self.trust = TrustKeeper(self.root)
        self._bases = [self.root]
        for folder in allowed:
            self._bases += [portable.abspath(folder), portable.realpath(folder)]

    def locate(self, path: str) -> str:
        """The absolute place of `path`, which lies in an allowed folder and behind no link."""
        if "\0" in path:
            raise Refused("a path holds a NUL character")
        target = portable.normpath(portable.join(self.root, path))
        base = max((base for base in self._bases if target.startswith(base.rstrip("/") + "/")), key=len, default=None)
        if base is None:
            raise Refused(f"{path} is outside the workspace; allow its folder with --allow-write")
        parts = target[len(base) :].strip("/").split("/")
        if ".git" in target.lower().split("/") or JOURNAL_FOLDER in map(str.lower, parts):
            raise Refused(f"{path} is inside .git or {JOURNAL_FOLDER}")
        for part in parts:
            base = portable.join(base, part)
            if portable.islink(base):
                raise Refused(f"{path} is a symbolic link" if base == target else f"{path} lies behind a symbolic link")
        return target

    def writable(self, path: str) -> str:
        """`locate`, for a file that may be replaced. Permission bits are honoured even for root."""
        target = folder = self.locate(path)
        while not os.path.lexists(folder := os.path.dirname(folder)):
            pass
        if not os.path.isdir(folder):
            raise Refused(f"a file stands where the folder of {path} should be")
        if not _may_write(folder):
            raise Refused(f"the folder of {path} is read-only")
        if os.path.lexists(target):
            status = os.lstat(target)
            if not stat.S_ISREG(status.st_mode):
                raise Refused(f"{path} is not a regular file")
            if status.st_nlink > 1:
                raise Refused(f"{path} has a second hard link, which would keep the old content")
            if not _may_write(target):
                raise Refused(f"{path} is read-only")
        return target


def _may_write(target: str) -> bool:
    return bool(os.stat(target).st_mode & 0o222) and os.access(target, os.W_OK)
