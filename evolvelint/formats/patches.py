"""The patches of `apply_patch` tools, which start with `*** Begin Patch`."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from evolvelint.formats.replacements import plainly

_HEADER = r"\*\*\* (Add|Update|Delete) File: (.+)"
_MOVE, _AT_END, _END = "*** Move to: ", "*** End of File", "*** End Patch"
# The tools compare lines in each of these ways, the strictest first. Our text of a file lacks its byte order mark.
_COMPARISONS: Sequence[Callable[[str], str]] = (
    str,
    str.rstrip,
    str.strip,
    lambda line: plainly(line).lstrip("\ufeff").strip(),
)


class Hunk(NamedTuple):
    """`anchor` is a line that comes before `old`."""

    anchor: str
    old: list[str]
    new: list[str]
    is_at_end: bool = False


class FilePatch(NamedTuple):
    action: str  # Add, Update or Delete
    path: str
    hunks: list[Hunk]
    moved_to: str | None = None

    def apply(self, text: str) -> str | None:
        """None if a hunk fits nowhere, so that the tool refuses the patch."""
        return _patched(text, self.hunks)

    def revert(self, text: str) -> str | None:
        if not all(hunk.new for hunk in self.hunks):
            return None
        return _patched(text, [hunk._replace(old=hunk.new, new=hunk.old) for hunk in self.hunks])


def parse_patch(patch: str) -> list[FilePatch]:
    """Never raises. Lines outside a file's section are passed over."""
    files: list[FilePatch] = []
    for line in re.split(r"\r?\n", patch.rstrip()):
        # Inside an update, a line that starts with a space is context, whatever follows.
        marker = line.rstrip() if files and files[-1].action == "Update" else line.strip()
        if header := re.fullmatch(_HEADER, marker):
            files.append(FilePatch(header[1], header[2].strip(), []))
        elif marker == _END:
            break
        elif files and marker.startswith(_MOVE):
            files[-1] = files[-1]._replace(moved_to=marker.removeprefix(_MOVE).strip())
        elif files:
            _add_line(files[-1].hunks, line)
    return files


def _add_line(hunks: list[Hunk], line: str) -> None:
    if line.startswith("@@"):
        hunks.append(Hunk(line[2:].strip(), [], []))
        return
    if not hunks:
        hunks.append(Hunk("", [], []))
    if line.strip() == _AT_END:
        hunks[-1] = hunks[-1]._replace(is_at_end=True)
        return
    if line[:1] in ("", " ", "-"):
        hunks[-1].old.append(line[1:])
    if line[:1] in ("", " ", "+"):
        hunks[-1].new.append(line[1:])


def _patched(text: str, hunks: Sequence[Hunk]) -> str | None:
    lines = re.split(r"\r?\n", text)
    if not lines[-1]:
        lines.pop()
    search = _Search(lines)
    done: list[str] = []
    appended: list[str] = []
    copied = at = 0
    for anchor, old, new, is_at_end in hunks:
        if anchor:
            if (found := search.find([anchor], at)) is None:
                return None
            at = found + 1
        if not old:
            appended += new
            continue
        found = search.find(old, max(at, len(lines) - len(old))) if is_at_end else None
        found = search.find(old, at) if found is None else found
        if found is None and len(old) > 1 and not old[-1]:
            # A blank line after the hunk may only set it off from the next one.
            old, new = old[:-1], new[:-1] if new[-1:] == [""] else new
            found = search.find(old, at)
        if found is None:
            return None
        done += [*lines[copied:found], *new]
        copied = at = found + len(old)
    ending = "\r\n" if "\r\n" in text else "\n"
    return "".join(line + ending for line in (*done, *lines[copied:], *appended))


class _Search:
    """Finds a run of lines. Each distinct line becomes one character, so that a search is one `str.find`."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines
        self._coded: dict[int, tuple[dict[str, str], str]] = {}

    def find(self, wanted: Sequence[str], start: int) -> int | None:
        for index, simplify in enumerate(_COMPARISONS):
            if index not in self._coded:
                codes: dict[str, str] = {}
                coded = [codes.setdefault(simplify(line), chr(len(codes) % 0x10FFFF + 1)) for line in self._lines]
                self._coded[index] = codes, "".join(coded)
            codes, text = self._coded[index]
            if (found := text.find("".join(codes.get(simplify(line), "\0") for line in wanted), start)) >= 0:
                return found
        return None
