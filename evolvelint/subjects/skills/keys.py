"""Frontmatter keys that the hosts act on, and near misses of them."""

from __future__ import annotations

from collections.abc import Sequence

from evolvelint.formats.near_miss import meant_key
from evolvelint.hosts.base import Host
from evolvelint.model import Edit, Span
from evolvelint.subjects.skills.skill import Skill

__all__ = ["key_span", "misspelt_keys", "readers_of", "rename_key"]


def misspelt_keys(skill: Skill) -> dict[str, str]:
    """Each key that none of its hosts reads, with the absent key that was evidently meant."""
    values = skill.frontmatter.tree.value if skill.frontmatter.state == "ok" else None
    found: dict[str, str] = {}
    known = ("name", "description", *(key for host in skill.hosts for key in host.skill_keys))
    for key in values or ():
        if (
            key not in known
            and (meant := meant_key(key[:40], known))
            and meant not in (*(values or ()), *found.values())
        ):
            found[key] = meant
    return found


def readers_of(skill: Skill, key: str) -> Sequence[Host]:
    """The skill's hosts that act on this key."""
    return [host for host in skill.hosts if key in host.skill_keys]


def key_span(skill: Skill, *path: str) -> Span:
    """Where the last key of this path stands, or else the nearest key above it."""
    node, offset = skill.frontmatter.tree.root, 0
    for step in path:
        if node and (pair := node.pair(step)):
            offset, node = pair[0].start, pair[1]
    return skill.document.span_at(offset)


def rename_key(skill: Skill, path: Sequence[str], new: str) -> Sequence[Edit]:
    """The edit that renames the key at this path and keeps its quotes; none if it is not written out there."""
    root = skill.frontmatter.tree.root
    parent = root.find(*path[:-1]) if root else None
    if not (parent and (pair := parent.pair(path[-1]))):
        return ()
    start = skill.document.text.find(path[-1], pair[0].start, pair[0].end)
    return [Edit(skill.path, start, start + len(path[-1]), new)] if start >= 0 else ()
