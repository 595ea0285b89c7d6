"""Finding skill files, and what the hosts share in placing them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import wraps
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from evolvelint import portable
from evolvelint.engine.workspace import Workspace, contains
from evolvelint.formats.document import Document
from evolvelint.hosts import copies
from evolvelint.hosts.answers import SkillReading
from evolvelint.hosts.base import SkillFate
from evolvelint.hosts.skill_reading import SKILL_FILE

Owner = TypeVar("Owner")
T = TypeVar("T")

# Each skill file under a host's roots, with its fate if where it lies settles that, and None if its content does.
Places = Mapping[str, SkillFate | None]

_DEPTH_BEHIND_A_LINK = 7
_FOLDERS_BEHIND_A_LINK = 2000


def once(function: Callable[[Owner], T]) -> Callable[[Owner], T]:
    """Keep the answer for as long as the host or workspace that it is about lives."""
    answers: WeakKeyDictionary[Any, T] = WeakKeyDictionary()

    @wraps(function)
    def remembered(owner: Owner) -> T:
        if owner not in answers:
            answers[owner] = function(owner)
        return answers[owner]

    return remembered


def is_skill_file(path: str) -> bool:
    """Whether the file is named SKILL.md, in any case."""
    return path[-9:].lower() in ("skill.md", "/skill.md")


def is_link(workspace: Workspace, path: str) -> bool:
    folder, _, name = path.rpartition("/")
    return workspace.entries(folder).get(name) == "link"


def through_link(workspace: Workspace, path: str) -> bool:
    """Whether the file, or a folder on the way to it, is a link."""
    while path:
        path, _, name = path.rpartition("/")
        if workspace.entries(path).get(name) == "link":
            return True
    return False


def real_path(workspace: Workspace, path: str) -> str:
    """Where links lead, relative to the workspace's own real place."""
    real = portable.relpath(portable.realpath(workspace.root / path), portable.realpath(workspace.root))
    return "" if real == "." else real


def covers(workspace: Workspace, path: str) -> bool:
    """Whether the user asked about this file, or all of this folder."""
    return workspace.scope is None or any(contains(named, path) for named in workspace.scope)


@once
def listed_files(workspace: Workspace) -> tuple[str, ...]:
    """The skill files that the user asked about, apart from copies. Linked folders are not entered."""
    found = tuple(filter(is_skill_file, workspace.files()))
    if "agent-home" in workspace.traits or all(path.startswith(installed_prefixes(workspace)) for path in found):
        return found
    return tuple(copies.own_files(workspace, found, in_project="project" in workspace.traits))


@once
def installed_prefixes(workspace: Workspace) -> tuple[str, ...]:
    """How the path of a skill begins that is installed in a project: `skills/` in a host's own folder."""
    projects = (kind for kind in workspace._registered_kinds if "project" in kind.traits)
    return tuple(f"{part}/skills/" for kind in projects for part in kind.parts)


def project_roots(workspace: Workspace, *names: str) -> list[str]:
    """The roots with these names: the project's own, then those of the folders inside it."""
    inner = {
        path[: at + len(name) + 1]
        for path in listed_files(workspace)
        for name in names
        if (at := path.find(f"/{name}/")) > 0
    }
    return [*names, *sorted(root for root in inner if not root.startswith(installed_prefixes(workspace)))]


def files_under(workspace: Workspace, root: str, *, vendored: bool = False) -> list[str]:
    """The skill files under a root that the user asked about, through links too, and the links that lead nowhere."""
    starts = [root] if covers(workspace, root) else [it for it in workspace.scope or () if contains(root, it)]
    found: set[str] = set()
    for start in starts:
        if workspace.is_folder(start):
            found.update(_descend(workspace, start, vendored))
        elif is_skill_file(start):
            found.add(start)
    return sorted(found)


def every_file_under(workspace: Workspace, root: str) -> list[str]:
    """The same, whatever the user asked about: a budget is spent by all of them."""
    return sorted(_descend(workspace, root, vendored=True))


