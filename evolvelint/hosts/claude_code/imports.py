"""The files that an instruction file imports with `@path`, and those that it only seems to."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from evolvelint.engine.workspace import Workspace
from evolvelint.formats import markdown
from evolvelint.hosts.skill_files import real_path, through_link
from evolvelint.hosts.surroundings import is_outside, view_of

IMPORT = r"(?<![^\s*_\[])@((?:\\ |[^\s#\]])+)"
_NOT_TEXT = r"(?i)\.(png|jpe?g|gif|webp|svg|ico|pdf|zip)$"
# Each was imported in a real turn. So is a file with no extension.
_IMPORTED = (
    " md txt text json yaml yml toml xml csv html htm css scss sass less js ts tsx jsx mjs cjs mts cts py pyi pyw rb"
    " erb rake go rs java kt kts scala c cpp cc cxx h hpp hxx cs swift sh bash zsh fish ps1 bat cmd env ini cfg conf"
    " config properties sql graphql gql proto vue svelte astro ejs hbs pug jade php pl pm lua r dart ex exs erl hrl"
    " clj cljs cljc edn hs lhs elm ml mli f f90 f95 for cmake make makefile gradle sbt rst adoc asciidoc org tex"
    " latex lock log diff patch "
)


def imports(workspace: Workspace, path: str) -> Iterator[tuple[str, str | None]]:
    """Each file in the workspace that this one names, with the reason if Claude Code skips it.

    A missing target adds nothing, so `@name` is harmless.
    """
    document = view_of(workspace, path).read(path)
    for match in re.finditer(IMPORT, document.text):
        folder = import_folder(workspace, path)
        for written, skipped in readings(match):
            target = workspace.relative(posixpath.join(folder, written))
            if not is_outside(target) and workspace.is_file(target):
                if not re.search(_NOT_TEXT, target) and document.parsed(markdown.parse_markdown).is_prose(
                    match.start()
                ):
                    yield target, skipped
                break


def import_folder(workspace: Workspace, path: str) -> str:
    """Where this file's imports start from."""
    return posixpath.dirname(real_path(workspace, path) if through_link(workspace, path) else path)


def readings(match: re.Match[str]) -> Iterator[tuple[str, str | None]]:
    """The paths that the writer may have meant."""
    written = match[1].replace("\\ ", " ").rstrip(".,;:!?*")
    extension = posixpath.splitext(written)[1].lower()
    if not re.match(r"[A-Za-z0-9._/~-]", written):
        yield written, f'an import cannot start with "{written[:1]}"; write "./" before it'
    elif extension and f" {extension[1:]} " not in _IMPORTED:
        yield written, f'a "{extension}" file cannot be imported'
    else:
        yield written, None
    if spaced := re.compile(r"[^\s@]+ [^\n@]{0,200}?\.md\b").match(match.string, match.start(1)):
        yield spaced[0], "an import ends at a space; write a backslash before each"
