"""Following up on weak skills, and raising the bar."""

from collections.abc import Iterator

from evolvelint import Finding, Operation, Skip, Summary, fixer
from evolvelint.subjects.growth.quality import QUALITY_STRATEGY, SkillScores
from evolvelint.subjects.growth.strategy import Strategies
from evolvelint.subjects.ledgers.goals import Goals
from evolvelint.subjects.ledgers.questions import Questions
from evolvelint.subjects.ledgers.values import mentions


def _still_holds(finding: Finding, scores: SkillScores, *verdicts: str) -> bool:
    """An earlier fix may have recomputed the aggregate; the next pass then judges it afresh."""
    score = scores.scores.get(finding.subject or "")
    return finding.data.get("verdict") in verdicts and score is not None and score.overall == finding.data["overall"]


@fixer("skill-quality", level=1, serial=True)
def file_goal(finding: Finding, skill_scores: SkillScores, goals: Goals) -> Iterator[Operation]:
    """File one goal to retire or improve a forged skill."""
    if not _still_holds(finding, skill_scores, "retire", "improve"):
        return
    verdict, name = finding.data["verdict"], finding.subject
    stem = f"{verdict.title()} forged skill: {name}"
    title = stem if verdict == "retire" else f"{stem} (quality {finding.data['overall']:g})"
    yield Summary(f'file the goal "{title}"')
    yield from goals.file(
        title,
        f"{finding.message}.",
        signal=f"maintain:{verdict}-skill-{name}",
        same=lambda goal: goal.text("title").partition(" (quality ")[0] == stem,
    )


@fixer("skill-quality", level=1, serial=True)
def ask_owner(finding: Finding, skill_scores: SkillScores, questions: Questions) -> Iterator[Operation]:
    """Ask the owner about the skill, once."""
    if not _still_holds(finding, skill_scores, "review"):
        return
    if skill_scores.registry and skill_scores.registry.faults:
        raise Skip(f"{skill_scores.registry.path} cannot be parsed, so the skill may be a forged one")
    asked = (entry.text("question") for entry in questions.entries if entry.get("status") == "pending")
    if any("quality" in text.lower() and mentions(text, finding.subject or "") for text in asked):
        return
    yield from questions.ask(f"skill-quality-{finding.subject}", f"{finding.message}. Should it be replaced?")


@fixer("skill-quality", level=2, serial=True)
def raise_bar(finding: Finding, strategies: Strategies) -> Iterator[Operation]:
    """Raise the review threshold, and log the change."""
    if finding.data.get("verdict") == "raise_bar":
        bar = finding.data["raised_bar"]
        yield Summary(f"raise `review_threshold` to {bar:g} and log it")
        reason = f"The mean skill quality is {finding.data['avg_overall']:g}"
        yield from strategies.change(QUALITY_STRATEGY, ("review_threshold",), bar, reason)
