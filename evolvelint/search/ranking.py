"""Which passages answer a question: BM25 over lines, helped by their neighbours, headings, notes and dates."""

from __future__ import annotations

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from datetime import date
from typing import NamedTuple

from evolvelint.search.index import LINE_BITS, Index, Place
from evolvelint.search.periods import Period, periods_of
from evolvelint.search.terms import Term, terms_of

_SATURATION, _LINE_LENGTH, _NOTE_LENGTH = 1.2, 0.5, 0.6  # BM25's k1, and its b for lines and for notes
# The share of a term's worth that a line gets when the term is only near it: so many lines away, or in a heading.
_NEARBY = {-2: 0.5, -1: 0.7, 1: 0.6, 2: 0.4}
_HEADING = 0.6
_AGAIN = 0.3  # of those shares, all but the largest count this much
_SUBJECT = 1.2  # for a line that begins with a word of the question, as "Time zone: UTC" does
_QUESTION = 0.85  # for a line that ends in a question, and so tells less
_NOTE = 0.8  # the weight of the whole note's score
# A line's gain for lying in the period asked about, or so many days before or after it. Notes follow their events.
_DATES = ((3.0, 7, 35), (8.0, 1, 7), (10.0, 0, 0))
_MOST_PERIODS = 10
_REPEAT = 0.85  # each passage lowers the next ones from its note, so that one note does not take every place
_WEAK_BELOW = 0.2  # a term of less weight can raise a hit, but not make one
_CANDIDATES = 200
_MOST_TERMS, _MOST_MATCHES = 60, 60_000  # past these, the commonest terms are left out
_PASSAGE_LINES, _PASSAGE_CHARS = 3, 1200


class Found(NamedTuple):
    """A term in the index. `lines` maps each line that holds it to the share of its `worth` that the line earns."""

    term: Term
    worth: float
    lines: Mapping[int, float]
    under: Set[int]


class Passage(NamedTuple):
    score: float
    lines: Sequence[Place]


class Ranking:
    """One question, asked of the files with these ids."""

    def __init__(self, index: Index, question: str, files: Set[int], today: date) -> None:
        self.index, self.files = index, files
        self.total = sum(file.lines for file in index.files.values())
        self._size = sum(file.size for file in index.files.values())
        self.counts = {term: index.count(term.match) for term in terms_of(question)}
        self.found = list(self._look_up()) if self.total else []
        self.dated = self._date_scores(periods_of(question, today))
        self._notes = self._note_scores()

    def worth(self, term: Term) -> float:
        """The rarer, the more. A term that no line holds has the most."""
        count = self.counts[term]
        return term.weight * math.log(1 + (self.total - count + 0.5) / (count + 0.5))

    def candidates(self, at_least: int) -> list[int]:
        """The lines that are worth scoring in full."""
        rough: dict[int, float] = defaultdict(float, self.dated)
        least = min(_WEAK_BELOW, max((term.weight for term in self.counts if len(term.places) < 2), default=0))
        for found in (it for it in self.found if it.term.weight >= least):
            for id, share in found.lines.items():
                rough[id] += found.worth * share
            for id in found.under:
                rough[id] += 0 if id in found.lines else found.worth * _HEADING
        notes, files = self._notes, self.files
        asked = ((score + notes.get(id >> LINE_BITS, 0), id) for id, score in rough.items() if id >> LINE_BITS in files)
        return [id for _, id in heapq.nlargest(max(_CANDIDATES, at_least * 5), asked)]

    def scores(self, ids: Sequence[int]) -> dict[int, float]:
        words = [found.term.match for found in self.found if found.term.is_word]
        subjects = {id for match in words for id in self.index.lines_beginning(match)}
        return {
            id: self._by_terms(id) * (_SUBJECT if id in subjects else 1) * (_QUESTION if place.asks else 1)
            + self._notes.get(id >> LINE_BITS, 0)
            + self.dated.get(id, 0)
            for id, place in self.index.places(ids).items()
        }

    def _by_terms(self, id: int) -> float:
        score = 0.0
        for _, worth, lines, under in self.found:
            shares = [lines.get(id, 0), _HEADING * (id in under)]
            shares += [share * lines[id + step] for step, share in _NEARBY.items() if id + step in lines]
            score += worth * (max(shares) * (1 - _AGAIN) + sum(shares) * _AGAIN)
        return score

    def _look_up(self) -> Iterator[Found]:
        usual = self._size / self.total
        matches = 0
        for term in sorted(self.counts, key=lambda term: self.counts[term] or math.inf)[:_MOST_TERMS]:
            if matches and matches + self.counts[term] > _MOST_MATCHES:
                continue
            sizes, under = self.index.lines_with(term.match), self.index.lines_under(term.match)
            shares = {size: _saturated(1, size / usual, _LINE_LENGTH) for size in set(sizes.values())}
            matches += len(sizes) + len(under)
            if sizes or under:
                yield Found(term, self.worth(term), {id: shares[size] for id, size in sizes.items()}, under)

    def _date_scores(self, periods: Sequence[Period]) -> dict[int, float]:
        return {
            id: gain
            for gain, before, after in _DATES
            for first, last, is_exact in periods[:_MOST_PERIODS]
            if not (is_exact and after)
            for id in self.index.lines_dated(first.toordinal() - before, last.toordinal() + after)
        }

    def _note_scores(self) -> dict[int, float]:
        files, scores = self.index.files, defaultdict[int, float](float)
        usual = self._size / max(len(files), 1)
        for found in self.found:
            counts = Counter(id >> LINE_BITS for id in found.lines)
            worth = _NOTE * found.term.weight * math.log(1 + (len(files) - len(counts) + 0.5) / (len(counts) + 0.5))
            for file, count in counts.items():
                scores[file] += worth * _saturated(count, files[file].size / usual, _NOTE_LENGTH)
        return scores


def passages(index: Index, scores: Mapping[int, float]) -> Iterator[Passage]:
    """The best lines with those around them, best first. No line is given twice."""
    free = index.places({id + step for id in scores for step in range(1 - _PASSAGE_LINES, _PASSAGE_LINES)})
    notes: Counter[int] = Counter()
    # Of equal lines, the later one wins.
    queue = sorted((-score, -(free[id].day or 0), id) for id, score in scores.items())
    while queue:
        queued, day, id = heapq.heappop(queue)
        if id not in free:
            continue
        note = id >> LINE_BITS
        # Past a few repeats the order no longer changes, which keeps a long list of hits linear.
        score = scores[id] * _REPEAT ** min(notes[note], 5)
        if score < -queued:
            heapq.heappush(queue, (-score, day, id))
        else:
            notes[note] += 1
            yield Passage(score, _take_passage(id, free))


def _take_passage(id: int, free: dict[int, Place]) -> list[Place]:
    """The line and its neighbours in the same section, which are then no longer free."""
    lines = [free.pop(id)]
    for step in (1, -1, 2, -2):
        near = free.get(id + step)
        if near and step < 0 and near.continues and not lines[0].continues:
            continue
        if near and near.section == lines[0].section and near.id in (lines[0].id - 1, lines[-1].id + 1):
            first, *_, last = longer = sorted([*lines, near])
            if last.number - first.number < _PASSAGE_LINES and last.end - first.start <= _PASSAGE_CHARS:
                lines = longer
                del free[near.id]
    return lines


def _saturated(count: int, length: float, by_length: float) -> float:
    return count * (_SATURATION + 1) / (count + _SATURATION * (1 - by_length + by_length * length))
