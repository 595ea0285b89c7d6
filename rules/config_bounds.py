"""Whether the agent's tuning of its config is allowed, has any effect, and is on record."""

from collections.abc import Iterator
from typing import Any

from evolvelint import Finding, rule
from evolvelint.subjects.growth.forge import forged_names
from evolvelint.subjects.growth.knowledge import Knowledge
from evolvelint.subjects.growth.parameters import CHANGES, OVERRIDES, Override, Parameter, Parameters, is_number
from evolvelint.subjects.ledgers.questions import Questions
from evolvelint.subjects.ledgers.tree import Ledgers
from evolvelint.subjects.ledgers.values import counted

_TAXONOMY_QUESTION = "l1-taxonomy-"


@rule("config-bounds", severity="warning")
def config_bounds(
    parameters: Parameters,
    knowledge: Knowledge,
    questions: Questions,
    ledgers: Ledgers,
    *,
    min_crowded_nodes: int = 3,
    domain_share: float = 0.70,
    min_leaves: int = 20,
    min_unmapped: int = 3,
) -> Iterator[Finding]:
    """Every config override is within its bounds, takes effect, and was logged.

    The framework applies an override without checking it, and ignores in silence one that is not named
    `<file stem>.<path in that file>`. `data.verdict` is one of:

    - `out_of_bounds`: L2 clamps the override and logs the change.
    - `no_value` (error), `wrong_type`, `no_effect`: the override crashes its readers, misleads them, or is ignored.
    - `unlogged`, `log_differs`: `config-changes.yaml` does not explain it.
    - `bad_bounds`, `default_differs`: the config contradicts itself. Nothing in `core/config` is ever written.
    - `parameter_tuning`, `taxonomy`: proposals, raised when the agent presses against a limit, or its knowledge no
      longer fits its top-level domains.
    """
    for store, name in ((parameters.store, OVERRIDES), (parameters.log, CHANGES)):
        yield from ledgers.unaudited(store, name) if store else ()
    for parameter in parameters.all:
        yield from _declaration(parameter)
    for override in parameters.overrides:
        if not parameters.is_unreadable(override.key):
            yield from list(_faults(override, parameters)) or _record(override, parameters)
    yield from _tuning(parameters, knowledge, ledgers, min_crowded_nodes)
    asked = [it for it in questions.entries if (it.subject or "").startswith(_TAXONOMY_QUESTION)]
    if all(it.get("status") != "pending" for it in asked):
        yield from _taxonomy(knowledge, domain_share, min_leaves, min_unmapped)


def _shown(value: Any) -> Any:
    return value if isinstance(value, str | bool) or is_number(value) else str(value)


def _declaration(it: Parameter) -> Iterator[Finding]:
    default, live = it.bounds.get("default"), it.live and it.live.value
    if it.is_inverted:
        verdict, fact = "bad_bounds", "allows no value: its `min` is above its `max`"
    elif default is not None and not it.allows(default):
        verdict, fact = "bad_bounds", f'has the default "{default}", but must be {it.described}'
    elif default is not None and live is not None and live != default:
        verdict, fact = "default_differs", f'is set to "{live}", but its stated default is "{default}"'
    else:
        return
    yield Finding(
        it.bounds,
        f"`{it.name}` {fact}",
        severity="info" if verdict == "default_differs" and it.allows(live) else None,
        subject=it.name,
        data={"verdict": verdict, "default": _shown(default), "value": live and _shown(live), **it.limits},
        proposal="correct the framework's config",
    )


def _faults(it: Override, parameters: Parameters) -> Iterator[Finding]:
    def finding(verdict: str, fact: str, proposal: str, **more: Any) -> Finding:
        limits = it.parameter.limits if it.parameter else {}
        data = {"verdict": verdict, "value": _shown(it.value), **limits, **more}
        return Finding(
            it.entry,
            f"The override `{it.key}` {fact}",
            severity="error" if verdict == "no_value" and it.setting else None,
            subject=it.key,
            data=data,
            proposal=proposal,
        )

    if not it.setting and not (it.parameter and parameters.reads_bare_names):
        working = it.parameter.key if it.parameter else None
        advice = f"rename it to `{working}`, which switches it on" if working else "correct its name, or remove it"
        yield finding("no_effect", "is ignored: it is not `<file stem>.<path>` of any setting", advice, key=working)
    if not it.setting and not it.parameter:
        return
    if isinstance(it.entry.value, dict) and "value" not in it.entry:
        yield finding("no_value", "has no `value`, so the framework fails to load that config", "give it a `value`")
    elif expected := _expected_type(it):
        yield finding("wrong_type", f'is "{it.value}", where {expected} is expected', f"make it {expected}")
    elif it.parameter and not it.parameter.allows(it.value):
        yield finding(
            "out_of_bounds", f'is "{it.value}", but must be {it.parameter.described}', "bring it within bounds"
        )


