"""Whether the patterns that an agent predicts with have earned its trust."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from evolvelint import Finding, Skip, rule
from evolvelint.subjects.ledgers.signatures import SIGNATURES, Outcomes, Signatures, outcomes_of
from evolvelint.subjects.ledgers.stores import Record
from evolvelint.subjects.ledgers.tree import Ledgers
from evolvelint.subjects.ledgers.values import counted


@rule("pattern-calibration", severity="info")
def pattern_calibration(
    signatures: Signatures,
    ledgers: Ledgers,
    *,
    tighten_accuracy: float = 0.80,
    tighten_min_total: int | None = None,
    stale_sessions: int = 10,
    graduate_confirmed: int = 5,
    graduate_accuracy: float = 0.90,
    prune: bool = False,
    prune_retrievals: int = 10,
    prune_min_total: int = 2,
    wired: tuple[str, ...] = (),
) -> Iterator[Finding]:
    """Each active pattern signature is trusted as far as its recorded outcomes justify.

    The verdict `tighten`, a warning, marks a pattern that misleads: its accuracy is under `tighten_accuracy` after
    `tighten_min_total` outcomes (the tree's `min_triggers_for_calibrating`, or 3). `stale` marks one that has matched
    but has no outcome after more than `stale_sessions` sessions. Both need `last_matched`, since counters that were
    typed in at creation prove nothing.

    `graduate` marks one with `graduate_confirmed` confirmations at `graduate_accuracy` or better. L1 sets its
    `validation_status` to validated, if `last_matched` is set.

    With `prune` on, a pattern retrieved `prune_retrievals` times with fewer than `prune_min_total` outcomes is a
    candidate to retire, but only where outcomes are recorded: it has a probe script, or `wired` names its id or a glob.
    """
    yield from ledgers.unaudited(signatures.store, SIGNATURES)
    min_total = ledgers.threshold(tighten_min_total, "pattern-signatures", "config.min_triggers_for_calibrating", 3)
    unjudged: dict[str, list[str]] = {}
    for signature in signatures.active:
        id, outcomes = signature.subject or "", outcomes_of(signature)
        if outcomes is None:
            unjudged.setdefault("every verdict needs usable `outcome_stats`", []).append(id)
            continue
        has_matched = bool(signature.get("last_matched"))
        if has_matched and outcomes.total >= max(min_total, 1) and outcomes.accuracy < tighten_accuracy:
            yield _tighten(signature, outcomes, tighten_accuracy)
        if has_matched and outcomes.total == 0:
            if (sessions := signatures.sessions_since_creation(signature)) is None:
                unjudged.setdefault("`stale` needs `created` and a journal", []).append(id)
            elif sessions > stale_sessions:
                yield _stale(signature, outcomes, sessions)
        is_proven = outcomes.confirmed >= graduate_confirmed and outcomes.accuracy >= graduate_accuracy
        if is_proven and signature.get("validation_status") != "validated":
            yield _graduate(signature, outcomes)
        if prune and outcomes.total < prune_min_total:
            retrievals = signature.number("utilization", "retrieval_count")
            if retrievals is None or not (signatures.has_probe(signature) or any(fnmatchcase(id, it) for it in wired)):
                unjudged.setdefault("`prune` needs `utilization` and outcome recording", []).append(id)
            elif retrievals >= prune_retrievals:
                yield _prune(signature, outcomes, retrievals)
    if unjudged:
        raise Skip(
            "; ".join(f"{why} ({counted(len(ids), 'signature')}, from {ids[0]})" for why, ids in unjudged.items())
        )


def _evidence(verdict: str, signature: Record, outcomes: Outcomes, **more: Any) -> dict[str, Any]:
    numbers = {"total": outcomes.total, "confirmed": outcomes.confirmed, "accuracy": outcomes.accuracy}
    return {"verdict": verdict, **numbers, "last_matched": signature.text("last_matched") or None, **more}


def _record_of(outcomes: Outcomes) -> str:
    return f"right {outcomes.confirmed} of {counted(outcomes.total, 'time')} ({round(outcomes.accuracy * 100, 2):g}%)"


def _tighten(signature: Record, outcomes: Outcomes, floor: float) -> Finding:
    misses, rivals = outcomes.total - outcomes.confirmed, signature.texts("confused_with")
    separate = f", or a separation marker against {', '.join(rivals)}" if rivals else ""
    conditions = signature.texts("conditions")
    return Finding(
        signature,
        f'Pattern "{signature.subject}" misleads the agent: {_record_of(outcomes)}, under {floor * 100:g}%',
        severity="warning",
        data=_evidence("tighten", signature, outcomes, threshold=floor, conditions=conditions, confused_with=rivals),
        details=[f"conditions: {'; '.join(conditions)}"] if conditions else (),
        proposal=f"add a condition that rules out its {counted(misses, 'wrong prediction')}{separate}",
    )


def _stale(signature: Record, outcomes: Outcomes, sessions: int) -> Finding:
    return Finding(
        signature,
        f'Pattern "{signature.subject}" has had no outcome in the {counted(sessions, "session")} since it was created',
        data=_evidence("stale", signature, outcomes, sessions=sessions, conditions=signature.texts("conditions")),
        proposal="record the outcome of its last match; if it rarely matches, drop its narrowest condition",
    )


def _graduate(signature: Record, outcomes: Outcomes) -> Finding:
    has_matched = bool(signature.get("last_matched"))
    return Finding(
        signature,
        f'Pattern "{signature.subject}" is ready to be validated: {_record_of(outcomes)}',
        data=_evidence("graduate", signature, outcomes),
        details=() if has_matched else ["`last_matched` is not set, so the counters may have been typed in"],
        proposal="set validation_status to validated" + ("" if has_matched else " once a real outcome is recorded"),
    )


def _prune(signature: Record, outcomes: Outcomes, retrievals: float) -> Finding:
    use = f"{counted(retrievals, 'retrieval')} and {counted(outcomes.total, 'outcome')}"
    return Finding(
        signature,
        f'Pattern "{signature.subject}" takes up context without predicting: {use}',
        data=_evidence("prune", signature, outcomes, retrieval_count=retrievals),
        proposal="set its status to retired, or narrow its retrieval cues",
    )
