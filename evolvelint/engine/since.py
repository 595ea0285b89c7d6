"""Turning what `--since` was given into a commit."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from pathlib import Path

from evolvelint.engine.git import Git
from evolvelint.formats import dates
from evolvelint.model import UsageError

_HOURS = {"second": 1 / 3600, "minute": 1 / 60, "hour": 1, "day": 24, "week": 168, "month": 744, "year": 8784}
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_AGO = rf"(\d{{1,6}}|an?|last|{'|'.join(_NUMBERS)}) ?({'|'.join(_HOURS)})s?(?: ago)?"


def git_since(root: Path, when: str, now: datetime) -> Git:
    """Git for a run that looks back to a revision, a date or a time such as "3 weeks ago". Raises `UsageError`."""
    git = Git(root, when)
    git._period = when
    if not git.available or (not when.startswith("-") and git.run("rev-parse", "--verify", "--quiet", f"{when}^0")):
        return git
    if git._failures:
        raise UsageError(f"--since: {git._failures[-1]}")
    # Git and GitHub give zeros for the commit before a branch's first push.
    moment = datetime.min.replace(tzinfo=UTC) if re.fullmatch("0{40}|0{64}", when) else moment_of(when, now)
    if moment is None:
        advice = 'give a commit, a date such as 2026-12-01, or words such as "3 weeks ago"'
        advice = "this clone is shallow, so run `git fetch --unshallow`" if git._is_shallow else advice
        raise UsageError(f"--since: git knows no commit {when!r}; {advice}")
    if moment > now:
        raise UsageError(f"--since: {when!r} is in the future")
    line = (git.run("rev-list", "--first-parent", "--timestamp", "HEAD", "--") or b"").decode().splitlines()
    commits = [(int(stamp), id) for stamp, id in map(str.split, line)]
    earlier = next((id for stamp, id in commits if stamp < moment.timestamp()), None)
    git.since = earlier or (commits[-1][1] if commits else "HEAD")
    git._from_the_start = not earlier
    return git


def moment_of(words: str, now: datetime) -> datetime | None:
    """A day starts at midnight in the clock's zone. A month is 31 days and a year 366, so neither falls short."""
    words = words.strip()
    plain = " ".join(words.lower().replace(".", " ").split())
    if plain in ("today", "yesterday"):
        return datetime.combine(now.date() - timedelta(plain == "yesterday"), time(), now.tzinfo)
    if ago := re.fullmatch(_AGO, plain):
        count = int(ago[1]) if ago[1].isdigit() else _NUMBERS.index(ago[1]) + 1 if ago[1] in _NUMBERS else 1
        return now - timedelta(hours=min(count * _HOURS[ago[2]], 100 * _HOURS["year"]))
    with suppress(ValueError):
        moment = datetime.fromisoformat(words)
        return moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)
    day = next(dates.find_dates(words), None)
    return datetime.combine(day.first, time(), now.tzinfo) if day and day[2:] == (0, len(words)) else None
