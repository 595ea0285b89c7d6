"""The MCP servers that Claude Code is given."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from evolvelint import portable
from evolvelint.formats.data_file import KeyPath
from evolvelint.hosts.answers import Load
from evolvelint.hosts.configs.files import ConfigFile, approved
from evolvelint.hosts.configs.shapes import LITERAL, Checked, Misfit, members, misfits, named, shown, value_at

_COMMON = {"timeout": float, "alwaysLoad": bool}
_LOCAL = {"command!": Checked(str, bool, "the name of a program"), "args": [LITERAL], "env": {"*": LITERAL}, **_COMMON}
_REMOTE = {"url!": str, "headers": {"*": LITERAL}, "oauth": {}, **_COMMON}
_TYPES = {"stdio": _LOCAL, "http": _REMOTE, "streamable-http": _REMOTE, "sse": _REMOTE, "ws": _REMOTE}
_OTHER_PROGRAMS_TYPES = {"local": "stdio", "remote": "http"}


class ServerFile(ConfigFile):
    kind = "server"

    def holdings(self, value: Mapping[str, Any]) -> Iterable[tuple[int, str]]:
        yield (
            sum(isinstance(it, dict) for _, it in members(value.get("mcpServers", value.get("servers", value)))),
            "server",
        )

    def judge(self, *, may_be_bare: bool = False) -> ServerFile:
        """A plugin's file `may_be_bare`: its servers may stand at the top."""
        if not self.parses(may_be_empty=True):
            return self
        self.note_duplicates()
        if isinstance(self.value.get("mcpServers"), dict):
            judge_servers(self, ("mcpServers",))
        elif may_be_bare:
            judge_servers(self, ())
        elif self.value.get("mcpServers"):
            self.refuse(("mcpServers",), "`mcpServers` must have a key for each server", "type")
        elif any(_is_server(it) for it in self.value.values()):
            repair = approved("put them in `mcpServers`", self.wrapping((), '{"mcpServers": ', "}"))
            self.refuse((), "its servers must stand in `mcpServers`", "layout", repair)
        elif key := next(
            (key for key, it in self.value.items() if any(_is_server(one) for _, one in members(it))), None
        ):
            repair = approved("rename it to `mcpServers`", self.moving((key,), ("mcpServers",)))
            # Some editors read a file of this name with another key.
            reason = f"its servers must stand in `mcpServers`, not {named((key,))}"
            self.refuse((key,), reason, "layout", repair, severity="warning")
        return self


class StateFile(ConfigFile):
    """The user's .claude.json. Claude Code writes it all the time, so it is never repaired."""

    kind = "server"
    refusal = "refuse to start"

    @property
    def loads(self) -> list[Load]:
        """Every installation has this file, so it is listed only for its servers or its fault."""
        return super().loads if self.refused or self._parts else []

    def judge(self) -> StateFile:
        if self.parses(may_be_empty=True):
            judge_servers(self, ("mcpServers",))
            judge_servers(self, ("projects", portable.text(self.host.workspace.root), "mcpServers"))
        self.faults = [fault._replace(repair=None) for fault in self.faults]
        return self


def judge_servers(file: ConfigFile, keys: KeyPath, effect: str | None = "skip this server") -> None:
    """With no `effect`, a wrong shape makes the host refuse the file."""
    for name, server in members(value_at(file.value, *keys)):
        # Text in place of a server is a comment.
        if isinstance(server, str) or (not name[:1].isalnum() and not _is_server(server)):
            continue
        wrong = [
            it._replace(reason=it.reason.replace(named(it.keys), named(it.keys[len(keys) :])))
            for it in _misfits(server, (*keys, name))
        ]
        file.part("server", shown(name), wrong[0].reason if wrong else None)
        for misfit in wrong:
            file.misfit(misfit, effect, **({"kind": "server", "name": shown(name)} if effect else {}))


def _misfits(server: Any, keys: KeyPath) -> Iterator[Misfit]:
    kind = value_at(server, "type")
    if isinstance(server, dict) and kind is None and "command" not in server and "url" in server:
        meant = "sse" if str(server["url"]).rstrip("/").endswith("/sse") else "http"
        yield Misfit((*keys, "type"), "missing", "a server with a `url` needs a `type`", meant)
    elif isinstance(kind, str) and kind in _OTHER_PROGRAMS_TYPES:
        yield Misfit((*keys, "type"), "value", f'it has no type "{kind}"', _OTHER_PROGRAMS_TYPES[kind])
    else:
        wrong = list(misfits(server, {"type": set(_TYPES)}, keys))
        yield from wrong or misfits(server, _TYPES[kind or "stdio"], keys)


def _is_server(value: object) -> bool:
    return isinstance(value, dict) and ("command" in value or "url" in value)
