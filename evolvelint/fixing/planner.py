"""The in-memory fixpoint: fix, lint again, and repeat until nothing is left to do."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from evolvelint.engine.declarations import Fixer
from evolvelint.engine.fixtures import Fixtures
from evolvelint.engine.lint import Pass, run_pass
from evolvelint.engine.session import Session
from evolvelint.engine.workspace import Workspace
from evolvelint.fixing.draft import Draft, Refused, would_change
from evolvelint.fixing.fix import Fix, Status, merged
from evolvelint.fixing.guard import Guard
from evolvelint.fixing.offers import Offers
from evolvelint.fixing.overlaps import compatible
from evolvelint.fixing.review import Harm, Review, review
from evolvelint.model import SEVERITIES, Crash, Edit, FileOperation, Finding, Move

MAX_PASSES = 10

Candidate = tuple[Fixer, Fix]
Place = tuple[str, str]  # a rule and a file


class Policy(NamedTuple):
    """How far a run may go. `approve` is asked above `max_auto_level`; `refuse` gives a reason to skip a fix."""

    level: int = 0
    approve: Callable[[Fix], bool] | None = None
    refuse: Callable[[Fix], str | None] | None = None
    unfixable: tuple[str, ...] = ()


class Plan(NamedTuple):
    fixes: list[Fix]  # to be made, in order
    left_out: list[Fix]
    first: Offers  # the workspace as it is
    last: Offers  # and as it would be
    crashes: list[Crash]


def replay(draft: Draft, fixes: Sequence[Fix]) -> Draft:
    """Apply fixes batch by batch, as they were planned."""
    batches: dict[int, list[Fix]] = {}
    for fix in fixes:
        batches.setdefault(fix._batch, []).append(fix)
    for _, batch in sorted(batches.items()):
        draft.apply(merged([fix.operations for fix in batch]))
    return draft


class Planner:
    def __init__(self, session: Session, policy: Policy, guard: Guard) -> None:
        self.session = session
        self.policy = policy
        self.guard = guard
        self._batches = 0
        self._answers: dict[object, bool] = {}
        self._endless: set[Place] = set()
        self._harmful: dict[object, str] = {}
        self._left_out: list[Fix] = []
        self._crashes: dict[Crash, None] = {}

    def plan(self) -> Plan:
        first = Offers(run_pass(self.session), self.policy.unfixable)
        while True:
            fixes, last, unsettled = self._converge(first)
            before, after = (Counter(map(_place, one.lint.findings)) for one in (first, last))
            tried = {_place(fix.finding) for fix in fixes}
            endless = {it for fix in unsettled if (it := _place(fix.finding)) in tried and after[it] >= before[it]}
            if not endless - self._endless:
                break
            self._endless |= endless
        waiting = [_copy(fix, "skipped", f"still waiting after {MAX_PASSES} passes; run again") for fix in unsettled]
        return Plan(fixes, self._left_out + waiting, first, last, list(self._crashes))

    def _converge(self, offers: Offers) -> tuple[list[Fix], Offers, list[Fix]]:
        fixes: list[Fix] = []
        self._harmful = {}
        passes, retry_harmful = 0, False
        while True:
            self._left_out = []
            candidates = list(self._candidates(offers))
            self._crashes |= dict.fromkeys(offers.lint.crashes)
            if not candidates and retry_harmful:
                # A harmful fix may be safe after the others. Try it again, so that a second run has nothing to do.
                self._harmful, retry_harmful = {}, False
                continue
            if not candidates or passes == MAX_PASSES:
                return fixes, offers, [fix for _, fix in candidates]
            kept, lint = self._harmless(offers, candidates)
            if kept:
                fixes += kept
                offers, retry_harmful = Offers(lint, self.policy.unfixable), bool(self._harmful)
                passes += 1

    def _candidates(self, offers: Offers) -> Iterator[Candidate]:
        """For each finding, the safest fix that may be made; what may not goes to `_left_out`."""
        for finding in offers.lint.findings:
            refused = None
            for fixer in offers.fixers(finding, min(self.policy.level, 2)):
                if not (fix := offers.ask(finding, fixer)):
                    continue
                if (verdict := self._verdict(fixer, fix)) is None:
                    yield fixer, fix
                    break
                if verdict[0] != "planned":
                    refused = refused or _copy(fix, *verdict)
            else:
                self._left_out += [refused] if refused else []

    def _verdict(self, fixer: Fixer, fix: Fix) -> tuple[Status, str | None] | None:
        """None to go ahead. "planned" stands for a fix that would change nothing."""
        if fix.status != "planned":
            return fix.status, fix.reason
        if _place(fix.finding) in self._endless:
            return "failed", f"the finding is still there after {MAX_PASSES} passes of this fix"
        if self._harmful and (reason := self._harmful.get(_identity(fixer, fix))):
            return "skipped", reason
        try:
            self._check_places(fix)
            if not would_change(fix._workspace, fix.operations):
                return "planned", None
            self.guard.trust.check(fix)
        except Refused as refusal:
            return "skipped", str(refusal)
        except (ValueError, TypeError, OSError) as error:
            return "failed", str(error)
        reason = (self.policy.refuse and self.policy.refuse(fix)) or self._unapproved(fixer, fix)
        return ("skipped", reason) if reason else None

    def _check_places(self, fix: Fix) -> None:
        for path in fix.paths:
            self.guard.writable(path)
        excluded = fix._workspace._excluded
        for operation in fix.operations:
            if excluded and isinstance(operation, Edit | Move) and excluded(operation.path):
                raise Refused(f"{operation.path} is excluded in the config")

    def _unapproved(self, fixer: Fixer, fix: Fix) -> str | None:
        highest = self.session.config.max_auto_level
        if fix.level <= highest:
            return None
        if self.policy.approve is None:
            return f"L{fix.level} is above max_auto_level {highest} and needs approval: use a terminal, or --yes"
        key = _identity(fixer, fix)
        if key not in self._answers:
            self._answers[key] = self.policy.approve(fix)
        return None if self._answers[key] else "not approved"

    def _harmless(self, offers: Offers, candidates: list[Candidate]) -> tuple[list[Fix], Pass]:
        """Make as many of the candidates as do no harm. Where two overlap, the graver finding goes first."""
        candidates.sort(key=lambda candidate: SEVERITIES.index(candidate[1].finding.severity or "info"))
        together = set(compatible(fix for fixer, fix in candidates if not fixer.serial))
        chosen = [(fixer, fix) for fixer, fix in candidates if fixer.serial or fix in together]
        while chosen:
            made, lint, (found, opened) = self._try(offers, chosen)
            if not found:
                return made, lint
            openers = [one for one in chosen if opened.intersection(one[1].paths)]
            touched = {path for fix in made for path in fix.paths}
            if 0 < len(openers) < len(chosen) and any(harm.path not in touched for harm in found):
                # Restored files may uncover an error elsewhere, such as a full catalogue, so they get a pass alone.
                chosen = openers
            else:
                chosen = self._without_harmful_fixes(offers, chosen, found)
        return [], offers.lint

    def _without_harmful_fixes(self, offers: Offers, chosen: list[Candidate], found: list[Harm]) -> list[Candidate]:
        """Halve the batch until each harmful fix stands alone, running only the rules that saw the harm."""
        rules = {harm.rule for harm in found}
        accepted: list[Candidate] = []
        pending = [chosen]
        while pending:
            trial = pending.pop()
            if trial is not chosen and not (found := self._try(offers, accepted + trial, rules)[2].harms):
                accepted += trial
            elif len(trial) == 1:
                self._harmful[_identity(*trial[0])] = found[0].reason
            else:
                harmed = {harm.path for harm in found}
                suspects = [one for one in trial if harmed.intersection(one[1].paths)]
                others = [one for one in trial if not harmed.intersection(one[1].paths)]
                half = len(trial) // 2
                pending += [suspects, others] if suspects and others else [trial[half:], trial[:half]]
        if len(accepted) == len(chosen):
            # The harm depends on their order, and no single fix is to blame.
            self._harmful[_identity(*accepted.pop())] = "it would do harm together with the other fixes"
        return accepted

    def _try(
        self, offers: Offers, chosen: list[Candidate], rules: Container[str] | None = None
    ) -> tuple[list[Fix], Pass, Review]:
        draft, made = self._make(offers, chosen)
        lint = run_pass(self.session, draft.view(), rules)
        return made, lint, review(offers.lint, lint, draft, made)

    def _make(self, offers: Offers, chosen: list[Candidate]) -> tuple[Draft, list[Fix]]:
        self._batches += 1
        made = [fix for fixer, fix in chosen if not fixer.serial]
        for fix in made:
            fix._batch = self._batches
        draft = replay(Draft(offers.lint.workspace), made)
        for fixer, offered in chosen:
            if fixer.serial and (fresh := self._ask_serial_fixer(offers, fixer, offered, draft)):
                self._batches += 1
                fresh._batch = self._batches
                # Each fix keeps the view that it saw, for its diff. That text can be made again, so it need not stay.
                draft.apply_and_release(fresh.operations, partial(_replayed, draft.base, tuple(made)))
                made.append(fresh)
        return draft, made

    def _ask_serial_fixer(self, offers: Offers, fixer: Fixer, offered: Fix, draft: Draft) -> Fix | None:
        """A serial fixer's answer once the fixes before it are in place."""
        if not draft.layers:
            return offered
        fresh = offers.ask(offered.finding, fixer, Fixtures(self.session, draft.view()))
        return fresh if fresh and self._verdict(fixer, fresh) is None else None


def _replayed(base: Workspace, fixes: Sequence[Fix], path: str) -> bytes:
    return replay(Draft(base), fixes).view().read(path).data


def _place(finding: Finding) -> Place:
    return finding.rule, finding.path


def _identity(fixer: Fixer, fix: Fix) -> object:
    """A key that stays the same when the text around a fix moves, and differs between any two fixes."""
    finding = fix.finding
    if fixer.serial:
        return fixer, _place(finding), finding.subject, finding.message, repr(finding.data)
    return (
        fixer,
        _place(finding),
        finding.subject,
        finding.message,
        *(_without_offsets(it, fix) for it in fix.operations),
    )


def _without_offsets(operation: FileOperation, fix: Fix) -> object:
    if not isinstance(operation, Edit):
        return operation
    text = fix._workspace.read(operation.path).text
    line_start = text.rfind("\n", 0, operation.start) + 1
    return operation.path, text[line_start : operation.end], operation.start - line_start, operation.text


def _copy(fix: Fix, status: Status, reason: str | None) -> Fix:
    return Fix(fix.finding, fix.level, fix.summary, fix.operations, fix._workspace)._settle(status, reason)
