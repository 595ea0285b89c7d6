"""Invented entries of `.learnings/` and rows of Claude Code's logs."""

import json
import re
from datetime import UTC, datetime, timedelta

NOW = datetime(2026, 12, 25, 12, tzinfo=UTC)


def entry(id, summary="The kiln controller timed out", status="pending", advice="Wake the controller first.", more=""):
    """It is logged at nine on the day in its id."""
    day = datetime.strptime(id.split("-")[1], "%Y%m%d").date()
    return (
        f"## [{id}] note\n\n**Logged**: {day}T09:00:00Z\n**Priority**: high\n**Status**: {status}\n\n"
        f"### Summary\n{summary}\n\n### Suggested Fix\n{advice}\n\n### Metadata\n- Source: error\n{more}\n\n---\n\n"
    )


def row(kind, days_ago=1, **fields):
    time = (NOW - timedelta(days=days_ago)).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return json.dumps({"type": kind, "timestamp": time, **fields}) + "\n"


def tool_call(tool, days_ago=1, **arguments):
    return row(
        "assistant", days_ago, message={"content": [{"type": "tool_use", "id": "t", "name": tool, "input": arguments}]}
    )


def hook_row(kind, command, days_ago=1, event="PreToolUse", **more):
    return row("attachment", days_ago, attachment={"type": kind, "hookEvent": event, "command": command, **more})


def crash(command, days_ago=1, **more):
    return hook_row("hook_non_blocking_error", command, days_ago, **{"exitCode": 1, "durationMs": 40, **more})


def hook_settings(*commands, event="PreToolUse", matcher="Bash"):
    hooks = [{"type": "command", "command": command} for command in commands]
    return json.dumps({"hooks": {event: [{"matcher": matcher, "hooks": hooks}]}}, indent=1)


def log_path(home, root, name="one"):
    path = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(root)) / f"{name}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
