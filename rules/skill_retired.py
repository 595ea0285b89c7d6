"""Skills that were put away, and that the agent still gets."""

from collections.abc import Iterator, Sequence

from evolvelint import Finding, Host, Workspace, rule
from evolvelint.subjects.skills.harm import say
from evolvelint.subjects.skills.placement import retired_skills


@rule("skill-retired", severity="warning")
def retired(workspace: Workspace, hosts: Sequence[Host]) -> Iterator[Finding]:
    """A skill that was put away no longer loads.

    A folder such as `skills/archived/`, `skills/_old_v1/` or `skills/till.bak/` means nothing to a host. The agent is
    still offered the skill, it spends the budget of the list, and it can win over the live skill of its name.

    The L2 fix renames the file to SKILL.md.disabled. A skill that is put away is not judged otherwise, unless you name
    it, and no fix makes it load.
    """
    for path, folder, loading in retired_skills(workspace, hosts):
        yield Finding(
            path,
            f'{say(loading, "load this skill")}, although it was put away in "{folder}"',
            subject=path.split("/")[-2],
            hosts=[host.name for host in loading],
            data={"folder": folder},
            proposal="move its folder out of the skills folder",
        )
