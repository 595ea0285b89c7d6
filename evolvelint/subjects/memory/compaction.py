"""Bringing a MEMORY.md under its limit without losing a line."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from datetime import datetime

from evolvelint.formats.secrets import mask
from evolvelint.model import Append, Create, Edit, FileOperation, Skip
from evolvelint.subjects.memory import topics
from evolvelint.subjects.memory.anchors import MovedHeadings
from evolvelint.subjects.memory.archiving import archive_old_entries, archive_promotions, archive_repeats
from evolvelint.subjects.memory.backups import back_up
from evolvelint.subjects.memory.files import MemoryFile
from evolvelint.subjects.memory.relinking import relink_moved_text
from evolvelint.subjects.memory.rewrite import Rewrite
from evolvelint.subjects.memory.size import AIM, MemorySize
from evolvelint.subjects.memory.wording import shortened

__all__ = ["Compaction"]

_ROUNDS = 5


class Compaction:
    """The plan for one file. `counts` says how many of each thing move, such as "old entry" and "section"."""

    def __init__(
        self, size: MemorySize, now: datetime, *, keep_days: int, move_topics: bool, pin: Sequence[str] = ()
    ) -> None:
        self._file, self._now = size.file, now
        check_is_sound(size.file)
        self._rewrite = rewrite = Rewrite(size, now.date(), pin)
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
        self._obstacle = "" if self.fits else obstacle(rewrite)

    def operations(self) -> Iterator[FileOperation]:
        """The backup, the files that gain text, the shorter MEMORY.md, and the links that follow its headings."""
        yield from back_up(self._file, self._now)
        yield from writes_of(self._rewrite)


def check_is_sound(file: MemoryFile) -> None:
    document = file.document
    if document.problem:
        raise Skip(f"{document.path} {document.problem}")
    if "\r" in document.text and "\n" not in document.text:
        raise Skip(f"{document.path} ends its lines with a lone CR, so it reads as one line; convert them to LF")
    conflicts = re.finditer(r"(?m)^<{7} ", document.text) if "\n>>>>>>> " in document.text else ()
    if any(not file.markdown.in_code(found.start()) for found in conflicts):
        raise Skip(f"{document.path} holds a merge conflict; resolve that first")


def writes_of(rewrite: Rewrite) -> Iterator[FileOperation]:
    document, memory = rewrite.file.document, rewrite.memory
    newline, headings = rewrite.newline, MovedHeadings(rewrite)
    for path, pieces in rewrite.additions.items():
        text = headings.followed(path, "".join(pieces))
        text = text.removesuffix(newline) if text.endswith(newline * 2) else text
        if memory.workspace.exists(path):
            yield Append(path, newline + text, document.path)
        else:
            yield Create(path, text, document.path)
    yield Edit(document.path, 0, len(document.text), rewrite.text)
    yield from headings.edits_elsewhere()


def obstacle(rewrite: Rewrite) -> str:
    """Which section the owner must decide on: the largest that is pinned, or else the largest."""
    outline = rewrite.outline
    fixed = [it for it in outline.leaves if it.kind in ("footer", "fixed", "digest")]
    candidates = outline.kept or ([] if rewrite.is_memory else outline.top.children) or fixed
    largest = max(candidates, key=lambda part: part.end - part.start, default=None)
    if not largest or outline.root.body > largest.end - largest.start:
        return "shorten the frontmatter" if outline.root.body else "shorten the title, or raise the limit"
    size = f"{largest.end - largest.start:,} characters"
    if largest.kind != "section":
        return f"decide on the {'footer' if largest.kind == 'footer' else 'text outside any section'} ({size})"
    return f'decide on the {"pinned " * largest.kept}section "{shortened(mask(largest.title), 60)}" ({size})'
