"""The names and opening lines of topic files and sub-indexes."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import count
from urllib.parse import unquote

from evolvelint.formats.dates import find_dates
from evolvelint.subjects.agent_files import names_of, projects
from evolvelint.subjects.memory.details import folder_of
from evolvelint.subjects.memory.digest import plain
from evolvelint.subjects.memory.files import can_write, is_searched
from evolvelint.subjects.memory.outline import POINTER_LEAD, Part
from evolvelint.subjects.memory.rewrite import Rewrite
from evolvelint.subjects.memory.subject_words import telling_words

LIST_TITLE = "Earlier topics"
LARGEST_FILE = 60_000
_SLUG_CHARS = 30
_PROVENANCE = "> Moved from "
# Past this many files, a subject that has none yet goes to one file for the quarter of the year.
_MOST_NAMED_FILES = 20
_RELATED_FILE_CHARS = 20_000


class Places:
    """File names. Topics go to a folder of their own if the host searches, and else beside the index."""

    def __init__(self, rewrite: Rewrite) -> None:
        self.rewrite, self.workspace = rewrite, rewrite.memory.workspace
        self._beside = rewrite.is_memory and not is_searched(self.workspace)
        self._folder = rewrite.file.folder if self._beside else rewrite.memory.topics
        self._folder = self._folder if rewrite.is_memory else folder_of(rewrite.file.path)
        self._prefix = ("index_" if rewrite.file.is_index else "topic_") if self._beside else ""
        instructions = names_of(projects(self.workspace._registered_kinds), "instructions")
        self._reserved = {"memory.md", "skill.md", "soul.md", "readme.md", *map(str.lower, instructions)}
        existing = (posixpath.join(self._folder, name) for name in self.workspace.entries(self._folder))
        self._taken = {path.casefold() for path in (*existing, *rewrite.additions)}
        self._numbers: dict[str, Iterator[int]] = {}
        self._continued: set[str] = set()
        self._pointers: dict[Part, list[Part]] = {}

    def slug(self, title: str) -> str:
        """A file name for this title that no host takes for one of its own, even on a file system that ignores case."""
        slug = _slug_of(title)
        return f"{slug}-notes" if f"{slug}.md" in self._reserved else slug

    def path(self, stem: str, number: int = 1) -> str:
        return posixpath.join(self._folder, f"{self._prefix}{stem}{f'-{number}' * (number > 1)}.md")

    def existing(self) -> list[str]:
        """The topic files and sub-indexes of earlier runs."""
        lists = self.existing_lists()
        return [path for path in self._written_by_us() if path not in lists]

    def existing_lists(self) -> list[str]:
        stem = self.path(self.slug(LIST_TITLE)).removesuffix(".md")
        return [path for path in self._written_by_us() if path.startswith(stem)]

    def file_for(self, title: str, size: int) -> str:
        """A file on the same subject if one has room, or else a new one."""
        words, sizes = telling_words(plain(title, 100)), self._sizes
        related = {it: shared for it, own in self._subjects.items() if (shared := _overlap(words, own)) >= 0.5}
        is_crowded = len(sizes) >= _MOST_NAMED_FILES
        room = (LARGEST_FILE if is_crowded else _RELATED_FILE_CHARS) - size
        # Titles that differ only in a number, such as two clients', are two subjects while there are files to spare.
        series = [] if is_crowded else [it for it in related if related[it] == 1 and it != self.path(self.slug(title))]
        if fitting := [it for it in related if sizes[it] <= room and it not in series]:
            path = max(fitting, key=related.__getitem__)
        elif is_crowded:
            today = self.rewrite.today
            title = f"Other topics {today.year} Q{(today.month + 2) // 3}"
            stem = self.path(self.slug(title)).removesuffix(".md")
            path = next((it for it in sizes if it.startswith(stem) and sizes[it] <= room), "") or self._new_file(title)
        else:
            path = self._new_file(title)
            self._subjects[path] = words
        sizes[path] = sizes.get(path, 0) + size
        return path

    @cached_property
    def _sizes(self) -> dict[str, int]:
        """Of each file that can take more text, with what is planned for it."""
        planned, lists = self.rewrite.additions, self.path(self.slug(LIST_TITLE)).removesuffix(".md")
        paths = dict.fromkeys([*self.existing(), *planned])
        own = [it for it in paths if it.startswith(self.path("").removesuffix(".md")) and not it.startswith(lists)]
        sizes = {it: len(self.workspace.read(it).text) + sum(map(len, planned.get(it, ()))) for it in own}
        return {path: size for path, size in sizes.items() if self._is_ours(path)}

    @cached_property
    def _subjects(self) -> dict[str, set[str]]:
        stems = {path: posixpath.basename(path)[len(self._prefix) : -len(".md")] for path in self._sizes}
        return {path: telling_words(stem) for path, stem in stems.items() if not stem.startswith("other-topics")}

    def _new_file(self, title: str) -> str:
        stem = self.slug(title)
        paths = (self.path(stem, number) for number in self._numbers.setdefault(stem, count(1)))
        path = next(path for path in paths if path.casefold() not in self._taken)
        self._taken.add(path.casefold())
        return path

    def list_file(self) -> str:
        paths = (self.path(self.slug(LIST_TITLE), number) for number in count(1))
        path = next(path for path in paths if path.casefold() not in self._taken or self._is_ours(path))
        self._taken.add(path.casefold())
        return path

    def continued(self, home: Part, label: str) -> str | None:
        """The file that an earlier run began for more of the same section, while it has room."""
        lead = f"{POINTER_LEAD}{label}]("
        if home not in self._pointers:
            self._pointers[home] = [part for part in reversed(home.children) if part.kind == "pointer"]
        for part in self._pointers[home]:
            if self.rewrite.text.startswith(lead, part.start):
                target = self.rewrite.text[part.start + len(lead) : part.end].partition(")")[0]
                path = posixpath.normpath(posixpath.join(self.rewrite.file.folder, unquote(target)))
                if posixpath.dirname(path) != self._folder or path in self._continued or not self._is_ours(path):
                    return None
                self._continued.add(path)
                return path if len(self.workspace.read(path).text) < LARGEST_FILE else None
        return None

    def start_list(self, path: str) -> None:
        if not self._is_started(path):
            self.introduce(path, LIST_TITLE, "")

    def _is_started(self, path: str) -> bool:
        return self.workspace.exists(path) or path in self.rewrite.additions

    def introduce(self, path: str, label: str, trail: str) -> None:
        """Say where the text that follows came from."""
        rewrite = self.rewrite
        if self._is_started(path):
            rewrite.add(path, "---")
        elif self._beside:
            import frontmatter

            name = posixpath.basename(path).removesuffix(".md")
            post = frontmatter.Post("", name=name, description=f"{label}, moved from the index", type="reference")
            rewrite.add(path, frontmatter.dumps(post, sort_keys=False, width=1000))
        rewrite.add(path, f"{_PROVENANCE}{rewrite.file.name}{f' ({trail})' * bool(trail)} on {rewrite.today}.")

    def _written_by_us(self) -> list[str]:
        names = (name for name in self.workspace.entries(self._folder) if name.endswith(".md"))
        lead = ("index_", "topic_") if self._beside else ""
        paths = (posixpath.join(self._folder, name) for name in names if name.startswith(lead))
        return [path for path in paths if _PROVENANCE in self.workspace.read(path).text[:1000]]

    def _is_ours(self, path: str) -> bool:
        document = self.workspace.read(path)
        head = "".join(self.rewrite.additions.get(path, ())[:2]) if document.problem else document.text[:1000]
        return _PROVENANCE in head and can_write(self.workspace, path)


def _overlap(some: set[str], others: set[str]) -> float:
    return len(some & others) / max(len(some), len(others), 1)


def _slug_of(title: str) -> str:
    words = re.findall(r"[^\W_]+", plain(title, 100).lower())
    slug = "-".join(words) or f"notes-{date_only(title)}".rstrip("-")
    if len(slug) > _SLUG_CHARS:
        slug = slug[: _SLUG_CHARS + 1].rpartition("-")[0] or slug[:_SLUG_CHARS]
        slug = re.sub(r"(?:-(?:and|for|from|in|of|on|the|to|with))+$", "", slug)
    return slug


def date_only(title: str) -> str:
    return next((str(found.first) for found in find_dates(title)), "")
