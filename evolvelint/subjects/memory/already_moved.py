"""Text that an archive or a topic file already holds, as when the agent saves an old copy over a compacted file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from evolvelint.formats.document import Document
from evolvelint.formats.markdown import Markdown, parse_markdown
from evolvelint.subjects.memory.outline import Outline, Part
from evolvelint.subjects.memory.references import relinked
from evolvelint.subjects.memory.rewrite import Range, Rewrite

_ARCHIVE_HEADING = r"From MEMORY\.md(?:: (.*))? \(archived [\d-]+\)"
_TOPIC_OPENING = r"(?m)^(?:---\s+)?> Moved from \S+(?: \((.*)\))? on [\d-]+\.\s*$"

Key = tuple[str, ...]  # the headings above, then nothing, one line, or two lines that follow each other


class MovedText:
    """What one file holds. The same words under other headings say something else, and do not count."""

    def __init__(self, rewrite: Rewrite, path: str) -> None:
        self._rewrite, self.path = rewrite, path
        self.keys = rewrite.memory.workspace.read(path).parsed(_keys_in)

    def has(self, part: Part) -> bool:
        """Whether it holds all of this part of MEMORY.md."""
        if part.kind == "section":
            return (part.trail(),) in self.keys and all(map(self.has, part.children))
        rewrite = self._rewrite
        text = relinked(rewrite.markdown, rewrite.file.path, self.path, part.start, part.tail)
        return self.keys.issuperset(_keys(part.trail(), text))

    def lacking(self, part: Part) -> Iterator[Range]:
        """The ranges of a part that this file does not have yet, with the headings above them."""
        if part.kind == "section" and (part.trail(),) in self.keys:
            if below := [one for child in part.children for one in self.lacking(child)]:
                yield from [(part.start, part.body), *below]
        elif not self.keys or not self.has(part):
            yield part.start, part.end


def _keys(trail: str, text: str) -> Iterator[Key]:
    lines = [line for line in map(str.rstrip, text.splitlines()) if line]
    yield from ((trail, line) for line in lines)
    yield from ((trail, *pair) for pair in pairwise(lines))


def _keys_in(document: Document) -> frozenset[Key]:
    """A topic file that several sections share says before each where it stood."""
    pieces = re.split(_TOPIC_OPENING, document.text)
    if len(pieces) == 1:
        return frozenset(_keys_under("", document.parsed(parse_markdown)) if document.text else ())
    moved = zip(pieces[1::2], pieces[2::2], strict=True)
    return frozenset(key for top, text in moved for key in _keys_under(top or "", Markdown(text)))


def _keys_under(top: str, markdown: Markdown) -> set[Key]:
    keys: set[Key] = {(top,)}
    pending = [(part, top) for part in Outline(markdown, markdown.start).root.children]
    while pending:
        part, trail = pending.pop()
        if part.kind in ("section", "title"):
            ours = re.fullmatch(_ARCHIVE_HEADING, part.title)
            trail = ours[1] or "" if ours else " > ".join(filter(None, (trail, part.title)))
            keys.add((trail,))
            pending += [(child, trail) for child in part.children]
        else:
            keys.update(_keys(trail, markdown.text[part.start : part.end]))
    return keys
