"""The edits that archive an entry of `.learnings/`, or promote it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from datetime import date

from evolvelint.engine.workspace import Workspace
from evolvelint.formats.document import Document, utf16_units
from evolvelint.formats.secrets import find_secrets
from evolvelint.hosts.base import Host
from evolvelint.hosts.surroundings import is_outside
from evolvelint.model import Append, Edit, Operation, Skip
from evolvelint.subjects.learnings.entries import Learning, LearningsFile

_LESSONS = "## Learned from recurring errors"
_LONGEST_LESSON = 600  # characters; every turn pays for them
_LONGEST_TITLE = 80


def archived(workspace: Workspace, file: LearningsFile, entries: Sequence[Learning]) -> Iterator[Operation]:
    """The entries go to a file beside this one, where their links still hold, and each leaves a line with its id."""
    document, text = file.document, file.document.text
    path = f"{document.path[: -len('.md')]}-archive.md"
    if workspace.read(path).parsed(LearningsFile).ends_in_code:
        raise Skip(f"{path} ends inside a code block or a comment, which would swallow the entries")
    moved = "\n".join(text[it.start : it.end].rstrip("\r\n") + "\n" for it in entries).replace("\r\n", "\n")
    if not workspace.exists(path) and "\r\n" in text:
        moved = moved.replace("\n", "\r\n")
    yield Append(path, ("\n" if workspace.exists(path) else "") + moved, source=document.path)
    name = path.rpartition("/")[2]
    heading, lines = f"## Archived in [{name}]({name})", "".join(map(_index_line, entries))
    if index := re.search(rf"(?m)^{re.escape(heading)}\r?\n\r?\n(?:- .*\n)*+", text):
        edits = {index.end(): (index.end(), lines)}
    else:
        edits = {file.entries[0].start: (file.entries[0].start, f"{heading}\n\n{lines}\n---\n\n")}
    for entry in entries:
        edits[entry.start] = (entry.end, edits.get(entry.start, (0, ""))[1])
    yield from (Edit(document.path, start, end, new) for start, (end, new) in edits.items())


def _index_line(entry: Learning) -> str:
    title = re.sub(r"[`<>\[\]]", "", entry.title)[:_LONGEST_TITLE]
    return f"- {' '.join(filter(None, (entry.id, title)))} ({entry.state})\n"


def promoted(
    workspace: Workspace, hosts: Sequence[Host], group: Sequence[Learning], today: date
) -> tuple[str, list[Operation]]:
    """The file that gets the latest advice of these entries, and the operations that put it there and say so."""
    entry = next((it for it in reversed(group) if it.text("advice")), None)
    if entry is None:
        raise Skip("no entry says what to do instead, so there is no rule to promote")
    summary, advice = (" ".join(entry.text(name).split()) for name in ("summary", "advice"))
    lesson = f"- {advice} ({summary.rstrip('.。')}; {entry.subject})" if summary else f"- {advice} ({entry.subject})"
    if len(lesson) > _LONGEST_LESSON or "advice" in entry.with_code:
        raise Skip(f'the advice of "{entry.subject}" is too long, or holds a code block; put it in a sentence or two')
    if find_secrets(lesson) or "<!--" in lesson or re.search(r"(?<!\S)@\S", re.sub(r"`[^`]*`", "", lesson)):
        raise Skip(f'the advice of "{entry.subject}" holds a credential, a comment or an @import')
    target, room = _instruction_file(workspace, hosts)
    headings = re.findall(r"(?m)^#{1,6} .*?(?=\r?$)", target.text)
    addition = f"{lesson}\n" if headings[-1:] == [_LESSONS] else f"\n{_LESSONS}\n\n{lesson}\n"
    if room is not None and utf16_units(addition) >= room:
        raise Skip(f"{target.path} has no room for another rule")
    if target.parsed(LearningsFile).ends_in_code:
        raise Skip(f"{target.path} ends inside a code block or a comment, which would swallow the rule")
    mark = _marked(workspace.read(entry.span.path), entry, f"{target.path} ({today})")
    return target.path, [Append(target.path, addition, source=entry.span.path), mark]


def _instruction_file(workspace: Workspace, hosts: Sequence[Host]) -> tuple[Document, int | None]:
    """The first file that a host loads from the workspace, and the room that is left in it."""
    for host in hosts:
        if fate := next((it for it in host.files() if not is_outside(it.path)), None):
            if fate.status not in ("whole", "empty"):
                raise Skip(f"{host.title} does not load all of {fate.path}, so the rule could be lost there")
            return workspace.read(fate.path), fate.limit - fate.size if fate.limit else None
    raise Skip("no host loads an instruction file from this folder")


def _marked(document: Document, entry: Learning, note: str) -> Edit:
    status = entry.fields.get("status")
    if status and status.value:
        label = document.text[entry.start : status.start].splitlines()[-1]
        # A status in the owner's own words may say more than its state, so it stays.
        earlier = "" if status.value.replace("_", "").isalpha() else f" (was: {status.value})"
        again = re.sub(r"[^\W_]+", "Promoted", label, count=1)
        return Edit(document.path, status.start, status.end, f"promoted{earlier}\n{again}{note}")
    end = entry.start + len(re.split(r"[\r\n]", document.text[entry.start : entry.end], maxsplit=1)[0])
    return Edit(document.path, end, end, f"\n\n**Status**: promoted\n**Promoted**: {note}")
