"""Links from a skill to its own files."""

from collections.abc import Iterator

from evolvelint import Finding, Skill, rule
from evolvelint.subjects.skills.links import BrokenLink, broken_links
from evolvelint.subjects.skills.placement import is_shadowed


@rule("skill-link")
def link(skill: Skill, *, neighbours: bool = False) -> Iterator[Finding]:
    """A skill links to a file that is not there.

    The agent follows the link when it needs the details, finds nothing, and goes on without them. Relative
    Markdown links count, but not those in code, placeholders, or paths outside the workspace. So does a path in
    backticks under `references/` or another folder of the skill's own, unless it is given as an example, is data
    that the skill may write, or a file of that name lies elsewhere. A missing file is reported once for each skill, and
    not in a copy that loses its name to another. One that belongs to another skill, which may just not be installed, is
    noted only with `neighbours`. Where exactly one file differs by case alone, or the link only starts with a folder
    too many, it is corrected at L1.
    """
    seen = set()
    for broken in broken_links(skill):
        is_own = broken.twin or not broken.target.startswith("../")
        if broken.target not in seen and (is_own or neighbours) and not is_shadowed(skill):
            seen.add(broken.target)
            yield Finding(
                skill.document.span_at(broken.start),
                f'The agent cannot follow this link: "{broken.target}" {_fault(broken)}',
                severity="warning" if is_own else "info",
                subject=skill.name,
                hosts=[host.name for host in skill.hosts],
                data={"target": broken.target, "twin": broken.twin},
                proposal="spell the link as the file is spelt"
                if broken.twin
                else "restore the file, or remove the link",
            )


def _fault(broken: BrokenLink) -> str:
    if not broken.twin:
        return "does not exist"
    is_shorter = broken.twin.count("/") < broken.target.count("/")
    return f'does not exist, but "{broken.twin}" does' if is_shorter else f'differs by case from "{broken.twin}"'
