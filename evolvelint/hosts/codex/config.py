"""Codex's config: the user's config.toml, under those of each folder from the project root down."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from evolvelint import portable
from evolvelint.formats import toml_file
from evolvelint.hosts.base import Host
from evolvelint.hosts.skill_files import once
from evolvelint.hosts.surroundings import in_home, project_above, view_of

_PROJECT_CONFIG = ".codex/config.toml"
Table = Mapping[str, Any]


class Config(NamedTuple):
    paths: tuple[str, ...]
    layers: tuple[Table, ...]  # a later one wins
    is_untrusted: bool = False
    found: tuple[str, ...] = ()  # `paths`, and the files that do not parse

    def get(self, *keys: str) -> Any:
        return next((found for layer in reversed(self.layers) if (found := value_at(layer, *keys)) is not None), None)

    def number(self, *keys: str) -> int | None:
        return value if type(value := self.get(*keys)) is int and value >= 0 else None

    def names(self, key: str) -> tuple[str, ...] | None:
        value = self.get(key)
        return tuple(it for it in value if isinstance(it, str) and it) if isinstance(value, list) else None


def value_at(table: Any, *keys: str) -> Any:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table


def codex_home(host: Host) -> str | None:
    return in_home(host, ".codex", "CODEX_HOME")


@once
def user_config(host: Host) -> Config:
    home, none = codex_home(host), Config((), ())
    return _with_file(host, none, posixpath.normpath(f"{home}/config.toml")) if home else none


def root_markers(host: Host) -> tuple[str, ...]:
    markers = user_config(host).names("project_root_markers")
    return (".git",) if markers is None else markers


def folders_down(host: Host) -> list[str]:
    """From the project root down to the workspace, which is left out."""
    return (project_above(host.workspace, root_markers(host)) or [])[::-1]


@once
def workspace_config(host: Host) -> Config:
    config = user_config(host)
    for folder in (*folders_down(host), ""):
        config = config_in(host, config, folder)
    return config


def config_in(host: Host, above: Config, folder: str) -> Config:
    """The config in a folder, given the one above it. A project that is not marked is taken to be trusted."""
    trust = None
    if projects := user_config(host).get("projects"):
        trust = value_at(projects, str(Path(portable.realpath(host.workspace.root / folder))), "trust_level")
    config = above._replace(is_untrusted=trust == "untrusted") if trust else above
    return config if config.is_untrusted else _with_file(host, config, posixpath.join(folder, _PROJECT_CONFIG))


def _with_file(host: Host, config: Config, path: str) -> Config:
    document = view_of(host.workspace, path).read(path)
    if not (document.readable or view_of(host.workspace, path).is_file(path)) or path in config.found:
        return config
    config = config._replace(found=(*config.found, path))
    if (table := document.parsed(toml_file.Toml11File).value) is None:
        return config
    return config._replace(paths=(*config.paths, path), layers=(*config.layers, table))
