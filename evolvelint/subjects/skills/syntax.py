"""Faults in the place and syntax of frontmatter, and their repair. All but `fault_harm` serve any Markdown file."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from evolvelint.formats import frontmatter_repair
from evolvelint.formats.document import Document
from evolvelint.model import Edit
from evolvelint.subjects.skills.harm import Harm, harm_in
from evolvelint.subjects.skills.skill import Skill

if TYPE_CHECKING:
    from evolvelint.formats.frontmatter_entries import Fault

__all__ = ["encoding_harm", "fault_harm", "frontmatter_faults", "repair_frontmatter"]

_SYNTAX = ("no-frontmatter", "invalid-yaml", "refused")


def frontmatter_faults(document: Document) -> Sequence[Fault]:
    """Each has a `kind`, a `message`, an `offset` and its repair's `summary` and `level`.

    A file with nothing like frontmatter has one fault, of the kind "absent".
    """
    frontmatter = document.frontmatter
    # In valid YAML, only an empty block or a key that has swallowed its value, as in "description:Use when: asked",
    # can be a fault.
    keys = "".join(frontmatter.tree.value or ()) if frontmatter.state == "ok" else ""
    if keys and ":" not in keys and "：" not in keys:
        return ()
    return document.parsed(frontmatter_repair.find_faults)


def repair_frontmatter(document: Document, level: int = 0) -> Sequence[Edit]:
    """The edits that leave strictly valid frontmatter; none unless every fault has a repair at this safety level."""
    return frontmatter_repair.repair(document, level) if not document.problem else ()


def encoding_harm(skill: Skill) -> Harm | None:
    """What it costs that the file is not plain UTF-8."""
    document = skill.document
    if document.encoding == "utf-8" and not document.problem:
        return None
    return harm_in(skill, document, ("encoding",))


def fault_harm(skill: Skill, fault: Fault) -> Harm | None:
    """What this fault would cost if it were the only one."""
    others = [other for other in frontmatter_faults(skill.document) if other is not fault]
    splices = [splice for other in others for splice in other.splices or [(other.start, other.end, "")]]
    # A host that quotes the value to get past it may then refuse it for its type.
    causes = (*_SYNTAX, "no-description" if fault.key in (None, "description") else str(fault.key))
    return harm_in(skill, frontmatter_repair.spliced(skill.document, splices), causes)
