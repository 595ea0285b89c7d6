"""What an agent teaches itself: Skill Autopilot's learned rules, and self-written skills."""

from evolvelint.engine.declarations import Family
from evolvelint.subjects import skills

FAMILIES = (
    Family("learned", ["learned-rules", "learned-distill"], lambda workspace: "autopilot" in workspace.kinds),
    Family("governance", ["skill-governance"], lambda workspace: any(it.applies(workspace) for it in skills.FAMILIES)),
)
FIXTURES = {
    "learned": ("learned", "learned_limits"),
    "events": ("pending_events",),
    "faults": ("learned_faults",),
    "distill": ("distillation",),
    "governance": ("governance",),
}
