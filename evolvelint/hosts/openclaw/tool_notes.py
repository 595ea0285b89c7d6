"""Moving the notes in TOOLS.md to where the agent gets them: AGENTS.md, and a file that it points to."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeVar

from evolvelint.engine.declarations import fixer
from evolvelint.engine.git import Git
from evolvelint.engine.workspace import Workspace
from evolvelint.formats.document import Document, replaced, utf16_units
from evolvelint.formats.markdown import Block, Markdown, Section, parse_markdown
from evolvelint.formats.secrets import may_hold_secret
from evolvelint.hosts.base import Host
from evolvelint.hosts.template_lines import has_template_line, own_lines
from evolvelint.model import Append, Edit, FileOperation, Finding, Operation, Skip, Summary

TOOLS, AGENTS, REST = "TOOLS.md", "AGENTS.md", "TOOL-NOTES.md"

# `openclaw doctor --fix` merges nothing when AGENTS.md has this heading and all of TOOLS.md's text. So the one line
# that we leave in TOOLS.md stands in AGENTS.md too.
_HEADING = "### Local notes (migrated from TOOLS.md)"
_NOTICE = "Tool notes are kept in AGENTS.md, under Local notes. Add new ones there, since TOOLS.md is not loaded.\n"
_TEMPLATE_TEXT = ".trash/TOOLS-template.md"  # its invented cameras and hosts are no notes for the agent
_FILL = 0.8  # of any limit, which stays below core-file-truncated's warning
_MOST_TOPICS, _TOPIC_CHARS = 12, 40

_Located = TypeVar("_Located", Block, Section)
_Place = tuple[tuple[str, ...], str]  # the titles above a block, and its text


class _Section(NamedTuple):
    start: int
    topics: tuple[str, ...]
    text: str


class NotesMove(NamedTuple):
    operations: list[FileOperation]
    inlined: bool
    pointed_to: bool


@fixer("core-file-unread", level=1)
def bring_back_tool_notes(
    finding: Finding, workspace: Workspace, hosts: Sequence[Host], git: Git
) -> Iterator[Operation]:
    """Move the notes to where the agent gets them."""
    if finding.path != TOOLS:
        return
    move = move_tool_notes(workspace, hosts, git)
    yield from move.operations
    if not move.pointed_to:
        yield Summary(f"move the notes to {AGENTS}")
    elif move.inlined:
        yield Summary(f"move part of the notes to {AGENTS}, and the rest to {REST} with a pointer")
    else:
        yield Summary(f"move the notes to {REST}, with a pointer in {AGENTS}")


def move_tool_notes(workspace: Workspace, hosts: Sequence[Host], git: Git) -> NotesMove:
    """Whole sections go to AGENTS.md while they fit and may be shown there; the others go to `REST`."""
    _check_movable(workspace, hosts, git)
    tools, agents = workspace.read(TOOLS), workspace.read(AGENTS).text
    parted = [_part_from_template(it) for it in _sections(tools, [workspace.read(AGENTS), workspace.read(REST)])]
    sections, samples = [section for section, _ in parted if section.text], "".join(text for _, text in parted)
    private = _is_more_private(workspace, git)
    opening = "" if _HEADING in agents else f"## Tool notes\n\n{_HEADING}\n\n"
    opening += "" if _NOTICE.strip() in agents else f"{_NOTICE}\n"

    def addition(inline: Sequence[_Section], name_topics: bool = not private) -> str:
        rest = _without(sections, inline)
        pointer = (
            _pointer(rest if name_topics else []) if rest or (workspace.exists(REST) and REST not in agents) else ""
        )
        added = opening + ("" if pointer.strip() in agents else pointer) + "".join(it.text for it in inline)
        return added and "\n" + added.rstrip("\r\n") + "\n"

    inline = [] if private else [section for section in sections if not may_hold_secret(section.text)]
    if not _fits(hosts, addition(inline), _FILL):
        # Room is kept for the longest pointer, since its topics depend on which sections are left over.
        topics = sorted({topic for section in sections for topic in section.topics}, key=lambda it: (-len(it), it))
        candidates, inline, taken = inline, [], opening + _pointer([_Section(0, tuple(topics), "")])
        for section in (it for it in candidates if any(own_lines(it.text))):
            if _fits(hosts, taken + section.text, _FILL):
                inline.append(section)
                taken += section.text
    added = next((text for text in (addition(inline), addition([], False)) if _fits(hosts, text, 1)), None)
    if added is None:
        raise Skip(f"there is no room in {AGENTS} even for a pointer to the notes; shorten the core files first")
    rest_text = "".join(section.text for section in _without(sections, inline))
    operations: list[FileOperation] = [Append(AGENTS, added, None if private else TOOLS)] if added else []
    operations += [Append(REST, rest_text, TOOLS)] if rest_text else []
    operations += [Append(_TEMPLATE_TEXT, samples)] if samples else []
    return NotesMove([*operations, Edit(TOOLS, 0, len(tools.text), _NOTICE)], bool(inline), bool(rest_text))


def _part_from_template(section: _Section) -> tuple[_Section, str]:
    """What the owner wrote in a section, and the paragraphs, items and samples that are left from the template."""
    text = section.text
    if not has_template_line(text):
        return (section._replace(text=""), text) if _is_template(text) else (section, "")
    blocks = [it for it, _ in _blocks(Document(TOOLS, text.encode(errors="replace")))]
    samples = [it for it in blocks if has_template_line(part := text[it.start : it.end]) and _is_template(part)]
    if _is_template(text) or (samples and samples == blocks):
        return section._replace(text=""), text
    own = replaced(text, [(it.start, it.end, "") for it in samples])
    return section._replace(text=own), "".join(text[it.start : it.end].rstrip("\r\n") + "\n" for it in samples)


def _is_template(text: str) -> bool:
    """Whether the host's template has every line of it, and its headings and comments too."""
    if any(own_lines(text.replace("<!--", " "))):
        return False
    return not any(own_lines("\n".join(it.title for it in Markdown(text).sections)))


