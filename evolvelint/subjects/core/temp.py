"""The temp folders of an agent's home, and the trash."""

from __future__ import annotations

import posixpath
import re
import stat
import unicodedata
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache
from itertools import count
from typing import NamedTuple
from urllib.parse import quote, unquote

from evolvelint.engine.declarations import fixture
from evolvelint.engine.workspace import Workspace
from evolvelint.formats.document import Document, offsets_of
from evolvelint.hosts.base import Host
from evolvelint.subjects.applies import TEMP_FOLDERS
from evolvelint.subjects.core.texts import agent_texts, skill_roots, utf8_bytes
from evolvelint.subjects.memory.files import Memory

__all__ = ["TempFile", "TempFolder", "trash_path"]

_SECONDS_IN_A_DAY = 86_400
_FOLDER_KEEPERS = (".gitkeep", ".keep", ".gitignore")
# A folder that holds all of one of these is a clone, a bare clone or an environment.
_WHOLES = ((".git",), ("HEAD", "objects", "refs"), ("pyvenv.cfg",), ("conda-meta",))
_SKILL_TEXTS = (".md", ".txt", ".py", ".sh", ".js", ".mjs", ".cjs", ".ts", ".ps1", ".json", ".yaml", ".yml", ".toml")
_NAME_GOES_ON = re.compile(r"[\w-]|[./][\w-]|/\.\w", re.ASCII)


class TempFile(NamedTuple):
    path: str
    age_days: float
    size: int


class TempFolder:
    """`temp/` and `tmp/` together."""

    def __init__(self, workspace: Workspace, memory: Memory, hosts: Sequence[Host], now: datetime) -> None:
        self._workspace = workspace
        self._memory = memory
        self._hosts = hosts
        self._now = now.timestamp()

    def files(self) -> Iterator[TempFile]:
        """The regular files, apart from those of a clone or an environment and those that keep a folder in git."""
        workspace = self._workspace
        for top in TEMP_FOLDERS:
            for path in workspace.files(top) if workspace.entries().get(top) == "folder" else ():
                folder, _, name = path.rpartition("/")
                status = workspace.stat(path, follow=False)
                if status and stat.S_ISREG(status.st_mode) and name not in _FOLDER_KEEPERS and self._is_loose(folder):
                    yield TempFile(path, (self._now - status.st_mtime) / _SECONDS_IN_A_DAY, status.st_size)

    def unnamed(self, files: Sequence[TempFile]) -> list[TempFile]:
        """Those that no core, memory or skill file names: by path, by a folder that holds them, or by name alone."""
        if not files:
            return []
        spellings = {file.path: _spellings(file.path) for file in files}
        mentions = _Mentions(frozenset(name for names in spellings.values() for name in names))
        named = {name for path in self._sources() for name in mentions.within(self._workspace.read(path))}
        return [file for file in files if named.isdisjoint(spellings[file.path])]

    def _is_loose(self, folder: str) -> bool:
        while folder:
            entries = self._workspace.entries(folder)
            if any(all(name in entries for name in marks) for marks in _WHOLES):
                return False
            folder = folder.rpartition("/")[0]
        return True

    def _sources(self) -> set[str]:
        walk = self._workspace.walk
        return {
            *agent_texts(walk, self._memory, self._hosts),
            *(file.path for file in self._memory.files),
            *(path for root in skill_roots(self._workspace) for path in walk(root) if path.endswith(_SKILL_TEXTS)),
        }


