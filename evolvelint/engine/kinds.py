"""What kind of folder a workspace is, and which hosts read it."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from itertools import islice

from evolvelint.engine.workspace import Workspace

KIND_TITLES = {
    "openclaw": "an OpenClaw workspace",
    "mind": "a Claude-Mind tree",
    "collection": "a skill collection",
    "claude-code": "a Claude Code project",
    "claude-memory": "a Claude Code memory folder",
    "codex": "a Codex project",
    "autopilot": "a Skill Autopilot data folder",
}
_HOSTS_OF_KIND = {
    "openclaw": ("openclaw",),
    "collection": ("openclaw", "claude-code", "codex"),
    "claude-code": ("claude-code",),
    "claude-memory": ("claude-code",),
    "codex": ("codex",),
}
_ONLY_OPENCLAW = ("SOUL.md", "IDENTITY.md", "HEARTBEAT.md")
_OPENCLAW_TOO = ("AGENTS.md", "USER.md", "TOOLS.md", "BOOTSTRAP.md", "DREAMS.md", "openclaw.json", ".openclaw")
# Names that no other program uses, by the folder of a Claude-Mind tree that holds them.
_MIND_MARKS = {
    "core/config": r"(aspirations|gates|tree|evolution-triggers|skill-gaps|pattern-signatures|curriculum)\.yaml",
    "world": r"(aspirations|pattern-signatures|guardrails)\.jsonl|forged-skills\.yaml",
    "world/conventions": r"convention-changes\.jsonl|(pre|post)-execution\.md",
    "world/knowledge/tree": r"_tree\.yaml",
    "meta": r"evolution-log\.jsonl|(skill-gaps|skill-quality|config-overrides|improvement-velocity)\.yaml",
    ".mind-data": r"world|meta|\.env\.local",
}
_HOST_SKILL_ROOTS = (".claude/", ".agents/", ".codex/")


def classify(workspace: Workspace, named_hosts: Sequence[str]) -> None:
    """Set the workspace's kinds and hosts. A named host makes an unrecognised folder its own."""
    kinds = marked_kinds(workspace)
    if "openclaw" not in kinds and holds_loose_skills(workspace):
        kinds.add("collection")
    entries = workspace.entries()
    memory_or_agents = "MEMORY.md" in entries or ("AGENTS.md" in entries and "collection" not in kinds)
    if "openclaw" in named_hosts and (not kinds or memory_or_agents) and not _is_inside_a_skill(workspace):
        kinds = (kinds - {"collection", "claude-memory", "codex"}) | {"openclaw"}
    if "claude-code" in named_hosts and not kinds & {"collection", "claude-memory"}:
        kinds.add("claude-memory" if "MEMORY.md" in entries and "openclaw" not in named_hosts else "claude-code")
    if "codex" in named_hosts and "collection" not in kinds:
        kinds.add("codex")
    if named_hosts:
        kinds = {kind for kind in kinds if set(_HOSTS_OF_KIND.get(kind, named_hosts)) & set(named_hosts)} | (
            kinds & {"collection"}
        )
    detected = [host for kind, hosts in _HOSTS_OF_KIND.items() if kind in kinds for host in hosts]
    workspace.kinds = frozenset(kinds)
    workspace.hosts = tuple(dict.fromkeys(named_hosts or detected))
    workspace.hosts_named = bool(named_hosts)


def marked_kinds(workspace: Workspace) -> set[str]:
    """The kinds that a folder's top level shows, or that a host's live config gives it."""
    entries = workspace.entries()
    if not workspace._role and _is_inside_a_skill(workspace):
        return set()
    openclaw = workspace._role == "openclaw" if workspace._role else _is_openclaw(workspace, entries)
    claude_code = any(name in entries for name in ("CLAUDE.md", "CLAUDE.local.md", ".claude"))
    agents = any(name in entries for name in ("AGENTS.md", "AGENTS.override.md", ".agents"))
    found = {
        "openclaw": openclaw,
        "claude-code": claude_code,
        "claude-memory": "MEMORY.md" in entries and not openclaw,
        "codex": ".codex" in entries or (agents and not openclaw),
        "mind": _is_mind(workspace, entries),
        "autopilot": "learned.json" in entries or ("events.jsonl" in entries and _holds_autopilot_events(workspace)),
    }
    return {kind for kind, present in found.items() if present}


def _is_inside_a_skill(workspace: Workspace) -> bool:
    """A skill may ship a SOUL.md or an AGENTS.md as an asset."""
    entries = workspace.entries()
    # A workspace may hold a stray SKILL.md too, but beside a soul with a memory.
    has_memory = "MEMORY.md" in entries or ("memory" in entries and "skills" in entries)
    if "SKILL.md" in entries and not (has_memory and ("SOUL.md" in entries or "IDENTITY.md" in entries)):
        return True
    folders = (workspace.root, *workspace.root.parents)
    return any(folder.parent.name == "skills" and os.path.exists(folder / "SKILL.md") for folder in folders)


def _is_openclaw(workspace: Workspace, entries: Mapping[str, str]) -> bool:
    certain = sum(name in entries for name in _ONLY_OPENCLAW)
    if ".claude-plugin" in entries:
        return certain > 1 or (certain > 0 and "MEMORY.md" in entries)
    if certain:
        return True
    signs = {name for name in (*_OPENCLAW_TOO, "MEMORY.md") if name in entries}
    if not signs and "skills" not in entries:
        return False
    notes = workspace.entries("memory") if "memory" in entries else {}
    if any(re.match(r"\d{4}-\d\d-\d\d.*\.md$", name) for name in notes):
        signs.add("daily notes")
    if "CLAUDE.md" in entries or ".claude" in entries or ".codex" in entries:
        return len(signs - {"AGENTS.md", "MEMORY.md"}) > 1 or ("USER.md" in signs and len(signs) > 1)
    if notes:
        signs.add("memory")
    if "skills" in entries and signs & {"MEMORY.md", "USER.md", ".openclaw"}:
        signs.add("skills")
    personal = signs - {"AGENTS.md", "TOOLS.md", "BOOTSTRAP.md", "memory"}
    return len(signs) > 2 or (len(signs) > 1 and bool(personal))


def _is_mind(workspace: Workspace, entries: Mapping[str, str]) -> bool:
    for folder, names in _MIND_MARKS.items():
        if folder.partition("/")[0] in entries and any(re.fullmatch(names, it) for it in workspace.entries(folder)):
            return True
    agents = workspace.entries("agents") if "agents" in entries else {}
    return any(workspace.exists(f"agents/{name}/local-paths.conf") for name in agents)


def _holds_autopilot_events(workspace: Workspace) -> bool:
    if "state.json" in workspace.entries() or workspace.root.name == "command-autopilot":
        return True
    try:
        first_lines = list(islice(workspace.lines("events.jsonl"), 5))
    except OSError:
        return False
    return any(b'"type"' in line and b'"key"' in line and b'"ts"' in line for line in first_lines)


def holds_loose_skills(workspace: Workspace) -> bool:
    """Whether there is a skill outside every host's own folder; stops at the first."""
    paths = workspace._descend("") if workspace.scope is None else workspace.files()
    return any(
        path[-9:].lower() in ("skill.md", "/skill.md")
        and not any(f"/{root}" in f"/{path}" for root in _HOST_SKILL_ROOTS)
        for path in paths
    )
