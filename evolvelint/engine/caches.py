"""Where copies of a workspace's text are cached. They lie outside the workspace, and can be erased at any time."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from evolvelint.engine.own_files import cache_home, key_of

# Names the workspace and each folder outside it whose text the cache holds, with a NUL between them.
_SOURCES = "sources"


def open_cache(root: Path, environ: Mapping[str, str], outside: Iterable[Path] = ()) -> Path | None:
    """The workspace's cache folder, made if need be and private to the user. None if there can be none."""
    if not (home := cache_home(environ)):
        return None
    folder = home / "workspaces" / _name_for(root)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        known = _sources_of(folder)
        if added := [it for it in dict.fromkeys(map(os.path.realpath, (root, *outside))) if it not in known]:
            (folder / _SOURCES).write_bytes(b"\0".join(map(os.fsencode, known + added)))
    except OSError:
        return None
    return folder


def cache_paths(root: Path, environ: Mapping[str, str], outside: Iterable[Path] = ()) -> list[Path]:
    """Every cache folder that may hold text of this workspace, or of the memory folders `outside` it.

    That includes the cache of a workspace which is gone, because it may be this one under an earlier name.
    """
    home = cache_home(environ)
    ours = [Path(os.path.realpath(it)) for it in (root, *outside)]

    def may_hold(folder: Path) -> bool:
        sources = [Path(it) for it in _sources_of(folder)]
        overlaps = any(it.is_relative_to(own) or own.is_relative_to(it) for it in sources for own in ours)
        return overlaps or folder.name == _name_for(root) or not (sources and os.path.exists(sources[0]))

    return sorted(filter(may_hold, home.glob("workspaces/*"))) if home else []


def _name_for(root: Path) -> str:
    return key_of(root)[:16]


def _sources_of(folder: Path) -> list[str]:
    try:
        return [os.fsdecode(it) for it in (folder / _SOURCES).read_bytes().split(b"\0") if it]
    except OSError:
        return []