def _expected_type(it: Override) -> str | None:
    """What the value should have been, if it is something else."""
    original = it.setting.value if it.setting else it.parameter and it.parameter.bounds.get("default")
    if isinstance(original, bool):
        return None if isinstance(it.value, bool) else "true or false"
    is_range = it.parameter and it.parameter.limits.keys() & {"min", "max"}
    return "a number" if (is_number(original) or is_range) and not is_number(it.value) else None


def _record(it: Override, parameters: Parameters) -> Iterator[Finding]:
    if not parameters.log or parameters.log.faults:
        return
    change = parameters.last_change(it)
    if change is None:
        verdict, fact = "unlogged", "has no row in the change log, so its reason is lost"
    elif "new_value" in change and change.get("new_value") != it.value:
        verdict, fact = "log_differs", f'is "{it.value}", but its last logged change set "{change.get("new_value")}"'
    else:
        return
    yield Finding(
        it.entry,
        f"The override `{it.key}` {fact}",
        severity="info",
        subject=it.key,
        data={"verdict": verdict, "value": _shown(it.value), "logged": change and _shown(change.get("new_value"))},
        proposal="log the change with its reason, or take it back",
    )


def _tuning(parameters: Parameters, knowledge: Knowledge, ledgers: Ledgers, min_crowded: int) -> Iterator[Finding]:
    for it in parameters.all:
        if it.name not in ("K_max", "D_max", "max_skills"):
            continue
        limit = parameters.in_force(it)
        if not is_number(limit) or it.is_inverted or limit >= it.limits.get("max", limit):
            continue
        if it.name == "K_max":
            pressing = [key for key, count in knowledge.child_counts.items() if count > limit]
            least, fact = min_crowded, f"is passed by the children of {counted(len(pressing), 'node')}"
        elif it.name == "D_max":
            pressing = [key for key, node in knowledge.nodes.items() if (node.number("depth") or 0) >= limit]
            least, fact = min_crowded, f"is the depth of {counted(len(pressing), 'node')}"
        else:
            pressing = forged_names(ledgers)
            least, fact = limit, f"is reached by {counted(len(pressing), 'forged skill')}"
        if len(pressing) >= max(least, 1):
            yield Finding(
                it.bounds,
                f"`{it.name}` ({limit:g}) {fact}",
                severity="info",
                subject=it.name,
                data={"verdict": "parameter_tuning", "value": limit, "key": it.key, "evidence": pressing, **it.limits},
                proposal=f"consolidate them, or raise it with an override: it may be {it.described}",
            )


def _taxonomy(knowledge: Knowledge, share: float, min_leaves: int, min_unmapped: int) -> Iterator[Finding]:
    if not knowledge.store:
        return
    domains, listed = knowledge.leaves_by_domain(), knowledge.store.root.get("unmapped_categories")
    unmapped = [_shown(category) for category in listed] if isinstance(listed, list) else []
    total, largest = sum(domains.values()), max(domains, key=domains.__getitem__, default="")
    if len(domains) > 1 and total >= max(min_leaves, 1) and domains[largest] / total > share:
        where, fact = knowledge.nodes[largest], f'Domain "{largest}" holds {domains[largest]:,} of {total:,} leaves'
    elif len(unmapped) >= max(min_unmapped, 1):
        where, fact = knowledge.store.root.at("unmapped_categories"), f"{len(unmapped):,} categories fit no domain"
    else:
        return
    yield Finding(
        where,
        f"{fact}, so the top-level domains may no longer suit the knowledge",
        severity="info",
        subject="l1_domains",
        data={"verdict": "taxonomy", "leaves_by_domain": domains, "unmapped_categories": unmapped},
        proposal=f"ask the user, in a question whose id starts `{_TAXONOMY_QUESTION}`; only they may change domains",
    )
