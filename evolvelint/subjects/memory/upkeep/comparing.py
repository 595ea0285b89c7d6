"""What one commit, or the work not yet committed, took out of the watched files."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from evolvelint.formats.document import Document
from evolvelint.subjects.memory.backups import is_backup
from evolvelint.subjects.memory.upkeep import loss as upkeep_loss
from evolvelint.subjects.memory.upkeep.loss import Loss, NewText, Search
from evolvelint.subjects.memory.upkeep.versions import Change, Step
from evolvelint.subjects.memory.upkeep.watched import Watched, restorable, without_template, worth_keeping

_LEAST_NIBBLE = 3  # lines
_RENAMED_SHARE = 0.5  # of a deleted file's text, which a new file must hold to be that file under another name
_RECORDS = ("main", "daily", "learnings")


class Limits(NamedTuple):
    """The options of memory-loss that say what is more than ordinary editing."""

    min_lines: int = upkeep_loss.MIN_LINES
    share: float = upkeep_loss.OVERWRITE_SHARE


class Incident(NamedTuple):
    """In `step`, the file `source` went from the text `old` to `new`, and lost `loss`. It is now called `path`.

    `restorable` also holds the lines that other files happened to share. A `nibble` is a small plain deletion, which
    matters only together with others.
    """

    path: str
    source: str
    kind: str
    step: Step
    old: str
    new: str
    loss: Loss
    restorable: Loss
    deleted: bool
    nibble: bool = False

    def matters(self, limits: Limits) -> bool:
        """Headings only label what has moved, unless they were all that a deleted note held."""
        loss = self.loss
        if not loss.lines or (self.kind == "instructions" and not loss.share):
            return False
        return bool(loss.share or not loss.letters) if self.deleted or self.nibble else loss.is_serious(*limits)


class Comparison:
    """One step. `text` gives the text of a blob, and `load` fetches several at once."""

    def __init__(
        self, watched: Watched, step: Step, text: Callable[[str], str], load: Callable[[Sequence[Change]], None]
    ) -> None:
        self._watched, self._step, self._text, self._load = watched, step, text, load
        self._written = [it for it in step.changes if it.new and not is_backup(it.path)]
        self._fresh = [it for it in self._written if not it.old]
        self._by_blob = {it.new: it for it in self._fresh}
        self.renames: dict[str, str] = {}

    def incidents(self, limits: Limits) -> list[Incident]:
        suspects = [it for change in self._step.changes if (it := self._suspect(change, limits)) and it.matters(limits)]
        if not suspects:
            return []
        self._load(self._written)
        added = {it.path: upkeep_loss.added_lines(self._text(it.old), self._text(it.new)) for it in self._written}
        search = Search(it.loss for it in suspects)
        for lines in added.values():
            if search.wanted:
                search.look_in("\n".join(lines))
        left = (it._replace(loss=search.remaining(it.loss)) for it in suspects)
        suspects = [kept for it in left if it.matters(limits) and (kept := _without_reworded(it)).matters(limits)]
        # Text that moves is often touched up on the way, as a relative link must be.
        alone = suspects[0].path if len(suspects) == 1 else None
        spared = {alone, *(it.path for it in suspects if it.loss.replaced)}
        new_text = NewText(line for path, lines in added.items() if suspects and path not in spared for line in lines)
        left = (it._replace(loss=new_text.excuse(it.loss, nearly_whole=True)) for it in suspects)
        return [it for it in left if it.matters(limits)]

    def _suspect(self, change: Change, limits: Limits) -> Incident | None:
        path, kind = change.path, self._watched.kind(change.path)
        if not kind or not change.old:
            return None
        successor = change if change.new else self._successor(change)
        if successor and successor is not change and self._watched.kind(successor.path):
            path = self.renames[change.path] = successor.path
        if successor and successor.new == change.old:
            return None
        whole, new = self._text(change.old), self._text(successor.new) if successor else ""
        gone = _lines(whole) - _lines(new)
        nibble = kind in _RECORDS and len(gone) >= _LEAST_NIBBLE and _lines(new) <= _lines(whole)
        is_little = 2 * len(gone) < limits.min_lines and 3 * sum(map(len, gone)) < limits.share * len(whole)
        if not gone or (is_little and successor and not nibble and kind != "instructions"):
            return None
        old = worth_keeping(restorable(self._watched.workspace, whole, among=gone), new, kind)
        old = old if successor else _without_frontmatter(old)
        loss = upkeep_loss.dropped(old, without_template(new) if kind == "instructions" else new)
        nibble = nibble and bool(successor) and not loss.is_serious(*limits)
        return Incident(path, change.path, kind, self._step, whole, new, loss, loss, not successor, nibble)

    def _successor(self, deleted: Change) -> Change | None:
        """The new file that is a deleted one under another name."""
        if deleted.old in self._by_blob or not self._fresh:
            return self._by_blob.get(deleted.old)
        old = self._text(deleted.old)
        votes = Counter(self._holders[key] for key in _marks(deleted.path, old) if key in self._holders)
        likeliest = votes.most_common(1)[0][0] if votes else self._fresh[0] if len(self._fresh) == 1 else None
        # A file that many others were merged into is none of them.
        if not likeliest or len(new := self._text(likeliest.new)) > 3 * len(old) + 200:
            return None
        loss = upkeep_loss.dropped(old, new)
        if loss.share >= _RENAMED_SHARE and not loss.replaced:
            loss = NewText(upkeep_loss.added_lines(old, new)).excuse(loss)
        return likeliest if loss.share < _RENAMED_SHARE and (loss.letters or not loss.lines) else None

    @cached_property
    def _holders(self) -> dict[str, Change]:
        self._load(self._fresh)
        return {key: it for it in self._fresh for key in _marks(it.path, self._text(it.new))}


def _without_reworded(incident: Incident) -> Incident:
    if incident.loss.replaced:
        return incident
    new = without_template(incident.new) if incident.kind == "instructions" else incident.new
    return incident._replace(loss=NewText(upkeep_loss.added_lines(incident.old, new)).excuse(incident.loss))


def _lines(text: str) -> set[str]:
    return set(map(str.strip, text.split("\n"))) - {""}


def _marks(path: str, text: str) -> Iterator[str]:
    """What a renamed file may be known by."""
    yield "\0" + posixpath.basename(path)
    yield from sorted(_lines(text))


def _without_frontmatter(text: str) -> str:
    """A memory that is merged into another gives up its own name and description. Line numbers hold."""
    start = Document("", text.encode(errors="replace")).frontmatter.body_start
    return "\n" * text.count("\n", 0, start) + text[start:] if text[start:].strip() else text
