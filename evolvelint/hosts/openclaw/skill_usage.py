"""OpenClaw's record of skill use. Its gateway keeps the first use, the last and a count for each SKILL.md."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, datetime

from evolvelint import portable
from evolvelint.evidence import SkillUse
from evolvelint.hosts.base import Host
from evolvelint.hosts.logs import Logs
from evolvelint.hosts.surroundings import is_outside

_LEAST_USES = 10  # of all skills together; fewer suggest that the gateway is seldom running
_LATEST_MS = 1 << 47


class SkillUsageTable(Logs):
    def __init__(self, host: Host, rows: Sequence[tuple[object, object, object, object]]) -> None:
        self._host = host
        self._rows = rows
        self._uses = {
            file: (_time(first), _time(last), count)
            for file, first, last, count in rows
            if isinstance(first, int) and isinstance(last, int) and isinstance(count, int)
            if 0 <= first <= last < _LATEST_MS
        }

    def skill_uses(self) -> list[SkillUse]:
        uses, workspace = self._uses, self._host.workspace
        if sum(count for _, _, count in uses.values()) < _LEAST_USES:
            return []
        start, until = min(first for first, _, _ in uses.values()), max(last for _, last, _ in uses.values())
        found = []
        for skill in self._host.skills():
            if skill.status != "loaded" or is_outside(skill.path) or not (status := workspace.stat(skill.path)):
                continue
            name = skill.name or skill.path
            if used := uses.get(portable.realpath(workspace.root / skill.path)):
                found.append(SkillUse(skill.path, name, used[0], until, sorted({*used[:2]}), used[2]))
            else:
                # Nothing says when a skill was installed, but it was no later than its file's last change.
                found.append(SkillUse(skill.path, name, max(start, _time(status.st_mtime * 1000)), until))
        return found

    def skipped_rows(self) -> int:
        return len(self._rows) - len(self._uses)


def _time(milliseconds: float) -> datetime:
    return datetime.fromtimestamp(milliseconds / 1000, UTC)
