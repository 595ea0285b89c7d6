"""Translating between `Load` and the answers that speak of files and skills alone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from evolvelint.formats.document import utf16_units
from evolvelint.hosts.answers import Budget, Catalog, FileFate, Load, MemoryLimit, SkillFate

SKILL_LIST = "skill list"
_ANY_SIZE = 1 << 40
_FILE_STATUS: dict[str, Any] = {"loaded": "whole", "dropped": "omitted", "shadowed": "omitted"}
_SKILL_STATUS: dict[str, Any] = {
    "loaded": "loaded",
    "truncated": "loaded",
    "shadowed": "shadowed",
    "ignored": "ignored",
}


def of_file(it: FileFate) -> Load:
    has_limit = it.limit or (it.size and it.cause)
    budget = Budget(it.path, it.size, it.limit, it.unit, (it.path,)) if has_limit else None
    fate = "loaded" if it.status == "whole" else it.status
    return Load("file", it.path, fate, it.reason, budget, cause=it.cause, lost_lines=it.lost_lines, size=it.size)


def of_skills(skills: Sequence[SkillFate], catalog: Catalog | None) -> Iterator[Load]:
    listing = Budget(SKILL_LIST, catalog.size, catalog.limit, catalog.unit) if catalog else None
    sizes = dict(catalog.entries) if catalog else {}
    for it in skills:
        budget, size = listing if it.status == "loaded" else None, sizes.get(it.path, 0)
        yield Load("skill", it.path, it.status, it.reason, budget, it.name, it.cause, (), it.description, size)


def as_file(load: Load) -> FileFate:
    size, limit, unit = load.budget[1:4] if load.budget else (0, 0, "characters")
    status = _FILE_STATUS.get(load.fate, load.fate)
    return FileFate(load.path, status, load.size or size, limit, unit, load.lost_lines, load.reason, load.cause)


def as_skill(load: Load) -> SkillFate:
    status = _SKILL_STATUS.get(load.fate, "dropped")
    return SkillFate(load.path, status, load.name, load.description, load.reason, load.cause)


def memory_limit_of(fate: FileFate) -> MemoryLimit | None:
    """The limit that a memory file's fate states or, failing that, shows by where it is cut."""

    def measure(text: str) -> tuple[int, int]:
        size = len(text.encode(errors="replace")) if fate.unit == "bytes" else utf16_units(text)
        return size, len(text.splitlines())

    if fate.limit and fate.unit != "lines":
        return MemoryLimit(fate.path, fate.limit, None, fate.limit, measure)
    lines = fate.limit or (max(fate.lost_lines[0][0] - 1, 1) if fate.lost_lines else 0)
    return MemoryLimit(fate.path, _ANY_SIZE, lines, _ANY_SIZE, measure) if lines else None
