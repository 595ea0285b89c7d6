"""Where the subagents, commands and skills lie that are judged: the installation's, and those of plugins kept here."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from evolvelint.formats.document import Document
from evolvelint.hosts import entries, lookalikes
from evolvelint.hosts.base import Host
from evolvelint.hosts.claude_code import plugin_folders, sources
from evolvelint.hosts.claude_code.settings import config_folder, json_object
from evolvelint.hosts.claude_code.sources import Source
from evolvelint.hosts.skill_files import once
from evolvelint.hosts.surroundings import view_of


def is_project(host: Host) -> bool:
    return "claude-code" in host.workspace.kinds


@once
def judged_sources(host: Host) -> list[Source]:
    """Skills and commands. A file that a plugin and the project share is judged once."""
    found = [*sources.sources(host)] if is_project(host) else []
    for name, folder in plugin_folders.own_plugins(host):
        found += [it._replace(path=posixpath.normpath(it.path)) for it in sources.of_plugin(host, name, folder or ".")]
    return list({it.path: it for it in reversed(found)}.values())[::-1]


@once
def subagent_sources(host: Host) -> list[Source]:
    """In order of precedence: the project's, the user's, then the plugins'. In one folder the last file wins."""
    found: list[Source] = []
    plugins = plugin_folders.own_plugins(host)
    if is_project(host):
        above, user = (f"{it}/.claude" for it in sources.project_folders(host)), config_folder(host)
        for folder in dict.fromkeys([".claude", *above, *([user] if user else [])]):
            root = posixpath.normpath(f"{folder}/agents")
            paths = entries.files_below(host.workspace, root) if view_of(host.workspace, root).entries(root) else []
            found += [Source(path, entries.stem(path)) for path in reversed(paths) if path.endswith(".md")]
        plugins = [*plugins, *sources.enabled_plugins(host)]
    found += [it for name, folder in plugins for it in _of_plugin(host, name, folder or ".")]
    return list({it.path: it for it in found}.values())


def _of_plugin(host: Host, name: str, folder: str) -> Iterator[Source]:
    """A manifest's `agents` replace the usual folder."""
    manifest = json_object(host, posixpath.normpath(f"{folder}/{plugin_folders.MANIFEST}")) or {}
    for root in sources.named_paths(folder, manifest.get("agents", "agents")):
        if root.endswith(".md") and view_of(host.workspace, root).exists(root):
            yield Source(root, f"{name}:{entries.stem(root)}", plugin=name)
        for path in entries.files_below(host.workspace, root):
            if path.endswith(".md"):
                yield Source(path, f"{name}:{path[len(root) + 1 : -3].replace('/', ':')}", plugin=name)


def unread_entry(host: Host, kind: str, document: Document) -> entries.Entry | None:
    """The fate of a subagent or command that is a link checked out as text, or is too large to be read."""
    if link := next(lookalikes.links_as_text(host.workspace, kind, [document.path]), None):
        return link
    if len(document.data) > (limit := host.limit("entry_file_bytes")):
        reason = f"it has {len(document.data):,} bytes, and the limit is {limit:,}"
        return entries.dropped(kind, document.span, "size", reason, advice="move its details to another file")
    return None
