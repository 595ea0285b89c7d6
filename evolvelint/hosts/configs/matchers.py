"""Whether a hook's matcher can ever fit. A name that is merely unknown may be a newer tool's, and is passed over."""

from __future__ import annotations

import re
import warnings
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

_LONGEST = 2000
# The errors on which Python's regular expressions agree with JavaScript's and Rust's.
_INVALID = ("nothing to repeat", "missing ), unterminated", "unbalanced parenthesis", "unterminated character set")


class Matching(NamedTuple):
    """How a host compares a matcher with `names`.

    In a "list", plain names between `|` must be equal and anything else is a regular expression. A "pattern" is always
    a regular expression, and a "word" is one name.
    """

    names: Sequence[str]
    style: Literal["list", "pattern", "word"] = "list"
    other_names: Mapping[str, str] = {}  # what people write, and what this host calls it
    separators: str = "|"
    takes_flags: bool = False  # whether a pattern may start with (?i)
    advice: str = "match the tool's name alone, and test its arguments in the hook"


class Dead(NamedTuple):
    reason: str
    is_whole: bool = True
    meant: str | None = None


def listed_names(matcher: str, matching: Matching) -> list[str] | None:
    """The names that a call must equal, or None if the matcher is a regular expression."""
    spaced = r"\s-" if "," in matching.separators else ""
    if matching.style != "list" or not re.fullmatch(rf"[\w{matching.separators}{spaced}]+", matcher, re.ASCII):
        return None
    return [name.strip() for name in re.split(f"[{matching.separators}]", matcher)]


def dead_part(matcher: str, matching: Matching) -> Dead | None:
    if matcher.strip() in ("", "*") or len(matcher) > _LONGEST:
        return None
    if matching.style == "word":
        return None if re.fullmatch(r"\w+", matcher.strip()) else Dead("the matcher is compared whole with one word")
    names = listed_names(matcher, matching)
    if names is None and _is_invalid(matcher, matching):
        return Dead("the matcher is not a valid regular expression")
    parts = names or _alternatives(matcher)
    if names is None and "" in parts:
        return None
    verdicts = {part: _dead_alternative(part, matching, is_name=bool(names)) for part in parts if part}
    fitting = {re.split(r"\W", part)[0] for part, it in verdicts.items() if not it} - {""}
    # Beside the right name, a wrong one loses nothing.
    dead = {part: it for part, it in verdicts.items() if it and it[1] not in fitting}
    if not dead:
        return None
    meant = None
    if all(re.fullmatch(r"\w+", part) and name for part, (_, name) in dead.items()):
        meant = re.sub(r"\w+", lambda word: dead[word[0]][1] if word[0] in dead else word[0], matcher)
    return Dead(next(iter(dead.values()))[0], all(verdicts.values()), meant)


def _dead_alternative(part: str, matching: Matching, is_name: bool) -> tuple[str, str] | None:
    """Why it fits nothing, and the name that was meant."""
    if part in matching.names or (not is_name and part.isalpha() and any(part in name for name in matching.names)):
        return None
    meant = next((it for it in matching.names if it.lower() == part.lower()), matching.other_names.get(part))
    if meant:
        return f'the matcher says "{part}", and the name is "{meant}"', meant
    call = re.fullmatch(r"(\w+)(?:\((.*)\)|[: ]\s*\w.*)", part)
    if call and call[1] in matching.names and not (call[2] is not None and _fits_nothing_more(call[2])):
        return f"a matcher sees only the name {call[1]}, and nothing that follows it", call[1]
    if re.match(r"\w+\s*[=!]=", part):
        return "a matcher is a name or a regular expression, not a condition", ""
    if is_name and re.fullmatch(r"mcp__(?:(?!__).)+", part):
        return "a plain name must be a whole tool's name; add `__.*` for all of a server's tools", ""
    return None


def _fits_nothing_more(pattern: str) -> bool:
    """Whether the pattern can match empty text, as in Bash(.*)."""
    with warnings.catch_warnings(action="ignore"):
        try:
            # A counted repeat could take very long, even on no text.
            return "{" in pattern or bool(re.match(pattern, ""))
        except (re.error, RecursionError, OverflowError):
            return True


def _is_invalid(matcher: str, matching: Matching) -> bool:
    if matcher.startswith("(?i)"):
        return not matching.takes_flags
    with warnings.catch_warnings(action="ignore"):
        try:
            re.compile(matcher)
        except re.error as error:
            return error.msg.startswith(_INVALID) or (error.msg == "multiple repeat" and "**" in matcher)
        except (RecursionError, OverflowError):
            return False
    return False


def _alternatives(pattern: str) -> list[str]:
    """The parts between the bars that stand in no bracket."""
    parts, depth = [""], 0
    for token in re.findall(r"\\.|\[[^\]]*+\]|.", pattern, re.S):
        depth += (token == "(") - (token == ")")
        if token == "|" and not depth:
            parts.append("")
        else:
            parts[-1] += token
    return parts
