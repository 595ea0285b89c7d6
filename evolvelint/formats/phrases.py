"""Finding a phrase however it was saved: in any case, marked up, wrapped, escaped, or as part of a file's name."""

from __future__ import annotations

import html
import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from unicodedata import normalize
from urllib.parse import unquote

Range = tuple[int, int]

UNSPACED = "\u0e00-\u0eff\u2e80-\ud7ff\uf900-\ufaff\U00020000-\U0003ffff"  # scripts in which a word has no edges
WORD = rf"[^\W_{UNSPACED}]+|[{UNSPACED}](?<=\w)"
_LETTER = rf"[^\W_{UNSPACED}]"
_LONG_WORD = 7  # letters from which a word does not turn up inside another by chance
_SHORTEST_CUT = 10  # characters of a phrase that must stand before "…" for it to count
_CUT = "\ue000"  # stands for "…", which normalising would turn into three full stops
_MARKUP = dict.fromkeys("*`\\\0", "")
_VARIANTS = dict(zip("‘’“”‐–—。", "''\"\"---.", strict=True)) | dict.fromkeys("\u00ad\u200b\u200c\u200d\ufeff", "")
_ESCAPE = r"(?:\\u[0-9a-fA-F]{4})+|\\[nrt]|(?:%[0-9a-fA-F]{2})+|&#?\w{2,8};"
_CHARACTER = r"(?s:.)[\u0300-\u036f\u1160-\u11ff\u3099\u309a\uff9e\uff9f]*"
_GAP = r"_{0,3}(?:[ \t\r]*+\n[ \t>]*+|[ \t]++)_{0,3}"


def folded(text: str) -> str:
    """Without case, emphasis and the variant forms of a character. It has as many lines as the text."""
    is_ascii = text.isascii()
    plain = text.lower() if is_ascii else normalize("NFKC", text.replace("…", _CUT)).casefold()
    # On a long text, this is many times quicker than `str.translate`.
    for old, new in _MARKUP.items() if is_ascii else (*_MARKUP.items(), *_VARIANTS.items()):
        plain = plain.replace(old, new)
    return plain


def words(text: str) -> list[str]:
    return re.findall(WORD, folded(text))


def lines_of(text: str) -> list[str]:
    """The lines with their ends. A lone CR ends one too, as in Markdown."""
    return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)


class Search:
    """Looks for something in text. A subclass says where it stands in folded text."""

    def spans(self, text: str) -> Iterator[Range]:
        raise NotImplementedError

    def holds(self, text: str) -> bool:
        return any(next(self.spans(view), None) for view in _views(text))

    def lines(self, text: str) -> set[int]:
        """The indexes in `lines_of(text)` of the lines that hold some of it."""
        found: set[int] = set()
        for view in _views(re.sub(r"\r(?!\n)", "\n", text)):
            if spans := list(self.spans(view)):
                ends = list(accumulate(len(line) + 1 for line in view.split("\n")))
                for start, end in spans:
                    found.update(range(bisect_right(ends, start), bisect_right(ends, end - 1) + 1))
        return found

    def blanked(self, text: str, mark: str) -> str:
        """The text with `mark` in the place of each find, and every other character as it was."""
        for piece in (_CHARACTER, f"{_ESCAPE}|{_CHARACTER}"):
            if not self.holds(text):
                break
            pieces = re.findall(piece, text)
            parts = [folded(_unescaped(it)) for it in pieces]
            ends = list(accumulate(map(len, parts)))
            done = 0
            for start, end in sorted(self.spans("".join(parts))):
                first, last = max(bisect_right(ends, start), done), bisect_right(ends, end - 1) + 1
                if first < last:
                    pieces[first:last] = [mark] + [""] * (last - first - 1)
                    done = last
            text = "".join(pieces)
        return text


class Phrase(Search):
    """What someone typed. A number or a short word at its edge matches only whole, unless `whole_words` is false."""

    def __init__(self, typed: str, *, whole_words: bool = True) -> None:
        self.typed = typed
        self.plain = " ".join(folded(typed).split()).removeprefix("- ").rstrip(".,;!? ")
        self.words = re.findall(WORD, self.plain)
        self._longest = max(self.words, key=len, default="")
        pattern = _pattern(self.plain, r"\s++(?:[-+>] )?" if "\n" in typed.strip() else _GAP)
        if whole_words and self.words:
            before = f"(?<!{_LETTER})" * _needs_edge(self.words[0], self.plain[0])
            after = f"(?!{_LETTER})" * _needs_edge(self.words[-1], self.plain[-1])
            pattern = before + pattern + after
        self.pattern = re.compile(pattern)

    def spans(self, text: str) -> Iterator[Range]:
        if self._longest in text:
            yield from (found.span() for found in self.pattern.finditer(text))
        # Our own digests and labels cut long text short.
        if len(self.plain) > _SHORTEST_CUT and _CUT in text:
            for cut in re.finditer(_CUT, text):
                start = text.rfind(self.plain[:_SHORTEST_CUT], max(cut.start() - len(self.plain), 0), cut.start())
                if start >= 0 and self.plain.startswith(text[start : cut.start()]):
                    yield start, cut.end()

    def forms_in(self, text: str) -> Iterator[tuple[str, ...]]:
        """The whole words of each find. A long word is found inside a longer one too."""
        view = folded(text)
        found = list(re.finditer(WORD, view))
        ends = [word.end() for word in found]
        for start, _ in self.spans(view):
            first = bisect_right(ends, start)
            yield tuple(word[0] for word in found[first : first + len(self.words)])


def _needs_edge(word: str, edge: str) -> bool:
    return bool(re.match(_LETTER, edge)) and (len(word) < _LONG_WORD or word.isdigit())


def _pattern(plain: str, gap: str) -> str:
    """What parts two words may be wrapped, or be the hyphen of a file's name."""
    pieces = re.split(f"({WORD})", plain)
    parts = []
    for index, piece in enumerate(pieces):
        written = gap.join(map(re.escape, piece.split(" ")))
        if index % 2 or index in (0, len(pieces) - 1):
            parts.append(written)
            continue
        around = pieces[index - 1][-1] + pieces[index + 1][0]
        if re.search(f"[{UNSPACED}]", around):
            written = f"(?:{gap})?" + "".join(f"{re.escape(it)}(?:{gap})?" for it in piece.replace(" ", ""))
        parts.append(f"(?:{written}|[-_])" if piece and not around.isdigit() else written)
    return "".join(parts)


def _views(text: str) -> Iterator[str]:
    yield folded(text)
    if any(mark in text for mark in "\\%&") and (bare := _unescaped(text)) != text:
        yield folded(bare)


def _unescaped(text: str) -> str:
    """With the escapes of JSON, URLs and HTML read. An escaped line end becomes a space."""

    def read(found: re.Match[str]) -> str:
        escape = found[0]
        value = json.loads(f'"{escape}"') if escape[0] == "\\" else html.unescape(unquote(escape))
        return re.sub(r"[\r\n]", " ", value)

    return re.sub(_ESCAPE, read, text) if len(text) > 1 else text
