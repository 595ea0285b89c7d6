"""The gating in a skill's `metadata`: what the hosts misread of it, and the repairs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from evolvelint.hosts.answers import MetadataFault
from evolvelint.hosts.base import Host
from evolvelint.model import Edit
from evolvelint.subjects.kinds import COLLECTION_HOSTS
from evolvelint.subjects.skills.harm import other_hosts
from evolvelint.subjects.skills.skill import Skill

__all__ = ["gating_faults", "move_metadata_down", "replace_text"]


def gating_faults(skill: Skill) -> Iterator[MetadataFault]:
    """For a skill whose frontmatter is valid."""
    return (fault for _, fault in gating_faults_by_host(skill))


def gating_faults_by_host(skill: Skill) -> list[tuple[Host, MetadataFault]]:
    """What the targeted hosts misread, and what the others would."""
    found = [(host, fault) for host in skill.hosts for fault in host.metadata_faults(skill.document)]
    written = skill.frontmatter.get("metadata")
    # Plain labels, such as an author and a version, are no reason to load the other hosts' models.
    if isinstance(written, str) or (isinstance(written, dict) and any(isinstance(it, dict) for it in written.values())):
        others = other_hosts(skill, COLLECTION_HOSTS)
        # A key that is only out of place may be meant for any program.
        found += [(host, it) for host in others for it in host.metadata_faults(skill.document) if it.kind != "place"]
    return found


def move_metadata_down(skill: Skill) -> Sequence[Edit]:
    """On a line of its own, a mapping in braces is read as YAML, whole."""
    root = skill.frontmatter.tree.root
    pair = root.pair("metadata") if root and not root.style else None
    if not pair or pair[1].style != "flow":
        return ()
    return [Edit(skill.path, pair[0].end, pair[1].start, f":{skill.document.newline}  ")]


def replace_text(skill: Skill, path: Sequence[str], changes: Mapping[str, str]) -> Sequence[Edit]:
    """The edits that change these words in the list, or the comma-separated text, at `path`."""
    root, text, edits = skill.frontmatter.tree.root, skill.document.text, []
    node = root.find(*path) if root else None
    for item in (node.children or [node]) if node else ():
        position = item.start
        for word in (part.strip() for part in item.text.split(",")):
            if (position := text.find(word, position, item.end)) < 0:
                break
            edits += [Edit(skill.path, position, position + len(word), changes[word])] if word in changes else []
            position += len(word)
    return edits
