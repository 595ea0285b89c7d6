"""Where OpenClaw keeps its state and its own code, found from the environment as it finds them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from evolvelint import portable

_SHIM_BYTES = 8192
# A shim is a shell script that names the entry point, either in full or from the shim's own folder.
_SHIM_TARGET = r"""["'](\$basedir)?(/[^"'\n$]*/openclaw)/(?:openclaw\.mjs|dist/(?:entry|index)\.js)["']"""


def home_folder(environ: Mapping[str, str]) -> str | None:
    """What `~` means to OpenClaw."""
    # Unlike the other hosts, it puts HOME before USERPROFILE on Windows.
    home, own = (environ.get("HOME") or portable.home_in(environ)).strip(), environ.get("OPENCLAW_HOME", "").strip()
    return _absolute(own or home, home)


def named_path(environ: Mapping[str, str], variable: str) -> str | None:
    """The absolute path that a variable holds, if it is set."""
    return _absolute(environ.get(variable, "").strip(), home_folder(environ))


def state_folder(environ: Mapping[str, str]) -> str | None:
    """The folder of the config, the databases and the managed skills. It need not exist.

    `openclaw --profile NAME` works by setting OPENCLAW_STATE_DIR; OPENCLAW_PROFILE alone does not move the state.
    """
    if named := named_path(environ, "OPENCLAW_STATE_DIR"):
        return named
    if not (home := home_folder(environ)):
        return None
    current, earlier = portable.join(home, ".openclaw"), portable.join(home, ".clawdbot")
    return earlier if not os.path.exists(current) and os.path.exists(earlier) else current


def database_file(state: str) -> str:
    return portable.join(state, "state", "openclaw.sqlite")


def package_folder(workspace_root: str | os.PathLike[str], environ: Mapping[str, str]) -> str | None:
    """The installed package behind the `openclaw` command. The agent can write its workspace, so never one there."""
    workspace = portable.realpath(workspace_root)
    for folder in filter(os.path.isabs, environ.get("PATH", "").split(os.pathsep)):
        command = portable.join(folder, "openclaw")
        if not (os.path.isfile(command) and os.access(command, os.X_OK)):
            continue
        target = Path(portable.realpath(command))
        if target.is_relative_to(workspace) or Path(portable.realpath(folder)).is_relative_to(workspace):
            continue
        for package in _packages_behind(target):
            is_package = all(os.path.isfile(package / name) for name in ("package.json", "openclaw.mjs"))
            if is_package and not package.is_relative_to(workspace):
                return str(package)
    return None


def _packages_behind(command: Path) -> Iterator[Path]:
    if command.suffix in (".mjs", ".js"):
        yield from command.parents[:2]
        return
    try:
        with command.open(errors="replace") as file:
            script = file.read(_SHIM_BYTES)
    except OSError:
        return
    for from_shim, path in re.findall(_SHIM_TARGET, script.replace("\0", "")):
        yield Path(portable.realpath(f"{command.parent}{path}" if from_shim else path))


def _absolute(path: str, home: str | None) -> str | None:
    path = portable.text(path)
    if path == "~" or path.startswith("~/"):
        path = home + path[1:] if home else ""
    return portable.abspath(path) if path else None


def states_with_database(root: Path, state: str | None, environ: Mapping[str, str]) -> list[str]:
    """The state folders whose database may know the workspace at `root`."""
    # The folder around the workspace is the state of another user's OpenClaw.
    states = dict.fromkeys([state, state_folder(environ), portable.text(root.parent)] if environ else [])
    return [it for it in states if it and _may_hold_database(it)]


def _may_hold_database(state: str) -> bool:
    """True also for a state folder that we may not look into."""
    folder = os.path.dirname(path := database_file(state))
    is_closed = os.path.isdir(folder) and not os.access(folder, os.X_OK)
    return os.path.isfile(path) or (is_closed and os.path.exists(portable.join(state, "openclaw.json")))
