"""What the knowledge tree says of the agent's stage, and of what it is forgetting."""

import math
from collections.abc import Iterator

from evolvelint import Finding, Skip, rule
from evolvelint.subjects.growth.knowledge import TREE, Assessment, Knowledge, stored_stage
from evolvelint.subjects.ledgers.stores import Record, Tree
from evolvelint.subjects.ledgers.tree import Ledgers

_TYPE_DECAY = {
    "validated_strategy": 3.0,
    "strategy": 2.0,
    "pattern": 1.5,
    "violation": 1.0,
    "analysis": 0.7,
    "refuted": 0.3,
}
_REASSESS = "run the framework's stage assessment, the only permitted writer of these numbers"


def _readable(knowledge: Knowledge, ledgers: Ledgers) -> Tree:
    store = knowledge.store or ledgers.tree(TREE)
    if not store.exists:
        raise Skip(f"there is no {store.path}")
    return store


@rule("developmental-stage", severity="warning")
def developmental_stage(
    knowledge: Knowledge,
    ledgers: Ledgers,
    *,
    path: str | None = None,
    developing: float | None = None,
    applying: float | None = None,
    mastering: float | None = None,
    tolerance: float = 0.05,
) -> Iterator[Finding]:
    """The stage that an agent has stored is the one that its knowledge tree gives.

    The stage sets how much the agent explores and whether it may forge skills. It comes from the mean capability of
    the tree's leaves: `developing` from 0.30, `applying` from 0.55, `mastering` from 0.80. `data.verdict` is `drift`
    when the stored stage is another, `stale` when only its numbers are off by more than `tolerance`, and `unassessed`
    when no agent has stored one. `data` holds the computed `stage`, `tree_maturity` and `exploration_budget`.
    """
    store = _readable(knowledge, ledgers)
    yield from ledgers.unaudited(store, TREE)
    if not knowledge.nodes:
        raise Skip(f"{store.path} has no nodes")
    computed = knowledge.assess(developing=developing, applying=applying, mastering=mastering)
    paths = {ledgers.agent or "agent": path} if path else ledgers.of_agents("developmental-stage.yaml")
    states = {agent: ledgers.tree("", at) for agent, at in paths.items()}
    for agent, state in states.items():
        yield from ledgers.unaudited(state, "agent/developmental-stage.yaml")
        yield from _drift(agent, state.root, computed, tolerance)
    if not any(state.faults or stored_stage(state.root) for state in states.values()):
        yield Finding(
            store,
            f'No agent has stored a stage; the tree gives "{computed.stage}", at maturity {computed.tree_maturity:g}',
            severity="info",
            subject=ledgers.agent,
            data={"verdict": "unassessed", **computed._asdict(), "stored_stage": None},
            proposal=_REASSESS,
        )


def _drift(agent: str, state: Record, computed: Assessment, tolerance: float) -> Iterator[Finding]:
    named = [it for it in (state.at("overall_stage"), state.at("current_assessment", "stage")) if it.value]
    if wrong := next((it for it in named if str(it.value).strip().lower() != computed.stage), None):
        yield Finding(
            wrong,
            f'Agent "{agent}" acts as "{wrong.value}", but its tree gives "{computed.stage}", '
            f"at maturity {computed.tree_maturity:g}",
            subject=agent,
            data={"verdict": "drift", **computed._asdict(), "stored_stage": str(wrong.value)},
            proposal=_REASSESS,
        )
        return
    for keys, expected in (
        (("current_assessment", "tree_maturity"), computed.tree_maturity),
        (("current_assessment", "exploration_budget"), computed.exploration_budget),
        (("exploration", "epsilon"), computed.exploration_budget),
    ):
        if named and (stored := state.number(*keys)) is not None and round(abs(stored - expected), 6) > tolerance:
            yield Finding(
                state.at(*keys),
                f'Agent "{agent}" stores `{keys[-1]}` as {stored:g}, but its tree gives {expected:g}',
                severity="info",
                subject=agent,
                data={"verdict": "stale", **computed._asdict(), "stored_stage": computed.stage, "stored": stored},
                proposal=_REASSESS,
            )
            return


@rule("knowledge-retention", severity="info", enabled=False)
def knowledge_retention(
    knowledge: Knowledge,
    ledgers: Ledgers,
    *,
    min_retention: float = 0.4,
    decay_days: float | None = None,
    importance: float = 1.0,
    type_decay: float = 1.0,
) -> Iterator[Finding]:
    """Knowledge that is neither retrieved nor updated is archived before it goes stale.

    Retention is `exp(-days / (decay_days * importance * type_decay))`, where `decay_days` is the tree's `lambda` (30).
    The framework stores no importance or type on a node. Unless a node has its own `importance` or `type`, the options
    stand in, and any leaf idle for 28 days falls under 0.4. That is why the rule is off until you select it, and why
    `data.assumed` lists the inputs that were not read.
    """
    yield from ledgers.unaudited(_readable(knowledge, ledgers), TREE)
    model = "forgetting.decay_model"
    constant = ledgers.threshold(decay_days, "memory-pipeline", f"{model}.lambda", 30.0)
    factors = {
        kind: ledgers.threshold(None, "memory-pipeline", f"{model}.type_decay_factors.{kind}", default)
        for kind, default in _TYPE_DECAY.items()
    }
    if min(constant, importance, type_decay) <= 0:
        raise Skip("decay_days, importance and type_decay must be above 0")
    for key, leaf in knowledge.leaves.items():
        dates = [when for field in ("last_retrieved", "last_updated") if (when := ledgers.moment(leaf.get(field)))]
        if not dates:
            continue
        days = max((ledgers.now - max(dates)).total_seconds() / 86_400, 0)
        read = {"importance": leaf.number("importance"), "type_decay": factors.get(leaf.text("type"))}
        known = {name: value for name, value in read.items() if value is not None and value > 0}
        inputs = {"lambda": constant, "importance": importance, "type_decay": type_decay} | known
        retention = math.exp(-days / constant / inputs["importance"] / inputs["type_decay"])
        if retention < min_retention:
            assumed = [name for name in read if name not in known]
            yield Finding(
                leaf,
                f'Knowledge in "{key}" is fading: retention {retention:.2f} after {days:,.0f} idle days',
                subject=key,
                data={"verdict": "fading", "retention": round(retention, 4), "days": round(days, 2)}
                | {**inputs, "assumed": assumed},
                details=[f"assumed: {', '.join(f'{name} {inputs[name]:g}' for name in assumed)}"] if assumed else [],
                proposal="review it, or move it to knowledge/archived/ if validated and knowledge/deprecated/ if not",
            )
