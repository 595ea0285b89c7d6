"""A file's bytes and name without a phrase. The same bytes always give the same result, in any copy of the file."""

from __future__ import annotations

import hashlib
import json
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from evolvelint.formats.document import Document, encode
from evolvelint.formats.phrases import Phrase, Search, lines_of
from evolvelint.formats.secrets import SECRETS_FOLDER
from evolvelint.rights.items import MARK, Changes, Items
from evolvelint.subjects.memory.references import link_target

_LINK = re.compile(r"\]\(([^\s()#]{1,999})(?=[)#])")
_POINTER = re.compile(r"[ \t]*[-*+] (?:Moved: )?\W{0,4}\[[^\]\n]{0,300}\]\(([^\s()#]{1,999})[)#]")
_JSON_VALUE = re.compile(r'("(?:[^"\\\n]|\\.)*+")(\s*+:)?|-?\d[\d.eE+-]*')
# Hosts and rules know a file by its date, or by being a backup.
_KEPT_IN_NAME = re.compile(r"(?:MEMORY_|repeats-)?[\d_-]{7,}(?![^\W_])|")
_ROUNDS = 5


class Change(NamedTuple):
    """One line, counted from 1. `new` is empty if the line goes."""

    line: int
    old: str
    new: str


class Erased(NamedTuple):
    data: bytes
    changes: list[Change]


class Eraser:
    """Links to the files in `renamed` follow them, and index lines for those in `deleted` go."""

    def __init__(self, search: Search) -> None:
        self.search = search
        self.renamed: dict[str, str] = {}
        self.deleted: set[str] = set()
        # The same bytes are met again in backups and runs, and once more after the owner has answered.
        self._holding: dict[bytes, bool] = {}
        self._cleared_of_phrase: dict[tuple[str, bytes], Erased | None] = {}

    def holds(self, data: bytes) -> bool:
        """Whether the phrase is in these bytes, be they text or not."""
        if (key := hashlib.sha256(data).digest()) not in self._holding:
            self._holding[key] = self._looked_up(data)
        return self._holding[key]

    def _looked_up(self, data: bytes) -> bool:
        if not _is_binary(data):
            return self.search.holds(_decoded(data)[0])
        if not isinstance(self.search, Phrase):
            return False
        typed, lower = self.search.typed.strip(), data.lower()
        forms = (typed.encode(it, "replace") for it in ("utf-8", "utf-16-le", "utf-16-be"))
        return any(form.lower() in lower for form in (*forms, json.dumps(typed)[1:-1].encode()))

    def name_for(self, path: str) -> str:
        """The path without the phrase. That of a kept credential tells only its kind, and stays."""
        if path in self.renamed or path.startswith(f"{SECRETS_FOLDER}/") or not self.search.holds(path):
            return self.renamed.get(path, path)
        stem, suffix = re.split(r"(?=(?:\.\w{1,5}){0,2}$)", path, maxsplit=1)
        parts = ((part, kept.end()) for part in stem.split("/") if (kept := _KEPT_IN_NAME.match(part)))
        return "/".join(part[:at] + self.search.blanked(part[at:], "forgotten") for part, at in parts) + suffix

    def erased(self, path: str, data: bytes) -> Erased | None:
        """None if the phrase cannot be taken out, as from a database."""
        if (self.renamed or self.deleted) and any(self._links_to_mend(path, text_of(data))):
            return self._erased(path, data)
        if not self.holds(data):
            return Erased(data, [])
        if (key := (posixpath.basename(path), data)) not in self._cleared_of_phrase:
            self._cleared_of_phrase[key] = self._erased(path, data)
        return self._cleared_of_phrase[key]

    def _links_to_mend(self, path: str, text: str) -> Iterator[bool]:
        targets = (_resolved(path, it) for it in _LINK.findall(text))
        return (target in self.renamed or target in self.deleted for target in targets)

    def _erased(self, path: str, data: bytes) -> Erased | None:
        text, encoding = _decoded(data)
        if _is_binary(data) and not _is_markdown(path):
            return None if self.holds(data) else Erased(data, [])
        numbered, changes = list(enumerate(lines_of(text), 1)), list[Change]()
        # Taking a line out can bring two halves of the phrase together.
        for _ in range(_ROUNDS):
            if not (found := self._changes(path, text)):
                break
            changes += (Change(*numbered[at], new) for at, new in found.items())
            numbered = [(number, new) for at, (number, old) in enumerate(numbered) if (new := found.get(at, old))]
            text = "".join(line for _, line in numbered)
        new_data = _encoded(text, encoding) if changes else data
        return None if self.holds(new_data) else Erased(new_data, sorted(changes))

    def _changes(self, path: str, text: str) -> Changes:
        if _is_markdown(path):
            return self._relinked(path, text) or self._in_markdown(path, text)
        holding = self.search.lines(text)
        lines = lines_of(text) if holding else []
        if path.endswith(".json"):
            return self._cleared({at: _JSON_VALUE.sub(self._json_value, lines[at]) for at in holding}, lines)
        if path.endswith((".yaml", ".yml")):
            return self._cleared({at: self.search.blanked(lines[at], MARK) for at in holding}, lines)
        return dict.fromkeys(holding, "")

    def _in_markdown(self, path: str, text: str) -> Changes:
        holding, dead = self.search.lines(text), list(self._dead_pointers(path, text))
        if not (holding or dead):
            return {}
        items = Items(text)
        return self._cleared(items.without(self.search, holding, dead), items.lines)

    def _cleared(self, changes: Changes, lines: list[str]) -> Changes:
        """A line that has only a part of a wrapped phrase cannot be blanked, and so goes."""
        return {at: "" if new == lines[at] else new for at, new in changes.items()}

    def _json_value(self, found: re.Match[str]) -> str:
        if not self.search.holds(found[0]):
            return found[0]
        if found[2]:
            return self.search.blanked(found[1], MARK) + found[2]
        return f'"{MARK}"' if found[1] else "null"

    def _relinked(self, path: str, text: str) -> Changes:
        def follow(link: re.Match[str]) -> str:
            new = self.renamed.get(_resolved(path, link[1]))
            return f"]({link_target(self.name_for(path), new)}" if new else link[0]

        lines = enumerate(lines_of(text) if self.renamed and "](" in text else ())
        return {at: new for at, line in lines if (new := _LINK.sub(follow, line)) != line}

    def _dead_pointers(self, path: str, text: str) -> Iterator[int]:
        for at, line in enumerate(lines_of(text) if self.deleted and "](" in text else ()):
            if (found := _POINTER.match(line)) and _resolved(path, found[1]) in self.deleted:
                yield at


def text_of(data: bytes) -> str:
    return _decoded(data)[0]


def _is_markdown(path: str) -> bool:
    return bool(re.search(r"(?i)\.(?:md|markdown)(?:$|[.~_-])", posixpath.basename(path)))


def _is_binary(data: bytes) -> bool:
    return b"\0" in data and not data.startswith((b"\xff\xfe", b"\xfe\xff"))


def _resolved(path: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(target)))


def _decoded(data: bytes) -> tuple[str, str | None]:
    """The text and its encoding. Bytes that do not decode have none, and survive the way back."""
    document = Document("", data)
    return (data.decode(errors="surrogateescape"), None) if document.problem else (document.text, document.encoding)


def _encoded(text: str, encoding: str | None) -> bytes:
    return encode(text, encoding) if encoding else text.encode(errors="surrogateescape")
