"""Whether the notes that a long-term fact cites bear it out."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from evolvelint.formats import phrases
from evolvelint.formats.dates import find_dates
from evolvelint.formats.document import Document
from evolvelint.formats.dreaming_marks import PROMOTION_MARKER
from evolvelint.subjects.memory.beliefs.statements import Statement, is_unspaced, statements_of, terms
from evolvelint.subjects.memory.files import Memory, MemoryFile

Cause = Literal["missing", "absent", "detail", "opposite"]

_NOTE = r"[^\s\[\]()<>,;，；（）#:]{1,200}\.md"
_CITATION = re.compile(
    rf"(?i)\[score=[^\]]{{0,99}}source=[^\]]{{1,300}}\]"
    rf"|(?:\bsources?|来源|來源|出处|出處) ?[:：] ?[\[(]{{0,2}}{_NOTE}.*"
)
_DENIAL = r"\b(?:never|not|no|cannot)\b|n't\b|[不没沒别勿]|禁止"
_LIKING = frozenset(terms("like likes love loves prefer prefers want wants enjoy enjoys user owner"))
_LEAST_SHARE, _LEAST_SHARE_OF_PAIRS = 0.5, 0.3
_SAME_SENTENCE = 0.8


class Unsupported(NamedTuple):
    fact: Statement
    cause: Cause
    notes: list[str]


def unsupported_facts(file: MemoryFile) -> Iterator[Unsupported]:
    """A whole note is read, because the lines that a fact cites shift as the note grows."""
    if not re.search(r"(?i)source|来源|來源|出[处處]", file.document.text):
        return
    for fact in file.document.parsed(statements_of):
        if not (citation := _CITATION.search(fact.text)):
            continue
        cited = list(dict.fromkeys(it.removeprefix("source=") for it in re.findall(_NOTE, citation[0])))
        cited = [it for it in cited if it.startswith("memory/") or it[:4].isdigit()]
        found = [path for it in cited for path in _places_of(file.memory, it)]
        notes = [file.memory.workspace.read(path) for path in dict.fromkeys(found)]
        if cited and not notes:
            yield Unsupported(fact, "missing", cited)
        elif notes and all(note.readable for note in notes):
            is_quoted = PROMOTION_MARKER in fact.notes
            if cause := _fault(fact.text[: citation.start()], notes, is_quoted=is_quoted):
                yield Unsupported(fact, cause, [note.path for note in notes])


def _places_of(memory: Memory, cited: str) -> list[str]:
    """The note where it is cited, or else wherever one of its name has been archived."""
    path = posixpath.normpath(cited)
    if memory.file(path) and memory.workspace.is_file(path):
        return [path]
    return memory.by_name.get(posixpath.basename(path).casefold(), [])


def _fault(claim: str, notes: list[Document], *, is_quoted: bool) -> Cause | None:
    # Whoever consolidates adds the date, and dreaming cuts a long quotation in the middle of a word.
    for dated in reversed(list(find_dates(claim))):
        claim = f"{claim[: dated.start]} {claim[dated.end :]}"
    claim = re.sub(r"\S{0,40}(?:…|\.\.\.)\s*$", "", claim)
    wanted = terms(claim)
    known = {term for note in notes for term in note.parsed(_terms_of)}
    if not wanted or (is_unspaced(claim) != any(is_unspaced(note.text) for note in notes) and not known & {*wanted}):
        return "absent" if wanted and is_quoted else None  # a translation cannot be judged by its words
    missing = set(wanted) - known
    if len(missing) > (1 - (_LEAST_SHARE_OF_PAIRS if is_unspaced(claim) else _LEAST_SHARE)) * len(set(wanted)):
        return "absent"
    details = re.findall(r"(?<=[a-z,] )[A-Z][a-z]+|(?<![\w.])\d+(?!\w)|(?<=[^ -~])\d+", claim)
    if missing.intersection(terms(" ".join(details))) - _LIKING:
        return "detail"
    lines, own = {line: its for note in notes for line, its in note.parsed(_lines_of).items()}, set(wanted)
    closest = max(lines, key=lambda line: _overlap(own, lines[line]), default="")
    denials = {bool(re.search(_DENIAL, phrases.folded(it))) for it in (claim, closest)}
    if len(denials) > 1 and _overlap(_undenied(claim), _undenied(closest)) >= _SAME_SENTENCE:
        return "opposite"
    # Dreaming quotes word for word, so a word in the place of another is a change.
    is_swapped = is_quoted and missing - _LIKING and _differs_in_one_place(wanted, terms(closest))
    return "detail" if is_swapped else None


def _terms_of(document: Document) -> frozenset[str]:
    return frozenset(terms(document.text))


def _lines_of(document: Document) -> dict[str, set[str]]:
    return {it.text: set(terms(it.text)) for it in document.parsed(statements_of)}


def _undenied(text: str) -> set[str]:
    return set(terms(re.sub(rf"{_DENIAL}|\balways\b|\bdo(?:es)?(?=n't)", "", phrases.folded(text))))


def _overlap(one: set[str], other: set[str]) -> float:
    shared = len(one & other)
    return shared / max(len(one) + len(other) - shared, 1)


def _differs_in_one_place(one: list[str], other: list[str]) -> bool:
    places = [at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]]
    return len(one) == len(other) and bool(places) and places[-1] - places[0] < 3
