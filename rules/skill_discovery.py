"""Sound skills that the agent still does not get."""

from collections.abc import Iterator, Sequence

from evolvelint import Finding, Host, Workspace, portable, rule
from evolvelint.subjects.evidence import logs
from evolvelint.subjects.skills.harm import say
from evolvelint.subjects.skills.placement import (
    catalogs,
    is_spare,
    leads_off_the_machine,
    missed_skills,
    shadowed_skills,
)

_ADVICE = {
    "file-name": "rename it to SKILL.md",
    "too-deep": "move its folder nearer to the root",
    "nested": "move its folder out from under that file, or move that file into a folder of its own",
    "no-folder": "move it into a folder named after the skill",
    "link": "put a copy in place of the link",
    "dangling": "install the skill again, or remove the link",
    "count": "remove the skills that are not used, or raise the host's limit",
}
_NAMED_AT_MOST = 5
_CROWDED_OUT_LISTED = 1000  # the skills past a count limit that get a finding each; the rest share one


@rule("skill-undiscovered", severity="error")
def undiscovered(workspace: Workspace, hosts: Sequence[Host]) -> Iterator[Finding]:
    """A host never reads this skill, because of its file name, its place, a link, or the number of skills.

    No host reports it. The file must be named exactly SKILL.md and lie within `skill_depth` folders of a root. OpenClaw
    stops at the first SKILL.md on the way down, refuses links that leave the root and files with a second hard link,
    and loads `skills_per_source` skills from the first `skill_folders_per_root` folders. Codex refuses a linked file.
    A copy or a plugin's own skill inside another is only noted, as is one under a folder such as `archived`, and
    a committed link into a folder that only another machine has.
    A sample inside a skill is no finding, and a folder that starts with a dot is taken as put away.

    A file named skill.md is renamed at L1; beside a SKILL.md it is a warning, and stays. A link is never replaced.
    At L2, a skill that is nested or too deep moves to the root, or gets a short skill there that leads to it.
    """
    missed = list(missed_skills(workspace, hosts))
    unlisted = [fate.path for fate, _ in missed if fate.cause == "count"][_CROWDED_OUT_LISTED:]
    left_out = set(unlisted[1:])
    for fate, missing in missed:
        if fate.path in left_out:
            continue
        cause = fate.cause or ""
        which = f"this skill and {len(left_out):,} more" if left_out and fate.path == unlisted[0] else "this skill"
        is_twin = cause == "file-name" and "SKILL.md" in workspace.entries(fate.path.rpartition("/")[0])
        is_harmless = is_twin or cause == "dangling"
        is_minor = is_spare(workspace, fate) or (cause == "dangling" and leads_off_the_machine(workspace, fate.path))
        advice = next((host.advice[cause] for host in missing if cause in host.advice), _ADVICE.get(cause))
        yield Finding(
            fate.path,
            f"{say(missing, f'skip {which}')}: {fate.reason}",
            severity="info" if is_minor else "warning" if is_harmless else "error",
            subject=fate.path.split("/")[-1 if cause == "dangling" else -2 :][0],
            hosts=[host.name for host in missing],
            data={"cause": "size" if cause == "count" else cause} | ({"minor": True} if is_minor else {}),
            proposal="merge it into the SKILL.md beside it" if is_twin else advice,
        )


