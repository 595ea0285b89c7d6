"""Keeping links such as `MEMORY.md#suppliers` true when compaction moves that heading."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import unquote

from evolvelint.formats.document import replaced
from evolvelint.formats.markdown import Markdown
from evolvelint.model import Edit
from evolvelint.subjects.memory.files import NOT_MEMORY, MemoryFile, is_regular
from evolvelint.subjects.memory.references import anchors_of, link_target
from evolvelint.subjects.memory.rewrite import Rewrite, Splice
from evolvelint.subjects.memory.upkeep.archive import why_untouchable


class MovedHeadings:
    """The headings that have left the file so far."""

    def __init__(self, rewrite: Rewrite) -> None:
        self.rewrite = rewrite
        self._mention = f"{rewrite.file.name}#"

    def follow_in_file(self) -> bool:
        """Mend the links that stay behind, such as a table of contents. False if none needed it."""
        rewrite = self.rewrite
        if not re.search(rf"(?:\]\(|\]: +)#|{self._mention}", rewrite.text):
            return False
        if splices := list(self._splices(rewrite.file.path, rewrite.markdown, own=True)):
            rewrite.retarget(splices)
        return bool(splices)

    def followed(self, path: str, text: str) -> str:
        """Text on its way to `path`, with its links mended."""
        return replaced(text, self._splices(path, Markdown(text))) if self._mention in text else text

    def edits_elsewhere(self) -> Iterator[Edit]:
        memory = self.rewrite.memory
        records = tuple(memory.path(f"{name}/") for name in NOT_MEMORY)
        for path in sorted(path for paths in memory.by_name.values() for path in paths if path.endswith(".md")):
            if path == self.rewrite.file.path or path.startswith(records) or not is_regular(memory.workspace, path):
                continue
            document = memory.workspace.read(path)
            mentions = self._mention in document.text and not document.problem
            if mentions and not why_untouchable(memory, path, self.rewrite.today):
                markdown = MemoryFile(memory, path, "note").markdown
                yield from (Edit(path, *splice) for splice in self._splices(path, markdown))

    def _splices(self, source: str, markdown: Markdown, *, own: bool = False) -> Iterator[Splice]:
        for link in sorted(markdown.links, key=lambda link: link.target_start):
            target, _, fragment = markdown.text[link.target_start : link.target_end].partition("#")
            path = posixpath.normpath(posixpath.join(posixpath.dirname(source), target))
            leads_here = path == self.rewrite.file.path if target else own
            if fragment and leads_here and (home := self._homes.get(unquote(fragment).lower())):
                yield Splice(link.target_start, link.target_end, f"{link_target(source, home)}#{fragment}")

    @cached_property
    def _homes(self) -> dict[str, str]:
        """The file that now holds each one, by its anchor."""
        rewrite = self.rewrite
        gone = anchors_of(rewrite.file.markdown).keys() - anchors_of(rewrite.markdown).keys()
        return {
            anchor: path
            for path, pieces in rewrite.additions.items()
            for anchor in anchors_of(Markdown("".join(pieces))).keys() & gone
        }
