"""Every skill names a team that exists: a fixture, a rule, its fixer and a report format."""

import csv
import io
from collections.abc import Callable, Iterator

from evolvelint import Finding, Operation, Result, Skill, Skip, Workspace, fixer, fixture, hookimpl, rule


@fixture
def teams(workspace: Workspace, *, teams_file: str = "TEAMS.txt") -> list[str]:
    """The teams that may own a skill, one on each line; the first is the default."""
    names = workspace.read(teams_file).text.split()
    if not names:
        raise Skip(f"{teams_file} names no team")
    return names


@rule("skill-owner", severity="warning")
def skill_owner(skill: Skill, teams: list[str]) -> Iterator[Finding]:
    """Every skill names a team that answers for it.

    Nobody mends a skill that belongs to nobody. Set `owner` to one of the teams in the teams file.
    """
    if "owner" not in skill.frontmatter:
        yield Finding(skill, "No owner is named", data={"team": teams[0]})
    elif skill.frontmatter["owner"] not in teams:
        where = skill.frontmatter.span("owner")
        yield Finding(where, "The owner is not a known team", subject=skill.name, proposal="choose a listed team")


@fixer("skill-owner", level=1)
def name_the_default_team(finding: Finding, skill: Skill) -> Iterator[Operation]:
    """Name the default team."""
    if "team" in finding.data:
        yield skill.frontmatter.set("owner", finding.data["team"])


@hookimpl
def evolvelint_formats() -> dict[str, Callable[[Result], str]]:
    return {"csv": as_csv}


def as_csv(result: Result) -> str:
    output = io.StringIO()
    writer = csv.DictWriter(output, ["rule", "severity", "path", "line", "message"], extrasaction="ignore")
    writer.writeheader()
    # to_dict() has credentials masked.
    writer.writerows(result.to_dict()["findings"])
    return output.getvalue()
