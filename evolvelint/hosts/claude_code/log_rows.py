"""One session log of Claude Code, streamed into counts. No prompt, argument or output is kept."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache
from typing import Any

from evolvelint.formats.command_steps import steps_of
from evolvelint.hosts.claude_code.log_folder import dashed

SEPARATOR = "\t"
ROUTINE_STEPS = 3
_MOST_KEYS = 20_000
_ROUTINES_KEPT = 40  # of one log, the most frequent
_NAME = re.compile(r"[\w:.@/-]{1,128}")
_BLOCKED = re.compile(r"(\w+)(?::\S+)? hook (?:blocking )?error: \[(.*?)\]: ", re.DOTALL)
_TYPED_SKILL = re.compile(r"<command-name>/?([^<]+)</command-name>")
_DECISIONS = {
    "hook_success": "pass",
    "hook_blocking_error": "block",
    "hook_non_blocking_error": "fail_open",
    "hook_error_during_execution": "fail_open",
    "hook_cancelled": "fail_open",
}
# Rows that are known, and say nothing of hooks, skills or commands.
_OTHER_ROWS = frozenset(
    "agent-name ai-title api-request api-request-blob api-request-route api-request-shape atis-latch call-started "  # noqa: SIM905
    "cost-state custom-title file-history-snapshot last-prompt mode permission-mode pr-link progress "
    "queue-operation summary tag tools-used".split()
)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


@lru_cache(maxsize=256)
def hook_key(command: str) -> str:
    """A hook's command can hold a secret, so only its digest is kept. A block's text ends the command at "]: "."""
    return digest(command.partition("]: ")[0])


class LogCounts:
    """`counts` maps a day and what happened to [times, the last time, how many were timed, their milliseconds].

    What happened is `call TOOL`, `failed TOOL`, `hook EVENT KEY DECISION`, `skill NAME` or `routine STEP...`.
    `listed` has the time at which each skill was first offered. A forked session starts with a copy of its parent's
    rows, and so has the same `origin`.
    """

    def __init__(self, kept: dict[str, Any] | None = None) -> None:
        kept = kept or {}
        self.counts: dict[str, list[Any]] = kept.get("counts", {})
        self.listed: dict[str, str] = kept.get("listed", {})
        self.origin: str = kept.get("origin", "")
        self.folder: str = kept.get("folder", "")  # digests of where the session began
        self.dashed_folder: str = kept.get("dashed_folder", "")
        self.first: str = kept.get("first", "")
        self.last: str = kept.get("last", "")
        self.skipped: int = kept.get("skipped", 0)
        self.steps: list[str] = kept.get("steps", [])
        self.in_skill: bool = kept.get("in_skill", False)
        self._tools: dict[str, str] = {}  # by the id of each call that has no result yet

    def kept(self) -> dict[str, Any]:
        routines = [key for key in self.counts if key.startswith("routine", len("2026-01-01 "))]
        for key in sorted(routines, key=lambda key: -self.counts[key][0])[_ROUTINES_KEPT:]:
            del self.counts[key]
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def read(self, lines: Iterable[bytes]) -> None:
        decode = json.JSONDecoder().raw_decode
        readers = {"assistant": self._assistant, "user": self._user, "attachment": self._attachment}
        readers["system"] = self._system
        for line in lines:
            # This loop is the whole cost, so a row's shape is checked by the operations that use it.
            try:
                text = line.decode().strip()
                row, end = decode(text)
                if end != len(text):
                    raise ValueError
                if (kind := row["type"]) in _OTHER_ROWS:
                    continue
                if not datetime.fromisoformat(time := row["timestamp"]).tzinfo:
                    raise ValueError
                readers[kind](row, time)
                if time > self.last:
                    self.last = time
                if not self.first:
                    self._begin(row, time)
            except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
                self.skipped += bool(line.strip())

    def _begin(self, row: dict[str, Any], time: str) -> None:
        folder = str(row.get("cwd"))
        self.first, self.folder, self.dashed_folder = time, digest(folder), digest(dashed(folder))
        self.origin = digest(f"{row['uuid']} {time}") if "uuid" in row else ""

    def _assistant(self, row: dict[str, Any], time: str) -> None:
        content = row["message"]["content"]
        for block in content if type(content) is list else ():
            if block["type"] != "tool_use":
                continue
            tool = _checked(block["name"])
            self._count(time, f"call\t{tool}")
            if len(self._tools) > _MOST_KEYS:
                self._tools.clear()
            self._tools[block.get("id")] = tool
            if tool == "Skill":
                self._skill(block["input"].get("skill") or block["input"]["command"], time)
            elif tool == "Bash" and not self.in_skill:
                self._commands(block["input"].get("command", ""), time)

    def _user(self, row: dict[str, Any], time: str) -> None:
        content = row["message"]["content"]
        if type(content) is str:
            self.in_skill = self.in_skill and bool(row.get("isMeta"))
            if content.startswith("<command-") and (typed := _TYPED_SKILL.search(content, 0, 1000)):
                self._skill(typed[1], time)
            return
        for block in content:
            if block["type"] != "tool_result":
                self.in_skill = self.in_skill and bool(row.get("isMeta"))
                continue
            tool = self._tools.pop(block.get("tool_use_id"), "")
            if block.get("is_error"):
                self._count(time, f"failed\t{tool}")
                said = block.get("content") or ""
                if blocked := _BLOCKED.match(said if isinstance(said, str) else said[0].get("text", "")):
                    self._hook(time, blocked[1], blocked[2], "block")

    def _attachment(self, row: dict[str, Any], time: str) -> None:
        attachment = row["attachment"]
        kind = attachment["type"]
        if kind == "skill_listing":
            names = attachment.get("names") or re.findall(r"(?m)^- (\S+?)(?::\s|:?$| \()", attachment["content"])
            for name in filter(_NAME.fullmatch, names):
                self.listed.setdefault(name, time)
        # A hook that the user interrupted is cancelled too, and has not failed.
        elif kind in _DECISIONS and (kind != "hook_cancelled" or attachment.get("timedOut")):
            command = attachment.get("blockingError", attachment)["command"]
            self._hook(time, attachment["hookEvent"], command, _DECISIONS[kind], attachment.get("durationMs"))

    def _system(self, row: dict[str, Any], time: str) -> None:
        if row.get("subtype") == "stop_hook_summary":
            for info in row["hookInfos"]:
                self._hook(time, "Stop", info["command"], "ran", info.get("durationMs"))

    def _hook(self, time: str, event: str, command: str, decision: str, milliseconds: object = None) -> None:
        counted = self._count(time, f"hook\t{_checked(event)}\t{hook_key(command)}\t{decision}")
        if isinstance(milliseconds, int | float) and 0 <= milliseconds < 1e9:
            counted[2] += 1
            counted[3] += milliseconds

    def _skill(self, name: str, time: str) -> None:
        self._count(time, f"skill\t{_checked(name.strip().removeprefix('/'))}")
        self.in_skill, self.steps = True, []  # what runs from here to the next prompt is that skill's work

    def _commands(self, script: str, time: str) -> None:
        steps = self.steps
        for step in steps_of(script):
            if not steps or step != steps[-1]:
                steps.append(step)
                del steps[:-ROUTINE_STEPS]
                if len(set(steps)) == ROUTINE_STEPS and len(self.counts) < _MOST_KEYS:
                    self._count(time, "routine\t" + SEPARATOR.join(steps))

    def _count(self, time: str, what: str) -> list[Any]:
        counted = self.counts.get(key := f"{time[:10]}\t{what}")
        if counted is None:
            counted = self.counts[key] = [0, time, 0, 0]
        counted[0] += 1
        if time > counted[1]:
            counted[1] = time
        return counted


@lru_cache(maxsize=1024)
def _checked(name: str) -> str:
    """Anything that does not look like a name could be private text."""
    if not _NAME.fullmatch(name):
        raise ValueError
    return name
