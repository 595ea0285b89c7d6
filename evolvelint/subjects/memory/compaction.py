"""Bringing a MEMORY.md under its limit without losing a line."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import datetime

from evolvelint.model import Append, Create, Edit, FileOperation, Skip
from evolvelint.subjects.memory import topics
from evolvelint.subjects.memory.anchors import MovedHeadings
from evolvelint.subjects.memory.archiving import archive_old_entries, archive_promotions, archive_repeats
from evolvelint.subjects.memory.backups import back_up
from evolvelint.subjects.memory.relinking import relink_moved_text
from evolvelint.subjects.memory.rewrite import Rewrite
from evolvelint.subjects.memory.size import AIM, MemorySize

__all__ = ["Compaction"]

_ROUNDS = 5


class Compaction:
    """The plan for one file. `counts` says how many of each thing move, such as "old entry" and "section"."""

    def __init__(self, size: MemorySize, now: datetime, *, keep_days: int, move_topics: bool) -> None:
        self._file, self._now = size.file, now
        document = size.file.document
        if document.problem:
            raise Skip(f"{document.path} {document.problem}")
        if "\r" in document.text and "\n" not in document.text:
            raise Skip(f"{document.path} ends its lines with a lone CR, so it reads as one line; convert them to LF")
        conflicts = re.finditer(r"(?m)^<{7} ", document.text) if "\n>>>>>>> " in document.text else ()
        if any(not size.file.markdown.in_code(found.start()) for found in conflicts):
            raise Skip(f"{document.path} holds a merge conflict; resolve that first")
        self._rewrite = rewrite = Rewrite(size, now.date())
        if move_topics:
            relink_moved_text(rewrite)
        # One step can open the way for another, and a second run must find nothing left to do.
        for _ in range(_ROUNDS):
            before = rewrite.text
            archive_repeats(rewrite)
            archive_old_entries(rewrite, keep_days)
            if move_topics and rewrite.fullness() > AIM:
                archive_promotions(rewrite)
            MovedHeadings(rewrite).follow_in_file()
            if move_topics and rewrite.fullness() > AIM:
                topics.move_topics(rewrite)
            has_grown = MovedHeadings(rewrite).follow_in_file()
            if rewrite.text == before or rewrite.fullness() <= (AIM if has_grown else 1):
                break
        self.text = rewrite.text
        self.counts = rewrite.counts
        self.fits = rewrite.fullness() <= 1

    def operations(self) -> Iterator[FileOperation]:
        """The backup, the files that gain text, the shorter MEMORY.md, and the links that follow its headings."""
        document, memory = self._file.document, self._file.memory
        yield from back_up(self._file, self._now)
        newline, headings = self._rewrite.newline, MovedHeadings(self._rewrite)
        for path, pieces in self._rewrite.additions.items():
            text = headings.followed(path, "".join(pieces))
            text = text.removesuffix(newline) if text.endswith(newline * 2) else text
            if memory.workspace.exists(path):
                yield Append(path, newline + text, document.path)
            else:
                yield Create(path, text, document.path)
        yield Edit(document.path, 0, len(document.text), self.text)
        yield from headings.edits_elsewhere()
