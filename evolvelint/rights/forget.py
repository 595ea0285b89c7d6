"""Which items and copies hold the text that the owner wants forgotten."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from itertools import count

from evolvelint.engine.disk import MAX_FILE_BYTES
from evolvelint.engine.session import Session
from evolvelint.fixing.journal import Digest, Journal
from evolvelint.formats import phrases
from evolvelint.formats.phrases import Phrase
from evolvelint.formats.vocabulary import GRAMMAR
from evolvelint.model import UsageError
from evolvelint.rights import runs
from evolvelint.rights.eraser import Eraser, text_of
from evolvelint.rights.forgetting import Place, Survey, is_core
from evolvelint.rights.items import Items
from evolvelint.rights.remnants import Wanted, uncut_name
from evolvelint.rights.writing import Desk, FileChange
from evolvelint.subjects.core.kept_credentials import kept_in
from evolvelint.subjects.memory.details import origin_of
from evolvelint.subjects.memory.forgotten import Forgetting

LONGEST_TEXT = 2000
_SHORTEST_TEXT = 3  # letters and digits. A Chinese character counts as two
_TELLING_PART = 20  # characters of a long credential
# So many different lines, and so large a share of all the lines of memory, are no longer one fact.
_TOO_BROAD = ((10, 0.5), (50, 0.1))
_COMMON_WORDS = """
no not one md memory memories note notes user archive backups topics daily feedback project reference
palace evolution dreaming learnings topic moved archived kept secrets
forgotten 的 了 是 在 我 你 他 她 们 們 这 這 那 个 個 和 有 不 一 就 也 都 要
"""


class ForgetSurvey(Survey):
    command = "memory forget"
    summary = "forget some text"

    def __init__(
        self,
        session: Session,
        text: str,
        permanent: bool,
        may_move: Callable[[str], bool],
        eraser: Eraser | None = None,
    ) -> None:
        self.phrase = _checked(text)
        super().__init__(session, permanent)
        self._eraser = eraser or Eraser(self.phrase)
        self._eraser.renamed, self._eraser.deleted = {}, set()
        self._runs = runs.RunEraser(self._eraser)
        self._contents = dict(self._read_files())
        holding = {path: data for path, data in self._contents.items() if self._holds(path, data)}
        for path, data in holding.items():
            if self._is_reached(path):
                self._decide_on_file(path, data, may_move)
            else:
                self.kept_copies.append(path)
        has_links_to_mend = self._eraser.renamed or self._eraser.deleted
        for path in filter(self._is_reached, self._contents if has_links_to_mend else holding):
            self._add_place(path, self._contents[path])
        self.places += self._credential_files()
        self.runs = [journal.id for journal, files in self.read_runs() if self._runs.holds(files)]

    def again(self, desk: Desk) -> Survey:
        may_move = desk.guard.trust.is_trusted_text
        return ForgetSurvey(self.session, self.phrase.typed, self.permanent, may_move, self._eraser)

    def entry(self, salted: Forgetting) -> Forgetting:
        lines = [change.old for place in self.places for change in place.lines]
        deleted = (place.change.old or b"" for place in self.places if place.change.new is None)
        lines += (line for data in deleted for line in phrases.lines_of(text_of(data)))
        words = self.phrase.words
        forms = {tuple(words), *(form for line in set(lines) for form in self.phrase.forms_in(line))}
        hashes = sorted(salted.hash_of(form) for form in forms if len(form) == len(words))
        return salted._replace(phrase=" ".join(hashes), length=len(words)).with_lines(lines)

    def clear_run(self, journal: Journal, files: runs.Files) -> None:
        runs.store_run(journal, files, self._runs.erased(files))

    def refuse_if_broad(self) -> None:
        texts = [text_of(data) for path, data in self._contents.items() if self.holdings.roles[path] != "copy"]
        total = len({line.strip() for text in texts for line in text.split("\n")})
        changes = (change for place in self.places if not place.is_copy for change in place.lines)
        found = len({change.old.strip() for change in changes if self.phrase.holds(change.old)})
        if any(found >= least and found > share * total for least, share in _TOO_BROAD):
            raise UsageError(
                f"that text is too broad: {found:,} of the {total:,} lines of memory hold it. "
                "Give more of it, or use `evolvelint memory purge`"
            )

    def inside_longer_words(self) -> list[str]:
        """The places, as path:line, that stay because the text is there only as part of another word."""
        if (anywhere := Phrase(self.phrase.typed, whole_words=False)).pattern == self.phrase.pattern:
            return []
        gone = {(place.change.path, change.line) for place in self.places for change in place.lines}
        paths = (path for path in self._contents if self.holdings.roles[path] != "copy")
        found = ((path, at + 1) for path in paths for at in sorted(anywhere.lines(text_of(self._contents[path]))))
        return [f"{path}:{line}" for path, line in found if (path, line) not in gone]

    def other_files(self) -> list[str]:
        """The files that hold the text and are not ours to change."""
        workspace, found = self.session.workspace, []
        going = {place.change.path for place in self.places}
        for path in (*self.holdings.paths("other"), *self.holdings.outside):
            if path not in going and (status := workspace.stat(path)) and status.st_size <= MAX_FILE_BYTES:
                found += [path] * self._holds(path, self.holdings.read(path) or b"")
        return [os.path.normpath(workspace.root / it) if it.startswith("../") else it for it in found]

    def _credential_files(self) -> Iterator[Place]:
        """A file in `.secrets/` goes if the text is its credential, and not just a word such as "github" in it."""
        for value, path in kept_in(self.session.workspace).items():
            is_meant = self.phrase.holds(value) and len(self.phrase.plain) >= min(len(value) / 2, _TELLING_PART)
            if is_meant and (data := self.holdings.read(path)) is not None:
                yield Place(FileChange(path, data, None), [], is_copy=False)

    def _read_files(self) -> Iterator[tuple[str, bytes]]:
        holdings = self.holdings
        self.stuck += [f"{it}/ cannot be listed" for it in holdings.unlisted if holdings.role(f"{it}/a.md") != "other"]
        for path in holdings.paths("memory", "instructions", "copy"):
            if (data := holdings.read(path)) is not None:
                yield path, data
            elif self._is_reached(path):
                self.stuck.append(f"{path} cannot be read")

    def _is_reached(self, path: str) -> bool:
        return self.permanent or self.holdings.roles[path] != "copy"

    def _holds(self, path: str, data: bytes) -> bool:
        return self._eraser.name_for(path) != path or self._eraser.holds(data)

    def _decide_on_file(self, path: str, data: bytes, may_move: Callable[[str], bool]) -> None:
        """A memory with nothing left to say is deleted, and a file that is named after the text is renamed."""
        if (
            is_core(path)
            or (self.holdings.roles[path] == "instructions" and origin_of(path) == path)
            or not (left := self._eraser.erased(path, data))
        ):
            return
        name, text = self._eraser.name_for(uncut_name(self.phrase, path, text_of(data))), text_of(left.data)
        if path.endswith(".md") and (name != path or text.startswith("---")) and Items(text).is_bare:
            self._eraser.deleted.add(path)
        elif name != path and may_move(path):
            stem, suffix = os.path.splitext(name)
            names = (f"{stem}{f'-{number}' * (number > 1)}{suffix}" for number in count(1))
            taken = {*self.holdings.roles, *self._eraser.renamed.values()}
            self._eraser.renamed[path] = next(it for it in names if it not in taken and may_move(it))
        elif name != path:
            self.stuck.append(f"{path} keeps its name: the host distrusts it, and would trust it under another")

    def _add_place(self, path: str, data: bytes) -> None:
        if not (erased := self._eraser.erased(path, data)):
            self.stuck.append(f"{path} is not plain text, so the text cannot be taken out of it")
            return
        self._runs.versions[Digest.of(data)] = Digest.of(erased.data)
        new = None if path in self._eraser.deleted else erased.data
        change = FileChange(path, data, new, self._eraser.renamed.get(path))
        if new != data or change.new_path:
            self.places.append(Place(change, erased.changes, self.holdings.roles[path] == "copy"))


def _checked(text: str) -> Phrase:
    if len(text) > LONGEST_TEXT:
        raise UsageError(f"that text is longer than the limit of {LONGEST_TEXT:,} characters; give a part of it")
    phrase = Wanted(text)
    if not phrase.words:
        raise UsageError("say what to forget: the text has no letter or digit")
    letters = "".join(phrase.words)
    is_short = len(letters) + len(re.findall(f"[{phrases.UNSPACED}]", letters)) < _SHORTEST_TEXT
    if is_short or GRAMMAR.union(_COMMON_WORDS.split()).issuperset(phrase.words):
        raise UsageError("that text is too broad, as almost any line could hold it; give more of it")
    return phrase
