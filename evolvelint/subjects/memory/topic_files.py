"""The names and opening lines of topic files and sub-indexes."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from itertools import count
from urllib.parse import unquote

from evolvelint.formats.dates import find_dates
from evolvelint.subjects.agent_files import names_of, projects
from evolvelint.subjects.memory.digest import plain
from evolvelint.subjects.memory.files import can_write, is_searched
from evolvelint.subjects.memory.outline import POINTER_LEAD, Part
from evolvelint.subjects.memory.rewrite import Rewrite

LIST_TITLE = "Earlier topics"
LARGEST_FILE = 60_000
_SLUG_CHARS = 30
_PROVENANCE = "> Moved from "


class Places:
    """File names. Topics go to a folder of their own if the host searches, and else beside the index."""

    def __init__(self, rewrite: Rewrite) -> None:
        self.rewrite, self.workspace = rewrite, rewrite.memory.workspace
        self._beside = not is_searched(self.workspace)
        self._folder = rewrite.file.folder if self._beside else rewrite.memory.topics
        self._prefix = ("index_" if rewrite.file.is_index else "topic_") if self._beside else ""
        instructions = names_of(projects(self.workspace._registered_kinds), "instructions")
        self._reserved = {"memory.md", "skill.md", "soul.md", "readme.md", *map(str.lower, instructions)}
        existing = (posixpath.join(self._folder, name) for name in self.workspace.entries(self._folder))
        self._taken = {path.casefold() for path in (*existing, *rewrite.additions)}
        self._numbers: dict[str, Iterator[int]] = {}
        self._continued: set[str] = set()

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

    def new_file(self, title: str) -> str:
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
        for part in reversed(home.children):
            if part.kind == "pointer" and self.rewrite.text.startswith(lead, part.start):
                target = self.rewrite.text[part.start + len(lead) : part.end].partition(")")[0]
                path = posixpath.normpath(posixpath.join(self.rewrite.file.folder, unquote(target)))
                if posixpath.dirname(path) != self._folder or path in self._continued or not self._is_ours(path):
                    return None
                self._continued.add(path)
                return path if len(self.workspace.read(path).text) < LARGEST_FILE else None
        return None

    def start_file(self, path: str, label: str, trail: str) -> None:
        rewrite = self.rewrite
        if self.workspace.exists(path) or path in rewrite.additions:
            return
        if self._beside:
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


def _slug_of(title: str) -> str:
    words = re.findall(r"[^\W_]+", plain(title, 100).lower())
    slug = "-".join(words) or f"notes-{date_only(title)}".rstrip("-")
    if len(slug) > _SLUG_CHARS:
        slug = slug[: _SLUG_CHARS + 1].rpartition("-")[0] or slug[:_SLUG_CHARS]
        slug = re.sub(r"(?:-(?:and|for|from|in|of|on|the|to|with))+$", "", slug)
    return slug


def date_only(title: str) -> str:
    return next((str(found.first) for found in find_dates(title)), "")
