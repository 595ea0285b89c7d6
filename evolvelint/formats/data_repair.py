"""Correcting the slips of syntax in a JSON, TOML or YAML file that have only one reading."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from evolvelint.formats.data_file import CURLY_QUOTES, DataError, DataFile
from evolvelint.formats.document import Document
from evolvelint.model import Edit

Reader = Callable[[Document], DataFile]

_MOST_CHARS_READ = 2_000_000  # over all attempts, since the file is read again after each slip
_CURLY_STRING = rf'["{CURLY_QUOTES}]([^"\n{CURLY_QUOTES}]*+)["{CURLY_QUOTES}]'
_WINDOWS_PATH = r'"[A-Za-z]:(?:\\[^"\\\n]++)++"'


class _Slip(NamedTuple):
    start: int
    end: int
    text: str
    summary: str  # empty for a change that only helps to read the file, and is no repair


class Mended(NamedTuple):
    """What the file was meant to hold, or None. `edits` is empty unless they make all of it valid."""

    value: Any
    edits: tuple[Edit, ...] = ()
    summary: str = ""


def mended(document: Document, reader: Reader) -> Mended:
    text, grown = document.text, 0
    slips: list[_Slip] = []
    for _ in range(min(_MOST_CHARS_READ // (len(text) + 1), 500)):
        data = reader(Document(document.path, text.encode()))
        if not data.error:
            if not all(slip.summary for slip in slips):
                return Mended(data.value)
            edits = tuple(Edit(document.path, *slip[:3]) for slip in slips)
            return Mended(data.value, edits, " and ".join(dict.fromkeys(slip.summary for slip in slips)))
        slip = _slip(document.path.rpartition(".")[2], text, data.error)
        if not slip or (slips and slip.start - grown < slips[-1].end):
            break
        slips.append(slip._replace(start=slip.start - grown, end=slip.end - grown))
        text, grown = text[: slip.start] + slip.text + text[slip.end :], grown + len(slip.text) - slip.end + slip.start
    return Mended(None)


def _slip(suffix: str, text: str, error: DataError) -> _Slip | None:
    at = error.offset
    line_start = text.rfind("\n", 0, at) + 1
    if suffix == "yaml":
        pattern = r"[ ]*+[\w-]++: ++([^\s\"'\[{|>&*!#][^\r\n#]*)(?=\r?\n|\Z)"
        return _quoted(found) if (found := _match(pattern, text, line_start)) and ": " in found[1] else None
    if error.cause == "trailing-comma":
        return _Slip(at, at + 1, "", "remove the comma")
    if error.cause == "curly-quotes":
        found = _match(_CURLY_STRING, text, at) or _match(_CURLY_STRING, text, text.rfind('"', line_start, at))
        return found and _Slip(*found.span(), f'"{found[1]}"', "use straight quotes")
    if "backslash" in error.message and (found := _match(_WINDOWS_PATH, text, text.rfind('"', line_start, at))):
        return _Slip(*found.span(), found[0].replace("\\", "\\\\"), "double the backslashes")
    return _toml_slip(text, error, line_start) if suffix == "toml" else _json_slip(text, error)


def _json_slip(text: str, error: DataError) -> _Slip | None:
    at = error.offset
    if error.cause == "comment":
        found = _match(r"(?://|#)[^\n]*+|(?s:/\*.*?\*/)", text, at)
        return found and _Slip(*found.span(), "", "")
    if error.cause == "single-quotes":
        found = _match(r"'([^'\\\n]*+)'", text, at)
        return found and _Slip(*found.span(), json.dumps(found[1], ensure_ascii=False), "use double quotes")
    if error.message.startswith("a key in") and (found := _match(r"([A-Za-z_]\w*+)(?=\s*+:)", text, at)):
        return _quoted(found)._replace(summary="quote the key")
    if error.message.startswith("a value is") and (found := _match(r"(?:True|False)\b", text, at)):
        return _Slip(*found.span(), found[0].lower(), "write true and false in lower case")
    end = len(text[:at].rstrip())
    if error.message.startswith("a comma or") and "\n" in text[end:at] and text[at] in '"{':
        # After a comment the comma would be part of it.
        return (
            None
            if re.search(r"(?:^|\s)//[^\n]*\Z", text[max(end - 200, 0) : end])
            else _Slip(end, end, ",", "add the comma")
        )
    return None


def _toml_slip(text: str, error: DataError, line_start: int) -> _Slip | None:
    if error.cause == "comment" and (found := _match("//|;", text, error.offset)):
        return _Slip(*found.span(), "#", "start the comment with #")
    if found := _match(r"[ \t]*+[\w.-]++ *+= *+([A-Za-z][\w./:@-]*+)[ \t]*+(?=#|\r?\n|\Z)", text, line_start):
        if found[1].lower() in ("true", "false"):
            return _Slip(*found.span(1), found[1].lower(), "write true and false in lower case")
        return _quoted(found)
    return None


def _quoted(found: re.Match[str]) -> _Slip:
    written = found[1].rstrip()
    return _Slip(
        found.start(1), found.start(1) + len(written), json.dumps(written, ensure_ascii=False), "quote the value"
    )


def _match(pattern: str, text: str, at: int) -> re.Match[str] | None:
    return re.compile(pattern).match(text, at) if at >= 0 else None
