"""Sharing a large check with a forked process, which sends back its findings with their offers."""

from __future__ import annotations

import os
import pickle
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import BinaryIO, NamedTuple, NoReturn

from evolvelint.engine.lint import Job, Pass, run_job
from evolvelint.fixing.offers import Offers
from evolvelint.model import Crash, Finding, Skipped

_FEW_SUBJECTS = 150  # for which a second process would spend more on imports than it saves
_LEAST_SLICE = 20
_MOST_SLICES = 100  # for one group of rules
_TICKET_BYTES = 2
_MOST_TICKETS = 2048  # as many as the smallest pipe holds, so that writing them never waits


class _Outcome(NamedTuple):
    findings: list[Finding]
    crashes: list[Crash]
    skipped: list[Skipped]
    unchecked: list[Skipped]


class _Report(NamedTuple):
    """What the second process found, by the number of the job, and what it learned of the files on the way."""

    outcomes: dict[int, _Outcome]
    with_directives: set[str]
    unlisted: dict[str, str]
    plugin_crashes: list[Crash]


def run_jobs(offers: Offers, jobs: Sequence[Job], fork: Callable[[], int]) -> None:
    """Each process takes the next job that is left. Whatever the other fails to report is done here after all."""
    lint, slices = offers.lint, [part for job in jobs for part in _slices(job)]
    earlier = _taken(lint)
    with _queue_of(slices) as queue:
        outcomes = _run_in_both(offers, slices, queue, fork)
    for outcome in [earlier, *(outcomes.get(number) or _run(offers, job) for number, job in enumerate(slices))]:
        lint.findings += outcome.findings
        lint.crashes += outcome.crashes
        lint.skipped += outcome.skipped
        lint.unchecked += outcome.unchecked


def _run_in_both(offers: Offers, jobs: Sequence[Job], queue: BinaryIO, fork: Callable[[], int]) -> dict[int, _Outcome]:
    reading, writing = os.pipe()
    with open(reading, "rb") as reader, open(writing, "wb") as writer:
        try:
            helper = fork()
        except OSError:
            return {}  # the system allows no further process
        if not helper:
            reader.close()
            _help(offers, jobs, queue, writer)
        try:
            writer.close()
            own = {number: _run(offers, jobs[number]) for number in _tickets(queue)}
            return own | _received(offers, reader.read())
        finally:
            # Where the caller of this program ignores SIGCHLD, the system has cleared the process away already.
            with suppress(ProcessLookupError, ChildProcessError):
                os.kill(helper, signal.SIGKILL)
                os.waitpid(helper, 0)


def _queue_of(jobs: Sequence[Job]) -> BinaryIO:
    """A pipe with each job's number in it. Whichever process reads a number has that job to itself."""
    # Small groups cannot be divided, so they come first, and both processes end on short slices.
    order = sorted(range(len(jobs))[:_MOST_TICKETS], key=lambda it: not 1 < len(jobs[it].subjects) < _FEW_SUBJECTS)
    reading, writing = os.pipe()
    with open(writing, "wb") as feed:
        feed.write(b"".join(number.to_bytes(_TICKET_BYTES) for number in order))
    return open(reading, "rb", buffering=0)


def _tickets(queue: BinaryIO) -> Iterator[int]:
    while ticket := queue.read(_TICKET_BYTES):
        yield int.from_bytes(ticket)


def _slices(job: Job) -> Iterator[Job]:
    """A rule over the whole workspace is a job by itself. Rules over many subjects stay together."""
    if len(job.places) == 1:
        return (job._replace(rules=[rule]) for rule in job.rules)
    if len(job.places) < _FEW_SUBJECTS:
        return iter([job])
    size = max(_LEAST_SLICE, -(-len(job.places) // _MOST_SLICES))
    return (job._replace(places=job.places[first : first + size]) for first in range(0, len(job.places), size))


def _run(offers: Offers, job: Job) -> _Outcome:
    """The fixers are asked at once, so that their time counts when the work is shared out."""
    lint, disk = offers.lint, offers.lint.workspace._disk
    run_job(lint, job)
    if lint.findings:
        read_by_rules = set(disk.with_directives)
        for finding in lint.session.beyond_baseline(lint.findings):
            offers.safest(finding)
        # An unused comment is reported only in a file that a rule reads, so a later rule must find these unread.
        for path in disk.with_directives - read_by_rules:
            del disk.documents[path]
        disk.with_directives = read_by_rules
    return _taken(lint)


def _taken(lint: Pass) -> _Outcome:
    outcome = _Outcome(lint.findings, lint.crashes, lint.skipped, lint.unchecked)
    lint.findings, lint.crashes, lint.skipped, lint.unchecked = [], [], [], []
    return outcome


def _help(offers: Offers, jobs: Sequence[Job], queue: BinaryIO, writer: BinaryIO) -> NoReturn:
    try:
        lint, disk = offers.lint, offers.lint.workspace._disk
        outcomes = {number: _run(offers, jobs[number]) for number in _tickets(queue)}
        for outcome in outcomes.values():
            new = set(lint.session.beyond_baseline(outcome.findings))  # the others will not be shown
            outcome.findings[:] = [
                it.replace(where=it.span, fix=offers.offer(it) if it in new else None) for it in outcome.findings
            ]
        report = _Report(outcomes, disk.with_directives, disk.unlisted, lint.session.registry.plugins.crashes)
        writer.write(pickle.dumps(report))
        writer.close()
    finally:
        os._exit(0)


def _received(offers: Offers, message: bytes) -> dict[int, _Outcome]:
    try:
        report: _Report = pickle.loads(message)
    except (EOFError, pickle.UnpicklingError):
        return {}
    disk, crashes = offers.lint.workspace._disk, offers.lint.session.registry.plugins.crashes
    disk.with_directives |= report.with_directives
    disk.unlisted |= report.unlisted
    crashes += [crash for crash in report.plugin_crashes if crash not in crashes]
    offers.answered.update(it for outcome in report.outcomes.values() for it in outcome.findings)
    return report.outcomes
