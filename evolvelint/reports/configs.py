"""Which of the hosts' own config files a verdict rests on."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from evolvelint.formats.english import listed

if TYPE_CHECKING:
    from evolvelint.engine.lint import Pass
    from evolvelint.hosts.base import Host

_NAMED_AT_MOST = 3


def configs_of(host: Host) -> list[str] | None:
    """Each file from the workspace if it lies there, or else from `~` or the root. None if the host has no config."""
    configs = host.configs()
    return None if configs is None else [_shown(host, path) for path in configs]


def configs_by_host(lint: Pass) -> dict[Host, list[str]]:
    try:
        found = {host: configs_of(host) for host in lint.fixtures.get("hosts")}
    except Exception:
        return {}  # a plugin's faulty host must not cost the report
    return {host: configs for host, configs in found.items() if configs is not None}


def basis(configs: Iterable[tuple[Host, list[str]]]) -> str:
    """As in "with ~/.openclaw/openclaw.json" or "assuming default settings"; empty if no host has a config."""
    pairs = list(configs)
    files = list(dict.fromkeys(path for _, paths in pairs for path in paths))
    assumed = list(dict.fromkeys(host.title for host, paths in pairs if not paths))
    if not files:
        return "assuming default settings" if assumed else ""
    used = f"with {listed(files) if len(files) <= _NAMED_AT_MOST else f'{len(files)} config files'}"
    if not assumed:
        return used
    where = "elsewhere" if any(paths and host.title in assumed for host, paths in pairs) else f"for {listed(assumed)}"
    return f"{used}, assuming default settings {where}"


def _shown(host: Host, path: str) -> str:
    if not path.startswith(("/", "../")):
        return path
    root, home = os.path.realpath(host.workspace.root), host.environ.get("HOME")
    folder, name = os.path.split(os.path.join(root, path))
    full = os.path.join(os.path.realpath(folder), name)
    if full.startswith(f"{root}/"):
        return full[len(root) + 1 :]
    if home and full.startswith(prefix := f"{os.path.realpath(home)}/"):
        return f"~/{full[len(prefix) :]}"
    return path if path == f"../{name}" else full
