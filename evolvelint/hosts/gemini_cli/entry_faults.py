"""Gathers what Gemini CLI makes of a project's subagents, commands, imports and stray files."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from evolvelint.hosts import entries, lookalikes, manual_only
from evolvelint.hosts.answers import Fault, Load
from evolvelint.hosts.base import Host
from evolvelint.hosts.gemini_cli import commands, subagents
from evolvelint.hosts.gemini_cli.imports import imports_in
from evolvelint.hosts.gemini_cli.settings import in_user_folder
from evolvelint.hosts.skill_files import once

_WRONG_FOLDERS = {"skill": ("skill", "skills"), "agent": ("subagent", "agents"), "command": ("command", "commands")}


def loads(host: Host) -> list[Load]:
    return entries.loads_of(host, _entries(host))


def faults(host: Host, others: Sequence[Load]) -> Iterator[Fault]:
    """`others` hold the imports that failed."""
    workspace = host.workspace
    yield from (fault for it in _entries(host) for fault in it.faults)
    yield from manual_only.ignored_keys(host, reads_policy=False)
    links = lookalikes.links_as_text(workspace, "file", (fate.path for fate in host.files()), ["GEMINI.md"])
    yield from (fault for it in links for fault in it.faults)
    for load in (it for it in others if it.kind == "import" and ".local." not in str(it.name)):
        document = workspace.read(load.path)
        span = document.span_at(document.parsed(imports_in).get(str(load.name), 0))
        advice = "import a file that is there, or remove the import"
        fault = Fault("import", span, f"add nothing for @{load.name}", load.reason or "", load.cause or "missing")
        yield fault._replace(severity="warning", name=load.name, proposal=advice)


@once
def _entries(host: Host) -> list[entries.Entry]:
    """Where the project and the user have an entry of one name, the project's wins."""
    workspace = host.workspace
    found: list[entries.Entry] = []
    for name, read in (("agents", subagents.in_folder), ("commands", commands.in_folder)):
        roots = dict.fromkeys(filter(None, (f".gemini/{name}", in_user_folder(host, name))))
        found += entries.ranked(host, (entry for root in roots for entry in reversed(list(read(host, root)))))
    found += lookalikes.in_skill_roots(host, host.skill_roots)
    found += lookalikes.in_wrong_folders(workspace, ".gemini", _WRONG_FOLDERS, (".md", ".toml"))
    return sorted((it for it in found if entries.is_asked_about(workspace, it.load.path)), key=lambda it: it.load[:2])
