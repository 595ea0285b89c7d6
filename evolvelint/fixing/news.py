"""What a quiet pass has told its owner already, so that a fault which stays is told once."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from evolvelint.engine.caches import open_cache

_FILE = "told-1.json"  # the number is the format's version


def has_news(root: Path, faults: Iterable[object]) -> bool:
    """Whether one of `faults` was not there at the last call. Without a record, every one is new."""
    now = {hashlib.sha256(repr(fault).encode()).hexdigest()[:16] for fault in faults}
    told: set[str] = set()
    if folder := open_cache(root, os.environ):
        with suppress(OSError, ValueError, TypeError):
            told = set(json.loads((folder / _FILE).read_bytes()))
        with suppress(OSError):
            (folder / _FILE).write_text(json.dumps(sorted(now)), encoding="utf-8")
    return not now <= told
