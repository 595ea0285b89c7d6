"""Writing a plan: the commit hook around it, and the groups of fixes that succeed or fail together."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from evolvelint.engine.session import Session
from evolvelint.engine.workspace import Workspace
from evolvelint.fixing.appended_lines import Changed
from evolvelint.fixing.draft import Draft, Refused
from evolvelint.fixing.fix import Fix, Status, merged
from evolvelint.fixing.guard import Guard
from evolvelint.fixing.hooks import Commit
from evolvelint.fixing.journal import Digest, Group, Journal, JournalError, Step
from evolvelint.fixing.planner import Policy, replay
from evolvelint.fixing.pruning import is_needed, prune
from evolvelint.fixing.undo import current_branch, finish, has_spares, revert, roll_back
from evolvelint.fixing.writer import Writer, digest_of_file


class Committer:
    """Writes a plan inside the plugins' commit hooks."""

    def __init__(self, session: Session, guard: Guard, policy: Policy) -> None:
        self.session = session
        self.guard = guard
        self.policy = policy
        self.journal: Journal | None = None
        self.notices: list[str] = []

    def commit(self, fixes: Sequence[Fix], after: Workspace) -> None:
        """Give every fix its final status. `journal` is then set if anything was changed."""
        commit = Commit(self.session, self.guard, fixes, after)
        commit._wrapped(lambda: self._write_safely(commit), dry_run=False)

    def _write_safely(self, commit: Commit) -> None:
        fixes = commit.fixes
        try:
            self._write(commit)
        except (OSError, JournalError) as error:
            reason = f"the journal cannot be written: {getattr(error, 'strerror', None) or error}"
            self._abandon(fixes, "failed", reason)
        except BaseException as error:
            self._abandon(fixes, "failed", f"the run was stopped by {type(error).__name__}")
            raise

    def _abandon(self, fixes: Sequence[Fix], status: Status, reason: str) -> None:
        if self.journal and self.journal.state == "done":
            self.notices.append(f"the fixes are made, but {reason}; the next --fix or undo tidies up")
            return
        _settle([fix for fix in fixes if fix.status in ("planned", "applied")], status, reason)
        journal, self.journal = self.journal, None
        if journal:
            try:
                # From the disk, since the interruption may have come between a record and its effect in memory.
                reloaded = Journal.load(journal.root, journal.id)
                self.notices += [kept.reason for kept in roll_back(Writer(reloaded, self.guard)).kept]
            except (OSError, JournalError):
                self.notices.append(f"run {journal.id} is unfinished; the next --fix or undo rolls it back")

    def _write(self, commit: Commit) -> None:
        writer = None
        # A group that fails loses the fixes at fault, and the others are tried again without them.
        while groups := list(self._groups(commit._completed(self.policy.refuse))):
            if writer is None:
                self.journal = Journal.start(self.guard.root, self.session.now, current_branch(self.session.git))
                writer = Writer(self.journal, self.guard)
            first = len(writer.journal.groups)
            contents = (content for _, _, draft in groups for content in _contents(draft))
            writer.journal.add_groups([group for _, group, _ in groups], contents)
            for number, (members, _, _) in enumerate(groups):
                if self.session.progress:
                    self.session.progress("writing", number, len(groups))
                self._write_group(writer, first + number, members)
        if writer:
            self.notices += finish(writer, "done")
            if not any(group.applied for group in writer.journal.groups) and not has_spares(writer.journal):
                if not is_needed(writer.journal, later=[]):
                    writer.journal.discard()
                self.journal = None
            prune(self.guard.root, self.session.config.keep_runs)

    def _write_group(self, writer: Writer, number: int, members: list[Fix]) -> None:
        for index, step in enumerate(writer.journal.groups[number].steps):
            try:
                writer.perform(number, index)
            except Refused as refusal:
                outcome: tuple[Status, str] = ("skipped", str(refusal))
            except OSError as error:
                outcome = ("failed", f"{step.path}: {error.strerror}")
            else:
                continue
            try:
                revert(writer, number)
            except Refused as refusal:
                _settle(members, "failed", f"{outcome[1]}, and part of the fix stays because {refusal}")
            else:
                _settle([fix for fix in members if step.path in fix.paths] or members, *outcome)
            return
        _settle(members, "applied", None)

    def _groups(self, fixes: list[Fix]) -> Iterator[tuple[list[Fix], Group, Draft]]:
        for members in _sharing_files(fixes):
            try:
                draft = replay(Draft(self.session.workspace), members)
                draft.apply(merged([fix._added for fix in members]))
                steps = self._steps(draft)
            except Refused as refusal:
                _settle(members, "skipped", str(refusal))
            except (ValueError, OSError) as error:
                _settle(members, "failed", str(error))
            else:
                records = [
                    {"rule": it.rule, "level": it.level, "summary": it.summary, "paths": it.paths} for it in members
                ]
                yield members, Group(records, steps), draft

    def _steps(self, draft: Draft) -> list[Step]:
        """Moves, new files, then edits that grow before those that shrink: a crash between steps loses no text."""
        base, moves, writes = draft.base, [], []
        for origin, path in draft.moves():
            place, seen = self.guard.writable(origin), base.stat(origin)
            if not seen or not os.path.lexists(place) or os.stat(place).st_mtime_ns != seen.st_mtime_ns:
                raise Changed(origin)
            digest = digest_of_file(place, seen.st_size)
            moves.append(Step(path, digest, digest, source=origin))
        for path, new in draft.rewritten().items():
            self.guard.writable(path)
            old = draft.before(path)
            like = draft.sources.get(path) if old is None else None
            like = next((moved for origin, moved in draft.moves() if origin == like), like)
            before = Digest.of(old.data) if old else None
            writes.append(Step(path, before, Digest.of(new.data), None, like, path in draft.logs))
        if unsteady := base._disk.changed.intersection(draft.layers):
            raise Changed(min(unsteady))
        writes.sort(
            key=lambda step: (step.old is not None, step.old.size - step.new.size if step.old and step.new else 0)
        )
        return moves + writes


def _contents(draft: Draft) -> Iterator[tuple[str, bytes]]:
    for path, new in draft.rewritten().items():
        yield path, new.data
        if old := draft.before(path):
            yield path, old.data


def _sharing_files(fixes: list[Fix]) -> list[list[Fix]]:
    leaders = list(range(len(fixes)))

    def leader(index: int) -> int:
        while leaders[index] != index:
            leaders[index] = leaders[leaders[index]]
            index = leaders[index]
        return index

    first_user: dict[str, int] = {}
    for index, fix in enumerate(fixes):
        for path in fix.paths:
            leaders[leader(index)] = leader(first_user.setdefault(path, index))
    groups: dict[int, list[Fix]] = {}
    for index, fix in enumerate(fixes):
        groups.setdefault(leader(index), []).append(fix)
    return list(groups.values())


def _settle(fixes: Sequence[Fix], status: Status, reason: str | None) -> None:
    for fix in fixes:
        fix._settle(status, reason)
