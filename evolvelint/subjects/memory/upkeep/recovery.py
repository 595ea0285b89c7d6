"""Shell commands that bring lost memory back from git, and destroy nothing written since."""

from __future__ import annotations

from collections.abc import Sequence
from shlex import join, quote

from evolvelint.engine.workspace import Workspace
from evolvelint.subjects.memory.upkeep.history import Lost

__all__ = ["append_command", "restore_command"]

_MOST_RANGES = 8
_MOST_PATHS = 50


def append_command(workspace: Workspace, lost: Lost) -> str:
    """Add the lost lines after the file's present text."""
    document, ranges = workspace.read(lost.path), lost.loss.ranges
    command = "git show " + quote(f"{lost.commit}:./{lost.path}")
    if document.encoding.startswith("utf-16"):
        return f"{command} >> {quote(lost.path.removesuffix('.md') + '.recovered.md')}"
    if not lost.loss.is_overwrite():
        ranges = ranges if len(ranges) <= _MOST_RANGES else [(ranges[0][0], ranges[-1][1])]
        command += " | sed -n " + quote(";".join(f"{first},{last}p" for first, last in ranges))
    if document.text and not document.text.endswith("\n"):
        command = f"(echo; {command})"
    return f"{command} >> {quote(lost.path)}"


def restore_command(deleted: Sequence[Lost]) -> str:
    """Put deleted files back."""
    commit, paths = deleted[0].commit, [lost.path for lost in deleted]
    # As a pattern, a name could match a file that has new text.
    literal = ["--literal-pathspecs"] * any(mark in path for path in paths for mark in "*?[\\:")
    checkout = ["git", *literal, "checkout", commit, "--"]
    if len(paths) <= _MOST_PATHS:
        return join([*checkout, *paths])
    places = sorted({path.partition("/")[0] if "/" in path else "*.md" for path in paths})
    listing = ["git", "diff", "-z", "--name-only", "--no-renames", "--relative", "--diff-filter=D", commit, "--"]
    absent = 'for f; do [ -e "$f" ] || printf "%s\\0" "$f"; done'
    return (
        f"{join([*listing, *places])} | xargs -0 sh -c {quote(absent)} sh"
        f" | xargs -0 git --literal-pathspecs checkout {commit} --"
    )
