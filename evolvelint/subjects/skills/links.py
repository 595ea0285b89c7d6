"""A skill's relative links."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from evolvelint.engine.workspace import Workspace
from evolvelint.formats import markdown
from evolvelint.hosts.skill_files import is_link, real_path
from evolvelint.subjects.skills.skill import Skill

__all__ = ["broken_links"]

# Everything that might be a destination, so that Markdown is parsed only when one of them leads nowhere.
_CANDIDATE = r"\](?:\(\s*+|:[ \t]*+(?=\S++[ \t]*+(?:[\"'\r\n]|$)))(?!https?:|#)(<[^>\n]*+>|[^\s)]{1,500}+)"
_NOT_A_FILE = r"(?i)^(?:[a-z][a-z0-9+.-]*:|[/~#@]|www\.)|[{}<>$*|\[\]\\]|\.\.\.|…|(?:^|/)(?:path/to|your[-_]|xxx|yyyy)"
_STAND_INS = (
    r"(?i)(url|link|path|file|filename|image|img|foo|bar|example)\d?\.\w+|[\w.-]+\.(com|org|net|io|ai|dev|cn)(/.*)?"
)


class BrokenLink(NamedTuple):
    """`text[start:end]` is the destination. `twin` is how to write the one file that differs by case alone."""

    target: str
    start: int
    end: int
    twin: str | None


def broken_links(skill: Skill) -> Iterator[BrokenLink]:
    """Each missing file that the body links to, outside code and placeholders."""
    workspace, text = skill._workspace, skill.document.text
    if "](" not in text and "]:" not in text:
        return
    candidates = {found.strip("<>") for found in re.compile(_CANDIDATE).findall(text, skill.frontmatter.body_start)}
    if not candidates:
        return
    folder = skill.folder
    if is_link(workspace, skill.path):
        folder = real_path(workspace, skill.path).rpartition("/")[0]
    if not any(_missing(workspace, folder, target) for target in candidates):
        return
    for link in markdown.parse_opening(skill.document).links:
        if path := _missing(workspace, folder, link.target):
            written = text[link.target_start : link.target_end]
            yield BrokenLink(path, link.target_start, link.target_end, _respelt(workspace, folder, path, written))


def _missing(workspace: Workspace, folder: str, target: str) -> str | None:
    """The path that a destination names, if it is a file that should be there and is not."""
    path = target.partition("#")[0].partition("?")[0]
    if not path or _is_there(workspace, folder, path) or re.search(_NOT_A_FILE, path) or re.fullmatch(_STAND_INS, path):
        return None
    if "%" in path:
        from urllib.parse import unquote

        if _is_there(workspace, folder, path := unquote(path)):
            return None
    # A bare word is a placeholder, and what lies outside the workspace is not ours to judge.
    is_path = re.search(r"/|\.[A-Za-z]\w{0,7}$", path)
    is_inside = not posixpath.normpath(posixpath.join(folder, path)).startswith("..")
    return path if is_path and is_inside and not _is_there(workspace, "", path) else None


def _is_there(workspace: Workspace, folder: str, path: str) -> bool:
    """By listing, because a case-insensitive disk would find what another machine will not."""
    for name in path.split("/"):
        if name not in ("", ".", "..") and name not in workspace.entries(folder):
            return False
        folder = _step(folder, name)
    return True


def _respelt(workspace: Workspace, folder: str, path: str, written: str) -> str | None:
    places = [(folder, "")]
    for name in path.split("/"):
        places = [
            (_step(place, found), f"{spelt}/{found}")
            for place, spelt in places
            for found in ([name] if name in ("", ".", "..") else workspace.entries(place))
            if found.lower() == name.lower()
        ]
    if len(places) != 1:
        return None
    right = places[0][1][1:]
    if written.startswith(path):
        return right + written[len(path) :]
    from urllib.parse import quote

    return quote(right) + re.sub(r"^[^#?]*", "", written)


def _step(folder: str, name: str) -> str:
    if name in ("", "."):
        return folder
    if name == ".." and folder and not folder.endswith(".."):
        return folder.rpartition("/")[0]
    return f"{folder}/{name}" if folder else name
