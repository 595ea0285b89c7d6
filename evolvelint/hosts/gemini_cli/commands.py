"""Gemini CLI's commands: a TOML file each, with a `prompt`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from evolvelint.formats.document import Document
from evolvelint.hosts import entries, lookalikes
from evolvelint.hosts.answers import Fault, Load, Repair
from evolvelint.hosts.base import Host
from evolvelint.hosts.entries import Entry
from evolvelint.hosts.surroundings import view_of
from evolvelint.model import Edit

_KIND = "command"
_ALIASES = dict.fromkeys(("prompts", "template", "instructions", "content", "command"), "prompt")


def in_folder(host: Host, root: str) -> Iterator[Entry]:
    workspace = host.workspace
    paths = entries.files_below(workspace, root)
    for path in paths:
        if path.endswith(".toml"):
            yield _examine(view_of(workspace, path).read(path), path[len(root) + 1 : -5].replace("/", ":"))
        elif (
            path.endswith(".md") and f"{path[:-3]}.toml" not in paths and lookalikes.has_a_description(workspace, path)
        ):
            yield from lookalikes.misnamed(workspace, _KIND, path, None, "it reads commands only from TOML files")


def _examine(document: Document, name: str) -> Entry:
    if undecoded := entries.encoding_slip(document):
        return entries.dropped(_KIND, document.span, "encoding", *undecoded)
    if document.encoding == "utf-8-sig":
        saved = entries.repair_at(0, document, "remove the byte order mark", document.save_as_utf8())
        return entries.dropped(_KIND, document.span, "encoding", "the file starts with a byte order mark (BOM)", saved)
    file = document.toml
    if file.error:
        return entries.unparsed(_KIND, file.error, _as_literal_text(document))
    values = file.value
    if "prompt" not in values:
        key = next((key for key, _ in entries.misspelt(values, ["prompt"], _ALIASES)), None)
        repair = entries.toml_key_repair(document, file, "prompt", key if isinstance(values.get(key), str) else None)
        return entries.dropped(_KIND, document.span, "no-prompt", "it has no `prompt` above its tables", repair)
    for key in ("prompt", "description"):
        if not isinstance(values.get(key, ""), str):
            return entries.dropped(_KIND, file.span(key), "value", f"`{key}` is not text")
    load = Load(_KIND, document.path, "loaded", name=name, description=values.get("description"))
    return Entry(load, [] if "{{args}}" in values["prompt"] else list(_foreign_placeholders(document, name)))


def _foreign_placeholders(document: Document, name: str) -> Iterator[Fault]:
    found = list(re.finditer(r"\$ARGUMENTS\b(?!\[)|\{\{ +args +\}\}", document.text))
    if found:
        edits = tuple(Edit(document.path, *it.span(), "{{args}}") for it in found)
        effect, reason = f"send `{found[0][0]}` as it stands", "its placeholder is `{{args}}`"
        repair = entries.repair_at(1, document, "write `{{args}}`", *edits)
        yield Fault(
            _KIND, document.span_at(*found[0].span()), effect, reason, "placeholder", "warning", name, (), repair
        )


def _as_literal_text(document: Document) -> Repair | None:
    """Between double quotes a backslash starts an escape, which a regular expression or a Windows path is not."""
    text = document.text
    opener, end = re.search(r'(?m)^prompt[ \t]*=[ \t]*"""', text), text.rfind('"""')
    if not opener or end < opener.end() or "\\" not in text[opener.end() : end]:
        return None
    mended = f"{text[: opener.end() - 3]}'''{text[opener.end() : end]}'''{text[end + 3 :]}"
    if Document(document.path, mended.encode(errors="replace")).toml.error:
        return None
    edits = (Edit(document.path, at, at + 3, "'''") for at in (opener.end() - 3, end))
    return entries.repair_at(1, document, "put the prompt between ''', where a backslash is only itself", *edits)
