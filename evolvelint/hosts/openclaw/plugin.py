"""Putting our plugin into an installation of OpenClaw and taking it out, by OpenClaw's own commands."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from evolvelint.formats.english import listed
from evolvelint.hosts.hooks import Hook, HookCommand, Step, object_at
from evolvelint.hosts.openclaw.installation import state_folder
from evolvelint.model import Skip

if TYPE_CHECKING:
    from evolvelint.hosts.base import Host
    from evolvelint.hosts.openclaw.host import OpenClaw

ID = "evolvelint"
_SOURCE = Path(__file__).parents[2] / "data" / "openclaw-plugin"
_ENTRY = f"plugins.entries.{ID}"
# OpenClaw asks before it takes a plugin from a folder. The owner has asked for this one by running `init`.
_CONSENT = ("--force", "--accept-capabilities")
_RESTART = "Restart the gateway if it is running."


def folder_in(state: str) -> str:
    return os.path.join(state, "extensions", ID)


class Plugin:
    """It is copied, not linked: a link into our package would dangle once evolvelint is moved or uninstalled."""

    def __init__(self, host: Host) -> None:
        self._host = cast("OpenClaw", host)
        if not self._host.state or not os.path.isdir(self._host.state):
            raise Skip(
                "no installation of OpenClaw on this machine runs this workspace; run this in a workspace that its "
                "openclaw.json names, or set OPENCLAW_STATE_DIR if its state is not in ~/.openclaw"
            )
        self._state = self._host.state
        self._folder = folder_in(self._state)
        self._entry = object_at(object_at(object_at(self._host.settings, "plugins"), "entries"), ID)
        self._hooks = object_at(object_at(self._entry, "config"), "hooks")

    def set_up(self, commands: Sequence[HookCommand]) -> Step:
        what = listed(it.hook.title for it in commands)
        settings: dict[str, object] = {} if self._entry.get("enabled") is True else {"enabled": True}
        for command in commands:
            if (wanted := self._hook_entry(command)) != self._hooks.get(command.hook.name):
                settings[f"config.hooks.{command.hook.name}"] = wanted
        is_for_prompts = any("prompt" in it.hook.moments for it in commands)
        if is_for_prompts and not object_at(self._entry, "hooks").get("allowConversationAccess"):
            settings["hooks.allowConversationAccess"] = True
        arguments = [] if self._is_current() else [["plugins", "install", str(_SOURCE), *_CONSENT]]
        if settings:
            batch = [{"path": f"{_ENTRY}.{key}", "value": value} for key, value in settings.items()]
            arguments.append(["config", "set", "--batch-json", json.dumps(batch)])
        is_off = object_at(self._host.settings, "plugins").get("enabled") is False
        warning = " It will not run while plugins.enabled is false." if is_off else ""
        if not arguments:
            return Step(what, self._folder, None, f"already has {what}.{warning}")
        return self._step(what, f"Every agent of this OpenClaw now has {what}. {_RESTART}{warning}", arguments)

    def take_off(self, hooks: Sequence[Hook]) -> Step:
        what, names = listed(it.title for it in hooks), [it.name for it in hooks]
        if os.path.isdir(self._folder) and not self._hooks.keys() - names:
            arguments = [["plugins", "uninstall", ID, "--force"]]
        else:
            arguments = [["config", "unset", f"{_ENTRY}.config.hooks.{it}"] for it in names if it in self._hooks]
        if not arguments:
            return Step(what, self._state, None, f"does not have {what}.")
        return self._step(what, f"This OpenClaw is now without {what}. {_RESTART}", arguments)

    def _hook_entry(self, command: HookCommand) -> dict[str, Any]:
        """Options that the owner added stay. The gateway's PATH is not the owner's, so the program is named in full."""
        program, *words = command.words
        old = object_at(self._hooks, command.hook.name).get("command")
        kept = old[old.index("hook") :] if isinstance(old, list) and "hook" in old else words[words.index("hook") :]
        for option in map(list, command.options):
            if not any(kept[at : at + len(option)] == option for at in range(len(kept))):
                kept += option
        start = [os.path.abspath(shutil.which(program) or program), *words[: words.index("hook")]]
        return {"on": "prompt" if "prompt" in command.hook.moments else "tool", "command": [*start, *kept]}

    def _is_current(self) -> bool:
        copies = {file: Path(self._folder, file.name) for file in _SOURCE.iterdir()}
        return all(copy.is_file() and copy.read_bytes() == file.read_bytes() for file, copy in copies.items())

    def _step(self, what: str, note: str, arguments: Sequence[Sequence[str]]) -> Step:
        environ = self._environ()
        if not (program := shutil.which("openclaw", path=environ["PATH"])):
            raise Skip("OpenClaw is not found outside the workspace; put the installed `openclaw` on PATH")
        return Step(what, self._folder, None, note, [[program, *words] for words in arguments], environ)

    def _environ(self) -> Mapping[str, str]:
        """The agent can write its workspace, so no program is taken from there."""
        environ, root = dict(self._host.environ), os.path.realpath(self._host.workspace.root)
        folders = filter(os.path.isabs, environ.get("PATH", "").split(os.pathsep))
        environ["PATH"] = os.pathsep.join(it for it in folders if not Path(os.path.realpath(it)).is_relative_to(root))
        if self._state != state_folder(environ):
            environ["OPENCLAW_STATE_DIR"] = self._state
        return environ
