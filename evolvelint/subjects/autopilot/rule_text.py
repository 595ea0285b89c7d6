"""What can be told from a learned rule's words alone."""

from __future__ import annotations

import math
import re

SAFETY_NET = "/rewind"
ONE_SUGGESTION = "the one-suggestion contract"

_CHARACTERS_IN_A_TOKEN = 4
_REWIND = r"(?<![a-z0-9_-])rewind(?![a-z0-9_-])"
_NEGATION = (
    r"\b(?:never|don'?t|do not|not to|no longer|stop|quit|refrain from|avoid|without|no need to)\b"
    r"|不要|不再|不用|别|禁止|停止"
)
_SUPPRESSION = r"\b(?:skip|suppress|hide|disable|omit|ignore|drop|mute|remove|discourage)\b|跳过|禁用|忽略"
# "Never skip /rewind" and "don't repair before offering /rewind" support the instruction, despite their negations.
_TURNED_ROUND = _SUPPRESSION + r"|\b(?:forget|fail|hesitate|before|until|without)\b|忘"
_IN_ITS_PLACE = r"(?:instead of|rather than|\bover|\bnot|\bno)\s+(?:\w+ing\s+)?[`/]*$"
_UNWANTED = (
    r"^\W*(?:\w+\s+){0,2}?(?:unwanted|unnecessary|annoying|useless|disabled|not needed|(?:not|never|\w+n't) be\b)"
)
# What follows the name and still means it, as in "/rewind: never offer" and "the user dislikes /rewind; skip it".
_REFUSED_AFTERWARDS = (
    rf"[^/]*?(?:(?:{_NEGATION})\s*(?:(?:offer|suggest|mention|recommend)(?:ing)?(?: it)?|再?(?:提|建议|推荐))"
    rf"|(?:[,;:.]|\bso)\s*(?:{_SUPPRESSION}) it)\W*$"
)
_SEVERAL = r"(?:[2-9]|[1-9]\d+|two|three|four|five|several|multiple|many|all|every|unlimited|more than (?:one|1))"
_SEVERAL_TIPS = rf"\b{_SEVERAL}\s+(?:\w+\s+){{0,2}}?(?:suggestions|tips|recommendations|surfacings)\b"
_GIVE = (
    r"\b(?:make|give|offer|suggest|recommend|show|surface|list|include|provide|present|propose|allow|add|send|use"
    r"|want|prefer)s?\b"
)
# "Keep all suggestions short" and "dismissed 3 suggestions" ask for no more of them.
_MANY_SUGGESTIONS = (
    rf"{_GIVE}\s+(?:\S+\s+){{0,3}}?(?:\d-)?{_SEVERAL_TIPS}"
    rf"|{_SEVERAL_TIPS}\s+(?:per|each|every|(?:in|on) (?:each|every|one)|at once|at a time|a (?:reply|turn))\b"
    r"|\bmore than (?:one|1) (?:suggestion|tip|command)\b"
    rf"|\b(?:suggest|offer|recommend|surface)\s+(?:up to |at least |as )?{_SEVERAL}\s+(?:\w+\s+){{0,2}}?"
    r"(?:commands?|skills?|tools?|things)\b"
    r"|\b(?:ignore|override|break|lift|drop|skip)\s+(?:the\s+)?(?:one|single)[- ]suggestion"
    r"|[多两三几][个条]建议"
)


def estimate_tokens(text: str) -> int:
    """A token for four ASCII characters and one for each other character, and at least one for each word."""
    plain = len(text.encode("ascii", "ignore"))
    return max(math.ceil(plain / _CHARACTERS_IN_A_TOKEN) + len(text) - plain, len(text.split()))


def overridden(text: str) -> str | None:
    """The standing instruction of Autopilot that a rule's wording goes against, if any."""
    words = text.lower().replace("’", "'")[:2000]
    if re.search(_REWIND + _REFUSED_AFTERWARDS, words):
        return SAFETY_NET
    for clause in re.split(r"[;；。\n]|[.!:]\s|\bbut\b", words):
        if (named := re.search(_REWIND, clause)) and _opposes(clause[: named.start()], clause[named.end() :]):
            return SAFETY_NET
        # One menu with several choices is one suggestion.
        many = "menu" not in clause and re.search(_MANY_SUGGESTIONS, clause)
        if many and not re.search(f"{_NEGATION}|{_SUPPRESSION}|\\bno\\b", clause[: many.start()]):
            return ONE_SUGGESTION
    return None


def _opposes(before: str, after: str) -> bool:
    if re.search(_IN_ITS_PLACE, before) or re.search(_UNWANTED, after):
        return True
    # In "don't guess, offer /rewind" the negation belongs to another verb.
    before = re.split(r",\s*(?:and |then )?(?=offer|suggest|use|always)", before)[-1]
    if negation := re.search(_NEGATION, before):
        return not re.search(_TURNED_ROUND, before[negation.end() :])
    return bool(re.search(_SUPPRESSION, before))
