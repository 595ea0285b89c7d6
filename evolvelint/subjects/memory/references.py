"""What a memory file points at, whether it is there, and how a link changes when its text moves."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple
from urllib.parse import quote, unquote

from evolvelint.engine.workspace import Workspace
from evolvelint.formats.document import Document
from evolvelint.formats.markdown import Link, Markdown, body_start, parse_markdown

if TYPE_CHECKING:
    from evolvelint.subjects.memory.files import MemoryFile

__all__ = ["Reference", "Resolution", "relinked", "retargeted"]

ABSOLUTE = r"~|/|[A-Za-z]:"
_URL = r"[A-Za-z][\w+.-]+:|//|www\."
_SPACED_LINK = r"\[([^\[\]\n]{1,300})\]\(([^\s()<>\[\]\"][^\n()<>\[\]\"]{0,300}\.md)\)"
_BACKTICKED_PATH = r"[^\s`=,;|\"'()]+(?:\.[A-Za-z]\w{0,7}|/)"
_PLACEHOLDER = (
    r"[*?<>{}$\[\]…]|\.\.\.|YYYY|MM-DD|(?i:xxx|path/to/|(?<![a-z])(?:foo|example|filename)\b)|NN"
    r"|(?i:/(?:today|yesterday|date|[当當今昨][日天]|日期)\.md$)"
)
# Any folder may have one of these, so another of that name is not the same file moved.
_NAMED_BY_FOLDER = ("skill.md", "readme.md")


class Reference(NamedTuple):
    """A mention of a local file. `target` is decoded and has no `#fragment`; URLs are not references.

    `text[target_start:target_end]` is the target as written, fragment included. A "path" is one in backticks.
    """

    kind: Literal["link", "image", "definition", "wikilink", "path"]
    target: str
    label: str
    start: int
    end: int
    target_start: int
    target_end: int


class Resolution(NamedTuple):
    """Where a reference leads.

    "found": at `path`. "elsewhere": not at `path`, but `candidates` have that file name, case aside. "missing":
    plainly not there. "unknown": a placeholder, outside the workspace, or below a link or an empty submodule.
    """

    status: Literal["found", "elsewhere", "missing", "unknown"]
    path: str | None = None
    candidates: tuple[str, ...] = ()


def references_of(document: Document) -> list[Reference]:
    markdown = document.parsed(parse_markdown)
    found = [
        Reference(link.kind, target, *link[2:])
        for link in (*_links(markdown), *markdown.wikilinks)
        if (target := _local_target(link))
    ]
    labels = {reference.label for reference in found}
    pattern = re.compile(_BACKTICKED_PATH)
    for content, start, end in markdown.code_spans:
        named = ("/" in content or content.endswith(".md")) and len(content) < 300 and content not in labels
        if named and pattern.fullmatch(content) and not re.match(_URL, content):
            at = max(document.text.find(content, start, end), start)
            found.append(Reference("path", content, content, start, end, at, min(at + len(content), end)))
    return sorted(found, key=lambda reference: reference.start)


def is_index(document: Document) -> bool:
    lines = [line for line in document.text[body_start(document) :].split("\n") if line.strip(" \t\r-|:")]
    content = [line for line in lines if not line.startswith(("#", ">", "<!--"))]
    pointer = re.compile(r"[^\[\n]{0,40}(?:\[\[[^\]]{1,300}\]\]|\[.{1,300}?\]\((?!\w+://)[^)]{1,300}?\.md[#>)])")
    pointers = [line for line in content if pointer.match(line)]
    # A young index may have as many lines of introduction as entries.
    return 2 * len(pointers) + any(line.startswith(("- [", "* [")) for line in pointers) > len(content)


def resolve(file: MemoryFile, reference: Reference) -> Resolution:
    memory, target = file.memory, reference.target.replace("\\", "/")
    if reference.kind == "wikilink":
        named = memory.by_wiki_name.get(wiki_key(target)) or memory.by_name.get(f"{target}.md".casefold())
        return Resolution("found", named[0]) if named else Resolution("missing")
    places = list(_places(file, reference, target))
    if found := next((place for place in places if memory.workspace.exists(place)), None):
        return Resolution("found", found)
    if not places or re.search(_PLACEHOLDER, target) or any(_hidden(memory.workspace, place) for place in places):
        return Resolution("unknown")
    *folders, name = places[0].casefold().split("/")
    ending = "/".join(["", *folders[-1:], name]) if name in _NAMED_BY_FOLDER else ""
    candidates = tuple(path for path in memory.by_name.get(name, ()) if f"/{path.casefold()}".endswith(ending))
    return Resolution("elsewhere" if candidates else "missing", places[0], candidates)


def wiki_key(name: str) -> str:
    return re.sub(r"[-_ ]+", "-", name.rpartition("/")[2].removesuffix(".md").casefold())


def link_target(source: str, path: str) -> str:
    """How a link in the file `source` spells the workspace path `path`."""
    relative = posixpath.relpath("/" + path, "/" + posixpath.dirname(source))
    return re.sub(r"[\s()<>#%?\\]", lambda found: quote(found[0]), relative)


def retargeted(text: str, reference: Reference, source: str, path: str) -> str:
    """What to write from `target_start` to `target_end`, in the file `source`, so that the link leads to `path`."""
    _, mark, fragment = text[reference.target_start : reference.target_end].partition("#")
    return link_target(source, path) + mark + fragment


def relinked(markdown: Markdown, source: str, destination: str, start: int = 0, end: int | None = None) -> str:
    """`markdown.text[start:end]` as it must read in the file `destination` for its relative links to hold.

    Wikilinks and backticked paths do not depend on the file that they stand in, and stay as they are.
    """
    text, links = markdown.text, _links(markdown)
    end = len(text) if end is None else end
    old, new = posixpath.dirname(source), posixpath.dirname(destination)
    way_back = link_target(destination, old or ".")
    first, last = (bisect_left(links, offset, key=lambda link: link.start) for offset in (start, end))
    parts, position = [], start
    for link in sorted(links[first:last], key=lambda link: link.target_start):
        path, mark, fragment = text[link.target_start : link.target_end].partition("#")
        if mark and not path and _is_left_behind(markdown, fragment, start, end):
            parts += [text[position : link.target_start], link_target(destination, source)]
            position = link.target_start
        elif old != new and _local_target(link) and not re.match(ABSOLUTE, link.target):
            moved = _shortest(destination, posixpath.join(way_back, path)) + "/" * path.endswith("/")
            parts += [text[position : link.target_start], moved + mark + fragment]
            position = link.target_end
    return "".join([*parts, text[position:end]])


@lru_cache(maxsize=1)
def _links(markdown: Markdown) -> list[Link]:
    """Also `[Title](My Notes.md)`: CommonMark wants the space escaped, but an agent follows it all the same."""
    links = list(markdown.links)
    for found in re.finditer(_SPACED_LINK, markdown.text) if ".md)" in markdown.text else ():
        if " " in found[2] and markdown.is_prose(found.start()):
            links.append(Link("link", found[2], found[1], *found.span(), *found.span(2)))
    return sorted(links, key=lambda link: link.start)


def _is_left_behind(markdown: Markdown, anchor: str, start: int, end: int) -> bool:
    at = anchors_of(markdown).get(unquote(anchor).lower())
    return at is not None and not start <= at < end


@lru_cache(maxsize=1)
def anchors_of(markdown: Markdown) -> dict[str, int]:
    """Where each heading starts, under the name that a link's `#fragment` gives it."""
    sections = reversed(markdown.sections)
    return {anchor_for(it.title): it.start for it in sections}


