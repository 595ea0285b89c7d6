"""Filing the goal that investigates a plateau."""

from collections.abc import Iterator

from evolvelint import Finding, Operation, Summary, fixer
from evolvelint.subjects.growth.portfolio import Portfolio


@fixer("aspiration-plateau", level=1, serial=True)
def file_investigation(finding: Finding, portfolio: Portfolio) -> Iterator[Operation]:
    """File one goal to investigate, in the aspiration itself."""
    if finding.data["action"] != "investigate" or not (it := portfolio.named_by(finding)):
        return
    is_plateau = finding.data["verdict"] == "plateau"
    title = f"Investigate: {'Root causes of plateau in' if is_plateau else 'Diminishing returns on'} {it.title}"
    yields = ", ".join(map(str, finding.data["yields"][-10:]))
    yield Summary(f'file the goal "{title}"')
    yield from portfolio.goals.file(
        title,
        f"{finding.message}. Latest yields, oldest first: {yields}. Find the cause, and try another approach.",
        signal=f"investigate:{it.subject}",
        priority="HIGH" if is_plateau else "MEDIUM",
        category=finding.data["primary_category"] or "framework-meta",
        under=it.record,
    )
