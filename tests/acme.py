from collections.abc import Iterator

from evolvelint import Finding, Operation, Skill, fixer, rule


@rule("acme-owner", severity="warning")
def missing_owner(skill: Skill, *, team: str = "platform") -> Iterator[Finding]:
    """Every skill names the team that answers for it."""
    if "owner" not in skill.frontmatter:
        yield Finding(skill, "No owner is named", data={"team": team})


@fixer("acme-owner", level=1)
def add_owner(finding: Finding, skill: Skill) -> Iterator[Operation]:
    """Name the default team."""
    yield skill.frontmatter.set("owner", finding.data["team"])
