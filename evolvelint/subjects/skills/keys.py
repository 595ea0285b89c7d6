"""Frontmatter keys that the hosts act on, and near misses of them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from evolvelint.hosts.base import Host
from evolvelint.model import Edit, Span
from evolvelint.subjects.skills.skill import Skill

__all__ = ["key_span", "misspelt_keys", "readers_of", "rename_key"]

# Shorter keys are one letter away from too many honest words.
_SHORTEST_FOR_A_SLIP = 8


def misspelt_keys(skill: Skill) -> dict[str, str]:
    """Each key that none of its hosts reads, with the absent key that was evidently meant."""
    values = skill.frontmatter.tree.value if skill.frontmatter.state == "ok" else None
    found: dict[str, str] = {}
    known = ("name", "description", *(key for host in skill.hosts for key in host.skill_keys))
    for key in values or ():
        if key not in known and (meant := _meant(key[:40], known)) and meant not in (*(values or ()), *found.values()):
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


@lru_cache(maxsize=1024)
def _meant(key: str, keys: tuple[str, ...]) -> str | None:
    letters = _letters(key)
    for known in keys:
        wanted = _letters(known)
        if letters == wanted or (len(wanted) >= _SHORTEST_FOR_A_SLIP and _one_slip_apart(letters, wanted)):
            return known
    return None


def _letters(key: str) -> str:
    return key.lower().replace("-", "").replace("_", "").replace(" ", "")


def _one_slip_apart(one: str, other: str) -> bool:
    """A letter added, lost or changed, or two swapped."""
    if abs(len(one) - len(other)) > 1:
        return False
    at = next((at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]), len(one))
    one, other = one[at:], other[at:]
    return one[1:] in (other, other[1:]) or one == other[1:] or one == other[1::-1] + other[2:]
