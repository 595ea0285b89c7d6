"""Where evolvelint keeps its own files in the user's home, and how it writes one."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

from evolvelint import portable


def cache_home(environ: Mapping[str, str]) -> Path | None:
    """The folder of all our caches. None without a home, as under `--no-home`."""
    if os.path.isabs(base := environ.get("XDG_CACHE_HOME", "")):
        return Path(base, "evolvelint")
    return Path(home, ".cache", "evolvelint") if (home := portable.home_in(environ)) else None


def state_file(folder: str, root: Path) -> Path:
    """A record about the workspace at `root` that must outlast a checkout there, and a cleared cache."""
    base = os.environ.get("XDG_STATE_HOME", "")
    base = base if os.path.isabs(base) else portable.expanduser("~/.local/state")
    return Path(base, "evolvelint", folder, f"{key_of(root)[:32]}.json")


def key_of(root: Path) -> str:
    return hashlib.sha256(os.fsencode(portable.realpath(root))).hexdigest()


def replace_whole(path: Path, data: bytes) -> None:
    """Only the user can read the file, and nobody finds it half written. Raises `OSError`."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    staged = path.with_name(f"{path.name}.{os.urandom(8).hex()}")
    staged.touch(mode=0o600, exist_ok=False)
    staged.write_bytes(data)
    staged.replace(path)
