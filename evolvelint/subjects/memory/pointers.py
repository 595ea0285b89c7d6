"""Deciding which topic file each moved part goes to, and writing the lines in MEMORY.md that link to them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from evolvelint.formats.secrets import mask
from evolvelint.subjects.memory.digest import plain
from evolvelint.subjects.memory.entries import heading_date
from evolvelint.subjects.memory.outline import POINTER_LEAD, Part
from evolvelint.subjects.memory.references import link_target
from evolvelint.subjects.memory.rewrite import Range, Rewrite, Splice
from evolvelint.subjects.memory.size import weight_of
from evolvelint.subjects.memory.subject_words import recurring_words
from evolvelint.subjects.memory.topic_files import LARGEST_FILE, LIST_TITLE, Places, date_only
from evolvelint.subjects.memory.wording import shortened

# How much of the limit new and old pointers may take before they move to a list in a file of its own.
_NEW_POINTERS, _OLD_POINTERS = 0.22, 0.1
_LINE_CHARS, _LABEL_CHARS, _LIST_NAMES_CHARS = 150, 60, 600
_GIST_NAMES = 5
_BOLD_LABEL = r"(?m)^[ \t]*(?:[-*+] |\d+\. )?\*\*([^*\n]{2,30})(?:[:：]\*\*|\*\*[:：])"
_ITEM_LABEL = r"(?m)^[-*+] ([^\W\d_][^\W\d]*(?: [^\W\d]+){0,2})(?:: |：)"
_LIST_ADVICE = "look here for any subject that is not above, such as "
_SMALLEST_FILE, _SHARED_FILE = 250, 6000


class Bundle(NamedTuple):
    """Children of `owner` that go to one file. The title is the first child's if `is_sections`, or else `owner`'s."""

    owner: Part
    parts: list[Part]
    is_sections: bool

    @property
    def title(self) -> str:
        return self.parts[0].title if self.is_sections else self.owner.title if self.owner.kind == "section" else ""


class Placement:
    """Where each moving part would go. Nothing changes until `carry_out`."""

    def __init__(self, rewrite: Rewrite, parts: Sequence[Part]) -> None:
        self.rewrite = rewrite
        self._places = Places(rewrite)
        groups = _groups(parts)
        # Only sections can be packed more tightly: other parts fill the largest file from the start.
        smallest = _SMALLEST_FILE if any(part.kind == "section" for part in parts) else LARGEST_FILE
        bundles = list(_bundles(groups, smallest))
        while (crowded := self._is_crowded(bundles)) and smallest < LARGEST_FILE:
            smallest = smallest * 3 // 2
            bundles = list(_bundles(groups, smallest))
        self._list = self._places.list_file() if crowded else None
        self._files: list[tuple[Bundle, str]] = []
        self._listed: list[str] = []
        self.splices = [Splice(part.start, end_of(part)) for part in parts]
        lines: dict[Part, list[str]] = {}
        for bundle in bundles:
            home = rewrite.outline.home(bundle.owner)
            continued = None if bundle.is_sections else self._places.continued(home, self._label(bundle))
            path = continued or self._places.file_for(bundle.title, sum(it.end - it.start for it in bundle.parts))
            self._files.append((bundle, path))
            if self._list and not continued:
                self._listed.append(self._pointer(bundle, self._list, path))
            elif not continued:
                lines.setdefault(home, []).append(self._pointer(bundle, rewrite.file.path, path) + "\n")
        for home, pointers in lines.items():
            at = rewrite.outline.end_of_own_text(home)
            self.splices.append(Splice(at, at, "".join(pointers)))
        self.splices += list_pointer(rewrite, self._list, self._listed) if self._list else []

    def carry_out(self) -> None:
        rewrite = self.rewrite
        for bundle, path in self._files:
            self._places.introduce(path, self._label(bundle), bundle.owner.trail() if bundle.is_sections else "")
            rewrite.copy(path, _ranges(bundle))
            rewrite.counts.update("section" if part.kind == "section" else "entry" for part in bundle.parts)
        if self._list and self._listed:
            self._places.start_list(self._list)
            _save_list_pointer(rewrite, self._list)
            rewrite.add(self._list, "\n".join(self._listed))
        rewrite.apply(self.splices)

    def _is_crowded(self, bundles: Sequence[Bundle]) -> bool:
        cost = 0.0
        for bundle in bundles:
            line = self._pointer(bundle, self.rewrite.file.path, self._places.path(self._places.slug(bundle.title)))
            if (cost := cost + self.rewrite.share(weight_of(line + "\n"))) > _NEW_POINTERS:
                return len(bundles) > 1
        return False

    def _label(self, bundle: Bundle) -> str:
        return label_of(bundle.title, is_whole=bundle.is_sections)

    def _name(self, part: Part) -> str:
        """A section's title, or that of the memory which an index line points at."""
        if part.kind == "section":
            return plain(part.title) or date_only(part.title)
        found = re.match(r"\W{0,9}?\[([^\]\n]+)\]\(", self.rewrite.text[part.start : part.end])
        return plain(found[1]) if found else ""

    def _gist(self, bundle: Bundle) -> list[str]:
        """What the text covers beyond its title: its subsections, its labels or its recurring words."""
        rewrite, first = self.rewrite, bundle.parts[0]
        text = "".join(rewrite.text[it.body if it.kind == "section" else it.start : it.end] for it in bundle.parts)
        titles = [plain(it.title) for it in first.children[: _GIST_NAMES * 4] if it.kind == "section"]
        labels = re.findall(_BOLD_LABEL, text[:4000]) or re.findall(_ITEM_LABEL, text[:4000])
        labels = list(dict.fromkeys(map(plain, labels)))
        names = titles or (labels if labels[1:] else []) or recurring_words(text, rewrite.word_counts, _GIST_NAMES)
        names = [it for it in dict.fromkeys(names) if it and it.casefold() not in bundle.title.casefold()]
        return names[:_GIST_NAMES] if names[1:] else []  # one word alone would mislead

    def _pointer(self, bundle: Bundle, source: str, path: str) -> str:
        line = pointer_to(self._label(bundle), source, path)
        joint, named = (", with ", bundle.parts[1:]) if bundle.is_sections else (": ", bundle.parts)
        named = [part for part in named if part.kind == "section"] or named
        names, total = [name for name in map(self._name, named[:8]) if name], len(named)
        if not names and len(bundle.parts) - bundle.is_sections == total * (not bundle.is_sections):
            joint, total = ": on ", len(names := self._gist(bundle))
        for shown in range(len(names), 0, -1):
            rest = f" and {total - shown} more" if total > shown else ""
            if len(longer := line + joint + "; ".join(names[:shown]) + rest) <= _LINE_CHARS:
                return longer
        return f"{line}, with {total} more" if bundle.is_sections and total else line


