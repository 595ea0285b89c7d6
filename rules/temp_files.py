"""Scratch files."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime, timedelta

from evolvelint import Finding, Workspace, rule
from evolvelint.subjects.core.leftovers import leftovers
from evolvelint.subjects.core.temp import TempFolder


@rule("temp-stale", severity="info", kinds=["agent-home", "memory-folder", "project"])
def temp_stale(
    temp_folder: TempFolder, workspace: Workspace, now: datetime, *, max_age_days: float = 7
) -> Iterator[Finding]:
    """Files in an agent's `temp/` and `tmp/` are recent or still in use, and no interrupted write has left one behind.

    A file is stale when it has not been modified for `max_age_days` and no core, memory or skill file names it: by
    its path, by a folder that holds it, or by its file name. A git clone or a virtual environment in there is left
    whole, and so are links and `.gitkeep`.

    A host that is stopped while it saves a file leaves a temp file beside it, such as `MEMORY.md.tmp.PID.RANDOM` or
    `MEMORY.md.promotion.PID.UUID.tmp`. One at the top or in `memory/` is reported after an hour. If the file that it
    was to become is missing or empty, it may hold the only copy: that is a warning, and it stays where it is.

    The fix moves the file to the same path under `.trash/`, adding a number if that name is taken. Nothing ever
    empties `.trash/`.
    """
    yield from _leftovers(workspace, now)
    files = temp_folder.files() if "agent-home" in workspace.traits else ()
    for file in temp_folder.unnamed([file for file in files if file.age_days > max_age_days]):
        days = int(file.age_days)
        yield Finding(
            file.path,
            f"Untouched for {days:,} day{'' if days == 1 else 's'}, and no core, memory or skill file names it",
            data={"age_days": days, "size": file.size},
        )


def _leftovers(workspace: Workspace, now: datetime) -> Iterator[Finding]:
    for path, target in leftovers(workspace):
        status = workspace.stat(path)
        if not status or (age := timedelta(seconds=now.timestamp() - status.st_mtime)) < timedelta(hours=1):
            continue
        data = {"kind": "leftover", "target": target, "age_days": age.days, "size": status.st_size}
        if target and status.st_size and not ((saved := workspace.stat(target)) and saved.st_size):
            yield Finding(
                path,
                f'An interrupted write left this file, and "{target}" is {"empty" if saved else "missing"}',
                severity="warning",
                data=data | {"only_copy": True},
                proposal=f"read it, since it may be cut short, and if it is right rename it to {target}",
            )
        else:
            yield Finding(path, "An interrupted write left this temp file behind", data=data)
