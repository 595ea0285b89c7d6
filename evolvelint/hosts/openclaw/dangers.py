"""Settings at fault: those that OpenClaw lists as dangerous (src/security/), and limits that it cannot use."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from evolvelint.engine.workspace import Workspace
from evolvelint.formats.document import Document
from evolvelint.formats.json5 import KeyPath, key_offsets
from evolvelint.hosts.openclaw.config import ConfigFile, Problem
from evolvelint.model import Span

_AGENTS = ("defaults", "entries.*", "list.*")
_UNWRAPPED = "lets outside content reach the agent without the wrapping that marks it as untrusted"
_SANDBOX = {
    "dangerouslyAllowReservedContainerTargets": "lets mounts cover the sandbox's reserved folders",
    "dangerouslyAllowExternalBindSources": "lets the sandbox mount folders from outside the workspace",
    "dangerouslyAllowContainerNamespaceJoin": "lets the sandbox join another container's namespace",
}
_CHANNELS = ("channels.*", "channels.*.accounts.*")
_CHANNEL = {
    "dangerouslyAllowNameMatching": "admits a sender by a display name, which anyone can take",
    "dangerouslyAllowInheritedWebhookPath": "lets several accounts share one webhook path",
    "network.dangerouslyAllowPrivateNetwork": "lets the channel fetch from the private network",
}
_MAIL_SENDERS = "plugins.entries.imap.config.accounts.*.senderAuth"
_FORGEABLE = "takes mail from a sender whose address may be forged"
# Each path of keys (`*` is any key or position), its dangerous value (`list` is any list with items), and the effect.
_SETTINGS: tuple[tuple[str, object, str], ...] = (
    (
        "gateway.controlUi.dangerouslyAllowHostHeaderOriginFallback",
        True,
        "makes the control UI trust a request's Host header as its origin",
    ),
    ("hooks.gmail.allowUnsafeExternalContent", True, _UNWRAPPED),
    ("hooks.mappings.*.allowUnsafeExternalContent", True, _UNWRAPPED),
    ("hooks.allowRequestSessionKey", True, "lets a hook's caller choose which conversation it writes to"),
    ("browser.ssrfPolicy.dangerouslyAllowPrivateNetwork", True, "lets the browser reach the private network"),
    ("tools.fs.workspaceOnly", False, "lets the file tools reach outside the workspace"),
    ("tools.exec.applyPatch.workspaceOnly", False, "lets patches write outside the workspace"),
    ("security.audit.suppressions", list, "hides findings of OpenClaw's security audit"),
    *((f"agents.{agent}.sandbox.docker.{key}", True, effect) for agent in _AGENTS for key, effect in _SANDBOX.items()),
    *((f"{channel}.{key}", True, effect) for channel in _CHANNELS for key, effect in _CHANNEL.items()),
    ("plugins.entries.acpx.config.permissionMode", "approve-all", "approves every write and command of a coding agent"),
    (f"{_MAIL_SENDERS}.acceptTrustedAuthservId", True, _FORGEABLE),
    (f"{_MAIL_SENDERS}.min", "unverified", _FORGEABLE),
    (f"{_MAIL_SENDERS}.min", "mutable", _FORGEABLE),
)


class Danger(NamedTuple):
    span: Span
    setting: str
    effect: str


def unusable_limits(config: ConfigFile, workspace: Workspace) -> Iterator[Problem]:
    """Size limits that are not positive whole numbers, for which a default would otherwise stand in unexplained."""
    for agent in _AGENTS:
        for key in ("bootstrapMaxChars", "bootstrapTotalMaxChars"):
            for keys, value in _matches(config.settings, f"agents.{agent}.{key}".split("."), ()):
                if type(value) not in (int, float) or value < 1 or value % 1 != 0:
                    yield Problem(_place(config, workspace, keys), f"`{key}` is not a positive whole number", "limit")


def dangers(config: ConfigFile, workspace: Workspace) -> Iterator[Danger]:
    for pattern, dangerous, effect in _SETTINGS:
        for keys, value in _matches(config.settings, pattern.split("."), ()):
            if (type(value), value) == (type(dangerous), dangerous) or (type(value) is dangerous and value):
                name = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys)
                yield Danger(_place(config, workspace, keys), name[1:], effect)


def _matches(value: Any, pattern: list[str], keys: KeyPath) -> Iterator[tuple[KeyPath, Any]]:
    if not pattern:
        yield keys, value
    elif isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            if pattern[0] in ("*", key):
                yield from _matches(child, pattern[1:], (*keys, key))


def _place(config: ConfigFile, workspace: Workspace, keys: KeyPath) -> Span:
    """An included file holds only the end of the path, so the file with the longest end is the one."""
    for start in range(len(keys)):
        for document in map(workspace.read, config.paths):
            if (offset := document.parsed(_offsets).get(keys[start:])) is not None:
                return document.span_at(offset)
    return Span(config.paths[0])


def _offsets(document: Document) -> dict[KeyPath, int]:
    return key_offsets(document.text)