def _descend(workspace: Workspace, start: str, vendored: bool) -> Iterator[str]:
    # A link may lead anywhere, even back here, so only so much is searched behind links.
    pending: list[tuple[str, int | None, bool]] = [(start, None, False)]
    linked = 0
    while pending:
        folder, left, in_skill = pending.pop()
        entries = workspace.entries(folder)
        in_skill = in_skill or (SKILL_FILE in entries and folder != start)
        if "pyvenv.cfg" in entries and SKILL_FILE not in entries:
            continue
        dangling = []
        for name, kind in entries.items():
            path = f"{folder}/{name}"
            if kind != "folder" and len(name) == len(SKILL_FILE) and name.lower() == "skill.md":
                yield path
            elif kind == "file" or name == ".git" or (name == "node_modules" and not vendored):
                continue
            elif kind == "folder" and left is None:
                pending.append((path, None, in_skill))
            elif not workspace.is_folder(path):
                if kind == "link" and not in_skill and not workspace.stat(path) and not name.endswith(".md"):
                    dangling.append(path)
            elif left != 0 and (left is None or linked < _FOLDERS_BEHIND_A_LINK) and not _loops(workspace, path):
                linked += left is not None
                pending.append((path, (left or _DEPTH_BEHIND_A_LINK) - 1, in_skill))
        if dangling and (folder == start or not _holds_a_program(entries)):
            yield from dangling


def _holds_a_program(entries: Mapping[str, str]) -> bool:
    """A group of skills may have a README, but no other file."""
    return any(kind == "file" and not name.endswith(".md") and name[0] != "." for name, kind in entries.items())


def _loops(workspace: Workspace, path: str) -> bool:
    if not is_link(workspace, path):
        return False
    target = portable.realpath(workspace.root / path)
    return any(portable.realpath(above) == target for above in (workspace.root / path).parents)


def folders_between(root: str, path: str) -> list[str]:
    """The folders below `root` that lead to the file at `path`, outermost first."""
    names = path[len(root) + 1 :].split("/")[:-1]
    return ["/".join([root, *names[:count]]) for count in range(1, len(names) + 1)]


def ignored(path: str, cause: str, reason: str) -> SkillFate:
    return SkillFate(path, "ignored", reason=reason, cause=cause)


def misnamed(path: str) -> SkillFate | None:
    """The fate of an entry that is not a SKILL.md to a host that goes by the exact name."""
    name = path.rpartition("/")[2]
    if name == SKILL_FILE:
        return None
    if is_skill_file(path):
        return ignored(path, "file-name", f'the file is named "{name}", not "{SKILL_FILE}"')
    return SkillFate(path, "dropped", reason="it is a link to nothing", cause="dangling")


def in_hidden_folder(root: str, path: str) -> SkillFate | None:
    return ignored(path, "hidden", "a folder's name starts with a dot") if "/." in path[len(root) :] else None


def too_deep(root: str, path: str, limit: int) -> SkillFate | None:
    depth = path.count("/", len(root) + 1)
    if depth <= limit:
        return None
    return ignored(path, "too-deep", f'it lies {depth} folders below "{root}", and the search ends at {limit}')


def fates(workspace: Workspace, places: Places, read: Callable[[Document], SkillReading]) -> list[SkillFate]:
    """Each placed file's fate and, in a collection, that of every other skill by its content."""
    found = [fate or read(workspace.read(path)).fate(path) for path, fate in places.items()]
    if "collection" in workspace.kinds:
        loose = [path for path in collected_files(workspace) if path not in places]
        found += [misnamed(path) or read(workspace.read(path)).fate(path) for path in loose]
    return found


@once
def collected_files(workspace: Workspace) -> Sequence[str]:
    """A collection's skills: every SKILL.md, and each file of that name in another case that is evidently one.

    Those under a project's own roots are installed already, and are no part of it unless the user names the hosts.
    """
    is_project = "project" in workspace.traits and not workspace.hosts_named
    installed = installed_prefixes(workspace) if is_project else ()
    loose = (path for path in listed_files(workspace) if not path.startswith(installed))
    return [path for path in loose if path.endswith(SKILL_FILE) or _is_meant_as_skill(workspace, path)]


def _is_meant_as_skill(workspace: Workspace, path: str) -> bool:
    folders = [path[:at] for at, character in enumerate(path) if character == "/"]
    if any(SKILL_FILE in workspace.entries(folder) for folder in ("", *folders)):
        return False
    return path.split("/")[-3:-2] == ["skills"] or "\ndescription:" in workspace.read(path).text[:2000]
