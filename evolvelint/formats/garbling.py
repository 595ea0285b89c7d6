"""Valid text that an earlier program spoilt: UTF-8 read in another encoding, or characters that it replaced."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from typing import Literal, NamedTuple

from evolvelint.formats.document import Document

# Windows-1252 shows most of these bytes as punctuation, and Latin-1 as control characters.
_AS_LATIN_1 = {ord(char): byte for byte in range(0x80, 0xA0) for char in bytes([byte]).decode("cp1252", "ignore")}
_LATIN_SIGN = r"[Â-ô][\x80-\xbfŒ-˜–-›€™]"
# What UTF-8 for an accent, a dash, an emoji or a run of another script turns into. Real words seldom look like this.
_SURELY_LATIN = r"(?<![A-ZÀ-Þ])[ÃÄÅ][\x80-\xbf]|Â[\xa0-\xbf]|â[\x80-\x9e]|ð\x9f|ï¼|(?:[Â-ï][\x80-\xbf]{1,2}){2}"
_LATIN_SIGN_IN_UTF8 = rb"\xc3[\x82-\xb4][\xc2\xc5-\xcb\xe2]"  # wider, and far quicker
# Signs of UTF-8 in a text's GBK bytes. Each starts with a fixed byte, which makes the search quick.
_GBK_SIGNS = (rb"\xe2[\x80\x86\x9c](?:\?|[\x93-\xa6][a-z])", rb"\xf0\x9f")
_ALIKE = bytes.maketrans(bytes([*range(0x80, 0xC0), *range(0xE3, 0xEA)]), b"\x80" * 0x40 + b"\xe3" * 7)
_TWO_CHARACTERS = rb"\xe3\x80\x80[\xe3\xef]\x80"  # of three bytes each, in bytes that were made alike
_UTF8_CHARACTER = rb"[\xe2-\xe9\xef][\x80-\xbf]{2}|\xf0\x9f[\x80-\xbf]{2}"
_CUT_CHARACTER = rb"[\xe2-\xe9\xef][\x80-\xbf]\?"
_GBK_PAIR = rb"([\x81-\xfe][\x40-\x7e\x80-\xfe]|\x80)|[\x81-\xff]"
_HOLES = r"\ufffd{2,}|(?:锟斤拷)+|\?{4,}"
_ABOUT_GARBLING = r"(?i)mojibake|garbl|encod|utf-?8|gbk|乱码|亂碼|编码|編碼"
_LEAST_CHARACTERS = 4  # of UTF-8 in a line's GBK bytes, which chance does not bring together
_LEAST_HOLES = 3  # runs in a file, since one may be a quotation
_MOST_ROUNDS = 3  # of being misread and saved
_MOST_CANDIDATES = 50
_QUICK_TO_CONVERT = 1000  # characters


class Garbled(NamedTuple):
    """A line, counted from 0. `original` is what it said, where the line itself settles that."""

    row: int
    cause: Literal["GBK", "Latin-1", "replaced"]
    original: str | None = None


def garbled_in(document: Document) -> list[Garbled]:
    """None in a file that does not decode, which is a fault of its own."""
    data = document.data
    if (data.isascii() and b"????" not in data) or document.problem:
        return []
    return garbled_lines(document.text, None if document.encoding.startswith("utf-16") else data)


def garbled_lines(text: str, utf8: bytes | None = None) -> list[Garbled]:
    """In order. Doubtful lines count only beside a sure one, and a line that talks of encodings proves nothing."""
    if text.isascii() and "????" not in text:
        return []
    data = utf8 or text.encode(errors="replace")
    finders = [_read_as_latin] * _may_be_latin(text, data) + [_read_as_gbk] * _may_be_gbk(text, data)
    has_holes = "\ufffd" in text or "锟斤拷" in text or "????" in text
    if not finders and not has_holes:
        return []
    lines, found = text.split("\n"), dict[int, Garbled]()
    for finder in finders:
        answers = [answer for index, line in enumerate(lines) if not line.isascii() and (answer := finder(index, line))]
        if any(sure and not _is_quoted(lines[it.row]) for it, sure in answers):
            found |= {it.row: it for it, _ in answers}
    holes = {index: runs for index, line in enumerate(lines) if has_holes and (runs := _holes_in(line))}
    runs = [run for index, some in holes.items() if index not in found for run in some]
    if len(runs) >= _LEAST_HOLES or any(len(run) > _LEAST_HOLES and run[0] != "?" for run in runs):
        sign = r"\ufffd|(?<![A-Za-z?])\?\?" if any(run[0] == "?" for run in runs) else r"\ufffd"
        singles = (index for index, line in enumerate(lines) if re.search(sign, line) and not _is_quoted(line))
        found = {index: Garbled(index, "replaced") for index in (*holes, *singles)} | found
    return sorted(found.values())


def originals(damaged: Sequence[str], candidates: Sequence[str]) -> dict[int, str]:
    """For each damaged line that comes from exactly one place among the earlier lines, its index and that text."""
    found: dict[int, str] = {}
    for key, forms in ((_gbk_key, _gbk_forms(candidates)), (_outline, _outlines(candidates))):
        sources: dict[object, list[str]] = {}
        for form, source in forms:
            sources.setdefault(form, []).append(source)
        keys = {index: key(line) for index, line in enumerate(damaged) if index not in found}
        counts, seen = Counter(keys.values()), Counter[object]()
        for index, form in keys.items():
            options = sources.get(form, [])
            # Lines that the damage made alike are told apart by their order, if none is missing.
            if len(options) == counts[form]:
                options = [options[seen[form]]]
            elif len(options) > _MOST_CANDIDATES:
                continue
            seen[form] += 1
            fitting = {it for it in options if key is _gbk_key or _survives_in(damaged[index], it)}
            if len(fitting) == 1:
                found[index] = fitting.pop()
    return found


def _read_as_latin(index: int, line: str) -> tuple[Garbled, bool] | None:
    original = line
    for _ in range(_MOST_ROUNDS):
        try:
            original = original.translate(_AS_LATIN_1).encode("latin-1").decode()
        except UnicodeError:
            break
    sure = re.findall(_SURELY_LATIN, line.translate(_AS_LATIN_1))
    if original != line:
        return Garbled(index, "Latin-1", original), bool(sure)
    # A byte was dropped on the way, or the line was edited later.
    return (Garbled(index, "Latin-1"), True) if len(sure) >= _LEAST_CHARACTERS else None


def _may_be_latin(text: str, utf8: bytes) -> bool:
    return b"\xc3" in utf8 and bool(re.search(_LATIN_SIGN_IN_UTF8, utf8) and re.search(_LATIN_SIGN, text))


def _may_be_gbk(text: str, utf8: bytes) -> bool:
    # Chinese characters are told by their UTF-8, since a pattern for their range is slow to compile.
    if not (any(lead in utf8 for lead in range(0xE5, 0xEA)) or re.search(rb"\xe4[\xb8-\xbf]", utf8)):
        return False
    # Converting takes far longer than looking for the rare characters that such text begins with.
    if len(text) > _QUICK_TO_CONVERT:
        text = "".join(text[max(it.start() - 2, 0) : it.end() + 4] + "\n" for it in _gbk_openers().finditer(text))
    data = _gbk_bytes(text)
    return bool(re.search(_TWO_CHARACTERS, data.translate(_ALIKE)) or any(re.search(it, data) for it in _GBK_SIGNS))


@cache
def _gbk_openers() -> re.Pattern[str]:
    """What GBK makes of the first two bytes of a character of three or four bytes, and of a byte 0x80 left over."""
    pairs = b"".join(map(bytes, product((*range(0xE2, 0xEA), 0xEF, 0xF0), range(0x80, 0xC0))))
    return re.compile(f"[€{pairs.decode('gb18030')}]")


def _read_as_gbk(index: int, line: str) -> tuple[Garbled, bool] | None:
    if "锟斤拷" in line:  # replacement characters, misread in their turn
        return None
    data = _gbk_bytes(line)
    foreign = len(data) - len(data.decode("ascii", "ignore"))
    whole, cut = re.findall(_UTF8_CHARACTER, data), re.findall(_CUT_CHARACTER, data)
    share = (sum(map(len, whole)) + 2 * len(cut)) / max(foreign, 1)
    sure = len(whole) >= _LEAST_CHARACTERS or (share == 1 and bool(re.search(rb"\xe2[\x80\x86\x9c]|\xf0\x9f", data)))
    if share < 0.5 or not (sure or share == 1 or b"?" in data):
        return None
    is_certain = share == 1 and not cut and "\ufffd" not in line and data.count(b"?") == line.count("?")
    return Garbled(index, "GBK", data.decode(errors="replace") if is_certain else None), sure


def _gbk_bytes(text: str) -> bytes:
    """Windows reads the byte 0x80 as a euro sign."""
    return b"\x80".join(it.encode("gb18030", "replace") for it in text.replace("\ufffd", "?").split("€"))


def _holes_in(line: str) -> list[str]:
    # Question marks that follow a word are someone's surprise.
    runs = [it[0] for it in re.finditer(_HOLES, line) if it[0][0] != "?" or not line[: it.start()][-1:].isalpha()]
    return [] if runs and _is_quoted(line) else runs


def _is_quoted(line: str) -> bool:
    outside_code = re.sub("`[^`]*`| [→—–] ", "", line)
    return bool(re.search(_ABOUT_GARBLING, line)) or (outside_code.isascii() and "??" not in outside_code)


def _gbk_key(line: str) -> bytes:
    return _gbk_bytes(line).replace(b"?", b"").strip()


def _gbk_forms(lines: Sequence[str]) -> Iterator[tuple[object, str]]:
    """What each line would look like after each way in which programs misread it, without the holes."""
    joined, kept = "", b""
    for line in lines:
        data = line.encode(errors="replace")
        forms = {_gbk_key(data.decode(codec, "replace")) for codec in ("gbk", "gb18030")}
        forms.add(re.sub(_GBK_PAIR, rb"\1", data).replace(b"?", b"").strip())
        # Windows drops the byte after a broken character too. If that is the line end, two lines become one.
        eaten = re.sub(_GBK_PAIR + rb"[\s\S]", rb"\1", data + b"\n").replace(b"?", b"")
        joined, kept = joined + line + "\n", kept + eaten
        if eaten.endswith(b"\n"):
            if joined != line + "\n":
                yield kept.strip(), joined[:-1]
            joined, kept = "", b""
        yield from ((form, line) for form in {*forms, eaten.strip()} if not form.isascii())


def _outline(line: str) -> str:
    """The ASCII in a line, which no such damage touches."""
    return re.sub(r"[^\x00-\x3e\x40-\x7f]+", "?", line.strip())


def _outlines(lines: Sequence[str]) -> Iterator[tuple[object, str]]:
    return ((_outline(line), line) for line in lines if not line.isascii())


def _survives_in(damaged: str, candidate: str) -> bool:
    """Whether all that is left of a line stands in the candidate, in order."""
    left = iter(candidate)
    return all(char in left for char in re.sub(r"[\ufffd?]|锟斤拷", "", damaged.strip()))