def anchor_for(title: str) -> str:
    return re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")


def _shortest(source: str, target: str) -> str:
    folder = posixpath.dirname(source)
    path = posixpath.normpath(posixpath.join(folder, target))
    return posixpath.normpath(target) if path.startswith("..") else posixpath.relpath("/" + path, "/" + folder)


def _local_target(link: Link) -> str:
    path = link.target.partition("#")[0]
    if link.kind == "wikilink":
        return path.strip()
    return "" if re.match(_URL, path) else unquote(path)


def _places(file: MemoryFile, reference: Reference, target: str) -> Iterator[str]:
    """Where the target may be meant to lie, likeliest first."""
    if re.match(ABSOLUTE, target):
        root = file.memory.workspace.root.as_posix() + "/"
        places = "|".join(kind.usual_place for kind in file.memory.workspace._registered_kinds if kind.usual_place)
        inside = re.fullmatch(rf"(?:~|/|[A-Za-z]:).*?/(?:{places})/(?P<rest>.+)", target) if places else None
        paths = [target.removeprefix(root)] if target.startswith(root) else [inside["rest"]] if inside else []
    else:
        # An agent reads from the workspace root, and often writes even a link that way.
        bases = ["", file.folder, file.memory.folder] if reference.kind == "path" else [file.folder, ""]
        paths = [posixpath.join(base, target) for base in bases]
    for index, path in enumerate(map(posixpath.normpath, paths)):
        if not path.startswith("..") and "\0" not in path:
            yield path
        elif index == 0 and reference.kind != "path":
            return


def _hidden(workspace: Workspace, path: str) -> bool:
    """Whether the way to `path` ends at a link or an empty folder, as a submodule is after cloning."""
    folder = posixpath.dirname(path)
    while folder and not workspace.exists(folder):
        folder = posixpath.dirname(folder)
    return bool(folder) and not workspace.entries(folder)
