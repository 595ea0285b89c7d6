"""Whether replacing one text with another loses memory. Pure, and quick to import."""

from __future__ import annotations

import re
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

MIN_LINES = 20
OVERWRITE_SHARE = 0.6
_LARGE_SHARE = 0.25  # losing this share of a file is serious at half the usual number of lines
_REPLACED_SHARE = 0.9
_PARAGRAPH = 160  # letters that make a single line more than a remark
_RUN = 6  # a text contains a line if it contains every run of this many of its words
_SHORT = 3  # words
_FEW = 100  # lines
_REWORDED_SHARE, _TOUCHED_UP_SHARE = 0.5, 0.85
_CANDIDATES = 24  # new lines tried for each word of an old one, which keeps matching linear
# Scripts written without spaces count by the character.
_WORD = r"[^\W_\u2e80-\ud7ff]+|[^\W_]"
_FOLDERS = r"(?<![\w./-])(?:[\w.-]{0,99}+/){1,20}+(?=[^\s/]{1,200}\.md)"
_MARKUP = bytes(code for code in range(128) if code != ord("\n") and not chr(code).isalnum())

Words = tuple[str, ...]


class Line(NamedTuple):
    """A line of the old text as its lower-case words. A heading's `letters` do not count, as it only labels."""

    number: int
    words: Words
    letters: int
    text: str


class Loss(NamedTuple):
    """The lines of an old text that have no counterpart yet, out of `total` lines with `letters` in their words.

    A text is `replaced` when its sections gave way to others, so that what looks reworded only has the same form.
    """

    lines: tuple[Line, ...]
    total: int
    letters: int
    replaced: bool = False

    @property
    def share(self) -> float:
        return _letters(self.lines) / self.letters if self.letters else 0.0

    @property
    def ranges(self) -> list[tuple[int, int]]:
        """The lost line numbers, joined across the blank line between two paragraphs."""
        ranges: list[tuple[int, int]] = []
        for line in self.lines:
            first = ranges.pop()[0] if ranges and line.number - ranges[-1][1] <= 2 else line.number
            ranges.append((first, line.number))
        return ranges

    def is_overwrite(self, share: float = OVERWRITE_SHARE) -> bool:
        return self.share >= share and (len(self.lines) > 1 or _letters(self.lines) >= _PARAGRAPH)

    def is_serious(self, min_lines: int = MIN_LINES, share: float = OVERWRITE_SHARE) -> bool:
        """Whether this is more than ordinary editing."""
        count = len(self.lines)
        large = 2 * count >= min_lines and self.share >= _LARGE_SHARE
        return count > 0 and (count >= min_lines or large or self.is_overwrite(share))

    def without_copies_in(self, text: str, *, rewrapped: bool = False) -> Loss:
        """Leave out the lines that `text` holds word for word, however it is wrapped or marked up."""
        search = Search([self])
        search.look_in(text, rewrapped=rewrapped)
        return search.remaining(self)


class Search:
    """Looks for lost lines in other texts, at a cost that grows with the texts and not with their number."""

    def __init__(self, losses: Iterable[Loss]) -> None:
        self._lines = [line for loss in losses for line in loss.lines]
        self.wanted = {line.words for line in self._lines}
        # Each line is filed under its rarest word, so that most texts bring up few lines.
        frequency = Counter(chain.from_iterable(self.wanted))
        self._filed: dict[str, list[Words]] = {}
        for words in self.wanted:
            self._filed.setdefault(min(words, key=lambda word: (frequency[word], -len(word))), []).append(words)

    def look_in(self, text: str, *, rewrapped: bool = False) -> None:
        """A few words turn up anywhere by chance, so unless `rewrapped` a short line must be a line there too."""
        words = words_of(text) if self._may_hold_one(text) else ()
        vocabulary = set(words)
        runs: dict[int, set[Words]] = {}
        for line in chain.from_iterable(self._filed[word] for word in vocabulary & self._filed.keys()):
            if line in self.wanted and vocabulary.issuperset(line):
                size = min(len(line), _RUN) if rewrapped or len(line) > _SHORT else 0
                if size not in runs:
                    runs[size] = set(_runs(words, size) if size else map(words_of, text.split("\n")))
                if runs[size].issuperset(_runs(line, size) if size else [line]):
                    self.wanted.remove(line)

    def look_at_lines(self, data: bytes) -> None:
        """Find only what is a whole line of this UTF-8 text, however marked up. This is many times quicker."""
        self.wanted -= {self._by_letters[line] for line in self._by_letters.keys() & _bare(data).split(b"\n")}

    @cached_property
    def _by_letters(self) -> dict[bytes, Words]:
        return {_bare(line.text.encode(errors="replace")): line.words for line in self._lines}

    def _may_hold_one(self, text: str) -> bool:
        """For a few lines, scanning for their words is much quicker than splitting the text."""
        if len(self.wanted) > _FEW:
            return True
        folded = _folded(text)
        return any(all(word in folded for word in sorted(line, key=len, reverse=True)) for line in self.wanted)

    def remaining(self, loss: Loss) -> Loss:
        return loss._replace(lines=tuple(line for line in loss.lines if line.words in self.wanted))


