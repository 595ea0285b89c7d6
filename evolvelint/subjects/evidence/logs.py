"""The hosts' own logs as evidence."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import timedelta

from evolvelint.engine.declarations import source
from evolvelint.engine.workspace import Workspace
from evolvelint.evidence import Gate, Routine, SkillUse
from evolvelint.formats.english import counted
from evolvelint.hosts.base import Host
from evolvelint.model import CannotRun, Skip

_MOST_ROUTINES = 3
_LONGEST_ROUTINE = 8
_SAME_ROUTINE = 0.8  # the share of a routine's runs that must go on to a step for it to belong
_PASSED_OVER = timedelta(days=14)


@source("gate-retirement")
def logged_hooks(hosts: Sequence[Host]) -> Iterator[Gate]:
    for host in hosts:
        if logs := host.logs():
            yield from logs.gates()
    _note_skipped_rows(hosts)


@source("skill-discovery")
def logged_skills(workspace: Workspace, hosts: Sequence[Host]) -> Iterator[SkillUse | Routine]:
    for host in hosts:
        if logs := host.logs():
            yield from _crowding_skills(host)
            yield from _longest(workspace, host, logs.routines())
    _note_skipped_rows(hosts)


def never_used(host: Host) -> list[str]:
    """The paths of the listed skills that the agent has long passed over. A log that cannot be read names none."""
    with suppress(CannotRun):
        return [str(it.where) for it in _crowding_skills(host) if not it.times and it.until - it.since >= _PASSED_OVER]
    return []


def _crowding_skills(host: Host) -> list[SkillUse]:
    """An unused skill costs nothing until the list is over its budget."""
    logs, catalog = host.logs(), host.catalog()
    if not (logs and catalog and (catalog.omitted or catalog.undescribed or catalog.shortened)):
        return []
    # One that is left off the list takes no room, and had no chance to be used.
    listed = {path for path, _ in catalog.entries} - set(catalog.omitted)
    return [it for it in logs.skill_uses() if it.where in listed]


def _longest(workspace: Workspace, host: Host, runs: Sequence[Routine]) -> Iterator[Routine]:
    """The most frequent routines, each joined with the runs that overlap it, unless a skill has its steps already."""
    ranked = sorted(runs, key=lambda it: (-it.sessions, -it.runs, it.steps))
    taken: list[set[str]] = []
    found = 0
    for routine in ranked[:100]:
        if found == _MOST_ROUTINES or any(len(steps.intersection(routine.steps)) > 1 for steps in taken):
            continue
        steps = _extended(routine, ranked)
        taken.append(set(steps))
        is_one_tool = len({step.partition(" ")[0] for step in steps}) == 1 and steps[0].startswith("git ")
        texts = (workspace.read(skill.path).text for skill in host.skills())
        if not is_one_tool and not any(all(word in text for it in steps for word in it.split()) for text in texts):
            found += 1
            yield routine._replace(steps=steps)


def _extended(routine: Routine, ranked: Sequence[Routine]) -> list[str]:
    steps = list(routine.steps)
    frequent = [list(it.steps) for it in ranked if it.runs >= routine.runs * _SAME_ROUTINE]
    for _ in range(_LONGEST_ROUTINE - len(steps)):
        after = [[*steps, it[-1]] for it in frequent if it[:-1] == steps[1 - len(it) :] and it[-1] not in steps]
        before = [[it[0], *steps] for it in frequent if it[1:] == steps[: len(it) - 1] and it[0] not in steps]
        steps = next(iter(after + before), steps)
    return steps


def _note_skipped_rows(hosts: Sequence[Host]) -> None:
    for host in hosts:
        if (logs := host.logs()) and (count := logs.skipped_rows()):
            raise Skip(f"{counted(count, 'torn or unknown row')} in the logs of {host.title}")
