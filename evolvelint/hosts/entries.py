"""What the hosts share in judging an entry: a subagent, a command or a rule, each kept in a file of its own."""

from __future__ import annotations

import json
import posixpath
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from evolvelint import portable
from evolvelint.engine.workspace import Workspace
from evolvelint.formats import frontmatter_repair, misread_description, near_miss, run_on, yaml_edit
from evolvelint.formats.document import Document
from evolvelint.hosts.answers import Fault, Load, Repair
from evolvelint.hosts.base import Host
from evolvelint.hosts.skill_files import real_path
from evolvelint.hosts.surroundings import is_outside, shortened, view_of
from evolvelint.model import Edit, Span

if TYPE_CHECKING:
    from evolvelint.formats.data_file import DataError, DataFile

_MOST_FOLDERS = 2000
_DOCUMENTATION = (
    r"(?i:readme|changelog|license|index|contributing)\b.*|[A-Z][A-Z\d_-]+\.\w+|_.*|(?i:(?:.*[._-])?template\.\w+)"
)
# With any of these, making a file load lets a command run or spares the agent a question.
_GRANTS = (
    r"(?m)^[^\S\n]*(?:hooks|mcp_?[sS]ervers|permissionMode|allowed-tools|sandbox_mode)\s*[:=]|!`|!\{|^\[mcp_servers"
)


class Entry(NamedTuple):
    """A host's whole verdict on one file."""

    load: Load
    faults: Sequence[Fault] = ()


def is_asked_about(workspace: Workspace, path: str) -> bool:
    """A file of the installation is judged only with the whole workspace."""
    return workspace.scope is None if is_outside(path) else workspace.in_scope(path)


def loads_of(host: Host, entries: Iterable[Entry]) -> list[Load]:
    return [it.load._replace(path=shortened(host, it.load.path)) for it in entries]


def files_below(workspace: Workspace, root: str) -> list[str]:
    """Every file at any depth, through links too, and each link that leads nowhere."""
    view = view_of(workspace, root)
    found = []
    seen: set[str] = set()
    # Linked folders come last, so that a file goes by its own path, where it can be repaired.
    pending = deque([root])
    while pending and len(seen) < _MOST_FOLDERS:
        folder = pending.popleft()
        if not view.entries(folder) or (real := portable.realpath(view.root / folder)) in seen:
            continue
        seen.add(real)
        for name, kind in view.entries(folder).items():
            path = f"{folder}/{name}"
            if kind != "folder" and not (kind == "link" and view.is_folder(path)):
                found.append(path)
            elif name not in ("node_modules", ".git"):
                (pending.append if kind == "link" else pending.appendleft)(path)
    return sorted(found)


def stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def is_template(document: Document) -> bool:
    """Whether the file is a form to copy and fill in, which is no loss."""
    is_named_so = re.search(
        r"(?i)(?:^|/)(?:_[^/]*|templates?/[^/]*|(?:[^/]*[._-])?template\.\w+|readme\.md)$", document.path
    )
    return bool(is_named_so or re.search(r"(?m)^(?:name|description): *\{\{", document.text[:1000]))


def is_documentation(path: str) -> bool:
    """Whether the name says that the file is about the entries beside it, and is none of them."""
    return bool(re.fullmatch(_DOCUMENTATION, posixpath.basename(path)))


def dropped(kind: str, span: Span, cause: str, reason: str, repair: Repair | None = None, advice: str = "") -> Entry:
    fault = Fault(kind, span, f"drop this {kind}", reason, cause, name=stem(span.path), repair=repair)
    return Entry(Load(kind, span.path, "dropped", reason, cause=cause), [fault._replace(proposal=advice or None)])


def unparsed(kind: str, error: DataError, repair: Repair | None = None) -> Entry:
    """An entry whose TOML could not be read. One that is past a limit of ours may still load."""
    if error.cause != "limit":
        return dropped(kind, error.span, error.cause, f"it is not valid TOML: {error.message}", repair)
    reason, path = f"it was not checked: {error.message}", error.span.path
    fault = Fault(kind, error.span, f"may be unable to read this {kind}", reason, "limit", "warning", stem(path))
    return Entry(Load(kind, path, "unreadable", reason, cause="limit"), [fault])


def hidden(entry: Entry, winner: str, *, is_fault: bool = True) -> Entry:
    """The entry once another of its name has won."""
    load, reason = entry.load, f"{winner} has the same name, and wins"
    fault = Fault(load.kind, Span(load.path), f"skip this {load.kind}", reason, "shadowed", "warning", load.name)
    faults = [fault._replace(proposal="rename one of the two, or remove it")] if is_fault else []
    return Entry(load._replace(fate="shadowed", reason=reason, cause="shadowed"), faults)


def repair_at(level: int, document: Document, summary: str, *edits: Edit) -> Repair:
    """A repair that makes a file load. It is L2 whatever its kind if the file grants the agent something."""
    return Repair(2 if grants(document) else level, summary, edits)


def grants(document: Document) -> bool:
    return bool(re.search(_GRANTS, document.text))


def key_at(document: Document, key: str) -> tuple[int, int] | None:
    """Where a top-level key is written. It is found by its line, since hosts accept some YAML that is not valid."""
    found = re.search(rf"""(?m)^["']?({re.escape(key)})["']?[ \t]*:""", document.text)
    return found.span(1) if found else None


def key_span(document: Document, key: str) -> Span:
    return document.span_at(*place) if (place := key_at(document, key)) else document.span


