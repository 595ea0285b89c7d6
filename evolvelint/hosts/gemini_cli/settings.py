"""The settings that decide what Gemini CLI loads: the user's, and then those of a project that the user trusts."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from evolvelint import portable
from evolvelint.engine.workspace import contains
from evolvelint.hosts import surroundings
from evolvelint.hosts.base import Host
from evolvelint.hosts.gemini_cli import settings_file

USUAL_NAME = "GEMINI.md"
_PROJECT_SETTINGS = ".gemini/settings.json"


class Settings(NamedTuple):
    paths: tuple[str, ...] = ()
    broken: tuple[str, ...] = ()  # files with which Gemini CLI does not start
    distrust: str | None = None  # why nothing is loaded from the project
    file_names: tuple[str, ...] = (USUAL_NAME,)
    root_markers: tuple[str, ...] = (".git",)
    flat_imports: bool = False
    skills_enabled: bool = True
    disabled_skills: frozenset[str] = frozenset()  # in lower case


def in_user_folder(host: Host, name: str) -> str | None:
    """A path in the user's .gemini. It is absolute, unless it is in the workspace."""
    if not (home := surroundings.in_home(host, ".", "GEMINI_CLI_HOME")):
        return None
    inside = host.workspace.relative(path := posixpath.join(home, ".gemini", name))
    return path if surroundings.is_outside(inside) else inside


def read_settings(host: Host) -> Settings:
    user = in_user_folder(host, "settings.json")
    trust_file = host.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH")
    trust_file = portable.abspath(trust_file) if trust_file else in_user_folder(host, "trustedFolders.json")
    files = {
        path: _json_object(host, path)
        for path in (user, trust_file, _PROJECT_SETTINGS)
        if path and surroundings.view_of(host.workspace, path).stat(path)
    }
    own, folders = files.get(user or "") or {}, files.get(trust_file or "") or {}
    distrust = _distrust(host, own, folders)
    used = [path for path in dict.fromkeys([user, None if distrust else _PROJECT_SETTINGS]) if path in files]
    layers = {path: found for path in used if path and (found := files[path]) is not None}

    def last(section: str, key: str) -> Any:
        values = (_at(layer, section, key) for layer in reversed(layers.values()))
        return next((value for value in values if value is not None), None)

    names = [posixpath.normpath(name.strip()) for name in _texts(last("context", "fileName")) if name.strip()]
    markers = last("context", "memoryBoundaryMarkers")
    disabled = (name for layer in layers.values() for name in _texts(_at(layer, "skills", "disabled")))
    return Settings(
        paths=tuple(layers),
        broken=tuple(path for path, found in files.items() if found is None),
        distrust=distrust,
        # Other names add to the usual one, and do not replace it.
        file_names=tuple(dict.fromkeys([*names, USUAL_NAME])),
        root_markers=(".git",) if markers is None else tuple(filter(_is_marker, _texts(markers))),
        flat_imports=last("context", "importFormat") == "flat",
        skills_enabled=last("skills", "enabled") not in (False, "false"),
        disabled_skills=frozenset(map(str.lower, disabled)),
    )


def config_files(host: Host, read: Settings) -> list[settings_file.SettingsFile]:
    """A file that does not parse stops Gemini CLI even in a folder that it does not trust."""
    user = in_user_folder(host, "settings.json")
    found = [
        settings_file.SettingsFile(host, path).judge(is_users=path == user) for path in (*read.paths, *read.broken)
    ]
    for path in filter(host.workspace.is_file, (".gemini/mcp.json", ".gemini/hooks.json", ".gemini/setting.json")):
        stray = settings_file.SettingsFile(host, path)
        if stray.lost and not any(
            key in file.value for file in found for key in ("hooks", "mcpServers") if key in stray.value
        ):
            stray.misplace(_PROJECT_SETTINGS)
            found.append(stray)
    return found


def _distrust(host: Host, settings: Mapping[str, Any], folders: Mapping[str, Any]) -> str | None:
    """A folder with no entry counts as trusted: Gemini CLI asks about it at its first start there."""
    chosen = host.environ.get("GEMINI_CLI_TRUST_WORKSPACE")
    if host.environ.get("GEMINI_RESTRICTED_MODE") == "true":
        return "GEMINI_RESTRICTED_MODE is set, so the folder is not trusted"
    if chosen == "false":
        return "GEMINI_CLI_TRUST_WORKSPACE says not to trust the folder"
    if chosen == "true" or _at(settings, "security", "folderTrust", "enabled") in (False, "false"):
        return None
    root = portable.realpath(host.workspace.root)
    matching = (path for path, level in folders.items() if _covers(path, level, root))
    longest = max(matching, key=len, default="")
    return "trustedFolders.json says not to trust the folder" if folders.get(longest) == "DO_NOT_TRUST" else None


def _covers(path: str, level: object, root: str) -> bool:
    folder = os.path.dirname(path) if level == "TRUST_PARENT" else path
    return _is_path(folder) and contains(portable.realpath(folder).rstrip("/"), root)


def _json_object(host: Host, path: str) -> dict[str, Any] | None:
    """Comments are allowed; a trailing comma and a byte order mark are not."""
    file = settings_file.SettingsFile(host, path)
    return file.value if file.parses() else None


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _texts(value: object) -> list[str]:
    return [it for it in (value if isinstance(value, list) else [value]) if isinstance(it, str) and _is_path(it)]


def _is_path(text: str) -> bool:
    """JSON can spell characters that no file name holds."""
    return not re.search("[\0\ud800-\udfff]", text)


def _is_marker(name: str) -> bool:
    return ".." not in name and not name.startswith("/")
