"""Checking a repair by reading its result as every host would."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from evolvelint.formats.frontmatter_repair import spliced
from evolvelint.hosts.skill_files import through_link
from evolvelint.model import Edit, Skip
from evolvelint.subjects.kinds import COLLECTION_HOSTS
from evolvelint.subjects.skills.harm import in_utf8, other_hosts
from evolvelint.subjects.skills.skill import Skill

__all__ = ["refuse_link", "verified"]


def verified(skill: Skill, edits: Sequence[Edit]) -> Sequence[Edit]:
    """The edits, if they leave valid frontmatter that no host reads worse than before. Raises `Skip` otherwise."""
    if not edits or skill.document.problem:
        return ()
    refuse_link(skill)
    before, after = in_utf8(skill.document), spliced(skill.document, [edit[1:4] for edit in edits])
    if after.frontmatter.state != "ok":
        raise Skip("the repaired frontmatter would still not be valid")
    own = [host for host in skill.hosts if not host.is_specification]
    # For a description that is null, a list or a number, a host shows words that the author never wrote.
    has_text = skill.frontmatter.state != "ok" or bool(skill.description)
    for host in (*own, *other_hosts(skill, COLLECTION_HOSTS)):
        if (old := host.read_skill(before)).status != "loaded":
            continue
        if (new := host.read_skill(after)).status != "loaded":
            raise Skip(f"{host.title} would drop the repaired skill: {new.reason}")
        if (
            has_text
            and not old.cause
            and old.description != new.description
            and _letters(old.description) - _letters(new.description)
        ):
            raise Skip(f"{host.title} would lose part of the description")
    return edits


def refuse_link(skill: Skill) -> None:
    """Nothing is written through a link, so no fix is offered there."""
    if through_link(skill._workspace, skill.path):
        raise Skip("the file is reached through a link; run the fix where the link leads")


def _letters(description: str | None) -> Counter[str]:
    return Counter(filter(str.isalpha, description or ""))