def label_of(title: str, *, is_whole: bool) -> str:
    """What a pointer calls a section, or part of one."""
    title = shortened(" ".join(re.sub(r"[\[\]<>`*|\\]", " ", mask(title)[:300]).split()), _LABEL_CHARS)
    if is_whole:
        return title or "Untitled"
    return f"More of {title}" if title else "More entries"


def pointer_to(label: str, source: str, path: str) -> str:
    return f"{POINTER_LEAD}{label}]({link_target(source, path)})"


def fold_pointers(rewrite: Rewrite) -> None:
    """Once earlier runs' pointers crowd the file, keep them in a list of their own, behind one pointer."""
    text, places = rewrite.text, Places(rewrite)
    pointers = [part for part in rewrite.outline.leaves if part.kind == "pointer"]
    ranges = [(it.start, it.tail) for it in pointers if not text.startswith(POINTER_LEAD + LIST_TITLE, it.start)]
    if len(ranges) > 1 and rewrite.share(weight_of("".join(text[start:end] for start, end in ranges))) > _OLD_POINTERS:
        path = places.list_file()
        places.start_list(path)
        _save_list_pointer(rewrite, path)
        if new := [one for one in ranges if rewrite.lacks(path, *one)]:
            rewrite.copy(path, new)
        rewrite.counts["pointer"] += len(ranges)
        rewrite.apply([*(Splice(*one) for one in ranges), *list_pointer(rewrite, path, [text[a:b] for a, b in ranges])])


