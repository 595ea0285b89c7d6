"""Things that look installed and are not: a flat skill, a link that became text, and a file in the wrong folder."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from evolvelint.engine import git
from evolvelint.engine.workspace import Workspace
from evolvelint.hosts import entries
from evolvelint.hosts.answers import Fault, Load, Repair
from evolvelint.hosts.base import Host
from evolvelint.hosts.skill_files import is_skill_file
from evolvelint.hosts.skill_reading import SKILL_FILE
from evolvelint.hosts.surroundings import is_outside, view_of
from evolvelint.model import Edit, Move, Span

_LONGEST_LINK = 300
_DESCRIBED = r"---[ \t]*\r?\n(?:(?!---).*\n){0,40}?description:"


def has_a_description(workspace: Workspace, path: str) -> bool:
    return bool(re.match(_DESCRIBED, view_of(workspace, path).read(path).text))


def in_skill_roots(host: Host, roots: Iterable[str]) -> Iterator[entries.Entry]:
    """Skills that lack a folder of their own, or a SKILL.md in it, and links to skills that became text."""
    workspace = host.workspace
    for root in roots:
        view = view_of(workspace, root)
        listed = view.entries(root)
        if not listed:
            yield from links_as_text(workspace, "skill", [root])
        paths = {f"{root}/{name}": kind for name, kind in listed.items() if not name.startswith(".")}
        for path in filter(workspace._reaches_into, paths):
            if paths[path] == "folder":
                yield from _without_skill_file(workspace, path)
            elif links := list(links_as_text(workspace, "skill", [path])):
                yield from links
            elif _is_flat_skill(host, path, is_alone="folder" not in paths.values()):
                reason = f"a skill is a folder with a {SKILL_FILE}, and this is a single file"
                yield _unread(host.workspace, "skill", path, f"{path[:-3]}/{SKILL_FILE}", reason, _is_named(host, path))


def _is_flat_skill(host: Host, path: str, *, is_alone: bool) -> bool:
    """Without a description it may be material that skills share, or a page that the instructions send the agent to."""
    workspace = host.workspace
    if not path.endswith(".md") or is_skill_file(path) or not entries.is_asked_about(workspace, path):
        return False
    if entries.is_documentation(path) or view_of(workspace, path).exists(f"{path[:-3]}/{SKILL_FILE}"):
        return False
    if has_a_description(workspace, path):
        return True
    return is_alone and "project" in workspace.traits and not _is_named(host, path)


def _is_named(host: Host, path: str) -> bool:
    return any(posixpath.basename(path) in host.workspace.read(fate.path).text for fate in host.files())


def _without_skill_file(workspace: Workspace, folder: str) -> Iterator[entries.Entry]:
    names = view_of(workspace, folder).entries(folder)
    if SKILL_FILE in names or any(map(is_skill_file, names)):
        return
    likely = rf"(?i)(?:{re.escape(posixpath.basename(folder))}|skills?|readme|index|.*[._-]skill)\.md(?:\.txt|\.md)?"
    paths = (f"{folder}/{name}" for name in names if re.fullmatch(likely, name))
    if path := next((it for it in paths if has_a_description(workspace, it)), None):
        yield _unread(workspace, "skill", path, f"{folder}/{SKILL_FILE}", f"its folder has no {SKILL_FILE}")


def links_as_text(
    workspace: Workspace, kind: str, paths: Iterable[str], importing: Sequence[str] = ()
) -> Iterator[entries.Entry]:
    """Where links are switched off, as is usual on Windows, git writes a link's target into a plain file.

    A file with one of the names in `importing` can import its target with `@`.
    """
    for path in paths:
        if entries.is_asked_about(workspace, path) and (target := _link_text(workspace, path)):
            reason = f'it is a link that was checked out as text, and holds only "{target}"'
            advice = "switch on `core.symlinks` in git and check the file out again, or put a copy in its place"
            repair = _as_import(workspace, path, target) if posixpath.basename(path) in importing else None
            fault = Fault(kind, Span(path), "get nothing from this file", reason, "link-as-text", proposal=advice)
            load = Load("stray file", path, "ignored", reason, cause="link-as-text")
            yield entries.Entry(load, [fault._replace(repair=repair)])


def _as_import(workspace: Workspace, path: str, target: str) -> Repair | None:
    """None while git takes the file for a link: the edit would be committed as a link to nothing."""
    imported, document = posixpath.normpath(posixpath.join(posixpath.dirname(path), target)), workspace.read(path)
    if is_outside(path) or is_outside(imported) or " " in target or not workspace.is_file(imported):
        return None
    repository = git.Git(workspace.root)
    staged = repository.run("ls-files", "--stage", "--", f":(literal){path}") if repository.available else b""
    if staged is None or staged.startswith(b"120000") or document.problem:
        return None
    at = document.text.find(target)
    return Repair(1, f"import {target} with `@`", (Edit(path, at, at, "@"),))


def _link_text(workspace: Workspace, path: str) -> str | None:
    view = view_of(workspace, path)
    if not (status := view.stat(path)) or status.st_size > _LONGEST_LINK or not view.is_file(path):
        return None
    text = view.read(path).text.strip()
    if not re.fullmatch(r"[\w.][\w./ -]*", text) or not text.strip("./"):
        return None
    target = posixpath.normpath(posixpath.join(posixpath.dirname(path), text))
    return text if target != path and view.exists(target) else None


def in_wrong_folders(
    workspace: Workspace, parent: str, folders: Mapping[str, tuple[str, str]], suffixes: Sequence[str] = (".md",)
) -> Iterator[entries.Entry]:
    """`folders` maps a folder under `parent` that the host never reads to the kind it holds and the right folder."""
    for name in folders.keys() & view_of(workspace, parent).entries(parent).keys():
        kind, right = folders[name]
        wrong, right = f"{parent}/{name}", posixpath.normpath(f"{parent}/{right}")
        view = view_of(workspace, wrong)
        if view.entries(parent)[name] != "folder" or _is_same_folder(view, wrong, right):
            continue
        paths = entries.files_below(workspace, wrong)
        for path in paths:
            is_one = is_skill_file(path) if kind == "skill" else path.endswith(tuple(suffixes))
            if kind == "subagent" and posixpath.dirname(path) != wrong and path.endswith(".md"):
                is_one = has_a_description(workspace, path)  # deeper down lie the notes that subagents share
            if is_one and (kind == "skill" or not entries.is_documentation(path)):
                folder = posixpath.dirname(path)
                own = [it for it in paths if it.startswith(f"{folder}/")] if kind == "skill" else [path]
                moves = [Move(it, right + it[len(wrong) :]) for it in own]
                if not view.exists(destination := right + path[len(wrong) :]):
                    yield _unread(
                        workspace, kind, path, destination, f"it looks in {right}, not in {wrong}", moves=moves
                    )


def _is_same_folder(view: Workspace, one: str, other: str) -> bool:
    first, second = view.stat(one), view.stat(other)
    return bool(first and second and first.st_ino and first.st_ino == second.st_ino)


def misnamed(workspace: Workspace, kind: str, path: str, right: str | None, reason: str) -> Iterator[entries.Entry]:
    """A file that would load as `right`, or in another form if that is None. A source of that file is no fault."""
    if not (right and view_of(workspace, right).exists(right)):
        yield _unread(workspace, kind, path, right, reason)


def _unread(
    workspace: Workspace,
    kind: str,
    path: str,
    right: str | None,
    reason: str,
    is_pointed_to: bool = False,
    moves: Sequence[Move] = (),
) -> entries.Entry:
    document, repair = view_of(workspace, path).read(path), None
    if right:
        # In another folder, its relative links would lead elsewhere.
        has_links = path.count("/") != right.count("/") and re.search(r"\]\((?!\w+:|#)", document.text)
        level = 2 if is_pointed_to or has_links or entries.grants(document) else 1
        repair = Repair(level, f"move it to {right}", tuple(moves) or (Move(path, right),))
    fault = Fault(kind, Span(path), f"skip this {kind}", reason, "misplaced", "warning", repair=repair)
    return entries.Entry(Load("stray file", path, "ignored", reason, cause="misplaced"), [fault])
