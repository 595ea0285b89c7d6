"""Counts and lists as messages word them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence


def counted(number: float, noun: str) -> str:
    """As in "1 entry", "2 fixes" and "1,200 skills"."""
    plural = noun[:-1] + "ies" if noun.endswith("ry") else noun + ("es" if noun.endswith("x") else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def listed(items: Iterable[str]) -> str:
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last


def either(words: Iterable[str]) -> str:
    """As in "red, green or blue"."""
    *first, last = list(words) or [""]
    return f"{', '.join(first)} or {last}" if first else last


def clause(titles: Sequence[str], effect: str, *, would: bool = False) -> str:
    """As in "OpenClaw and Codex drop this skill", from the hosts' titles and the effect "drop this skill"."""
    names = [*titles[:1], *(title.replace("The ", "the ") for title in titles[1:])]
    verb, _, rest = effect.partition(" ")
    verb = f"would {verb}" if would else verb if len(names) > 1 else f"{verb}s"
    return f"{listed(names)} {verb} {rest}"
