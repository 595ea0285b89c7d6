"""Which files are memory, and what each one is."""

from __future__ import annotations

import os
import posixpath
import stat
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property
from itertools import count, takewhile
from typing import TYPE_CHECKING, Any, Literal

from evolvelint.engine.declarations import fixture
from evolvelint.engine.workspace import Workspace, contains
from evolvelint.formats import dates
from evolvelint.formats import markdown as formats_markdown
from evolvelint.formats.document import Document
from evolvelint.formats.dreaming_marks import MARKER_NAMESPACE
from evolvelint.model import Span
from evolvelint.subjects.agent_files import names_of, projects
from evolvelint.subjects.applies import has_memory
from evolvelint.subjects.memory import entries, references

if TYPE_CHECKING:
    from evolvelint.formats.frontmatter import Frontmatter
    from evolvelint.formats.markdown import Markdown
    from evolvelint.subjects.memory.entries import Entry, Marker
    from evolvelint.subjects.memory.references import Reference, Resolution

__all__ = ["Memory", "MemoryFile"]

Kind = Literal["main", "daily", "typed", "note", "archive", "data"]

TYPES = ("user", "feedback", "project", "reference")
# Our own records, and what OpenClaw's dreaming writes for itself.
NOT_MEMORY = ("backups", "evolution", "dreaming")
_SUFFIXES = ("", "-2", "-3")
_ARCHIVES = tuple(f"archive{suffix}" for suffix in _SUFFIXES)
_NOT_TOPICS = ("README.md", "LICENSE.md", "CHANGELOG.md", "SKILL.md")


class MemoryFile:
    """One memory file.

    `kind` is "main" for a MEMORY.md that a host loads or that indexes `memory/`; "daily" for a dated note directly
    in `memory/` or in `memory/daily/`; "typed" for one in a typed folder, or beside the index where nothing searches;
    "archive" for what the archive holds; "data" for JSON and JSONL; and "note" for any other Markdown.
    """

    def __init__(self, memory: Memory, path: str, kind: Kind) -> None:
        self.memory = memory
        self.path = path
        self.kind = kind
        self.folder, _, self.name = path.rpartition("/")

    def __repr__(self) -> str:
        return f"MemoryFile({self.path!r}, {self.kind!r})"

    @property
    def span(self) -> Span:
        return Span(self.path)

    @property
    def document(self) -> Document:
        return self.memory.workspace.read(self.path)

    @property
    def frontmatter(self) -> Frontmatter:
        return self.document.frontmatter

    @property
    def markdown(self) -> Markdown:
        return self.document.parsed(formats_markdown.parse_markdown)

    @property
    def day(self) -> date | None:
        """The date in the file's name."""
        return dates.date_in_name(self.name)

    @property
    def folder_type(self) -> str | None:
        """The type that its folder gives it, as for `memory/feedback/tone.md`."""
        top, inside, _ = self.memory.inside(self.path).partition("/")
        return top if inside and top in TYPES else None

    @property
    def is_about_folder(self) -> bool:
        """Whether it is a README, an index or the list of tasks, rather than a memory."""
        return self.name.lower() in ("readme.md", "index.md", "memory.md", "todos.md")

    @property
    def type(self) -> str | None:
        """The type that its frontmatter states."""
        return stated if isinstance(stated := self.field("type"), str) else None

    def field(self, key: str) -> Any:
        """A frontmatter value, at the top level or under `metadata`; None if it is absent, blank or unreadable."""
        return self.document.parsed(_fields).get(key)

    def field_span(self, key: str) -> Span:
        return self.frontmatter.span(*([key] if key in self.frontmatter else ["metadata", key]))

    @property
    def entries(self) -> Sequence[Entry]:
        """Its sections and list items, in order of position."""
        return self.document.parsed(entries.entries_of)

    def entries_at(self, offset: int) -> list[Entry]:
        """The entries around a character, innermost first."""
        return entries.around(self.entries, offset)

    @property
    def markers(self) -> Sequence[Marker]:
        """The comments by which OpenClaw's dreaming knows its own text."""
        return entries.markers_of(self.markdown) if MARKER_NAMESPACE in self.document.text else ()

    @property
    def references(self) -> Sequence[Reference]:
        """Its links, wikilinks and backticked paths, in order of position."""
        return self.document.parsed(references.references_of)

    def resolve(self, reference: Reference) -> Resolution:
        return references.resolve(self, reference)

    @property
    def is_index(self) -> bool:
        """Whether it is mostly pointers to other Markdown files, rather than prose."""
        if self.kind == "data" or not (".md" in self.document.text or "[[" in self.document.text):
            return False
        return self.document.parsed(references.is_index)


