"""Deciding mature proposals, proposing busy guardrails as steps, and archiving closed learnings."""

import re
from collections.abc import Iterator
from datetime import datetime
from textwrap import shorten

from evolvelint import Finding, Operation, Skip, Summary, Workspace, fixer
from evolvelint.subjects.evidence.origin import is_of_learnings, is_of_ledger
from evolvelint.subjects.learnings.changes import archived
from evolvelint.subjects.learnings.folder import Learnings
from evolvelint.subjects.ledgers.conventions import Conventions, title_of
from evolvelint.subjects.ledgers.stores import Record, append_row

_MARKS = {"at_capacity": "pending_capacity", "overlap": "rejected"}
_AUDIT_CONFIDENCE = 0.7  # what the framework gives a proposal that comes from this audit
_TITLE_LENGTH = 60


@fixer("convention-health", level=1, when=is_of_ledger)
def mark(finding: Finding) -> Iterator[Operation]:
    """Mark a proposal that overlaps a step or has no room."""
    status = _MARKS.get(finding.data.get("verdict", ""))
    if status and isinstance(finding.where, Record):
        yield finding.where.set("status", status)
        yield Summary(f'mark "{finding.subject}" as {status}')


@fixer("convention-health", level=1, serial=True, when=is_of_ledger)
def apply_proposal(finding: Finding, conventions: Conventions) -> Iterator[Operation]:
    """Append the step, mark the proposal and retire its guardrails."""
    if finding.data.get("verdict") != "mature":
        return
    # No fix moves a row of this file, so the line still names the proposal.
    proposal = next((it for it in conventions.proposals.records if it.row == finding.line), None)
    if proposal is None or not (target := conventions.target_of(proposal)):
        return
    title, step = title_of(proposal), proposal.at("proposed_step")
    if target.count >= finding.data["max_steps"] or target.titled(title):
        return  # an earlier fix took the room or the title; the next pass marks this one
    if not step.text("action").strip():
        raise Skip(f'"{title}" has no action, so the step would say nothing')
    sources, store = proposal.texts("source_guardrails"), conventions.guardrails
    if store.faults and not all(map(store.find, sources)):
        raise Skip(f"a guardrail to retire may be in the unreadable part of {store.path}")
    retired = [it for it in store.records if it.subject in sources and it.get("status") != "retired"]
    yield target.add(title, step.text("condition"), step.text("action"))
    yield proposal.set("status", "applied")
    yield from (guardrail.set("status", "retired") for guardrail in retired)
    also = f" and retire {', '.join(str(it.subject) for it in retired)}" if retired else ""
    yield Summary(f'add "{title}" as step {target.next_number} of {finding.data["target"]}{also}')


@fixer("convention-health", level=2, when=is_of_ledger)
def promote_guardrail(finding: Finding, conventions: Conventions, now: datetime) -> Iterator[Operation]:
    """Propose the guardrail as a step."""
    if finding.data.get("verdict") != "candidate" or not isinstance(guardrail := finding.where, Record):
        return
    if conventions.proposals.faults:
        raise Skip(f"the unreadable part of {conventions.proposals.path} may already propose it")
    if not (action := guardrail.text("rule").strip()):
        raise Skip(f'"{finding.subject}" has no `rule` to make a step of')
    condition = " and ".join(guardrail.texts("when_to_use", "conditions")) or guardrail.text("trigger_condition")
    comes_first = re.search(r"(?i)\b(before|prior to|pre-execution)\b", f"{condition} {action}")
    target = "pre-execution" if comes_first else "post-execution"
    title = shorten(action, _TITLE_LENGTH, placeholder="").rstrip(".,;:") or action[:_TITLE_LENGTH]
    proposal = {
        "date": now.date().isoformat(),
        "type": "promote_guardrail",
        "target": target,
        "proposed_step": {"title": title, "condition": f"IF {condition.rstrip('.:') or 'always'}:", "action": action},
        "source": "evolve-health-audit",
        "source_hypothesis": None,
        "source_guardrails": [finding.subject],
        "reinforcement_count": 1,
        "confidence": _AUDIT_CONFIDENCE,
        "status": "pending",
    }
    yield append_row(conventions.proposals.path, proposal)
    yield Summary(f'propose "{finding.subject}" as a {target} step')


@fixer("convention-health", level=1, when=is_of_learnings)
def archive_closed(finding: Finding, learnings: Learnings, workspace: Workspace) -> Iterator[Operation]:
    """Move closed entries of `.learnings/` to an archive, leaving a list of their ids."""
    if finding.data.get("verdict") != "closed":
        return
    names = set(finding.data["entries"])
    for file in learnings.live:
        if closed := [it for it in file.entries if it.subject in names and learnings.is_movable(it)]:
            yield from archived(workspace, file, closed)
    yield Summary(f"archive {len(names):,} closed entries, leaving a list of their ids")
