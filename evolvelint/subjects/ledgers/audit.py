"""Every ledger of a tree, checked for what cannot be read and for records of the wrong shape."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from evolvelint.formats.document import Document
from evolvelint.formats.jsonl import parse_rows
from evolvelint.model import Finding
from evolvelint.subjects.ledgers import shapes
from evolvelint.subjects.ledgers.faults import capped, firing_findings, log_finding, unreadable
from evolvelint.subjects.ledgers.firings import FIRINGS
from evolvelint.subjects.ledgers.goals import Goals, evicted_ids
from evolvelint.subjects.ledgers.layout import CONF, assignments, inside
from evolvelint.subjects.ledgers.questions import entries_of
from evolvelint.subjects.ledgers.shapes import Shape, check
from evolvelint.subjects.ledgers.stores import Fault, Record, Store, Tree, YamlTree, fault_of
from evolvelint.subjects.ledgers.tree import Ledgers, fault_finding
from evolvelint.subjects.ledgers.values import counted

__all__ = ["faults_of"]

_ROWS = {
    "world/pattern-signatures.jsonl": shapes.SIGNATURE,
    "world/guardrails.jsonl": shapes.GUARDRAIL,
    "world/reasoning-bank.jsonl": shapes.IDENTIFIED,
    "world/pipeline.jsonl": shapes.ANY_ROW,
    "world/conventions/convention-changes.jsonl": shapes.PROPOSAL,
    "meta/dead-ends.jsonl": shapes.IDENTIFIED,
}
_LOGS = {
    "meta/evolution-log.jsonl": shapes.EVOLUTION_ROW,
    "meta/gate-eval-recommendations.jsonl": shapes.ANY_ROW,
    "meta/meta-log.jsonl": shapes.ANY_ROW,
    "agent/journal.jsonl": shapes.JOURNAL_ROW,
    "agent/skill-invocations.jsonl": shapes.ANY_ROW,
    "agent/curriculum-promotions.jsonl": shapes.ANY_ROW,
    "agent/session/execution-diary.jsonl": shapes.ANY_ROW,
}
# Each YAML or JSON store, with the key that holds its records where they have a shape.
_TREES: dict[str, tuple[str, Shape] | None] = {
    "core/config/gates.yaml": ("gates", shapes.GATE),
    "meta/skill-gaps.yaml": ("gaps", shapes.GAP),
    "meta/improvement-velocity.yaml": ("entries", shapes.VELOCITY_ENTRY),
} | dict.fromkeys(
    f"{folder}/{file}"
    for folder, files in {
        "core/config": "aspirations.yaml curriculum.yaml developmental-stage.yaml evolution-triggers.yaml meta.yaml "
        "memory-pipeline.yaml pattern-signatures.yaml skill-gaps.yaml tree.yaml",
        "world": "aspirations-meta.json forged-skills.yaml knowledge/tree/_tree.yaml skill-relations.yaml",
        "meta": "backpressure.yaml config-changes.yaml config-overrides.yaml experiments/active-experiments.yaml "
        "experiments/completed-experiments.yaml skill-quality.yaml strategy-archive.yaml",
        "agent": "aspirations-meta.json curriculum.yaml developmental-stage.yaml session/pending-questions.yaml "
        "session/working-memory.yaml",
    }.items()
    for file in files.split()
)


def faults_of(ledgers: Ledgers, goals: Goals) -> Iterator[Finding]:
    yield from _unreached(ledgers)
    for name, shape in _ROWS.items():
        for rows in (ledgers.rows("", path) for path in _places(ledgers, name)):
            yield from capped(chain(map(fault_finding, rows.faults), check(rows.records, shape)))
            if shape is shapes.SIGNATURE:
                yield from _impossible_counters(rows.records)
    yield from _queues(goals)
    for name, shape in _LOGS.items():
        for path in _places(ledgers, name):
            yield from capped(_log(ledgers, path, shape))
    for path in _places(ledgers, FIRINGS):
        yield from firing_findings(ledgers.workspace, path)
    for name in dict.fromkeys([*_TREES, *_strategies(ledgers)]):
        for path in _places(ledgers, name):
            yield from capped(_tree(ledgers.tree("", path), name))
    for name in ("world/conventions/pre-execution.md", "world/conventions/post-execution.md"):
        for document in map(ledgers.workspace.read, _places(ledgers, name)):
            if document.exists and document.problem:
                yield fault_finding(Fault(document.span, document.problem.removeprefix("is ")))


def _unreached(ledgers: Ledgers) -> Iterator[Finding]:
    """Report ledger folders that cannot be found, or a tree that has lost its settings would look healthy."""
    workspace, unresolved = ledgers.workspace, ledgers.layout.unresolved
    lost = [base for base in ("world", "meta") if base in unresolved and "mind" in workspace.kinds]
    strays = [base for base in lost if any(name.endswith((".jsonl", ".yaml")) for name in workspace.entries(base))]
    for base in strays:
        yield Finding(
            base,
            f"The ledgers in this folder are not read: {unresolved[base]}",
            data={"problem": "unresolved"},
            proposal=f"put `{base.upper()}_PATH={base}` in the agent's {CONF}",
        )
    conf = ledgers.locate(f"agent/{CONF}") if lost == ["world", "meta"] and not strays else None
    if conf and assignments(workspace.read(conf)).get("WORLD_PATH"):
        yield Finding(
            conf,
            f"No shared ledger is read: {unresolved['world']}",
            data={"problem": "unresolved"},
            proposal="correct `WORLD_PATH` and `META_PATH`, or set the options `world` and `meta`",
        )


def _places(ledgers: Ledgers, name: str) -> list[str]:
    if name.startswith("agent/"):
        return list(ledgers.of_agents(name.removeprefix("agent/")).values())
    return [path] if (path := ledgers.locate(name)) else []


def _strategies(ledgers: Ledgers) -> list[str]:
    meta = ledgers.locate("meta")
    names = () if meta is None else ledgers.workspace.entries(meta)
    return [inside("meta", name) for name in names if name.endswith("-strategy.yaml")]


def _log(ledgers: Ledgers, path: str, shape: Shape) -> Iterator[Finding]:
    place = Store(Document(path, b""))
    try:
        for row in parse_rows(ledgers.workspace.lines(path)):
            if not isinstance(row.value, dict):
                yield log_finding(fault_of(path, row))
            elif shape.required:
                yield from check([Record(place, row.line, (), row.value)], shape)
    except OSError as error:
        yield unreadable(path, error)


def _tree(store: Tree, name: str) -> Iterator[Finding]:
    yield from map(fault_finding, store.faults)
    root = store.root
    if name.endswith("pending-questions.yaml"):
        yield from check(entries_of(store), shapes.QUESTION)
    elif root.value is not None and not isinstance(root.value, dict):
        yield fault_finding(Fault(store.span, "it is not a mapping"))
    elif holder := _TREES.get(name):
        yield from check(root.children(holder[0]), holder[1])
    elif name == "meta/skill-quality.yaml":
        yield from check(
            (it for skill in root.children("skills") for it in skill.children("evaluations")), shapes.EVALUATION
        )
    if isinstance(store, YamlTree) and not name.startswith("core/"):
        for key in store.duplicates:
            message = f'The key "{key.text}" stands twice, and readers drop the earlier value'
            span = store.document.span_at(key.start)
            yield Finding(span, message, severity="error", subject=key.text, data={"problem": "duplicate"})


def _impossible_counters(signatures: list[Record]) -> Iterator[Finding]:
    for signature in signatures:
        total, confirmed = (signature.number("outcome_stats", key) for key in ("total", "confirmed"))
        if total is not None and confirmed is not None and confirmed > total >= 0:
            fact = f"{counted(confirmed, 'outcome')} confirmed of {total}"
            yield Finding(
                signature,
                f'Signature "{signature.subject}" cannot be calibrated: {fact}',
                severity="error",
                data={"problem": "impossible", "total": total, "confirmed": confirmed},
                proposal="recount the outcomes from the hypotheses that used this signature",
            )


def _queues(goals: Goals) -> Iterator[Finding]:
    for queue in goals.queues:
        live, archive = queue.live.records, goals.archive(queue)
        yield from capped(map(fault_finding, archive.faults))
        nested = [goal for aspiration in queue.live.unique() for goal in aspiration.children("goals")]
        faults = map(fault_finding, queue.live.faults)
        yield from capped(chain(faults, check(live, shapes.ASPIRATION), check(nested, shapes.GOAL)))
        archived = {aspiration.subject for aspiration in archive.unique()}
        for aspiration in live:
            if aspiration.subject in archived:
                message = (
                    f'Aspiration "{aspiration.subject}" is also in the archive, so the framework refuses its updates'
                )
                yield Finding(aspiration, message, data={"problem": "duplicate"})
            yield from _goal_links(aspiration)


def _goal_links(aspiration: Record) -> Iterator[Finding]:
    evicted = set().union(*evicted_ids(aspiration).values())
    for goal in aspiration.children("goals"):
        if goal.subject in evicted:
            message = f'Goal "{goal.subject}" reuses an evicted id, so the next merge deletes it'
            yield Finding(goal, message, data={"problem": "duplicate"}, proposal="give it the next free id")
        needed = (dependency.text("goal_id") for dependency in goal.children("depends_on"))
        if loose := next((id for id in needed if id and id not in goal.texts("blocked_by")), None):
            message = f'Goal "{goal.subject}" can start before "{loose}": it is in `depends_on` but not in `blocked_by`'
            yield Finding(goal, message, data={"problem": "invalid", "fields": ["depends_on"]})
