"""The words that say what a text is about, in a form in which two wordings can be compared."""

from __future__ import annotations

import re

from evolvelint.formats.vocabulary import CJK_LETTERS

_COMMON = frozenset(
    "the and for with that this from not are was were has have had when then than into use used using must should "  # noqa: SIM905
    "always never before after all any can but its you your will does did don also only each via instead fail failed "
    "fails error errors because".split()
)
_STEM_LETTERS = 5


def key_words(text: str) -> set[str]:
    """The start of each word that is not a common one. Scripts without spaces give each pair of characters."""
    lower = text.lower()
    words = {word[:_STEM_LETTERS] for word in re.findall(rf"[^\W\d_{CJK_LETTERS}]{{3,}}", lower) if word not in _COMMON}
    return words | set(re.findall(rf"(?=([{CJK_LETTERS}]{{2}}))", lower))
