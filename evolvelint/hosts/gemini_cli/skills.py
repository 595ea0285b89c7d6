"""Which skills Gemini CLI loads. Where YAML does not give it a name and a description, it reads line by line."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from evolvelint.formats import yaml_tree
from evolvelint.formats.document import Document
from evolvelint.hosts import skill_files, skill_reading
from evolvelint.hosts.base import Host, SkillFate, SkillLoss, SkillReading
from evolvelint.hosts.gemini_cli.settings import Settings
from evolvelint.hosts.text import JS_SPACE

_KEY = r"(?ai)([ \t]*+)(name|description)[ \t]*+:"
_NO_NAME = SkillLoss("name", "it has no `name`", key="name")
_EMPTY_NAME = SkillLoss("name", "its `name` is empty", "list this skill without a name", "name", fatal=False)
_EMPTY_DESCRIPTION = skill_reading.NO_DESCRIPTION._replace(effect="list this skill by its name alone", fatal=False)


def examine(document: Document) -> SkillReading:
    """A byte order mark is followed, so UTF-16 loads too."""
    if not document.readable:
        return skill_reading.dropped("unreadable", f"the file {document.problem}")
    text = document.text
    opener = re.match(r"\ufeff?---[ \t]*+\r?\n", text)
    if not opener or not (closer := re.compile(r"\r?\n---[ \t]*+(?:\r?\n|\Z)").search(text, opener.end())):
        return SkillReading(losses=(skill_reading.no_block(text),))
    block = text[opener.end() : closer.start()]
    fields = _as_yaml(block) or _by_lines(block)
    name, description = fields.get("name"), fields.get("description")
    losses = []
    if not (description or "").strip(JS_SPACE):
        losses.append(skill_reading.NO_DESCRIPTION if description is None else _EMPTY_DESCRIPTION)
    if not name:
        losses.append(_NO_NAME if name is None else _EMPTY_NAME)
    return SkillReading(name and re.sub(r'[:\\/<>*?"|]', "-", name), description, tuple(losses), fields)


def places(host: Host) -> dict[str, SkillFate | None]:
    depth = host.limit("skill_depth")
    return {
        path: skill_files.in_hidden_folder(root, path)
        or skill_files.too_deep(root, path, depth)
        or skill_files.misnamed(path)
        for root in host.skill_roots
        for path in skill_files.files_under(host.workspace, root)
    }


def ranked(fates: Sequence[SkillFate], placed: Mapping[str, object], settings: Settings) -> list[SkillFate]:
    """The fates once the settings and equal names have had their say. The project's skills win over the user's."""
    loaded = [fate for fate in fates if fate.status == "loaded" and fate.path in placed]
    # .agents wins over .gemini. Within a root the winner varies between runs, and is mostly the first by name.
    winners = {fate.name: fate.path for fate in sorted(loaded, key=lambda fate: fate.path.lower(), reverse=True)}
    settled = {fate.path: _settled(fate, winners[fate.name], settings) for fate in loaded}
    return [settled.get(fate.path, fate) for fate in fates]


def _settled(fate: SkillFate, winner: str, settings: Settings) -> SkillFate:
    if settings.distrust:
        return fate._replace(status="ignored", reason=settings.distrust, cause="untrusted")
    if not settings.skills_enabled:
        return fate._replace(status="ignored", reason="`skills.enabled` is false", cause="disabled")
    if (fate.name or "").lower() in settings.disabled_skills:
        return fate._replace(status="ignored", reason="`skills.disabled` names it", cause="disabled")
    if winner != fate.path:
        return fate._replace(status="shadowed", reason=f'"{winner}" has the same name', cause="duplicate")
    return fate


def _as_yaml(block: str) -> Mapping[str, Any] | None:
    tree = yaml_tree.parse_block(f"{block}\n")
    fields = tree.value
    if tree.duplicates or not tree.root or not isinstance(fields, dict):
        return None
    # Its parser refuses a tag that it does not know, such as a first word that starts with "!".
    if any(re.match(r"![^!\s]", block[node.start : node.start + 2]) for node in tree.root.children):
        return None
    return fields if all(isinstance(fields.get(key), str) for key in ("name", "description")) else None


def _by_lines(block: str) -> dict[str, str]:
    """The last of each key, in any case and at any depth. A description goes on to a blank line, comment or key."""
    found: dict[str, list[str]] = {}
    indent = None  # of the description that is being read
    for line in re.split(r"\r?\n", block):
        if key := re.match(_KEY, line):
            value, is_description = line[key.end() :].strip(JS_SPACE), key[2].lower() == "description"
            found[key[2].lower()] = [] if is_description and re.fullmatch("[>|][-+]?", value) else [value]
            indent = len(key[1]) if is_description else None
        elif indent is not None and _goes_on(line, indent):
            found["description"].append(line.strip(JS_SPACE))
        else:
            indent = None
    return {key: _unquoted(" ".join(filter(None, parts))) for key, parts in found.items()}


def _goes_on(line: str, indent: int) -> bool:
    content = line.lstrip(" \t")
    is_next_key = len(line) - len(content) <= indent and re.match(r"(?a)[\w-]++[ \t]*+:", content)
    return content[:1] not in ("", "#") and not is_next_key


def _unquoted(value: str) -> str:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'" else value
