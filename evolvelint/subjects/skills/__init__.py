"""Skills: which files they are, what each host loses of them, and how to repair that."""

from evolvelint.engine.declarations import Family
from evolvelint.engine.workspace import Workspace


def _may_hold_skills(workspace: Workspace) -> bool:
    named = workspace.scope or ("",)
    return bool(workspace.hosts) and any(it.lower().endswith("skill.md") or not workspace.is_file(it) for it in named)


FAMILIES = (
    Family("skill_frontmatter", ["skill-frontmatter", "skill-description", "skill-name"], _may_hold_skills),
    Family("skill_discovery", ["skill-undiscovered", "skill-duplicate", "skill-catalog-budget"], _may_hold_skills),
    Family("skill_keys", ["skill-metadata", "skill-key-typo"], _may_hold_skills),
    Family("skill_links", ["skill-link"], _may_hold_skills),
)
FIXTURES = {"skill": ("skill",)}
