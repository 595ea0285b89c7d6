"""Faults in what a coding agent loads. The hosts find them, and the kind of thing picks the rule."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from evolvelint import Finding, rule
from evolvelint.subjects.core.faults import HostFault

_RULE_OF = {
    "settings": "agent-settings",
    "hook": "agent-hook",
    "server": "agent-mcp",
    "plugin": "agent-plugin",
    "marketplace": "agent-plugin",
}


def _findings(faults: Sequence[HostFault], rule_id: str) -> Iterator[Finding]:
    return (it.finding() for it in faults if _RULE_OF.get(it.fault.kind, "agent-entry") == rule_id)


@rule("agent-settings", severity="error")
def settings(host_faults: Sequence[HostFault]) -> Iterator[Finding]:
    """The host accepts each of its settings files, and every setting in it takes effect.

    One trailing comma or one value of the wrong type makes a host pass over a whole file, deny rules included, or
    refuse to start. The finding says what is lost. A key that the host does not know is no fault, unless it is a near
    miss of one that matters. A settings file in a folder where the host never looks is reported too.

    A slip of syntax is repaired at L0, and a misplaced file is moved at L1. Any repair after which a command starts
    to run, or the agent may do more, is L2.
    """
    yield from _findings(host_faults, "agent-settings")


@rule("agent-hook", severity="error")
def hook(host_faults: Sequence[HostFault]) -> Iterator[Finding]:
    """Each configured hook can run.

    A hook never runs if its event is misspelt, its entry has the wrong shape, or its matcher fits no tool. One whose
    script is gone or cannot be executed fails, and the host carries on as if it had passed. Nothing is run to find
    this out. Each repair makes a command start to run, and so is L2.
    """
    yield from _findings(host_faults, "agent-hook")


@rule("agent-mcp", severity="error")
def mcp(host_faults: Sequence[HostFault]) -> Iterator[Finding]:
    """The host can read each MCP server that is configured.

    A file that does not parse loses all of its servers, and an entry of the wrong shape loses that one. So does a file
    or a key that the host never reads. No server is started or contacted. A repair lets a server start, so it is L2.
    """
    yield from _findings(host_faults, "agent-mcp")


@rule("agent-plugin", severity="error")
def plugin(host_faults: Sequence[HostFault]) -> Iterator[Finding]:
    """The host accepts each plugin manifest and marketplace, and finds what they point to.

    A manifest that does not parse, or has a value of the wrong shape, keeps the whole plugin from loading. A path
    that leads nowhere loses that part of it.
    """
    yield from _findings(host_faults, "agent-plugin")


@rule("agent-entry", severity="error")
def entry(host_faults: Sequence[HostFault]) -> Iterator[Finding]:
    """Each subagent, command, rule, import and skill arrives, and means what it says.

    A subagent with broken frontmatter is dropped, or in a plugin loads with every tool. A rule with `globs` for `paths`
    loads everywhere, and `$1` in a skill becomes an argument. Some things only look installed: a flat `skills/name.md`,
    a link that was checked out as text, a file in the wrong folder, or one that another of its name hides. A key that
    the host ignores is no fault, unless it is a near miss of one that matters. A fault in a kind of thing that a
    plugin's host adds is reported here too.

    Syntax is repaired at L0, and a move or a name taken from the file at L1. A repair is L2 if it changes the agent's
    tools, or makes a file load that has hooks, servers, permissions or shell commands.
    """
    yield from _findings(host_faults, "agent-entry")
