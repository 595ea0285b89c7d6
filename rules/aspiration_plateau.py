"""Aspirations whose goals get done but teach nothing."""

from collections.abc import Iterator

from evolvelint import Finding, Skip, rule
from evolvelint.subjects.growth.portfolio import Aspiration, Portfolio
from evolvelint.subjects.growth.trajectory import Trajectories, Trajectory
from evolvelint.subjects.ledgers.tree import Ledgers


@rule("aspiration-plateau", severity="warning")
def aspiration_plateau(
    portfolio: Portfolio,
    trajectories: Trajectories,
    ledgers: Ledgers,
    *,
    velocity_window: int | None = None,
    plateau_threshold: float | None = None,
    diminishing_returns_window: int | None = None,
    near_completion: float = 0.80,
) -> Iterator[Finding]:
    """An active aspiration's completed goals still teach the agent something.

    A goal's yield is the number of lessons, patterns, guardrails, tree nodes, scripts and conventions that cite it.
    `data.verdict` is `plateau` when the last 5 goals yield under 0.2 each, and `diminishing` when the last 5 yields
    only ever fall. L1 files one goal to investigate. It files none for diminishing returns from 80% completion, nor
    for a plateau of twice the window, where archiving is proposed instead. Set `plateau_exempt: true` on an aspiration
    that is not meant to teach.
    """

    def window(option: int | None, key: str) -> int:
        return max(ledgers.threshold(option, "aspirations", f"plateau_detection.{key}", 5, overrides=False), 1)

    span = window(velocity_window, "velocity_window")
    falling = window(diminishing_returns_window, "diminishing_returns_window")
    floor = ledgers.threshold(
        plateau_threshold, "aspirations", "plateau_detection.plateau_threshold", 0.2, overrides=False
    )
    misdated = []
    for it in portfolio.active:
        completed = sum(goal.get("status") == "completed" for goal in it.goals)
        if it.record.get("plateau_exempt") is True or completed < min(span, falling):
            continue
        path = trajectories.of(it)
        # Equal yields give the same verdict in any order.
        if len(set(path.yields)) > 1 and (goal := trajectories.misdated(it)):
            misdated.append(f'"{goal.subject}" at {goal.span.path}:{goal.span.line}')
            continue
        velocity = path.velocity(span)
        is_flat = len(path.yields) >= span and velocity is not None and velocity < floor
        evidence = {
            "plateau_detected": is_flat,
            "diminishing_returns": path.diminishes(falling),
            "current_velocity": velocity and round(velocity, 4),
            "completed_goals_count": len(path.order),
            "goals_since_inflection": path.goals_since_inflection,
            "inflections": [path.order[position] for position in path.inflections],
            **path._asdict(),
        }
        if is_flat:
            yield _plateau(it, path, span, trajectories.is_recorded, evidence)
        elif path.diminishes(falling):
            yield _diminishing(it, path, falling, near_completion, evidence)
    if misdated:
        raise Skip(f"goals cannot be put in order without a date written as YYYY-MM-DD: {', '.join(misdated)}")


def _plateau(it: Aspiration, path: Trajectory, span: int, is_recorded: bool, evidence: dict[str, object]) -> Finding:
    prolonged = path.goals_since_inflection >= 2 * span
    archive = prolonged and not it.recurring
    return Finding(
        it,
        f'Aspiration "{it.subject}" has stopped teaching: its last {span} goals left {sum(path.yields[-span:])} '
        "learning artifacts",
        severity=None if is_recorded else "info",
        data=it.evidence("plateau", prolonged=prolonged, action="archive" if archive else "investigate", **evidence),
        details=[] if is_recorded else ["no reasoning bank, pattern, guardrail or knowledge store was found"],
        proposal=f"close its open goals and archive it: {path.goals_since_inflection} goals brought no breakthrough"
        if archive
        else "find out why, and try another approach before another direction",
    )


def _diminishing(it: Aspiration, path: Trajectory, span: int, near: float, evidence: dict[str, object]) -> Finding:
    is_early = it.completion is not None and it.completion < near
    return Finding(
        it,
        f'Aspiration "{it.subject}" teaches less and less: the yield fell from {path.yields[-span]} to '
        f"{path.yields[-1]} over its last {span} goals",
        severity=None if is_early else "info",
        data=it.evidence("diminishing", action="investigate" if is_early else "finish", **evidence),
        proposal="check whether the approach needs changing" if is_early else "finish it: little is left to learn",
    )
