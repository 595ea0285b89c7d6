"""Keeping the lines that were appended to a file after its fix was planned."""

from __future__ import annotations

from evolvelint.fixing.draft import Refused
from evolvelint.formats.document import Document, encode


class Changed(Refused):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} was changed meanwhile")


def joined(path: str, content: bytes, replaced: bytes, tail: bytes) -> bytes:
    """New content, and the lines that were appended to the bytes that it replaces."""
    if not tail or not content:
        return content + tail
    old, new, whole = Document(path, replaced), Document(path, content), Document(path, replaced + tail)
    if old.encoding != new.encoding and whole.problem:
        raise Changed(path)
    added = whole.text[len(old.text) :]
    unfinished_line = old.text.rpartition("\n")[2]
    if unfinished_line and not added.startswith(("\r", "\n")) and not new.text.endswith(unfinished_line):
        raise Changed(path)  # the tail completes a line that would no longer be the last
    gap = old.newline if old.text.endswith("\n") and not new.text.endswith("\n") else ""
    if whole.problem:
        return content + gap.encode() + tail
    return encode(new.text + gap + added, new.encoding)


def not_yet_written(copy: bytes, since: bytes) -> bytes:
    """What an interrupted append of `copy` left out, given what the file has gained since it began."""
    if copy in since:
        return b""
    return copy[len(since) :] if copy.startswith(since) else copy
