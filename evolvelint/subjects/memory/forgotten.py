"""What the owner took away on purpose, known by salted hashes alone. Whatever restores text asks here first."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from evolvelint.engine.workspace import Workspace
from evolvelint.formats import phrases
from evolvelint.formats.document import Document
from evolvelint.model import CannotRun

RECORD = ".evolvelint/forgotten.json"
RECORD_VERSION = 1
_HASH_BYTES = 6


class Forgetting(NamedTuple):
    """One `memory forget` or `memory purge`. It lapses if `run` is undone, and a permanent one has no run.

    `phrase` holds a hash for each form in which the text was found, all of `length` words; a purge has none. `lines`
    holds the hashes of the lines that went. Spaces part the hashes.
    """

    salt: str
    run: str | None
    phrase: str
    length: int
    lines: str

    def hash_of(self, words: Sequence[str]) -> str:
        data = " ".join(words).encode(errors="replace")
        return hashlib.blake2b(data, digest_size=_HASH_BYTES, key=bytes.fromhex(self.salt)).hexdigest()

    def with_lines(self, lines: Iterable[str]) -> Forgetting:
        hashes = {self.hash_of(key) for line in set(lines) if (key := _line_words(line))}
        return self._replace(lines=" ".join(sorted(hashes)))

    def phrase_spans(self, folded: str) -> Iterator[tuple[int, int]]:
        found = list(re.finditer(phrases.WORD, folded)) if self.length else []
        words = [it[0] for it in found]
        for first in range(len(words) - self.length + 1 if words else 0):
            if self.hash_of(words[first : first + self.length]) in self.phrase:
                yield found[first].start(), found[first + self.length - 1].end()

    def removed(self, lines: Sequence[str]) -> Iterator[int]:
        """The indexes of those lines that it took away."""
        hashes = set(self.lines.split())
        return (index for index, key in enumerate(map(_line_words, lines)) if key and self.hash_of(key) in hashes)


def without_forgotten(workspace: Workspace, text: str) -> str:
    """The text with each forgotten line left empty, so that line numbers hold. Raises `CannotRun`."""
    if not (entries := forgettings(workspace)):
        return text
    lines, folded = text.split("\n"), phrases.folded(text)
    gone = {index for entry in entries for index in entry.removed(lines)}
    line, position = 0, 0
    for start, end in sorted(span for entry in entries for span in entry.phrase_spans(folded)):
        line, position = line + folded.count("\n", position, start), start
        gone.update(range(line, line + folded.count("\n", start, end) + 1))
    return "\n".join("" if index in gone else line for index, line in enumerate(lines))


def forgettings(workspace: Workspace) -> list[Forgetting]:
    """Those in force. Raises `CannotRun` if they cannot be read, since a restore might then undo one."""
    if not workspace.exists(RECORD):
        return []
    entries = workspace._read_any_size(RECORD).parsed(_entries)
    return [it for it in entries if not (it.run and _is_taken_back(workspace, it.run))]


def record_of(entries: Iterable[Forgetting]) -> bytes:
    return json.dumps({"version": RECORD_VERSION, "entries": [it._asdict() for it in entries]}).encode()


def _entries(document: Document) -> list[Forgetting]:
    try:
        record = json.loads(document.text)
        if record["version"] != RECORD_VERSION:
            raise CannotRun(f"{RECORD} was written by a newer evolvelint; upgrade")
        entries = [Forgetting(**it) for it in record["entries"]]
        if not all(_is_sound(it) for it in entries):
            raise ValueError
        return entries
    except (ValueError, LookupError, TypeError, RecursionError):
        why = document.problem or "is damaged"
        raise CannotRun(f"{RECORD} {why}, so what was forgotten on purpose is not known") from None


def _is_sound(entry: Forgetting) -> bool:
    texts = (entry.phrase, entry.lines, entry.run or "")
    has_types = all(isinstance(it, str) for it in texts) and isinstance(entry.length, int) and entry.length >= 0
    return has_types and bool(re.fullmatch("[0-9a-f]{32}", entry.salt))


def _is_taken_back(workspace: Workspace, run: str) -> bool:
    log = workspace.read(f".evolvelint/runs/{run}/journal.jsonl").text
    return '"state": "undone"' in log or '"state": "rolled back"' in log


def _line_words(line: str) -> list[str]:
    """Without the targets of links, which change when a line moves."""
    return phrases.words(re.sub(r"\]\([^\s()]{0,999}\)", "]", line))
