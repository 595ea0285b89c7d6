"""The instruction files that OpenClaw once read and no longer does."""

from __future__ import annotations

from evolvelint.hosts.base import Host

RETIRED = {
    "TOOLS.md": 'retired; tool notes belong under "## Tools" in AGENTS.md',
    "HEARTBEAT.md": "retired; heartbeat text lives in the state database",
}


def lost_instructions(host: Host) -> dict[str, str]:
    workspace = host.workspace
    return {name: reason for name, reason in RETIRED.items() if host.files() and workspace.is_file(name)}