def _without(sections: Sequence[_Section], taken: Sequence[_Section]) -> list[_Section]:
    starts = {section.start for section in taken}
    return [section for section in sections if section.start not in starts]


def _check_movable(workspace: Workspace, hosts: Sequence[Host], git: Git) -> None:
    if not any(fate.path == AGENTS and fate.status in ("whole", "empty") for host in hosts for fate in host.files()):
        raise Skip(f"{AGENTS} must reach the agent whole before it can take the notes")
    if workspace._excluded and workspace._excluded(AGENTS):
        raise Skip(f"{AGENTS} is excluded in the config")
    if workspace.entries().get(TOOLS) != "file":
        raise Skip(f"{TOOLS} is a link, and other workspaces may rely on its text")
    if workspace.read(AGENTS).encoding.startswith("utf-16"):
        raise Skip(f"{AGENTS} must be saved as UTF-8 first")
    filters = (git.run("check-attr", "filter", "--", TOOLS, AGENTS, REST) or b"").splitlines()
    if len({line.rpartition(b": ")[2] for line in filters}) > 1:
        raise Skip(f"git filters {TOOLS}, {AGENTS} and {REST} differently, so encrypted notes could be committed bare")


def _is_more_private(workspace: Workspace, git: Git) -> bool:
    tools, agents = workspace.stat(TOOLS), workspace.stat(AGENTS)
    if not tools or not agents or agents.st_mode & ~tools.st_mode & 0o044:
        return True
    other_group = agents.st_gid != tools.st_gid and not tools.st_mode & 0o004
    return other_group or git.ignored([TOOLS, AGENTS]) == {TOOLS}


def _fits(hosts: Sequence[Host], added: str, share: float) -> bool:
    """Whether AGENTS.md with this text stays within a share of each limit that it draws on."""
    # Each line end may be written as two characters.
    size = {"characters": utf16_units(added), "bytes": len(added.encode(errors="replace"))}
    size = {unit: count + added.count("\n") + 2 for unit, count in size.items()}
    own = [(it.size, it.limit, it.unit) for host in hosts for it in host.files() if it.path == AGENTS]
    # An empty AGENTS.md is not yet among the files that spend a shared budget.
    shared = [(it.size, it.limit, it.unit) for host in hosts for it in host.budgets()]
    return all(used + size[unit] <= limit * share for used, limit, unit in own + shared if limit and unit in size)


def _pointer(rest: Sequence[_Section]) -> str:
    topics = list(dict.fromkeys(topic for section in rest for topic in section.topics))
    covers = f" Among its topics: {'; '.join(topics[:_MOST_TOPICS])}." if topics else ""
    return f"Read `{REST}` before you use a tool, device, account or service of this setup.{covers}\n\n"


def _sections(tools: Document, homes: Sequence[Document]) -> Iterator[_Section]:
    """The file's top sections, without the blocks that one of `homes` already has under the same headings."""
    # Notes that were pasted into a home stand below more headings there.
    known = {(above[at:], text) for home in homes for _, (above, text) in _blocks(home) for at in range(len(above) + 1)}
    doubles = [block for block, place in _blocks(tools) if place in known or place[1] == _NOTICE.strip()]
    headings = parse_markdown(tools).sections
    top = min((heading.level for heading in headings if heading.level > 1), default=1)
    starts = {0, len(tools.text), *(heading.start for heading in headings if heading.level <= top)}
    for start, end in pairwise(sorted(starts)):
        cuts = [offset for it in _starting_in(doubles, start, end) for offset in (it.start, it.end)]
        bounds = [start, *cuts, end]
        text = "".join(tools.text[first:last] for first, last in zip(bounds[::2], bounds[1::2], strict=True))
        is_left = re.search(r"(?m)^(?!#+ ).*\S", text) if cuts else text.strip()
        if is_left:
            topics = _topics(tools.text, _starting_in(headings, start, end))
            yield _Section(start, topics, text if text.endswith("\n") else text + "\n")


def _starting_in(items: Sequence[_Located], start: int, end: int) -> Sequence[_Located]:
    first, last = (bisect_left(items, offset, key=lambda item: item.start) for offset in (start, end))
    return items[first:last]


def _topics(text: str, headings: Sequence[Section]) -> tuple[str, ...]:
    """The highest headings that the owner wrote above notes of their own, if they are fit to be shown."""
    own = [
        it for it in headings if it.level > 1 and any(own_lines(it.title)) and any(own_lines(text[it.start : it.end]))
    ]
    highest = min((heading.level for heading in own), default=0)
    titles = (heading.title for heading in own if heading.level == highest)
    return tuple(title for title in titles if len(title) <= _TOPIC_CHARS and not may_hold_secret(title))


def _blocks(document: Document) -> Iterator[tuple[Block, _Place]]:
    above: list[Block] = []
    end = 0
    for block in sorted(parse_markdown(document).blocks, key=lambda block: (block.start, -block.end)):
        if block.kind == "heading":
            above = [*(heading for heading in above if heading.level < block.level), block]
        elif block.start >= end and block.kind != "rule":
            titles = tuple(heading.title for heading in above if heading.level > 1)
            end = block.end
            yield block, (titles, " ".join(document.text[block.start : end].split()))
