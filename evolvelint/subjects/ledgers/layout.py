"""Where a tree keeps WORLD, META and its agents, in either directory generation."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from evolvelint.engine.workspace import Workspace
from evolvelint.formats.document import Document

CONF = "local-paths.conf"
_AGENT_FILES = (CONF, "aspirations.jsonl", "journal.jsonl", "curriculum.yaml", "developmental-stage.yaml")
_NOT_AGENTS = ("core", "world", "meta")


class Layout(NamedTuple):
    """Folders relative to the workspace root. `bases` holds "world", "meta" and "agent" where they resolve."""

    bases: Mapping[str, str]
    agents: Mapping[str, str]
    agent: str | None
    unresolved: Mapping[str, str]  # why each of the other bases does not


def resolve(workspace: Workspace, environ: Mapping[str, str], named: Mapping[str, str | None]) -> Layout:
    """`named` holds the user's own choice of "world", "meta" and "agent", which beats every other source."""
    framework = "mind" in workspace.kinds
    later = workspace.is_folder("agents") or workspace.is_folder(".mind-data")
    # The variables describe a framework tree, so they say nothing about any other folder.
    prefixes = () if not framework else ("MIND",) if later else ("AYOAI", "MIND")
    variables = {
        base: next(filter(None, (environ.get(f"{prefix}_{base.upper()}", "").strip() for prefix in prefixes)), None)
        for base in ("world", "meta", "agent")
    }
    agents = _agents(workspace) if framework else {}
    agent = named.get("agent") or variables["agent"] or _default_agent(workspace, agents)
    if agent and agent not in agents and named.get("agent") and workspace.is_folder(agent):
        folder = workspace.relative(agent)
        agent = (workspace.root / folder).name
        agents[agent] = folder
    bases, unresolved = {}, {}
    if agent in agents:
        bases["agent"] = agents[agent]
    else:
        unresolved["agent"] = f'the tree has no agent "{agent}"' if agent else "the tree has no agent yet"
    for base in ("world", "meta"):
        sources = _configured(workspace, base, bases.get("agent"), later) if framework else iter(())
        place = named.get(base) or variables[base] or next(filter(None, sources), None)
        if place is None:
            unresolved[base] = f"nothing says where {base.upper()} is; set the option `{base}`"
        elif re.match(r"[A-Za-z]:[\\/]", place):
            unresolved[base] = f'{base.upper()} is at the Windows path "{place}"; set the option `{base}`'
        elif workspace.is_folder(folder := workspace.relative(place)):
            bases[base] = folder
        else:
            unresolved[base] = f'{base.upper()} should be the folder "{place}", which does not exist'
    agents = {name: folder for name, folder in agents.items() if folder not in (bases.get("world"), bases.get("meta"))}
    return Layout(bases, agents, agent if agent in agents else None, unresolved)


def assignments(document: Document) -> dict[str, str]:
    """The `KEY=value` lines of a conf or env file. Nothing is expanded."""
    found = {}
    for line in document.text.splitlines():
        key, equals, value = (part.strip() for part in line.partition("="))
        if equals and not key.startswith("#"):
            is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
            found[key.removeprefix("export ").strip()] = value[1:-1] if is_quoted else value
    return found


def inside(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder and name else folder or name


def _agents(workspace: Workspace) -> dict[str, str]:
    if workspace.is_folder("agents"):
        names = (name for name in workspace.entries("agents") if re.fullmatch(r"[a-z][a-z0-9_-]*", name))
        return {name: f"agents/{name}" for name in names if workspace.is_folder(f"agents/{name}")}
    return {
        name: name
        for name, kind in workspace.entries().items()
        if kind != "file" and name not in _NOT_AGENTS and any(file in workspace.entries(name) for file in _AGENT_FILES)
    }


def _default_agent(workspace: Workspace, agents: Mapping[str, str]) -> str | None:
    if agents and (active := workspace.read(".active-agent").text.strip()) in agents:
        return active
    # An empty conf that sorts first must not hide a good one.
    configured = (name for name, folder in agents.items() if _assigned(workspace, f"{folder}/{CONF}", "WORLD_PATH"))
    return next(configured, next(iter(agents), None))


def _configured(workspace: Workspace, base: str, agent: str | None, later: bool) -> Iterator[str | None]:
    key = f"{base.upper()}_PATH"
    if workspace.is_folder(".mind-data"):
        yield _assigned(workspace, ".mind-data/.env.local", key) or f".mind-data/{base}"
    if agent is not None:
        yield _assigned(workspace, inside(agent, CONF), key)
    if not later:
        yield base


def _assigned(workspace: Workspace, path: str, key: str) -> str | None:
    return assignments(workspace.read(path)).get(key)
