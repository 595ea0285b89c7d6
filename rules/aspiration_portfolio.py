"""The health of an agent's aspirations, one by one and together."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from evolvelint import Finding, rule
from evolvelint.subjects.growth.portfolio import Aspiration, Portfolio
from evolvelint.subjects.ledgers.tree import Ledgers
from evolvelint.subjects.ledgers.values import counted

_CONFIG = "aspirations"
_HOURS_IN_A_SESSION = 24  # the framework's own conversion
_LEAST_TITLE_WORDS = 3  # shorter titles are alike by chance


@rule("aspiration-portfolio", severity="warning")
def aspiration_portfolio(
    portfolio: Portfolio,
    ledgers: Ledgers,
    *,
    max_active: int | None = None,
    priority_concentration_warn: float | None = None,
    stale_hours: float | None = None,
    blocker_share: float = 0.30,
    min_merge: int = 2,
    sprint_goals: int = 4,
    min_ideas: int = 3,
    min_active: int = 3,
    min_completion: float = 0.25,
    annecs_passes: int = 3,
    pipeline_low_water_mark: int | None = None,
    novelty_window: int | None = None,
    title_similarity: float = 0.7,
) -> Iterator[Finding]:
    """Active aspirations are unfinished, few enough, and ranked by what matters now.

    The agent picks its next goal from these queues, so a finished aspiration that stays active, or a portfolio in
    which everything is HIGH, sends it to the wrong work. `data.verdict` is one of:

    - `finished`, `recurring_only`, `relocate`: every goal that can end has ended. L2 archives the aspiration, lowers
      it to MEDIUM, or moves its recurring goals to the agent's `asp-001`.
    - `inflated`: over 70% are HIGH, and this one has been idle for over 48 hours. L2 lowers it.
    - `blocker`: one blocker holds over 30% of pending goals. L2 lowers those that are HIGH.
    - `no_scope`: L2 writes down the default scope.
    - `over_cap`, `merge`, `idea_cluster`, `overextended`, `annecs_declining`, `novelty`, `gap_analysis`: proposals,
      with their evidence in `data`.
    """
    cap = ledgers.threshold(max_active, _CONFIG, "max_active", 100)
    share = ledgers.threshold(priority_concentration_warn, _CONFIG, "portfolio_review.priority_concentration_warn", 0.7)
    if stale_hours is None:
        sessions = ledgers.threshold(None, _CONFIG, "portfolio_review.stale_threshold_sessions", 2.0)
        stale_hours = sessions * _HOURS_IN_A_SESSION
    low_water = ledgers.threshold(pipeline_low_water_mark, _CONFIG, "pipeline_low_water_mark", 0)
    window = ledgers.threshold(novelty_window, _CONFIG, "open_ended_progress.novelty_window", 10)

    for queue in portfolio.goals.queues:
        yield from ledgers.unaudited(queue.live, f"{'world' if queue.name == 'world' else 'agent'}/aspirations.jsonl")
    for aspiration in portfolio.active:
        yield from _finished(aspiration, portfolio) if aspiration.is_done else _unscoped(aspiration)
    # Every agent's view holds WORLD's aspirations, which are reported once.
    together: dict[object, Finding] = {}
    for view in portfolio.views:
        for finding in (
            *_inflated(view, portfolio, ledgers, share, stale_hours),
            *_over_cap(view, cap),
            *_mergeable(view, min_merge, sprint_goals),
            *_idea_clusters(view, min_ideas),
            *(list(_overextended(view, min_active, min_completion)) or _running_dry(view, portfolio, low_water)),
        ):
            together.setdefault((finding.span, finding.data["verdict"], finding.data.get("category")), finding)
    yield from together.values()
    yield from _blockers(portfolio, blocker_share)
    yield from _annecs(portfolio, annecs_passes)
    yield from _repeats(portfolio, window, title_similarity)


def _finished(it: Aspiration, portfolio: Portfolio) -> Iterator[Finding]:
    if not it.recurring:
        yield Finding(
            it, f'Aspiration "{it.subject}" has no open goal but is still active', data=it.evidence("finished")
        )
        return
    if it.is_high:
        message = f'Aspiration "{it.subject}" is still HIGH, but only its recurring goals are left'
        yield Finding(it, message, data=it.evidence("recurring_only"))
    if it.record.get("scope") in (None, "sprint", "project") and (home := portfolio.upkeep_for(it)):
        pinned = portfolio.pinned(it)
        yield Finding(
            it,
            f'Aspiration "{it.subject}" is finished, but recurring goals keep it from being archived',
            severity="info",
            data=it.evidence("relocate", goals=[goal.subject for goal in it.recurring], referenced=pinned),
            details=[f"in progress, or named by another goal: {', '.join(pinned)}"] if pinned else [],
            proposal=f'move its recurring goals to "{home.subject}" and update what names them',
        )


def _unscoped(it: Aspiration) -> Iterator[Finding]:
    if it.record.get("scope") in (None, ""):
        message = f'Aspiration "{it.subject}" has no `scope`, so its size is left to a default'
        yield Finding(it, message, severity="info", data=it.evidence("no_scope"))


def _inflated(
    view: list[Aspiration], portfolio: Portfolio, ledgers: Ledgers, limit: float, stale_hours: float
) -> Iterator[Finding]:
    high = [it for it in view if it.is_high]
    if limit <= 0 or not high or len(high) / len(view) <= limit:
        return
    for it in high:
        if it.is_done or any(goal.get("status") == "in-progress" for goal in it.goals):
            continue
        if (last := portfolio.last_worked(it)) and (idle := (ledgers.now - last).total_seconds() / 3600) > stale_hours:
            yield Finding(
                it,
                f'Aspiration "{it.subject}" is HIGH but idle for {idle:,.0f} hours, '
                f"and with {len(high)} of {len(view)} at HIGH, priority no longer ranks the work",
                data=it.evidence("inflated", high=len(high), active=len(view), idle_hours=round(idle, 1)),
            )


def _over_cap(view: list[Aspiration], cap: int) -> Iterator[Finding]:
    if len(view) > max(cap, 0):
        own = [it for it in view if not it.subject.startswith("asp-xw-")]
        unstarted = [it.subject for it in own if not it.was_started]
        yield Finding(
            view[0].span.path,
            f"{len(view):,} aspirations are active, over the cap of {cap:,}",
            data={
                "verdict": "over_cap",
                "active": len(view),
                "max_active": cap,
                "never_started": unstarted,
                "started": [it.subject for it in own if it.was_started],
            },
            proposal=f"close {len(view) - cap:,}: retire those never started ({len(unstarted):,}), then others",
        )


def _mergeable(view: list[Aspiration], least: int, sprint_goals: int) -> Iterator[Finding]:
    groups = defaultdict(list)
    for it in view:
        scope = it.record.get("scope")
        size = it.progress["total_goals"] + len(it.recurring)
        if (scope == "sprint" or (not scope and size <= sprint_goals)) and it.category and not it.is_done:
            groups[it.category].append(it)
    for category, group in groups.items():
        if len(group) >= max(least, 2):
            ids = [it.subject for it in group]
            yield Finding(
                group[0],
                f'{len(group)} small aspirations split the work on "{category}"',
                severity="info",
                data={"verdict": "merge", "category": category, "aspirations": ids},
                proposal=f"merge {', '.join(ids)} into one project",
            )


def _idea_clusters(view: list[Aspiration], least: int) -> Iterator[Finding]:
    groups = defaultdict(list)
    for goal in (goal for it in view for goal in it.open):
        if goal.text("title").startswith("Idea:") and goal.text("category"):
            groups[goal.text("category")].append(goal)
    for category, ideas in groups.items():
        if len(ideas) >= least:
            yield Finding(
                ideas[0],
                f'{counted(len(ideas), "open idea")} in "{category}" may be an aspiration of their own',
                severity="info",
                data={"verdict": "idea_cluster", "category": category, "goals": [goal.subject for goal in ideas]},
                proposal="create an aspiration for them if they share a purpose",
            )


def _overextended(view: list[Aspiration], min_active: int, min_completion: float) -> Iterator[Finding]:
    paces = [pace for it in view if (pace := it.pace) is not None]
    if paces and len(view) >= min_active and (mean := round(sum(paces) / len(paces), 6)) < min_completion:
        yield Finding(
            view[0].span.path,
            f"{len(view):,} active aspirations are only {mean:.0%} complete on average",
            severity="info",
            data={"verdict": "overextended", "active": len(view), "avg_completion": round(mean, 4)},
            proposal="finish some before creating another",
        )


def _running_dry(view: list[Aspiration], portfolio: Portfolio, low_water: int) -> Iterator[Finding]:
    workable = [goal.subject for it in view for goal in it.open if goal.get("status") != "blocked"]
    if view and len(workable) < low_water:
        yield Finding(
            view[0].span.path,
            f"New work is running out: {counted(len(workable), 'one-off goal')} to pick from, and {low_water} wanted",
            severity="info",
            data={
                "verdict": "gap_analysis",
                "workable_goals": workable,
                "pipeline_low_water_mark": low_water,
                "active": [{"id": it.subject, "title": it.title, "category": it.category} for it in view],
                "lately_archived": [row.text("title") for row in portfolio.lately_archived(5)],
            },
            proposal="compare the agent's purpose with what is active and lately archived, and plan what is missing",
        )


def _blockers(portfolio: Portfolio, limit: float) -> Iterator[Finding]:
    for blocker, held, pending in portfolio.blockers():
        if len(held) / pending > limit:
            name = blocker.text("blocker_id") or blocker.subject or "unnamed"
            yield Finding(
                blocker,
                f'Blocker "{name}" holds {len(held)} of {counted(pending, "pending goal")}',
                subject=name,
                data={"verdict": "blocker", "affected_goals": [goal.subject for goal in held], "pending": pending},
                proposal="resolve it, or plan work that does not need what it blocks",
            )


def _annecs(portfolio: Portfolio, passes: int) -> Iterator[Finding]:
    passes = max(passes, 2)
    history = portfolio.annecs_history()[-passes:]
    ratios = [ratio for _, ratio in history]
    if len(ratios) == passes and all(before > after for before, after in pairwise(ratios)):
        yield Finding(
            history[-1][0],
            f"The share of novel aspirations that get solved fell from {ratios[0]:.0%} to {ratios[-1]:.0%} "
            f"over {passes} passes",
            data={"verdict": "annecs_declining", "ratios": [round(ratio, 4) for ratio in ratios]},
            proposal="create fewer aspirations, or ones nearer to what the agent can do",
        )


def _repeats(portfolio: Portfolio, window: int, similarity: float) -> Iterator[Finding]:
    archived = [(row, _words(row.text("title"))) for row in portfolio.lately_archived(window)]
    for it in portfolio.active:
        words = _words(it.title)
        if it.was_started or len(words) < _LEAST_TITLE_WORDS:
            continue
        scores = [(len(words & theirs) / len(words | theirs), row) for row, theirs in archived]
        score, twin = max(scores, key=lambda pair: pair[0], default=(0.0, None))
        if twin and score >= similarity:
            yield Finding(
                it,
                f'Aspiration "{it.subject}" may repeat the archived "{twin.subject}"',
                severity="info",
                data=it.evidence(
                    "novelty", resembles=twin.subject, titles=[it.title, twin.text("title")], similarity=round(score, 2)
                ),
                proposal="say what is new in it, or retire it before work starts",
            )


def _words(title: str) -> set[str]:
    return set(re.findall(r"\w+", title.casefold())) - {"a", "an", "the", "of", "and", "to", "for", "in", "on"}
