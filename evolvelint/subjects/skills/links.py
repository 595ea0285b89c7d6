"""A skill's relative links."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from evolvelint.engine.workspace import Workspace
from evolvelint.formats import markdown
from evolvelint.hosts.skill_files import is_link, once, real_path
from evolvelint.subjects.skills.skill import Skill

__all__ = ["broken_links"]

# Everything that might be a destination, so that Markdown is parsed only when one of them leads nowhere.
_CANDIDATE = r"\](?:\(\s*+|:[ \t]*+(?=\S++[ \t]*+(?:[\"'\r\n]|$)))(?!https?:|#)(<[^>\n]*+>|[^\s)]{1,500}+)"
_NOT_A_FILE = r"(?i)^(?:[a-z][a-z0-9+.-]*:|[/~#@]|www\.)|[{}<>$*|\[\]\\]|\.\.\.|…|(?:^|/)(?:path/to|your[-_]|xxx|yyyy)"
_STAND_INS = (
    r"(?i)(url|link|path|file|filename|image|img|foo|bar|example)\d?\.\w+|\d\d?-\d\d?\.md"
    r"|[\w.-]+\.(com|org|net|io|ai|dev|cn)(/.*)?"
)
# A path in backticks that is the skill's own by its form: it starts with the skill's folder, or with a usual subfolder.
_OWN_PATH = (
    r"`(?=[${.rsat][\w${}.-]{0,20}+/)"  # rules out most backticks at once
    r"(?:(?:\$\{CLAUDE_SKILL_DIR\}|\{baseDir\})/()|(?:\./)?(?=(?:references?|scripts|assets|templates)/))"
    r"([\w./-]{1,200}\.[a-z]{1,5})`"
)
_EXAMPLE = r"(?i)(example|e\.g\.|例如|示例).*\Z"  # earlier in the same line
_MADE_AT_RUN_TIME = (
    r"(?!references?/|templates/).*\.(jsonl?|log|db|sqlite|csv|lock|pid|env)|(cache|tmp|logs?|output)/.*"
)
_ONLY_MENTIONED = (
    r"(?i)example|e\.g\.|such as|\blike\b|\b(?:creat|generat|writ|sav|add|output|mov|renam|delet|remov|put)\w*"
    r"|\bif\b|\b[cw]ould\b|optional|\bnot?\b|\bskills?\b"
    r"|\b(?:criar|crear|créer|erstellen)\b|例如|示例|创建|生成|保存|写入|记录|如果"
)


class BrokenLink(NamedTuple):
    """`text[start:end]` is the destination. `twin` is how to write the one file that is surely meant."""

    target: str
    start: int
    end: int
    twin: str | None


def broken_links(skill: Skill) -> Iterator[BrokenLink]:
    """Each missing file that the body links to or, as one of its own, names in backticks."""
    yield from _in_links(skill)
    yield from _in_backticks(skill)


def _in_links(skill: Skill) -> Iterator[BrokenLink]:
    """Each missing file that the body links to, outside code and placeholders."""
    workspace, text = skill._workspace, skill.document.text
    if "]" not in text:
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
        is_example = link.kind == "image" and re.search(_EXAMPLE, text[max(link.start - 80, 0) : link.start])
        if not is_example and (path := _missing(workspace, folder, link.target)):
            written = text[link.target_start : link.target_end]
            twin = _respelt(workspace, folder, path, written) or _one_folder_less(workspace, folder, path, written)
            yield BrokenLink(path, link.target_start, link.target_end, twin)


def _in_backticks(skill: Skill) -> Iterator[BrokenLink]:
    """Each file of its own that the body names in backticks, and that is nowhere in the workspace."""
    workspace, text = skill._workspace, skill.document.text
    named = list(re.finditer(_OWN_PATH, text)) if "`" in text else []
    if not named or is_link(workspace, skill.path):
        return
    for match in named:
        path, top = match[2], match[2].partition("/")[0]
        # Without such a folder in the skill, `scripts/` and its like may well be the project's.
        is_own = match[1] is not None or top == "references" or top in workspace.entries(skill.folder)
        if not is_own or not _missing(workspace, skill.folder, path) or match.start() < skill.frontmatter.body_start:
            continue
        if re.fullmatch(_MADE_AT_RUN_TIME, path):
            continue
        before, after = text[max(match.start() - 200, 0) : match.start()], text[match.end() : match.end() + 200]
        after = after.partition("\n")[0]
        if re.search(r"\b[cw]ould\b", after):
            continue
        line = re.sub(r"`[^`]*`", "", before.rpartition("\n")[2] + after[:40])
        if re.search(_ONLY_MENTIONED, line) or re.fullmatch(_STAND_INS, name := posixpath.basename(path)):
            continue
        if any(start <= match.start() < end for start, end in _code_blocks(skill)):
            continue
        if (twin := _respelt(workspace, skill.folder, path, path)) or name not in _file_names(workspace):
            yield BrokenLink(path, *match.span(2), twin)


def _code_blocks(skill: Skill) -> list[tuple[int, int]]:
    return skill.document.parsed(markdown.parse_opening).code


@once
def _file_names(workspace: Workspace) -> set[str]:
    return {path.rpartition("/")[2] for path in workspace.walk()}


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


def _one_folder_less(workspace: Workspace, folder: str, path: str, written: str) -> str | None:
    """A link that was written from the folder above the skill starts with the name that the skill had there."""
    first, _, rest = path.partition("/")
    is_meant = first not in (".", "..", *workspace.entries(folder)) and "/" in rest
    return written.partition("/")[2] if is_meant and _is_there(workspace, folder, rest) else None


def _step(folder: str, name: str) -> str:
    if name in ("", "."):
        return folder
    if name == ".." and folder and not folder.endswith(".."):
        return folder.rpartition("/")[0]
    return f"{folder}/{name}" if folder else name