class Memory:
    """A workspace's memory. `folder` is "memory", or "" where the workspace is itself a memory folder."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        in_project = "project" in workspace.traits and "memory" in workspace.entries()
        self.folder = "" if "memory-folder" in workspace.traits and not in_project else "memory"
        self._exists = has_memory(workspace)
        self._is_searched = is_searched(workspace)
        self._prefix = self.path("")

    @cached_property
    def archive(self) -> str:
        return writable_folder(self, "archive")

    @cached_property
    def topics(self) -> str:
        return writable_folder(self, "topics")

    @cached_property
    def backups(self) -> str:
        return writable_folder(self, "backups")

    def path(self, name: str) -> str:
        """The workspace path of a name in the memory folder."""
        return posixpath.join(self.folder, name)

    def inside(self, path: str) -> str:
        """The reverse of `path`."""
        return path.removeprefix(self._prefix)

    def unused_path(self, stem: str, joint: str = "_") -> str:
        """`stem.md` or, if that is taken, the first free one of `stem_2.md`, `stem_3.md` and so on."""
        return next(path for path in numbered(stem, joint) if not self.workspace.exists(path))

    def file(self, path: str) -> MemoryFile | None:
        """The memory file at this path, judged by the path alone; None if memory is not kept there."""
        kind = self._kind(path) if self._exists else None
        return MemoryFile(self, path, kind) if kind else None

    @cached_property
    def mains(self) -> Sequence[MemoryFile]:
        """MEMORY.md and `memory/MEMORY.md`, those that exist."""
        paths = dict.fromkeys(["MEMORY.md", self.path("MEMORY.md")])
        return self._files([path for path in paths if self.workspace.is_file(path)])

    @cached_property
    def files(self) -> Sequence[MemoryFile]:
        """Every memory file, whatever the user asked about."""
        return self._listed(self.workspace.walk(self.folder)) if self._exists else ()

    @cached_property
    def asked_about(self) -> Sequence[MemoryFile]:
        """The Markdown files that the user asked about. A link is left to the file that it leads to."""
        workspace = self.workspace
        whole = workspace.scope is None or not self._exists
        files = self.files if whole else self._listed(workspace.files(self.folder))
        markdown = (file for file in files if file.kind != "data")
        return [file for file in markdown if workspace.in_scope(file.path) and is_regular(workspace, file.path)]

    @property
    def is_asked_whole(self) -> bool:
        """Whether the user asked about all of it, rather than some files."""
        return self.workspace.scope is None or self.folder in self.workspace.scope

    @cached_property
    def typed_layout(self) -> bool:
        """Whether memories are kept in `user/`, `feedback/`, `project/` and `reference/`."""
        every = [name for name, kind in self.workspace.entries(self.folder).items() if kind == "folder"]
        folders = [name for name in TYPES if name in every]
        if len(folders) != 1:
            return bool(folders)
        # A lone `project/` or `reference/` is often just a folder. So is a `feedback/` of JSON files, or among many.
        others = [it for it in every if not it.startswith((".", "archive", "topics", "backups", "palace", *folders))]
        is_telling = folders[0] in TYPES[:2] and len(others) < 3
        files = self._files(self.workspace.walk(self.path(folders[0])))
        return any(file.kind != "data" and (is_telling or file.type) for file in files)

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        """Every path in the workspace under its case-folded file name.

        A run on single files may not walk the whole tree, and knows only the root and the memory folder.
        """
        workspace = self.workspace
        near = [name for name, kind in workspace.entries().items() if kind != "folder" and self.folder]
        found: dict[str, list[str]] = {}
        backups = self.backups + "/"
        for path in workspace.walk() if self.is_asked_whole else (*near, *workspace.walk(self.folder)):
            if not path.startswith(backups):
                found.setdefault(path.rpartition("/")[2].casefold(), []).append(path)
        return found

    @cached_property
    def by_wiki_name(self) -> dict[str, list[str]]:
        """Memory files under what a wikilink may call them: the file's stem, or the `name` in its frontmatter."""
        found: dict[str, list[str]] = {}
        for file in self.files:
            stated = file.field("name") if file.kind == "typed" else None
            for key in {references.wiki_key(file.name), references.wiki_key(str(stated or file.name))}:
                found.setdefault(key, []).append(file.path)
        return found

    @cached_property
    def _not_topics(self) -> set[str]:
        return {*_NOT_TOPICS, *names_of(projects(self.workspace._registered_kinds), "instructions")}

    def _listed(self, paths: Sequence[str]) -> list[MemoryFile]:
        outside = [main for main in self.mains if not contains(self.folder, main.path)]
        return [*outside, *self._files(paths)]

    def _files(self, paths: Sequence[str]) -> list[MemoryFile]:
        return [file for path in paths if (file := self.file(path))]

    def _kind(self, path: str) -> Kind | None:
        if path == "MEMORY.md":
            return "main"
        *folders, name = self.inside(path).split("/")
        top = folders[0] if folders else ""
        if not path.startswith(self._prefix) or top in NOT_MEMORY or "/." in "/" + path:
            return None
        if not self.folder and (top in ("skills", "memory") or name in self._not_topics):
            return None
        if not name.endswith(".md"):
            return "data" if name.endswith((".json", ".jsonl")) and self.folder and top not in _ARCHIVES else None
        return self._markdown_kind(folders, name)

    def _markdown_kind(self, folders: list[str], name: str) -> Kind:
        if folders and folders[0] in _ARCHIVES:
            return "archive"
        if name == "MEMORY.md" and not folders:
            return "main"
        if folders and folders[0] in TYPES:
            return "note" if name.lower() in ("readme.md", "memory.md", "index.md", "template.md") else "typed"
        if not self._is_searched and not folders and name not in self._not_topics and not name[:4].isdigit():
            return "note" if name == "todos.md" else "typed"
        return "daily" if folders in ([], ["daily"]) and dates.date_in_name(name) else "note"


