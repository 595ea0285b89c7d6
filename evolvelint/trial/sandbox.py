"""One command in bubblewrap: no network, no home, and nothing to write but a copy of the workspace."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from evolvelint.model import UsageError
from evolvelint.trial.checks import PYTHON_TESTS

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")
_SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
_ISOLATION = ("--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent", "--new-session")
_MOST_PROCESSES = 256
_LARGEST_FILE_MB = 256
_OUTPUT_TAIL_BYTES = 4000
_POLL_SECONDS = 0.05
_INSTALL = "install it with `apt install bubblewrap` or `dnf install bubblewrap`; it needs Linux"


class Limits(NamedTuple):
    seconds: int = 60
    memory_mb: int = 1024


class Outcome(NamedTuple):
    failure: str | None
    output: str


class Sandbox:
    """Shows `copy` at the workspace's own `root`, so that a skill's absolute paths lead into the copy too."""

    def __init__(self, root: Path, copy: Path, temp: Path, limits: Limits) -> None:
        # A relative entry of PATH would let the draft bring a "bubblewrap" of its own.
        folders = [it for it in os.get_exec_path() if os.path.isabs(it) and not Path(it).resolve().is_relative_to(root)]
        if not (program := shutil.which("bwrap", path=os.pathsep.join(folders))):
            raise UsageError(f"a trial runs only in a sandbox, and bubblewrap is not installed: {_INSTALL}")
        self._limits, self._root = limits, root
        runner = Path(__file__).parents[1] / "data" / "python_tests.py.txt"
        home = os.path.realpath(os.path.expanduser("~"))
        self._prefix = [
            *(program, *_ISOLATION),
            *(word for path in _SYSTEM for word in ("--ro-bind-try", path, path)),
            *(("--tmpfs", home) if home.startswith("/usr/") else ()),
            *("--proc", "/proc", "--dev", "/dev", "--bind", str(temp), "/dev/shm", "--remount-ro", "/dev"),
            *("--bind", str(temp), "/tmp", "--bind", str(copy), str(root)),
            *("--ro-bind", str(runner), PYTHON_TESTS, "--remount-ro", "/"),
        ]

    def prove(self) -> None:
        """Refuse here, so that a sandbox that cannot start is not counted as the skill's failure."""
        if (outcome := self.run(["true"], self._root)).failure:
            why = outcome.output.strip().rpartition("\n")[2] or outcome.failure
            raise UsageError(f"a trial runs only in a sandbox, and bubblewrap cannot start one here: {why}")

    def run(self, command: Sequence[str], folder: Path) -> Outcome:
        # The kernel stops one process that is too large. `_watch` stops many that are so together.
        limited = f'ulimit -d {self._limits.memory_mb << 10} && ulimit -f {_LARGEST_FILE_MB << 11} && exec "$@"'
        environ = {"PATH": _SYSTEM_PATH, "HOME": "/tmp", "LANG": "C.UTF-8", "PYTHONDONTWRITEBYTECODE": "1"}
        whole = [*self._prefix, "--chdir", str(folder), "--", "sh", "-c", limited, "sh", *command]
        with tempfile.TemporaryFile() as log:
            environ["WORKSPACE"] = str(self._root)
            with subprocess.Popen(whole, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=environ) as process:
                try:
                    failure = self._watch(process)
                finally:
                    process.kill()
            log.seek(start := max(log.seek(0, os.SEEK_END) - _OUTPUT_TAIL_BYTES, 0))
            output = log.read(_OUTPUT_TAIL_BYTES).decode(errors="replace")
        # A line that is cut at its start could hold the end of a credential, which masking would not recognise.
        return Outcome(failure, output.partition("\n")[2] if start else output)

    def _watch(self, process: subprocess.Popen[bytes]) -> str | None:
        deadline = time.monotonic() + self._limits.seconds
        while time.monotonic() < deadline:
            with suppress(subprocess.TimeoutExpired):
                return f"exit status {status}" if (status := process.wait(_POLL_SECONDS)) else None
            sizes = _resident_bytes(process.pid)
            if len(sizes) > _MOST_PROCESSES:
                return f"it started over {_MOST_PROCESSES} processes"
            if sum(sizes) > self._limits.memory_mb << 20:
                return f"it used over {self._limits.memory_mb:,} MB of memory"
        return f"it was stopped after {self._limits.seconds:,} s"


def _resident_bytes(pid: int) -> list[int]:
    """The memory of a process and of each one below it."""
    children: dict[int, list[tuple[int, int]]] = {}
    for status in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError, IndexError):  # it has just ended
            fields = status.read_bytes().rpartition(b")")[2].split()
            children.setdefault(int(fields[1]), []).append((int(status.parent.name), int(fields[21])))
    found = [(pid, 0)]
    for parent, _ in found:
        found += children.pop(parent, [])
    return [pages * os.sysconf("SC_PAGE_SIZE") for _, pages in found]
