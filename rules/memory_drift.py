"""Long-term memory that time has made untrue."""

from __future__ import annotations

import os
from collections.abc import Iterator

from evolvelint import Finding, Git, rule
from evolvelint.subjects.memory.files import Memory
from evolvelint.subjects.memory.upkeep.drift import (
    gone_paths,
    is_plainly_misleading,
    long_term,
    moved_notes,
    relative_dates,
)


@rule("memory-drift", severity="warning")
def memory_drift(memory: Memory, git: Git) -> Iterator[Finding]:
    """Long-term memory names a workspace path that is gone, or a relative date such as "yesterday" or 昨天.

    The agent looks for the file in vain, and takes "yesterday" to mean the day before it reads the line. Only
    MEMORY.md and topic files are checked, since a daily note has its date. A path is reported when it is
    Markdown in a folder or lies under one of the workspace's folders, the file has not just moved, git does not ignore
    it, and the text around it neither says that it was removed nor speaks of another place, such as a vault or a
    server. Logs, state files and paths from the top of the repository are left alone. So are dates in code, in
    quotation marks, in standing rules, and in a topic file that is long or has a date in its name. The proposal is a
    minor one in a dated entry, where the agent can work the day out, and in a heading.

    A note's path counts without backticks or a link too. The fix follows such a path to a note that has moved, and
    brings a deleted note back from git if its text is found nowhere else.

    Where the entry, a heading above it or the file's `created` gives the day of writing, the fix puts the absolute
    date in its place.
    """
    files = long_term(memory)
    gone = [(file, reference, path) for file in files for reference, path in gone_paths(file)]
    # An ignored file is missing from every clone, and may well exist where the agent runs.
    ignored = git.ignored(path + end for _, _, path in gone for end in ("", "/"))
    for file, reference, path in gone:
        if path not in ignored and path + "/" not in ignored and not _is_at_the_top(git, path):
            yield Finding(
                file.document.span_at(reference.start),
                f'Memory sends the agent to "{path}", which is not in the workspace',
                subject=path,
                data={"kind": "path", "target": path},
                proposal="correct the path, or say that the file is gone",
            )
    for file in files:
        for reference, path in moved_notes(file):
            yield Finding(
                file.document.span_at(reference.start),
                f'Memory sends the agent to "{reference.target}", which is now "{path}"',
                subject=reference.target,
                data={"kind": "moved", "target": path, "range": [reference.start, reference.end]},
            )
        for relative in relative_dates(file):
            minor = {} if is_plainly_misleading(file, relative) else {"minor": True}
            yield Finding(
                file.document.span_at(relative.start),
                f'"{relative.words}" means another time whenever the agent reads it',
                severity="info",
                data={"kind": "date", "relative": list(relative)} | minor,
                proposal="write the date that was meant",
            )


def _is_at_the_top(git: Git, path: str) -> bool:
    """Whether the path is right from the top of the repository, of which the workspace is one folder."""
    top = next((folder for folder in (git.root, *git.root.parents) if os.path.lexists(folder / ".git")), git.root)
    return top != git.root and os.path.exists(top / path)
