"""Each change since a commit that lost text which the workspace holds nowhere now."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from weakref import WeakKeyDictionary

from evolvelint.engine.git import Git
from evolvelint.engine.workspace import Workspace
from evolvelint.model import Skip
from evolvelint.subjects.memory.backups import is_backup
from evolvelint.subjects.memory.upkeep import comparing, versions
from evolvelint.subjects.memory.upkeep import loss as upkeep_loss
from evolvelint.subjects.memory.upkeep.text import utf8
from evolvelint.subjects.memory.upkeep.versions import Change, Step
from evolvelint.subjects.memory.upkeep.watched import Watched

_STEPS_AT_ONCE = 100
_Judged = tuple[list["comparing.Incident"], dict[str, str]]
# A run lints again after each round of fixes, and the commits stay the same.
_judged: WeakKeyDictionary[Git, dict[object, list[_Judged]]] = WeakKeyDictionary()


def incidents_since(watched: Watched, git: Git, min_lines: int, share: float) -> list[comparing.Incident]:
    """Oldest first, in the files that the user asked about. Raises `Skip` if there is nothing to compare with."""
    if not git.available:
        raise Skip("there is no git repository to compare with")
    steps = [uncommitted(watched, git, "HEAD")]
    if git.since != "HEAD" and git.run("merge-base", "--is-ancestor", git.since, "HEAD") is None:
        steps.insert(0, uncommitted(watched, git, git.since))
    if git.since == "HEAD" and not any(it.old for it in steps[0].changes):
        return []
    limits = comparing.Limits(min_lines, share)
    known, key = _judged.setdefault(git, {}), (limits, *watched.places)
    if key not in known:
        known[key] = list(_judge(watched, git, versions.steps_since(git), limits))
    found = _under_present_names([*known[key], *_judge(watched, git, steps, limits)])
    asked = [it for it in found if watched.workspace.in_scope(it.path)]
    return _added_up(_found_nowhere(watched.workspace, git, _added_up(asked, limits), limits), limits)


def deletion_of(watched: Watched, git: Git, path: str) -> comparing.Incident | None:
    """The latest deletion of a missing file, however long ago, if it lost text."""
    latest = versions.versions_of(git, path, "HEAD", 1) if watched.kind(path) else []
    if not latest:
        return None
    commit, text = latest[0]
    if text:
        step = uncommitted(watched, git, "HEAD")
    elif parent := versions.commit_id(git, f"{commit}^"):
        step = Step(parent, commit, 0, next(versions.changes_in(git, [(commit, parent)])))
    else:
        return None
    limits = comparing.Limits()
    found = [it for some, _ in _judge(watched, git, [step], limits) for it in some if it.path == path and it.deleted]
    return next(iter(_found_nowhere(watched.workspace, git, found, limits)), None)


def uncommitted(watched: Watched, git: Git, revision: str) -> Step:
    """How the watched files differ from a commit."""
    workspace, committed = watched.workspace, versions.blobs_at(git, revision, watched.places)
    if committed is None:
        raise Skip("git has no commit to compare with")
    changes = []
    for path, old in committed.items():
        if workspace.in_scope(path) and watched.kind(path):
            new = versions.blob_id(workspace, path, like=old)
            if new != old and (not new or workspace.read(path).readable):
                changes.append(Change(path, old, new))
    if not changes and revision == git.since == "HEAD":
        return Step("", "", 0, ())
    commit = versions.commit_id(git, revision)
    fresh = (path for path in watched.existing() if path not in committed)
    changes += (Change(path, "", versions.blob_id(workspace, path, like=commit)) for path in fresh)
    return Step(commit, "", 0, tuple(changes))


def text_files(workspace: Workspace) -> Iterator[str]:
    """Where moved text may be. Not in our backups: the agent never reads them, and they are dropped in time."""
    paths = chain(workspace.walk(".trash"), workspace.walk())
    return (path for path in paths if versions.is_text(path) and not is_backup(path))


class _Texts:
    """The texts on both sides of some steps' changes. Those that are not committed come from the workspace."""

    def __init__(self, workspace: Workspace, git: Git, steps: Iterable[Step]) -> None:
        self._git = git
        self._texts = {"": ""}
        for step in steps:
            if not step.commit:
                self._texts |= {it.new: workspace.read(it.path).text for it in step.changes if it.new}

    def load(self, changes: Iterable[Change]) -> None:
        blobs = versions.read_blobs(self._git, (id for it in changes for id in it[1:] if id not in self._texts))
        self._texts |= {id: versions.plain_text(data) for id, data in blobs.items()}

    def get(self, blob: str) -> str:
        return self._texts[blob]


