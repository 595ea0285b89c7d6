"""Gemini CLI's subagents. Their frontmatter must be valid YAML and hold no key or tool that it does not know."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from evolvelint.formats.document import Document
from evolvelint.formats.yaml_edit import render
from evolvelint.hosts import entries, lookalikes
from evolvelint.hosts.answers import Fault, Load, Repair
from evolvelint.hosts.base import Host
from evolvelint.hosts.entries import Entry, Slip
from evolvelint.hosts.skill_files import is_link
from evolvelint.hosts.surroundings import view_of
from evolvelint.model import Edit

_KIND = "subagent"
_TYPES: Mapping[str, Any] = {
    **dict.fromkeys(("kind", "name", "description", "display_name", "model"), (str, "text")),
    **dict.fromkeys(("max_turns", "timeout_mins"), (int, "a whole number")),
    "temperature": (int | float, "a number"),
    "tools": (list, "a list"),
    "mcp_servers": (dict, "a mapping"),
}
_ALIASES = {"allowed-tools": "tools"}
# A key that is not one of these may be known to a newer version, and so is only warned of.
_FOREIGN_KEYS = ("color", "disallowedTools", "permissionMode", "skills", "memory", "hooks", "mode", "version")
_TOOLS = (
    "glob grep_search search_file_content list_directory read_file read_many_files run_shell_command write_file replace"
    " google_web_search web_fetch write_todos get_internal_docs activate_skill ask_user enter_plan_mode exit_plan_mode"
    " update_topic complete_task invoke_agent read_mcp_resource list_mcp_resources"
)


def in_folder(host: Host, root: str) -> Iterator[Entry]:
    workspace = host.workspace
    for path in entries.files_below(workspace, root):
        name = path[len(root) + 1 :]
        if not path.endswith(".md") or name.startswith("_"):
            continue
        if "/" in name or is_link(view_of(workspace, path), path):
            right = f"{root}/{name.rpartition('/')[2]}" if "/" in name else None
            reason = f"it reads only plain files that lie directly in {root}"
            if lookalikes.has_a_description(workspace, path):
                yield from lookalikes.misnamed(workspace, _KIND, path, right, reason)
        elif entry := _examine(view_of(workspace, path).read(path)):
            yield entry


def _examine(document: Document) -> Entry | None:
    if undecoded := entries.encoding_slip(document):
        return entries.dropped(_KIND, document.span, "encoding", *undecoded)
    frontmatter = document.frontmatter
    values = frontmatter.tree.value or {}
    # An agent that runs elsewhere has keys of its own, which are not judged.
    if isinstance(values, list) or (isinstance(values, dict) and values.keys() & {"agent_card_url", "agent_card_json"}):
        return Entry(Load(_KIND, document.path, "loaded", name=entries.stem(document.path)))
    if frontmatter.state != "ok":
        slip = entries.syntax_slip(document, list(_TYPES))
        if not slip and entries.is_documentation(document.path):
            return None
        slip = slip or Slip(document.span, "no-frontmatter", "it has no frontmatter", None)
        return entries.dropped(_KIND, *slip)
    if refusal := next(_refusals(document, values), None):
        entry = entries.dropped(_KIND, *refusal)
        is_sure = refusal.cause != "unknown"
        return entry if is_sure else entry._replace(faults=[entry.faults[0]._replace(severity="warning")])
    load = Load(_KIND, document.path, "loaded", name=values["name"], description=values["description"])
    if cut := entries.description_slip(document):
        fault = Fault(_KIND, cut.span, "cut the description", cut.reason, cut.cause, "warning", repair=cut.repair)
        return Entry(load, [fault])
    return Entry(load)


def _refusals(document: Document, values: Mapping[str, Any]) -> Iterator[Slip]:
    def slip(key: str, cause: str, reason: str, repair: Repair | None = None) -> Slip:
        return Slip(entries.key_span(document, key), cause, reason, repair)

    for key, meant in entries.misspelt(values, _TYPES, _ALIASES):
        yield slip(key, "near-miss", f"the key is `{meant}`, not `{key}`", entries.renaming(document, key, meant, 2))
    if values.get("name") in (None, ""):
        yield slip("name", "no-name", "it has no `name`", entries.naming(document, _slug(entries.stem(document.path))))
    if not values.get("description"):
        yield slip("description", "no-description", "it has no `description`")
    for key, (wanted, named) in _TYPES.items():
        if key in values and (not isinstance(values[key], wanted) or isinstance(values[key], bool)):
            is_list_as_text = key == "tools" and isinstance(values[key], str)
            listed = f" {render(values[key].replace(',', ' ').split())}" if is_list_as_text else ""
            edit = Edit(document.path, *entries.value_at(document, key), listed)
            repair = entries.repair_at(1, document, "write it as a list", edit) if listed else None
            yield slip(key, "value", f"`{key}` is not {named}", repair)
    if not re.fullmatch(r"[a-z0-9_-]+", values["name"]):
        edit = Edit(document.path, *entries.value_at(document, "name"), f" {render(_slug(values['name']))}")
        repair = Repair(2, "write the name in that form", (edit,))
        yield slip("name", "name", 'a name can hold only small letters, digits, "-" and "_"', repair)
    tools = [str(it) for it in values.get("tools", ()) if str(it) not in _TOOLS.split()]
    tools = [it for it in tools if not re.fullmatch(r"\*|mcp_\*|mcp_[^_]+_.+|(?:discovered_tool|tracker)_.*", it)]
    keys = [str(key) for key in values if key not in _TYPES]
    unkeyed = _as_comments(document, keys)
    yield from (slip("tools", "tool-name", f"it has no tool `{it[:40]}`") for it in tools if not it.islower())
    yield from (slip(key, "key", f"it refuses the key `{key}`", unkeyed) for key in keys if key in _FOREIGN_KEYS)
    yield from (slip("tools", "unknown", f"it has no tool `{it[:40]}`") for it in tools)
    yield from (slip(key, "unknown", f"it refuses the key `{key[:40]}`", unkeyed) for key in keys)


def _as_comments(document: Document, keys: Sequence[str]) -> Repair | None:
    """The subagent then loads without whatever those keys were meant to restrict, so this is L2."""
    edits = []
    for key in keys:
        if not (place := entries.key_at(document, key)) or document.problem:
            return None
        start, end = document.text.rfind("\n", 0, place[0]) + 1, entries.value_at(document, key)[1]
        edits.append(Edit(document.path, start, end, re.sub(r"(?m)^", "# ", document.text[start:end])))
    return Repair(2, "make comments of the keys that it refuses", tuple(edits))


def _slug(name: str) -> str:
    return re.sub(r"[^a-z0-9_]+", "-", name.lower()).strip("-") or "subagent"