def value_at(document: Document, key: str) -> tuple[int, int]:
    """All that is written after a top-level key's colon, with the lines that go on with it."""
    start = document.text.find(":", place[1]) + 1 if (place := key_at(document, key)) else 0
    value = re.compile(r"[^\r\n]*+(?:\r?\n(?:[ \t]|- )[^\r\n]*+)*+").match(document.text, start)
    return value.span() if value and place else (0, 0)


def added_key(document: Document, line: str) -> Edit:
    """The edit that makes this the first line of the frontmatter."""
    at = document.text.find("\n") + 1
    return Edit(document.path, at, at, line + document.newline)


def naming(document: Document, name: str) -> Repair:
    """Give an entry whose `name` is absent or empty the one that its file has."""
    value = yaml_edit.render(name)
    has_key = key_at(document, "name")
    edit = (
        Edit(document.path, *value_at(document, "name"), f" {value}")
        if has_key
        else added_key(document, f"name: {value}")
    )
    return repair_at(1, document, "name it after its file", edit)


def encoding_slip(document: Document) -> tuple[str, Repair | None] | None:
    """Why the file is no UTF-8 text, with the repair."""
    if not document.readable:
        return "it is a link to nothing" if not document.exists else f"the file {document.problem}", None
    if not document.encoding.startswith("utf-16"):
        return None
    repair = repair_at(0, document, "save the file as UTF-8", document.save_as_utf8())
    return "the file is UTF-16, not UTF-8", None if document.problem else repair


class Slip(NamedTuple):
    span: Span
    cause: str
    reason: str
    repair: Repair | None


def syntax_slip(document: Document, keys: Sequence[str]) -> Slip | None:
    """What is wrong with frontmatter that a host could not read; None if there is nothing like frontmatter."""
    faults = document.parsed(frontmatter_repair.find_faults)
    if faults and faults[0].kind == "absent":
        return None
    if folded := run_on_slip(document, keys):
        return folded
    if not faults:
        edits = misread_description.dash_escapes(document)
        repair = repair_at(0, document, 'write "---" with an escape that reads the same', *edits) if edits else None
        at = document.text.find("---", document.frontmatter.start)
        return Slip(document.span_at(at), "dashes", '"---" ends the frontmatter early', repair)
    level, shown = max(it.level for it in faults), next((it for it in faults if it.splices is None), faults[0])
    edits = [] if document.problem else frontmatter_repair.repair(document, level)
    summary = ", ".join(dict.fromkeys(it.summary for it in faults))
    repair = repair_at(level, document, summary, *edits) if edits else None
    return Slip(document.span_at(shown.offset), shown.kind, shown.message, repair)


def run_on_slip(document: Document, keys: Sequence[str]) -> Slip | None:
    if not (found := run_on.run_on_description(document, keys)):
        return None
    repair = repair_at(1, document, "indent the description as one block", *found.edits) if found.edits else None
    reason = "the description goes on in lines that are not indented"
    return Slip(document.span_at(found.offset), "unindented", reason, repair)


def description_slip(document: Document) -> Slip | None:
    """How valid YAML loses part of the description."""
    misread = misread_description.misreading_in(document) if document.frontmatter.state == "ok" else None
    if not misread or not misread.written:
        return None
    edit = misread_description.quote_description(document, misread.written)
    repair = None if document.problem else Repair(0, "quote the description", (edit,))
    return Slip(document.span_at(misread.offset), misread.kind, misread.reason, repair)


def misspelt(
    fields: Mapping[str, object], keys: Iterable[str], aliases: Mapping[str, str]
) -> Iterator[tuple[str, str]]:
    """Each key with a value that the host does not read, and the absent key that it evidently stands for."""
    known, taken = tuple(keys), set(fields)
    for key, value in fields.items():
        if key not in known and value not in (None, "", []):
            close = near_miss.meant_key(str(key)[:40], (*known, *aliases))
            if close and (meant := aliases.get(close, close)) not in taken:
                taken.add(meant)
                yield key, meant


def renaming(document: Document, key: str, meant: str, level: int) -> Repair | None:
    place = None if document.problem else key_at(document, key)
    return place and Repair(level, f"rename `{key}` to `{meant}`", (Edit(document.path, *place, meant),))


def toml_key_repair(document: Document, file: DataFile, key: str, misspelt_as: str | None) -> Repair | None:
    """Supply a key that a TOML entry lacks: by renaming a near miss or, for `name`, from the file's name."""
    if misspelt_as and (place := file.offsets(misspelt_as, key=True)):
        return repair_at(1, document, f"rename `{misspelt_as}` to `{key}`", Edit(document.path, *place, key))
    if key != "name" or key in file.value:
        return None
    line = f"name = {json.dumps(stem(document.path), ensure_ascii=False)}{document.newline}"
    return repair_at(1, document, "name it after its file", Edit(document.path, 0, 0, line))


def ranked(host: Host, found: Iterable[Entry]) -> Iterator[Entry]:
    """The first entry with a name keeps it. An exact copy loses nothing, and a project may override the user's."""
    winners: dict[str | None, str] = {}
    seen = set()
    for entry in found:
        path = entry.load.path
        if (real := real_path(host.workspace, path)) in seen:
            continue
        seen.add(real)
        if not entry.load.arrives or (winner := winners.setdefault(entry.load.name, path)) == path:
            yield entry
        else:
            one, other = (view_of(host.workspace, it).read(it).text for it in (winner, path))
            yield hidden(
                entry, shortened(host, winner), is_fault=is_outside(winner) == is_outside(path) and one != other
            )
