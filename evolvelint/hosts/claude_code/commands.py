"""What Claude Code loses of a command, and which commands and skills another of their name hides."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from evolvelint.formats.document import Document
from evolvelint.hosts import entries
from evolvelint.hosts.answers import Budget, Fault, Load
from evolvelint.hosts.base import Host
from evolvelint.hosts.claude_code import arguments, frontmatter_hooks, listing
from evolvelint.hosts.claude_code.entry_sources import judged_sources, unread_entry
from evolvelint.hosts.claude_code.skills import examine
from evolvelint.hosts.claude_code.sources import Source, sources
from evolvelint.hosts.entries import Entry
from evolvelint.hosts.loads import SKILL_LIST
from evolvelint.hosts.skill_files import once, real_path
from evolvelint.hosts.surroundings import shortened, view_of

_KIND = "command"
# The keys whose loss matters, each with the level of the repair that restores it.
_KEYS = {
    "description": 1,
    "argument-hint": 1,
    "allowed-tools": 2,
    "disallowed-tools": 2,
    "disable-model-invocation": 2,
    "user-invocable": 2,
}
_SYNTAX = ("no-frontmatter", "invalid-yaml", "dashes")


@once
def commands(host: Host) -> list[Entry]:
    workspace, found = host.workspace, []
    for source in judged_sources(host):
        if source.is_command and entries.is_asked_about(workspace, source.path):
            entry = _examine(host, source, view_of(workspace, source.path).read(source.path))
            winner = _winners(host).get(source.path) if entry.load.arrives else None
            found.append(entries.hidden(entry, shortened(host, winner)) if winner else entry)
    return found


def with_budget(host: Host, loads: list[Load]) -> list[Load]:
    """Commands share the skill list, and may find no room in it."""
    if not loads or not (catalog := host.catalog()):
        return loads
    budget, sizes = Budget(SKILL_LIST, catalog.size, catalog.limit, catalog.unit), dict(catalog.entries)
    crowded = dict.fromkeys(catalog.undescribed, "the skill list has no room for its description")
    return [
        it._replace(budget=budget, size=sizes[it.path], reason=it.reason or crowded.get(it.path))
        if it.path in sizes
        else it
        for it in loads
    ]


def hidden_skills(host: Host) -> Iterator[Fault]:
    for source in sources(host):
        if not source.is_command and (winner := _winners(host).get(source.path)):
            entry = Entry(Load("skill", source.path, "loaded", name=source.name))
            yield from entries.hidden(entry, shortened(host, winner)).faults


@once
def _winners(host: Host) -> dict[str, str]:
    """The path of each entry that loses its name, with that of the winner. A link or an exact copy loses nothing."""
    if max(Counter(it.name for it in sources(host)).values(), default=0) < 2:
        return {}
    workspace = host.workspace
    return {
        path: winner
        for path, winner in listing.winners(host).items()
        if real_path(workspace, path) != real_path(workspace, winner)
        and view_of(workspace, path).read(path).text != view_of(workspace, winner).read(winner).text
    }


def _examine(host: Host, source: Source, document: Document) -> Entry:
    if unread := unread_entry(host, _KIND, document):
        return unread
    undecoded = entries.encoding_slip(document)
    if undecoded and not document.readable:
        return entries.dropped(_KIND, document.span, "unreadable", undecoded[0])
    reading = examine(host, document)
    if undecoded:
        faults = [Fault(_KIND, document.span, "garble this command", undecoded[0], "encoding", repair=undecoded[1])]
    else:
        faults = [*_in_frontmatter(host, document), *arguments.faults(_KIND, document, reading.fields)]
    if reading.fields.get("hooks"):
        faults += frontmatter_hooks.judged(host, _KIND, source).faults
    note = faults[0].reason if faults else None
    load = Load(_KIND, source.path, "loaded", note, name=source.name, description=reading.description)
    return Entry(load, [fault._replace(name=source.name) for fault in faults])


def _in_frontmatter(host: Host, document: Document) -> Iterator[Fault]:
    """A command needs no frontmatter, so only one that has some can lose it."""
    reading = examine(host, document)
    if any(loss.cause in _SYNTAX for loss in reading.losses):
        if slip := entries.syntax_slip(document, (*_KEYS, "name", "model")):
            effect = "lose the rest of the frontmatter" if reading.fields else "ignore all the frontmatter"
            yield Fault(_KIND, slip.span, effect, slip.reason, slip.cause, repair=slip.repair)
        return
    if cut := entries.description_slip(document):
        effect = "misread the description" if cut.cause == "not-text" else "cut the description"
        yield Fault(_KIND, cut.span, effect, cut.reason, cut.cause, "warning", repair=cut.repair)
    for key, meant in entries.misspelt(reading.fields, _KEYS, {}):
        repair, span = entries.renaming(document, key, meant, _KEYS[meant]), entries.key_span(document, key)
        yield Fault(_KIND, span, f"ignore `{key}`", f"the key is `{meant}`", "near-miss", "warning", repair=repair)
