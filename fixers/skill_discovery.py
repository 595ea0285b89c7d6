"""Making a skill discoverable."""

import re
from collections.abc import Iterator, Sequence

from evolvelint import Finding, Git, Host, Move, Operation, Skill, Skip, Summary, Workspace, fixer, portable
from evolvelint.subjects.skills import listing, rehoming, wording
from evolvelint.subjects.skills.put_away import SWITCHED_OFF, put_away_in
from evolvelint.subjects.skills.verify import verified


@fixer("skill-undiscovered", level=1)
def rename_file(finding: Finding, workspace: Workspace) -> Iterator[Operation]:
    """Rename it to SKILL.md."""
    if finding.data["cause"] != "file-name" or put_away_in(workspace, finding.path):
        return
    folder, slash, _ = finding.path.rpartition("/")
    if sum(name.lower() == "skill.md" for name in workspace.entries(folder)) > 1:
        raise Skip("the folder holds more than one spelling of SKILL.md")
    if any(path.endswith("/SKILL.md") for path in workspace.walk(folder)):
        raise Skip("a SKILL.md here would hide the skills below it")
    yield Move(finding.path, f"{folder}{slash}SKILL.md")


@fixer("skill-undiscovered", level=2)
def move_into_sight(finding: Finding, workspace: Workspace, hosts: Sequence[Host]) -> Iterator[Operation]:
    """Give it a place where the host finds it."""
    if finding.data["cause"] not in ("nested", "too-deep", "no-folder") or finding.severity == "info":
        return
    host = _host_of(finding, hosts)
    ends = [at + len(root) for root in host.skill_roots if (at := f"/{finding.path}".find(f"/{root}/")) >= 0]
    if not ends:
        return
    root = finding.path[: min(ends)]
    if finding.data["cause"] != "too-deep" and "SKILL.md" in workspace.entries(root):
        yield from rehoming.into_own_folder(workspace, f"{root}/SKILL.md")
    elif finding.path.endswith("/SKILL.md"):
        name = Skill(workspace, finding.path).name
        if twin := next((it.path for it in host.skills() if it.name == name and it.path != finding.path), None):
            raise Skip(f'{twin} is already named "{name}"')
        yield from rehoming.up_to_root(workspace, finding.path, root)


@fixer("skill-duplicate", level=2)
def tell_apart(finding: Finding, workspace: Workspace, hosts: Sequence[Host]) -> Iterator[Operation]:
    """Give one of them a name of its own, or switch off the spare copy."""
    path, fates = finding.data["winner"], _host_of(finding, hosts).skills()
    if finding.severity == "info" or not path or any(put_away_in(workspace, it) for it in (path, finding.path)):
        return
    loser, winner = Skill(workspace, finding.path), Skill(workspace, path)
    is_off = any(fate.path == path and fate.cause == "disabled" for fate in fates)
    is_overridden = loser.folder_name == winner.folder_name and loser.path.split("/")[0] != path.split("/")[0]
    if is_off or is_overridden or _are_one_skill(loser, winner) or finding.data["identical"]:
        is_newer = not is_overridden and () < _version(winner) < _version(loser)
        spare, kept = (winner, loser) if is_newer else (loser, winner)
        if any(spare.path == it.path and it.status == "loaded" for host in hosts for it in host.skills()) != is_newer:
            raise Skip("another host loads this copy")
        yield from rehoming.switch_off(workspace, spare.path)
        which = "the newer" if is_newer else "the one that wins"
        yield Summary(f"rename {spare.path} to SKILL.md{SWITCHED_OFF}, keeping {which}, {kept.folder}")
        return
    taken = {fate.name for fate in fates}
    # Where the folders have one name too, the skill that lies in a group takes the group's name in front.
    grouped = winner if winner.folder.count("/") > loser.folder.count("/") else loser
    names = [(it, it.folder_name) for it in (loser, winner)] + [(grouped, "-".join(grouped.folder.split("/")[-2:]))]
    for skill, name in names:
        if name not in taken and skill.frontmatter.state == "ok" and skill.path.split("/")[0] not in ("", "..", "~"):
            yield from verified(skill, [skill.frontmatter.set("name", name)])
            yield Summary(f'name {skill.path} "{name}", after its folder, so that both load')
            return


@fixer("skill-catalog-budget", level=2)
def make_room(finding: Finding, hosts: Sequence[Host], git: Git) -> Iterator[Operation]:
    """Bring the list within its budget."""
    host = _host_of(finding, hosts)
    if not (catalog := host.catalog()) or not (plan := listing.Listing(host, catalog, finding.path)).is_over:
        return
    if shortened := plan.shortened():
        yield from shortened
    elif finding.severity == "error" and listing.UNLISTED in host.skill_keys:
        private = git.ignored(
            [finding.path, *(path for path, _ in catalog.entries if not path.startswith(portable.ROOTS))]
        )
        yield from plan.indexed(set() if finding.path in private else private, finding.data.get("unused", ()))


def _host_of(finding: Finding, hosts: Sequence[Host]) -> Host:
    return next(host for host in hosts if host.name == finding.hosts[0])


def _are_one_skill(one: Skill, other: Skill) -> bool:
    """Two versions of a skill may reword its description, but seldom the first sentence."""
    if one.description == other.description:
        return True
    openings = [wording.sentences(it.description)[:1] for it in (one, other)]
    return openings[0] == openings[1] and () != _version(one) != _version(other) != ()


def _version(skill: Skill) -> tuple[int, ...]:
    written = skill.frontmatter.get("version") if skill.frontmatter.state == "ok" else None
    return tuple(map(int, re.findall(r"\d{1,9}", str(written or ""))))
