"""Claude Code's session logs as the record of its hooks, skills and commands."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from evolvelint import portable
from evolvelint.evidence import Decision, Firing, Gate, Routine, SkillUse
from evolvelint.formats.command_steps import program_of
from evolvelint.hosts.base import Host
from evolvelint.hosts.claude_code.hooks import Hook, configured_hooks, hooks_in
from evolvelint.hosts.claude_code.log_files import read_logs
from evolvelint.hosts.claude_code.log_folder import dashed
from evolvelint.hosts.claude_code.log_rows import SEPARATOR, LogCounts, digest, hook_key
from evolvelint.hosts.claude_code.settings import json_object, settings
from evolvelint.hosts.claude_code.sources import enabled_plugins, sources
from evolvelint.hosts.logs import Logs
from evolvelint.hosts.surroundings import is_outside, shortened
from evolvelint.model import Span

_LEAST_CALLS = 10  # made while a skill was on offer, before it counts as passed over
_DECISIONS: tuple[Decision, ...] = ("pass", "block", "fail_open")
_ADVICE = {
    "investigate": "run its command by hand and mend it; a hook stops a call only by exit status 2 or a JSON decision",
    "keep": "narrow its matcher, make it faster, or mark it `async` if nothing waits for its answer",
}


class _Count(NamedTuple):
    """What happened on one day."""

    times: int
    last: datetime
    timed: int
    milliseconds: float


class SessionLogs(Logs):
    def __init__(self, host: Host, folders: Sequence[str]) -> None:
        self._host = host
        self._folders = folders

    def gates(self) -> list[Gate]:
        """Claude Code runs a command once for a call, however many of its entries match."""
        twins: dict[tuple[str, str], list[Hook]] = defaultdict(list)
        for hook in self._hooks():
            if logged_as := str(hook.fields.get("statusMessage") or hook.command):
                twins[hook.event, hook_key(logged_as)].append(hook)
        return [self._gate(hooks, key) for (_, key), hooks in twins.items()]

    def skill_uses(self) -> list[SkillUse]:
        if not (logs := [log for log in self._logs if log.first]):
            return []
        start, until = (
            datetime.fromisoformat(it) for it in (min(it.first for it in logs), max(it.last for it in logs))
        )
        listed = dict(sorted((pair for log in logs for pair in log.listed.items()), key=lambda it: it[1], reverse=True))
        calls = [count for what, days in self._days.items() if what[0] == "call" for count in days.values()]
        found = []
        for skill in sources(self._host):
            if is_outside(skill.path) or (listed and skill.name not in listed):
                continue
            since = datetime.fromisoformat(listed[skill.name]) if listed else start
            used = self._days.get(("skill", skill.name), {}).values()
            if sum(it.times for it in calls if it.last >= since) >= _LEAST_CALLS:
                times, total = sorted(it.last for it in used), sum(it.times for it in used)
                found.append(SkillUse(skill.path, skill.name, since, until, times, total))
        return found

    def routines(self) -> list[Routine]:
        sessions = Counter(what for counts in self._conversations for what in {_split(key)[1] for key in counts})
        where = next((it for it in (self._host.skill_roots[0], ".claude") if self._host.workspace.exists(it)), ".")
        return [
            Routine(where, what[1:], sum(it.times for it in counts), sessions[what], max(it.last for it in counts))
            for what, days in self._days.items()
            if what[0] == "routine" and sessions[what] > 1 and (counts := days.values())
        ]

    def skipped_rows(self) -> int:
        return sum(log.skipped for log in self._logs)

    def _hooks(self) -> Iterator[Hook]:
        host = self._host
        if any((json_object(host, path) or {}).get("disableAllHooks") is True for path in settings(host).paths):
            return
        yield from configured_hooks(host)
        for path in (f"{folder}/hooks/hooks.json" for _, folder in enabled_plugins(host)):
            yield from hooks_in(path, json_object(host, path) or {})

    def _gate(self, hooks: Sequence[Hook], key: str) -> Gate:
        hook, workspace = hooks[-1], self._host.workspace
        rows = {it: self._days.get(("hook", hook.event, key, it), {}) for it in _DECISIONS}
        runs = self._days.get(("hook", hook.event, key, "ran")) or self._matching_calls(hooks)
        firings = [it for day in sorted({*runs}.union(*rows.values())) for it in _firings(day, rows, runs.get(day))]
        where: Span | str = ".claude" if workspace.exists(".claude") else "."
        if not is_outside(hook.path):
            where = workspace.read(hook.path).json.span(*hook.keys, "command")
        file, name = shortened(self._host, hook.path), program_of(hook.command) or hook.event
        data = {"event": hook.event, "configured_in": file, "skipped_rows": self.skipped_rows()}
        details = [f"a {hook.event} hook" + (f", set in {file}" if is_outside(hook.path) else "")]
        if failures := rows["fail_open"].values():
            details[0] += f"; it last failed on {max(it.last for it in failures):%Y-%m-%d}"
        return Gate(where, name, firings, noun="Hook", advice=_ADVICE, details=details, data=data)

    def _matching_calls(self, hooks: Sequence[Hook]) -> dict[str, _Count]:
        """By day, the tool calls for which the hook must have run. With an `if`, the log does not tell which."""
        signs = {"PreToolUse": {"call": 1}, "PostToolUse": {"call": 1, "failed": -1}}.get(hooks[0].event, {})
        found: dict[str, _Count] = {}
        for (kind, tool, *_), days in self._days.items():
            if kind in signs and any(it.matches(tool) and "if" not in it.fields for it in hooks):
                for day, count in days.items():
                    found[day] = _added(found.get(day), count._replace(times=count.times * signs[kind]))
        return found

    @cached_property
    def _logs(self) -> list[LogCounts]:
        """Two projects whose paths differ only in punctuation share a folder, and are told apart by their rows."""
        root = portable.realpath(self._host.workspace.root)
        own, namesake = digest(root), digest(dashed(root))
        logs = read_logs(self._host, self._folders)
        return [log for log in logs if log.folder == own or log.dashed_folder != namesake]

    @cached_property
    def _conversations(self) -> list[dict[str, list[Any]]]:
        """The counts of each conversation. What its forks have in common is counted once."""
        merged: dict[object, dict[str, list[Any]]] = defaultdict(dict)
        for log in self._logs:
            counts = merged[log.origin or id(log)]
            for key, counted in log.counts.items():
                counts[key] = max(counts.get(key, counted), counted)
        return list(merged.values())

    @cached_property
    def _days(self) -> dict[tuple[str, ...], dict[str, _Count]]:
        """By what happened, and then by day."""
        found: dict[tuple[str, ...], dict[str, _Count]] = defaultdict(dict)
        for counts in self._conversations:
            for key, (times, last, timed, milliseconds) in counts.items():
                day, what = _split(key)
                count = _Count(times, datetime.fromisoformat(last), timed, milliseconds)
                found[what][day] = _added(found[what].get(day), count)
        return dict(found)


def _firings(day: str, rows: Mapping[Decision, Mapping[str, _Count]], runs: _Count | None) -> Iterator[Firing]:
    """One day's firings. `runs` counts them all; those that left no row of their own passed in silence."""
    counts = {decision: days[day] for decision, days in rows.items() if day in days}
    if runs and (silent := runs.times - sum(it.times for it in counts.values())) > 0:
        counts["pass"] = _added(counts.get("pass"), _Count(silent, runs.last, 0, 0))
    for decision, it in counts.items():
        if runs and runs.timed:  # a summary of the Stop hooks times every run
            yield Firing(it.last, decision, it.times, runs.milliseconds * it.times / runs.timed)
            continue
        if it.timed:
            yield Firing(it.last, decision, it.timed, it.milliseconds)
        if it.times > it.timed:
            yield Firing(it.last, decision, it.times - it.timed)


def _split(key: str) -> tuple[str, tuple[str, ...]]:
    day, *what = key.split(SEPARATOR)
    return day, tuple(what)


def _added(one: _Count | None, two: _Count) -> _Count:
    if one is None:
        return two
    last = max(one.last, two.last)
    return _Count(one.times + two.times, last, one.timed + two.timed, one.milliseconds + two.milliseconds)
