"""Which subagents Claude Code loads. It drops a project's faulty one, and loads a plugin's with every tool."""

from __future__ import annotations

import posixpath
import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any

from evolvelint.formats.document import Document, utf16_units
from evolvelint.hosts import entries
from evolvelint.hosts.answers import Fault, Load
from evolvelint.hosts.base import Host
from evolvelint.hosts.claude_code import frontmatter_hooks, subagent_keys
from evolvelint.hosts.claude_code.entry_sources import subagent_sources, unread_entry
from evolvelint.hosts.claude_code.skills import parse_frontmatter
from evolvelint.hosts.claude_code.sources import Source
from evolvelint.hosts.entries import Entry
from evolvelint.hosts.skill_files import once
from evolvelint.hosts.surroundings import view_of

_KIND = "subagent"
_LONGEST_NAME = 256
_PERSONA = r"(?i)\byou are\b|\byour (role|job|task)\b|你是|あなたは"
_DESCRIPTION_ALIASES = {"when_to_use": "description"}


@once
def subagents(host: Host) -> list[Entry]:
    """The project's, the user's and the plugins', with precedence applied."""
    documents = ((it, view_of(host.workspace, it.path).read(it.path)) for it in subagent_sources(host))
    return list(entries.ranked(host, (_examine(host, *it) for it in documents)))


def _examine(host: Host, source: Source, document: Document) -> Entry:
    if unread := unread_entry(host, _KIND, document):
        return unread
    if undecoded := entries.encoding_slip(document):
        return _refused(source, entries.Slip(document.span, "encoding", *undecoded), loads_anyway=document.readable)
    fields, _, losses = parse_frontmatter(document)
    slip = entries.syntax_slip(document, subagent_keys.KEYS) if losses else None
    if not fields:
        return _refused(source, slip) if slip else _without_frontmatter(host, source, document)
    if not source.plugin and (refusal := _refusal(document, fields)):
        return _refused(source, slip or refusal)
    entry = _loaded(source, document, fields, slip)
    if source.plugin or not fields.get("hooks"):
        return entry
    hooks = frontmatter_hooks.judged(host, _KIND, source)
    if hooks.refused:
        return Entry(Load(_KIND, source.path, "dropped", hooks.refused, cause="hooks"), hooks.faults)
    return entry._replace(faults=[*entry.faults, *hooks.faults])


def _refused(source: Source, slip: entries.Slip, *, loads_anyway: bool = True) -> Entry:
    if not (source.plugin and loads_anyway):
        return entries.dropped(_KIND, slip.span, slip.cause, slip.reason, slip.repair)
    effect = "load this subagent with every tool and no description"
    fault = Fault(_KIND, slip.span, effect, slip.reason, slip.cause, name=source.name, repair=slip.repair)
    reason = f"it gets every tool and no description: {slip.reason}"
    return Entry(Load(_KIND, source.path, "truncated", reason, name=source.name, cause=slip.cause), [fault])


def _without_frontmatter(host: Host, source: Source, document: Document) -> Entry:
    """People also keep notes and shared material among their subagents."""
    reason = "it has no frontmatter"
    entry = _refused(source, entries.Slip(document.span, "no-frontmatter", reason, None))
    is_at_the_top = posixpath.basename(posixpath.dirname(source.path)) == "agents"
    is_meant = re.search(_PERSONA, document.text[:1000]) or (is_at_the_top and not _is_shared(host, source))
    if is_meant and document.text.strip() and not entries.is_documentation(source.path):
        advice = "add frontmatter with a `name` and a `description`, or move the file out of this folder"
        return entry._replace(faults=[entry.faults[0]._replace(proposal=advice)])
    if source.plugin:
        advice = "move the file out of this folder, since every Markdown file in it is offered as a subagent"
        return entry._replace(faults=[entry.faults[0]._replace(severity="info", proposal=advice)])
    return Entry(Load(_KIND, source.path, "ignored", reason, cause="no-frontmatter"))


def _is_shared(host: Host, source: Source) -> bool:
    return posixpath.basename(source.path) in _files_named_by_subagents(host)


@once
def _files_named_by_subagents(host: Host) -> set[str]:
    texts = (view_of(host.workspace, it.path).read(it.path).text for it in subagent_sources(host))
    return {name for text in texts if text.startswith("---") for name in re.findall(r"(?<![\w.-])[\w-]++\.md", text)}


def _refusal(document: Document, fields: Mapping[str, Any]) -> entries.Slip | None:
    misspelt = {meant: key for key, meant in entries.misspelt(fields, ("name", "description"), _DESCRIPTION_ALIASES)}
    level = 2 if entries.grants(document) else 1
    for key in ("name", "description"):
        if isinstance(value := fields.get(key), str) and value:
            continue
        span, reason, repair = entries.key_span(document, key), f"it has no `{key}`", None
        if key in misspelt:
            repair = entries.renaming(document, misspelt[key], key, level)
        elif key == "name" and value in (None, ""):
            repair = entries.naming(document, entries.stem(document.path))
        elif key == "description" and (misread := entries.description_slip(document)):
            return misread._replace(repair=misread.repair and misread.repair._replace(level=2 if level == 2 else 0))
        elif value not in (None, ""):
            reason = f"`{key}` is not text"
        return entries.Slip(span, f"no-{key}", reason, repair)
    if why := _bad_name(fields["name"]):
        return entries.Slip(entries.key_span(document, "name"), "name", f"a name {why}", None)
    return subagent_keys.refused_hooks(document, fields)


def _bad_name(name: str) -> str | None:
    if ":" in unicodedata.normalize("NFKC", name):
        return 'cannot hold ":"'
    if name.startswith("-"):
        return 'cannot start with "-"'
    return f"can have {_LONGEST_NAME} characters at most" if utf16_units(name) > _LONGEST_NAME else None


def _loaded(source: Source, document: Document, fields: Mapping[str, Any], slip: entries.Slip | None) -> Entry:
    name, description = _name(source, fields), _description(fields)
    faults = list(subagent_keys.faults(document, fields, in_plugin=bool(source.plugin)))
    if cut := slip or entries.run_on_slip(document, subagent_keys.KEYS) or entries.description_slip(document):
        effect = "lose the rest of the frontmatter" if slip else "cut the description"
        severity: Any = "error" if slip else "warning"
        faults.append(Fault(_KIND, cut.span, effect, cut.reason, cut.cause, severity, repair=cut.repair))
    elif not description:
        effect, advice = "list this subagent without saying what it is for", "add a `description`"
        faults.append(Fault(_KIND, document.span, effect, "it has no `description`", "no-description", proposal=advice))
    reason = faults[0].reason if faults else None
    load = Load(_KIND, source.path, "loaded", reason, name=name, description=description)
    return Entry(load, [fault._replace(name=name) for fault in faults])


def _name(source: Source, fields: Mapping[str, Any]) -> str:
    stated = fields.get("name")
    if not source.plugin:
        return str(stated)
    stated = ",".join(map(str, stated)) if isinstance(stated, list) else stated
    is_usable = stated and len(str(stated)) <= _LONGEST_NAME
    return f"{source.name.rpartition(':')[0]}:{stated}" if is_usable else source.name


def _description(fields: Mapping[str, Any]) -> str | None:
    values: Iterator[Any] = map(fields.get, ("description", "when_to_use", "when-to-use"))
    return next((str(it) for it in values if isinstance(it, str | int | float) and str(it).strip()), None)
