"""Checking or fixing one workspace, from the first lint to the saved report."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from evolvelint.engine import config_file, git
from evolvelint.engine.config import CONFIG_NAME, Config
from evolvelint.engine.lint import Pass, finish, jobs_of, run_job, run_pass
from evolvelint.engine.registry import Registry
from evolvelint.engine.session import Request, Session
from evolvelint.engine.workspace import Workspace
from evolvelint.fixing import commit as fixing_commit
from evolvelint.fixing import diff, draft, hooks, planner, system, two_processes, undo
from evolvelint.fixing import fix as fixing_fix
from evolvelint.fixing import guard as fixing_guard
from evolvelint.fixing import journal as fixing_journal
from evolvelint.fixing import offers as fixing_offers
from evolvelint.model import DRY_RUN, Crash, FileOperation, Finding, UsageError
from evolvelint.reports import markdown
from evolvelint.reports.result import Result

if TYPE_CHECKING:
    from evolvelint.fixing.commit import Committer
    from evolvelint.fixing.guard import Guard
    from evolvelint.fixing.offers import Offers
    from evolvelint.fixing.planner import Policy
    from evolvelint.fixing.undo import UndoResult

_SUBJECTS_WORTH_A_FORK = 200


def check_workspace(session: Session, unfixable: tuple[str, ...] = (), fork: Callable[[], int] | None = None) -> Result:
    """With `fork`, a large check is shared with a second process, and the result holds no diff of an offered fix."""
    lint = Pass(session, session.workspace, session.rules_for(session.workspace))
    jobs = list(jobs_of(lint))
    if fork and sum(len(job.subjects) for job in jobs) >= _SUBJECTS_WORTH_A_FORK:
        offers = fixing_offers.Offers(lint, unfixable)
        two_processes.run_jobs(offers, jobs, fork)
        finish(lint)
        result = _result(lint, offers.findings())
    else:
        for job in jobs:
            run_job(lint, job)
        finish(lint)
        result = _with_offers(fixing_offers.Offers(lint, unfixable), ()) if lint.findings else _result(lint, [])
    if ".evolvelint" in session.workspace.entries():
        result.notices += _unfinished_runs(session)
    return result


def preview_workspace(session: Session, policy: Policy, guard: Guard) -> Result:
    """Plan, and write nothing at all."""
    with guard.trust.watch(session):
        plan = planner.Planner(session, policy._replace(approve=lambda fix: True), guard).plan()
    # Before any fix is settled, since the first pass offers these very ones.
    result = _with_offers(plan.first, plan.crashes)
    if plan.fixes:
        commit = hooks.Commit(session, guard, plan.fixes, plan.last.lint.workspace)
        commit._wrapped(lambda: commit._completed(policy.refuse), dry_run=True)
        result.errors += [crash for crash in session.registry.plugins.crashes if crash not in result.errors]
    standing = [fix._settle("skipped", DRY_RUN) for fix in plan.fixes if fix.status == "planned"]
    result.diff = diff.diff_of(planner.replay(draft.Draft(session.workspace), standing), private=True)
    result.fixes = plan.fixes + plan.left_out
    result.notices += _unfinished_runs(session)
    return result


def fix_workspace(session: Session, policy: Policy, guard: Guard) -> Result:
    with system.workspace_lock(guard.root), guard.trust.watch(session):
        _, notices = undo.recover(guard, session)
        # Another run may have changed the files while we waited for the lock.
        session.refresh()
        plan = planner.Planner(session, policy, guard).plan()
        last, committer = plan.last, None
        if plan.fixes:
            committer = fixing_commit.Committer(session, guard, policy)
            committer.commit(plan.fixes, last.lint.workspace)
            notices += committer.notices
            if any(fix.status != "applied" or fix._added for fix in plan.fixes):
                session.refresh()
                last = fixing_offers.Offers(run_pass(session), policy.unfixable)
        result = _with_offers(last, plan.crashes)
        result.fixes = plan.fixes + plan.left_out
        result.notices += notices
        if committer:
            _save_report(result, committer, markdown.render)
        return result


def undo_workspace(
    workspace: Workspace, request: Request, registry: Registry, guard: Guard, run: str | None
) -> UndoResult:
    try:
        session = Session(workspace, request, registry)
    except UsageError:
        if request.config or request.options:
            raise
        # A broken config must never stand between someone and their files.
        session = Session(workspace, request._replace(config=Config()), registry)
    with guard.trust.watch(session):
        return undo.undo_run(guard, run, session)


def write_files(session: Session, name: str, summary: str, operations: Sequence[FileOperation]) -> Result:
    """Journal a command's own writes, such as those of `init`, as one fix that `undo` takes back."""
    workspace, guard = session.workspace, fixing_guard.Guard(session.workspace.root)
    fix = fixing_fix.Fix(
        Finding(operations[0].path, summary, rule=name, workspace=session.label), 1, summary, operations, workspace
    )
    with system.workspace_lock(guard.root), guard.trust.watch(session):
        _, notices = undo.recover(guard, session)
        committer = fixing_commit.Committer(session, guard, planner.Policy())
        committer.commit([fix], workspace)
        # No rule runs: the folder may be someone's whole home.
        result = _result(run_pass(session, workspace, only=()), [])
        result.fixes = [fix]
        result.notices += notices + committer.notices
        listing = "".join(f"- `{path}`\n" for path in fix.paths)
        _save_report(result, committer, lambda _: f"# evolvelint {name}\n\nThis run {summary}:\n\n{listing}")
    return result


def combined(results: Iterable[Result]) -> Result:
    first, *others = results
    for other in others:
        first._absorb(other)
    return first


def _with_offers(offers: Offers, crashes: Sequence[Crash]) -> Result:
    result = _result(offers.lint, offers.findings(), crashes)
    pairs = zip(result.findings, map(offers.safest, offers.lint.findings), strict=True)
    result._offered = {finding: fix for finding, fix in pairs if fix}
    return result


def _result(lint: Pass, findings: list[Finding], earlier_crashes: Sequence[Crash] = ()) -> Result:
    session = lint.session
    result = Result(session.now)
    result.findings = findings
    crashes = [*session.registry.plugins.crashes, *earlier_crashes, *lint.crashes]
    result.errors = list({crash[:4]: crash for crash in crashes}.values())
    result.skipped = lint.skipped
    unlisted = lint.workspace._disk.unlisted
    result.notices = session.notices + [f"{folder or '.'}/ cannot be listed: {why}" for folder, why in unlisted.items()]
    result.notices += _idle_settings(session)
    result._passes = [lint]
    return result


def _idle_settings(session: Session) -> Iterator[str]:
    if not session.config.source and ".evolvelint.yml" in session.workspace.entries():
        yield f".evolvelint.yml is not read; rename it to {CONFIG_NAME}"
    if session.config.reflection:
        yield from config_file.idle_actions(session.config)
    if session.request.since and not session.git.available:
        yield git.SINCE_NEEDS_GIT


def _unfinished_runs(session: Session) -> list[str]:
    workspace, runs = session.workspace, ".evolvelint/runs"
    return [
        f"run {id} has not finished; unless it is still going, the next --fix or undo rolls it back"
        for id in workspace.entries(runs)
        if workspace.exists(f"{runs}/{id}/unfinished")
    ]


def _save_report(result: Result, committer: Committer, render: Callable[[Result], str]) -> None:
    if journal := committer.journal:
        result.run_id = result._runs[committer.session.label] = journal.id
        try:
            fixing_journal.write_new(os.path.join(journal.folder, "report.md"), render(result).encode())
        except OSError as error:
            result.notices.append(f"report.md could not be saved: {error.strerror}")
