"""Claude Code puts an argument in place of `$0` to `$9` in a skill or command, in code too, and counts from 0."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from evolvelint.formats import markdown
from evolvelint.formats.document import Document
from evolvelint.hosts.answers import Fault, Repair
from evolvelint.model import Edit

# It leaves amounts such as $1.20 and $2,000 alone.
_PLACEHOLDER = re.compile(r"\$(?<!\\\$)(\d)(?!\w|\.\d|,\d{3})", re.ASCII)
_MONEY = (
    r"(?i)\$\d(?:\d|[.,]\d|[kmb]\b|\+|\s?[-–]\s?\$?\d|/[a-z]+\b(?![./]))|[~≈<>]\s?\$\d(?!>)"
    r"|\b(?:costs?|pric\w+|fees?|pa(?:y|id)\w*|budgets?|spen[dt]\w*|free|revenue|usd|dollars?|cheap\w*|worth|per)\b"
)
_NEAR = 80


def faults(kind: str, document: Document, fields: Mapping[str, object]) -> Iterator[Fault]:
    text = document.text
    if not _PLACEHOLDER.search(text):
        return
    # It spares an awk program too.
    found = [it for it in _PLACEHOLDER.finditer(text, markdown.body_start(document)) if "awk" not in _around(it)]
    if not found:
        return
    page = markdown.parse_opening(document)
    takes_arguments = kind == "command" or "argument-hint" in fields or "arguments" in fields
    prose = [it for it in found if not page.in_code(it.start())]
    amounts = [it for it in prose if re.search(_MONEY, _around(it))]
    if amounts and not (takes_arguments and all(it[1] in "012" for it in amounts) and "argument-hint" in fields):
        escapes = tuple(Edit(document.path, it.start(), it.start(), "\\") for it in amounts)
        repair = Repair(2, "write a backslash before each such amount", escapes)
        yield _replaced(kind, document, amounts[0], "it reads as a placeholder, not as an amount")._replace(
            repair=repair
        )
    elif any(it[1] == "0" for it in found) or "$ARGUMENTS[" in text:
        return
    elif takes_arguments and any(it[1] == "1" for it in prose):
        yield _counted_from_one(kind, document, found, is_all_prose=len(prose) == len(found))
    else:
        fault = _replaced(kind, document, (prose or found)[0], "that holds for all of the text, code included")
        is_first_argument = "argument-hint" in fields and found[0][1] == "1"
        if is_first_argument:
            yield _counted_from_one(kind, document, found, is_all_prose=False)
        else:
            yield fault._replace(severity="warning" if prose and kind == "skill" else "info")


def _around(found: re.Match[str]) -> str:
    """The part of its line that is near."""
    text, at = found.string, found.start()
    return text[max(at - _NEAR, 0) : at].rpartition("\n")[2] + text[at : at + _NEAR].partition("\n")[0]


def _replaced(kind: str, document: Document, first: re.Match[str], reason: str) -> Fault:
    effect = f"put an argument in place of `{first[0]}` when the {kind} is given one"
    advice = f"write `\\{first[0]}` where it is no placeholder"
    return Fault(kind, document.span_at(*first.span()), effect, reason, "dollar", "warning", proposal=advice)


def _counted_from_one(kind: str, document: Document, found: Sequence[re.Match[str]], *, is_all_prose: bool) -> Fault:
    """In code, `$1` may also be the script's own, so only the owner can renumber it."""
    first = next(it for it in found if it[1] == "1")
    edits = tuple(Edit(document.path, *it.span(1), str(int(it[1]) - 1)) for it in found)
    advice = "number the placeholders from `$0`"
    repair = Repair(2, advice, edits) if is_all_prose and not document.problem else None
    effect, reason = "put the second argument in place of `$1`", "it counts from `$0`, which this file never uses"
    span = document.span_at(*first.span())
    return Fault(kind, span, effect, reason, "argument-number", "warning", repair=repair, proposal=advice)
