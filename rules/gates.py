"""Whether each gate still earns the friction that it causes."""

from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from textwrap import shorten
from typing import Any, NamedTuple

from evolvelint import Finding, rule
from evolvelint.subjects.ledgers.firings import Tally
from evolvelint.subjects.ledgers.gates import Gates
from evolvelint.subjects.ledgers.stores import Record
from evolvelint.subjects.ledgers.values import timestamp

_COSTS = ("low", "medium", "high")
_CAUSE_LENGTH = 200
_ADJUSTED = ("retire", "tighten", "widen")
# By branch: the verdict, the message after the gate's name (filled from the evidence), and the proposal.
_BRANCHES = {
    "recent_fail_open": (
        "investigate",
        "let work through unchecked: it failed open in {fail_open_recent} of its recent firings",
        "read `gate_error` and `extra.reason` of those rows; mend the gate, unless they log a proper refusal",
    ),
    "quiet_but_costly": (
        "investigate",
        "never triggered in {total_firings:,} firings, but a miss is too costly to retire it",
        "check that it still sits where the fault would pass, and widen its scope if not",
    ),
    "all_noop": (
        "retire",
        "never triggered in {total_firings:,} firings over {window_days:g} days",
        "remove the gate and its call sites, or set `retirement_eligible: false` if it must stay",
    ),
    "override_rate": (
        "tighten",
        "blocks the wrong things: {override:,} of its {blocks:,} blocks were overridden",
        "narrow its trigger to exclude the cases in the rows' `override_reason`",
    ),
    "noop_rate": (
        "widen",
        "is meant to be generous, yet did nothing in {noop:,} of {total_firings:,} firings",
        "add triggers for the misses that its `fn_description` names",
    ),
    "inert": (
        "inert_candidate",
        "has not fired since its code changed, so the verdict `{inert_prior_recommendation}` is stale",
        "check that the change did not disconnect the gate or its logging",
    ),
}


class _Limits(NamedTuple):
    min_fires: int
    override_rate: float
    noop_rate: float


@rule("gate-retirement", severity="info")
def gate_retirement(
    gates: Gates,
    now: datetime,
    *,
    days: float = 30,
    recent_days: float = 7,
    min_fires: int = 10,
    override_rate: float = 0.5,
    noop_rate: float = 0.95,
    min_age_days: float = 14,
) -> Iterator[Finding]:
    """Each instrumented gate catches something, and blocks only what it should.

    The verdicts come from the firings of the last `days`. `investigate`: the gate failed open within `recent_days` (a
    warning), or it never triggers but guards against a costly miss. With at least `min_fires` firings, `retire`: it
    never triggered; `tighten` (a warning): more than `override_rate` of its blocks were overridden; `widen`: a generous
    gate did nothing in `noop_rate` of its firings. Enough recent firings that say otherwise lift the last two.

    A gate younger than `min_age_days` gets none of those three. One that has been silent since a commit changed its
    code gets `inert_candidate` in their place.

    L1 adds the recommendation to its journal and files one goal. The gate itself is never changed.
    """
    yield from gates.unaudited()
    tallies, limits = gates.tallies(days, recent_days), _Limits(min_fires, override_rate, noop_rate)
    for gate in gates.registered:
        tally = tallies[gate.subject or ""]
        if not (branch := _branch(gate, tally, limits)):
            continue
        evidence = {"window_days": days, **_evidence(tally)}
        if (verdict := _BRANCHES[branch][0]) in _ADJUSTED:
            first, last = (datetime.fromisoformat(ts).replace(tzinfo=now.tzinfo) for ts in (tally.first, tally.last))
            registered = gates.registered_at(gate)
            age = (now - (registered or first)) / timedelta(days=1)
            if age < min(days, min_age_days):
                continue
            source = "registry-introduction-commit" if registered else "ledger-first-in-window-firing"
            evidence |= {"gate_age_days": round(age, 1), "gate_age_source": source}
            if not any(tally.recent.values()) and (modified := gates.modified_at(gate)) and modified > last:
                branch = "inert"
                evidence |= {"inert_prior_recommendation": verdict, "gate_impl_modified_ts": timestamp(modified)}
        yield _finding(gate, branch, evidence)


def _branch(gate: Record, tally: Tally, limits: _Limits) -> str | None:
    """The first row of the decision table that matches; None where it says keep, or that the data is too thin."""
    counts, recent, least = tally.counts, tally.recent, max(limits.min_fires, 1)
    total, eligible = sum(counts.values()), gate.get("retirement_eligible") is True
    if gate.get("instrumented") is not True:
        return None
    if recent["fail_open"]:
        return "recent_fail_open"
    if total < least:
        return None
    if counts["noop"] == total:
        return None if not eligible else "quiet_but_costly" if _fears_misses(gate) else "all_noop"
    # The recent sample may lift a verdict, but only when it is large enough to have a say.
    if _blocks(counts) >= least and all(
        it["override"] / _blocks(it) > limits.override_rate for it in (counts, recent) if _blocks(it) >= least
    ):
        return "override_rate"
    is_quiet = all(
        it["noop"] / sum(it.values()) >= limits.noop_rate for it in (counts, recent) if sum(it.values()) >= least
    )
    return "noop_rate" if is_quiet and eligible and gate.get("keyword_bias") == "generous" else None


def _blocks(counts: Mapping[str, int]) -> int:
    return counts["block"] + counts["override"]


def _fears_misses(gate: Record) -> bool:
    miss, false_alarm = gate.text("fn_cost").lower(), gate.text("fp_cost").lower()
    costs_more = miss in _COSTS and false_alarm in _COSTS and _COSTS.index(miss) > _COSTS.index(false_alarm)
    return costs_more or gate.text("dominant_risk").upper() == "FN"


def _evidence(tally: Tally) -> dict[str, Any]:
    """Under the names that the framework's own report uses."""
    total = sum(tally.counts.values())
    evidence: dict[str, Any] = {"total_firings": total, **tally.counts}
    evidence |= {"meaningful_firings": total - tally.counts["noop"], "total_recent": sum(tally.recent.values())}
    for suffix, counts in (("", tally.counts), ("_recent", tally.recent)):
        for decision, whole in (("noop", sum(counts.values())), ("override", _blocks(counts))):
            if whole:
                evidence[f"{decision}_rate{suffix}"] = round(counts[decision] / whole, 3)
    if failure := tally.failure:
        extra = failure.get("extra")
        causes = {"gate_error": failure.get("gate_error"), "refusal": isinstance(extra, dict) and extra.get("reason")}
        evidence |= {"fail_open_recent": tally.recent["fail_open"], "latest_fail_open_ts": failure["ts"]}
        evidence |= {key: shorten(str(cause), _CAUSE_LENGTH) for key, cause in causes.items() if cause}
    return {**evidence, "last_firing_ts": tally.last}


def _finding(gate: Record, branch: str, evidence: Mapping[str, Any]) -> Finding:
    verdict, message, proposal = _BRANCHES[branch]
    causes = ("gate_error", "refusal") if branch == "recent_fail_open" else ()
    return Finding(
        gate,
        f'Gate "{gate.subject}" {message.format(blocks=_blocks(evidence), **evidence)}',
        severity="warning" if branch in ("recent_fail_open", "override_rate") else "info",
        data={"verdict": verdict, "branch": branch, **evidence},
        details=[f"latest {key}: {evidence[key]}" for key in causes if key in evidence],
        proposal=proposal,
    )
