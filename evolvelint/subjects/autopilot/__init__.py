"""What an agent teaches itself: Skill Autopilot's learned rules, and self-written skills."""

from evolvelint.lazy import on_first_use

# The frontmatter that marks a skill as self-written.
DRAFT = "draft"
PROMOTED_AT = "promoted_at"

__getattr__ = on_first_use(__name__)
