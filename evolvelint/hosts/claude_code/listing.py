"""Claude Code's list of skills and commands, with those of the home, of plugins and of the host itself."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evolvelint import portable
from evolvelint.formats.document import utf16_units
from evolvelint.hosts.answers import SkillReading
from evolvelint.hosts.base import Catalog, Host, SkillFate
from evolvelint.hosts.claude_code.scoping import WAITS_FOR_PATHS, waits_for_paths
from evolvelint.hosts.claude_code.settings import settings
from evolvelint.hosts.claude_code.skills import examine, listed_text
from evolvelint.hosts.claude_code.sources import Source, sources
from evolvelint.hosts.skill_files import ignored, once
from evolvelint.hosts.skill_reading import is_true
from evolvelint.hosts.surroundings import is_outside, shortened, view_of

# The size of each description that the host brings itself, as measured in a real turn.
_BUNDLED = {
    "dataviz": 1436,
    "update-config": 690,
    "keybindings-help": 228,
    "code-review": 1060,
    "simplify": 176,
    "fewer-permission-prompts": 163,
    "loop": 336,
    "claude-api": 1172,
    "workflow-authoring": 230,
    "run": 361,
    "plugin-authoring": 255,
    "init": 59,
    "security-review": 71,
}
_NEVER_DISABLED = "plugin-authoring"
# These two take what room is left at the end. The other bundled descriptions always stay.
_YIELDING = ("init", "security-review")
_UNLISTED = ("off", "user-invocable-only")


class _Entry(NamedTuple):
    source: Source
    reading: SkillReading
    override: str
    winner: str | None  # the file that has its name already
    is_listed: bool


def installed_fates(host: Host, skills: Sequence[SkillFate]) -> list[SkillFate]:
    """The skills as the rest of the installation leaves them."""
    own = {it.source.path: it for it in _entries(host) if not is_outside(it.source.path)}
    return [_settled(host, it, own[it.path]) if it.status == "loaded" and it.path in own else it for it in skills]


def winners(host: Host) -> dict[str, str]:
    """The path of each skill or command that loses its name, with that of the one that has it."""
    return {it.source.path: it.winner for it in _entries(host) if it.winner}


def catalog(host: Host) -> Catalog | None:
    """Over budget, every name stays and descriptions go: those of the least-used skills, for which the last stand."""
    if not (listed := [entry for entry in _entries(host) if entry.is_listed]):
        return None
    limit, cap = host.limit("skill_catalog_chars"), host.limit("skill_description_chars")
    sizes = {shortened(host, entry.source.path): _sizes(entry, cap) for entry in listed}
    bundled = list(_bundled(host, {entry.source.name for entry in listed}, cap))
    # The last line has no line end.
    names = sum(name for name, _ in sizes.values()) + sum(len(f"- {name}\n") for name, _ in bundled) - 1
    room, undescribed = limit - names - sum(size for name, size in bundled if name not in _YIELDING), []
    for path, (_, description) in sizes.items():
        if description <= room:
            room -= description
        elif description:
            undescribed.append(path)
    size = names + sum(size for _, size in (*sizes.values(), *bundled))
    entries = tuple((path, sum(size)) for path, size in sizes.items())
    return Catalog(size, limit, undescribed=tuple(undescribed), entries=entries)


@once
def _entries(host: Host) -> list[_Entry]:
    workspace, overrides = host.workspace, settings(host).values.get("skillOverrides", {})
    entries: list[_Entry] = []
    seen: set[str] = set()
    winners: dict[str, str] = {}
    for source in sources(host):
        if (real := portable.realpath(workspace.root / source.path)) in seen:
            continue
        seen.add(real)
        reading = examine(host, view_of(workspace, source.path).read(source.path))
        override = "on" if source.plugin else overrides.get(source.name, "on")
        winner = winners.get(source.name)
        is_listed = not winner and override not in _UNLISTED and _offers_itself(source, reading)
        if is_listed:
            winners[source.name] = source.path
        entries.append(_Entry(source, reading, override, winner, is_listed))
    return entries


def _offers_itself(source: Source, reading: SkillReading) -> bool:
    fields = reading.fields
    if not reading.loads or is_true(fields.get("disable-model-invocation")):
        return False
    if source.plugin:
        return bool(fields.get("description") or fields.get("when_to_use"))
    return source.is_command or not waits_for_paths(fields)


def _sizes(entry: _Entry, cap: int) -> tuple[int, int]:
    """What its name takes, and what its description adds."""
    source, reading, name = entry.source, entry.reading, entry.source.name
    stated = reading.fields.get("name")
    if source.plugin and not source.is_command and stated and f"{source.plugin}:{stated}" != name:
        name += f" ({source.plugin}:{stated})"
    described = min(utf16_units(listed_text(reading.description or "", reading.fields)), cap)
    return utf16_units(f"- {name}\n"), 0 if entry.override == "name-only" else len(": ") + described


def _bundled(host: Host, taken: set[str], cap: int) -> Iterator[tuple[str, int]]:
    values = settings(host).values
    for name in [_NEVER_DISABLED] if values.get("disableBundledSkills") else _BUNDLED:
        if name not in taken and (override := values.get("skillOverrides", {}).get(name)) not in _UNLISTED:
            yield name, 0 if override == "name-only" else len(": ") + min(_BUNDLED[name], cap)


def _settled(host: Host, fate: SkillFate, entry: _Entry) -> SkillFate:
    if entry.winner:
        reason = f"{shortened(host, entry.winner)} has the same name, and wins"
        return fate._replace(status="shadowed", reason=reason, cause="shadowed")
    if entry.override == "off":
        return ignored(fate.path, "disabled", "`skillOverrides` switches it off")
    if entry.override != "on":
        return fate._replace(reason=fate.reason or f'`skillOverrides` makes it "{entry.override}"')
    if waits_for_paths(entry.reading.fields):
        return fate._replace(reason=fate.reason or WAITS_FOR_PATHS)
    return fate
