"""Taking runs back: `undo`, and the recovery of a run that did not finish."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from evolvelint.engine.git import Git
from evolvelint.engine.session import Session
from evolvelint.engine.suggest import unknown
from evolvelint.fixing import system, write_backs
from evolvelint.fixing.appended_lines import Changed
from evolvelint.fixing.draft import Refused
from evolvelint.fixing.guard import JOURNAL_FOLDER, Guard
from evolvelint.fixing.hooks import Undo, call_wrapped
from evolvelint.fixing.journal import Group, Journal, JournalError, OtherUsersRun, Step, run_ids
from evolvelint.fixing.writer import Writer, digest_of_file


class Kept(NamedTuple):
    """Fixes that could not be taken back, each as in the JSON report, and why."""

    fixes: list[dict[str, Any]]
    reason: str


class UndoResult(NamedTuple):
    """`run_id` is None when there was nothing to undo. `undone` lists fixes as the JSON report does."""

    run_id: str | None
    undone: list[dict[str, Any]]
    kept: list[Kept]
    notices: list[str]


def undo_run(guard: Guard, run_id: str | None = None, session: Session | None = None) -> UndoResult:
    """With a `session`, its plugins may wrap the undo."""
    with system.workspace_lock(guard.root):
        runs = os.path.join(guard.root, JOURNAL_FOLDER, "runs")
        if any(os.path.isdir(it) and not os.access(it, os.R_OK | os.X_OK) for it in (os.path.dirname(runs), runs)):
            return UndoResult(None, [], [], [f"{JOURNAL_FOLDER} belongs to another user, who alone can undo its runs"])
        ids = run_ids(guard.root)
        if run_id is not None and run_id not in ids:
            raise unknown("run", run_id, ids)
        recovered, notices = recover(guard, session)
        if recovered and (recovered.undone or recovered.kept) and run_id in (None, recovered.run_id):
            return recovered._replace(notices=notices)
        refused = None
        for id in [run_id] if run_id else reversed(run_ids(guard.root)):
            try:
                journal = Journal.load(guard.root, id)
            except OtherUsersRun as error:
                # Going on would take back an earlier run than the one that was meant.
                return UndoResult(None, [], [], [*notices, f"{error}; name a run of your own with --run"])
            except JournalError as error:
                notices.append(str(error))
                continue
            writer = Writer(journal, guard)
            _notice_returned_steps(writer)
            obstacles = [_obstacle(writer, number) for number, group in enumerate(journal.groups) if group.applied]
            # A run whose remainder was refused once does not stand in the way of the earlier ones.
            if obstacles and all(obstacles) and journal.state == "undone" and not run_id:
                refused = refused or writer
            elif obstacles:
                return _undo_with_plugins(writer, session, notices)
        return _take_back(refused, "undoing", notices) if refused else UndoResult(None, [], [], notices)


def current_branch(git: Git) -> str | None:
    """The branch that is checked out: "HEAD" when it is detached, and None where git cannot say."""
    name = git.run("rev-parse", "--abbrev-ref", "HEAD")
    return os.fsdecode(name).strip() if name else None


def _notice_returned_steps(writer: Writer) -> None:
    """A step that an earlier undo found reversed counts again once its bytes are back, as after a checkout."""
    for group in writer.journal.groups:
        for index, step in enumerate(group.steps):
            if index in group.found_back and _holds_fix(writer.guard, step):
                group.applied.add(index)


def _holds_fix(guard: Guard, step: Step) -> bool:
    with suppress(Refused, OSError):
        if step.new and digest_of_file(guard.locate(step.path), step.new.size) == step.new:
            return not _is_back_already(guard, step)
    return False


def _undo_with_plugins(writer: Writer, session: Session | None, notices: list[str]) -> UndoResult:
    if session is None:
        return _take_back(writer, "undoing", notices)
    groups = [group for group in writer.journal.groups if group.applied]
    undo, results = Undo(session, writer.guard, _paths_in(groups)), []

    def take_back() -> None:
        try:
            results.append(_take_back(writer, "undoing", notices, undo._vetoes))
        except OSError as error:
            failures.append(error)
            raise

    failures: list[OSError] = []
    if crash := call_wrapped(session, "evolvelint_undo", take_back, undo=undo):
        if failures:
            raise failures[0]  # the disk's fault, and no plugin's
        if not results:
            raise JournalError(f"the undo was stopped, in plugin {crash.plugin}, by {crash.message}")
        notices.append(f"plugin {crash.plugin} crashed after the undo: {crash.message}")
    _remove_empty_folders(writer)  # again, now that no plugin's lock file lies in them
    return results[0]


def recover(guard: Guard, session: Session | None) -> tuple[UndoResult | None, list[str]]:
    """Roll back what is unfinished, and look again at files that earlier runs displaced. Hold the lock first."""
    result, notices = None, list[str]()
    for id in reversed(run_ids(guard.root)):
        journal = Journal(guard.root, id)
        try:
            if journal.unfinished:
                rolled_back = _roll_back_with_plugins(Writer(Journal.load(guard.root, id), guard), session)
                result = result or rolled_back
                notices += _described(rolled_back)
            elif has_spares(journal):
                notices += recheck_displaced(Writer(Journal.load(guard.root, id), guard))
        except JournalError as error:
            notices.append(f"{error}; what it holds is in {JOURNAL_FOLDER}/runs/{id}")
        except OSError as error:
            notices.append(f"run {id} could not be rolled back yet: {error.strerror}")
    return result, notices


def _roll_back_with_plugins(writer: Writer, session: Session | None) -> UndoResult:
    """Under the locks that plugins can get. Neither a veto nor a crash of theirs leaves a run half made."""
    results: list[UndoResult] = []
    if session:
        undo = Undo(session, writer.guard, _paths_in([group for group in writer.journal.groups if group.attempts]))
        call_wrapped(session, "evolvelint_undo", lambda: results.append(roll_back(writer)), undo=undo)
        _remove_empty_folders(writer)
    return (
        results[0] if results else roll_back(Writer(Journal.load(writer.guard.root, writer.journal.id), writer.guard))
    )


def _paths_in(groups: Sequence[Group]) -> list[str]:
    paths = (path for group in groups for step in group.steps for path in (step.path, step.source) if path)
    return list(dict.fromkeys(paths))


def roll_back(writer: Writer) -> UndoResult:
    """Finish an interrupted run by taking it back, or an interrupted undo by going on with it."""
    journal, notices = writer.journal, []
    writer.drop_unrecorded_spares()
    for attempt in journal.attempts:
        try:
            writer.settle(attempt)
        except Refused as refusal:
            notices.append(str(refusal))
    if journal.state in ("fixing", "rolling back", "undoing"):
        result = _take_back(writer, "undoing" if journal.state == "undoing" else "rolling back", notices)
    else:
        result = UndoResult(journal.id, [], [], notices + finish(writer, journal.state))
    if not any(attempt.ok for attempt in journal.attempts) and not has_spares(journal):
        journal.discard()
    return result


def revert(writer: Writer, group: int) -> None:
    """Reverse a group's applied steps, last first, so that text is back in its source before its copy goes."""
    attempts = list(writer.journal.groups[group].attempts)
    for attempt in attempts:
        writer.settle(attempt)
    steps, made = writer.journal.groups[group].steps, {it.step for it in attempts if it.ok}
    sources = {index for index in made if _has_shrunk(steps[index])}
    for index in sorted(writer.journal.groups[group].applied, reverse=True):
        if index not in sources and (refilled := {it for it in sources if it > index}):
            _keep_refilled(writer, group, refilled)
            sources -= refilled
        for attempt in attempts:
            if attempt.step == index and attempt.ok:
                writer.recheck_displaced(attempt)
        if _is_back_already(writer.guard, writer.step_of(group, index, reverse=False)):
            writer.journal.record({"kind": "back already", "group": group, "step": index})
        else:
            writer.perform(group, index, reverse=True)


