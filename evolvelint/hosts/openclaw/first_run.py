"""The agent's first run, which OpenClaw skips once a workspace looks set up."""

from __future__ import annotations

from evolvelint.formats.json5 import parse_json5
from evolvelint.hosts.base import Host

_STATE_FILES = ("openclaw-workspace-state.json", ".openclaw/workspace-state.json")


def setup_is_pending(host: Host) -> bool:
    """Whether a state file says that setup began and did not end, and nothing shows that the agent has since lived."""
    workspace = host.workspace
    entries = workspace.entries()
    if "BOOTSTRAP.md" not in entries or "MEMORY.md" in entries or "memory" in entries:
        return False
    states = [parse_json5(workspace.read(path).text).value for path in _STATE_FILES if workspace.exists(path)]
    stamps = {key for state in states if isinstance(state, dict) for key, value in state.items() if value}
    return "bootstrapSeededAt" in stamps and not stamps & {"setupCompletedAt", "onboardingCompletedAt"}


def ends_first_run(host: Host, path: str) -> bool:
    return path.partition("/")[0] in ("memory", "MEMORY.md", "skills") and setup_is_pending(host)
