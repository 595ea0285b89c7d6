"""Turning an exception into a line of the report."""

from __future__ import annotations

import os
import traceback

from evolvelint.model import Crash


def crash_of(error: BaseException, rule: str, plugin: str, path: str) -> Crash:
    """Record an exception, naming the line that raised it."""
    frames = traceback.extract_tb(error.__traceback__)
    place = f" ({os.path.basename(frames[-1].filename)}:{frames[-1].lineno})" if frames else ""
    message = " ".join(f"{type(error).__name__}: {error}".split())[:200]
    return Crash(rule, plugin, path, message + place, "".join(traceback.format_exception(error)))