def _has_shrunk(step: Step) -> bool:
    return bool(not step.source and step.old and step.new and step.new.size < step.old.size)


def _keep_refilled(writer: Writer, group: int, indexes: set[int]) -> None:
    """Give these sources their text again if an edit tool writes the shortened version back."""
    steps = writer.journal.groups[group].steps
    for _ in write_backs.looks():
        if not (without_text := [it for it in sorted(indexes) if not _is_back_already(writer.guard, steps[it])]):
            return
        # A file that holds neither version may be in the middle of a write, so it gets another look.
        for index in without_text:
            if _holds_fix(writer.guard, steps[index]):
                writer.perform(group, index, reverse=True)
    raise Changed(steps[without_text[0]].path)


def finish(writer: Writer, state: str) -> list[str]:
    journal = writer.journal
    journal.record({"kind": "state", "state": state})
    writer.drop_unrecorded_spares()
    notices = recheck_displaced(writer)
    _remove_empty_folders(writer)
    journal.mark_finished()
    return notices


def recheck_displaced(writer: Writer) -> list[str]:
    journal, notices = writer.journal, []
    for attempt in list(journal.attempts):
        with suppress(Refused):
            if attempt.ok is not None and (notice := writer.recheck_displaced(attempt)):
                notices.append(notice)
    return notices


