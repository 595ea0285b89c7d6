"""Scratch files."""

from __future__ import annotations

from collections.abc import Iterator

from evolvelint import Finding, rule
from evolvelint.subjects.core.temp import TempFolder


@rule("temp-stale", severity="info", kinds=["agent-home"])
def temp_stale(temp_folder: TempFolder, *, max_age_days: float = 7) -> Iterator[Finding]:
    """Files in `temp/` and `tmp/` are recent, or still in use.

    A file is stale when it has not been modified for `max_age_days` and no core, memory or skill file names it: by
    its path, by a folder that holds it, or by its file name. A git clone or a virtual environment in there is left
    whole, and so are links and `.gitkeep`.

    The fix moves the file to the same path under `.trash/`, adding a number if that name is taken. Nothing ever
    empties `.trash/`.
    """
    for file in temp_folder.unnamed([file for file in temp_folder.files() if file.age_days > max_age_days]):
        days = int(file.age_days)
        yield Finding(
            file.path,
            f"Untouched for {days:,} day{'' if days == 1 else 's'}, and no core, memory or skill file names it",
            data={"age_days": days, "size": file.size},
        )
