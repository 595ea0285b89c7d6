"""Which entries log the same thing."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from evolvelint.hosts.skill_files import once
from evolvelint.subjects.evidence.words import key_words
from evolvelint.subjects.learnings.entries import Learning
from evolvelint.subjects.learnings.folder import Learnings, links_of

_LEAST_LETTERS = 10  # of a summary or an error message; "exit code 1" could be anything
# A message of these words alone, such as "command timed out after 20 seconds", does not say what failed.
_OF_ANY_FAILURE = {
    *("command", "process", "error", "failed", "exit", "exited", "code", "status", "with", "returned", "non", "zero"),
    *("timed", "out", "timeout", "after", "milliseconds", "seconds", "ms"),
}
# The share of the shorter summary's words that two linked entries need in common; less if one says that it recurred.
_SHARED, _SHARED_IF_AGAIN = 0.25, 0.12
_AGAIN = re.compile(r"(?i)\b(again|recurr|repeated|same)|再次|复发|復發|重复|又")


def group_of(learnings: Learnings, names: Sequence[str]) -> list[Learning]:
    """The entries of the pattern that has these names, in their order. Empty unless exactly one pattern has them."""
    found = [group for group in groups(learnings) if sorted(it.subject for it in group) == sorted(names)]
    places = {name: place for place, name in enumerate(names)}
    return sorted(found[0], key=lambda it: places[it.subject]) if len(found) == 1 else []


@once
def groups(learnings: Learnings) -> list[list[Learning]]:
    """Entries belong together by their Pattern-Key, an equal summary or error, or a See Also between their like."""
    # A wish that is repeated is no lesson to promote.
    entries = [it for it in learnings.entries if not it.id.startswith("FEAT") and "feature" not in it.span.path.lower()]
    leaders = {entry: entry for entry in entries}

    def leader(entry: Learning) -> Learning:
        while leaders[entry] is not entry:
            leaders[entry] = leaders[leaders[entry]]
            entry = leaders[entry]
        return entry

    first: dict[tuple[str, ...], Learning] = {}
    by_id: dict[str, list[Learning]] = defaultdict(list)
    for entry in entries:
        by_id[entry.id].append(entry)
    for entry in entries:
        same = [first.setdefault(mark, entry) for mark in _marks(entry)]
        linked = [by_id[id][0] for id in links_of(entry) if len(by_id.get(id, ())) == 1]
        for other in [*same, *(it for it in linked if _is_alike(entry, it))]:
            leaders[leader(other)] = leader(entry)
    found = defaultdict(list)
    for entry in entries:
        found[leader(entry)].append(entry)
    return list(found.values())


def _marks(entry: Learning) -> Iterator[tuple[str, ...]]:
    key = re.match(r"[`*]*([^\W_][\w-]*[._-][\w.-]+|\w+$)", entry.field("pattern-key").lower())
    if key and key[1] not in ("none", "optional"):
        yield "key", key[1]
    # Any other heading may be the name of a routine, such as "Weekly audit", and say nothing of the content.
    is_error = entry.id.startswith("ERR") if entry.id else "error" in entry.span.path.lower()
    summary = entry.text("summary") or (entry.title if is_error else "")
    for name, text in (("summary", summary), ("error", entry.text("error"))):
        words = re.findall(r"[^\W\d_]+|(?<!\d)[45]\d\d(?!\d)", text.lower())
        if sum(len(word.encode()) for word in words) >= _LEAST_LETTERS and not _OF_ANY_FAILURE.issuperset(words):
            yield name, *words


def _is_alike(entry: Learning, other: Learning) -> bool:
    """See Also also leads from an error to its lesson, and to entries that are merely near."""
    if entry.id.partition("-")[0] != other.id.partition("-")[0]:
        return False
    # An error's heading names what failed, and a lesson's only its category.
    is_error = entry.id.startswith("ERR")
    texts = [f"{it.title if is_error else ''} {it.text('summary')}" for it in (entry, other)]
    one, two = map(key_words, texts)
    return len(one & two) >= min(len(one), len(two)) * (_SHARED_IF_AGAIN if _AGAIN.search(texts[0]) else _SHARED)


def is_exact(group: Sequence[Learning]) -> bool:
    """Whether all the entries have one key, summary or error, and do not merely refer to each other."""
    return bool(set.intersection(*(set(_marks(entry)) for entry in group)))
