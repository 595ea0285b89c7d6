"""Repairs to a skill's links."""

from collections.abc import Iterator

from evolvelint import Edit, Finding, Operation, Skill, fixer
from evolvelint.subjects.skills.links import broken_links
from evolvelint.subjects.skills.verify import refuse_link


@fixer("skill-link", level=1)
def match_case(finding: Finding, skill: Skill) -> Iterator[Operation]:
    """Spell the link as the file is spelt."""
    for broken in broken_links(skill) if finding.data["twin"] else ():
        if broken.target == finding.data["target"] and broken.twin:
            refuse_link(skill)
            yield Edit(skill.path, broken.start, broken.end, broken.twin)
