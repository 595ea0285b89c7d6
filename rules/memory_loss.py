"""Memory that git still has and the workspace does not."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from evolvelint import CannotRun, Finding, Git, Skip, rule
from evolvelint.engine.git import SINCE_NEEDS_GIT
from evolvelint.model import SEVERITIES
from evolvelint.subjects.memory.files import Memory
from evolvelint.subjects.memory.upkeep import comparing, incidents, intent, recovery, versions, watched
from evolvelint.subjects.memory.wording import counted

if TYPE_CHECKING:
    from evolvelint.subjects.memory.upkeep.comparing import Incident
    from evolvelint.subjects.memory.upkeep.intent import Verdict

_SHOWN = 5


@rule("memory-loss", severity="error")
def memory_loss(
    memory: Memory, git: Git, now: datetime, *, min_lines: int = 20, min_files: int = 3, overwrite_share: float = 0.6
) -> Iterator[Finding]:
    """A note or instruction file was overwritten, or many lines or files are gone and found nowhere else.

    An agent that means to append often replaces the file, and the next commit hides it. The rule compares memory,
    `.learnings/` and instruction files with HEAD, and is skipped without git. `--since` takes a commit, a date or
    "3 weeks ago", and every commit since then is looked at too.

    A file is overwritten when `overwrite_share` of its text is gone. Many lines are `min_lines`, or half as many
    if they were a quarter of the file. Many files are `min_files`; deleting fewer, short ones is a warning. Text
    that was reworded, rewrapped, reordered, or moved to any other file in the workspace or `.trash/` is not lost.
    Nor are a template's lines, credentials, or the promotions that dreaming evicts. A rolling note such as `today.md`,
    a report that each commit replaces, and a note rewritten on the same subject are only noted. Such a rewrite of
    MEMORY.md is a warning, and what it dropped is brought back to the archive.

    The fix puts the lost lines back in their place, and keeps all that was written since. If the text was meant to
    go, move it to `memory/archive/`, or commit with `--no-verify`.
    """
    if not git.available:
        raise CannotRun(SINCE_NEEDS_GIT) if git._period else Skip("there is no git repository to compare with")
    if found := incidents.incidents_since(watched.Watched(memory), git, min_lines, overwrite_share):
        limits, report = comparing.Limits(min_lines, overwrite_share), _Report(memory, git, now)
        lives_here = "agent-home" in memory.workspace.traits
        deletions: dict[tuple[str, str | None], list[tuple[Incident, Verdict]]] = {}
        changes: dict[tuple[str, bool], list[tuple[Incident, Verdict]]] = {}
        for it in found:
            if it.deleted:
                verdict = intent.of_deletion(git, it, limits, lives_here=lives_here)
                deletions.setdefault((it.step.parent, verdict.reason), []).append((it, verdict))
            else:
                verdict = intent.of_change(git, it, limits)
                changes.setdefault((it.path, verdict.severity == "info"), []).append((it, verdict))
        for group in deletions.values():
            for some in [group] if len(group) >= min_files else ([it] for it in group):
                yield report.deletion([it for it, _ in some], some[0][1], many=len(some) >= min_files)
        for group in changes.values():
            verdict = min((it for _, it in group), key=lambda it: SEVERITIES.index(it.severity))
            yield report.change([it for it, _ in group], verdict, overwrite_share)
    if why_not := versions.why_incomplete(git):
        raise CannotRun(why_not)


class _Report:
    def __init__(self, memory: Memory, git: Git, now: datetime) -> None:
        self._workspace, self._since, self._zone = memory.workspace, git._period or git.since, now.tzinfo

    def change(self, group: Sequence[Incident], verdict: Verdict, share: float) -> Finding:
        """One file's losses, oldest first."""
        overwritten, gone = any(it.loss.is_overwrite(share) for it in group), _lines(group)
        total = max(gone, *(it.loss.total for it in group))
        command = " && ".join(recovery.lines_command(self._workspace, it) for it in group[-_SHOWN:])
        return Finding(
            group[0].path,
            f'{"Overwritten" if overwritten else "Much is deleted"} since "{self._since}": '
            f"{gone:,} of its {counted(total, 'line')} can be found nowhere in the workspace",
            severity=verdict.severity,
            data={
                "kind": "overwritten" if overwritten else "lines",
                "lines": gone,
                "lost_lines": group[-1].loss.ranges,
                "command": command,
                **_sources(group, verdict),
            },
            details=[*self._commits(group), *filter(None, [verdict.reason])],
            proposal=f"add the text back, from the workspace root: {command}",
        )

    def deletion(self, group: Sequence[Incident], verdict: Verdict, *, many: bool) -> Finding:
        """Files that were deleted together."""
        paths, command = [it.path for it in group], recovery.files_command(self._workspace, group)
        what = "Deleted" if len(paths) == 1 else f"{len(paths):,} memory files were deleted"
        listed = ["deleted: " + _some(paths)] * (len(paths) > 1)
        return Finding(
            paths[0],
            f'{what} since "{self._since}": {counted(_lines(group), "line")} can be found nowhere in the workspace',
            severity="error" if many and not verdict.reason else verdict.severity,
            data={"kind": "deleted", "lines": _lines(group), "paths": paths, "command": command}
            | _sources(group, verdict),
            details=[*listed, *self._commits(group), *filter(None, [verdict.reason])],
            proposal=f"restore {'it' if len(paths) == 1 else 'them'}, from the workspace root: {command}",
        )

    def _commits(self, group: Sequence[Incident]) -> list[str]:
        times = {it.step.commit: it.step.time for it in reversed(group) if it.step.commit}
        named = [f"{id[:7]} on {datetime.fromtimestamp(time, self._zone):%Y-%m-%d}" for id, time in times.items()]
        return [f"lost in {'commit' if len(named) == 1 else 'commits'} {_some(named)}"] if named else []


def _sources(group: Sequence[Incident], verdict: Verdict) -> dict[str, object]:
    is_meant, is_rewritten = verdict.severity == "info", verdict.reason == intent.REWRITTEN
    return {"sources": [recovery.source_of(it) for it in group], "meant": is_meant, "rewritten": is_rewritten}


def _some(names: Sequence[str]) -> str:
    return ", ".join([*names[:_SHOWN], *[f"and {len(names) - _SHOWN:,} more"] * (len(names) > _SHOWN)])


def _lines(group: Sequence[Incident]) -> int:
    return len({(it.path, line.text) for it in group for line in it.loss.lines})
