"""The instruction files that OpenClaw once read and no longer does."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from evolvelint.hosts.openclaw.config import setting

if TYPE_CHECKING:
    from evolvelint.hosts.openclaw.host import OpenClaw

RETIRED = {
    "TOOLS.md": 'retired; tool notes belong under "## Tools" in AGENTS.md',
    "HEARTBEAT.md": "retired; heartbeat text lives in the state database",
}
_LOSSES = {
    "TOOLS.md": "it now takes tool notes from AGENTS.md",
    "HEARTBEAT.md": "it now keeps heartbeat tasks in its database, where `openclaw doctor --fix` moves them",
}


def lost_instructions(host: OpenClaw) -> dict[str, str]:
    present = [name for name in _LOSSES if name in host.workspace.entries() and host.files()]
    return {name: _LOSSES[name] for name in present if name != "HEARTBEAT.md" or _heartbeats_lack_it(host)}


def _heartbeats_lack_it(host: OpenClaw) -> bool:
    """False where heartbeats are switched off, or the owner's own prompt for them sends the agent to the file."""
    every, prompt = (
        str(setting(host.agent, "heartbeat", key) or setting(host.settings, "agents", "defaults", "heartbeat", key))
        for key in ("every", "prompt")
    )
    return not re.fullmatch(r"0+[a-z]*", every.strip()) and "HEARTBEAT.md" not in prompt
