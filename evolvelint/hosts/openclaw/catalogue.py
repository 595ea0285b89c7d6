"""How an OpenClaw workspace is recognised, alone or in a folder that holds several."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from pathlib import Path

from evolvelint import portable
from evolvelint.engine.catalogue import Catalogue, Family
from evolvelint.engine.config import CONFIG_NAME
from evolvelint.engine.kinds import Finder, Kind
from evolvelint.engine.workspace import STATE_FOLDER, Workspace
from evolvelint.hosts.layouts import TYPED_MEMORY, Plugin, holds_other_data, is_a_program, is_inside_a_skill
from evolvelint.hosts.openclaw import host

_ONLY_OPENCLAW = ("SOUL.md", "IDENTITY.md", "HEARTBEAT.md")
_OPENCLAW_TOO = ("AGENTS.md", "USER.md", "TOOLS.md", "BOOTSTRAP.md", "DREAMS.md", "openclaw.json", ".openclaw")
_INSTRUCTIONS = ("AGENTS", "SOUL", "IDENTITY", "USER", "PROJECT", "TOOLS", "TOOL-NOTES", "HEARTBEAT", "BOOT")
_OTHER_FILES = {"BOOTSTRAP.md": "setup", "MEMORY.md": "memory", "DREAMS.md": "memory", "openclaw.json": "settings"}
_NOT_LIVED_IN = r"(?i)backup|备份|snapshot|template|example|sample|starter|(?<![a-z])(bak|old|copy)(?![a-z])"


class _OpenClawWorkspace(Kind):
    def detect(self, folder: Workspace, found: Set[str]) -> bool:
        return not folder._role and _has_the_signs(folder)

    def gives_way(self, folder: Workspace, traits: Set[str]) -> bool:
        """Another agent's home has a MEMORY.md and notes too."""
        own_signs = (*_ONLY_OPENCLAW, "openclaw.json", ".openclaw")
        return "agent-home" in traits and not folder._role and folder.entries().keys().isdisjoint(own_signs)

    def owns(self, part: Path, folder: Path) -> bool:
        return super().owns(part, folder) and not holds_other_data(part, folder)

    def with_hosts_named(self, workspace: Workspace, kinds: Set[str], named: Set[str]) -> Set[str]:
        if "openclaw" not in named:
            return kinds - {self.name}
        entries = workspace.entries()
        has_core_file = "MEMORY.md" in entries or ("AGENTS.md" in entries and "collection" not in kinds)
        if (not kinds or has_core_file) and not is_inside_a_skill(workspace):
            return (kinds - {"collection", "claude-memory", "codex"}) | {self.name}
        return kinds

    def installations(self, environ: Mapping[str, str]) -> Mapping[str, Sequence[str]]:
        return host.OpenClaw.installations(environ) if _may_be_installed(environ) else {}

    def workspaces_in(self, folder: Workspace, finder: Finder) -> Sequence[Workspace]:
        """The workspaces in a folder and, for a live state folder, those of its agents wherever they lie."""
        kinds = finder.kinds_of(folder)
        if self.name in kinds or finder.owner_of(folder):
            return ()
        named = map(finder.open, finder.workspaces_named_by(folder))
        held = list({portable.realpath(it.root): it for it in (*named, *_one_level_down(folder, finder))}.values())
        if not held:
            return ()
        has_config = folder._role == STATE_FOLDER or "openclaw.json" in folder.entries()
        folder._not_walked = frozenset(folder.relative(workspace.root) for workspace in held)
        if not kinds:
            # Beside its shared skills, a state folder holds plugins and sandbox copies, which are not the user's.
            folder._not_walked |= folder.entries().keys() - {"skills"} if has_config else {".openclaw"}
        found = [folder, *held] if kinds or finder.kinds_below(folder) else held
        for workspace in held:
            workspace._found_from_above = True
            workspace._shares_config = has_config and workspace is not found[0]
        return found


