"""One skill file, and which files are skills."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from evolvelint.engine.declarations import fixture
from evolvelint.engine.workspace import Workspace, contains
from evolvelint.formats.document import Document
from evolvelint.formats.frontmatter import Frontmatter
from evolvelint.hosts.answers import SkillReading
from evolvelint.hosts.base import Host
from evolvelint.hosts.layouts import plugin_hosts
from evolvelint.hosts.skill_files import collected_files, installed_prefixes, listed_files, real_path, through_link
from evolvelint.hosts.skill_models import places_of, reading_of
from evolvelint.hosts.skill_reading import SKILL_FILE, folder_name
from evolvelint.model import Span, UsageError
from evolvelint.subjects.skills.put_away import put_away_in

__all__ = ["Skill"]


class Skill:
    """A SKILL.md and the folder that holds it. `hosts` are the targeted hosts that it is judged for."""

    __slots__ = ("_document", "_losses", "_workspace", "folder", "hosts", "path")

    def __init__(self, workspace: Workspace, path: str, hosts: Sequence[Host] = ()) -> None:
        self._workspace = workspace
        self._document: Document | None = None
        self._losses: Any = None
        self.path = path
        self.folder = path.rpartition("/")[0]
        self.hosts = hosts

    def __repr__(self) -> str:
        return f"Skill({self.path!r})"

    @property
    def document(self) -> Document:
        if self._document is None:
            self._document = self._workspace.read(self.path)
        return self._document

    @property
    def frontmatter(self) -> Frontmatter:
        return self.document.frontmatter

    @property
    def folder_name(self) -> str:
        return folder_name(self._workspace, self.path)

    @property
    def name(self) -> str:
        """The `name` in the frontmatter, or else the folder's."""
        return self._text("name") or self.folder_name

    @property
    def description(self) -> str:
        """The `description`, if the frontmatter is valid and has one that is text; else empty."""
        return self._text("description")

    @property
    def body(self) -> str:
        """The text after the frontmatter."""
        return self.document.text[self.frontmatter.body_start :]

    @property
    def span(self) -> Span:
        return Span(self.path)

    @property
    def subject(self) -> str:
        return self.name

    def as_read_by(self, host: Host | str) -> SkillReading:
        """The frontmatter as a host parses it, and what that host loses. A host that is named need not be targeted."""
        if not (model := self._workspace._host(host) if isinstance(host, str) else host):
            raise UsageError(f"there is no host '{host}'")
        return reading_of(model, self.document)

    def _text(self, key: str) -> str:
        frontmatter = self.frontmatter
        value = frontmatter.get(key) if frontmatter.state == "ok" else None
        return value.strip() if isinstance(value, str) else ""


@fixture(each=True)
def skill(workspace: Workspace, hosts: Sequence[Host]) -> Iterator[Skill]:
    """Each skill file that a targeted host reads, once however many links lead to it."""
    readers: dict[str, list[Host]] = {}
    for host in hosts:
        for path, fate in places_of(host).items():
            # A skill that is only crowded out is one deleted neighbour away from being read.
            readers.setdefault(path, []).extend([host] if not fate or fate.cause == "count" else [])
    for path in _for_every_host(workspace, readers):
        packaged_for = set() if workspace.hosts_named else plugin_hosts(workspace, path)
        own = [host for host in hosts if host.name in packaged_for or host in readers.get(path, ())]
        readers[path] = own if packaged_for and own else list(hosts)
    judged = {path: found for path, found in sorted(readers.items()) if found and not _is_left_alone(workspace, path)}
    return _distinct(workspace, judged)


def _is_left_alone(workspace: Workspace, path: str) -> bool:
    """A skill that was put away loses nothing by a fault, so it is judged only if the user names it."""
    folder = put_away_in(workspace, path)
    return bool(folder and not any(contains(folder, named) for named in workspace.scope or ()))


def _distinct(workspace: Workspace, readers: dict[str, list[Host]]) -> Iterator[Skill]:
    """A file reached through links goes by its own path, where a fix can be made, or else by the first link's."""
    chosen: dict[str, str] = {}
    for path in [path for path in readers if through_link(workspace, path) and workspace.is_file(path)]:
        real = real_path(workspace, path)
        is_own = real.endswith(SKILL_FILE) and not real.startswith("../") and workspace.in_scope(real)
        if (kept := chosen.setdefault(real, real if is_own else path)) != path:
            readers[kept] = list(dict.fromkeys([*readers.get(kept, ()), *readers.pop(path)]))
    return (Skill(workspace, path, found) for path, found in sorted(readers.items()))


def _for_every_host(workspace: Workspace, placed: dict[str, list[Host]]) -> list[str]:
    """The skills that are judged by content alone: a collection's, a named host's, and those that the user named."""
    if "collection" in workspace.kinds:
        takes_lower_case = any(host.takes_lower_case for host in workspace._targeted_hosts())
        return [path for path in collected_files(workspace) if path.endswith(SKILL_FILE) or takes_lower_case]
    named = workspace.scope or ()
    found = [path for path, hosts in placed.items() if hosts and workspace.hosts_named]
    for path in listed_files(workspace) if named or workspace.hosts_named else ():
        if path not in placed:
            foreign = (
                workspace.hosts_named
                and path.startswith(("skills/", *installed_prefixes(workspace)))
                and "/." not in path
            )
            wanted = foreign or any(contains(folder, path) for folder in named)
        else:
            wanted = not placed[path] and path in named
        found += [path] if wanted and path.endswith(SKILL_FILE) else []
    return found
