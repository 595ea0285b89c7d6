"""Paths as text, written with `/` on every system, so that other code can split and compare them in one way.

On Windows an absolute path reads `C:/Users/ana`, which the system accepts too. Elsewhere these functions give what
those of `os.path` give. The guard imports this before each of the agent's tools, so it imports next to nothing.
"""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    AnyPath = str | os.PathLike[str]

IS_WINDOWS = os.path.sep == "\\"
_DRIVES = [f"{letter}:/" for capital in "ABCDEFGHIJKLMNOPQRSTUVWXYZ" for letter in (capital, capital.lower())]
# What an absolute path starts with.
ROOTS = ("/", *_DRIVES) if IS_WINDOWS else ("/",)
_JUNCTION = 0xA0000003  # IO_REPARSE_TAG_MOUNT_POINT


def text(path: "AnyPath") -> str:
    return os.fspath(path).replace("\\", "/") if IS_WINDOWS else os.fspath(path)


def join(first: "AnyPath", *others: "AnyPath") -> str:
    return text(os.path.join(first, *others))


def normpath(path: "AnyPath") -> str:
    return text(os.path.normpath(path))


def abspath(path: "AnyPath") -> str:
    return text(os.path.abspath(path))


def realpath(path: "AnyPath") -> str:
    return text(os.path.realpath(path))


def expanduser(path: "AnyPath") -> str:
    return text(os.path.expanduser(path))


def relpath(path: "AnyPath", start: "AnyPath" = ".") -> str:
    """No relative path leads to another drive, so such a path stays absolute."""
    try:
        return text(os.path.relpath(path, start))
    except ValueError:
        return abspath(path)


def from_shell(path: str) -> str:
    """Agents' commands run in Git Bash on Windows, which calls a drive `/c`."""
    is_drive = IS_WINDOWS and path[:1] == "/" and path[1:2].isalpha() and path[2:3] in ("", "/")
    return f"{path[1].upper()}:/{path[3:]}" if is_drive else path


def home_in(environ: "Mapping[str, str]") -> str:
    """The user's home folder; empty if there is none, as under `--no-home`."""
    return text((IS_WINDOWS and environ.get("USERPROFILE")) or environ.get("HOME", ""))


def islink(path: "AnyPath") -> bool:
    """A junction of Windows leads elsewhere as a symbolic link does, though `os.path.islink` denies it."""
    return os.path.islink(path) or is_junction(path)


def is_junction(path: "AnyPath") -> bool:
    try:
        return IS_WINDOWS and getattr(os.lstat(path), "st_reparse_tag", 0) == _JUNCTION
    except (OSError, ValueError):
        return False