def _has_a_config_to_judge(workspace: Workspace) -> bool:
    if workspace.scope is not None and all(path.endswith(".md") for path in workspace.scope):
        return False
    if "openclaw.json" not in workspace.entries():
        return "openclaw" in workspace.kinds and not workspace._shares_config
    return not workspace.hosts_named or "openclaw" in workspace._named_lineage


CATALOGUE = Catalogue(
    rules=[Family("evolvelint.hosts.openclaw.config_rule", ["host-config"], _has_a_config_to_judge)],
    fixers={"evolvelint.hosts.openclaw.tool_notes": ["core-file-unread"]},
    fixtures={"evolvelint.hosts.openclaw.config_rule": ["openclaw_config"]},
    hosts={"openclaw": "evolvelint.hosts.openclaw.host:OpenClaw"},
    kinds=[
        _OpenClawWorkspace(
            "openclaw",
            "an OpenClaw workspace",
            hosts=["openclaw"],
            traits=["agent-home"],
            parts=["skills", "memory", ".agents", ".claude"],
            whole_tree=True,
            files={f"{name}.md": "instructions" for name in _INSTRUCTIONS} | _OTHER_FILES,
            usual_place=r"\.openclaw/workspace",
        ),
        Plugin(
            "openclaw-plugin",
            "an OpenClaw plugin",
            marks=["openclaw.plugin.json"],
            hosts=["openclaw"],
            traits=["plugin"],
        ),
    ],
)


def _has_the_signs(workspace: Workspace) -> bool:
    entries = workspace.entries()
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
    if is_a_program(workspace) and signs <= {"AGENTS.md", "MEMORY.md", "TOOLS.md"}:
        return False
    if signs == {"MEMORY.md"} and any(re.match(TYPED_MEMORY, name) for name in entries):
        return False  # an index with its topic files beside it, whatever else is kept there
    if notes:
        signs.add("memory")
    if "skills" in entries and signs & {"MEMORY.md", "USER.md", ".openclaw"}:
        signs.add("skills")
    personal = signs - {"AGENTS.md", "TOOLS.md", "BOOTSTRAP.md", "memory"}
    return len(signs) > 2 or (len(signs) > 1 and bool(personal))


def _one_level_down(folder: Workspace, finder: Finder) -> Iterator[Workspace]:
    """OpenClaw's state folder, or a repository that an agent lives in, keeps its workspaces one level down."""
    for name, kind in folder.entries().items():
        if kind != "folder" or re.search(_NOT_LIVED_IN, name):
            continue
        if name == ".openclaw":
            yield from _one_level_down(Workspace(folder.root / name), finder)
        elif re.fullmatch(r"workspace([-_].+)?", name) or _is_complete(folder, name):
            workspace = finder.open(folder.root / name)
            if "openclaw" in finder.kinds_of(workspace):
                yield workspace


def _is_complete(folder: Workspace, name: str) -> bool:
    """Under any other name, it takes all the core files to tell a workspace from a persona that is on offer."""
    has_core_files = all(folder.exists(f"{name}/{file}") for file in ("SOUL.md", "AGENTS.md", "MEMORY.md"))
    # An empty config has no settings for workspaces below it, and is there to mark this folder as the workspace.
    is_marked = CONFIG_NAME in folder.entries() and not folder.read(CONFIG_NAME).text.strip()
    return has_core_files and not folder.exists(f"{name}/SKILL.md") and not is_marked


def _may_be_installed(environ: Mapping[str, str]) -> bool:
    """A quick look, which spares a machine without OpenClaw the code that reads its config."""
    homes = filter(None, (environ.get("HOME"), environ.get("USERPROFILE")))
    names = (*environ, *(name for home in homes for name in Workspace(Path(home)).entries()))
    return any(name.lower().lstrip(".").startswith(("openclaw", "clawdbot")) for name in names)
