"""Text as the index takes it, and a question as the terms to look up."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from evolvelint.search.periods import split_dates
from evolvelint.search.vocabulary import ASKING, COMMON, forms_of

# Scripts with no spaces between words, or with endings joined to them. Each character is indexed as a word.
_UNSPACED = "\u0e01-\u0e2e\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\U00020000-\U000323af"
# What a term counts for, where a word counts for 1.
_ASKING_WORD, _CHARACTER = 0.1, 0.4
_WORD_PAIR, _CHARACTER_PAIR = (0.3, 0.1), (0.7, 0.3)  # the second, if one of the two is common
# Words that begin alike are often related, as "finance" and "financial" are. This also forgives a slip further on.
_SAME_LETTERS = {4: 0.15, 5: 0.2}
_MOST_TERMS = 400


class Term(NamedTuple):
    """A word or two in a row. `match` finds it in FTS5, and `places` are the positions of its words in the question."""

    match: str
    weight: float
    places: tuple[int, ...]
    is_word: bool = False

    @property
    def is_telling(self) -> bool:
        """Whether it is one word or character that says what the question is about."""
        return len(self.places) == 1 and self.weight >= _CHARACTER


def spaced(text: str) -> str:
    """The text with plain forms of full-width letters, and spaces around the characters that count as words."""
    if text.isascii():
        return text
    return " ".join(re.split(f"([{_UNSPACED}])", unicodedata.normalize("NFKC", text)))


def is_unspaced(text: str) -> bool:
    """Whether a good part of it is Chinese, or in a script like it."""
    return not text.isascii() and len(re.findall(f"[{_UNSPACED}]", text)) * 10 > len(text)


def words_of(text: str) -> list[str]:
    """A combining mark stays with its letter, so that a word of Hindi remains one word."""
    kept = (it if it.isalnum() or unicodedata.category(it)[0] == "M" else " " for it in spaced(text).lower())
    return [word for word in "".join(kept).split() if any(map(str.isalnum, word))]


def terms_of(question: str) -> list[Term]:
    """Only letters and digits reach a term, inside quotes, so nothing in a question acts as FTS5 syntax."""
    rest, dates = split_dates(question)
    words = words_of(rest)
    found = [*(Term(f'"{" ".join(words_of(date))}"', 1.0, ()) for date in dates), *_terms(words, COMMON)]
    # A question of nothing but common words is still looked up, though none of them is telling.
    found = found or [term._replace(places=()) for term in _terms(words, frozenset())]
    return list({term.match: term for term in found}.values())[:_MOST_TERMS]


def _terms(words: list[str], common: frozenset[str]) -> Iterator[Term]:
    for place, word in enumerate(words):
        if word in common:
            continue
        forms = forms_of(word)
        weight = _ASKING_WORD if word in ASKING else _CHARACTER if is_unspaced(word) else 1.0
        yield Term(" OR ".join(f'"{form}"' for form in forms), weight, (place,), is_word=weight == 1)
        for letters, share in _SAME_LETTERS.items():
            if weight == 1 and word.isalpha() and len(word) >= letters:
                yield Term(f'"{word[:letters]}"*', share, (place,))
    for place, pair in enumerate(pairwise(words)):
        if not common.issuperset(pair):
            weights = _CHARACTER_PAIR if all(map(is_unspaced, pair)) else _WORD_PAIR
            is_weak = any(word in common or word in ASKING for word in pair)
            yield Term(f'"{" ".join(pair)}"', weights[is_weak], (place, place + 1))
