"""`.learnings/` as evidence for the rules on patterns, conventions and ledgers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from evolvelint.engine.declarations import source
from evolvelint.evidence import Backlog, Entry, Pattern, Promotion
from evolvelint.model import Finding
from evolvelint.subjects.learnings.entries import Learning, LearningsFile
from evolvelint.subjects.learnings.folder import Learnings, links_of, promotion_notes, targets_of
from evolvelint.subjects.learnings.grouping import groups, is_exact

_UNREADABLE = {"problem": "unreadable"}


@source("pattern-calibration")
def recurring_entries(learnings: Learnings) -> Iterator[Pattern]:
    for group in groups(learnings):
        entries = _with_closing_times(group, learnings)
        if not is_exact(group):  # a count need not include the entries that are only linked to it
            entries = [it._replace(claimed=None) if (it.claimed or 0) < len(group) else it for it in entries]
        if len(entries) > 1 or entries[0].claimed or entries[0].last_seen:
            yield Pattern(group[0], group[0].subject, entries)


def _with_closing_times(group: Sequence[Learning], learnings: Learnings) -> list[Entry]:
    """An entry that does not say when it was closed stayed open at least until the last occurrence that it names."""
    modelled = [learnings.modelled[it] for it in group]
    logged = {entry.name: entry.logged for entry in modelled}

    def closed(learning: Learning, entry: Entry) -> Entry:
        known = (entry.logged, entry.last_seen, *map(logged.get, links_of(learning)))
        return entry if entry.closed else entry._replace(closed=max(filter(None, known), default=None))

    return list(map(closed, group, modelled))


@source("convention-health")
def promotions_and_backlog(learnings: Learnings) -> Iterator[Promotion | Backlog]:
    for it, entry in learnings.modelled.items():
        if entry.state == "promoted" and (targets := targets_of(it)):
            named = (it.id, it.field("pattern-key"), it.text("summary") or it.title, it.text("advice"))
            yield Promotion(it, it.subject, targets, [*filter(None, named), *promotion_notes(it)])
    live = [it for file in learnings.live for it in file.entries]
    yield Backlog([learnings.modelled[it] for it in live if it.state == "open" or learnings.is_movable(it)])


@source("ledger-schema")
def faulty_entries(learnings: Learnings) -> Iterator[Finding]:
    for file in learnings.live:
        yield from _unreadable(file)
    first: dict[str, Learning] = {}
    reported = {""}
    for entry in learnings.entries:
        if (earlier := first.setdefault(entry.id, entry)) is not entry and entry.id not in reported:
            reported.add(entry.id)
            count = learnings.id_counts[entry.id]
            yield Finding(
                entry,
                f'The id "{entry.id}" stands for more than one entry, so a link or an update can reach the wrong one',
                data={"problem": "duplicate", "count": count, "first_line": earlier.span.line},
                details=[f"{count} entries have it; the first is at {earlier.span.path}:{earlier.span.line}"],
                proposal="give each later entry the next free id, or merge them if they log the same thing",
            )


def _unreadable(file: LearningsFile) -> Iterator[Finding]:
    document = file.document
    if document.problem and document.readable:
        message = f"This ledger {document.problem}, so the agent's tools can garble or refuse it"
        yield Finding(document.span, message, data=_UNREADABLE, proposal="save it as UTF-8")
    elif document.problem:
        message = f"Nothing in this ledger can be used: {document.problem.removeprefix('is ')}"
        yield Finding(document.span, message, severity="error", data=_UNREADABLE)
    for span, id in file.buried:
        message = f'Entry "{id}" cannot be read: its line breaks are missing'
        advice = "put its heading and each field on a line of their own"
        yield Finding(span, message, subject=id, data=_UNREADABLE, proposal=advice)
    buried = {span for span, _ in file.buried}
    numbered = [entry for entry in file.entries if entry.id and entry.span not in buried]
    # Where a missing status is no exception, the owner does not work by it.
    lacking = sum(not entry.status for entry in numbered)
    keeps_status = lacking < len(numbered) and lacking <= max(len(numbered) // 5, 1)
    for entry in numbered:
        if entry.has_open_fence:
            fact, advice = "opens a code block that it never closes, which hides what follows", "close the block"
        elif not entry.has_body and len(entry.title.split()) <= 1 and entry.title.isascii():
            fact, advice = "has a heading and nothing else", "write what happened, or remove the heading"
        elif keeps_status and not entry.status:
            fact, advice = "has no status, so no review of the pending entries finds it", "add `**Status**: pending`"
        else:
            continue
        yield Finding(entry, f'Entry "{entry.id}" {fact}', data=_UNREADABLE, proposal=advice)
