"""The one line that an exception which ends a command becomes."""

from __future__ import annotations

import errno
import sys
import traceback

from evolvelint.model import UsageError
from evolvelint.reports.wording import inert


def print_error(error: BaseException, plugin: str, verbose: bool) -> None:
    """`plugin` names the plugin whose command it was, if any."""
    if verbose and not isinstance(error, UsageError | KeyboardInterrupt):
        lines = "".join(traceback.format_exception(error)).splitlines()
    else:
        lines = [f"evolvelint: {f'plugin {plugin}: ' if plugin else ''}{_explained(error)}"]
    print(*map(inert, lines), sep="\n", file=sys.stderr)


def _explained(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "interrupted"
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return f"the disk is full ({error.strerror}); make room and run this again"
    if isinstance(error, OSError) or type(error).__module__.startswith("evolvelint."):
        return str(error)
    return f"{type(error).__name__}: {error} (--verbose shows where)"
