"""The words that tell what a title or a passage is about."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from evolvelint.formats.secrets import mask

_COMMON_WORDS = """
about after all also always and any are before both but can com does each feedback file first for from has have
how into its keep last make memories memory more must never new next not note notes now one only other our out over
para per prefer prefers project projects projeto que rule rules should status than that the their them then there these
they this two use used user uses using via want wants was were what when where which while who why will with without
"""
_COMMON = frozenset(_COMMON_WORDS.split())
_CJK = "\u2e80"
_SAMPLE_CHARS = 4000


def telling_words(text: str) -> set[str]:
    return set(_words(text))


def recurring_words(passage: str, everywhere: Counter[str], most: int) -> list[str]:
    """Words that the passage repeats and that are rare elsewhere. One that it says once may be a fact, or a secret."""
    prose = re.sub(r"(?<!\S)[^\s/\d_@=]*+[/\d_@=]\S*", " ", passage[:_SAMPLE_CHARS])
    counts = Counter(word for word in _words(prose) if max(word) < _CJK)
    own = [word for word, count in counts.items() if count > 1 and 2 * count > everywhere[word]]
    return sorted(own, key=lambda word: -counts[word])[:most]


def word_counts(text: str) -> Counter[str]:
    return Counter(re.findall(r"[^\W\d_]+", text.casefold()))


def _words(text: str) -> Iterator[str]:
    for word in re.findall(r"[^\W\d_]+", mask(text).casefold()):
        if max(word) >= _CJK:  # no spaces between words here, so pairs of characters stand in
            yield from (first + second for first, second in pairwise(word) if min(first, second) >= _CJK)
        elif len(word) > 2 and word not in _COMMON:
            yield word
