"""Text as the index takes it, and a question as the terms to look up."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from evolvelint.search.periods import split_dates

# Scripts with no spaces between words, or with endings joined to them. Each character is indexed as a word.
_UNSPACED = "\u0e01-\u0e2e\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\U00020000-\U000323af"
_COMMON_WORDS = """
a about above after again all also am an and any are aren as at be because been before being below between both but by
can could couldn d did didn do does doesn doing don done down during each either else ever few for from further had
has hasn have haven having he her here hers herself him himself his how i if in into is isn it its itself just let ll
m many may me might more most much must my myself no nor not of off on once only or other our ours out over own please
re s same shall she should so some such t than that the their theirs them themselves then there these they this those
through to too under until up us ve very was wasn we were weren what when where which while who whom whose why will
with would wouldn you your yours yourself
"""
_COMMON_CHARACTERS = "的了是吗呢吧啊呀么嗎麼什哪我你他她它们們这這那在和与與把被就都也很请請怎"
_COMMON = frozenset([*_COMMON_WORDS.split(), *_COMMON_CHARACTERS])
# The stemmer knows only regular endings, and a question says "buy" where the note says "bought".
_IRREGULAR = """
become/became begin/began/begun break/broke/broken bring/brought build/built buy/bought catch/caught child/children
choose/chose/chosen come/came die/died/dying draw/drew/drawn drink/drank drive/drove/driven eat/ate/eaten
fall/fell/fallen feed/fed feel/felt fight/fought find/found fly/flew/flown forget/forgot/forgotten freeze/froze/frozen
get/got/gotten give/gave/given go/went/gone/goes grow/grew/grown hear/heard hide/hid/hidden hold/held keep/kept
know/knew/known lead/led learn/learnt leave/left lend/lent lose/lost make/made man/men mean/meant meet/met pay/paid
person/people ride/rode/ridden run/ran say/said see/saw/seen sell/sold send/sent shoot/shot sing/sang/sung sit/sat
sleep/slept speak/spoke/spoken spend/spent stand/stood steal/stole/stolen swim/swam take/took/taken teach/taught
tell/told think/thought throw/threw/thrown understand/understood wake/woke wear/wore/worn win/won woman/women
write/wrote/written
"""
_FORMS = {form: group.split("/") for group in _IRREGULAR.split() for form in group.split("/")}
_WORD_PAIR, _CHARACTER, _CHARACTER_PAIR = 0.3, 0.4, 0.7
# Words that begin alike are often related, as "finance" and "financial" are. This also forgives a slip further on.
_ROOT_LETTERS, _SAME_ROOT = 5, 0.25
_MOST_TERMS = 400


class Term(NamedTuple):
    """A word or two in a row. `match` finds it in FTS5, and `places` are the positions of its words in the question."""

    match: str
    weight: float
    places: tuple[int, ...]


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
    found = [*(Term(f'"{" ".join(words_of(date))}"', 1.0, ()) for date in dates), *_terms(words, _COMMON)]
    found = found or list(_terms(words, frozenset()))
    return list({term.match: term for term in found}.values())[:_MOST_TERMS]


def _terms(words: list[str], common: frozenset[str]) -> Iterator[Term]:
    for place, word in enumerate(words):
        if word not in common:
            match = " OR ".join(f'"{form}"' for form in _FORMS.get(word, [word]))
            yield Term(match, _CHARACTER if is_unspaced(word) else 1.0, (place,))
            if word.isalpha() and len(word) >= _ROOT_LETTERS:
                yield Term(f'"{word[:_ROOT_LETTERS]}"*', _SAME_ROOT, (place,))
    for place, pair in enumerate(pairwise(words)):
        # A common character is also half of many a telling word.
        are_characters = all(map(is_unspaced, pair))
        if common.isdisjoint(pair) or (are_characters and not common.issuperset(pair)):
            weight = _CHARACTER_PAIR if are_characters and common.isdisjoint(pair) else _WORD_PAIR
            yield Term(f'"{" ".join(pair)}"', weight, (place, place + 1))
