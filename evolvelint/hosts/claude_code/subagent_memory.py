"""A subagent's MEMORY.md, which Claude Code loads only if that subagent's `memory` key asks for it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from evolvelint import portable
from evolvelint.hosts import entries
from evolvelint.hosts.answers import Fault, Repair
from evolvelint.hosts.base import Host
from evolvelint.hosts.claude_code.skills import parse_frontmatter
from evolvelint.hosts.claude_code.subagents import subagents
from evolvelint.hosts.skill_files import once
from evolvelint.hosts.surroundings import is_outside

_SCOPES = {".claude/agent-memory": "project", ".claude/agent-memory-local": "local"}


@once
def unread_memories(host: Host) -> dict[str, Fault]:
    """Each index whose subagent is here and does not ask for it, with the fault in that subagent."""
    return dict(_unread(host))


def _unread(host: Host) -> Iterator[tuple[str, Fault]]:
    workspace = host.workspace
    for load in (it.load for it in subagents(host) if it.load.fate == "loaded" and not is_outside(it.load.path)):
        document, folder = workspace.read(load.path), re.sub(r"[^\w-]", "-", load.name or "", flags=re.ASCII)
        for root, scope in _SCOPES.items():
            path = f"{root}/{folder}/MEMORY.md"
            if folder not in workspace.entries(root) or not workspace.read(path).text.strip():
                continue
            fields = parse_frontmatter(document)[0]
            # In the home, the folder of the project's scope is also that of the user's.
            if fields.get("memory") == scope or (fields.get("memory") == "user" and _is_home(host)):
                continue
            line = f"memory: {scope}"
            repair = None if "memory" in fields else Repair(2, f"add `{line}`", (entries.added_key(document, line),))
            span, reason = entries.key_span(document, "memory"), f"this subagent lacks `{line}`"
            yield (
                path,
                Fault("subagent", span, f"leave {path} unread", reason, "memory", "warning", load.name, (), repair),
            )


def _is_home(host: Host) -> bool:
    home = portable.home_in(host.environ)
    return portable.text(host.workspace.root) == home if home else host.workspace.exists(".claude/projects")
