"""The credentials that a fix has moved to files of their own, and the notes that stand in their place."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from evolvelint.engine.workspace import Workspace
from evolvelint.formats import markdown
from evolvelint.formats.document import Document, replaced
from evolvelint.formats.secrets import MASK, SECRETS_FOLDER, find_secrets

_SHELLS = ("bash", "sh", "shell", "zsh", "console")
# A number, or a short value that reads as a word with a number after it, may be something else where it has no label.
_MISTAKABLE = r"\d+|.{,5}|(?=.{6,7}$)[A-Za-z][a-z]*[-_.]?\d*|(?=.{6,7}$)[\W\d]+"
_COMMAND = r"export \w+=|[a-z][\w./-]* (?:\S+ ){0,20}-{1,2}[A-Za-z]"  # an export, or a program with an option
_MOST_BYTES = 20_000


def kept_in(workspace: Workspace) -> dict[str, str]:
    """Each credential with the path of its file."""
    if SECRETS_FOLDER not in workspace.entries():
        return {}
    paths = (f"{SECRETS_FOLDER}/{name}" for name in workspace.entries(SECRETS_FOLDER) if not name.startswith("."))
    small = (path for path in paths if (status := workspace.stat(path)) and status.st_size < _MOST_BYTES)
    return {value: path for path in small if (value := workspace.read(path).text.strip())}


def places_of(values: Iterable[str], text: str) -> Iterator[re.Match[str]]:
    """Where the text has one of these credentials, with or without its label."""
    if not (present := sorted((value for value in values if value in text), key=len, reverse=True)):
        return
    found = cache(lambda: {secret.start for secret in find_secrets(text)})
    for match in re.finditer("|".join(map(re.escape, present)), text):
        neighbours = text[max(match.start() - 1, 0) : match.start()] + text[match.end() : match.end() + 1]
        is_whole = len(match[0]) >= 20 or not re.search("[A-Za-z0-9]", neighbours)
        if (is_whole and not re.fullmatch(_MISTAKABLE, match[0])) or match.start() in found():
            yield match


def credential_spans(kept: Iterable[str], text: str) -> list[tuple[int, int]]:
    """Where the text has a credential, known by its shape, by its label or as a kept one. No two overlap."""
    found = [*((it.start, it.end) for it in find_secrets(text)), *(it.span() for it in places_of(kept, text))]
    spans: list[tuple[int, int]] = []
    for start, end in sorted(found):
        if spans and start < spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return spans


def masked(text: str, kept: Iterable[str]) -> str:
    """With as many lines as before."""
    spans = credential_spans(kept, text)
    return replaced(text, [(*it, "\n".join([MASK] * (text.count("\n", *it) + 1))) for it in spans])


def notes_for(document: Document, kept: Mapping[str, str]) -> list[tuple[int, int, str]]:
    """The splices that put a note in the place of each credential. A shell command still runs afterwards."""
    text, splices = document.text, []
    for match in places_of(kept, text):
        start, path = match.start(), kept[match[0]]
        if (command := _command_before(document, start)) is not None:
            note = f"'\"$(cat {path})\"'" if command.count("'") % 2 else f"$(cat {path})"
        else:
            note = f"(kept in {path})"
        splices.append((start, match.end(), note))
    return splices


def _command_before(document: Document, offset: int) -> str | None:
    """The start of the shell command that this offset lies in: a line of a block, or inline code."""
    line = document.text[document.text.rfind("\n", 0, offset) + 1 : offset]
    blocks = document.parsed(markdown.parse_markdown).blocks
    if block := next((it for it in blocks if it.kind == "code" and it.start <= offset < it.end), None):
        return line if block.title in _SHELLS or (not block.title and re.match(_COMMAND, line)) else None
    inline = line.rpartition("`")[2] if line.count("`") % 2 else ""
    return inline if re.match(_COMMAND, inline) else None


def notes_in(text: str) -> set[str]:
    """The files that the notes in this text name."""
    return set(re.findall(rf"\((?:kept in|cat) ({re.escape(SECRETS_FOLDER)}/[\w-]+)\)", text))