def is_searched(workspace: Workspace) -> bool:
    """Whether the agent finds its notes by searching `memory/`. Otherwise it reads only what the index links to."""
    return "agent-home" in workspace.traits


def numbered(stem: str, joint: str = "_") -> Iterator[str]:
    return (f"{stem}{joint}{number}.md" if number > 1 else f"{stem}.md" for number in count(1))


def own_folders(memory: Memory, name: str) -> list[str]:
    """Where the "archive", "topics" or "backups" may be. The last is for when `memory/` itself cannot be written."""
    return [*(memory.path(name + suffix) for suffix in _SUFFIXES), f"memory-{name}"]


def writable_folder(memory: Memory, name: str, file: str = "new") -> str:
    """The first of `own_folders` that can take this file."""
    folders = own_folders(memory, name)
    return next((it for it in folders if can_write(memory.workspace, f"{it}/{file}")), folders[0])


def writable_file(workspace: Workspace, paths: Iterator[str]) -> str:
    """The first of these that is free, or that text can be added to."""
    return next(
        path
        for path in paths
        if not workspace.exists(path)
        or (_is_writable(workspace, path, stat.S_IFREG) and not workspace.read(path).problem)
    )


def can_write(workspace: Workspace, path: str) -> bool:
    """Whether a fix may write this file: no link or file is in the way, and nothing is read-only."""
    parts = path.split("/")
    above = ["/".join(parts[:end]) for end in range(1, len(parts))]
    folders = list(takewhile(workspace.exists, above))
    statuses = (workspace.stat(folder, follow=False) for folder in folders)
    if not all(status and stat.S_ISDIR(status.st_mode) for status in statuses):
        return False
    if folders and not _is_writable(workspace, folders[-1], stat.S_IFDIR):
        return False
    return not workspace.exists(path) or _is_writable(workspace, path, stat.S_IFREG)


def _is_writable(workspace: Workspace, path: str, kind: int) -> bool:
    status, place = workspace.stat(path, follow=False), workspace.root / path
    if not status or stat.S_IFMT(status.st_mode) != kind or (kind == stat.S_IFREG and status.st_nlink > 1):
        return False
    return bool(status.st_mode & 0o222) and (os.access(place, os.W_OK) or not os.path.lexists(place))


def is_regular(workspace: Workspace, path: str) -> bool:
    """Whether a file stands at `path` itself, and not a link."""
    folder, _, name = path.rpartition("/")
    return workspace.entries(folder).get(name) == "file"


def _fields(document: Document) -> dict[str, Any]:
    if not document.text.startswith("---") or document.frontmatter.state != "ok":
        return {}
    top = document.frontmatter.tree.value or {}
    nested = top["metadata"] if isinstance(top.get("metadata"), dict) else {}
    return {key: value for key, value in (*nested.items(), *top.items()) if value is not None and str(value).strip()}


@fixture
def memory(workspace: Workspace) -> Memory:
    """The workspace's memory as a whole."""
    return Memory(workspace)


@fixture(each=True)
def memory_file(memory: Memory) -> Iterator[MemoryFile]:
    """Each Markdown memory file that the user asked about."""
    yield from memory.asked_about
