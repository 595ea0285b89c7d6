"""Asking a host about skills, whichever methods it answers in, and whether or not it is targeted."""

from __future__ import annotations

from functools import cache

from evolvelint.engine.workspace import Workspace
from evolvelint.formats.document import Document
from evolvelint.hosts.answers import SkillReading
from evolvelint.hosts.base import Host
from evolvelint.hosts.skill_files import Places, once


def places_of(host: Host) -> Places:
    is_refined = _is_refined(type(host).__mro__, "skills", "skill_places")
    return Host.skill_places(host) if is_refined else host.skill_places()


def reading_of(host: Host, document: Document) -> SkillReading:
    reading = host.examine_skill(document)
    if _is_refined(type(host).__mro__, "read_skill", "examine_skill"):
        plain = Host.examine_skill(host, document)
        return reading if plain.loads == reading.loads else plain
    return reading


def names_of(host: Host) -> set[str]:
    """Its own name, and those of the hosts that it is a subclass of."""
    return {base.name for base in type(host).__mro__ if hasattr(base, "name")}


def default_host(workspace: Workspace, name: str) -> Host | None:
    """A host with its default limits, to say what it would do if it were targeted."""
    made = _default_hosts(workspace)
    if name not in made:
        model = workspace._host(name)
        # The host holds a view of its own, so that it does not keep this one alive.
        made[name] = model and type(model)(Workspace(workspace.root), {}, {})
    return made[name]


@once
def _default_hosts(workspace: Workspace) -> dict[str, Host | None]:
    return {}


@cache
def _is_refined(classes: tuple[type, ...], summary: str, detail: str) -> bool:
    """Whether a subclass overrides the summary, so that the detail which it inherits may be out of date."""
    nearest = next(vars(base) for base in classes if summary in vars(base) or detail in vars(base))
    return detail not in nearest