class _Mentions:
    """Looks for many names in one sweep for each extension and each temp folder, however many names there are."""

    def __init__(self, names: frozenset[str]) -> None:
        self._names = names
        self._are_among = cache(names.issubset)
        self._all_plain = all(quote(name, errors="replace") == name for name in names)
        self._path_lengths = {len(name) for name in names if "/" in name}
        self._name_lengths: dict[str, set[int]] = {}
        for name in names:
            if "/" not in name:
                self._name_lengths.setdefault(posixpath.splitext(name)[1], set()).add(len(name))
        # However a path is escaped, its line still has the temp folder's name or the start of its extension.
        starts = {re.split(r"[^A-Za-z0-9]", extension[1:])[0] for extension in self._name_lengths}
        signs = [rf"{folder}[/\\%]" for folder in TEMP_FOLDERS] + [rf"\.(?:{'|'.join(sorted(starts))})"] * bool(starts)
        self._signs = [re.compile(sign.encode()) for sign in signs]

    def within(self, document: Document) -> frozenset[str]:
        """The names in a file. A later pass asks about fewer names, so the first answer serves it too."""
        answers = document.parsed(_answers_for)
        if not (asked := next(filter(self._are_among, answers), None)):
            answers[asked := self._names] = frozenset(self._search(self._lines_with_a_sign(document)))
        return answers[asked]

    def _lines_with_a_sign(self, document: Document) -> str:
        data, lines = utf8_bytes(document), set()
        for sign in self._signs:
            end = 0
            while found := sign.search(data, end):
                end = data.find(b"\n", found.end()) + 1 or len(data)
                lines.add(data[data.rfind(b"\n", 0, found.start()) + 1 : end])
        return b"\n".join(lines).decode("utf-8", "replace")

    def _search(self, text: str) -> Iterator[str]:
        if not self._all_plain:
            text = unicodedata.normalize("NFC", unquote(text))
        text = text.replace("\\_", "_").replace("\\\\", "/").replace("\\", "/")
        for folder in TEMP_FOLDERS:
            for start in offsets_of(text, f"{folder}/"):
                yield from self._found(text, [(start, start + length) for length in self._path_lengths])
        for extension, lengths in self._name_lengths.items():
            for end in (start + len(extension) for start in offsets_of(text, extension)):
                yield from self._found(text, [(end - length, end) for length in lengths])

    def _found(self, text: str, places: list[tuple[int, int]]) -> Iterator[str]:
        for start, end in places:
            if (name := text[start:end]) in self._names and not _NAME_GOES_ON.match(text, end):
                before = text[max(start - 2, 0) : start]
                # In `docs/a.txt`, the name belongs to a file in another folder.
                if not re.search(r"[\w-]\Z" if "/" in name else r"[\w-][./]?\Z", before, re.ASCII):
                    yield name


def _answers_for(document: Document) -> dict[frozenset[str], frozenset[str]]:
    return {}


def _spellings(path: str) -> list[str]:
    """Its path, the folders above it inside the temp folder, and its name unless that could be an ordinary word."""
    parts = unicodedata.normalize("NFC", path).split("/")
    paths = ["/".join(parts[:length]) for length in range(2, len(parts) + 1)]
    return [*paths, parts[-1]] if posixpath.splitext(parts[-1])[1] else paths


@fixture
def temp_folder(workspace: Workspace, memory: Memory, hosts: Sequence[Host], now: datetime) -> TempFolder:
    """The workspace's `temp/` and `tmp/`."""
    return TempFolder(workspace, memory, hosts, now)


def trash_path(workspace: Workspace, path: str) -> str:
    """`.trash/<path>`, with a number in any part whose name is taken there, as in `.trash/temp/notes.2.txt`."""
    source, destination = "", ".trash"
    for part in path.split("/"):
        is_folder = posixpath.join(source, part) != path
        stem, extension = posixpath.splitext(part)
        for number in count(1):
            name = part if number == 1 else f"{stem}.{number}{extension}"
            standing = workspace.entries(destination).get(name)
            # A neighbour with the numbered name may be on its way to the same place.
            claimed = number > 1 and name in workspace.entries(source)
            if not claimed and (standing is None or (is_folder and standing == "folder")):
                break
        source, destination = posixpath.join(source, part), f"{destination}/{name}"
    return destination
