"""Skills that are graded poorly, and a bar that every skill has outgrown."""

from collections.abc import Iterator

from evolvelint import Finding, Skip, rule
from evolvelint.subjects.growth.quality import QUALITY, QUALITY_STRATEGY, Score, SkillScores
from evolvelint.subjects.ledgers.tree import Ledgers
from evolvelint.subjects.ledgers.values import counted

_PROPOSALS = {
    "retire": "retire the skill",
    "improve": "improve the skill",
    "review": "ask its owner whether to replace it; a skill that was not forged is never retired",
    "underperforming": "watch it: there are too few evaluations to act on",
}


@rule("skill-quality", severity="warning")
def skill_quality(
    skill_scores: SkillScores,
    ledgers: Ledgers,
    *,
    retirement_floor: float | None = None,
    min_evaluations: int | None = None,
    high_quality: float = 0.80,
    min_skills: int = 5,
    raised_bar: float = 0.60,
) -> Iterator[Finding]:
    """No skill is graded under 0.30, overall or in any one dimension.

    From 5 evaluations, `data.verdict` says what to do, and L1 files that as one goal or question:

    - `retire`: a forged skill under the floor overall, which no open goal uses.
    - `improve`: a forged skill that a goal uses, or that is weak in some dimension only.
    - `review`: a skill that was not forged. Its owner is asked.

    With fewer evaluations it is `underperforming`, and nothing is filed. `raise_bar` means that 5 or more skills
    average over 0.80; L2 then raises `review_threshold` to 0.60.
    """
    yield from ledgers.unaudited(skill_scores.store, QUALITY)
    floor = ledgers.threshold(retirement_floor, "skill-gaps", "quality_thresholds.retirement_floor", 0.30)
    enough = ledgers.threshold(min_evaluations, "skill-gaps", "quality_thresholds.min_evaluations", 5)
    for name, score in skill_scores.scores.items():
        if min(score.overall, *score.dimensions.values(), floor) < floor:
            yield _weak(name, score, skill_scores, floor, enough)
    overalls = [score.overall for score in skill_scores.scores.values()]
    if len(overalls) >= max(min_skills, 1) and (mean := round(sum(overalls) / len(overalls), 4)) > high_quality:
        yield from _outgrown(skill_scores, ledgers, mean, raised_bar)
    if skill_scores.unscored:
        raise Skip(f"{counted(len(skill_scores.unscored), 'skill')} without evaluations or an aggregate")


def _weak(name: str, score: Score, scores: SkillScores, floor: float, enough: int) -> Finding:
    below = {dimension: value for dimension, value in score.dimensions.items() if value < floor}
    is_poor, users = score.overall < floor, scores.users(name)
    if score.total_evaluations < enough:
        verdict = "underperforming"
    elif name not in scores.forged:
        verdict = "review"
    else:
        verdict = "retire" if is_poor and not users else "improve"
    weakest = min(below, key=below.__getitem__, default="")
    grade = f"{score.overall:g} overall" if is_poor else f"{below[weakest]:g} for `{weakest}`"
    return Finding(
        score.record,
        f'Skill "{name}" is graded {grade} over {counted(score.total_evaluations, "evaluation")}, '
        f"under the floor of {floor:g}",
        severity=None if is_poor and verdict != "underperforming" else "info",
        subject=name,
        data={
            "verdict": verdict,
            "skill": name,
            "overall": score.overall,
            "dimensions_below": [{"dimension": dimension, "value": value} for dimension, value in below.items()],
            "total_evaluations": score.total_evaluations,
            "forged": name in scores.forged,
            "pending_goals": users,
        },
        proposal=_PROPOSALS[verdict],
    )


def _outgrown(scores: SkillScores, ledgers: Ledgers, mean: float, raised_bar: float) -> Iterator[Finding]:
    strategy = ledgers.optional_tree(f"meta/{QUALITY_STRATEGY}")
    if strategy and strategy.faults:
        return
    stored = strategy.root.number("review_threshold") if strategy else None
    default = ledgers.threshold(None, "skill-gaps", "quality_thresholds.review_floor", 0.50)
    if (bar := default if stored is None else stored) < raised_bar:
        yield Finding(
            strategy.root.at("review_threshold") if strategy else scores.store,
            f"{len(scores.scores):,} skills average {mean:g}, so a review threshold of {bar:g} asks too little",
            severity="info",
            subject="review_threshold",
            data={
                "verdict": "raise_bar",
                "avg_overall": mean,
                "total_skills_evaluated": len(scores.scores),
                "review_threshold": bar,
                "raised_bar": raised_bar,
            },
            proposal=f"raise `review_threshold` to {raised_bar:g}",
        )
