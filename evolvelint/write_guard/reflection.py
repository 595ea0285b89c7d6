"""Which tool calls are high-stakes, so that the owner is asked first."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import partial
from typing import NamedTuple

from evolvelint import portable
from evolvelint.hosts.hooks import Call, HookProtocol
from evolvelint.write_guard import owner_only, stakes
from evolvelint.write_guard.effects import Effect
from evolvelint.write_guard.names import tool_action
from evolvelint.write_guard.roles import Roles

DEFAULT = "default"  # stands for the built-in list among a user's patterns


class Action(NamedTuple):
    """One thing that a call does, under each name that a pattern may use for it."""

    kinds: tuple[str, ...]
    names: tuple[str, ...]


class Concern(NamedTuple):
    """Why to ask: a clause, and the file or tool that ends it."""

    clause: str
    target: str


class Reflection:
    """The `reflection` settings. Paths in patterns and in questions are relative to `project`."""

    def __init__(
        self,
        settings: Mapping[str, Sequence[str]],
        project: str,
        roles: Roles,
        protocol: HookProtocol,
        baselines: Sequence[str] = (),
    ) -> None:
        patterns = settings.get("actions", (DEFAULT,))
        self._defaults = DEFAULT in patterns
        self._patterns = [pattern for pattern in patterns if pattern != DEFAULT]
        self._project = project.rstrip("/") + "/"
        self._roles = roles
        self._protocol = protocol
        self._baselines = baselines

    def concerns(self, call: Call, commands: Sequence[str], effects: Sequence[Effect]) -> Iterator[Concern]:
        for effect in effects:
            yield from self._about_file(call, effect)
        yield from map(Concern._make, owner_only.reserved_commands(commands, self._protocol))
        whole = [call.script.strip()] if call.script else []
        if pattern := self._matching(Action(("system_command", "shell"), _with_prefixes([*commands, *whole]))):
            yield Concern("runs a command that matches", pattern)
        tool = call.tool
        announced = None if call.stays_inside else tool_action(tool)
        if self._matching(Action(("tool", announced or "tool"), (tool, tool.rpartition("__")[2]))) or (
            announced and self._defaults
        ):
            verb = {"message_send": "sends a message with", "payment_execute": "moves money with", None: "uses"}
            yield Concern(f"{verb[announced]} the tool", tool)

    def _about_file(self, call: Call, effect: Effect) -> Iterator[Concern]:
        shown = effect.path.removeprefix(self._project)
        clause = stakes.weakens_guard(effect, self._protocol) or owner_only.resets_breaker(effect)
        if effect.path in self._baselines:
            clause = "changes which findings are accepted, in"
        if effect.kind == "delete":
            clause = clause or (stakes.deletion(effect, self._roles) if self._defaults else None)
        elif effect.kind == "replace" and (self._defaults or self._roles.behind(effect.path) == "memory"):
            # Wiping memory is asked about whatever the patterns say.
            clause = clause or stakes.loss(effect, self._roles, partial(self._protocol.template, call))
        if not clause and self._patterns and effect.kind != "append":
            kind = "file_delete" if effect.kind == "delete" else "file_overwrite"
            names = (shown, f"./{shown}", effect.path, os.path.basename(shown))
            if (effect.kind == "delete" or os.path.isfile(effect.path)) and self._matching(Action((kind,), names)):
                clause = "deletes" if effect.kind == "delete" else "overwrites"
        if clause:
            yield Concern(clause, shown)

    def _matching(self, action: Action) -> str | None:
        for pattern in self._patterns:
            kind, _, name = (part.strip() for part in pattern.partition(":"))
            name = portable.expanduser(name) if name.startswith("~/") else name or "*"
            if any(fnmatchcase(it, kind) for it in action.kinds) and any(fnmatchcase(it, name) for it in action.names):
                return pattern
        return None


def _with_prefixes(commands: Sequence[str]) -> tuple[str, ...]:
    """`shell:git push` is meant for `git push origin` too, and for `/usr/bin/git push`."""
    names = []
    for command in commands:
        first, *rest = command.split(" ", 6)
        names += [command, *(" ".join([os.path.basename(first), *rest[:count]]) for count in range(len(rest) + 1))]
    return tuple(names)