class NewText:
    """Freshly written lines. Each word matches at most one old word, so one new line cannot replace many."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = [Counter(words) for line in lines if (words := words_of(line))]
        self._holding: dict[str, dict[int, None]] = {}
        for index, counts in enumerate(self._lines):
            for word in counts:
                self._holding.setdefault(word, {})[index] = None
        # A plain dict is slow to give its first keys once many have been deleted.
        self._holding |= {word: OrderedDict(it) for word, it in self._holding.items() if len(it) > _CANDIDATES}

    def excuse(self, loss: Loss, *, nearly_whole: bool = False) -> Loss:
        """Leave out the lines that were reworded here or, with `nearly_whole`, only touched up."""
        pairs = self.rewordings(loss, _TOUCHED_UP_SHARE if nearly_whole else _REWORDED_SHARE)
        return loss._replace(lines=tuple(line for line, index in pairs if index is None))

    def rewordings(self, loss: Loss, share: float = _REWORDED_SHARE) -> Iterator[tuple[Line, int | None]]:
        """Each lost line, with the index of the new line that rewords it, among those that have words."""
        # Rare words weigh more: those that many lines share, such as a label, do not show which line survived.
        frequency = Counter(word for line in loss.lines for word in set(line.words))
        weights = {word: len(word) / count for word, count in frequency.items()}
        return ((it, self._take(Counter(it.words), share, weights)) for it in loss.lines)

    def _take(self, wanted: Counter[str], share: float, weights: Mapping[str, float]) -> int | None:
        votes: defaultdict[int, float] = defaultdict(float)
        held = [(word, holders) for word in wanted if (holders := self._holding.get(word))]
        # A common word says little about which line it is, so it votes only if no rare one can.
        for word, holders in [it for it in held if len(it[1]) <= _CANDIDATES] or held:
            vote = len(word) / len(holders)
            for index in islice(holders, _CANDIDATES):
                votes[index] += vote
        if not votes:
            return None
        best = max(votes, key=votes.__getitem__)
        needed = share * sum(weights[word] * count for word, count in wanted.items())
        # A line may have been split or wrapped as well, so the best match's neighbours count.
        taken: dict[int, dict[str, int]] = {}
        for index in (best, best + 1, best - 1):
            if 0 <= index < len(self._lines) and needed > 0:
                there = self._lines[index]
                taken[index] = {word: n for word in wanted if word in there and (n := min(wanted[word], there[word]))}
                for word, count in taken[index].items():
                    wanted[word] -= count
                needed -= sum(weights[word] * count for word, count in taken[index].items())
        if needed > 0:
            return None
        for index, words in taken.items():
            for word, count in words.items():
                self._lines[index][word] -= count
                if not self._lines[index][word]:
                    del self._holding[word][index]
        return best


def text_loss(old: str, new: str) -> Loss | None:
    """What writing `new` over `old` loses; None for ordinary editing, rewording, reflowing and reordering."""
    loss = dropped(old, new)
    if loss.is_serious() and not loss.replaced:
        loss = NewText(added_lines(old, new)).excuse(loss)
    return loss if loss.is_serious() else None


def dropped(old: str, new: str) -> Loss:
    """The lines of `old` that `new` does not hold word for word. A line that stood twice counts once."""
    kept = set(map(str.strip, new.split("\n")))
    numbers: dict[str, int] = {}
    for number, line in enumerate(old.split("\n"), 1):
        numbers.setdefault(line.strip(), number)
    if kept.issuperset(numbers.keys() - {""}):
        return Loss((), 0, 0)
    lines = [(text, _line(number, text, words)) for text, number in numbers.items() if (words := words_of(text))]
    gone = tuple(line for text, line in lines if text not in kept)
    loss = Loss(gone, len(lines), _letters(line for _, line in lines)).without_copies_in(new, rewrapped=True)
    headings = _subheadings(numbers)
    replaced = loss.share >= _REPLACED_SHARE and bool(headings) and headings.isdisjoint(_subheadings(kept))
    return loss._replace(replaced=replaced)


def added_lines(old: str, new: str) -> list[str]:
    known = set(map(str.strip, old.split("\n")))
    return [line for line in map(str.strip, new.split("\n")) if line not in known]


def words_of(text: str) -> Words:
    """Without the folders before a note's name, which change when the note or the link moves."""
    text = re.sub(_FOLDERS, "", text) if ".md" in text else text
    return tuple(re.findall("[a-z0-9]+" if text.isascii() else _WORD, _folded(text)))


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    from unicodedata import normalize

    return normalize("NFC", text).lower()


def _subheadings(lines: Iterable[str]) -> set[Words]:
    return {words_of(line) for line in lines if line.startswith("##")}


def _bare(data: bytes) -> bytes:
    return data.translate(None, _MARKUP).lower()


def _line(number: int, text: str, words: Words) -> Line:
    is_heading = text.startswith("#") and text.lstrip("#").startswith(" ")
    return Line(number, words, 0 if is_heading else sum(map(len, words)), text)


def _runs(words: Words, size: int) -> Iterator[Words]:
    return zip(*(words[start:] for start in range(size)), strict=False)


def _letters(lines: Iterable[Line]) -> int:
    return sum(line.letters for line in lines)
