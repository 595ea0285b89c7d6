"""A Claude Code plugin's manifest, hooks and servers, and a marketplace."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from evolvelint.formats.data_file import KeyPath
from evolvelint.hosts.base import Host
from evolvelint.hosts.claude_code.hook_dialect import EVENTS, judge_table
from evolvelint.hosts.claude_code.servers import ServerFile, judge_servers
from evolvelint.hosts.configs.files import ConfigFile, approved
from evolvelint.hosts.configs.hooks import count_hooks
from evolvelint.hosts.configs.scripts import Folders
from evolvelint.hosts.configs.shapes import LITERAL, URL, Checked, each, items, members, misfits, named, shown, value_at
from evolvelint.hosts.surroundings import view_of

_DROPPED = "drop the whole plugin"
_MANIFEST = ".claude-plugin/plugin.json"
_HOOKS = "hooks/hooks.json"


def _path(*endings: str) -> Checked:
    def fits(path: str) -> bool:
        return path.startswith("./") and path.endswith(endings or "")

    def meant(path: str) -> str | None:
        return f"./{path}" if fits(f"./{path}") and path[:1] not in "/$~" and not path.startswith("..") else None

    ending = f" and ends with {endings[0]}" if endings else ""
    return Checked(
        str, lambda it: fits(it) or (it == "." and not endings), f"a path that starts with ./{ending}", meant
    )


_NAME = Checked(str, lambda name: name and " " not in name, "a name without spaces")
_PATH, _JSON, _SERVERS = _path(), _path(".json"), _path(".json", ".mcpb", ".dxt")
_PARTS: dict[str, Any] = {
    **each("skills outputStyles themes", (_PATH, [_PATH])),
    "commands": (_PATH, [_PATH], {}),
    "agents": (_path(".md"), [_path(".md")]),
    "hooks": (_JSON, {}, [(_JSON, {})]),
    "mcpServers": (_SERVERS, URL, {}, [(_SERVERS, URL, {})]),
    "lspServers": (_JSON, {}, [(_JSON, {})]),
}
_OPTION = {"type!": {"string", "number", "boolean", "directory", "file"}, "title!": str, "description!": str}
_PLUGIN = {
    "name!": _NAME,
    "version": LITERAL,
    **each("dependencies channels", list),
    "userConfig": {"*": _OPTION},
    **_PARTS,
}
_MARKETPLACE = {
    "name!": _NAME,
    "owner!": {"name!": str},
    "plugins!": list,
    "version": LITERAL,
    "metadata": {"version": LITERAL},
}
_LISTED = {
    **_PLUGIN,
    "source!": (_PATH, {"source!": str}),
    "author": {"name!": str},
    "homepage": URL,
    **each("description category", str),
    **each("tags keywords", [str]),
    "strict": bool,
}


def plugin_files(host: Host, folder: str) -> Iterator[ConfigFile]:
    view = view_of(host.workspace, folder)
    folders = Folders(None, {"CLAUDE_PLUGIN_ROOT": folder})
    named_files: dict[str, list[str]] = {"hooks": [], "mcpServers": []}
    if view.exists(path := posixpath.join(folder, _MANIFEST)):
        manifest = Manifest(host, path).judge(folder, folders)
        yield manifest
        named_files = {
            key: [it for _, it in _paths(manifest, (key,), folder) if it.endswith(".json")] for key in named_files
        }
    for path in dict.fromkeys([posixpath.join(folder, _HOOKS), *named_files["hooks"]]):
        if view.is_file(path):
            yield HookFile(host, path).judge(folders)
    for path in dict.fromkeys([posixpath.join(folder, ".mcp.json"), *named_files["mcpServers"]]):
        if view.is_file(path):
            yield ServerFile(host, path).judge(may_be_bare=True)
    strays = [(HookFile, it, _HOOKS) for it in (".claude-plugin/hooks.json", f".claude-plugin/{_HOOKS}")]
    for kind, wrong, proper in [*strays, (ServerFile, ".claude-plugin/.mcp.json", ".mcp.json")]:
        path, proper = posixpath.join(folder, wrong), posixpath.join(folder, proper)
        if view.is_file(path) and not view.exists(proper) and not any(path in it for it in named_files.values()):
            (stray := kind(host, path)).misplace(proper)
            yield stray


def why_dropped(files: Iterable[ConfigFile]) -> str | None:
    """Why nothing of the plugin with these files loads."""
    return next((it.reason for file in files for it in file.faults if it.effect == _DROPPED), None)


class Manifest(ConfigFile):
    kind = "plugin"
    refusal = _DROPPED

    def acts(self, value: Mapping[str, Any]) -> bool:
        folder = posixpath.dirname(posixpath.dirname(self.path))
        beside = view_of(self.host.workspace, self.path).entries(folder)
        runs = {"hooks", "mcpServers", "lspServers", "monitors", "settings", ".mcp.json", ".lsp.json", "settings.json"}
        return not runs.isdisjoint([*value, *beside])

    def judge(self, folder: str, folders: Folders) -> Manifest:
        if not self.parses():
            return self
        for misfit in misfits(self.value, _PLUGIN):
            self.misfit(misfit)
        self.note_duplicates()
        self.note_near_misses((), ("mcpServers", "lspServers", "outputStyles", "userConfig"))
        if isinstance(self.value.get("hooks"), dict):
            judge_table(self, folders)
        judge_servers(self, ("mcpServers",), None)
        _note_gone(self, (), folder)
        return self


class HookFile(ConfigFile):
    kind = "hook"

    def holdings(self, value: Mapping[str, Any]) -> Iterable[tuple[int, str]]:
        yield count_hooks(value.get("hooks", value)), "hook"

    def judge(self, folders: Folders) -> HookFile:
        if not self.parses():
            return self
        for misfit in misfits(self.value, {"description": str}):
            self.misfit(misfit)
        if "hooks" not in self.value and not self.value.keys().isdisjoint(EVENTS):
            repair = approved("put them in `hooks`", self.wrapping((), '{"hooks": ', "}"))
            self.refuse((), "its events must stand in `hooks`", "layout", repair)
        self.note_duplicates()
        # A guard that cannot load takes more with it than this file.
        self.refusal = _DROPPED
        judge_table(self, folders)
        return self


class Marketplace(ConfigFile):
    kind = "marketplace"
    refusal = "refuse this marketplace"

    def holdings(self, value: Mapping[str, Any]) -> Iterable[tuple[int, str]]:
        yield len(items(value.get("plugins"))), "plugin"

    def acts(self, value: Mapping[str, Any]) -> bool:
        return False  # a plugin that it lists must still be installed

    def judge(self) -> Marketplace:
        if not self.parses():
            return self
        for misfit in misfits(self.value, _MARKETPLACE):
            self.misfit(misfit)
        self.note_duplicates()
        for at, entry in enumerate(items(self.value.get("plugins"))):
            self._judge_entry(("plugins", at), entry)
        return self

    def _judge_entry(self, keys: KeyPath, entry: Any) -> None:
        effect, name = "refuse to install this plugin", shown(value_at(entry, "name"))
        takes_bare_names = value_at(self.value, "metadata", "pluginRoot") is not None
        shape = {**_LISTED, "source!": (str, {"source!": str})} if takes_bare_names else _LISTED
        for misfit in misfits(entry, shape, keys):
            self.misfit(misfit, effect, name=name)
        top = posixpath.dirname(posixpath.dirname(self.path))
        for at, folder in _paths(self, (*keys, "source"), top):
            if view_of(self.host.workspace, folder).is_folder(folder):
                _note_gone(self, keys, folder)
            elif not view_of(self.host.workspace, folder).exists(folder):
                self.add(at, effect, f'the folder of "{name}" is not there', "path", name=name)


def _paths(file: ConfigFile, keys: KeyPath, folder: str) -> Iterator[tuple[KeyPath, str]]:
    """Each well-formed path at `keys`, with its own keys."""
    value = value_at(file.value, *keys)
    for at, path in [(keys, value), *(((*keys, index), it) for index, it in enumerate(items(value)))]:
        if isinstance(path, str) and path.startswith("./") and path.isprintable():
            joined = posixpath.normpath(posixpath.join(folder, path))
            yield at, "" if joined == "." else joined


def _note_gone(file: ConfigFile, keys: KeyPath, folder: str) -> None:
    for key, _ in members(_PARTS):
        for at, path in _paths(file, (*keys, key), folder):
            view, reason = view_of(file.host.workspace, path), None
            if posixpath.normpath(value_at(file.value, *at)).startswith(".."):
                reason = "leads out of the plugin"
            elif not view.exists(path):
                reason = "leads to nothing"
            elif key == "skills" and view.is_file(path):
                reason = "must name a folder, not a file"
            if reason:
                file.add(at, "load nothing from this path", f"{named(at)} {reason}", "path", severity="warning")
