"""Whether the ledgers can be read, and whether their derived numbers are right."""

from collections.abc import Iterator

from evolvelint import Finding, rule
from evolvelint.engine.sources import Evidence
from evolvelint.subjects.ledgers.derived import Drift


@rule("ledger-schema", severity="warning")
def ledger_schema(evidence: Evidence) -> Iterator[Finding]:
    """Every ledger parses, its records have their fields and ids of their own, and its derived numbers are right.

    A row that is not JSON, a YAML store that does not parse and a repeated id are errors: the record is lost, and one
    bad line stops the framework's own readers. In a log, whose readers pass over it, a bad row is a warning. Mend the
    line by hand; the other rules judge the remaining rows meanwhile.

    Readers trust a stored accuracy, progress, quality aggregate or rolling average. L0 recomputes one that disagrees
    with the values it follows from; progress includes the census of evicted goals.

    A tree with an `agents/` folder never falls back on a `world/` or `meta/` at its root. Files in one that nothing
    points to are a warning, since neither the agent nor these rules read them.

    In `.learnings/`, an id that stands twice is a warning. So is an entry that cannot be read: its line breaks are
    missing, a code block is never closed, it is empty, or it lacks the status that the others have.

    The options `world`, `meta`, `agent`, `paths` and `allow_daemon` of this rule hold for every ledger rule.
    """
    yield from evidence.judged(Drift, _drifted)


def _drifted(drift: Drift) -> Iterator[Finding]:
    record, field, source, computed = drift
    stored = {key: record.number(field, key) for key in computed}
    owner = f' of "{record.subject}"' if record.subject else ""
    yield Finding(
        record.at(field),
        f"The stored `{field}`{owner} disagrees with {source}",
        subject=record.subject or field,
        data={"problem": "derived", "field": field, "stored": stored, "computed": dict(computed)},
        details=[f"{key} is {_shown(stored[key])} and should be {value}" for key, value in computed.items()],
    )


def _shown(stored: float | None) -> str:
    return "not a number" if stored is None else str(stored)
