"""Whether each gate still earns the friction that it causes."""

from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from textwrap import shorten
from typing import Any, NamedTuple

from evolvelint import Finding, rule
from evolvelint.engine.sources import Evidence
from evolvelint.evidence import Gate, Tally
from evolvelint.formats.english import counted
from evolvelint.subjects.ledgers.values import timestamp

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
    "slow": ("keep", "holds up the work: each run takes {mean_seconds:.1f} s", "make it faster, or run it less often"),
}


class _Limits(NamedTuple):
    min_fires: int
    override_rate: float
    noop_rate: float
    slow_seconds: float


@rule("gate-retirement", severity="info")
def gate_retirement(
    evidence: Evidence,
    now: datetime,
    *,
    days: float = 30,
    recent_days: float = 7,
    min_fires: int = 10,
    override_rate: float = 0.5,
    noop_rate: float = 0.95,
    min_age_days: float = 14,
    slow_seconds: float = 2,
) -> Iterator[Finding]:
    """Each instrumented gate catches something, and blocks only what it should.

    The verdicts come from the firings of the last `days`. `investigate`: the gate failed open within `recent_days` (a
    warning), or it never triggers but guards against a costly miss. With at least `min_fires` firings, `retire`: it
    never triggered; `tighten` (a warning): more than `override_rate` of its blocks were overridden; `widen`: a generous
    gate did nothing in `noop_rate` of its firings. Enough recent firings that say otherwise lift the last two.

    A gate younger than `min_age_days` gets none of those three. One that has been silent since a commit changed its
    code gets `inert_candidate` in their place.

    A hook is a gate too, and the host's session logs are its record. It fails open when it crashes or times out. A log
    does not show whether a quiet hook did useful work, so none is told to retire. One that takes `slow_seconds` a run
    over `min_fires` timed runs gets `keep`, with its cost.

    For a gate of a registry, L1 adds the recommendation to its journal and files one goal. No gate is ever changed.
    """
    limits = _Limits(min_fires, override_rate, noop_rate, slow_seconds)

    def judge(gate: Gate) -> Iterator[Finding]:
        tally = gate._tally(now, days, recent_days)
        if not (branch := _branch(gate, tally, limits)):
            return
        figures = {"window_days": days, **_figures(tally)}
        if (verdict := _BRANCHES[branch][0]) in _ADJUSTED:
            first, last = (datetime.fromisoformat(ts).replace(tzinfo=now.tzinfo) for ts in (tally.first, tally.last))
            registered = gate.registered_at()
            age = (now - (registered or first)) / timedelta(days=1)
            if age < min(days, min_age_days):
                return
            source = "registry-introduction-commit" if registered else "ledger-first-in-window-firing"
            figures |= {"gate_age_days": round(age, 1), "gate_age_source": source}
            if not any(tally.recent.values()) and (modified := gate.modified_at()) and modified > last:
                branch = "inert"
                figures |= {"inert_prior_recommendation": verdict, "gate_impl_modified_ts": timestamp(modified)}
        yield _finding(gate, branch, figures)

    yield from evidence.judged(Gate, judge)


def _branch(gate: Gate, tally: Tally, limits: _Limits) -> str | None:
    """The first row of the decision table that matches; None where it says keep, or that the data is too thin."""
    counts, recent, least = tally.counts, tally.recent, max(limits.min_fires, 1)
    total, eligible = sum(counts.values()), gate.retirement_eligible
    if recent["fail_open"]:
        return "recent_fail_open"
    if total < least:
        return None
    if counts["noop"] == total and eligible:
        return "quiet_but_costly" if gate.fears_misses else "all_noop"
    # The recent sample may lift a verdict, but only when it is large enough to have a say.
    if _blocks(counts) >= least and all(
        it["override"] / _blocks(it) > limits.override_rate for it in (counts, recent) if _blocks(it) >= least
    ):
        return "override_rate"
    is_quiet = all(
        it["noop"] / sum(it.values()) >= limits.noop_rate for it in (counts, recent) if sum(it.values()) >= least
    )
    if is_quiet and eligible and gate.generous:
        return "noop_rate"
    return "slow" if tally.timed >= least and tally.milliseconds / tally.timed >= limits.slow_seconds * 1000 else None


def _blocks(counts: Mapping[str, int]) -> int:
    return counts["block"] + counts["override"]


def _figures(tally: Tally) -> dict[str, Any]:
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
    if tally.timed:
        evidence |= {"timed_firings": tally.timed, "total_ms": round(tally.milliseconds)}
        evidence["mean_ms"] = round(tally.milliseconds / tally.timed)
    return {**evidence, "last_firing_ts": tally.last}


def _finding(gate: Gate, branch: str, figures: Mapping[str, Any]) -> Finding:
    verdict, message, proposal = _BRANCHES[branch]
    causes = ("gate_error", "refusal") if branch == "recent_fail_open" else ()
    details = [f"latest {key}: {figures[key]}" for key in causes if key in figures]
    if "mean_ms" in figures:
        runs = counted(figures["timed_firings"], "timed run")
        details += [f"cost: {figures['mean_ms']:,} ms a run, {figures['total_ms'] / 1000:,.1f} s in {runs}"]
    fact = message.format(blocks=_blocks(figures), mean_seconds=figures.get("mean_ms", 0) / 1000, **figures)
    return Finding(
        gate.where,
        f'{gate.noun} "{gate.name}" {fact}',
        severity="warning" if branch in ("recent_fail_open", "override_rate") else "info",
        subject=gate.name,
        data={**gate.data, "verdict": verdict, "branch": branch, **figures},
        details=[*gate.details, *details],
        proposal=gate.advice.get(verdict, proposal),
    )
