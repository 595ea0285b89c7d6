"""The copies of MEMORY.md that compaction made."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from evolvelint import Finding, Host, rule
from evolvelint.subjects.agent_files import kinds_in_play
from evolvelint.subjects.memory.backups import KEPT, backups_of, surplus
from evolvelint.subjects.memory.files import Memory, is_searched
from evolvelint.subjects.memory.wording import counted


@rule("memory-backups", severity="warning")
def memory_backups(memory: Memory, hosts: Sequence[Host]) -> Iterator[Finding]:
    """Backups of MEMORY.md answer the agent's searches, or have piled up.

    OpenClaw searches every `.md` file under `memory/`, so a backup of that name answers with facts that have since
    been changed or deleted. Earlier releases of evolvelint named them so. The L0 fix renames each to `.md.bak`.

    The latest 12 backups are kept. The L1 fix moves older ones to `.trash/`, except one that holds the last copy of a
    line that compaction moved. Only files named as evolvelint names its backups are touched.
    """
    in_scope = memory.workspace.in_scope
    if old_names := [path for path in backups_of(memory) if path.endswith(".md") and in_scope(path)]:
        searched = is_searched(memory.workspace)
        searcher = _searching_host(memory, hosts)
        consequence = f"{searcher.title}'s search answers" if searcher else "a search of the notes answers"
        yield Finding(
            old_names[0],
            f"Backups of MEMORY.md are named like notes, so {consequence} with old and deleted facts",
            severity="warning" if searched else "info",
            details=[counted(len(old_names), "backup")],
            data={"kind": "searched", "paths": old_names},
            proposal="add .bak to each name",
        )
    elif old := list(filter(in_scope, surplus(memory))):
        yield Finding(
            old[0],
            f"There are more backups of MEMORY.md than the {KEPT} that are kept",
            severity="info",
            data={"kind": "surplus", "paths": old},
        )


def _searching_host(memory: Memory, hosts: Sequence[Host]) -> Host | None:
    """The host whose home this is, or a subclass of it."""
    names = {name for kind in kinds_in_play(memory.workspace) if "agent-home" in kind.traits for name in kind.hosts}
    return next((host for host in hosts if any(getattr(it, "name", "") in names for it in type(host).__mro__)), None)
