"""A skill's description that is valid YAML, but is not read as it was written."""

from __future__ import annotations

from evolvelint.formats import yaml_escapes
from evolvelint.formats.misread_description import Misreading, dash_escapes, misreading_in, quote_description
from evolvelint.model import Edit
from evolvelint.subjects.skills.skill import Skill

__all__ = ["escape_dashes", "misreading", "quote_description", "spell_out_escapes"]


def misreading(skill: Skill) -> Misreading | None:
    """How YAML takes the description for something else, in frontmatter that is valid."""
    return misreading_in(skill.document)


def escape_dashes(skill: Skill) -> list[Edit]:
    """Write each "---" in a value with an escape, which reads the same but is no fence to any host."""
    return dash_escapes(skill.document)


def spell_out_escapes(skill: Skill) -> list[Edit]:
    """The operations that write each pair of `\\u` escapes as the character that it means."""
    return [
        Edit(skill.path, *pair) for pair in yaml_escapes.escaped_pairs(skill.document.text, skill.frontmatter.tree.root)
    ]
