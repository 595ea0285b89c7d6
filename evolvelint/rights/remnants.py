"""The parts of a phrase that compaction has put into a pointer's hints, or into a topic file's name."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from evolvelint.formats.phrases import Phrase, Range

_HINTS = r"(?m)^- moved: \[.*\.md\): on ([^\r\n]+)"


class Wanted(Phrase):
    """A pointer lists single words of its text. If two of them are the phrase's, the whole list counts as a find."""

    def spans(self, text: str) -> Iterator[Range]:
        yield from super().spans(text)
        for hints in re.finditer(_HINTS, text) if ".md): on " in text else ():
            if len(set(self.words).intersection(hints[1].split("; "))) > 1:
                yield hints.span(1)


def uncut_name(phrase: Phrase, path: str, text: str) -> str:
    """The path with the rest of the phrase, if the file is named after a heading that was cut inside the phrase."""
    found = re.fullmatch(r"(?:topic_)?(.+?)(?:-\d+)?\.md", posixpath.basename(path))
    if not found or "> Moved from " not in text or phrase.holds(path):
        return path
    for count in range(len(phrase.words) - 1, 0, -1):
        whole = "-".join([found[1], *phrase.words[count:]])
        if found[1].endswith("-".join(["", *phrase.words[:count]])) and Phrase(whole.replace("-", " ")).holds(text):
            return posixpath.join(posixpath.dirname(path), posixpath.basename(path).replace(found[1], whole, 1))
    return path
