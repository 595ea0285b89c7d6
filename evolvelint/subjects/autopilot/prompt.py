"""The learned rules as text for an agent's prompt."""

from __future__ import annotations

from datetime import datetime

from evolvelint.engine.workspace import Workspace
from evolvelint.subjects.autopilot.faults import learned_faults
from evolvelint.subjects.autopilot.learned import learned, learned_limits


def rules_for_prompt(folder: Workspace, now: datetime) -> str:
    """The rules in force that are within every limit, the strongest first. Empty if there are none."""
    stored = learned(folder)
    unfit = {it.rule.position for it in learned_faults(folder, stored, learned_limits(now)) if it.code != "undated"}
    rules = sorted((it for it in stored.rules if it.in_force and it.position not in unfit), key=lambda it: -it.evidence)
    lines = "".join(f"\n- {' '.join(rule.text.split())}" for rule in rules)
    return lines and f"Rules learned from this user's habits:{lines}"
