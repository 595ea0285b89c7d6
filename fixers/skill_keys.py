"""Repairs to the keys of a skill's frontmatter."""

from collections.abc import Iterator

from evolvelint import Finding, Operation, Skill, Summary, fixer
from evolvelint.subjects.skills.gating import move_metadata_down, replace_text
from evolvelint.subjects.skills.keys import rename_key
from evolvelint.subjects.skills.verify import verified


@fixer("skill-metadata", level=0)
def move_down(finding: Finding, skill: Skill) -> Iterator[Operation]:
    """Start the value on the next line, where all of it is read as YAML."""
    if finding.data["cause"] == "syntax":
        yield from verified(skill, move_metadata_down(skill))


@fixer("skill-metadata", level=1)
def use_known_words(finding: Finding, skill: Skill) -> Iterator[Operation]:
    """Use the words that OpenClaw knows."""
    if not (changes := finding.data.get("changes")):
        return
    path = finding.data["keys"]
    yield Summary("write " + ", ".join(f'"{right}" for "{wrong}"' for wrong, right in changes.items()))
    is_key = finding.data["cause"] == "key"
    yield from verified(
        skill, rename_key(skill, path, changes[path[-1]]) if is_key else replace_text(skill, path, changes)
    )


@fixer("skill-key-typo", level=1)
def rename(finding: Finding, skill: Skill) -> Iterator[Operation]:
    """Rename the key."""
    yield Summary(f"rename it to `{finding.data['meant']}`")
    yield from verified(skill, rename_key(skill, [finding.data["key"]], finding.data["meant"]))