def has_spares(journal: Journal) -> bool:
    try:
        return bool(os.listdir(os.path.join(journal.folder, "spare")))
    except OSError:
        return False


def _remove_empty_folders(writer: Writer) -> None:
    for folder in reversed(writer.journal.folders):
        with suppress(OSError, Refused):
            os.rmdir(writer.guard.locate(folder))


def _take_back(writer: Writer, state: str, notices: list[str], vetoes: Mapping[str, str] | None = None) -> UndoResult:
    journal = writer.journal
    journal.mark_unfinished()
    journal.record({"kind": "state", "state": state})
    undone: list[dict[str, Any]] = []
    kept = []
    for number, group in reversed(list(enumerate(journal.groups))):
        if not group.applied:
            continue
        applied = sorted(group.applied)
        vetoed = (reason for path, reason in (vetoes or {}).items() if any(path == it.path for it in group.steps))
        reason = next(vetoed, None) or _obstacle(writer, number, strict=state == "undoing")
        if not reason:
            try:
                revert(writer, number)
            except (Refused, JournalError) as refusal:
                reason = str(refusal)
                with suppress(Refused, JournalError):  # the fix stays whole
                    for index in (index for index in applied if index not in group.applied):
                        writer.perform(number, index)
        if reason:
            kept.append(Kept(group.fixes, reason))
        else:
            undone = group.fixes + undone
    notices += finish(writer, "undone" if state == "undoing" else "rolled back")
    return UndoResult(journal.id, undone, kept, notices)


def _obstacle(writer: Writer, number: int, *, strict: bool = True) -> str | None:
    """Why a group cannot be taken back. Unless `strict`, a new file may have been appended to."""
    journal, group = writer.journal, writer.journal.groups[number]
    steps = [group.steps[index] for index in sorted(group.applied)]
    rewritten = {step.path for step in steps if not step.source}
    for step in steps:
        try:
            target = writer.guard.writable(step.path)
            if _is_back_already(writer.guard, step):
                continue
            if step.source and system.has_name(writer.guard.writable(step.source)) and step.source not in rewritten:
                return f"a new {step.source} stands where {step.path} came from"
            is_still_deleted = not step.new and not os.path.lexists(target)  # by the owner's forget or purge
            if is_still_deleted or (step.source and step.path in rewritten):
                continue
            if not step.new or not os.path.lexists(target) or digest_of_file(target, step.new.size) != step.new:
                where = "" if step.source or not step.old else journal.stored(step.path, step.old)
                hint = where and f"; its old bytes are in {os.path.relpath(where, writer.guard.root)}"
                return f"{step.path} has changed since{hint}"
            must_go = (strict and not step.log) or any(other.source == step.path for other in steps)
            if must_go and not step.old and os.path.getsize(target) != step.new.size:
                return f"{step.path}, which the fix created, has been added to since"
        except Refused as refusal:
            return str(refusal)
        except OSError as error:
            return f"{step.path} cannot be read: {error.strerror}"
    return _absence(writer, group) if strict else None


def _absence(writer: Writer, group: Group) -> str | None:
    """Why the files at hand are not those that the fix changed. The fix then stays on record, for a later undo."""
    back = [group.steps[it].path for it in sorted(group.applied) if _is_back_already(writer.guard, group.steps[it])]
    if not back or len(group.applied) < len(group.steps):
        return None
    branch = writer.journal.branch
    if branch and current_branch(Git(Path(writer.guard.root))) not in (branch, None):
        return f"{back[-1]} does not hold the fix here; it was made on the branch {branch}, so undo it there"
    if len(back) == len(group.steps):
        return f"{back[-1]} does not hold the fix now: it was reversed by other means, or is on another branch"
    return None


def _is_back_already(guard: Guard, step: Step) -> bool:
    """Whether someone has reversed this step by other means, such as `git checkout` or deleting what we created."""
    target = guard.locate(step.path)
    if step.source or step.old is None:
        if system.has_name(target) or not step.source:
            return not system.has_name(target)
        target = guard.locate(step.source)
    if not step.old or not os.path.isfile(target):
        return False
    # Old bytes with more after them could also be our longer version, so only a shorter one may have been appended to.
    size_fits = not step.new or step.old.size > step.new.size or os.path.getsize(target) == step.old.size
    return size_fits and digest_of_file(target, step.old.size) == step.old


def _described(result: UndoResult) -> list[str]:
    done = [f"run {result.run_id} had not finished, and was rolled back"] if result.undone else []
    kept = [f"part of the unfinished run {result.run_id} stays: {it.reason}" for it in result.kept]
    return done + kept + result.notices
