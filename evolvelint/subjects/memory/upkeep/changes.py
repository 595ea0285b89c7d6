"""What the agent learned, changed, dropped and lost in a period."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evolvelint.engine.git import Git
from evolvelint.subjects.memory.files import Memory
from evolvelint.subjects.memory.upkeep import incidents, intent, versions
from evolvelint.subjects.memory.upkeep.comparing import Limits
from evolvelint.subjects.memory.upkeep.loss import NewText, Search, dropped
from evolvelint.subjects.memory.upkeep.text import utf8
from evolvelint.subjects.memory.upkeep.watched import Watched, restorable, without_template

KINDS = ("learned", "changed", "removed", "lost")
# What a fix leaves where text has moved: a pointer, a digest, or the id of an archived learning.
_SIGNPOST = r"(?m)^(?:- Moved: \[|\*\*Archived:\*\* |> Moved from ).*|^## Archived in \[.*\n\s*?(?:- .*\n)+"


class Item(NamedTuple):
    """One line. `line` is its number in the present file, `was` its earlier wording, and `commit` where it was lost."""

    path: str
    line: int | None
    text: str
    was: str | None = None
    commit: str | None = None


def changes_since(memory: Memory, git: Git) -> dict[str, list[Item]]:
    """The lines of each kind. Headings, moved text, credentials and what was forgotten are in none. Raises `Skip`."""
    watched = Watched(memory)
    found: dict[str, list[Item]] = {kind: [] for kind in KINDS}
    found["lost"] = list(dict.fromkeys(_lost(watched, git)))
    texts = _both_ends(watched, git)
    gone = {path: dropped(old, new) for path, (old, new) in texts.items()}
    came = {path: dropped(new, old) for path, (old, new) in texts.items()}
    departures, arrivals = Search(gone.values()), Search(came.values())
    for old, new in texts.values():
        departures.look_in(new)
        arrivals.look_in(old)
    for path in incidents.text_files(memory.workspace):
        if departures.wanted and path not in texts:
            departures.look_at_lines(utf8(memory.workspace.read(path)))
    lost = {(it.path, it.text) for it in found["lost"]}
    for path in texts:
        new_lines = [it for it in arrivals.remaining(came[path]).lines if it.letters]
        loss = departures.remaining(gone[path])
        loss = loss._replace(lines=tuple(it for it in loss.lines if it.letters and (path, it.text) not in lost))
        pairs = list(NewText(it.text for it in new_lines).rewordings(loss))
        earlier = {index: line.text for line, index in reversed(pairs) if index is not None}
        found["removed"] += (Item(path, None, line.text) for line, index in pairs if index is None)
        for index, line in enumerate(new_lines):
            found["changed" if index in earlier else "learned"].append(
                Item(path, line.number, line.text, earlier.get(index))
            )
    return {kind: sorted(items, key=_memory_first) for kind, items in found.items()}


def _lost(watched: Watched, git: Git) -> Iterator[Item]:
    limits = Limits()
    for it in incidents.incidents_since(watched, git, *limits):
        judged = (
            intent.of_deletion(git, it, limits, lives_here=True) if it.deleted else intent.of_change(git, it, limits)
        )
        if judged.severity != "info":
            lines = [line for line in it.loss.lines if line.letters] or it.loss.lines
            yield from (Item(it.path, None, line.text, commit=it.step.commit or None) for line in lines)


def _both_ends(watched: Watched, git: Git) -> dict[str, tuple[str, str]]:
    """Each changed file's text at the start of the period and now."""
    workspace = watched.workspace
    if git._from_the_start and not git._is_shallow:
        changes: Sequence[versions.Change] = [versions.Change(path, "", "") for path in watched.existing()]
    else:
        changes = incidents.uncommitted(watched, git, versions.commit_id(git, git.since) or git.since).changes
    blobs, texts = versions.read_blobs(git, (it.old for it in changes)), {}
    for path, old, _ in changes:
        if workspace.in_scope(path) and not path.startswith(watched.memory.path("palace/")):
            before = restorable(workspace, versions.plain_text(blobs[old]))
            now = restorable(workspace, workspace.read(path).text)
            if watched.kind(path) == "instructions":
                before, now = without_template(before), without_template(now)
            texts[path] = _without_signposts(before), _without_signposts(now)
    return texts


def _without_signposts(text: str) -> str:
    return re.sub(_SIGNPOST, lambda found: "\n" * found[0].count("\n"), text)


def _memory_first(item: Item) -> tuple[bool, bool, str]:
    return not item.path.endswith("MEMORY.md"), "/" in item.path, item.path
