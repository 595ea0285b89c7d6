"""Counts and titles as the memory rules, and the lines that their fixes write, put them."""

from evolvelint.formats.english import counted
from evolvelint.formats.secrets import mask

__all__ = ["counted"]


def shortened(text: str, longest: int) -> str:
    """Cut at a word where one ends in the second half. Half a credential could no longer be masked, so it is first."""
    text = mask(text)
    if len(text) <= longest:
        return text
    head = text[: longest - 1]
    return (head.rpartition(" ")[0] if " " in head[longest // 2 :] else head).rstrip(" ,;.:-") + "…"
