"""Which skills OpenClaw loads, and how much of them its catalogue shows."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from evolvelint import portable
from evolvelint.formats.document import Document, utf16_units
from evolvelint.hosts.answers import SkillLoss, SkillReading
from evolvelint.hosts.base import Catalog, SkillFate
from evolvelint.hosts.openclaw.installed_skills import installed_skills
from evolvelint.hosts.openclaw.skill_gates import switched_off, unmet_need
from evolvelint.hosts.openclaw.skill_parser import parse_fields
from evolvelint.hosts.openclaw.skill_roots import collation_key, places_by_root
from evolvelint.hosts.skill_files import Places, fates, ignored, once
from evolvelint.hosts.skill_reading import NO_DESCRIPTION, dropped, folder_name, is_true, over_limit, unreadable
from evolvelint.hosts.surroundings import shortened
from evolvelint.hosts.text import head_of

if TYPE_CHECKING:
    from evolvelint.hosts.openclaw.host import OpenClaw

# The lengths of the catalogue's fixed text: its preamble in each form, the notices, and the tags of one entry.
_PREAMBLE_FULL, _PREAMBLE_SHORTENED, _PREAMBLE_BARE = 370, 378, 363
_NOTICE_SHORTENED, _NOTICE_BARE, _NOTICE_TRUNCATED, _COMPACT_REMARK = 103, 101, 74, 41
_ENTRY_TAGS, _DESCRIPTION_TAGS = 65, 32
_SHORTEST_DESCRIPTION = 4
_ESCAPES = {"&": 4, "<": 3, ">": 3, '"': 5, "'": 5}


def examine(host: OpenClaw, document: Document) -> SkillReading:
    if refused := unreadable(document):
        return refused
    if (size := len(document.data)) > (limit := host.limit("skill_file_bytes")):
        return dropped("size", over_limit("the file has", size, limit, "bytes"))
    fields = parse_fields(document)
    if isinstance(fields, SkillLoss):
        return SkillReading(losses=(fields,))
    if not (description := fields.text("description")):
        return SkillReading(losses=(NO_DESCRIPTION,))
    return SkillReading(
        fields.text("name") or folder_name(host.workspace, document.path), description, (), fields.values
    )


@once
def places(host: OpenClaw) -> Places:
    return {path: fate for found in places_by_root(host).values() for path, fate in found.items()}


def skills(host: OpenClaw) -> Sequence[SkillFate]:
    if "openclaw" not in host.workspace.kinds:
        return fates(host.workspace, {}, lambda document: examine(host, document))
    found: dict[str, SkillFate] = {}
    limit = host.limit("skills_per_source")
    for root, placed in places_by_root(host).items():
        count = 0
        for path, fate in placed.items():
            if not fate and count >= limit:
                reason = f'only the first {limit:,} skills in "{root}" are loaded'
                fate = SkillFate(path, "dropped", reason=reason, cause="count")
            found[path] = fate or host.read_skill(host.workspace.read(path))
            count += found[path].status == "loaded"
    loaded = [fate for fate in found.values() if fate.status == "loaded"]
    winners = {fate.name: fate.path for fate in loaded}
    for fate in loaded:
        if winners[fate.name] != fate.path:
            reason = f'"{winners[fate.name]}" has the same name and wins'
            found[fate.path] = fate._replace(status="shadowed", reason=reason, cause="duplicate")
        elif how := switched_off(host, fate.name or "", host.workspace.read(fate.path)):
            found[fate.path] = ignored(fate.path, "disabled", how)._replace(name=fate.name)
        elif need := unmet_need(host, fate.name or "", host.workspace.read(fate.path)):
            found[fate.path] = fate._replace(reason=f"it is not listed here, as it needs {need}", cause="gated")
    return sorted(found.values())


def catalog(host: OpenClaw) -> Catalog | None:
    """Over budget, all descriptions are cut to one length, then left out; then skills go from the end."""
    if "openclaw" not in host.workspace.kinds:
        return None
    visible = sorted(_offered(host), key=lambda fate: collation_key(fate.name or ""))
    limit, listed = host.limit("skill_catalog_chars"), visible[: host.limit("skill_catalog_count")]
    bare = [_ENTRY_TAGS + _escaped_size(f"{fate.name}{_location(host, fate.path)}") for fate in visible]
    whole = [
        size + _DESCRIPTION_TAGS + _escaped_size(fate.description or "")
        for size, fate in zip(bare, visible, strict=True)
    ]
    paths = tuple(fate.path for fate in visible)
    size = _PREAMBLE_FULL + sum(whole) if visible else 0
    found = Catalog(size, limit, omitted=paths[len(listed) :], entries=tuple(zip(paths, whole, strict=True)))
    notice = _NOTICE_TRUNCATED + len(f"{len(listed)}{len(visible)}") if found.omitted else 0
    if not visible or _PREAMBLE_FULL + notice + sum(whole[: len(listed)]) <= limit:
        return found
    names = sum(bare[: len(listed)])
    descriptions = [" ".join((fate.description or "").split()) for fate in listed]
    room = limit - names - _PREAMBLE_SHORTENED - (notice + _COMPACT_REMARK if notice else _NOTICE_SHORTENED)
    lengths = range(_SHORTEST_DESCRIPTION, host.limit("skill_compact_description_chars") + 1)
    if fitting := bisect_right(lengths, room, key=lambda length: sum(_cut_size(it, length) for it in descriptions)):
        cut = (path for path, it in zip(paths, descriptions, strict=False) if utf16_units(it) > lengths[fitting - 1])
        return found._replace(shortened=tuple(cut))
    kept = len(listed)
    if notice or names > limit - _PREAMBLE_BARE - _NOTICE_BARE:
        room = limit - _PREAMBLE_BARE - _NOTICE_TRUNCATED - _COMPACT_REMARK - len(f"{kept}{len(visible)}")
        kept = bisect_right(list(accumulate(bare[:kept])), room)
    return found._replace(undescribed=paths[:kept], omitted=paths[kept:])


def _offered(host: OpenClaw) -> Iterator[SkillFate]:
    """The skills that ask for a place in the list. One from outside the workspace is given by its absolute path."""
    own = host.skills()
    for fate in own:
        is_ready = fate.status == "loaded" and fate.cause != "gated"
        if is_ready and not _is_hidden(examine(host, host.workspace.read(fate.path))):
            yield fate
    # The highest skill of a name hides the others, even if it is switched off itself.
    taken = {fate.name for fate in own}
    for skill in reversed(list(installed_skills(host))):
        reading = examine(host, skill.document)
        if not (name := reading.name) or name in taken:
            continue
        taken.add(name)
        is_off = switched_off(host, name, skill.document, bundled=skill.bundled)
        if not (is_off or unmet_need(host, name, skill.document) or _is_hidden(reading)):
            yield reading.fate(skill.location)


def _is_hidden(reading: SkillReading) -> bool:
    return is_true(reading.fields.get("disable-model-invocation"))


def _location(host: OpenClaw, path: str) -> str:
    return shortened(host, portable.join(host.workspace.root, path))


def _escaped_size(text: str) -> int:
    return utf16_units(text) + sum(text.count(character) * added for character, added in _ESCAPES.items())


def _cut_size(description: str, length: int) -> int:
    if utf16_units(description) > length:
        description = head_of(description, length - 3).rstrip() + "..."
    return _DESCRIPTION_TAGS + _escaped_size(description)
