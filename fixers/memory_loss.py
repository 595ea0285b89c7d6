"""Bringing lost text back from git."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime

from evolvelint import Create, Finding, Git, Operation, Summary, fixer
from evolvelint.subjects.applies import has_memory
from evolvelint.subjects.memory.files import Memory
from evolvelint.subjects.memory.upkeep import restoration, ungarbling
from evolvelint.subjects.memory.wording import counted


def _is_unmeant(finding: Finding) -> bool:
    return "sources" in finding.data and not finding.data["meant"]


@fixer("memory-loss", level=2, when=lambda finding: _is_unmeant(finding) and not finding.data["rewritten"])
def restore_in_place(finding: Finding, memory: Memory, git: Git) -> Iterator[Operation]:
    """Put the lost lines back in their place."""
    workspace = memory.workspace
    # Garbled lines are replaced by their originals, which must not be added beside them.
    if ungarbling.repairs(workspace, git, finding.path):
        return
    found = restoration.versions_by_path(workspace, git, finding.data["sources"])
    for path, versions in found.items():
        yield from restoration.restore(workspace, path, versions)
    if finding.data["kind"] == "deleted":
        yield Summary(f"restore {counted(len(found), 'file')} from git")
    else:
        yield Summary("put the lost lines back in their place, from git, and keep all that was written since")


@fixer("memory-loss", level=2, when=_is_unmeant)
def restore_to_archive(finding: Finding, memory: Memory, git: Git, now: datetime) -> Iterator[Operation]:
    """Keep the lost lines in the archive, if their file has no room for them or was rewritten without them."""
    workspace, path, file = memory.workspace, finding.path, memory.file(finding.path)
    is_loaded = file.kind == "main" if file else not path.startswith(".learnings/")
    if not (is_loaded and has_memory(workspace) and workspace.exists(path)) or ungarbling.repairs(workspace, git, path):
        return
    if versions := restoration.versions_by_path(workspace, git, finding.data["sources"]).get(path):
        for version in versions:
            restoration.refuse_distrusted(workspace, version.source)
        name = path.rpartition("/")[2].removesuffix(".md").lower()
        destination = memory.unused_path(f"{memory.archive}/recovered-{name}-{now:%Y-%m-%d}")
        lead = f"<!-- Lost from {path}; recovered from git on {now:%Y-%m-%d} -->\n\n"
        yield Create(destination, lead + restoration.lost_text(versions), source=path)
        yield Summary(f"keep the lost lines in {destination}")