def list_pointer(rewrite: Rewrite, path: str, listed: Sequence[str]) -> list[Splice]:
    """Write or extend the one pointer to the list. It names the subjects of the pointers `listed`, the latest first."""
    line, old = pointer_to(LIST_TITLE, rewrite.file.path, path), _list_pointer_in(rewrite, path)
    if old and not listed:
        return []
    labels = (plain(it.removeprefix(POINTER_LEAD).partition("](")[0].removeprefix("More of ")) for it in listed[::-1])
    earlier = rewrite.text[old.start : old.tail].partition(_LIST_ADVICE)[2].strip().split("; ") if old else []
    room = min(_LIST_NAMES_CHARS, _OLD_POINTERS * min(rewrite.capacity[0], rewrite.capacity[2]) / 3)
    names: list[str] = []
    for name in chain(labels, earlier):
        if name and name not in names:
            if (room := room - len(name) - 2) < 0:
                break
            names.append(name)
    line += f": {_LIST_ADVICE}{'; '.join(names)}\n" if names else "\n"
    at = rewrite.outline.end_of_own_text(rewrite.outline.top)
    return [Splice(old.start, old.tail, line) if old else Splice(at, at, line)]


def _list_pointer_in(rewrite: Rewrite, path: str) -> Part | None:
    line = pointer_to(LIST_TITLE, rewrite.file.path, path)
    pointers = (it for it in rewrite.outline.leaves if it.kind == "pointer")
    return next((it for it in pointers if rewrite.text.startswith(line, it.start)), None)


def _save_list_pointer(rewrite: Rewrite, path: str) -> None:
    """The owner may have added words to the line that is about to be rewritten."""
    old = _list_pointer_in(rewrite, path)
    if (
        old
        and rewrite.text[old.start : old.tail] in rewrite.file.document.text
        and rewrite.lacks(path, old.start, old.tail)
    ):
        rewrite.copy(path, [(old.start, old.tail)])


def _owner(part: Part) -> Part:
    return next(one for one in part.ancestors() if one.kind in ("section", "title", "file"))


def end_of(part: Part) -> int:
    """The blank line or divider after a section's last block stays with the section."""
    is_last = part.kind != "section" and part.parent and part.parent.end == part.end
    return part.tail if is_last else part.end


def _groups(parts: Sequence[Part]) -> dict[tuple[Part, bool], list[Part]]:
    """The parts by the main section that holds them, and by whether they are main sections themselves."""
    groups: dict[tuple[Part, bool], list[Part]] = {}
    for part in parts:
        main = next((one for one in reversed(list(part.ancestors())) if one.kind == "section"), None)
        groups.setdefault((main or _owner(part), not main and part.kind == "section"), []).append(part)
    return groups


def _bundles(groups: dict[tuple[Part, bool], list[Part]], smallest: int) -> Iterator[Bundle]:
    """A main section of `smallest` characters gets a file to itself. Smaller ones share, as do the parts of one."""
    for (main, are_main), members in groups.items():
        filled, first = 0.0, 0
        for index, part in enumerate(members, 1):
            is_topic = are_main and not heading_date(part.title)[1]
            enough = smallest if is_topic else max(smallest, _SHARED_FILE) if part.kind == "section" else LARGEST_FILE
            filled += (part.end - part.start) / enough
            if filled >= 1 or index == len(members):
                together = members[first:index]
                owners = {_owner(one) for one in together}
                alone = len(together) == 1 and part.kind == "section"
                yield Bundle(owners.pop() if len(owners) == 1 else main, together, are_main or alone)
                filled, first = 0.0, index


def _ranges(bundle: Bundle) -> Iterator[Range]:
    """The parts, each after the heading, table header or parent item that it needs."""
    introduced: set[Part] = set()
    for part in bundle.parts:
        for above in () if bundle.is_sections else reversed(list(part.ancestors())):
            if above not in introduced and above.kind not in ("file", "title"):
                introduced.add(above)
                yield above.start, above.body
        yield part.start, end_of(part)
