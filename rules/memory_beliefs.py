"""Long-term memory that contradicts itself, or its sources."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from evolvelint import Finding, Git, rule
from evolvelint.subjects.memory.beliefs import conflicts, recurring, support
from evolvelint.subjects.memory.files import Memory
from evolvelint.subjects.memory.upkeep.drift import long_term

_NOT_BORNE_OUT = {
    "missing": "cites a note that is gone",
    "absent": "is not in the note that it cites",
    "detail": "has a name, number or word that its cited note does not",
    "opposite": "says the opposite of the note that it cites",
}
_SHOWN = 5


@rule("memory-conflict", severity="warning", enabled=False)
def memory_conflict(memory: Memory) -> Iterator[Finding]:
    """Long-term memory gives one thing two values, or holds a rule and its opposite.

    The agent reads both, and may act on either. The rule reads USER.md, MEMORY.md, typed memories and topic files, in
    English and Chinese, and compares their rules with the instruction files too. A value is a `Label: value` line or
    a sentence such as "The user's time zone is Europe/Lisbon"; two spellings of one zone or date agree. Two rules
    conflict when they have the same words but for "always" and "never".

    Statements under different headings, such as two servers, are about two things. One that has a date, stands under
    one, or says what used to be is a revision. Neither is reported. Which side is right is for you to say, so nothing
    is merged, and the finding gives the two places without quoting them.
    """
    for kind, thing, first, second in conflicts.conflicts(memory):
        here, there = (second, first) if memory.workspace.in_scope(second.path) else (first, second)
        elsewhere = "elsewhere in this file" if there.path == here.path else f"in {there.path}"
        what = f"The owner's {thing}" if thing else "The same thing"
        yield Finding(
            here,
            f"This rule has its opposite {elsewhere}" if kind == "rule" else f"{what} has another value {elsewhere}",
            subject=thing or None,
            data={"kind": kind, "places": [{"path": it.path, "line": it.line} for it in (here, there)]},
            details=[f"other place: {there.place}"],
            proposal="keep the true one, or give the newer one its date",
        )


@rule("memory-unsupported", severity="warning", enabled=False)
def memory_unsupported(memory: Memory, git: Git, *, min_days: int = 3) -> Iterator[Finding]:
    """A fact in long-term memory is not borne out by the notes that it cites, or one that recurs in them is missing.

    Dreaming ends each fact that it consolidates with `source=NOTE` or `Source: NOTE`, and an agent may do the same. The
    fact is reported if that note is gone, has few of its words, lacks one of its names or numbers, or says the
    opposite. An archived note is found, and one that git ignores is not missed. The comparison goes by words, so a
    free paraphrase may be reported.

    A lasting statement that daily notes make on `min_days` days, and that neither long-term memory nor an instruction
    file holds, is proposed for promotion. `min_days: 0` turns that off. The latest 120 days of notes are read.
    """
    facts = [fact for file in long_term(memory) for fact in support.unsupported_facts(file)]
    # An ignored note is missing from every clone, and may well exist where the agent runs.
    ignored = git.ignored(note for it in facts if it.cause == "missing" for note in it.notes)
    citing = Counter((it.fact.path, it.notes[0]) for it in facts if it.cause == "missing")
    for fact, cause, notes in facts:
        # A note that is gone is one fault, however many facts cite it.
        count = citing.pop((fact.path, notes[0]), 0) if cause == "missing" else 1
        if count and ignored.isdisjoint(notes):
            yield Finding(
                fact,
                f"A consolidated fact {_NOT_BORNE_OUT[cause]}, {notes[0]}",
                data={"kind": "unsupported", "cause": cause, "notes": notes},
                details=[f"{count:,} facts of this file cite it"] * (count > 1),
                proposal="check the fact, and correct it or its source",
            )
    for seen in recurring.recurring_facts(memory, max(min_days, 2)) if min_days and memory.is_asked_whole else ():
        others = [it.place for it in seen[:-1]]
        yield Finding(
            seen[-1],
            f"Notes say this on {len(seen):,} days, and long-term memory does not",
            severity="info",
            data={"kind": "promotion", "places": [{"path": it.path, "line": it.line} for it in seen]},
            details=["also: " + ", ".join(others[-_SHOWN:])],
            proposal="promote it to MEMORY.md, if it still holds",
        )
