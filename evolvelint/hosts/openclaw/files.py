"""The core files that OpenClaw injects into a private chat, and the budget that they share."""

from __future__ import annotations

import stat
from typing import TYPE_CHECKING, NamedTuple

from evolvelint.engine.workspace import Workspace
from evolvelint.formats.document import utf16_units
from evolvelint.hosts.base import Budget, FileFate, Host
from evolvelint.hosts.openclaw import first_run, truncation
from evolvelint.hosts.openclaw.config import texts
from evolvelint.hosts.openclaw.retired import RETIRED
from evolvelint.hosts.text import JS_SPACE, all_lines, as_utf8

if TYPE_CHECKING:
    from evolvelint.hosts.openclaw.host import OpenClaw

_LOAD_ORDER = ("AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "BOOTSTRAP.md", "MEMORY.md")
_SILENT_IF_MISSING = ("USER.md", "MEMORY.md")
# The length of the notice that stands in for a refused file, by cause.
_REFUSAL_CHARS = {"symlink": 48, "hard-link": 41, "too-large": 40, "unreadable": 55}


class Injection(NamedTuple):
    files: tuple[FileFate, ...]
    total: Budget


def measure(text: str) -> tuple[int, int]:
    text = text.rstrip(JS_SPACE)
    return utf16_units(text), text.count("\n") + bool(text)


def inject(host: OpenClaw) -> Injection:
    workspace = host.workspace
    total = left = host.limit("bootstrap_total_max_chars")
    fates, asked = [], 0
    unwanted = texts(host.agent_setting("skipOptionalBootstrapFiles"))
    for name in _LOAD_ORDER if "openclaw" in workspace.kinds and not _injects_nothing(host) else ():
        if name == "BOOTSTRAP.md" and not (name in workspace.entries() and first_run.setup_is_pending(host)):
            continue
        if name == "USER.md" and name.lower() not in map(str.lower, workspace.entries()):
            continue  # optional, and the host does not list it either
        own = host.limit("bootstrap_max_chars")
        own = min(own, host.limit("user_max_chars")) if name == "USER.md" else own
        fate, spent = _inject_one(host, name, own, left)
        # The host never creates an unwanted file, yet loads one that is there, and spends a notice on one that is not.
        if fate.status != "missing" or name not in unwanted:
            fates.append(fate)
        asked += min(fate.size, own) if fate.cause == "shared" else spent
        left = max(left - spent, 0)
    paths = tuple(fate.path for fate in fates if fate.status in ("whole", "truncated", "omitted"))
    return Injection(tuple(fates), Budget("all files", asked, total, paths=paths))


def _injects_nothing(host: OpenClaw) -> bool:
    return bool(host.agent_setting("contextInjection") == "never")


def unread_files(host: OpenClaw) -> dict[str, str]:
    if _injects_nothing(host):
        present = (name for name in _LOAD_ORDER if name in host.workspace.entries())
        return dict.fromkeys(present, 'openclaw.json sets contextInjection to "never"')
    loaded = {fate.path for fate in host.files()}
    reasons = {**RETIRED, "BOOTSTRAP.md": "read only until setup is complete"}
    twins = {name.lower(): f"only the spelling {name} is read" for name in _LOAD_ORDER}
    return {
        name: reason
        for name in host.workspace.entries()
        if loaded and name not in loaded and (reason := reasons.get(name) or twins.get(name.lower()))
    }


def _inject_one(host: Host, name: str, own: int, left: int) -> tuple[FileFate, int]:
    """A file's fate, and how much of the shared budget it takes."""
    workspace, room = host.workspace, min(own, left)
    if name not in workspace.entries():
        if name in _SILENT_IF_MISSING:
            return FileFate(name, "missing", 0, room), 0
        notice = utf16_units(f"[MISSING] Expected at: {workspace.root / name}")
        return FileFate(name, "missing", 0, room, reason="the agent is told that it is missing"), notice
    starved = left < host.limit("bootstrap_min_chars")
    if refusal := _refusal(workspace, name, host.limit("bootstrap_file_bytes")):
        cause, reason = refusal
        document = workspace.read(name)
        size, _ = measure(as_utf8(document))
        fate = FileFate(name, "unreadable", size, room, lost_lines=all_lines(document.text), reason=reason, cause=cause)
        return fate, 0 if starved else min(_REFUSAL_CHARS[cause], room)
    text = as_utf8(workspace.read(name)).rstrip(JS_SPACE)
    size = utf16_units(text)
    if (records := host.trust_records()) and records.enforced and records.trust(name) == "untrusted":
        reason = "it is marked as untrusted"
        return FileFate(name, "omitted", size, room, lost_lines=all_lines(text), reason=reason, cause="untrusted"), 0
    if not size or (size <= room and not starved):
        return FileFate(name, "whole" if size else "empty", size, room), size
    shared = (
        f"earlier files leave {left:,} of the {host.limit('bootstrap_total_max_chars'):,} characters that all share"
    )
    if starved:
        return FileFate(name, "omitted", size, 0, lost_lines=all_lines(text), reason=shared, cause="shared"), 0
    cut = truncation.truncate(name, text, room)
    cause, reason = ("shared", shared) if room < own else ("size", f"the middle is cut to fit {own:,} characters")
    return FileFate(name, "truncated", size, room, lost_lines=cut.lost_lines, reason=reason, cause=cause), cut.size


def _refusal(workspace: Workspace, name: str, max_bytes: int) -> tuple[str, str] | None:
    """The cause and the reason for which OpenClaw will not read a file that is there."""
    status = workspace.stat(name, follow=False)
    if status and stat.S_ISLNK(status.st_mode):
        return "symlink", "it is a symbolic link"
    if status and stat.S_ISREG(status.st_mode):
        if status.st_nlink > 1:
            return "hard-link", "it has a second hard link"
        if status.st_size > max_bytes:
            return "too-large", f"it is {status.st_size:,} bytes, over the limit of {max_bytes:,}"
    document = workspace.read(name)
    return None if document.readable else ("unreadable", f"it {document.problem}")
