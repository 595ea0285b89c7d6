"""Which known key a misspelt one stands for."""

from __future__ import annotations

from functools import lru_cache

# Shorter keys are one letter away from too many honest words.
_SHORTEST_FOR_A_SLIP = 8


@lru_cache(maxsize=1024)
def meant_key(key: str, keys: tuple[str, ...]) -> str | None:
    """The one of `keys` that differs only in case and separators or, if it is long, by one slip."""
    letters = _letters(key)
    for known in keys:
        wanted = _letters(known)
        if letters == wanted or (len(wanted) >= _SHORTEST_FOR_A_SLIP and _one_slip_apart(letters, wanted)):
            return known
    return None


def _letters(key: str) -> str:
    return key.lower().replace("-", "").replace("_", "").replace(" ", "")


def _one_slip_apart(one: str, other: str) -> bool:
    """A letter added, lost or changed, or two swapped."""
    if abs(len(one) - len(other)) > 1:
        return False
    at = next((at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]), len(one))
    one, other = one[at:], other[at:]
    return one[1:] in (other, other[1:]) or one == other[1:] or one == other[1::-1] + other[2:]
