"""Which of the hosts' own config files a verdict rests on."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from evolvelint import portable
from evolvelint.formats.english import listed

if TYPE_CHECKING:
    from evolvelint.engine.lint import Pass
    from evolvelint.hosts.base import Host

_NAMED_AT_MOST = 3


def configs_of(host: Host, *, in_full: bool = False) -> list[str] | None:
    """The host's config files, or None if it has no such thing. A path `in_full` starts at `~` or the root."""
    configs = host.configs()
    return None if configs is None else [_shown(host, path, in_full) for path in configs]


def configs_by_host(lint: Pass, *, in_full: bool = False) -> dict[Host, list[str]]:
    try:
        found = {host: configs_of(host, in_full=in_full) for host in lint.fixtures.get("hosts")}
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


def _shown(host: Host, path: str, in_full: bool) -> str:
    if path.startswith("~/"):
        return path
    root, home = portable.realpath(host.workspace.root), portable.home_in(host.environ)
    folder, name = os.path.split(portable.join(root, path))
    full = portable.join(portable.realpath(folder), name)
    if not in_full and full.startswith(f"{root}/"):
        return full[len(root) + 1 :]
    if home and full.startswith(prefix := f"{portable.realpath(home)}/"):
        return f"~/{full[len(prefix) :]}"
    return path if not in_full and path == f"../{name}" else full
