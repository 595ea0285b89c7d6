"""Creating a core file, and bringing back the text of one that is no longer read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from evolvelint import Create, Finding, Git, Host, Operation, Summary, Workspace, fixer
from evolvelint.subjects.core.files import template
from evolvelint.subjects.core.tool_notes import AGENTS, REST, TOOLS, move_tool_notes


@fixer("core-file-missing", level=1)
def create_from_template(finding: Finding) -> Iterator[Operation]:
    """Create the file from a short template."""
    if finding.path == finding.subject:  # otherwise it is there under another spelling
        yield Create(finding.path, template(finding.path))
        yield Summary(f"create {finding.path} from a short template")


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
