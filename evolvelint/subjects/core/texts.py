"""The files that the agent reads as its own: core files, memory, skills, subagents and commands."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from evolvelint.engine.workspace import Workspace
from evolvelint.formats.document import Document
from evolvelint.hosts.base import Host
from evolvelint.subjects.agent_files import (
    LATER_INSTRUCTIONS,
    PROMPTS,
    TEXTS,
    files_of_kinds,
    names_of,
    project_folders,
)
from evolvelint.subjects.memory.files import Memory


def skill_roots(workspace: Workspace) -> list[str]:
    return ["skills", *(f"{folder}/skills" for folder in project_folders(workspace))]


def agent_texts(listing: Callable[[str], Sequence[str]], memory: Memory, hosts: Sequence[Host]) -> list[str]:
    """The core files, Markdown memories and SKILL.md files that `listing`, a workspace's `files` or `walk`, gives."""
    workspace = memory.workspace
    # The rest of a large workspace takes longer to list than these take to read.
    roots = [root for root in skill_roots(workspace) if root.partition("/")[0] in workspace.entries()]
    core_names = {name.lower() for name in names_of(workspace._registered_kinds, *TEXTS)}
    found = {
        *(name for name in workspace.entries() if name.lower() in core_names),
        *(path for path in listing(memory.folder) if path.endswith(".md") and memory.file(path)),
        *(
            path
            for root in ([""] if "collection" in workspace.kinds else roots)
            for path in listing(root)
            if path[-9:].lower() in ("skill.md", "/skill.md")
        ),
    }
    # Asking the hosts costs more than a whole run on one skill or note.
    if workspace.scope is None or not found.issuperset(workspace.scope):
        found.update(fate.path for host in hosts for fate in host.files() if fate.status != "missing")
        found.update(files_of_kinds(workspace, *LATER_INSTRUCTIONS, *PROMPTS))
        found.update(path for path in workspace.scope or () if path.endswith("SKILL.md"))
    return sorted(found)


def utf8_bytes(document: Document) -> bytes:
    """A file's content, to be searched without decoding all of it."""
    return document.text.encode() if document.encoding.startswith("utf-16") else document.data