def _judge(watched: Watched, git: Git, steps: Sequence[Step], limits: comparing.Limits) -> Iterator[_Judged]:
    for start in range(0, len(steps), _STEPS_AT_ONCE):
        some = steps[start : start + _STEPS_AT_ONCE]
        texts = _Texts(watched.workspace, git, some)
        texts.load(it for step in some for it in step.changes if it.old and watched.kind(it.path))
        for step in some:
            comparison = comparing.Comparison(watched, step, texts.get, texts.load)
            yield comparison.incidents(limits), comparison.renames


def _under_present_names(judged: Sequence[_Judged]) -> list[comparing.Incident]:
    found: list[comparing.Incident] = []
    names: dict[str, str] = {}
    for incidents, renames in reversed(judged):
        found += (it if it.deleted else it._replace(path=names.get(it.path, it.path)) for it in reversed(incidents))
        names |= {old: names.get(new, new) for old, new in renames.items()}
    return found[::-1]


def _added_up(incidents: list[comparing.Incident], limits: comparing.Limits) -> list[comparing.Incident]:
    """Leave out a file's small deletions, unless together they took many lines and much of the file."""
    nibbles: dict[str, list[upkeep_loss.Loss]] = {}
    for incident in incidents:
        if incident.nibble:
            nibbles.setdefault(incident.path, []).append(incident.loss)
    eaten = set()
    for path, losses in nibbles.items():
        lines = {line.words for loss in losses for line in loss.lines}
        if len(lines) >= limits.min_lines and 5 * len(lines) >= max(it.total for it in losses):
            eaten.add(path)
    return [it for it in incidents if not it.nibble or it.path in eaten]


def _found_nowhere(
    workspace: Workspace, git: Git, suspects: list[comparing.Incident], limits: comparing.Limits
) -> list[comparing.Incident]:
    """Look in the files that have changed first, and stop as soon as nothing worth reporting is left."""
    if not suspects:
        return []
    sizes = versions.sizes_at(git, git.since)
    search, unchanged = upkeep_loss.Search(it.loss for it in suspects), []
    # A loss that was judged a moment ago needs no second look at its own file.
    seen = {it.path for it in suspects} if len(suspects) == 1 and not suspects[0].step.commit else set()
    for path in text_files(workspace):
        if not search.wanted:
            return []
        # Only a changed file can hold rewrapped text. In an unchanged one, look for exact lines.
        if (status := workspace.stat(path)) and sizes.get(path) == status.st_size:
            unchanged.append(path)
        elif path not in seen:
            search.look_in(workspace.read(path).text)
    left = (_without_rewritten(workspace, it._replace(loss=search.remaining(it.loss))) for it in suspects)
    suspects = [it._replace(restorable=it.loss) for it in left if it.matters(limits)]
    for path in unchanged if suspects else ():
        search.look_at_lines(utf8(workspace.read(path)))
    left = (it._replace(loss=search.remaining(it.loss)) for it in suspects)
    # A deleted file that is there again has lost lines like any other.
    left = (it._replace(deleted=False) if it.deleted and workspace.exists(it.path) else it for it in left)
    return [it for it in left if it.matters(limits)]


def _without_rewritten(workspace: Workspace, incident: comparing.Incident) -> comparing.Incident:
    """Leave out what a later change wrote into the file again, whether or not it was touched up."""
    present = workspace.read(incident.path).text
    if not incident.loss.lines or not (later := upkeep_loss.added_lines(incident.new, present)):
        return incident
    loss = incident.loss.without_copies_in("\n".join(later))
    later = upkeep_loss.added_lines(incident.old, "\n".join(later))
    return incident._replace(loss=upkeep_loss.NewText(later).excuse(loss, nearly_whole=True))
