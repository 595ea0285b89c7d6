"""Replacing a piece of text as the hosts' edit tools do, which forgive a model's small slips in quoting it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

_TYPOGRAPHIC = {
    "'": "\u2018\u2019\u201a\u201b",
    '"': "\u201c\u201d\u201e\u201f",
    "-": "\u2010\u2011\u2012\u2013\u2014\u2015\u2212",
    " ": "\u00a0\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000",
}
# The full-width forms of ASCII, which Chinese text uses, lie at a fixed distance from it.
_PLAIN = {code + 0xFEE0: chr(code) for code in range(0x21, 0x7F)}
_PLAIN |= {ord(sign): plain for plain, signs in _TYPOGRAPHIC.items() for sign in signs}


class Replacement(NamedTuple):
    old: str
    new: str
    everywhere: bool = False


def plainly(text: str) -> str:
    """The text with straight quotes, hyphens and plain spaces. Every character keeps its offset."""
    return text.translate(_PLAIN)


def replacement(old: object, new: object, everywhere: object = False) -> Replacement | None:
    """None if a model's parameters are malformed."""
    return (
        Replacement(old, new, everywhere in (True, "true")) if isinstance(old, str) and isinstance(new, str) else None
    )


def replaced(text: str, replacements: Sequence[Replacement]) -> str | None:
    """Each is looked for in `text` as it was. None if one is absent or ambiguous, or if two overlap."""
    splices = []
    for old, new, everywhere in replacements:
        places = _places(text, old)
        if not places or (len(places) > 1 and not everywhere):
            return None
        # The tools keep the file's own line ends.
        own = new.replace("\n", "\r\n") if "\r\n" in text and "\r" not in new else new
        splices += [(start, end, own) for start, end in places]
    splices = [(0, 0, ""), *sorted(splices), (len(text), len(text), "")]
    if any(first[1] > second[0] for first, second in pairwise(splices)):
        return None
    return "".join(text[first[1] : second[0]] + second[2] for first, second in pairwise(splices))


def replaced_in_turn(text: str, replacements: Sequence[Replacement]) -> str | None:
    """Each is looked for in what the one before it left."""
    result: str | None = text
    for one in replacements:
        result = None if result is None else replaced(result, [one])
    return result


def reverted(text: str, replacements: Sequence[Replacement]) -> str | None:
    """The text before `replaced_in_turn`, if the text after it tells."""
    for old, new, everywhere in reversed(replacements):
        if not old or not new or new not in text:
            return None
        text = text.replace(new, old) if everywhere else old.join(text.rsplit(new, 1))
    return text


def _places(text: str, old: str) -> list[tuple[int, int]]:
    if not old:
        return [] if text else [(0, 0)]
    for within, wanted in ((text, old), (plainly(text), plainly(old))):
        if starts := _starts(within, wanted):
            return [(start, start + len(old)) for start in starts]
    return _places_by_lines(plainly(text), plainly(old)) if "\n" in old else []


def _places_by_lines(text: str, old: str) -> list[tuple[int, int]]:
    """Where `old` stands, if the blanks at the start and end of each line do not count."""
    # The text is cut into the runs of blanks that touch a line break, and what lies between them.
    gap = r"((?<![^\S\n])[^\S\n]++(?=\n)|(?<=\n)[^\S\n]++)"
    pieces = re.split(gap, text)
    ends = list(accumulate(map(len, pieces)))
    offsets = [at for piece, end in zip(pieces[::2], ends[::2], strict=True) for at in range(end - len(piece), end)]
    wanted = "".join(re.split(gap, old.lstrip(" \t"))[::2])
    indent = len(old) - len(old.lstrip(" \t"))
    places = [(offsets[at], offsets[at + len(wanted) - 1] + 1) for at in _starts("".join(pieces[::2]), wanted)]
    # The new text brings its own indent in place of that of `old`.
    return [(len(text[:start].rstrip(" \t")) if indent and len(places) == 1 else start, end) for start, end in places]


def _starts(text: str, wanted: str) -> list[int]:
    starts, at = [], text.find(wanted)
    while at >= 0:
        starts.append(at)
        at = text.find(wanted, at + len(wanted))
    return starts
