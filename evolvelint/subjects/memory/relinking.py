"""Leaving a pointer in place of text that one of our topic files already holds."""

from __future__ import annotations

from collections.abc import Iterator

from evolvelint.subjects.memory.already_moved import MovedText
from evolvelint.subjects.memory.outline import Outline, Part
from evolvelint.subjects.memory.pointers import end_of, label_of, list_pointer, pointer_to
from evolvelint.subjects.memory.recorded_moves import line_keys
from evolvelint.subjects.memory.references import link_target
from evolvelint.subjects.memory.rewrite import Rewrite, Splice
from evolvelint.subjects.memory.topic_files import Places

_FEWEST_PIECES = 3


def relink_moved_text(rewrite: Rewrite) -> None:
    places, workspace = Places(rewrite), rewrite.memory.workspace
    lines = line_keys(rewrite.text)
    files = [path for path in places.existing() if lines & line_keys(workspace.read(path).text)]
    if not files:
        return
    # Splitting changes an outline, so the later steps must not share this one.
    outline = Outline(rewrite.markdown, rewrite.markdown.start, rewrite.pins)
    found: dict[str, list[Part]] = {}
    for part, path in _held_parts(outline, outline.root, [MovedText(rewrite, path) for path in files]):
        found.setdefault(path, []).append(part)
    if not found:
        return
    splices = [Splice(part.start, end_of(part)) for parts in found.values() for part in parts]
    listed = {list_: workspace.read(list_).text for list_ in places.existing_lists()}
    pointers: dict[Splice, None] = {}
    for path, parts in found.items():
        rewrite.counts["already moved block"] += len(parts)
        if f"]({link_target(rewrite.file.path, path)})" in rewrite.text:
            continue
        if list_ := next((it for it, text in listed.items() if f"]({link_target(it, path)})" in text), None):
            pointers |= dict.fromkeys(list_pointer(rewrite, list_, ()))
        else:
            first = parts[0]
            home = outline.home(first.parent or outline.root)
            whole = first.kind == "section"
            label = label_of(first.title if whole else home.title * (home.kind == "section"), is_whole=whole)
            at = outline.end_of_own_text(home)
            pointers[Splice(at, at, pointer_to(label, rewrite.file.path, path) + "\n")] = None
    rewrite.apply([*splices, *pointers])


def _held_parts(outline: Outline, part: Part, files: list[MovedText]) -> Iterator[tuple[Part, str]]:
    """The largest parts that some file holds whole."""
    for child in outline.split(part):
        if child.kept or child.kind in ("digest", "footer", "fixed", "rule"):
            continue
        near = [it for it in files if (child.trail(),) in it.keys]
        holder = None if child.pinned else next((it for it in near if it.has(child)), None)
        if holder:
            yield child, holder.path
        elif child.kind in ("section", "title"):
            yield from _held_parts(outline, child, files)
        elif near:
            # A stray line that a long list or paragraph shares with the file is no copy of it.
            pieces = list(_held_parts(outline, child, near))
            yield from pieces if len(pieces) >= _FEWEST_PIECES else ()
