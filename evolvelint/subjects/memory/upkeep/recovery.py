"""Shell commands that bring lost memory back from git, and destroy nothing written since."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby
from posixpath import dirname
from shlex import join, quote

from evolvelint.engine.workspace import Workspace
from evolvelint.subjects.memory.upkeep.comparing import Incident
from evolvelint.subjects.memory.upkeep.history import Lost, as_lost
from evolvelint.subjects.memory.upkeep.watched import restorable

__all__ = ["append_command", "restore_command"]

_MOST_RANGES = 8
_MOST_PATHS = 50


def source_of(incident: Incident) -> dict[str, object]:
    """Where git has the text that belongs in `path`: the commit, the file's name then, and the ranges of lines."""
    lines = _ranges(line.number for line in incident.restorable.lines)
    return {"path": incident.path, "commit": incident.step.parent, "from": incident.source, "lines": lines}


def lines_command(workspace: Workspace, incident: Incident) -> str:
    return _appending(workspace, as_lost(incident), incident.source, _withheld(workspace, incident))


def files_command(workspace: Workspace, deleted: Sequence[Incident]) -> str:
    """A file that held a credential or forgotten text is not checked out whole."""
    commands = {it.path: lines_command(workspace, it) for it in deleted if _withheld(workspace, it)}
    whole = [as_lost(it) for it in deleted if it.path not in commands]
    # The parts come first, since the command for many files restores whatever is missing.
    folders = [join(["mkdir", "-p", *sorted({dirname(it) or "." for it in commands})])] * bool(commands)
    return " && ".join([*folders, *commands.values(), *([restore_command(whole)] if whole else [])])


def append_command(workspace: Workspace, lost: Lost) -> str:
    """Add the lost lines after the file's present text."""
    return _appending(workspace, lost, lost.path, [])


def _withheld(workspace: Workspace, incident: Incident) -> list[tuple[int, int]]:
    pairs = zip(incident.old.split("\n"), restorable(workspace, incident.old).split("\n"), strict=True)
    return _ranges(number for number, (was, now) in enumerate(pairs, 1) if was != now)


def _ranges(numbers: Iterable[int]) -> list[tuple[int, int]]:
    runs = (list(run) for _, run in groupby(enumerate(numbers), lambda it: it[1] - it[0]))
    return [(run[0][1], run[-1][1]) for run in runs]


def _appending(workspace: Workspace, lost: Lost, source: str, withheld: Sequence[tuple[int, int]]) -> str:
    document, ranges = workspace.read(lost.path), lost.loss.ranges
    command = "git show " + quote(f"{lost.commit}:./{source}")
    script = [f"{first},{last}d" for first, last in withheld]
    if document.encoding.startswith("utf-16"):
        command += f" | sed {quote(';'.join(script))}" * bool(script)
        return f"{command} >> {quote(lost.path.removesuffix('.md') + '.recovered.md')}"
    if not (lost.deleted or lost.loss.is_overwrite()):
        ranges = ranges if len(ranges) <= _MOST_RANGES else [(ranges[0][0], ranges[-1][1])]
        command += " | sed -n " + quote(";".join([*script, *(f"{first},{last}p" for first, last in ranges)]))
    elif script:
        command += f" | sed {quote(';'.join(script))}"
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
