"""Filing forge goals, and bringing gaps and the registry into agreement."""

from collections.abc import Iterator

from evolvelint import Finding, Operation, Summary, fixer
from evolvelint.subjects.growth.forge import Forge, forge_signal, forge_title
from evolvelint.subjects.ledgers.goals import Goals


@fixer("forge-ready", level=0)
def quote_date(finding: Finding, forge: Forge) -> Iterator[Operation]:
    """Quote the date."""
    if finding.data.get("verdict") == "unquoted_date":
        entry = forge.skills[finding.subject or ""]
        yield entry.set("forged_date", entry.text("forged_date"))


@fixer("forge-ready", level=1, serial=True)
def file_forge_goal(finding: Finding, forge: Forge, goals: Goals) -> Iterator[Operation]:
    """File one goal to forge the skill."""
    gap = next((gap for gap in forge.open_gaps if gap.subject == finding.subject), None)
    if finding.data.get("verdict") == "ready" and gap and not forge.has_goal(gap):
        yield Summary(f'file the goal "{forge_title(gap)}"')
        yield from goals.file(
            forge_title(gap),
            f"{finding.message}. Turn the procedure into a skill.",
            signal=forge_signal(gap),
            extra={"skill": "/forge-skill", "args": f"skill {gap.subject}"},
        )


@fixer("forge-ready", level=1, serial=True)
def mark_forged(finding: Finding, forge: Forge) -> Iterator[Operation]:
    """Mark the gap forged, as the registry says."""
    if finding.data.get("verdict") != "already_forged":
        return
    gap = next((gap for gap in forge.open_gaps if gap.subject == finding.data["gap"]), None)
    if gap and len(skills := forge.forged_for(gap)) == 1:
        yield gap.set("status", "forged")
        yield gap.set("forged_into", skills[0])
        if date := forge.skills[skills[0]].text("forged_date"):
            yield gap.set("forged_date", date)
