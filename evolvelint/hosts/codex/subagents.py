"""Codex's subagents: a TOML file each, under `agents` in a config folder. A faulty one is left out."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from evolvelint.formats import near_miss, toml_file
from evolvelint.formats.document import Document
from evolvelint.formats.english import either
from evolvelint.hosts import entries, lookalikes
from evolvelint.hosts.answers import Load
from evolvelint.hosts.base import Host
from evolvelint.hosts.codex.config import codex_home, value_at, workspace_config
from evolvelint.hosts.entries import Entry
from evolvelint.hosts.skill_files import once
from evolvelint.hosts.surroundings import view_of

_KIND = "subagent"
_REQUIRED = ("name", "description", "developer_instructions")
_ALIASES = dict.fromkeys(("instructions", "prompt", "system_prompt"), "developer_instructions")
_SANDBOXES = ("read-only", "workspace-write", "danger-full-access")
# Codex refuses every key that it does not know. Only other hosts' keys are judged, since a newer Codex knows more.
_FOREIGN_KEYS = ("color", "allowed-tools", "allowed_tools", "disallowedTools", "permissionMode", "reasoning_effort")


@once
def subagents(host: Host) -> list[Entry]:
    """The project's, and then the user's. In one folder the first file with a name keeps it."""
    workspace, home = host.workspace, codex_home(host)
    folders = [*([] if workspace_config(host).is_untrusted else [".codex"]), *([home] if home else [])]
    roots = (posixpath.normpath(f"{folder}/agents") for folder in dict.fromkeys(folders))
    found = entries.ranked(host, (entry for root in roots for entry in _in_folder(host, root)))
    return [it for it in found if entries.is_asked_about(workspace, it.load.path)]


def _in_folder(host: Host, root: str) -> Iterator[Entry]:
    workspace = host.workspace
    paths = entries.files_below(workspace, root)
    roles = _declared_roles(host) if paths else {}
    for path in paths:
        if path.endswith(".toml"):
            yield _examine(view_of(workspace, path).read(path), roles.get(path))
        elif (
            path.endswith(".md") and f"{path[:-3]}.toml" not in paths and lookalikes.has_a_description(workspace, path)
        ):
            yield from lookalikes.misnamed(workspace, _KIND, path, None, "it reads subagents only from TOML files")


def _declared_roles(host: Host) -> dict[str, str]:
    """The files that a config names for a role. The config gives their name, and may give the rest."""
    config = workspace_config(host)
    return {
        posixpath.normpath(posixpath.join(posixpath.dirname(path), file)): name
        for path, layer in zip(config.paths, config.layers, strict=True)
        for name in (layer["agents"] if isinstance(layer.get("agents"), dict) else ())
        if isinstance(file := value_at(layer, "agents", name, "config_file"), str)
    }


def _examine(document: Document, declared: str | None) -> Entry:
    if undecoded := entries.encoding_slip(document):
        return entries.dropped(_KIND, document.span, "encoding", *undecoded)
    file = document.parsed(toml_file.Toml11File)
    if file.error:
        return entries.unparsed(_KIND, file.error)
    values = file.value
    misspelt = {meant: key for key, meant in entries.misspelt(values, _REQUIRED, _ALIASES)}
    for key in () if declared else _REQUIRED:
        if not (isinstance(value := values.get(key), str) and value.strip()):
            repair = entries.toml_key_repair(document, file, key, misspelt.get(key))
            return entries.dropped(_KIND, file.span(key), f"no-{key}", f"it has no `{key}`", repair, f"add `{key}`")
    if refusal := next(_refusals(values), None):
        key, reason = refusal
        entry = entries.dropped(_KIND, file.span(key, key=True), "value", reason)
        may_be_newer = key == "sandbox_mode" and not near_miss.meant_key(str(values[key])[:40], _SANDBOXES)
        return entry._replace(faults=[entry.faults[0]._replace(severity="warning")]) if may_be_newer else entry
    name, description = (str(values.get(key) or "") or None for key in ("name", "description"))
    return Entry(Load(_KIND, document.path, "loaded", name=name or declared, description=description))


def _refusals(values: dict[str, object]) -> Iterator[tuple[str, str]]:
    for key, value in values.items():
        if key in _FOREIGN_KEYS:
            yield key, f"it refuses a key that it does not know, and `{key}` is one"
        elif key in ("tools", "skills", "mcp_servers") and not isinstance(value, dict) and value != []:
            yield key, f"`{key}` is not a table"
        elif key == "model" and not isinstance(value, str):
            yield key, "`model` is not text"
        elif key == "sandbox_mode" and value not in _SANDBOXES:
            yield key, f"`sandbox_mode` is not {either(_SANDBOXES)}"
        elif key == "nickname_candidates" and not (isinstance(value, list) and value):
            yield key, "`nickname_candidates` is not a list of names"
