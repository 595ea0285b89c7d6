"""Bringing the list of skills within its budget, with every skill still in reach."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence

from evolvelint import portable
from evolvelint.formats.english import counted
from evolvelint.formats.secrets import mask
from evolvelint.formats.yaml_edit import render
from evolvelint.hosts.base import Catalog, Host
from evolvelint.hosts.skill_reading import SKILL_FILE
from evolvelint.model import Append, Create, Edit, Operation, Skip, Summary
from evolvelint.subjects.memory.files import can_write
from evolvelint.subjects.skills.put_away import put_away_in
from evolvelint.subjects.skills.skill import Skill
from evolvelint.subjects.skills.wording import describe, sentences

UNLISTED = "disable-model-invocation"
_INDEX = "more-skills"
_INDEX_LEAD = "Further installed skills. Read this list when a task may need one of: "
_INDEX_BODY = "These skills are installed, but the skill list has no room for them. To use one, read its file."
_LENGTHS = (600, 500, 400, 300, 250, 200, 160)  # a shorter description no longer says when to use the skill
_LONGEST = 1000
_INDEX_ENTRY = _LONGEST + 250
_AIMS = (0.8, 0.97)  # the first leaves room for skills that we cannot see, and for new ones
_WHEN = r"(?i)\b(use|used|triggers?|activates?)\b|\bwhen\b|当|适用|触发|使用"
_RECENT_NOTES = 60


class Listing:
    def __init__(self, host: Host, catalog: Catalog, root: str) -> None:
        self._host, self._workspace, self._catalog = host, host.workspace, catalog
        self._index = f"{root}/{_INDEX}/{SKILL_FILE}"
        workspace = host.workspace
        own = [path for path, _ in catalog.entries if not path.startswith((*portable.ROOTS, "../", "~/"))]
        retired = {path for path in own if put_away_in(workspace, path)}
        self._sizes = {path: size for path, size in catalog.entries if path not in retired}
        self._size = catalog.size - sum(size for path, size in catalog.entries if path in retired)
        # Skills are left off by their number when the list is within its size.
        self._too_many = max(len(catalog.omitted) - len(retired), 0) if catalog.size <= catalog.limit else 0
        editable = (it for it in own if it not in retired and can_write(workspace, it) and workspace.in_scope(it))
        skills = (Skill(workspace, path) for path in editable if path != self._index)
        self._skills = [it for it in skills if it.description and not it.document.problem]
        self.is_over = self._size > catalog.limit or bool(self._too_many)

    def shortened(self) -> list[Operation]:
        """The longest descriptions cut to whole sentences, if that is enough. The full text opens each body."""
        has_index = Skill(self._workspace, self._index).description.startswith(_INDEX_LEAD)  # it takes more instead
        for aim in () if self._too_many or has_index else _AIMS:
            for length in _LENGTHS:
                cuts = {it: short for it in self._skills if (short := _within(it.description, length))}
                saved = sum(len(it.description) - len(short) for it, short in cuts.items())
                if cuts and self._size - saved <= aim * self._catalog.limit:
                    summary = f"shorten {counted(len(cuts), 'description')}, keeping the full text in each skill"
                    return [*(edit for cut in cuts.items() for edit in _shorten(*cut)), Summary(summary)]
        return []

    def indexed(self, private: set[str], unused: Sequence[str]) -> Iterator[Operation]:
        """Skills that were never used, and then those that the agent's notes name least, are listed by one skill."""
        index, notes = Skill(self._workspace, self._index), self._notes()
        if index.document.exists and not index.description.startswith(_INDEX_LEAD):
            raise Skip(f"{self._index} is taken by another skill")
        sees_all = any(path.startswith(portable.ROOTS) for path in self._sizes)
        excess = self._size + _INDEX_ENTRY - self._sizes.get(self._index, 0) - _AIMS[sees_all] * self._catalog.limit
        chosen: list[Skill] = []
        free = (it for it in self._skills if it.path not in private and mask(it.description) == it.description)
        ranks = {it: (it.path not in unused, notes.count(it.name.lower()), -self._sizes[it.path]) for it in free}
        if not (self._catalog.omitted or self._catalog.undescribed):
            # A skill in use is better off on the list with a short description than off it.
            ranks = {it: rank for it, rank in ranks.items() if it.path in unused or not rank[1]}
        for skill in sorted(ranks, key=ranks.__getitem__):
            if excess <= 0 and len(chosen) > self._too_many:
                break
            chosen.append(skill)
            excess -= self._sizes[skill.path]
        if not chosen or excess > (1 - _AIMS[sees_all]) * self._catalog.limit:
            raise Skip("the unused skills that a fix may edit are too few to make room")
        yield from (skill.frontmatter.set(UNLISTED, True) for skill in chosen)
        yield from _index(index, sorted(chosen, key=lambda it: it.path))
        yield Summary(f"list {counted(len(chosen), 'skill')} with the least sign of use in {self._index} instead")

    def _notes(self) -> str:
        recent = [it for it in self._workspace.walk("memory") if re.search(r"/\d{4}-\d\d-\d\d[^/]*\.md$", it)]
        paths = [*(fate.path for fate in self._host.files()), *recent[-_RECENT_NOTES:]]
        return "\n".join(self._workspace.read(path).text for path in paths).lower()


def _within(description: str, length: int) -> str | None:
    """Its first sentence and others that fit, those that say when to use the skill first. None if nothing goes."""
    first, *rest = parts = sentences(" ".join(description.split()))
    kept, room = {first}, length - len(first)
    when = next((it for it in rest if re.search(_WHEN, it)), None)
    if when and len(when) > room:
        kept, room = {first, when}, 0  # without it, the agent would not know when to choose the skill
    for sentence in [when, *rest] if when else rest:
        if sentence not in kept:
            if len(sentence) > room:
                break
            kept.add(sentence)
            room -= len(sentence)
    return "".join(dict.fromkeys(it for it in parts if it in kept)).strip() if len(kept) < len(parts) else None


def _shorten(skill: Skill, short: str) -> Iterator[Edit]:
    yield describe(skill, short)
    if skill.description not in skill.body:
        start = skill.frontmatter.body_start
        yield Edit(skill.path, start, start, f"\n{skill.description}\n" + "\n" * (skill.body[:1] not in "\r\n"))


def _index(index: Skill, skills: Sequence[Skill]) -> Iterator[Operation]:
    def row(skill: Skill) -> str:
        place = posixpath.relpath(skill.path, index.folder)
        return f"- {skill.name} (`{place}`): {' '.join(skill.description.split())}\n"

    description = ", ".join(filter(None, [index.description[len(_INDEX_LEAD) :], *(it.name for it in skills)]))
    if len(description := _INDEX_LEAD + description) > _LONGEST:
        description = description[: _LONGEST - 10].rpartition(", ")[0] + ", and more"
    rows = "".join(map(row, skills))
    if index.document.exists:
        yield describe(index, description)
        yield Append(index.path, rows)
    else:
        head = f"---\nname: {_INDEX}\ndescription: {render(description)}\n---\n\n# More skills\n\n"
        yield Create(index.path, f"{head}{_INDEX_BODY}\n\n{rows}")
