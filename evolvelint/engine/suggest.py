"""Usage errors that point at the likely intention."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import get_close_matches

from evolvelint.model import UsageError

_LISTED_AT_MOST = 10


def did_you_mean(name: object, known: Iterable[str], likeness: float = 0.6) -> str:
    """The end of a message, or nothing when no known name is close."""
    close = get_close_matches(str(name), list(known), n=1, cutoff=likeness)
    return f"; did you mean '{close[0]}'?" if close else ""


def unknown(what: str, name: object, known: Iterable[str], where: str = "") -> UsageError:
    choices = sorted(set(known))
    advice = did_you_mean(name, choices)
    if not advice and 0 < len(choices) <= _LISTED_AT_MOST:
        advice = f"; choose from {', '.join(choices)}"
    return UsageError(f"{where}{': ' if where else ''}unknown {what} '{name}'{advice}")
