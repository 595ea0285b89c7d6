"""What an agent teaches itself: Skill Autopilot's learned rules, and self-written skills."""

from evolvelint.lazy import on_first_use

__getattr__ = on_first_use(__name__)
