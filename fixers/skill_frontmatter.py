"""Repairs to a skill's frontmatter, description and name."""

from collections.abc import Iterator

from evolvelint import Finding, Operation, Skill, Summary, fixer
from evolvelint.subjects.skills.description import escape_dashes, misreading, quote_description, spell_out_escapes
from evolvelint.subjects.skills.syntax import frontmatter_faults, repair_frontmatter
from evolvelint.subjects.skills.verify import refuse_link, verified
from evolvelint.subjects.skills.wording import (
    describe,
    first_paragraph,
    labelled_description,
    name_after_folder,
    outline,
)

_UNDESCRIBED = ("absent", "no-description")


@fixer("skill-frontmatter", level=0)
def save_as_utf8(finding: Finding, skill: Skill) -> Iterator[Operation]:
    """Save the file as plain UTF-8."""
    if finding.data["cause"] == "encoding" and not skill.document.problem:
        refuse_link(skill)
        if skill.document.encoding == "utf-8-sig":
            yield Summary("remove the byte order mark")
        yield skill.document.save_as_utf8()


@fixer("skill-frontmatter", level=0)
def repair_syntax(finding: Finding, skill: Skill) -> Iterator[Operation]:
    """Repair the frontmatter's syntax."""
    return _repairs(finding, skill, 0)


@fixer("skill-frontmatter", level=1)
def fence_keys(finding: Finding, skill: Skill) -> Iterator[Operation]:
    """Make frontmatter of the keys that open the file."""
    return _repairs(finding, skill, 1)


@fixer("skill-frontmatter", level=2)
def repair_by_likeliest_reading(finding: Finding, skill: Skill) -> Iterator[Operation]:
    """Repair the frontmatter by its likeliest reading."""
    return _repairs(finding, skill, 2)


def _repairs(finding: Finding, skill: Skill, level: int) -> Iterator[Operation]:
    """All of a file's faults are repaired together, by the fixer of the highest level that one of them needs."""
    faults = frontmatter_faults(skill.document)
    if finding.data["cause"] in (fault.kind for fault in faults) and max(fault.level for fault in faults) == level:
        yield Summary(", ".join(dict.fromkeys(fault.summary for fault in faults)))
        yield from verified(skill, repair_frontmatter(skill.document, level))


@fixer("skill-frontmatter", level=0)
@fixer("skill-description", level=0)
def escape(finding: Finding, skill: Skill) -> Iterator[Operation]:
    """Write "---" with an escape that reads the same."""
    if finding.data["cause"] == "dashes":
        yield from verified(skill, escape_dashes(skill))


@fixer("skill-frontmatter", level=0)
def unescape(finding: Finding, skill: Skill) -> Iterator[Operation]:
    """Write the character itself."""
    if finding.data["cause"] == "escape":
        yield from verified(skill, spell_out_escapes(skill))


@fixer("skill-description", level=0)
def quote(skill: Skill) -> Iterator[Operation]:
    """Quote the description."""
    if (misread := misreading(skill)) and misread.written:
        yield from verified(skill, [quote_description(skill.document, misread.written)])


@fixer("skill-frontmatter", level=1)
@fixer("skill-description", level=1)
def describe_from_label(finding: Finding, skill: Skill) -> Iterator[Operation]:
    """Add the description that the body labels as one."""
    if finding.data["cause"] in _UNDESCRIBED and (text := labelled_description(skill)):
        yield from verified(skill, [describe(skill, text)])


@fixer("skill-frontmatter", level=2)
@fixer("skill-description", level=2)
def describe_from_paragraph(finding: Finding, skill: Skill) -> Iterator[Operation]:
    """Add a description from the body's first paragraph."""
    if finding.data["cause"] in _UNDESCRIBED and (text := first_paragraph(skill)):
        yield from verified(skill, [describe(skill, text)])


@fixer("skill-frontmatter", level=2)
@fixer("skill-description", level=2)
def describe_from_outline(finding: Finding, skill: Skill) -> Iterator[Operation]:
    """Add a description from the body's title and topics."""
    if finding.data["cause"] in _UNDESCRIBED and not first_paragraph(skill) and (text := outline(skill)):
        yield from verified(skill, [describe(skill, text)])


@fixer("skill-name", level=1)
def add_name(finding: Finding, skill: Skill) -> Iterator[Operation]:
    """Add the folder's name."""
    if finding.data["cause"] == "no-name":
        yield from verified(skill, [name_after_folder(skill)])
