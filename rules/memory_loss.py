"""Memory that git still has and the workspace does not."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from evolvelint import Finding, Git, rule
from evolvelint.subjects.memory.files import Memory
from evolvelint.subjects.memory.upkeep.history import Lost, is_regenerated, lost_since
from evolvelint.subjects.memory.upkeep.recovery import append_command, restore_command
from evolvelint.subjects.memory.wording import counted

_SHOWN = 5


@rule("memory-loss", severity="error")
def memory_loss(
    memory: Memory, git: Git, *, min_lines: int = 20, min_files: int = 3, overwrite_share: float = 0.6
) -> Iterator[Finding]:
    """A note was overwritten, or many lines or files are gone since the last commit and found nowhere else.

    An agent that means to append often replaces the file, and the next commit hides it. The rule compares MEMORY.md
    and the Markdown under `memory/` with git (`--since`, by default HEAD), and is skipped without git.

    A file is overwritten when `overwrite_share` of its text is gone. Many lines are `min_lines`, or half as many
    if they were a quarter of the file. Many files are `min_files`; deleting fewer, short ones is a warning. Text
    that was reworded, rewrapped, reordered, or moved to any other file in the workspace or `.trash/` is not lost.
    Nor are the promotions that dreaming evicts. A topic note that was revised and grew is a warning, and one that each
    commit rewrites is only noted.

    The finding gives the command that brings the text back and keeps what was written since. If the text was
    meant to go, move it to `memory/archive/`, or commit with `--no-verify`.
    """
    losses = lost_since(memory, git, lambda loss: loss.is_serious(min_lines, overwrite_share))
    deleted = [lost for lost in losses if lost.deleted]
    if len(deleted) >= min_files:
        yield _deletion(deleted, git.since, many=True)
    else:
        for lost in deleted:
            yield _deletion([lost], git.since, many=lost.kind in ("main", "daily") or 2 * _lines([lost]) >= min_lines)
    for lost in losses:
        if not lost.deleted:
            yield _change(memory, git, lost, overwritten=lost.loss.is_overwrite(overwrite_share))


def _change(memory: Memory, git: Git, lost: Lost, *, overwritten: bool) -> Finding:
    gone = len(lost.loss.lines)
    regenerated = lost.kind == "note" and is_regenerated(git, lost)
    revised = lost.kind in ("note", "typed") and not overwritten and lost.added >= gone
    command = append_command(memory.workspace, lost)
    return Finding(
        lost.path,
        f'{"Overwritten" if overwritten else "Much is deleted"} since "{git.since}": '
        f"{gone:,} of its {counted(lost.loss.total, 'line')} can be found nowhere in the workspace",
        severity="info" if regenerated else "warning" if revised else "error",
        data={
            "kind": "overwritten" if overwritten else "lines",
            "lines": gone,
            "lost_lines": lost.loss.ranges,
            "command": command,
        },
        details=["its last commits rewrote it too, so it may be a generated report"] if regenerated else [],
        proposal=f"add the text back, from the workspace root: {command}",
    )


def _deletion(deleted: Sequence[Lost], since: str, *, many: bool) -> Finding:
    paths, command = [lost.path for lost in deleted], restore_command(deleted)
    what = "Deleted" if len(paths) == 1 else f"{len(paths):,} memory files were deleted"
    others = [f"and {len(paths) - _SHOWN:,} more"] if len(paths) > _SHOWN else []
    return Finding(
        paths[0],
        f'{what} since "{since}": {counted(_lines(deleted), "line")} can be found nowhere in the workspace',
        severity="error" if many else "warning",
        data={"kind": "deleted", "lines": _lines(deleted), "paths": paths, "command": command},
        details=["deleted: " + ", ".join([*paths[:_SHOWN], *others])] if len(paths) > 1 else [],
        proposal=f"restore {'it' if len(paths) == 1 else 'them'}, from the workspace root: {command}",
    )


def _lines(losses: Sequence[Lost]) -> int:
    return sum(len(lost.loss.lines) for lost in losses)
