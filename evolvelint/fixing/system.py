"""The operating system's atomic renames, leases and locks."""

from __future__ import annotations

import ctypes
import errno
import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from evolvelint.model import UsageError

try:
    import fcntl
except ImportError:
    _IS_UNIX = False
else:
    _IS_UNIX = True
    # Loaded now, since any delay between our last look at a file and its swap gives a writer time to change it.
    _LIBC = ctypes.CDLL(None, use_errno=True)

_AT_CWD = -100
_COPYFILE_ACL, _COPYFILE_XATTR = 1, 4  # as copyfile(3) of macOS numbers them
_UNSUPPORTED = (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP)
LOCK_WAIT_SECONDS = 60.0
_NETWORK_FILE_SYSTEMS = (0x6969, 0xFF534D42, 0xFE534D42)  # NFS, CIFS and SMB2, as statfs(2) numbers them


class Locked(Exception):
    """Another evolvelint run holds the workspace."""


def require_unix(work: str = "changing files") -> None:
    """The journal's promises rest on locks, modes and renames of open files that Windows does not have."""
    if not _IS_UNIX:
        raise UsageError(f"{work} needs Linux, macOS or WSL, so nothing was changed; checks and --diff work here")


def _rename_with(source: str, target: str, linux_flag: int, macos_flag: int) -> bool:
    """False where the system or the file system has no such rename."""
    old, new = os.fsencode(source), os.fsencode(target)
    if hasattr(_LIBC, "renameat2"):
        result = _LIBC.renameat2(_AT_CWD, old, _AT_CWD, new, linux_flag)
    elif hasattr(_LIBC, "renamex_np"):
        result = _LIBC.renamex_np(old, new, macos_flag)
    else:
        return False
    if result and (number := ctypes.get_errno()) not in _UNSUPPORTED:
        raise OSError(number, os.strerror(number), target)
    return not result


def exchange(one: str, other: str) -> bool:
    """Swap two files atomically; False, with nothing changed, where that is not possible."""
    return _rename_with(one, other, linux_flag=2, macos_flag=2)


def rename_new(source: str, target: str) -> None:
    """Rename without overwriting. Never by hard link: OpenClaw refuses a file that has two."""
    case_only = source.lower() == target.lower() and not has_name(target)
    if case_only or not _rename_with(source, target, linux_flag=1, macos_flag=4):
        if not case_only and os.path.lexists(target):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), target)
        os.rename(source, target)


def has_name(path: str) -> bool:
    """Whether a file has exactly this name, on a file system that may ignore case."""
    return os.path.lexists(path) and os.path.basename(path) in os.listdir(os.path.dirname(path))


def has_writer(descriptor: int, patience: float = 0.0) -> bool | None:
    """Whether some process holds the file open for writing, after waiting so long; None where that cannot be known."""
    if sys.platform != "linux":
        return None
    deadline = time.monotonic() + patience
    while True:
        try:
            # A writer that opens the file during the lease signals us. SIGIO would kill us; SIGURG is ignored.
            fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        except BlockingIOError:
            if _file_system(descriptor) in _NETWORK_FILE_SYSTEMS:
                return None  # these refuse a lease whenever the server has not delegated the file to us
            if time.monotonic() >= deadline:
                return True
            time.sleep(0.002)
        except OSError:
            return None
        else:
            fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_UNLCK)
            return False


def _file_system(descriptor: int) -> int:
    statfs = (ctypes.c_ulong * 32)()  # the type is the first field
    _LIBC.fstatfs(descriptor, statfs)
    return int(statfs[0]) & 0xFFFFFFFF


def copy_extended_attributes(like: str, descriptor: int) -> None:
    """As many as we may set. One that is refused, such as a security label, does not stop the others."""
    if hasattr(os, "listxattr"):
        for name in os.listxattr(like):
            with suppress(OSError):
                os.setxattr(descriptor, name, os.getxattr(like, name))
    elif hasattr(_LIBC, "fcopyfile"):  # macOS, where Python has no calls for them
        with opened(like) as source:
            # Apart, so that an access list which is refused does not cost the attributes.
            for part in (_COPYFILE_XATTR, _COPYFILE_ACL):
                _LIBC.fcopyfile(source, descriptor, None, part)


def write_all(descriptor: int, data: bytes) -> None:
    view = memoryview(data)
    while view:
        view = view[os.write(descriptor, view) :]


def read_from(descriptor: int, offset: int = 0) -> bytes:
    chunks = []
    while chunk := os.pread(descriptor, 1 << 20, offset):
        chunks.append(chunk)
        offset += len(chunk)
    return b"".join(chunks)


@contextmanager
def opened(path: str, flags: int = os.O_RDONLY, mode: int = 0o600) -> Iterator[int]:
    """A descriptor for `path` itself, never for what a link there points to."""
    require_unix("the journal")
    descriptor = os.open(path, flags | os.O_NOFOLLOW | (0 if flags & os.O_WRONLY else os.O_NONBLOCK), mode)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def sync_folder(folder: str) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in _UNSUPPORTED:
            raise
    finally:
        os.close(descriptor)


@contextmanager
def workspace_lock(root: str, patience: float | None = None) -> Iterator[None]:
    """Keep other evolvelint runs out. The lock is on the folder itself, so it leaves no file and dies with us."""
    require_unix()
    descriptor = os.open(root, os.O_RDONLY)
    deadline = time.monotonic() + (LOCK_WAIT_SECONDS if patience is None else patience)
    try:
        while True:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    raise Locked("another evolvelint run is changing this workspace; try again when it ends") from None
                time.sleep(0.05)
                continue
            except OSError:
                pass  # some network file systems lock no folders; every write still checks the bytes first
            break
        yield
    finally:
        os.close(descriptor)
