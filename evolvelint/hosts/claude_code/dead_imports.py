"""Imports that add nothing. Most words with an @ were never meant as one, so only those that name a file count."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Container, Iterator

from evolvelint.engine import git
from evolvelint.engine.workspace import Workspace
from evolvelint.formats import markdown
from evolvelint.hosts.answers import Fault, Repair
from evolvelint.hosts.claude_code.imports import IMPORT, import_folder, readings
from evolvelint.hosts.surroundings import is_outside
from evolvelint.model import Edit

_STAND_IN = r"(?i)[<>{}*$|]|\.\.\.|(?:^|/)(?:path/to|your[-_]|xxx|node_modules/)|^(?:file(?:name)?|foo|example)\.md$"
_LONGEST_PATH = 500


def faults(workspace: Workspace, path: str, loaded: Container[str]) -> Iterator[Fault]:
    """An import of a file that is `loaded` anyway loses nothing, and one that git ignores is each person's own."""
    found = list(_dead(workspace, path, loaded))
    personal = git.Git(workspace.root).ignored(target for target, fault in found if not fault.repair) if found else ()
    return (fault for target, fault in found if target not in personal)


def _dead(workspace: Workspace, path: str, loaded: Container[str]) -> Iterator[tuple[str, Fault]]:
    document, folder, seen = workspace.read(path), import_folder(workspace, path), set()
    for match in re.finditer(IMPORT, document.text) if "@" in document.text else ():
        named = [written for written, _ in readings(match)]
        written, target = named[0], workspace.relative(posixpath.join(folder, named[0]))
        if written in seen or len(written) > _LONGEST_PATH or written.startswith(("~", "/")) or is_outside(target):
            continue
        if any(workspace.is_file(workspace.relative(posixpath.join(folder, it))) for it in named):
            continue
        if workspace.relative(written) in loaded:
            continue
        found = _why_dead(workspace, folder, match, written, target)
        if found and document.parsed(markdown.parse_markdown).is_prose(match.start()):
            seen.add(written)
            reason, right = found
            edit = Edit(path, match.start(1), match.start(1) + len(written), right or "")
            is_plain = right and match[1].startswith(written) and not document.problem
            repair = Repair(1, f"write @{right}", (edit,)) if is_plain else None
            advice = None if repair else "import a file that is there, or remove the import"
            span = document.span_at(*match.span())
            effect = f"add nothing for @{written}"
            yield target, Fault("import", span, effect, reason, "missing", "warning", written, (), repair, advice)


def _why_dead(
    workspace: Workspace, folder: str, match: re.Match[str], written: str, target: str
) -> tuple[str, str | None] | None:
    """The reason, and what to write in its place if that is evident."""
    if re.search(_STAND_IN, written):
        return None
    if workspace.is_folder(target):
        text = match.string
        is_alone = text[match.start() - 1 : match.start()] in ("", "\n") and text[match.end() :][:1] in ("", "\r", "\n")
        return ("it is a folder", None) if is_alone else None
    cut = re.match(r"(.+?\.md)([^\x00-\x7f].*)", written)
    if cut and workspace.is_file(workspace.relative(posixpath.join(folder, cut[1]))):
        return f'it takes the "{cut[2][0]}" for part of the name', f"{cut[1]} {cut[2]}"
    has_a_place = written.startswith("./") or ("/" in written and written.partition("/")[0] in workspace.entries())
    if not written.endswith(".md") and not (has_a_place and re.search(r"\.[a-z]{1,5}$", written)):
        return None
    if folder and workspace.is_file(from_top := workspace.relative(written)) and not is_outside(from_top):
        return f"a path starts from the importing file's folder, {folder}", posixpath.relpath(from_top, folder)
    if "\\" in written and workspace.is_file(posixpath.join(folder, written.replace("\\", "/"))):
        return 'a path must have "/" between folders', written.replace("\\", "/")
    return None if ".local." in written else ("there is no such file", None)