@rule("skill-duplicate", severity="error")
def duplicate(workspace: Workspace, hosts: Sequence[Host]) -> Iterator[Finding]:
    """Two skills have the same name, and the host keeps only one.

    OpenClaw goes by `name`, not by folder. `skills/` beats `.agents/skills/`, and within a root the folder that sorts
    last wins, so an edit to the other copy changes nothing. A copy with the same bytes loses nothing yet: a warning.
    Installers put such a copy in each agent's root, so one in another root is only noted.

    At L2, one of two different skills takes the name of its folder, and a spare copy is renamed SKILL.md.disabled.
    """
    for host in hosts:
        for fate, winner in shadowed_skills(host):
            same = winner is not None and workspace.read(winner).data == workspace.read(fate.path).data
            reason = f'"{winner}" is {"an exact copy" if same else "different"}, is also named "{fate.name}", and wins'
            is_minor = same and _top(fate.path) != _top(winner or "")
            yield Finding(
                workspace.read(fate.path).frontmatter.span("name"),
                f"{say([host], 'skip this skill')}: {reason if winner else fate.reason}",
                severity="error" if not same else "info" if is_minor else "warning",
                subject=fate.name,
                hosts=[host.name],
                data={"winner": winner, "identical": same} | ({"minor": True} if is_minor else {}),
                proposal="remove one of them" if same else "rename one of them, or remove the one that is out of date",
            )


@rule("skill-catalog-budget", severity="error")
def catalog_budget(workspace: Workspace, hosts: Sequence[Host]) -> Iterator[Finding]:
    """The list of skills that the agent is shown is over its budget, so descriptions or whole skills fall off.

    Past `skill_catalog_chars`, OpenClaw cuts every description to at most `skill_compact_description_chars`, then
    removes them, then leaves skills out; it never lists more than `skill_catalog_count`. Claude Code removes
    descriptions and Codex leaves skills out; their budgets grow with the model's window, so there it is a warning.
    Bundled, personal and plugin skills spend the same budget, and are counted where the installation is found.
    Where the host records the use of skills, those that it has not used in two weeks or more are named.

    The L2 fix cuts the longest descriptions to whole sentences, and keeps the full text in each skill. If that is not
    enough, the skills that are used least leave the list, and one new skill, `more-skills`, leads to them.
    While the host only cuts descriptions, no skill that the agent's files or recent notes name is taken off.
    """
    for host, catalog, root in catalogs(workspace, hosts):
        fates = {"omitted": catalog.omitted, "undescribed": catalog.undescribed, "shortened": catalog.shortened}
        effects = ("leaves {} off its list", "lists {} without a description", "cuts the descriptions of {}")
        lost = [it.format(_count(paths)) for it, paths in zip(effects, fates.values(), strict=True) if paths]
        if not lost:
            continue
        largest = sorted(catalog.entries, key=lambda entry: -entry[1])[:_NAMED_AT_MOST]
        details = [f"left off: {_folders(catalog.omitted)}"] if catalog.omitted else []
        details += ["largest: " + ", ".join(f"{_folders([path])} ({size:,})" for path, size in largest)]
        if unused := logs.never_used(host) if host.logs() else []:
            room = sum(size for path, size in catalog.entries if path in unused)
            details += [f"never used: {_folders(unused)} ({room:,} {catalog.unit})"]
        need = f"{len(catalog.entries):,} skills need {catalog.size:,} {catalog.unit} of {catalog.limit:,}"
        outside = [size for path, size in catalog.entries if path.startswith(portable.ROOTS)]
        share = f"of which {sum(outside):,} go to {_count(outside)} from outside this folder"
        yield Finding(
            root,
            f"{host.title} {' and '.join(lost)}: {need}, {share if outside else 'and bundled skills count too'}",
            severity=host.catalog_severity,
            hosts=[host.name],
            data={"size": catalog.size, "limit": catalog.limit, **{key: list(paths) for key, paths in fates.items()}}
            | ({"unused": unused} if unused else {}),
            details=details,
            proposal="remove unused skills, shorten the longest descriptions, or raise the host's limit",
        )


def _top(path: str) -> str:
    return path.partition("/")[0]


def _count(paths: Sequence[object]) -> str:
    return f"{len(paths):,} skill{'' if len(paths) == 1 else 's'}"


def _folders(paths: Sequence[str]) -> str:
    more = f", and {len(paths) - _NAMED_AT_MOST:,} more" if len(paths) > _NAMED_AT_MOST else ""
    return ", ".join(path.split("/")[-2:][0] for path in paths[:_NAMED_AT_MOST]) + more
