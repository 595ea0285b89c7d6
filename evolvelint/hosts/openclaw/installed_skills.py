"""The skills that an OpenClaw installation adds to those of a workspace. They take room, and are never judged."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from evolvelint import portable
from evolvelint.engine.workspace import Workspace, contains
from evolvelint.formats.document import Document
from evolvelint.formats.json5 import parse_json5
from evolvelint.hosts.openclaw.config import expanded, setting, texts
from evolvelint.hosts.openclaw.installation import home_folder, named_path, package_folder
from evolvelint.hosts.openclaw.roster import main_agent
from evolvelint.hosts.openclaw.skill_roots import DEPTH_IN_AN_EXTRA_FOLDER
from evolvelint.hosts.skill_reading import SKILL_FILE

if TYPE_CHECKING:
    from evolvelint.hosts.openclaw.host import OpenClaw

_MANIFEST = "openclaw.plugin.json"
_FOLDERS_SEARCHED = 2000  # under one root, since links may lead anywhere


class InstalledSkill(NamedTuple):
    location: str  # the absolute path that the agent is shown
    document: Document
    bundled: bool


class _Root(NamedTuple):
    folder: str
    bundled: bool = False
    follows_links: bool = False
    shown_in: str | None = None  # OpenClaw links each skill of a plugin into one folder, and lists it from there


def installed_skills(host: OpenClaw) -> Iterator[InstalledSkill]:
    """From the lowest precedence up."""
    for root in _roots(host, host.state) if host.state else ():
        view = Workspace(Path(root.folder))
        for folder in islice(_skill_folders(host, root, view), host.limit("skills_per_source")):
            real = portable.realpath(view.root / folder)
            place = f"{root.shown_in}/{os.path.basename(real)}" if root.shown_in else real
            # Read from the parent, so that the path holds the folder's name, which a skill with no `name` takes.
            document = Workspace(Path(real).parent).read(f"{os.path.basename(real)}/{SKILL_FILE}")
            yield InstalledSkill(f"{place}/{SKILL_FILE}", document, root.bundled)


def _roots(host: OpenClaw, state: str) -> Iterator[_Root]:
    environ, settings, id = host.environ, host.settings, host.agent_id
    # With no state folder OpenClaw has never run for this user, whatever is on the PATH.
    package = package_folder(host.workspace.root, environ) if os.path.isdir(state) else None
    extra = _paths(host, setting(settings, "skills", "load", "extraDirs"))
    yield from (_Root(folder) for folder in extra if not contains(portable.text(host.workspace.root), folder))
    yield from (_Root(it, shown_in=f"{state}/plugin-skills") for it in _plugin_roots(host, state, package))
    if bundled := named_path(environ, "OPENCLAW_BUNDLED_SKILLS_DIR") or (package and f"{package}/skills"):
        yield _Root(bundled, bundled=True)
        if id and id == (setting(settings, "agents", "defaults", "systemAgent", "agentId") or main_agent(settings)):
            yield _Root(f"{os.path.dirname(bundled)}/custodian-skills", bundled=True)
    if id and id.isprintable():
        own = _paths(host, [host.agent.get("agentDir")]) or [f"{state}/agents/{id}/agent"]
        yield _Root(f"{own[0]}/workshop-skills")
    config = None if named_path(environ, "OPENCLAW_STATE_DIR") else named_path(environ, "OPENCLAW_CONFIG_PATH")
    yield _Root(f"{os.path.dirname(config) if config else state}/skills", follows_links=True)
    is_default = os.path.dirname(state) == home_folder(environ) and state.endswith(("/.openclaw", "/.clawdbot"))
    if is_default and (home := portable.home_in(environ)):
        yield _Root(portable.abspath(f"{home}/.agents/skills"), follows_links=True)


def _plugin_roots(host: OpenClaw, state: str, package: str | None) -> Iterator[str]:
    """The skill folders that the enabled plugins declare."""
    plugins = setting(host.settings, "plugins")
    if setting(plugins, "enabled") is False:
        return
    allowed, denied = texts(setting(plugins, "allow")), texts(setting(plugins, "deny"))
    bundled = _subfolders(f"{package}/dist/extensions") if package else []
    added = [*_subfolders(f"{state}/extensions"), *_paths(host, setting(plugins, "load", "paths"))]
    for folder in (*bundled, *added):
        text = Workspace(Path(folder)).read(_MANIFEST).text
        manifest = parse_json5(text).value if '"skills"' in text else None
        id = str(setting(manifest, "id"))
        enabled = setting(plugins, "entries", id, "enabled")
        if enabled is None:
            enabled = folder in added or id in allowed or setting(manifest, "enabledByDefault")
        if enabled and id not in denied and (not allowed or id in allowed):
            roots = (portable.normpath(f"{folder}/{root}") for root in texts(setting(manifest, "skills")))
            yield from (root for root in roots if contains(folder, root))


def _skill_folders(host: OpenClaw, root: _Root, view: Workspace) -> Iterator[str]:
    depth = host.limit("skill_depth") if view.root.name == "skills" else DEPTH_IN_AN_EXTRA_FOLDER
    targets = _paths(host, setting(host.settings, "skills", "load", "allowSymlinkTargets"))
    reachable = [portable.realpath(folder) for folder in (root.folder, *targets)]
    queue = [("", depth)]
    for folder, left in islice(queue, _FOLDERS_SEARCHED):
        entries = view.entries(folder)
        if SKILL_FILE in entries:
            yield folder
            continue
        names = [name for name, kind in entries.items() if kind != "file" and name[0] != "." and name != "node_modules"]
        for name in names[: host.limit("skill_folders_per_root")] if left else ():
            path = portable.join(folder, name)
            if root.follows_links or any(contains(it, portable.realpath(view.root / path)) for it in reachable):
                queue.append((path, host.limit("skill_depth") if path == "skills" else left - 1))


def _subfolders(folder: str) -> list[str]:
    return [f"{folder}/{name}" for name, kind in Workspace(Path(folder)).entries().items() if kind != "file"]


def _paths(host: OpenClaw, listed: object) -> list[str]:
    return [portable.normpath(host.workspace.root / expanded(path, host.environ)) for path in texts(listed)]
